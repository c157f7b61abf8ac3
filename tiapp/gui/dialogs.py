"""The dialogs that every workspace needs. Tests replace these functions to answer them."""

import re
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from tiapp.errors import UserError
from tiapp.files import explained
from tiapp.gui.settings import settings

_Button = QMessageBox.StandardButton


def show_error(parent: QWidget | None, error: BaseException) -> QMessageBox:
    """Show a UserError's message; anything else is a fault of ours, with its traceback."""
    if isinstance(error, UserError):
        box = _box(parent, QMessageBox.Icon.Warning, str(error))
    else:
        text = (
            "Something went wrong inside tiapp. Your design is still open, and you can carry on "
            f"or save it.\n\n{type(error).__name__}: {error}"
        )
        box = _box(parent, QMessageBox.Icon.Critical, text)
        box.setDetailedText("".join(traceback.format_exception(error)))
    box.setStandardButtons(_Button.Ok)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def confirm(parent: QWidget, question: str, verb: str) -> bool:
    """Ask before doing something that cannot be undone. `verb` names the button that does it."""
    box = _box(parent, QMessageBox.Icon.Question, question)
    yes = box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(box.addButton(_Button.Cancel))
    box.exec()
    agreed = box.clickedButton() is yes
    box.deleteLater()
    return agreed


def ask_unsaved(parent: QWidget, title: str) -> Literal["save", "discard", "cancel"]:
    box = _box(parent, QMessageBox.Icon.Question, f"Save your changes to “{title}”?")
    box.setStandardButtons(_Button.Save | _Button.Discard | _Button.Cancel)
    box.setDefaultButton(_Button.Save)
    answer = box.exec()
    box.deleteLater()
    if answer == _Button.Save:
        return "save"
    return "discard" if answer == _Button.Discard else "cancel"


def confirm_replacing(parent: QWidget, folder: Path, earlier: Sequence[str]) -> bool:
    """Whether to write to a folder, asking first if that would replace the files `earlier`."""
    question = f"{folder} already holds {', '.join(earlier)}. Replace?"
    return not earlier or confirm(parent, question, "Replace")


def file_name(title: str, suffix: str) -> str:
    """A name to suggest for a file, such as "item-weight.csv"."""
    return ("-".join(re.findall(r"\w+", title.lower()))[:60] or "untitled") + suffix


def ask_save_path(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """Where to save, suggesting `name`. `kinds` is a filter such as "Pictures (*.png)".

    A name that has none of the filters' suffixes gets that of the chosen filter.
    """
    dialog = QFileDialog(parent, title, _folder(), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(usual := Path(name).suffix)
    dialog.filterSelected.connect(
        lambda kind: dialog.setDefaultSuffix([*_suffixes(kind), usual][0])
    )
    dialog.selectFile(name)
    chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
    wanted = _suffixes(dialog.selectedNameFilter())
    dialog.deleteLater()
    # Qt takes the end of a name such as “tau 0.5” for a suffix, and some systems' dialogs add none.
    if chosen and wanted and Path(chosen).suffix.lower() not in _suffixes(kinds):
        path = Path(chosen := chosen + wanted[0])
        if path.exists() and not confirm_replacing(parent, path.parent, [path.name]):
            return None
    return _remembered(chosen)


def _suffixes(kinds: str) -> list[str]:
    return re.findall(r"\*(\.\w+)", kinds)


def ask_open_path(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, _folder(), kinds)[0])


def ask_folder(parent: QWidget, title: str) -> Path | None:
    """A folder to write to. Typing a new name makes it."""
    dialog = _FolderDialog(parent, title, _folder())
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return _remembered(chosen)


class _FolderDialog(QFileDialog):
    def accept(self) -> None:
        for name in self.selectedFiles():
            with explained("make", Path(name)):
                Path(name).mkdir(exist_ok=True)
        super().accept()


def ask_existing_folder(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, _folder()))


def _box(parent: QWidget | None, kind: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(kind, "tiapp", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def _folder() -> str:
    return str(settings().value("folder", str(Path.home())))


def _remembered(chosen: str) -> Path | None:
    if not chosen:
        return None
    settings().setValue("folder", str(Path(chosen).parent))
    return Path(chosen)
