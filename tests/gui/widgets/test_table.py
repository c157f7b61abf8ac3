import pytest
from PySide6.QtCore import Qt

from tiapp.gui.widgets.table import RIGHT, Table, TableColumn

WORDS = "A rather long name for a model"
COLUMNS = [
    TableColumn("Model", lambda row: WORDS),
    TableColumn("Note", lambda row: WORDS),
    TableColumn("BIC", lambda row: "12,345.6", RIGHT),
]


@pytest.mark.parametrize(("width", "cut", "scrolls"), [(700, 0, 0), (340, 1, 0), (150, 0, 1)])
def test_words_give_way_to_the_last_column_but_numbers_never_do(qtbot, width, cut, scrolls):
    qtbot.addWidget(table := Table("Fits"))
    table.fill(COLUMNS, 3)
    table.resize(width, 200)
    table.show()
    tips = [table.cells.index(0, k).data(Qt.ItemDataRole.ToolTipRole) for k in (0, 2)]
    assert (WORDS in (tips[0] or ""), tips[1]) == (cut, None)
    assert (table.horizontalHeader().length() > table.viewport().width()) == scrolls
