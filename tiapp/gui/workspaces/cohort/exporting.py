"""Saving a cohort's tables, the numbers behind its plots, and its list of agents."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QLocale, QObject, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QWidget

from tiapp.design import Design, to_toml, with_cohort
from tiapp.engine.cancellation import check_cancelled
from tiapp.errors import UserError
from tiapp.files import free_bytes
from tiapp.gui import dialogs
from tiapp.gui.settings import settings
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import PAD
from tiapp.gui.views.gallery_pages import Groups, effect_options
from tiapp.gui.widgets import Label, ProgressStrip, button, column, row
from tiapp.gui.workspace import Workspace
from tiapp.gui.workspaces.cohort.plans import agent_count

if TYPE_CHECKING:
    from tiapp.analysis.effects import Tally
    from tiapp.data.writing import Dialect

_RECORDS = {
    "agents": "Agents and phases",
    "choices": "Agents, phases and choices",
    "trials": "Agents, phases, choices and trials",
    "states": "Agents, phases, choices, trials and states",
}
_TABLE_KINDS = "CSV (*.csv);;Excel workbook (*.xlsx)"


@dataclass(frozen=True)
class Format:
    title: str
    separator: str = ","
    bom: bool = False
    workbook: bool = False


FORMATS = {
    "csv": Format("CSV files, for R or pandas"),
    "excel": Format("CSV files for Excel, with commas", bom=True),
    "semicolons": Format("CSV files for Excel, with semicolons and decimal commas", ";", True),
    "tabs": Format("CSV files with tabs", "\t"),
    "xlsx": Format("One Excel workbook, with a sheet for each table", workbook=True),
}


class ExportDialog(QDialog):
    """Asks which tables, and in what form."""

    def __init__(self, parent: QWidget, design: Design) -> None:
        super().__init__(parent)
        self.design = design
        self.setWindowTitle("Export every table")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.record, self.form = QComboBox(), QComboBox()
        for key, text in _RECORDS.items():
            self.record.addItem(text, key)
        for key, each in FORMATS.items():
            self.form.addItem(each.title, key)
        self.record.setCurrentIndex(self.record.findData(design.cohort.record))
        self.form.setCurrentIndex(max(0, self.form.findData(settings().value("cohort/format"))))
        fields = QFormLayout()
        for name, field in (("Tables", self.record), ("Format", self.form)):
            field.setAccessibleName(name)
            fields.addRow(Label(name), field)
        about = (
            f"All {agent_count(design):,} agents are run again from the same seed, so they are the "
            "very same agents. The design is saved with them."
        )
        self.go = button("Export…", self.accept, "primary")
        self.go.setDefault(True)
        buttons = row(None, button("Cancel", self.reject), self.go)
        self.setLayout(
            column(fields, Label(about, "muted", True), buttons, gap=PAD, margin=PAD + 4)
        )


class Exporter(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.dialog: ExportDialog | None = None
        self.runner = TaskRunner(self)
        self.runner.finished.connect(self._go_on)
        self.progress = ProgressStrip(self.runner)

    def ask(self, design: Design) -> None:
        self._require_idle()
        self.dialog = ExportDialog(self._workspace, design)
        self.dialog.accepted.connect(self._ask_where)
        self.dialog.open()

    def save_effects(self, groups: Groups, options: Mapping[str, Any]) -> None:
        def table() -> Any:
            from tiapp.analysis.effects.catalogue import every_effect

            return every_effect(groups, effect_options(options))

        self.save_table("Export the plots’ numbers", "effects.csv", table)

    def save_agents(self, tally: "Tally", query: tuple[str, str, bool]) -> None:
        def table() -> Any:
            from tiapp.gui.workspaces.cohort.filtering import make_listing, select

            listing = make_listing(tally)
            return listing.table.iloc[select(listing, *query)]

        self.save_table("Export the agents listed", "agent-scores.csv", table)

    def save_table(self, title: str, name: str, table: Callable[[], Any]) -> None:
        self._require_idle()
        if path := dialogs.ask_save_path(self._workspace, title, name, _TABLE_KINDS):

            def work(job: Job) -> str:
                from tiapp.data.writing import write_table

                write_table(table(), path)
                return f"Saved {path.name}"

            self.runner.start(work, f"Saving {path.name}…")

    def _require_idle(self) -> None:
        if self.runner.busy:
            raise UserError("An export is still running. Let it finish, or cancel it.")

    def _ask_where(self) -> None:
        assert self.dialog
        design = with_cohort(self.dialog.design, record=self.dialog.record.currentData())
        settings().setValue("cohort/format", key := self.dialog.form.currentData())
        form, title = FORMATS[key], self.dialog.windowTitle()
        self.dialog = None
        if not form.workbook:
            if folder := dialogs.ask_folder(self._workspace, "Export into this folder"):
                inputs = [path] if (path := self._workspace.document.path) else []
                self.runner.start(
                    lambda job: _survey(design, form, folder, inputs), "Sizing the export…"
                )
        elif path := dialogs.ask_save_path(self._workspace, title, "cohort.xlsx", "Excel (*.xlsx)"):
            self.runner.start(lambda job: _write_workbook(design, path, job), "Exporting…")

    def _go_on(self, result: "str | _Survey") -> None:
        if isinstance(result, str):
            self._workspace.shell.notify(result)
            return
        if result.size and not result.resume:
            sizes = [QLocale.c().formattedDataSize(n, 1, _SI) for n in (result.size, result.free)]
            question = "This export will take about {}, and {} is free.".format(*sizes)
            if not dialogs.confirm(self._workspace, question, "Export"):
                return
        if result.resume or dialogs.confirm_replacing(
            self._workspace, result.folder, result.earlier
        ):
            self.runner.start(lambda job: _write_folder(result, job), "Exporting…")


_SI = QLocale.DataSizeFormat.DataSizeSIFormat


@dataclass(frozen=True)
class _Survey:
    """What must be said before an export starts."""

    design: Design
    dialect: "Dialect"
    folder: Path
    inputs: list[Path]
    earlier: list[str]
    resume: bool
    size: int | None
    free: int


def _survey(design: Design, form: Format, folder: Path, inputs: list[Path]) -> _Survey:
    from tiapp.data.export import large_size, survey
    from tiapp.data.writing import Dialect

    dialect = Dialect(form.separator, form.bom)
    earlier, resume = survey(design, folder, dialect, inputs)
    size, free = large_size(design), free_bytes(folder)
    return _Survey(design, dialect, folder, inputs, earlier, resume, size, free)


def _write_folder(plan: _Survey, job: Job) -> str:
    from tiapp.data.export import export
    from tiapp.engine import Cancelled

    try:
        summary = export(
            plan.design,
            plan.folder,
            overwrite=bool(plan.earlier),
            resume=plan.resume,
            dialect=plan.dialect,
            progress=lambda done, total: job.progress(done, total, f"Exported {done:,} agents"),
            cancel=job,
            inputs=plan.inputs,
        )
    except Cancelled:
        return "Export stopped, with its files marked incomplete. Repeat it to finish them."
    assert summary
    return f"Exported {len(summary.sizes)} tables of {summary.agents:,} agents to {plan.folder}"


def _write_workbook(design: Design, path: Path, job: Job) -> str:
    import pandas as pd

    from tiapp.data.results import joined, stream
    from tiapp.data.writing import XLSX_ROWS, write_workbook
    from tiapp.engine import Cancelled, Simulation

    simulation, parts, rows = Simulation(design), [], Counter[str]()
    try:
        with closing(stream(simulation, dict, cancel=job)) as spans:
            for _, frames in spans:
                parts += frames
                for part in frames:
                    rows.update({name: len(table) for name, table in part.items()})
                if rows[name := max(rows, key=rows.__getitem__)] > XLSX_ROWS:
                    raise UserError(
                        f"The “{name}” table has more rows than the {XLSX_ROWS:,} that a sheet "
                        "holds. Export fewer tables, or choose CSV."
                    )
    except Cancelled:
        return "Export stopped. Nothing was saved."

    def progress(done: int, total: int) -> None:
        check_cancelled(job)
        job.progress(done, total, f"Writing {total:,} rows to {path.name}")

    sheets = joined(parts) | {"design": pd.DataFrame({"toml": to_toml(design).splitlines()})}
    write_workbook(sheets, path, progress)
    return f"Exported {len(simulation.agents):,} agents to {path.name}"
