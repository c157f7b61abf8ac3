"""`tiapp reproduce` in the window: the papers' figures beside ours."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QListWidgetItem, QWidget

from tiapp.analysis.published import published
from tiapp.gui.charts import ChartGrid
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import PAD, colours, font, theme
from tiapp.gui.widgets import (
    Card,
    Label,
    ProgressStrip,
    button,
    column,
    panel,
    row,
    scrolling,
    text_list,
    with_sidebar,
)
from tiapp.gui.widgets.exporter import Export, Exporter, export_of
from tiapp.gui.widgets.parameters import Departures
from tiapp.templates import render

if TYPE_CHECKING:
    from tiapp.reproductions import Report, Section
    from tiapp.reproductions.verdicts import Row


class PapersPage(QWidget):
    def __init__(self, exporter: Exporter) -> None:
        super().__init__()
        self._exporter = exporter
        self.report: Report | None = None
        self._page = Path()  # the saved report's web page
        self.runner = TaskRunner(self)
        self.runner.partial.connect(self._show_report)
        self.runner.finished.connect(self._show_report)
        exporter.exported.connect(self._offer_page)

        self.contents = text_list("Reproductions", wrap=True)
        self.contents.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.contents.currentRowChanged.connect(self._turn)
        self.status = Label(role="small", wrap=True)
        self.save_button = button("Save report…", self._save, "primary", "export")
        self.save_button.setToolTip("A CSV file, and one web page with every plot")
        self.save_button.setEnabled(False)
        self.view_button = button("Open the saved report", self._view)
        self.view_button.hide()
        buttons = row(button("Run again", self.start), self.save_button)
        side = Card("Published figures beside ours", self.contents, self.status, buttons)
        side.body.addWidget(self.view_button)
        side.setMinimumWidth(276)

        self.title = Label("Computing every figure afresh…", "title", wrap=True)
        self.source = Label(role="small", wrap=True)
        self.method = Label(wrap=True)
        self.figures = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.figures.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.details = QCheckBox("Show every cell")
        self.details.toggled.connect(self._show_section)
        self.details.hide()
        self.charts = ChartGrid(least_width=400, least_height=290)
        self.notes = Label(role="small", wrap=True)
        self.departures = Departures()
        parts = (self.method, self.figures, self.details, self.charts, self.notes, self.departures)
        content = column(column(self.title, self.source, gap=2), *parts, None, gap=PAD)
        content.setContentsMargins(0, 0, PAD, 0)
        self._scroll = scrolling(panel(content))
        self._scroll.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._scroll.setAccessibleName("The chosen reproduction")
        self.progress = ProgressStrip(self.runner)
        main = Card("", self._scroll, self.progress)
        self.setLayout(column(with_sidebar("papers", side, main, 320)))
        self.departures.hide()
        theme().changed.connect(self._show_section)

    def showEvent(self, event: QShowEvent) -> None:
        if self.report is None and not self.runner.busy:
            self.start()

    def start(self) -> None:
        self.runner.start(_reproduce, "Getting the models ready…")

    def _show_report(self, report: "Report") -> None:
        self.report, current = report, max(self.contents.currentRow(), 1)
        with QSignalBlocker(self.contents):
            self.contents.clear()
            for source, sections in groupby(report.sections, _source):
                heading = QListWidgetItem(source[: source.index(")") + 1], self.contents)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(font(bold=True))
                for section in sections:
                    counts = [f"{verdict} {n}" for verdict, n in section.verdicts().items() if n]
                    item = QListWidgetItem(f"{section.title}\n{' · '.join(counts)}", self.contents)
                    item.setData(Qt.ItemDataRole.UserRole, section)
            self.contents.setCurrentRow(min(current, self.contents.count() - 1))
        self._show_section()
        stopped = not (report.complete or self.runner.busy)
        self.status.setText(
            f"Computed just now, from seed {report.seed}." + (" Stopped early." if stopped else "")
        )
        self.save_button.setEnabled(bool(report.sections) and not self.runner.busy)
        if not report.sections:
            self.title.setText("Stopped before any figure was ready.")

    def _turn(self) -> None:
        self._scroll.verticalScrollBar().setValue(0)
        self._show_section()

    def _show_section(self) -> None:
        item = self.contents.currentItem()
        if not (section := item and item.data(Qt.ItemDataRole.UserRole)):
            return
        rows = section.by_measure(None if self.details.isChecked() else False)
        self.title.setText(section.title)
        self.source.setText(_source(section))
        self.method.setText(section.method)
        self.figures.setText(_table(rows))
        self.details.setVisible(any(each.detail for each in section.rows))
        self.charts.set_charts(section.charts)
        self.charts.setVisible(bool(section.charts))
        self.notes.say(_notes(section))
        self.departures.show_all(section.departures)

    def _save(self) -> None:
        from tiapp.reproductions.report import FILES, report_folder

        def prepare(folder: Path) -> Export:
            assert report
            return export_of(report_folder(folder), report.files)

        report = self.report
        if folder := self._exporter.save_folder("Save the report in this folder", prepare):
            self._page = folder / FILES[-1]

    def _offer_page(self) -> None:
        self.view_button.setVisible(self._page.is_file())

    def _view(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._page)))


def _reproduce(job: Job) -> "Report":
    from tiapp.reproductions import REPRODUCTIONS, SEED, Report, reproduce

    # A paper at a time, so that the first can be read while the next is computed.
    papers = list(dict.fromkeys(name.partition("-")[0] for name in REPRODUCTIONS))
    sections: list[Section] = []
    for number, name in enumerate(papers):

        def progress(done: int, total: int, number: int = number) -> None:
            job.progress(number + done / total, len(papers), f"Paper {number + 1} of {len(papers)}")

        sections += reproduce(name, progress=progress, cancel=job).sections
        job.partial(Report(tuple(sections), SEED, complete=False))
    return Report(sections, SEED, len(sections) == len(REPRODUCTIONS))


def _source(section: "Section") -> str:
    return published(section.paper)["source"]


def _table(rows: Sequence["Row"]) -> str:
    from tiapp.reproductions.report import HEADINGS, cells

    measures = groupby(map(cells, rows), lambda texts: texts[0])
    return render("figures.html", headings=HEADINGS, measures=measures, colours=colours())


def _notes(section: "Section") -> str:
    from tiapp.reproductions.verdicts import RULES

    rules = dict.fromkeys(RULES[each.rule] for each in section.rows if each.rule)
    return "\n• ".join(["How the verdicts are reached", *rules]) if rules else ""
