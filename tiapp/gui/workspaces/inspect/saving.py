"""Exporting the inspected run, and saving the inspection itself."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from tiapp.design import Design, changed, save_design, with_cohort
from tiapp.design.edits import compared
from tiapp.gui import dialogs
from tiapp.gui.tasks import Job, TaskRunner

_Survey = tuple[Design, Path, list[Path], list[str]]  # and the inputs, and the files to replace


def lone_agent(design: Design) -> Design:
    """The design of the one agent that Inspect shows."""
    return with_cohort(design, agents=1, sweep={})


def save_inspection(design: Design, trial: int, path: Path) -> None:
    """A design file that reopens at `trial`, beside whatever it was compared with."""
    other = compared(design)
    inspection = {"trial": trial, "compare": other.data() if other else None}
    save_design(changed(design, inspection=inspection), path)


class Exporter(QObject):
    """Writes what `tiapp run` writes, in the background, asking before it replaces anything."""

    exported = Signal(str)  # what to tell the user

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._widget = parent
        self.runner = TaskRunner(self)
        self.runner.finished.connect(self._go_on)
        self.runner.cancelled.connect(self._say_cancelled)

    def export(self, design: Design, source: Path | None) -> None:
        """`source` is the open design's file, which is never replaced."""
        inputs = [source] if source else []
        if self.runner.busy:
            self.exported.emit("An export is still being written.")
        elif folder := dialogs.ask_folder(self._widget, "Export results to a folder"):
            self.runner.start(lambda job: _survey(design, folder, inputs), "Preparing the export…")

    def _say_cancelled(self) -> None:
        self.exported.emit("The export was cancelled. Earlier results are untouched.")

    def _go_on(self, result: _Survey | str) -> None:
        if isinstance(result, str):
            self.exported.emit(result)
            return
        _, folder, _, earlier = result
        if dialogs.confirm_replacing(self._widget, folder, earlier):
            self.runner.start(lambda job: _write(result, job), "Exporting…")


def _survey(design: Design, folder: Path, inputs: list[Path]) -> _Survey:
    from tiapp.data.export import survey  # slow to import

    return design, folder, inputs, survey(design, folder, inputs=inputs)[0]


def _write(plan: _Survey, job: Job) -> str:
    from tiapp.data.export import export

    design, folder, inputs, earlier = plan
    summary = export(
        design,
        folder,
        overwrite=bool(earlier),
        progress=job.progress,
        cancel=job,
        inputs=inputs,
    )
    assert summary
    return f"Wrote {', '.join(f'{name}.csv' for name in summary.sizes)} to {folder}"
