"""The page that fits models to the subjects."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from tiapp.data.importing import Question, Recipe, Trials
from tiapp.gui.tasks import Cancelled, Job, TaskRunner
from tiapp.gui.theme import PAD
from tiapp.gui.widgets import Card, Label, ProgressStrip, button, column, panel, row, with_sidebar
from tiapp.gui.widgets.checklist import Checklist
from tiapp.gui.widgets.exporter import Export, Exporter, export_of
from tiapp.gui.workspaces.data.fit_results import FitResults
from tiapp.gui.workspaces.data.question_card import QuestionCard
from tiapp.gui.workspaces.data.study import Study
from tiapp.models import get_model, model_names
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.analysis.fitting import Fits, Recovery
    from tiapp.analysis.fitting.choices import Choices

_INVITATION = (
    "Press Fit to ask which model best accounts for these subjects.\n\nEach model follows a "
    "subject’s own choices and rewards, and is scored on how well it foresaw every choice. The "
    "models are ranked against each other and against baselines that learn nothing. Then each is "
    "left to choose for itself, to see whether it behaves as the subjects did."
)
_LEARNING: dict[str | None, str] = {
    "premises": "The models will be tested on those trials, but learn nothing from them.",
    "all": "The models will go on learning from those trials.",
}
_STALE = "Out of date: these results are for the earlier parameters. Press Fit."
_SLOW = "It is a large network, and takes about a minute for each subject."


@dataclass(frozen=True, eq=False)
class FittableModels:
    """The models that can be fitted to some trials."""

    choices: "Choices"
    usual: list[str]
    refusals: dict[str, str]  # every model, and why it cannot be fitted


class FitPage(QWidget):
    def __init__(self, study: Study, exporter: Exporter) -> None:
        super().__init__()
        self._study, self._exporter = study, exporter
        self._trials: Trials | None = None
        self._fittable: FittableModels | None = None
        self._changed: set[str] = set()  # the models that the user has ticked or unticked
        self._waiting = False  # to fit, once the models are listed
        self.settings: dict[str, Any] = {}  # `set`, for `fit`
        self._asked: dict[str, Any] = {}  # the settings of the fit under way
        self._fitted: dict[str, Any] = {}  # the settings of the fit that is shown
        self._lister = TaskRunner(self)
        self._lister.finished.connect(self._list_models)
        self.runner = TaskRunner(self)  # a fit, or a check of recovery
        self.runner.partial.connect(self._keep_fits)
        self.runner.finished.connect(self._keep_recovery)
        self.runner.busy_changed.connect(self._refresh)
        panes = with_sidebar("data.fit", self._build_settings(), self._build_results(), 264)
        self.setLayout(column(panes))
        study.changed.connect(self._follow)

    def _build_settings(self) -> QWidget:
        self.models = Checklist("Models to fit")
        self.models.edited.connect(self._note_ticks)
        self.all_button = button("None", self._tick_all, "quiet")
        self.parameters_button = button("Parameters…", self._edit_parameters)
        self.parameters_button.setToolTip("Hold parameters, tie them, or give them other bounds")
        self.changes = Label(role="small", wrap=True)
        self.fit_button = button("Fit", self.fit, "primary", "play")
        self.fit_button.setToolTip("Fit the ticked models to every subject (Ctrl+R)")
        self.export_button = button("Export with a report…", self.export, icon_name="export")
        self.export_button.setToolTip("Save every table, and report.html, to a folder")
        buttons = row(self.parameters_button, self.fit_button, grow=[self.fit_button])
        card = Card("Models to fit", self.models, self.changes, buttons, self.export_button)
        card.header.addWidget(self.all_button)
        card.setMinimumWidth(230)
        return card

    def _build_results(self) -> QWidget:
        self.results = FitResults(self._study)
        self.results.recover_button.clicked.connect(self.recover)
        self.invitation = Label(_INVITATION, "muted", wrap=True)
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.invitation.setMargin(14 * PAD)
        self.progress = ProgressStrip(self.runner)
        either = (self.results, self.invitation)
        self.stale = Label(role="warning", wrap=True)
        self.stale.hide()
        self._card = Card("", self.progress, self.stale, *either, grow=either)
        self.question = QuestionCard()
        self.question.answered.connect(self._answer)
        both = panel(column(self.question, self._card))
        for part in (self.results, self.question):
            part.hide()
        return both

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def fit(self) -> None:
        """Fit the ticked models, as soon as they are listed and the feedback is known."""
        self._follow()
        self._waiting = not self._fittable or bool(self._trials and self._trials.feedback_unknown)
        models = self.models.ticked()
        if self._trials and models and not (self._waiting or self.runner.busy):
            self._asked = self.settings
            work = partial(_fit, self._trials, models, self._settings_in_force())
            self.runner.start(work, "Getting ready")

    def recover(self) -> None:
        if fits := self._study.fits:
            work = partial(_recover, fits, self.results.recovered.currentData())
            self.runner.start(work, "Simulating subjects")

    def export(self) -> None:
        if fits := self._study.fits:
            prepare = partial(_export, fits, self.results.recovery)
            self._exporter.save_folder("Export the fits to a folder", prepare)

    def _follow(self) -> None:
        if (trials := self._study.trials) is not self._trials:
            self._trials, self._fittable, self.results.recovery = trials, None, None
            self.runner.discard()
            self._lister.discard()
        if trials and self.isVisible() and not (self._fittable or self._lister.busy):
            self._lister.start(partial(_fittable_models, trials))
            try:
                trials.check_feedback()
            except Question as question:
                self._ask(question)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._waiting = False

    def _refresh(self) -> None:
        fits, busy, ticked = self._study.fits, self.runner.busy, self.models.ticked()
        asking = bool(self._trials and self._trials.feedback_unknown)
        self.question.setVisible(asking)
        self._card.setVisible(not asking)
        self.results.setVisible(bool(fits))
        self.invitation.setVisible(not fits)
        self.invitation.setText(
            "Results will appear here, model by model." if busy else _INVITATION
        )
        self.fit_button.setEnabled(bool(ticked) and not (busy or asking))
        self.parameters_button.setEnabled(bool(ticked and self._fittable) and not busy)
        for each in (self.export_button, self.results.recover_button):
            each.setEnabled(bool(fits) and not busy)
        self.all_button.setText("Untick all" if ticked else "Tick the usual")
        self.all_button.setAccessibleName(self.all_button.text())
        changed = len(self._settings_in_force())
        self.changes.say(f"{counted(changed, 'parameter')} changed" if changed else "")
        self.stale.say(_STALE if fits and not busy and self.settings != self._fitted else "")
        self.results.running = busy
        if self.isVisible() or not fits:
            self.results.follow()

    def _list_models(self, fittable: FittableModels) -> None:
        self._fittable, refusals = fittable, fittable.refusals
        names = sorted(
            refusals, key=lambda name: (bool(refusals[name]), name not in fittable.usual)
        )
        titles, tips = {}, {}
        for name, model in zip(names, map(get_model, names), strict=True):
            slow = model.needs_compiling
            titles[name] = f"{model.title} (slow)" if slow else model.title
            tips[name] = refusals[name] or (f"{model.summary} {_SLOW}" if slow else model.summary)
        barred = [name for name in names if refusals[name]]
        self.models.offer(titles, self._changed ^ set(fittable.usual), tips, barred)
        self._refresh()
        if self._waiting:
            self.fit()

    def _note_ticks(self) -> None:
        if fittable := self._fittable:
            differing = set(self.models.ticked()) ^ set(fittable.usual)
            self._changed = {name for name in differing if not fittable.refusals[name]}
        self._refresh()

    def _tick_all(self) -> None:
        if fittable := self._fittable:
            usual = [name for name in fittable.usual if not fittable.refusals[name]]
            self.models.tick([] if self.models.ticked() else usual)
            self._note_ticks()

    def _ask(self, question: Question) -> None:
        readings = [replace(r, outcome=_LEARNING[r.recipe.feedback]) for r in question.readings]
        doubt = f"{question.doubt} You can change your answer on the Import page."
        self.question.ask(Question(doubt, question.asked, readings), doubt)

    def _answer(self, recipe: Recipe) -> None:
        self._study.feedback_chosen.emit(recipe.feedback)

    def _settings_in_force(self) -> dict[str, Any]:
        """Those of the ticked models, and of the habits that these trials can show."""
        owners = {"", *self.models.ticked()}
        unknowable = (
            [habit.name for habit in self._fittable.choices.unknowable] if self._fittable else []
        )
        return {
            key: setting
            for key, setting in self.settings.items()
            if key.rpartition(".")[0] in owners and key not in unknowable
        }

    def _edit_parameters(self) -> None:
        from tiapp.gui.workspaces.data.fit_parameters import ParametersDialog

        if self._fittable:
            dialog = ParametersDialog(
                self, self._fittable.choices, self.models.ticked(), self.settings
            )
            dialog.chosen.connect(self._keep_settings)
            dialog.open()

    def _keep_settings(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self._refresh()

    def _keep_fits(self, fits: "Fits") -> None:
        self.results.recovery, self._fitted = None, self._asked
        self._study.set_fits(fits)

    def _keep_recovery(self, recovery: "Recovery | None") -> None:
        if recovery:
            self.results.recovery = recovery
            self._refresh()


def _fittable_models(trials: Trials, job: Job) -> FittableModels:
    from tiapp.analysis.fitting import default_models
    from tiapp.analysis.fitting.candidates import obstacle_to
    from tiapp.analysis.fitting.choices import Choices

    choices = Choices(trials.with_feedback("premises"))  # either answer admits the same models
    found = {name: obstacle_to(name, choices) for name in model_names()}
    refusals = {name: f"It cannot be fitted: {why}" if why else "" for name, why in found.items()}
    return FittableModels(choices, default_models(), refusals)


def _fit(trials: Trials, models: list[str], settings: dict[str, Any], job: Job) -> None:
    """The fits are handed over as each model is done."""
    from tiapp.analysis.fitting import fit

    finished = 0

    def hand_over(fits: "Fits") -> None:
        nonlocal finished
        finished = len(fits.models)
        job.partial(fits)

    def report(done: int, total: int) -> None:
        job.progress(done, total, f"Fitted {finished} of {counted(len(models), 'model')}")

    if not fit(
        trials, models, set=settings, progress=report, on_model=hand_over, cancel=job
    ).models:
        raise Cancelled


def _recover(fits: "Fits", most: int, job: Job) -> "Recovery":
    """Recovery among so many of the best models (0 for all), and the baselines."""
    from tiapp.analysis.fitting import recover

    ranked = [name for name in fits.comparison["model"] if name in fits.models]
    dropped = ranked[most:] if most else []
    kept = {name: result for name, result in fits.results.items() if name not in dropped}
    report = partial(job.progress, text="Fitting simulated subjects")
    return recover(replace(fits, results=kept), progress=report, cancel=job)


def _export(fits: "Fits", recovery: "Recovery | None", path: Path) -> Export:
    from tiapp.analysis.fitting import FIT_FILES, RECOVERY_FILES, check_beside
    from tiapp.data.folder import Folder

    check_beside(fits.trials, path)
    folder = Folder(path, "fit", FIT_FILES + (RECOVERY_FILES if recovery else ()))
    return export_of(folder, partial(fits.files, recovery))
