"""What a user's hands do in the Design workspace."""

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox

LEFT = Qt.MouseButton.LeftButton


def click(widget, point=None):
    assert widget.isVisible() and widget.isEnabled()
    if isinstance(widget, QCheckBox):
        point = QPoint(8, widget.height() // 2)
    QTest.mouseClick(widget, LEFT, pos=point or widget.rect().center())
    QApplication.processEvents()


def focused():
    return QApplication.focusWidget() or QApplication.activeWindow()


def press(*keys):
    for key in keys:
        combination = QKeySequence(key)[0]
        QTest.keyClick(focused(), combination.key(), combination.keyboardModifiers())
        QApplication.processEvents()


def type_text(text):
    QTest.keyClicks(focused(), text)
    QApplication.processEvents()


def retype(editor, text):
    click(editor)
    editor.setFocus()
    press("Ctrl+A")
    type_text(text) if text else press("Delete")


def choose(combo, words):
    """Step through a combo box with the arrows."""
    assert combo.isVisible()
    combo.setFocus()
    steps = combo.findText(words) - combo.currentIndex()
    press(*["Down" if steps > 0 else "Up"] * abs(steps))
    assert combo.currentText() == words


def pick(menu, words):
    """Open a menu and click an entry."""
    menu.popup(QPoint(50, 50))
    entry = next(action for action in menu.actions() if action.text().startswith(words))
    window = menu.parentWidget()
    while window.parentWidget():
        window = window.parentWidget()
    click(menu, menu.actionGeometry(entry).center())
    window.activateWindow()  # off screen, nothing else hands it back the keys
    QApplication.processEvents()


def cell(table, row, column=0):
    return table.visualRect(table.model().index(row, column)).center()


def click_row(table, row, column=0):
    table.setFocus()
    click(table.viewport(), cell(table, row, column))


def drag_row(table, start, stop):
    """Only a display runs Qt's own loop for a drag, so this makes the drop that ends it."""
    click_row(table, start)
    model, dragged = table.model(), table.selectedIndexes()
    assert table.dragEnabled() and model.flags(dragged[0]) & Qt.ItemFlag.ItemIsDragEnabled
    above = stop + 1 if stop > start else stop
    model.dropMimeData(model.mimeData(dragged), Qt.DropAction.MoveAction, above, 0, QModelIndex())
