"""The session from start to finish: instructions, trials, pauses and results."""

import secrets
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QPushButton, QStackedWidget, QWidget

from tiapp import limits
from tiapp.design import Design, load_design
from tiapp.design.feasibility import fewest_trials
from tiapp.design.series import clean_name
from tiapp.errors import UserError
from tiapp.gui import dialogs
from tiapp.gui.classroom.participant.patterns import disguised
from tiapp.gui.classroom.participant.results import ResultsPage
from tiapp.gui.classroom.participant.stimulus_view import StimulusView
from tiapp.gui.looks import Looks
from tiapp.gui.settings import settings
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import PAD, font
from tiapp.gui.widgets import Card, ElidedLabel, Label, button, column, panel, row
from tiapp.gui.widgets.basics import Part
from tiapp.gui.widgets.editors import Choice
from tiapp.gui.window import MainWindow
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.participants.session import ParticipantSession

SHORT_PRESET = "short-class"
_TRIAL_SECONDS = 2.3  # a rough guess, with the cross and the feedback
_INSTRUCTIONS = (
    "You will see two or three pictures at a time. Choose one: click it, or press ←, ↓ or →.\n\n"
    "Some choices are rewarded, and your task is to find out which. At first you can only guess. "
    "Where a picture stands does not matter. Sometimes you will not be told how you did.\n\n"
    "Be as quick as you can while still being right. Esc pauses, and lets you stop."
)


