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


def test_a_tab_that_is_not_offered_stays_away(qtbot):
    qtbot.addWidget(tabs := PageTabs(titles=["Pairs", "Stacks", "Sweep"]))
    tabs.set_offered("Stacks", False)
    tabs.show()
    qtbot.keyClick(tabs, Qt.Key.Key_Right)
    assert tabs.current == "Sweep" and not tabs.isTabVisible(1) and not tabs.more.isVisible()
    tabs.set_offered("Stacks", True)
    qtbot.keyClick(tabs, Qt.Key.Key_Left)
    assert tabs.current == "Stacks"
