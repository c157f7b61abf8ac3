import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QWidget

from tiapp.gui import dialogs
from tiapp.gui.settings import settings

KINDS = "CSV (*.csv);;Excel workbook (*.xlsx);;All files (*)"


@pytest.mark.parametrize(
    ("kind", "typed", "saved"),
    [
        (0, "mine", "mine.csv"),
        (1, "mine", "mine.xlsx"),
        (1, "tau 0.5", "tau 0.5.xlsx"),
        (0, "mine.XLSX", "mine.XLSX"),
        (2, "mine.txt", "mine.txt"),
        (1, "taken.1", None),
    ],
)
def test_the_chosen_filter_decides_the_suffix(qtbot, tmp_path, monkeypatch, kind, typed, saved):
    def answer():
        dialog = QApplication.activeModalWidget()
        for _ in range(kind):
            qtbot.keyClick(dialog.findChild(QComboBox, "fileTypeCombo"), Qt.Key.Key_Down)
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        name.selectAll()
        qtbot.keyClicks(name, typed)
        qtbot.keyClick(name, Qt.Key.Key_Return)

    (tmp_path / "taken.1.xlsx").touch()
    monkeypatch.setattr(dialogs, "confirm", lambda *_: False)
    settings().setValue("folder", str(tmp_path))
    qtbot.addWidget(parent := QWidget())
    QTimer.singleShot(0, answer)
    path = dialogs.ask_save_path(parent, "Save", "effects.csv", KINDS)
    assert path == (saved and tmp_path / saved)
