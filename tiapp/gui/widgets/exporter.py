"""The one export flow: ask where, survey the place, ask to go ahead, and write on a thread."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLocale, QObject, Signal
from PySide6.QtWidgets import QWidget

from tiapp.design import Design
from tiapp.engine.cancellation import check_cancelled
from tiapp.errors import UserError
from tiapp.files import free_bytes
from tiapp.gui import dialogs
from tiapp.gui.tasks import Cancelled, Job, TaskRunner
from tiapp.gui.widgets.progress import ProgressStrip
from tiapp.words import counted, listed

if TYPE_CHECKING:
    import pandas as pd

    from tiapp.data.folder import Folder

_SI = QLocale.DataSizeFormat.DataSizeSIFormat


@dataclass(frozen=True)
class Export:
    """An export that is ready to start, and what the user must first agree to."""

    folder: Path
    write: Callable[[Job], str]  # returns what to tell the user
    replaced: Sequence[str] = ()  # files in `folder`
    warning: str = ""


class Exporter(QObject):
    """Runs one export at a time. Put its `progress` in a layout."""

    exported = Signal(str)  # what to tell the user, however it ended

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._widget = parent
        self.runner = TaskRunner(self)
        self.runner.finished.connect(self._go_on)
        self.runner.cancelled.connect(self._say_cancelled)
        self.progress = ProgressStrip(self.runner)

    def save_results(
        self, design: Design, source: Path | None, separator: str = ",", bom: bool = False
    ) -> None:
        """Write what `tiapp run` writes. `source` is the design's file, which is never replaced."""
        inputs = [source] if source else []
        prepare = partial(_results, design, inputs, separator, bom)
        self.save_folder("Export results to a folder", prepare)

    def save_table(self, title: str, name: str, table: Callable[[], "pd.DataFrame"]) -> None:
        """Write the table that `table` returns to a CSV file or a workbook."""

        def write(path: Path, job: Job) -> str:
            from tiapp.data.writing import write_table

            write_table(table(), path)
            return f"Saved {path.name}"

        self.save_file(title, name, "CSV (*.csv);;Excel workbook (*.xlsx)", write)

    def save_file(
        self,
        title: str,
        name: str,
        kinds: str,
        write: Callable[[Path, Job], str],
        also_replaced: Callable[[Path], Sequence[str]] = lambda path: (),
    ) -> None:
        """Ask for a file, as `dialogs.ask_save_path` does, and `write` it."""
        self.require_idle()
        if path := dialogs.ask_save_path(self._widget, title, name, kinds):
            self._survey(lambda: Export(path.parent, partial(write, path), also_replaced(path)))

    def save_folder(self, title: str, prepare: Callable[[Path], Export]) -> Path | None:
        """Ask for a folder, run the export that `prepare` makes for it, and return the folder."""
        self.require_idle()
        if folder := dialogs.ask_folder(self._widget, title):
            self._survey(partial(prepare, folder))
        return folder

    def require_idle(self) -> None:
        if self.runner.busy:
            raise UserError("An export is still running. Let it finish, or cancel it.")

    def _survey(self, prepare: Callable[[], Export]) -> None:
        def work(job: Job) -> Export:
            export = prepare()
            check_cancelled(job)
            return export

        self.runner.start(work, "Preparing the export…")

    def _go_on(self, result: Export | str) -> None:
        if isinstance(result, str):
            self.exported.emit(result)
        elif result.warning and not dialogs.confirm(self._widget, result.warning, "Export"):
            return
        elif dialogs.confirm_replacing(self._widget, result.folder, result.replaced):
            self.runner.start(result.write, "Exporting…")

    def _say_cancelled(self) -> None:
        self.exported.emit("The export was cancelled. Earlier results are untouched.")


def export_of(folder: "Folder", files: Callable[[], Mapping[str, bytes]]) -> Export:
    """An export of whole files, by name, to a results folder."""
    earlier = folder.earlier()

    def write(job: Job) -> str:
        contents = files()
        check_cancelled(job)
        return f"Wrote {listed(folder.write(contents, bool(earlier)))} to {folder.path}"

    return Export(folder.path, write, earlier)


def _results(design: Design, inputs: list[Path], separator: str, bom: bool, folder: Path) -> Export:
    from tiapp.data.export import export, is_unfinished, large_size, survey  # slow to import
    from tiapp.data.writing import Dialect

    dialect = Dialect(separator, bom)
    earlier, resume = survey(design, folder, dialect, inputs)

    def write(job: Job) -> str:
        try:
            summary = export(
                design,
                folder,
                overwrite=bool(earlier),
                resume=resume,
                dialect=dialect,
                progress=lambda done, total: job.progress(done, total, f"Exported {done:,} agents"),
                cancel=job,
                inputs=inputs,
            )
        except Cancelled:
            if not is_unfinished(folder):
                raise
            return "Export stopped, with its files marked incomplete. Repeat it to finish them."
        assert summary
        return f"Wrote {counted(len(summary.sizes), 'table')} and design.toml to {folder}"

    if resume:
        return Export(folder, write)
    warning = ""
    if size := large_size(design):
        needed, free = (
            QLocale.c().formattedDataSize(n, 1, _SI) for n in (size, free_bytes(folder))
        )
        warning = f"This export will take about {needed}, and {free} is free."
    return Export(folder, write, earlier, warning)
