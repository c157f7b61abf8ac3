"""The File menu. Nothing here discards unsaved work without asking."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QDropEvent
from PySide6.QtWidgets import QApplication

from tiapp.design import Design, changed, load_design, parse_design, save_design, with_model
from tiapp.design.feasibility import obstacles
from tiapp.design.phases import new_design
from tiapp.errors import UserError
from tiapp.gui import dialogs
from tiapp.gui.classroom.making.author import Author
from tiapp.gui.classroom.menu import Classroom
from tiapp.gui.commands import Command
from tiapp.gui.files.bookmark import Bookmark
from tiapp.gui.files.recovery import RecoveryOffer, autosave_designs, autosave_lessons
from tiapp.gui.last_work import START
from tiapp.gui.paths import TABLES, Kind, identify
from tiapp.gui.pictures import SUFFIXES as PICTURES
from tiapp.gui.settings import settings
from tiapp.gui.tasks import TaskRunner
from tiapp.gui.window import MainWindow
from tiapp.gui.wording import located
from tiapp.models import load_model

_KINDS = "Designs (*.toml);;All files (*)"
_OPENED = f"Designs, lessons and trials (*.toml *.txt *{' *'.join(TABLES)});;All files (*)"
_RECENT = 10


def recent_files() -> list[Path]:
    names: list[str] = settings().value("recent", [], list)  # type: ignore[assignment]
    return [Path(name) for name in names]


class FileMenu(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._document, self._draft = window, window.document, window.draft
        self._modified: int | None = None  # the file's time when it was last read or saved
        self.loader = TaskRunner(self)
        self.loader.finished.connect(self._opened)
        self._model_loader = TaskRunner(self)
        self._model_loader.finished.connect(self._use_model)
        self.autosave = autosave_designs(window)
        self.offer = RecoveryOffer(window, self.offer_to_save)
        window.body.insertWidget(1, self.offer)
        self.offer.restored.connect(self.autosave.flush)
        self.offer.show_next()
        window.add_commands(
            [
                Command(f"file.{name}", "File", text, run, keys, section=section)
                for name, text, run, keys, section in (
                    ("new", "New design", self.new, ("Ctrl+N",), 1),
                    ("gallery", "Open a preset…", self.choose_preset, ("Ctrl+G",), 1),
                    ("open", "Open…", self.choose, ("Ctrl+O",), 1),
                    ("save", "Save", lambda: self._saver().save(), ("Ctrl+S",), 2),
                    ("save_as", "Save as…", lambda: self._saver().save_as(), ("Ctrl+Shift+S",), 2),
                    ("model", "Load a model…", self.load_model, (), 7),
                )
            ]
        )
        self._recent = window.menu("File/Open recent")
        self._recent.aboutToShow.connect(self._fill_recent)
        self._recent.triggered.connect(self._open_recent)
        window.close_guards.append(self._may_close)
        window.setAcceptDrops(True)
        window.installEventFilter(self)
        self._bookmark = Bookmark(window)
        self._document.opened.connect(self._forget_preset)
        self._document.opened.connect(self._note_file)
        self._note_file()
        window.ready.connect(self._show_problem)
        window.ready.connect(self._autosave_lessons)

    def _autosave_lessons(self) -> None:
        if classroom := self._window.findChild(Classroom):
            self.offer.restored.connect(autosave_lessons(self._window, classroom).flush)

    def offer_to_save(self) -> bool:
        """Offer to save any unsaved work. False if the user would rather stay with it."""
        _commit_typing()
        if not self._document.dirty:
            return True
        answer = dialogs.ask_unsaved(self._window, self._draft.data["title"])
        return self.save() if answer == "save" else answer == "discard"

    def new(self) -> None:
        if self.offer_to_save():
            self._document.open(new_design())
            self._window.show_workspace("design")

    def choose_preset(self) -> None:
        from tiapp.gui.files.presets import PresetsDialog

        dialog = PresetsDialog(self._window)
        dialog.chosen.connect(self._open_preset)
        dialog.open()

    def choose(self) -> None:
        if path := dialogs.ask_open_path(self._window, "Open", _OPENED):
            self.open(path)

    def open(self, *paths: Path) -> None:
        """Open a design, a lesson or trials. The current design stays if they cannot be read."""
        self.loader.start(lambda job: _read(paths))

    def load_model(self) -> None:
        """Load a user's own models from a Python file, and give the design the first of them."""
        title = "Load a model (this runs the file, so choose only one that you trust)"
        if path := dialogs.ask_open_path(self._window, title, "Python files (*.py)"):
            self._window.log.clear()  # its notes may be about an earlier version of the file
            self._window.notify(f"Loading {path.name}…")
            self._model_loader.start(lambda job: (path, load_model(path)))

    def _use_model(self, loaded: tuple[Path, list[str]]) -> None:
        (path, names), document = loaded, self._document
        data, notes = with_model(document.design.data(), names[0])
        if (design := parse_design(data)) == document.design:  # perhaps with other code
            document.changed.emit()
        document.edit(design, "Change model")
        self._leave_start_page()
        self._window.notify(f"Loaded {', '.join(names)} from {path.name}.")
        for note in notes:
            self._window.log.add(note)

    def _saver(self) -> "FileMenu | Author":
        """Save is for a lesson while that is being edited, and otherwise for the design."""
        classroom = self._window.findChild(Classroom)
        return classroom.author if classroom and classroom.editing else self

    def save(self) -> bool:
        path = self._document.path
        if path is None:
            return self.save_as()
        if not self._check_savable():
            return False
        if _modified_at(path) not in (self._modified, None):
            question = f"{path.name} has been changed elsewhere since you opened it. Replace it?"
            if not dialogs.confirm(self._window, question, "Replace"):
                return False
        return self._write(path)

    def save_as(self) -> bool:
        if not self._check_savable():
            return False
        name = dialogs.file_name(self._document.design.title, ".toml")
        suggested = str(self._document.path or name)
        path = dialogs.ask_save_path(self._window, "Save the design", suggested, _KINDS)
        return path is not None and self._write(path)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):  # a drag's events are of this class too
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(bool(paths))
        if event.type() == QEvent.Type.Drop and paths:
            self._open_dropped(paths)
        return True

    def _open_dropped(self, paths: list[Path]) -> None:
        """Hand what was dropped to whatever reads its kind."""
        path = paths[0]
        if paths[1:] or path.suffix.lower() not in PICTURES:
            self.open(*paths)
        elif self._window.current == "design":
            self._window.workspace("design").open_files(paths)
        else:
            self._window.notify("To give an item a picture, select it in Design and drop it there.")

    def _check_savable(self) -> bool:
        _commit_typing()
        if not self._draft.problems:
            return True
        problem = located(self._draft.problems[0], self._draft.data)
        self._show_problem()
        message = f"The design cannot be saved until this is mended or reverted.\n\n{problem}"
        dialogs.show_error(self._window, UserError(message))
        return False

    def _write(self, path: Path) -> bool:
        self._draft.apply()
        design = self._document.design
        if self._document.path is None and design.title == new_design().title:
            design = changed(design, title=path.stem)
        try:
            save_design(design, path)
        except UserError as error:  # raised from a close, it would let the window go
            advice = "Your work is still here. Use File > Save as to put it somewhere else."
            dialogs.show_error(self._window, UserError(f"{error}\n\n{advice}"))
            return False
        self._document.edit(design, "Change the title")
        self._draft.end_undo_step()
        self._document.mark_saved(path)
        self._note_file()
        self._window.notify(f"Saved {path.name}")
        return True

    def _may_close(self) -> bool:
        agreed = self.offer_to_save()
        if agreed:
            self.autosave.abandon()
        return agreed

    def _opened(self, result: tuple[Kind, list[Path], Design | None]) -> None:
        kind, paths, design = result
        if design:
            self._open_design(design, paths[0])
        elif kind == "trials":
            self._window.show_workspace("data").open_files(paths)
        elif classroom := self._window.findChild(Classroom):
            classroom.teach(paths[0])

    def _open_design(self, design: Design, path: Path) -> None:
        modified = _modified_at(path)
        if self.offer_to_save():
            saved_over = _modified_at(path) != modified
            design = load_design(path) if saved_over else design
            if obstacles(design):  # first, so that no other workspace tries to run it
                self._window.show_workspace("design")
            self._document.open(design, path)
            self._show_problem()
            self._leave_start_page()

    def _show_problem(self) -> None:
        if self._draft.problems:
            self._window.show_workspace("design")
            self._window.commands["design.problem"].trigger()

    def _open_preset(self, design: Design, name: str) -> None:
        if self.offer_to_save():
            self._document.open(design)
            self._window.preset = name
            self._bookmark.note()
            self._leave_start_page()

    def _leave_start_page(self) -> None:
        if self._window.current == START:
            self._window.show_workspace("inspect")

    def _forget_preset(self) -> None:
        self._window.preset = ""

    def _note_file(self) -> None:
        if path := self._document.path:
            # Recovered work may be older than the file, so saving it asks first.
            self._modified = None if self._document.dirty else _modified_at(path)
            others = [each for each in recent_files() if each != path]
            settings().setValue("recent", [str(each) for each in (path, *others)][:_RECENT])

    def _fill_recent(self) -> None:
        self._recent.clear()
        for path in recent_files():
            words = f"{path.name}  –  {path.parent}".replace("&", "&&")
            self._recent.addAction(words).setData(str(path))
        if self._recent.isEmpty():
            self._recent.addAction("No files yet").setEnabled(False)
        else:
            self._recent.addSeparator()
            self._recent.addAction("Clear this list")

    def _open_recent(self, action: QAction) -> None:
        if action.data():
            self.open(Path(action.data()))
        else:
            settings().remove("recent")


def _read(paths: tuple[Path, ...]) -> tuple[Kind, list[Path], Design | None]:
    found = [identify(path) for path in paths]
    for kind, path in found:
        if kind != "trials" and len(found) > 1:
            raise UserError(f"{path.name} is a {kind}. Only trials can be opened several at once.")
    kind, path = found[0]
    return kind, [path for _, path in found], load_design(path) if kind == "design" else None


def _modified_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


def _commit_typing() -> None:
    """Make a field that reports only when it is left report now."""
    if field := QApplication.focusWidget():
        field.clearFocus()
        field.setFocus()