class SubjectDialog(QDialog):
    """It covers the window, which would give the order away."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Be the subject")
        self.setModal(True)
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.session: ParticipantSession | None = None
        self._window = window
        self._designs: list[Design] = []
        self._unsaved = False
        self._saved: Path | None = None
        self.runner = TaskRunner(self, self._refuse)
        self.runner.finished.connect(self._begin)
        self.results = ResultsPage()
        self.results.in_data.clicked.connect(self._open_in_data)
        self.results.save_copy.clicked.connect(self._save_copy)
        self.results.again.clicked.connect(self._show_welcome)
        self.results.done.clicked.connect(self.close)
        self.warning = Label(role="warning", wrap=True)
        self._pages = QStackedWidget()
        self._welcome, self._trial = self._build_welcome(), self._build_trial()
        self.resume = button("Carry on", self._next_trial, "primary")
        self.finish = button("Stop, and see the results", self._show_results)
        self._pause = _centred(
            _large("Paused", "title"),
            _large("If you stop, you will see the answers and cannot carry on."),
            row(None, self.finish, self.resume),
        )
        for page in (self._welcome, self._trial, self._pause, self.results):
            self._pages.addWidget(page)
        self.setLayout(column(self.warning, self._pages, margin=PAD))
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(each in (self.start, self.resume, self.finish))
        window.closing.connect(self.stimulus_view.pause)
        window.closing.connect(self.hide)

    def _build_welcome(self) -> QWidget:
        self.designs = Choice(name="Experiment")
        self.designs.currentIndexChanged.connect(self._show_length)
        self.length = Label(role="small", wrap=True)
        self.name = QLineEdit(placeholderText="Optional", maxLength=limits.NAME_LENGTH)
        self.name.setAccessibleName("Name or code")
        self.folder = ElidedLabel()
        self.choose_folder = button("Change…", self._choose_folder)
        place = row(self.folder, self.choose_folder, grow=[self.folder])
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow(Label("Experiment"), self.designs)
        form.addRow(Label(), self.length)
        form.addRow(Label("Name or code"), self.name)
        form.addRow(Label("Save in"), place)
        self.problem = Label(role="error", wrap=True)
        self.start = button("Start", self._prepare, "primary", "play")
        return _centred(
            _large("Be the subject", "title"),
            _large(_INSTRUCTIONS),
            form,
            self.problem,
            row(None, button("Cancel", self.close), self.start),
        )

    def _build_trial(self) -> QWidget:
        self.stimulus_view = StimulusView()
        self.stimulus_view.chosen.connect(self._record)
        self.stimulus_view.ready.connect(self._next_trial)
        self.progress = Label(role="muted")
        pause = button("Pause (Esc)", self.reject, "quiet")
        pause.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        foot = row(self.progress, None, pause)
        return Card("", self.stimulus_view, foot, grow=[self.stimulus_view])

    # Before.

    def welcome(self, design: Design) -> None:
        short = load_design(SHORT_PRESET)
        self._designs = [design] if design == short else [design, short]
        self.designs.clear()
        self.designs.addItems([each.title for each in self._designs])
        self.setGeometry(self._window.geometry())
        self.show()
        self.activateWindow()
        self._show_welcome()

    def _show_welcome(self) -> None:
        if not self._may_leave():
            return
        self.results.runner.discard()
        self.session = None
        self.name.clear()
        self.folder.setText(str(_parent_folder()))
        self.problem.say("")
        self.warning.say("")
        self.start.setEnabled(True)
        self._pages.setCurrentWidget(self._welcome)
        self.start.setDefault(True)
        self.name.setFocus()

    def _show_length(self, index: int) -> None:
        if index >= 0:
            design = self._designs[index]
            least = sum(fewest_trials(phase, design.series) for phase in design.phases)
            minutes = max(1, round(least * _TRIAL_SECONDS / 60))
            self.length.setText(
                f"With no errors, {counted(least, 'trial')}: about {counted(minutes, 'minute')}."
            )

    def _choose_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "Where to save each person's trials"):
            settings().setValue("subjects", str(folder))
            self.folder.setText(str(folder))

    def _prepare(self) -> None:
        self.start.setEnabled(False)
        design = self._designs[self.designs.currentIndex()]
        self.runner.start(partial(_new_session, design, _parent_folder(), self.name.text()))

    def _refuse(self, error: Exception) -> None:
        self.start.setEnabled(True)
        if not isinstance(error, UserError):
            raise error
        self.problem.say(str(error))

    # During.

    def _begin(self, session: "ParticipantSession") -> None:
        self.session = session
        self.stimulus_view.reset(Looks.of(session.design))
        self._next_trial()

    def _next_trial(self) -> None:
        session = self.session
        assert session
        if session.finished:
            self._show_results()
            return
        part = f"Part {session.phase + 1} of {len(session.design.phases)}"
        self.progress.setText(f"{part} · trial {len(session.trials) + 1:,}")
        self._pages.setCurrentWidget(self._trial)
        self.stimulus_view.setFocus()
        self.stimulus_view.offer(session.next_board())

    def _record(self, position: int, seconds: float) -> None:
        assert self.session
        trial = self.session.choose(position, seconds)
        taken = int(trial["position"])
        self.stimulus_view.give_feedback(taken, int(trial["rewarded"]), taken != position)
        self._save()

    def _save(self) -> None:
        assert self.session
        try:
            self.session.save()
        except UserError as error:
            self._unsaved = True
            self.warning.say(f"{error} Nothing is lost yet: you can save a copy at the end.")
        else:
            self._unsaved = False
            self.warning.say("")

    def reject(self) -> None:
        """Esc pauses the trials, and elsewhere closes."""
        if self._pages.currentWidget() is self._trial:
            self.stimulus_view.pause()
            self._pages.setCurrentWidget(self._pause)
            self.resume.setFocus()
        elif self._pages.currentWidget() is not self._pause:
            self.close()

    # After.

    def _show_results(self) -> None:
        assert self.session
        if not len(self.session.trials):
            self._show_welcome()
            return
        if self._unsaved:
            self._save()
        self._show_saved(None if self._unsaved else self.session.path)
        self.results.show_session(self.session)
        self._pages.setCurrentWidget(self.results)
        self.results.gallery.tabs.setFocus()

    def _show_saved(self, path: Path | None) -> None:
        self._saved = path
        self.results.saved.say(f"Saved as {path}" if path else "")
        self.results.in_data.setEnabled(path is not None)

    def _save_copy(self) -> None:
        from tiapp.data.writing import write_table

        assert self.session
        name = f"{self.session.folder.name}.csv"
        if path := dialogs.ask_save_path(self, "Save a copy", name, "Trials (*.csv)"):
            write_table(self.session.table(), path)
            if self._unsaved:
                self._unsaved = False
                self.warning.say("")
                self._show_saved(path)

    def _open_in_data(self) -> None:
        assert self._saved
        self.close()
        self._window.show_workspace("data").open_files([self._saved])

    def _may_leave(self) -> bool:
        question = "The latest trials could not be saved, and will be lost."
        self._unsaved = self._unsaved and not dialogs.confirm(self, question, "Discard them")
        return not self._unsaved

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._pages.currentWidget() is self._trial:
            self.reject()
            event.ignore()
        elif self._may_leave():
            self.runner.discard()
            self.results.runner.discard()
        else:
            event.ignore()


def _new_session(design: Design, parent: Path, name: str, job: Job) -> "ParticipantSession":
    from tiapp.participants.session import ParticipantSession  # pandas is slow to import

    name = clean_name(name) if name.strip() else ""
    return ParticipantSession(disguised(design, secrets.randbits(31)), parent, name)


def _parent_folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(str(settings().value("subjects", str(Path(documents) / "tiapp subjects"))))


def _large(text: str, role: str = "") -> Label:
    label = Label(text, role, wrap=True)
    label.set_scale(1.4 if role else 1.2)
    return label


def _centred(*parts: Part) -> QWidget:
    card = Card("", *parts)
    card.setFixedWidth(48 * font().pixelSize())
    card.body.setContentsMargins(*[2 * PAD + 4] * 4)
    card.body.setSpacing(PAD + 4)
    return panel(column(None, row(None, card, None), None))
