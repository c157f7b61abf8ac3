"""People's results beside a model's agents: one volunteer's, or a whole class's as they grow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from tiapp.design import Design, with_settings
from tiapp.design.edits import with_usual_agents
from tiapp.errors import UserError
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.views.gallery import Gallery
from tiapp.gui.widgets import Label, ProgressStrip, column, row
from tiapp.gui.widgets.editors import Choice
from tiapp.models import get_model, model_names
from tiapp.participants.run import Run
from tiapp.participants.session import for_people
from tiapp.words import unique_labels

if TYPE_CHECKING:
    from tiapp.analysis.effects import Tally


class Comparison(QWidget):
    """The plots, under a choice of model. `people` is what the legend calls them."""

    def __init__(self, people: str) -> None:
        super().__init__()
        self._label = people
        self._design: Design | None = None
        self._people: Tally | None = None
        self._agents: dict[str, Tally] = {}
        self.gallery = Gallery()
        self.gallery.rejected.setChecked(True)
        self.counting, self.simulating = TaskRunner(self, self._fail), TaskRunner(self, self._fail)
        self.counting.finished.connect(self._show_people)
        self.simulating.finished.connect(self._show_agents)
        self.model = Choice(name="Model to compare with", letters=18)
        self.model.currentIndexChanged.connect(self._simulate)
        self.problem = Label(role="error", wrap=True)
        self.problem.hide()
        progress = ProgressStrip(self.simulating)
        foot = row(Label("Beside agents of", "muted"), self.model, progress, None, grow=[progress])
        self.setLayout(column(self.gallery, self.problem, foot, grow=[self.gallery]))

    @property
    def busy(self) -> bool:
        """Whether people's plots are still being worked out."""
        return self.counting.busy or self.gallery.runner.busy

    def start(self, design: Design, message: str) -> None:
        """Forget earlier people, and run the design's own model. `message` shows until then."""
        self.stop()
        self._design, self._people, self._message = design, None, message
        titles = {name: get_model(name).title for name in model_names()}
        self.model.offer({"": "No model"} | titles, design.model.name)
        self._simulate()

    def stop(self) -> None:
        self.counting.discard()
        self.simulating.discard()

    def show_runs(self, runs: Sequence[Run]) -> None:
        assert self._design
        self.counting.start(partial(_tally_people, self._design, runs))

    def _simulate(self) -> None:
        assert self._design
        self.problem.say("")
        self.simulating.discard()
        self._show_agents({})
        if name := self.model.currentData():
            work = partial(_tally_agents, self._design, name)
            self.simulating.start(work, "Running the model’s agents")

    def _show_people(self, people: "Tally | None") -> None:
        self._people = people
        self._draw()

    def _show_agents(self, agents: dict[str, "Tally"]) -> None:
        self._agents = agents
        self._draw()

    def _draw(self) -> None:
        if self._people:
            labels = unique_labels([self._label, *self._agents])
            tallies = [self._people, *self._agents.values()]
            self.gallery.set_groups(dict(zip(labels, tallies, strict=True)))
        else:
            self.gallery.set_message(self._message)

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, UserError):
            raise error
        self.problem.say(str(error))


def _tally_people(design: Design, runs: Sequence[Run], job: Job) -> "Tally | None":
    from tiapp.participants.tables import tally_of  # slow to import

    return tally_of(design, runs) if any(len(run.trials) for run in runs) else None


def _tally_agents(design: Design, model: str, job: Job) -> dict[str, "Tally"]:
    from tiapp.analysis.effects import tally_cohort

    design = for_people(design)
    if model != design.model.name:
        design = with_settings(design, model=model)
    # One core is left for a class that is still choosing.
    agents = tally_cohort(with_usual_agents(design), jobs=1, progress=job.progress, cancel=job)
    # A model's latency is not in seconds, so it must not share an axis with people's.
    measures = {name: sums for name, sums in agents.measures.items() if name != "latency"}
    return {design.model.declaration.title: replace(agents, measures=measures)}
