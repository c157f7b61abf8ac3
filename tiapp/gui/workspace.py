"""What the window expects of a workspace."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from tiapp.gui.commands import Command
from tiapp.gui.steps import StepRunner
from tiapp.gui.tasks import TaskRunner

if TYPE_CHECKING:
    from tiapp.gui.window import MainWindow


class Workspace(QWidget):
    """The workspace "cohort" is the class `CohortWorkspace` in workspaces/cohort/workspace.py.

    It is imported and built at the first visit. While hidden it should leave its work until
    `entered`. Its named QSplitters are remembered, and its TaskRunners are shut down for it.
    """

    shows_document = True  # whether the header should name the current design

    def __init__(self, shell: "MainWindow") -> None:
        super().__init__(shell.pages)
        self.shell = shell
        self.document = shell.document
        self.toolbar: QWidget | None = None  # shown at the right of the window's header

    @property
    def busy(self) -> bool:
        """Whether anything on show is still being worked out."""
        return self.has_steps_left or any(runner.busy for runner in self.findChildren(TaskRunner))

    @property
    def has_steps_left(self) -> bool:
        return any(runner.busy for runner in self.findChildren(StepRunner))

    @property
    def files(self) -> list[Path]:
        """The files of its own kind that are on show, for the next launch to open again."""
        return []

    def commands(self) -> Sequence[Command]:
        """Menu entries and keys, which apply only while this workspace is showing."""
        return ()

    def open_files(self, paths: list[Path]) -> None:
        """Take files of this workspace's kind, which the user has opened or dropped."""

    def entered(self) -> None:
        """The user has switched to this workspace."""

    def left(self) -> None:
        """The user has switched to another."""

    def shutdown(self) -> None:
        """The window is closing: stop timers and release anything held."""
