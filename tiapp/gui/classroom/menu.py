"""The Classroom and Help menus. What they open is built when first asked for."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from tiapp.design import Design
from tiapp.gui import dialogs
from tiapp.gui.classroom.guide import Guide
from tiapp.gui.classroom.magnifier import chart_views, is_mostly_charts
from tiapp.gui.classroom.making.author import LESSONS, Author
from tiapp.gui.classroom.making.capture import agent_keys, page_keys, slide_keys
from tiapp.gui.classroom.stage import Stage
from tiapp.gui.classroom.strip import LessonStrip
from tiapp.gui.commands import Command
from tiapp.gui.views.story import toggle_arithmetic
from tiapp.gui.window import MainWindow
from tiapp.lessons import Lesson, lesson_names, lesson_title, load_lesson

if TYPE_CHECKING:
    from tiapp.gui.classroom.participant.dialog import SubjectDialog
    from tiapp.gui.help.window import HelpWindow

_Row = tuple[str, str, Callable[[], object], tuple[str, ...]]  # name, text, action, keys
_ZOOM_STEP = 0.1


class Classroom(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.presenting = False
        self.subject: SubjectDialog | None = None
        self._window, self._player = window, window.inspection.player
        self.guide = Guide(window)
        self.guide.changed.connect(self._enable_commands)
        self.author = Author(window, self.guide)
        self.author.added.connect(self._name_step)
        window.add_commands(self._commands())
        window.closing.connect(self.leave)
        window.workspace_changed.connect(self._enable_commands)
        window.close_guards.insert(0, self._before_closing)
        self._enable_commands()

    @property
    def teaching(self) -> bool:
        return self.guide.lesson is not None

    @property
    def editing(self) -> bool:
        """Whether a lesson is being edited on screen, so that Save is for the lesson."""
        return self.teaching and self.strip.fields.isVisible()

    def _commands(self) -> list[Command]:
        clicker: list[_Row] = [
            ("present", "Present", self._toggle_presentation, ("F5", "Shift+F5")),
            ("next", "Next beat or step", self.forward, ("PgDown",)),
            ("back", "Previous beat or step", self.back, ("PgUp",)),
        ]
        lessons: list[_Row] = [
            (f"lesson.{name}", f"{number}. {lesson_title(name)}", partial(self.teach, name), ())
            for number, name in enumerate(lesson_names(), 1)
        ]
        files: list[_Row] = [
            ("open", "Open a lesson…", self._open_lesson, ()),
            ("end", "End the lesson", self.guide.end, ()),
        ]
        subject: list[_Row] = [
            ("subject", "Be the subject…", self._be_the_subject, ()),
            ("invite", "Invite the class…", self._invite, ()),
        ]
        making: list[_Row] = [
            ("new", "New lesson from this view", self._new_lesson, ()),
            ("add_view", "Add this view as a step", self._add_view, ("Ctrl+L",)),
            ("add_picture", "Add a picture as a step…", self.author.add_picture, ()),
            ("edit", "Edit the lesson", self._edit, ()),
            ("save", "Save the lesson", self.author.save, ()),
            ("save_as", "Save the lesson as…", self.author.save_as, ()),
            ("handout", "Save a handout to print…", self.author.save_handout, ()),
        ]
        keys_only: list[_Row] = [
            ("view", "Next view, when presenting", lambda: self.stage.next_view(), ("V",)),
            ("blank", "Blank the screen, when presenting", lambda: self.stage.blank(), ("B", ".")),
            ("larger", "Zoom in, when presenting", partial(self._zoom, 1), ("Ctrl++", "Ctrl+=")),
            ("smaller", "Zoom out, when presenting", partial(self._zoom, -1), ("Ctrl+-",)),
            ("usual", "Usual size, when presenting", partial(self._zoom, 0), ("Ctrl+0",)),
            ("notes", "Speaker’s notes, when presenting", self._toggle_notes, ("S",)),
            ("arithmetic", "The arithmetic, when presenting", self._toggle_arithmetic, ("A",)),
            ("leave", "Leave the presentation", self.leave, ("Esc",)),
        ]
        help_: list[_Row] = [
            ("manual", "Manual", lambda: self.help.go_to("README.md"), ("Shift+F1",)),
            ("glossary", "Glossary", lambda: self.help.go_to("docs/glossary.md"), ()),
            ("help", "Help on this model", self._explain_model, ("F1",)),
            ("keys", "Keys", lambda: self.help.show_page("Keys"), ("Ctrl+/",)),
            ("about", "About tiapp", lambda: self.help.show_page("About tiapp"), ()),
        ]
        menus = {
            "Classroom": [clicker, lessons, files, making, subject],
            "Help": [help_],
            "": [keys_only],
        }
        return [
            Command(f"classroom.{name}", menu, text, run, keys, section=section)
            for menu, sections in menus.items()
            for section, rows in enumerate(sections)
            for name, text, run, keys in rows
        ]

    def _enable_commands(self) -> None:
        inspecting = self._window.current == "inspect"
        for names, possible in (
            ("next back", self.presenting or (self.teaching and inspecting)),
            ("view blank arithmetic larger smaller usual leave", self.presenting),
            ("notes", self.presenting and self.teaching),
            ("end handout", self.teaching),
            ("edit save save_as", self.guide.document.lesson is not None),
        ):
            for name in names.split():
                self._window.commands[f"classroom.{name}"].setEnabled(possible)

    @cached_property
    def strip(self) -> LessonStrip:
        self._window.body.addWidget(strip := LessonStrip(self._window, self.guide))
        return strip

    @cached_property
    def stage(self) -> Stage:
        return Stage(self._window, self.guide)

    @cached_property
    def help(self) -> "HelpWindow":
        from tiapp.gui.help.window import HelpWindow

        return HelpWindow(self._window)

    # The clicker.

    def forward(self) -> None:
        self._click(self.guide.forward if self.teaching else self._player.next_beat, 1)

    def back(self) -> None:
        self._click(self.guide.back if self.teaching else self._player.previous_beat, -1)

    def _click(self, move: Callable[[], None], step: int) -> None:
        """A click on a blank screen only brings the picture back."""
        if self.presenting and self.stage.blackout.isVisible():
            self.stage.blank()
        elif self._window.current == "inspect":
            move()
        else:
            self.stage.next_view(step)

    # Presenting.

    def _toggle_presentation(self) -> None:
        if self.presenting:
            self.leave()
        else:
            self.stage.enter()
            self.presenting = True
            self._enable_commands()

    def _toggle_arithmetic(self) -> None:
        toggle_arithmetic(self._window)
        self._player.set_beat(self._player.beat)  # which tells the beat again

    def _toggle_notes(self) -> None:
        self.stage.toggle_notes()

    def _zoom(self, steps: int) -> None:
        self.stage.zoom_by(steps * _ZOOM_STEP)

    def leave(self) -> None:
        if self.presenting:
            self.presenting = False
            self.stage.leave()
            self._enable_commands()

    def _before_closing(self) -> bool:
        self.leave()  # or the window would be remembered as full screen
        return True

    # Lessons.

    def teach(self, source: str | Path) -> None:
        lesson = load_lesson(source)
        if self.author.offer_to_save():
            path = None if source in lesson_names() else Path(source)
            self.guide.document.open(lesson, path)
            strip = self.strip
            self.guide.start()
            strip.explore.setChecked(False)

    def recover(self, lesson: Lesson, path: Path | None) -> bool:
        """Edit a lesson that a crash left unsaved. False if the user stays with the present one."""
        if agreed := self.author.offer_to_save():
            self.guide.end()
            self.guide.document.open_unsaved(lesson, path)
            self._edit()
        return agreed

    def _open_lesson(self) -> None:
        if path := dialogs.ask_open_path(self._window, "Open a lesson", LESSONS):
            self.teach(path)

    def _edit(self, index: int = 0) -> None:
        strip = self.strip
        self.leave()
        if not self.teaching:
            self.guide.start(index)
        self._window.show_workspace("inspect")
        strip.explore.setChecked(False)
        strip.edit.setChecked(True)

    def _name_step(self, index: int) -> None:
        self._edit(index)
        self.strip.fields.title.setFocus()
        self.strip.fields.title.selectAll()

    def _new_lesson(self) -> None:
        view = self._view()
        if self.author.offer_to_save():
            self.guide.end()
            self.guide.document.open(None)
            self.author.add_step(*view)

    def _add_view(self) -> None:
        self.author.add_step(*self._view())

    def _view(self) -> tuple[Design, dict[str, Any]]:
        """What is on screen, as a run and the keys of a step."""
        window, inspection, slide = self._window, self._window.inspection, self.guide.slide
        if window.current != "inspect" or inspection.script:
            if self.presenting and (page := self.stage.pages.page):
                views = self.stage.pages.charts
            else:
                page = self.stage.picture if self.presenting else window.workspace(window.current)
                views = chart_views(page) if is_mostly_charts(page) else []
            return window.document.design, page_keys(page, window.current.capitalize(), views)
        if not (self.presenting or (slide and self.strip.picture.isVisible())):
            return inspection.design, agent_keys(inspection, inspection.page)
        picture = self.stage.picture if self.presenting else self.strip.picture
        if slide and not picture.shows_agents:
            return slide.design, slide_keys(slide)
        return inspection.design, agent_keys(inspection, picture.view)

    # The rest.

    def _be_the_subject(self) -> None:
        from tiapp.gui.classroom.participant.dialog import SubjectDialog

        self._player.pause()
        if self.subject is None:
            self.subject = SubjectDialog(self._window)
        self.subject.welcome()

    def _invite(self) -> None:
        self._window.show_workspace("participants")

    def try_short_experiment(self) -> None:
        """Be the subject, with the short experiment chosen."""
        self._be_the_subject()
        assert self.subject
        designs = self.subject.experiment.designs
        designs.setCurrentIndex(designs.count() - 1)

    def _explain_model(self) -> None:
        self.help.show_model(self._window.active_document.design.model)
