"""The series as chains to type, with its diagram."""

from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QToolButton, QWidget

from tiapp.design import items
from tiapp.design.notation import pasted_chains
from tiapp.gui.state.group_draft import GroupDraft
from tiapp.gui.views.diagram import PremiseDiagram
from tiapp.gui.widgets import (
    Card,
    Label,
    button,
    column,
    menu_button,
    panel,
    row,
    scrolling,
    set_style,
    tool_button,
)
from tiapp.gui.widgets.editors import line
from tiapp.gui.widgets.form import Field
from tiapp.gui.wording import sentence

_CHAIN_TIP = (
    "Names from best to worst, with > between them. Each pair of neighbours is a premise. "
    "End on the first name to make a circle."
)
_ROWS_SHOWN = 3


class SeriesCard(Card):
    def __init__(self, draft: GroupDraft) -> None:
        super().__init__("Series")
        self._draft = draft
        self.chains: list[Field] = []
        self.removers: list[QToolButton] = []
        self._rows: list[QWidget] = []
        self.paste_button = button("Paste", self.paste, "quiet", "paste")
        self.paste_button.setToolTip("Replace the series with names copied from a spreadsheet")
        self.add_button = menu_button("Add", "Add a list, a link or a circle", "quiet", "plus")
        menu = self.add_button.menu()
        menu.addAction("Another list", self.add_list)
        menu.addAction("A link between two lists", self.link_lists)
        menu.addAction("A link that closes a circle", self.close_circle)
        self.header.addWidget(self.paste_button)
        self.header.addWidget(self.add_button)

        self._list = column(gap=4)
        self._area = scrolling(panel(self._list))
        self.problem = Label(role="error", wrap=True)
        self.diagram = PremiseDiagram()
        self.body.addLayout(column(self._area, self.problem, self.diagram, grow=[self.diagram]))

    def refresh(self) -> None:
        texts, group = self._texts(), self._draft.group
        self.heading.setText("Group's series" if group else "Series")
        while len(self.chains) < len(texts):
            self._add_row()
        problem = sentence(self._draft.problem_at("series"))
        for index, field in enumerate(self.chains):
            self._rows[index].setVisible(index < len(texts))
            self.removers[index].setVisible(len(texts) > 1)
            if index < len(texts):
                field.show(texts[index])
                changed = texts[index] not in self._draft.data["series"]
                set_style(field.editor, "invalid", bool(problem) and changed)
        shown = min(len(texts), _ROWS_SHOWN)
        self._area.setFixedHeight(shown * (self.chains[0].editor.sizeHint().height() + 4) - 4)
        self.problem.say(problem)
        self.add_button.setEnabled(not problem)

    def add_list(self) -> None:
        self._draft.edit(items.add_list, "Add a list")
        self._focus_last()

    def link_lists(self) -> None:
        self._draft.edit(items.link_lists, "Link two lists")
        self._focus_last()

    def close_circle(self) -> None:
        self._draft.edit(items.close_circle, "Close a circle")

    def paste(self) -> None:
        self._set(pasted_chains(QApplication.clipboard().text()), "Paste a series")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Cells pasted into a chain are a series, not a run of characters."""
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            text = QApplication.clipboard().text().strip()
            if event.matches(QKeySequence.StandardKey.Paste) and ("\t" in text or "\n" in text):
                index = [field.editor for field in self.chains].index(watched)
                texts = self._texts()
                texts[index : index + 1] = pasted_chains(text)
                self._set(texts, "Paste a series")
                return True
        return False

    def _texts(self) -> list[str]:
        return list(self._draft.typed_at("series") or self._draft.data["series"])

    def _set(self, texts: list[str], words: str, merge: str = "") -> None:
        change = partial(items.with_series, chains=texts)
        self._draft.edit(change, words, merge, typed=(("series",), texts))

    def _add_row(self) -> None:
        number = len(self.chains) + 1
        field = Field(str(number - 1), f"Chain {number}", line("A > B > C"), _CHAIN_TIP, live=True)
        field.editor.installEventFilter(self)
        field.edited.connect(self._type)
        field.finished.connect(self._draft.end_undo_step)
        remover = tool_button("close", f"Remove chain {number}", self._remove)
        holder = panel(row(field.editor, remover, gap=2))
        self._list.addWidget(holder)
        QWidget.setTabOrder(self.removers[-1] if self.removers else self.add_button, field.editor)
        QWidget.setTabOrder(field.editor, remover)
        self.chains.append(field)
        self.removers.append(remover)
        self._rows.append(holder)

    def _type(self, key: str, text: str) -> None:
        texts = self._texts()
        texts[int(key) : int(key) + 1] = [text]  # its chain may have just been dropped
        self._set(texts, "Change the series", f"chain {key}")

    def _remove(self) -> None:
        texts = self._texts()
        del texts[self.removers.index(self.sender())]  # type: ignore[arg-type]
        self._set(texts, "Remove a chain")

    def _focus_last(self) -> None:
        editor = self.chains[len(self._texts()) - 1].editor
        editor.setFocus()
        editor.end(False)
        self._list.activate()
        self._area.ensureWidgetVisible(editor)
