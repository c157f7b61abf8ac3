"""Takes the inspection through a lesson's steps, and leaves the user's design alone."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, QVariantAnimation, Signal

from tiapp.gui import dialogs
from tiapp.gui.classroom.beats import narration
from tiapp.gui.classroom.caption import Words
from tiapp.gui.classroom.document import LessonDocument
from tiapp.gui.last_work import START
from tiapp.gui.state.scene import Beat
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.window import MainWindow
from tiapp.lessons import Lesson, Slide, Step, slides
from tiapp.lessons.schema import BOARD, SERIES, STACK, WORDS

_TRIAL_MS, _LONGEST_MS = 120, 5000  # of playing up to a step's trial
_PATIENCE_MS = 250  # for which the last step stays on show while the next one's trial is reached
_NEEDS_NO_RUN = {*WORDS, "highlight", "page", "only", "tested", "beats"}  # keys of a step


def slide_words(slide: Slide) -> Words:
    warning = f"This run does not bear out the lesson: {' '.join(slide.broken)}"
    return Words(
        slide.title,
        slide.text,
        slide.question,
        warning if slide.broken else "",
        slide.step.highlight,
    )


class Guide(QObject):
    """The steps are worked out in the background, in order, from the moment a lesson starts."""

    changed = Signal()  # the lesson, the step, or whether that step is ready

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.document = LessonDocument(self)
        self.document.edited.connect(self._follow_edit)
        self.slides: list[Slide | None] = []  # for each step; None until it is worked out
        self.index = 0
        self._teaching = self._from_start_page = False
        self._known: dict[str, Slide] = {}  # by `_key`, so that editing words runs nothing again
        self._awaited: set[str] = set()  # the keys that the runner was asked for
        self._missing: dict[str, list[int]] = {}  # the steps that wait for each key
        self._arriving = False  # whether the player has yet to reach the step's first trial
        self._caption: tuple[Words, Beat | None] = Words(), None
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self.changed)
        self._window, self._inspection = window, window.inspection
        self._player = window.inspection.player
        self.runner = TaskRunner(self, self._fail)
        self.runner.partial.connect(self._add_slide)
        self.runner.finished.connect(self._list_slides)  # an edit may have overtaken it
        self.animation = QVariantAnimation(self)
        self.animation.valueChanged.connect(self._show_frame)
        for signal in (self._player.scenes_changed, self._player.failed):
            signal.connect(self._arrive)
        window.closing.connect(self._stop_moving)
        window.document.changed.connect(self.end)  # Inspect has gone back to the user's design

    @property
    def lesson(self) -> Lesson | None:
        """The lesson on show. The document keeps a user's own after it has ended."""
        return self.document.lesson if self._teaching else None

    @property
    def slide(self) -> Slide | None:
        """The current step, unless it is still being worked out."""
        return self.slides[self.index] if self.slides else None

    @property
    def ready_slide(self) -> Slide | None:
        """The current step, once its picture can be drawn."""
        return None if self._arriving else self.slide

    @property
    def titles(self) -> list[str]:
        steps = zip(self.slides, self.lesson.steps if self.lesson else (), strict=True)
        return [(slide or step).title or "Untitled step" for slide, step in steps]

    @property
    def words(self) -> Words:
        if self.ready_slide:
            return slide_words(self.ready_slide)
        return Words("One moment…", "This step's agents are still running.")

    @property
    def caption(self) -> tuple[Words, Beat | None]:
        """The step's words or, after a trial's first beat, what happens on this one."""
        if not self._patience.isActive():
            words, scene, beat = self.words, self._player.scene, None
            if self.ready_slide and self.shows_beats and scene and scene.explanation:
                beat = scene.beat
                if beat != Beat.SEE:
                    words = replace(words, text=narration(scene), question="")
            self._caption = words, beat
        return self._caption

    @property
    def place(self) -> str:
        return f"Step {self.index + 1} of {len(self.lesson.steps)}" if self.lesson else ""

    @property
    def shows_beats(self) -> bool:
        """Whether the step's trial is on show, a beat at a time."""
        slide = self.slide
        if not (slide and slide.beats and self._inspection.design is slide.design):
            return False
        return self._player.target == slide.trial

    @property
    def at_end(self) -> bool:
        return self.lesson is not None and self.index == len(self.lesson.steps) - 1

    @property
    def is_finished(self) -> bool:
        return self.at_end and not (self.shows_beats and self._player.beat < Beat.LEARN)

    def start(self, index: int = 0) -> None:
        """Show the document's lesson."""
        if not self._teaching:
            self._from_start_page = self._window.current == START
        self._teaching, self._awaited, self.index = True, set(), index
        self._known = {}
        self._list_slides()
        self._window.log.clear()
        self._window.show_workspace("inspect")
        self.go_to(index)

    def end(self) -> None:
        if self.lesson is None:
            return
        self.runner.discard()
        self._stop_moving()
        self._teaching, self.slides, self._known = False, [], {}
        if not (self.document.dirty or self.document.path):  # one of ours, as it came
            self.document.open(None)
        self._player.set_beat(Beat.LEARN)
        visit = self._inspection.visiting
        if visit and not visit.label:  # or the user has since opened some other agent
            self._inspection.end_visit()
        self.changed.emit()

    def finish(self) -> None:
        """End the lesson, and go back to the start page if it was begun there."""
        self.end()
        if self._from_start_page:
            self._window.show_workspace(START)

    def forward(self) -> None:
        if self.animation.state() != QVariantAnimation.State.Stopped:
            self._resume()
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
        self._stop_moving()
        if (slide := self.slide) and not (slide.step.picture or slide.step.figures):
            self._patience.start()
            self._visit(slide, whole)
            self._arriving = slide.step.shows_agent and self._player.seek_task.busy
        elif slide:
            self._player.pause()
        if not self._arriving:
            self._patience.stop()
            self.changed.emit()
        elif self.animation.state() == QVariantAnimation.State.Running:
            self.animation.pause()

    def _arrive(self) -> None:
        """Turn the words and the picture together, once the player has the step's trial."""
        if self._arriving and not self._player.seek_task.busy:
            self._arriving = False
            self._patience.stop()
            self.changed.emit()
            self._resume()

    def _resume(self) -> None:
        if self.animation.state() == QVariantAnimation.State.Paused:
            self.animation.resume()

    def _stop_moving(self) -> None:
        self._arriving = False
        self._patience.stop()
        self.animation.stop()

    def _visit(self, slide: Slide, whole: bool) -> None:
        step, inspection = slide.step, self._inspection
        first = slide.trial if whole or slide.play_from is None else slide.play_from
        inspection.visit(slide.design, first)
        if slide.beats and not whole:
            self._player.set_beat(Beat.SEE)
        if step.page not in (BOARD, STACK, SERIES):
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

    def _follow_edit(self, index: int) -> None:
        if self.lesson:
            before, self.index = self.slide, index
            self._list_slides()
            if before and _key(before.step) == _key(self.lesson.steps[index]):
                self.changed.emit()
            else:
                self.go_to(index, whole=True)

    def _list_slides(self) -> None:
        """Match each step with what is known of it, and start work on the rest."""
        lesson = self.lesson
        assert lesson
        self.slides, self._missing = [], {}
        for index, step in enumerate(lesson.steps):
            known = self._known.get(key := _key(step))
            self.slides.append(slide := known and _as_step(known, lesson, index))
            if not slide:
                self._missing.setdefault(key, []).append(index)
        if self._missing and not (self.runner.busy and self._missing.keys() <= self._awaited):
            self._awaited = set(self._missing)
            firsts = [indices[0] for indices in self._missing.values()]
            self.runner.start(partial(_prepare, lesson, firsts))

    def _add_slide(self, slide: Slide) -> None:
        assert self.lesson
        key, waiting = _key(slide.step), self.slide is None
        self._known[key] = slide
        for index in self._missing.get(key, ()):
            self.slides[index] = _as_step(slide, self.lesson, index)
        if waiting and self.slide:
            self.go_to(self.index)

    def _fail(self, error: Exception) -> None:
        self.end()
        dialogs.show_error(self._window, error)


def _key(step: Step) -> str:
    """A text that is equal for two steps if they need the same things worked out."""
    return f"{step.model_dump_json(exclude=_NEEDS_NO_RUN | {'figures'})}{hash(step.figures)}"


def _as_step(known: Slide, lesson: Lesson, index: int) -> Slide | None:
    """A slide with the words and picture of this step, unless it is of another run."""
    step = lesson.steps[index]
    if known.design is not lesson.runs[str(step.run)]:
        return None
    return replace(known, step=step, picture=lesson.pictures.get(step.picture, ""))


def _prepare(lesson: Lesson, indices: list[int], job: Job) -> None:
    for slide in slides(lesson, job, indices):
        job.partial(slide)
