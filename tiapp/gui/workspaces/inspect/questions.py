"""The two questions that Run until asks."""

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QWidget

from tiapp.errors import UserError
from tiapp.gui.state.scene import Scene
from tiapp.gui.theme import PAD
from tiapp.gui.widgets import Label, NumberBox, column, row


def ask_trial(parent: QWidget, now: int, most: int) -> int | None:
    box = NumberBox(0, most, whole=True)
    box.setAccessibleName("Trial")
    box.setValue(now)
    box.selectAll()
    accepted = _ask(parent, f"Go to which trial? (0 to {most:,})", box)
    box.interpretText()
    return int(box.value()) if accepted else None


def ask_pair(parent: QWidget, scene: Scene, usual: tuple[int, int]) -> tuple[int, int] | None:
    first, second = combos = QComboBox(), QComboBox()
    for combo, chosen, name in zip(combos, usual, ("First item", "Second item"), strict=True):
        combo.setAccessibleName(name)
        for item, text in enumerate(scene.run.names):
            combo.addItem(scene.run.looks.icon(item), text)
        combo.setCurrentIndex(min(chosen, combo.count() - 1))
    if not _ask(parent, "Run until an error on which pair?", first, second):
        return None
    if first.currentIndex() == second.currentIndex():
        raise UserError("A pair needs two different items.")
    return first.currentIndex(), second.currentIndex()


def _ask(parent: QWidget, question: str, *fields: QWidget) -> bool:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Run until")
    standard = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(Label(question), row(*fields), buttons, gap=PAD, margin=PAD + 4))
    fields[0].setFocus()
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted
