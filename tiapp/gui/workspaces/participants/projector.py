"""What the room sees: the code to join, who has joined, their results and their answers."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tiapp.design import Design
from tiapp.gui.classroom.participant.comparison import Comparison
from tiapp.gui.theme import PAD
from tiapp.gui.widgets import Card, Label, column, panel, row, scrolling
from tiapp.gui.widgets.tabs import PageTabs
from tiapp.gui.workspaces.participants.join_code import JoinCode
from tiapp.gui.workspaces.participants.roster import Roster
from tiapp.participants import wording
from tiapp.participants.run import Run

JOINING, RESULTS, ANSWERS = "Who has joined", "Results", "Answers"


class Projector(QWidget):
    """Only the lecturer turns to the results, whose labels give away that there is an order."""

    def __init__(self) -> None:
        super().__init__()
        self._runs: Sequence[Run] = ()
        self._ended = self._plots_behind = False
        self.code, self.roster, self.comparison = JoinCode(), Roster(), Comparison("The class")
        self.invitation = Label("Scan to take part", "title")
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.invitation.set_scale(1.3)
        self.attendance = Label(role="title", wrap=True)
        self.attendance.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.question, self.answers = Label(role="title", wrap=True), Label(wrap=True)
        self.answers.set_scale(1.4)
        self.tabs = PageTabs("View of the class", (JOINING, RESULTS, ANSWERS), scrolls=False)
        self.tabs.currentChanged.connect(self._turn)
        answers = scrolling(panel(column(self.question, self.answers, None, gap=PAD)))
        self._pages = (self.roster, self.comparison, answers)
        self._join = Card("", self.invitation, self.code, grow=[self.code])
        head = row(self.tabs, self.attendance, grow=[self.attendance])
        self._halves = row(self._join, Card("", head, *self._pages, grow=self._pages))
        self.setLayout(self._halves)

    def start(self, design: Design, link: str) -> None:
        self.code.show_link(link)
        self.question.setText(question := design.participants.question.strip())
        self.tabs.set_offered(ANSWERS, bool(question))
        self.comparison.start(design, "The class’s curves appear here as its choices come in.")
        self.show_runs([], ended=False)
        self.tabs.turn_to(JOINING)
        self._turn()

    def show_runs(self, runs: Sequence[Run], ended: bool) -> None:
        self._runs, self._ended, self._plots_behind = runs, ended, True
        counts = wording.attendance(runs, ended).split(", ")  # a line may break only between them
        self.attendance.setText(
            ", ".join(each.replace(" ", "\N{NO-BREAK SPACE}") for each in counts)
        )
        self._join.setVisible(not ended)
        self._fill()

    def show_results(self) -> None:
        self.tabs.turn_to(RESULTS)

    def refresh_plots(self) -> None:
        """Bring the plots up to date, if they are in view and the last are drawn."""
        in_view = self.tabs.current == RESULTS and self.isVisible()
        if self._plots_behind and in_view and not self.comparison.busy:
            self._plots_behind = False
            self.comparison.show_runs([r for r in self._runs if not r.exclusion(self._ended)])

    def _turn(self) -> None:
        for page in self._pages:  # in a stack, hidden pages would take room from the code
            page.hide()
        self._pages[self.tabs.currentIndex()].show()
        joining = self.tabs.current == JOINING
        self._halves.setStretch(0, 4 if joining else 1)
        self._halves.setStretch(1, 5)
        self.invitation.setText("Scan to take part" if joining else "To join")
        self._fill()
        self.refresh_plots()

    def _fill(self) -> None:
        if self.tabs.current == JOINING:
            self.roster.show_runs(self._runs)
        elif self.tabs.current == ANSWERS:
            # In the order of the alphabet, so that an answer does not tell whose it is.
            answers = sorted(f"“{run.answer}”" for run in self._runs if run.answer)
            self.answers.setText("\n\n".join(answers) or "Nobody has answered yet.")
