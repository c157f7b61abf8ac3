"""The dialog that exports every table of a cohort."""

from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from tiapp.design import Design, to_toml, with_cohort
from tiapp.engine.cancellation import check_cancelled
from tiapp.errors import UserError
from tiapp.gui.settings import settings
from tiapp.gui.tasks import Job
from tiapp.gui.theme import PAD
from tiapp.gui.widgets import Label, button, column, row
from tiapp.gui.widgets.editors import Choice
from tiapp.gui.widgets.exporter import Exporter
from tiapp.gui.widgets.form import Form
from tiapp.gui.workspaces.cohort.size import agent_count

_RECORDS = {
    "agents": "Agents and phases",
    "choices": "Agents, phases and choices",
    "trials": "Agents, phases, choices and trials",
    "states": "Agents, phases, choices, trials and states",
}
_FORMATS = {
    "csv": "CSV files, for R or pandas",
    "excel": "CSV files for Excel, with commas",
    "semicolons": "CSV files for Excel, with semicolons and decimal commas",
    "tabs": "CSV files with tabs",
    "xlsx": "One Excel workbook, with a sheet for each table",
}
# Each CSV format's separator, and whether it starts with a byte-order mark.
_DIALECTS = {
    "csv": (",", False),
    "excel": (",", True),
    "semicolons": (";", True),
    "tabs": ("\t", False),
}


class ExportDialog(QDialog):
    """Asks which tables, and in what format. `source` is the design's file."""

    def __init__(
        self, parent: QWidget, exporter: Exporter, design: Design, source: Path | None
    ) -> None:
        super().__init__(parent)
        self._exporter, self._design, self._source = exporter, design, source
        self.accepted.connect(self._export)
        self.setWindowTitle("Export every table")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.record, self.format, fields = Choice(_RECORDS), Choice(_FORMATS, letters=40), Form()
        fields.add("record", "Tables", self.record)
        fields.add("format", "Format", self.format)
        self.record.choose(design.cohort.record)
        self.format.choose(settings().value("cohort/format"))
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

    def _export(self) -> None:
        design = with_cohort(self._design, record=self.record.currentData())
        settings().setValue("cohort/format", key := self.format.currentData())
        if key in _DIALECTS:
            self._exporter.save_results(design, self._source, *_DIALECTS[key])
        else:
            write = partial(_write_workbook, design)
            self._exporter.save_file(self.windowTitle(), "cohort.xlsx", "Excel (*.xlsx)", write)


def _write_workbook(design: Design, path: Path, job: Job) -> str:
    import pandas as pd

    from tiapp.data.results import joined, stream
    from tiapp.data.writing import XLSX_ROWS, write_workbook
    from tiapp.engine import Simulation

    simulation, parts, rows = Simulation(design), [], Counter[str]()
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

    def progress(done: int, total: int) -> None:
        check_cancelled(job)
        job.progress(done, total, f"Writing {total:,} rows to {path.name}")

    sheets = joined(parts) | {"design": pd.DataFrame({"toml": to_toml(design).splitlines()})}
    write_workbook(sheets, path, progress)
    return f"Exported {len(simulation.agents):,} agents to {path.name}"
