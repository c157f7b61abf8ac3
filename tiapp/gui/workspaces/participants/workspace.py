"""The Participants workspace: set a class up, serve it, and follow it."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from tiapp.design import Design
from tiapp.errors import UserError
from tiapp.files import new_folder
from tiapp.gui import dialogs
from tiapp.gui.classroom.participant.settings import parent_folder
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import PAD
from tiapp.gui.widgets import ElidedLabel, Label, button, column, panel, row
from tiapp.gui.window import MainWindow
from tiapp.gui.workspace import Workspace
from tiapp.gui.workspaces.participants.setup_page import SetupPage
from tiapp.models import get_model, model_names
from tiapp.participants import network
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.gui.workspaces.participants.projector import Projector
    from tiapp.participants.lab_class import LabClass

FOLLOW_MS, PLOTS_MS = 500, 2000


class ParticipantsWorkspace(Workspace):
    shows_document = False  # a design's title may give the order away

    def __init__(self, shell: MainWindow) -> None:
        super().__init__(shell)
        self.lab: LabClass | None = None
        self._shown_events = -1
        self.serving, self._saving = TaskRunner(self, self._fail), TaskRunner(self)
        self.serving.partial.connect(self._show_class)
        self.serving.finished.connect(self._show_ended)
        self._saving.finished.connect(self._open_trials)
        self.setup = SetupPage(self.document)
        self.setup.started.connect(self._start)
        self.warning, self.saved = Label(role="warning", wrap=True), ElidedLabel(role="small")
        self._pages = column(self.setup)  # it, or the projector
        self.setLayout(
            column(self.warning, self._pages, self.saved, margin=PAD, grow=[self._pages])
        )
        self.copy = button("Copy the link", self._copy_link)
        self.in_data = button("Open in Data", self._open_in_data)
        self.end = button("End the class", self._end)
        self.another = button("Another class…", self._show_setup)
        self.toolbar = panel(row(self.copy, self.in_data, self.end, self.another))
        self._following = QTimer(self, interval=FOLLOW_MS)
        self._following.timeout.connect(self._follow)
        self._plotting = QTimer(self, interval=PLOTS_MS)
        shell.close_guards.insert(0, self._may_end)
        self._show_setup()

    @cached_property
    def projector(self) -> "Projector":
        from tiapp.gui.workspaces.participants.projector import Projector

        self._pages.addWidget(projector := Projector())
        projector.hide()
        self._plotting.timeout.connect(projector.refresh_plots)
        return projector

    @property
    def busy(self) -> bool:
        """A class that is under way is not something to wait for."""
        tasks = set(self.findChildren(TaskRunner)) - ({self.serving} if self.lab else set())
        return any(task.busy for task in tasks)

    def entered(self) -> None:
        if not self.lab:
            self.setup.refresh()

    def shutdown(self) -> None:
        self._following.stop()
        self._plotting.stop()

    def _show_setup(self) -> None:
        if self.lab:
            self.projector.comparison.stop()
            self.projector.hide()
        self.lab = None
        self.shutdown()
        self.setup.refresh()
        self.setup.setEnabled(True)
        for label in (self.setup.problem, self.warning, self.saved):
            label.say("")
        self.setup.show()
        self._show_buttons()

    def _show_buttons(self) -> None:
        running = bool(self.lab) and self.serving.busy
        self.copy.setVisible(running)
        self.end.setVisible(running)
        self.in_data.setVisible(bool(self.lab))
        self.another.setVisible(bool(self.lab) and not running)

    # The class.

    def _start(self, folder: Path | None) -> None:
        setup = self.setup
        setup.setEnabled(False)
        setup.problem.say("")
        self.saved.say("Starting the class…")
        host, port = setup.network.currentData(), int(setup.port.number()) or None
        if folder:
            self.serving.start(partial(_serve, None, folder, host, port))
        else:
            self.serving.start(
                partial(_serve, setup.experiment.design, parent_folder(), host, port)
            )

    def _show_class(self, started: "tuple[LabClass, str]") -> None:
        self.lab, link = started
        self.setup.remember(self.lab.path)
        self.projector.start(self.lab.design, link)
        alone = network.is_loopback(self.setup.network.currentData())
        note = "Only this computer can open the link. " if alone else ""
        self.saved.say(f"{note}Every choice is saved in {self.lab.path}")
        self.setup.hide()
        self.projector.show()
        self.end.setEnabled(True)
        self._show_buttons()
        self._shown_events = -1
        self._follow()
        self._following.start()
        self._plotting.start()

    def _follow(self, ended: bool = False) -> None:
        assert self.lab
        self.warning.say(self.lab.problem)
        if ended or self.lab.events != self._shown_events:
            self._shown_events, runs = self.lab.events, self.lab.runs
            self.projector.show_runs(runs, ended)
            self.in_data.setEnabled(any(len(r.trials) and not r.exclusion(ended) for r in runs))

    def _may_end(self) -> bool:
        runs = self.lab.runs if self.lab and self.serving.busy else []
        if not (busy := sum(run.stage != "ending" for run in runs)):
            return True
        question = (
            f"{counted(busy, 'participant')} {'has' if busy == 1 else 'have'} not finished. "
            "Their choices are saved, and you can carry the class on later."
        )
        return dialogs.confirm(self.shell, question, "End the class")

    def _end(self) -> None:
        if self._may_end():
            self.end.setEnabled(False)
            self.serving.cancel()

    def _show_ended(self) -> None:
        assert self.lab
        self._following.stop()
        self.lab.journal_problem = self.lab.tables_problem = ""
        self._follow(ended=True)
        self.saved.say(f"The class has ended. Its tables are in {self.lab.path}")
        self._show_buttons()
        self.projector.show_results()

    def _fail(self, error: Exception) -> None:
        if self.lab:
            self._show_ended()
            self.saved.say(f"The class has ended. Every choice is in {self.lab.journal.path}")
            self.in_data.setEnabled(False)
            self.warning.say(f"{error} Then carry the class on, to bring its tables up to date.")
        else:
            self.setup.setEnabled(True)
            self.saved.say("")
            self.setup.problem.say(str(error))
        if not isinstance(error, UserError):
            raise error

    # The toolbar.

    def _copy_link(self) -> None:
        QApplication.clipboard().setText(self.projector.code.link)
        self.shell.notify("Copied the link.")

    def _open_in_data(self) -> None:
        if (lab := self.lab) and self.serving.busy:
            self._saving.start(lambda job: lab.save())
        else:
            self._open_trials()

    def _open_trials(self) -> None:
        from tiapp.participants.tables import TRIALS

        assert self.lab
        self.shell.show_workspace("data").open_files([self.lab.path / TRIALS])


def _serve(design: Design | None, folder: Path, host: str, port: int | None, job: Job) -> None:
    """Serve a new class in a folder within `folder`; or, with no design, the class in `folder`."""
    # These are slow to import: not on the GUI thread, nor once the class has begun.
    import tiapp.analysis.effects
    import tiapp.gui.workspaces.participants.projector  # noqa: F401
    from tiapp.participants.lab_class import class_design, last_port, open_class
    from tiapp.participants.server import serve
    from tiapp.participants.session import check_for_people

    for name in model_names():  # for the projector's list of them
        get_model(name)

    if design:
        check_for_people(design)
    with network.listen(host, port or (0 if design else last_port(folder))) as listener:
        path = new_folder(folder, "class") if design else folder
        with open_class(design or class_design(path), path) as lab:
            serve(lab, listener, job, lambda link: job.partial((lab, link)))
