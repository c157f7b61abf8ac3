"""Subjects in the Cohort plots, beside models put through the same trials."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tiapp.data.importing import Trials, put_through
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.views.gallery import Gallery
from tiapp.gui.widgets import Card, Label, ProgressStrip, button, column, panel, with_sidebar
from tiapp.gui.widgets.checklist import Checklist
from tiapp.gui.widgets.editors import Choice
from tiapp.gui.workspaces.data.study import Study, fitted_values
from tiapp.models import get_model
from tiapp.words import unique_labels

if TYPE_CHECKING:
    from tiapp.analysis.effects import Tally
    from tiapp.analysis.fitting import Fits

Key = tuple[str, "Fits | None"]  # a model's name, or "" for the subjects, and its fit


class ComparePage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._scope: tuple[Trials | None, str | None] = (None, None)
        self._tallies: dict[Key, Tally] = {}  # of the trials and subject in `_scope`
        self._labels: dict[Key, str] = {}  # of those asked for
        self.runner = TaskRunner(self, self._fail)
        self.runner.partial.connect(self._keep)
        self.runner.cancelled.connect(self._untick_unfinished)
        self.models = Checklist("Models to put through the same trials")
        self.models.edited.connect(self._refresh)
        self.stepper = Choice(name="Model to step through")
        self.step_button = button("Open in Inspect", self._step, icon_name="play")
        self.step_note = Label(role="small", wrap=True)
        self.gallery = Gallery()
        note = (
            "Each meets the subjects’ own boards and makes its own choices, with the values "
            "fitted to each subject or matched to its accuracy, or else its defaults."
        )
        models = Card("Beside these models", self.models, Label(note, "small", wrap=True))
        stepping = Card("Step through", self.stepper, self.step_note, self.step_button)
        side = panel(column(models, stepping, grow=[models]))
        side.setMinimumWidth(240)
        plots = Card("", ProgressStrip(self.runner), self.gallery)
        self.setLayout(column(with_sidebar("data.compare", side, plots, 270)))
        study.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        study = self._study
        if (study.trials, study.subject) != self._scope:
            if study.trials is not self._scope[0]:
                self.gallery.show_page("Overview")
            self._scope, self._tallies, self._labels = (study.trials, study.subject), {}, {}
            self.runner.discard()
            self.gallery.set_message("Counting the trials…")
        if not (study.trials and self.isVisible()):
            return
        titles = {name: self._title(name) for name in study.refusals}
        barred = {name for name, refusal in study.refusals.items() if refusal}
        tips = {name: why or get_model(name).summary for name, why in study.refusals.items()}
        self.models.offer(titles, self.models.ticked(), tips, barred)
        usable = {name: self._title(name, freely=False) for name in titles if name not in barred}
        self.stepper.offer(usable, self.stepper.currentData() or "rl-elo")
        self.step_note.setText(
            f"Follows subject {self._subject()}, showing what it expected on each trial."
        )
        self._refresh()

    def _title(self, model: str, freely: bool = True) -> str:
        """The model’s title, with “(fitted)”, or “(matched)” if it chooses `freely` with those."""
        title, fits = get_model(model).title, self._study.fits
        if not fits or model not in fits.models:
            return title
        matched = freely and fits.results[model].matched is not None
        return f"{title} ({'matched' if matched else 'fitted'})"

    def _subject(self) -> str:
        return self._study.subject or (self._study.trials.agents[0] if self._study.trials else "")

    def _step(self) -> None:
        self._study.step_through.emit(self._subject(), self.stepper.currentData())

    def _refresh(self) -> None:
        study, (trials, subject) = self._study, self._scope
        who = "Simulated subjects" if study.simulated else "Subjects"
        if trials and (subject or len(trials.agents) == 1):
            who = f"Subject {self._subject()}"
        labels: dict[Key, str] = {("", None): who}
        for name in self.models.ticked():
            labels[name, study.fits if name in study.fitted_models else None] = self._title(name)
        if trials and labels != self._labels:
            self._labels = labels
            self._show()
            wanted = {key: label for key, label in labels.items() if key not in self._tallies}
            self.runner.start(partial(_count, trials, subject, wanted))

    def _keep(self, counted: tuple[Key, "Tally"]) -> None:
        self._tallies[counted[0]] = counted[1]
        self._show()

    def _show(self) -> None:
        labels = zip(self._labels, unique_labels(self._labels.values()), strict=True)
        ready = {text: self._tallies[key] for key, text in labels if key in self._tallies}
        if ready:
            self.gallery.set_groups(ready)

    def _untick_unfinished(self) -> None:
        self._labels = {key: text for key, text in self._labels.items() if key in self._tallies}
        self.models.tick([name for name, _ in self._labels])

    def _fail(self, error: Exception) -> None:
        self._untick_unfinished()
        raise error


def _count(trials: Trials, subject: str | None, wanted: dict[Key, str], job: Job) -> None:
    from tiapp.analysis.effects import tally

    trials = trials.of(subject) if subject else trials
    for (model, fits), label in wanted.items():
        tables = {"trials": trials.table}
        if model:
            report: Any = partial(job.progress, text=f"Putting {label} through the trials")
            report(0, 0)
            values = partial(fitted_values, fits, model=model, matched=True)
            tables = put_through(trials, model, values, report, job)
        job.partial(((model, fits), tally(tables["trials"], trials.series, tables.get("agents"))))
