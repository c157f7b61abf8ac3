"""A fit's results: the headline and its cautions, over one section at a time."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from tiapp.errors import UserError
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.widgets import Label, button, column, panel, row, scrolling
from tiapp.gui.widgets.editors import Choice
from tiapp.gui.widgets.tabs import PageTabs
from tiapp.gui.workspaces.data.fit_sections import SectionView
from tiapp.gui.workspaces.data.study import Study
from tiapp.models import BASELINES
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.analysis.fitting import Fits, Recovery
    from tiapp.analysis.fitting.sections import Part

_ON_RECOVERY = (
    "Can these trials tell the models apart? This simulates subjects from each fitted model, fits "
    "them all, and counts how often the truth is found."
)
_RECOVERED = {4: "The best, up to four", 0: "Every model (slow)"}


@dataclass(frozen=True)
class Wanted:
    fits: "Fits"
    recovery: "Recovery | None"
    subject: str | None
    section: str
    model: str  # "" for the best


@dataclass(frozen=True, eq=False)
class Shown:
    wanted: Wanted
    headline: str
    warnings: list[str]
    titles: list[str]  # of the sections
    models: dict[str, str]  # their titles, the best first
    parts: list["Part"]


class FitResults(QWidget):
    """Set `running` and `recovery`, and call `follow` when they or the study change."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.running = False
        self.recovery: Recovery | None = None
        self.shown: Shown | None = None
        self.drawer = TaskRunner(self)
        self.drawer.finished.connect(self._show)
        self.headline, self.warnings = Label("", "strong", True), Label("", "warning", True)
        self.headline.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.tabs = PageTabs("Page of the fit", ["Comparison"])
        self.tabs.turned.connect(self.follow)
        self.model = Choice(name="Model in view", letters=20)
        self.model.activated.connect(self.follow)
        self.copy_button = button("Copy the text", self._copy)
        self.recovered = Choice(_RECOVERED, "Models to recover", letters=16)
        self.recover_button = button("Check recovery")
        about = Label(_ON_RECOVERY, "muted", wrap=True)
        self._recovering = panel(row(about, self.recovered, self.recover_button, grow=[about]))
        self.section = SectionView()
        self.section.opened.connect(self._step)
        self._area = scrolling(self.section)
        bar = row(self.tabs, self.model, self.copy_button, grow=[self.tabs])
        parts = (self.headline, self.warnings, bar, self._recovering, self._area)
        self.setLayout(column(*parts, grow=[self._area]))
        self._show_controls("", 0)

    def follow(self) -> None:
        """Work out what is now wanted. A drawing under way is left to finish, and calls this."""
        if not (fits := self._study.fits):
            self.drawer.discard()
            self.shown = None
            self.headline.clear()
            self.warnings.say("")
            self.section.set_parts([])
            return
        model = self.model.currentData() or ""
        wanted = Wanted(fits, self.recovery, self._study.subject, self.tabs.current, model)
        if self.shown and self.shown.wanted == wanted:
            self._show_words(self.shown)
        elif not self.drawer.busy:
            self.drawer.start(partial(_draw, wanted))

    def _show(self, shown: Shown) -> None:
        before, self.shown, wanted = self.shown, shown, shown.wanted
        if shown.titles != self.tabs.titles:
            self.tabs.set_titles(shown.titles, self.tabs.current)
        best = next(iter(shown.models.values()))
        self.model.offer({"": f"Best: {best}", **shown.models}, self.model.currentData())
        if before and before.wanted.section != wanted.section:
            self._area.verticalScrollBar().setValue(0)
        self._show_words(shown)
        self._show_controls(wanted.section, 1 if wanted.subject else len(wanted.fits.subjects))
        self.section.set_parts(shown.parts)
        self.follow()

    def _show_words(self, shown: Shown) -> None:
        fits, warnings = shown.wanted.fits, shown.warnings
        done, so_far = counted(len(fits.models), "model"), self.running and not fits.complete
        if not (fits.complete or so_far):
            warnings = [f"The fit was cancelled, so this covers only {done}.", *warnings]
        self.headline.setText(f"So far, of {done}: {shown.headline}" if so_far else shown.headline)
        self.warnings.say("\n".join(warnings))

    def _show_controls(self, section: str, subjects: int) -> None:
        by_model = ("Estimates", "Checks", "Recovery", *(["Subjects"] if subjects > 1 else []))
        self.model.setVisible(section in by_model)
        self.copy_button.setVisible(section == "Method")
        self._recovering.setVisible(section == "Recovery")

    def _copy(self) -> None:
        if self.shown and self.shown.parts:
            QApplication.clipboard().setText("\n\n".join(self.shown.parts[0].prose))

    def _step(self, subject: str, model: str) -> None:
        if model in BASELINES:
            raise UserError("A baseline learns nothing, so there is nothing to watch.")
        self._study.step_through.emit(subject, model)


def _draw(wanted: Wanted, job: Job) -> Shown:
    from tiapp.analysis.fitting import methods
    from tiapp.analysis.fitting.labels import model_label
    from tiapp.analysis.fitting.sections import Sections

    fits, subject, warnings = wanted.fits, wanted.subject, []
    if subject in fits.subjects:
        fits = fits.of(subject)
    elif subject is not None:
        warnings.append(f"“{subject}” made no free choice, so the other subjects are shown.")
    models = {name: model_label(name) for name in fits.comparison["model"]}
    model = wanted.model if wanted.model in models else next(iter(models))
    sections = Sections(fits, [model], wanted.recovery)
    parts = sections.parts(wanted.section) if wanted.section in sections.titles else []
    warnings += methods.warnings(fits)
    return Shown(wanted, fits.headline, warnings, sections.titles, models, parts)
