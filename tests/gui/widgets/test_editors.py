import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QToolTip, QWidget

from tiapp.gui.widgets import column
from tiapp.gui.widgets.editors import NumberBox


@pytest.mark.parametrize("key", [Qt.Key.Key_Return, Qt.Key.Key_Tab])
@pytest.mark.parametrize(("most", "typed"), [(1, "80"), (100, "250"), (1, "1,5")])
def test_a_number_that_is_too_large_is_refused_whole_with_the_reason(qtbot, most, typed, key):
    qtbot.addWidget(form := QWidget())
    form.setLayout(column(box := NumberBox(0, most), QLineEdit()))
    form.show()
    form.activateWindow()
    qtbot.waitUntil(box.hasFocus)
    box.setValue(0.25)
    box.selectAll()
    qtbot.keyClicks(box, typed)
    qtbot.keyClick(box, key)
    assert (box.value(), box.text()) == (0.25, "0.25")
    qtbot.waitUntil(QToolTip.isVisible)
    assert QToolTip.text() == f"{typed} is too large. The most is {most}."
    QToolTip.hideText()
    qtbot.waitUntil(lambda: not QToolTip.isVisible())
