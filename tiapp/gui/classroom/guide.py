"""Takes the inspection through a lesson's steps, and leaves the user's design alone."""

from functools import partial

from PySide6.QtCore import QObject, QVariantAnimation, Signal

from tiapp.gui import dialogs
from tiapp.gui.classroom.caption import Words
from tiapp.gui.state.scene import Beat
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.window import MainWindow
from tiapp.lessons import Lesson, Slide, slides
from tiapp.lessons.schema import BOARD

_TRIAL_MS, _LONGEST_MS = 120, 5000  # of playing up to a step's trial


class Guide(QObject):
    """The steps are worked out in the background, in order, from the moment a lesson starts."""

    changed = Signal()  # the lesson, the step, or whether that step is ready

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.lesson: Lesson | None = None
        self.slides: list[Slide] = []
        self.index = 0
        self._window, self._inspection = window, window.inspection
        self._player = window.inspection.player
        self.runner = TaskRunner(self, self._fail)
        self.runner.partial.connect(self._add_slide)
        self.animation = QVariantAnimation(self)
        self.animation.valueChanged.connect(self._show_frame)
        window.closing.connect(self.animation.stop)
        window.document.changed.connect(self.end)  # Inspect has gone back to the user's design

    @property
    def slide(self) -> Slide | None:
        """The step on show, unless it is still being worked out."""
        return self.slides[self.index] if self.index < len(self.slides) else None

    @property
    def words(self) -> Words:
        if slide := self.slide:
            warning = f"This run does not bear out the lesson: {' '.join(slide.broken)}"
            return Words(slide.title, slide.text, slide.question, warning if slide.broken else "")
        return Words(
            "One moment…",
            "This step's agents are still running. The first time a model is used, it must also "
            "be compiled, which can take a minute.",
        )

    @property
    def place(self) -> str:
        return f"Step {self.index + 1} of {len(self.lesson.steps)}" if self.lesson else ""

    @property
    def shows_beats(self) -> bool:
        """Whether the step's trial is on show, a beat at a time."""
        slide = self.slide
        if not (slide and slide.step.beats and self._inspection.design is slide.design):
            return False
        return self._player.target == slide.trial

    @property
    def at_end(self) -> bool:
        return self.lesson is not None and self.index == len(self.lesson.steps) - 1

    @property
    def is_finished(self) -> bool:
        return self.at_end and not (self.shows_beats and self._player.beat < Beat.LEARN)

    def start(self, lesson: Lesson) -> None:
        self.lesson, self.slides = lesson, []
        self.runner.start(partial(_prepare, lesson))
        self._window.show_workspace("inspect")
        self.go_to(0)

    def end(self) -> None:
        if self.lesson is None:
            return
        self.runner.discard()
        self.animation.stop()
        self.lesson, self.slides = None, []
        self._player.set_beat(Beat.LEARN)
        visit = self._inspection.visiting
        if visit and not visit.label:  # or the user has since opened some other agent
            self._inspection.end_visit()
        self.changed.emit()

    def forward(self) -> None:
        if self.animation.state() == QVariantAnimation.State.Running:
            self.animation.setCurrentTime(self.animation.duration())
        elif self.shows_beats and self._player.beat < Beat.LEARN:
            self._player.next_beat()
        elif self.slide and not self.at_end:
            self.go_to(self.index + 1)

    def back(self) -> None:
        if self.shows_beats and self._player.beat > Beat.SEE:
            self._player.previous_beat()
        else:
            self.go_to(max(0, self.index - 1), whole=True)

    def go_to(self, index: int, whole: bool = False) -> None:
        """Show a step from its beginning or, if `whole`, as it ends."""
        self.index = index
        self.animation.stop()
        if slide := self.slide:
            self._show(slide, whole)
        self.changed.emit()

    def _show(self, slide: Slide, whole: bool) -> None:
        step, inspection = slide.step, self._inspection
        first = slide.trial if whole or slide.play_from is None else slide.play_from
        inspection.visit(slide.design, first)
        if step.beats and not whole:
            self._player.set_beat(Beat.SEE)
        if step.page != BOARD:
            inspection.show_page(str(step.page))
        inspection.show_triads(step.tested == "triads")
        if first != slide.trial:
            self.animation.setDuration(min(_LONGEST_MS, _TRIAL_MS * abs(slide.trial - first)))
            self.animation.setStartValue(first)
            self.animation.setEndValue(slide.trial)
            self.animation.start()

    def _show_frame(self, trial: int) -> None:
        if self.animation.state() != QVariantAnimation.State.Running:
            return
        if self.slide and self._inspection.design is self.slide.design and not self._player.playing:
            self._player.go_to(trial)
        else:  # the user has taken over
            self.animation.stop()

    def _add_slide(self, slide: Slide) -> None:
        self.slides.append(slide)
        if slide is self.slide:
            self.go_to(self.index)

    def _fail(self, error: Exception) -> None:
        self.end()
        dialogs.show_error(self._window, error)


def _prepare(lesson: Lesson, job: Job) -> None:
    for slide in slides(lesson, job):
        job.partial(slide)
