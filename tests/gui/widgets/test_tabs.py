from PySide6.QtCore import Qt

from tiapp.gui.widgets.tabs import PageTabs


def test_a_tab_that_does_not_fit_is_reached_and_named_as_written(qtbot):
    titles = [f"R&D page {number}" for number in range(9)]
    qtbot.addWidget(tabs := PageTabs(titles=titles))
    tabs.setFixedWidth(240)
    tabs.show()
    turned = []
    tabs.turned.connect(turned.append)
    for _ in titles[1:]:
        qtbot.keyClick(tabs, Qt.Key.Key_Right)
    assert turned == titles[1:] and tabs.rect().contains(tabs.tabRect(8).center())
    tabs.set_titles(titles[::-1], titles[0])
    assert tabs.current == titles[0] and turned == titles[1:]
