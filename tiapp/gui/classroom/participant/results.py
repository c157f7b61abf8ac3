"""Afterwards: the hidden order, and the person's results beside a model's."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tiapp.design import Design, with_cohort, with_settings
from tiapp.engine.scoring import errors
from tiapp.errors import UserError
from tiapp.gui.looks import Looks
from tiapp.gui.painting import CENTRE, metrics, write
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import PAD, colours
from tiapp.gui.views.gallery import Gallery
from tiapp.gui.widgets import Card, Label, ProgressStrip, button, column, panel, row, scrolling
from tiapp.gui.widgets.editors import Choice
from tiapp.models import get_model, model_names
from tiapp.words import counted, unique_labels

if TYPE_CHECKING:
    from tiapp.analysis.effects import Tally
    from tiapp.participants.session import ParticipantSession

_AGENTS, _HEAVY_AGENTS = 100, 10
_SIDE_WIDTH = 290


class OrderView(QWidget):
    """Each chain of the series in its pictures, best first."""

    def __init__(self) -> None:
        super().__init__()
        self._design: Design | None = None
        self.setAccessibleName("The hidden order")

    def show_design(self, design: Design) -> None:
        self._design = design
        self.setAccessibleDescription("; ".join(design.chains))
        self.setFixedHeight(round(len(self._rows()) * self._pitch()))
        self.update()

    def _across(self) -> int:
        assert self._design
        return min(max(5, *map(len, self._design.series.chains)), 8)

    def _rows(self) -> list[tuple[str, ...]]:
        assert self._design
        most, chains = self._across(), self._design.series.chains
        return [chain[k : k + most] for chain in chains for k in range(0, len(chain), most)]

    def _cell(self) -> float:
        return (_SIDE_WIDTH - 3 * PAD) / self._across()

    def _pitch(self) -> float:
        return self._cell() + metrics(1.0).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._design:
            return
        looks, cell, pitch = Looks.of(self._design), self._cell(), self._pitch()
        with QPainter(self) as painter:
            for line, names in enumerate(self._rows()):
                for place, name in enumerate(names):
                    area = QRectF(place * cell, line * pitch, 0.88 * cell, 0.88 * cell)
                    looks.paint_token(painter, area, self._design.series.number(name))
                    label = QRectF(area.left(), area.bottom(), area.width(), pitch - cell + 4)
                    write(painter, label, name, colours().text, 1.0, CENTRE, bold=True)


class ResultsPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._session: ParticipantSession | None = None
        self.runner = TaskRunner(self, self._fail)
        self.gallery = Gallery()
        self.runner.partial.connect(self.gallery.set_groups)
        self.runner.finished.connect(self.gallery.set_groups)
        self.summary = Label(wrap=True)
        self.order = OrderView()
        self.model = Choice(name="Model to compare with")
        self.model.currentIndexChanged.connect(self._compare)
        self.problem = Label(role="error", wrap=True)
        self.saved = Label(role="small", wrap=True)
        self.saved.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.in_data = button("Open in Data")
        self.save_copy = button("Save a copy…")
        self.again = button("Next person")
        self.done = button("Close", role="primary")
        content = panel(
            column(
                Label("Your results", "title"),
                self.summary,
                Label("The hidden order, best first", "heading"),
                self.order,
                Label("Beside agents of this model", "heading"),
                self.model,
                self.problem,
                self.saved,
                None,
                gap=PAD,
            )
        )
        buttons = row(self.in_data, self.save_copy), row(self.again, self.done)
        side = Card("", scrolling(content), *buttons)
        side.setFixedWidth(_SIDE_WIDTH)
        plots = Card("", self.gallery, ProgressStrip(self.runner), grow=[self.gallery])
        self.setLayout(row(side, plots))

    def show_session(self, session: "ParticipantSession") -> None:
        self._session, design = session, session.design
        self.order.show_design(design)
        self.summary.setText(_summary(session))
        self.model.offer({name: get_model(name).title for name in model_names()}, design.model.name)
        self.gallery.set_message("Working out your results…")
        self.gallery.rejected.setChecked(True)
        self._compare()

    def _compare(self) -> None:
        assert self._session
        self.problem.say("")
        work = partial(_tallies, self._session, self.model.currentData())
        self.runner.start(work, "Running the model's agents")

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, UserError):
            raise error
        self.problem.say(str(error))


def _summary(session: "ParticipantSession") -> str:
    trials = session.trials
    scored, wrong = int((trials["answer"] >= 0).sum()), int(errors(trials).sum())
    sentences = [
        f"You made {counted(len(trials), 'choice')}"
        + (f", and {1 - wrong / scored:.0%} followed the order." if scored else ".")
    ]
    if session.failed_phase:
        sentences.append(f"You missed the criterion of “{session.failed_phase}”.")
    if not session.finished:
        sentences.append("You stopped before the end; the agents did it all.")
    return " ".join([*sentences, "Latencies are in seconds."])


def _tallies(session: "ParticipantSession", model: str, job: Job) -> dict[str, "Tally"]:
    from tiapp.analysis.effects import tally, tally_cohort  # slow to import

    design = session.design
    groups = {"You": tally(session.table(), design.series)}
    job.partial(dict(groups))
    if model != design.model.name:
        design = with_settings(design, model=model)
    declared = design.model.declaration
    design = with_cohort(design, agents=_HEAVY_AGENTS if declared.needs_compiling else _AGENTS)
    agents = tally_cohort(design, progress=job.progress, cancel=job)
    # A model's latency is not in seconds, so it must not share an axis with the person's.
    measures = {name: sums for name, sums in agents.measures.items() if name != "latency"}
    label = unique_labels([*groups, declared.title])[-1]
    return groups | {label: replace(agents, measures=measures)}
