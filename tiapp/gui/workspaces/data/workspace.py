"""The Data workspace. Its pages, and the libraries behind them, load with the first file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSignalBlocker, QStringListModel
from PySide6.QtWidgets import QListView, QStackedWidget

from tiapp.engine.cancellation import check_cancelled
from tiapp.errors import UserError
from tiapp.gui import dialogs
from tiapp.gui.commands import Command
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import GAP, PAD, font
from tiapp.gui.widgets import ElidedLabel, Label, ProgressStrip, button, column, panel, row
from tiapp.gui.widgets.editors import Choice
from tiapp.gui.widgets.exporter import Exporter
from tiapp.gui.widgets.tabs import PageTabs
from tiapp.gui.workspace import Workspace
from tiapp.gui.workspaces.data.study import Study, fitted_values
from tiapp.gui.workspaces.data.welcome import Welcome
from tiapp.models import get_model

if TYPE_CHECKING:
    from tiapp.analysis.fitting import Fits
    from tiapp.data.importing import Files, Imported, Recipe, Trials
    from tiapp.engine import Session
    from tiapp.gui.window import MainWindow
    from tiapp.gui.workspaces.data.loading import FileReading

PAGES = ("Import", "Compare", "Fit")
_KINDS = "Trial files (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"


class DataWorkspace(Workspace):
    shows_document = False

    def __init__(self, shell: "MainWindow") -> None:
        super().__init__(shell)
        self.study = Study(self)
        self.study.step_through.connect(self.step_through)
        self.study.feedback_chosen.connect(self._settle_feedback)
        self.reading: FileReading | None = None
        self._pages: dict[str, Any] = {}
        self.opener = TaskRunner(self)
        self.opener.partial.connect(self.page)
        self.opener.finished.connect(self._show_opened)
        self.converter = TaskRunner(self)
        self.converter.finished.connect(self._show_reading)
        self.converter.busy_changed.connect(self._enable)
        self.exporter = Exporter(self)
        self.exporter.exported.connect(shell.notify)
        self.stepper = TaskRunner(self)
        self.stepper.finished.connect(self._inspect)
        self._build()

    def _build(self) -> None:
        self.welcome = Welcome(self.choose_file, self.choose_folder, self.open_example)
        steps = [f"{number}  {title}" for number, title in enumerate(PAGES, 1)]
        self.tabs = PageTabs("Step", steps, scrolls=False)
        self.tabs.setFont(font(1.0, bold=True))
        self.tabs.currentChanged.connect(self._turn)
        self.badge = Label(role="warning")
        self.summary = ElidedLabel(role="muted")
        self.subject = Choice(name="Subject in view", letters=14)
        self.subject.setView(QListView(uniformItemSizes=True))
        self._subjects = QStringListModel(self)  # quick to fill with thousands
        self.subject.setModel(self._subjects)
        self.subject.currentIndexChanged.connect(self._choose_subject)
        bar = (self.tabs, self.badge, self.summary, self.subject)
        self._bar = panel(row(*bar, gap=PAD, grow=[self.summary]))
        self._bar.setMinimumHeight(32)
        self._bar.hide()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.welcome)
        runners = (self.opener, self.converter, self.stepper)
        layout = column(
            self._bar, self._stack, *map(ProgressStrip, runners), self.exporter.progress, margin=PAD
        )
        layout.setContentsMargins(PAD, GAP, PAD, PAD)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.open_button = button("Open data…", self.choose_file)
        self.folder_button = button("Pool a folder…", self.choose_folder)
        self.folder_button.setToolTip("Open every trial file in a folder, such as a whole class’s")
        self.save_button = button("Save trials…", self.save_trials, icon_name="export")
        self.save_button.setToolTip("Save the trials as a trials.csv (Ctrl+E)")
        self.toolbar = panel(row(self.open_button, self.folder_button, self.save_button))
        self._enable()

    def commands(self) -> Sequence[Command]:
        return [
            Command("data.open", "File", "Open data…", self.choose_file, ("Ctrl+D",)),
            Command("data.pool", "File", "Pool a folder of data…", self.choose_folder),
            Command("data.example", "File", "Open simulated data", self.open_example),
            Command("data.save", "File", "Save trials…", self.save_trials, ("Ctrl+E",)),
            Command("data.fit", "Run", "Fit the models", self.fit, ("Ctrl+R",)),
        ]

    # Opening.

    def open_file(self, files: "Files", recipe: "Recipe | None" = None) -> None:
        """Show a laboratory's files on the import page, or our own on the plots."""
        self.opener.start(partial(_open, files, recipe), "Reading the trials")

    def open_files(self, paths: list[Path]) -> None:
        self.open_file(paths if paths[1:] else paths[0])

    def open_example(self) -> None:
        self.opener.start(partial(_open, None, None), "Simulating subjects")

    @property
    def files(self) -> list[Path]:
        return self.reading.sheet.files if self.reading and not self.study.simulated else []

    def choose_file(self) -> None:
        if path := dialogs.ask_open_path(self, "Open a trial file", _KINDS):
            self.open_file(path)

    def choose_folder(self) -> None:
        if folder := dialogs.ask_existing_folder(self, "Pool the trial files in a folder"):
            self.open_file(folder)

    def _show_opened(self, opened: tuple["FileReading", str, bool]) -> None:
        reading, simulated_by, needs_no_mapping = opened
        self.converter.discard()
        self.study.simulated = bool(simulated_by)
        self.badge.say(simulated_by and f"Simulated by {simulated_by}: not real subjects")
        self._show_reading(reading)
        self._bar.show()
        self.show_page("Compare" if needs_no_mapping else "Import")

    def _follow_recipe(self, recipe: "Recipe") -> None:
        from tiapp.gui.workspaces.data.loading import read

        if (before := self.reading) and recipe.sheet != before.recipe.sheet:
            self.open_file(before.source.files, recipe)
        elif before:
            self.converter.start(
                lambda job: read(before.source, recipe, before.kinds), "Reading the trials"
            )

    def _settle_feedback(self, feedback: str) -> None:
        if self.reading:
            self._follow_recipe(replace(self.reading.recipe, feedback=feedback))

    def _show_reading(self, reading: "FileReading") -> None:
        self.reading, imported = reading, reading.imported
        self.page("Import").show_reading(reading)
        sheet = reading.sheet
        name = sheet.path.name + (f" ({len(sheet.pooled):,} files)" if sheet.pooled else "")
        self.summary.setText(name + (f": {imported.headline}" if imported else ""))
        self.study.set_trials(imported.trials if imported else None, reading.refusals)
        agents = imported.trials.agents if imported else ()
        with QSignalBlocker(self.subject):
            self._subjects.setStringList(["All subjects", *(f"Subject {a}" for a in agents)])
            chosen = self.study.subject
            self.subject.setCurrentIndex(agents.index(chosen) + 1 if chosen else 0)
        self._enable()

    def _enable(self) -> None:
        ready = self.study.trials is not None and not self.converter.busy
        self.save_button.setEnabled(ready)
        for index in range(1, len(PAGES)):
            self.tabs.setTabEnabled(index, self.study.trials is not None)

    # Pages.

    def page(self, title: str) -> Any:
        """One of `PAGES`, built if this is its first use."""
        if title not in self._pages:
            from tiapp.gui.workspaces.data.compare_page import ComparePage
            from tiapp.gui.workspaces.data.fit_page import FitPage
            from tiapp.gui.workspaces.data.import_page import ImportPage

            page: Any
            if title == "Import":
                page = ImportPage(self._stack)
                page.form.edited.connect(self._follow_recipe)
            elif title == "Compare":
                page = ComparePage(self.study)
            else:
                page = FitPage(self.study, self.exporter)
            self._pages[title] = page
            self._stack.addWidget(page)
        return self._pages[title]

    def show_page(self, title: str) -> Any:
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(PAGES.index(title))
        self._stack.setCurrentWidget(self.page(title))
        self.subject.setVisible(title != "Import" and self._subjects.rowCount() > 2)
        return self.page(title)

    def _turn(self, index: int) -> None:
        if self.reading:
            self.show_page(PAGES[index])

    def _choose_subject(self, index: int) -> None:
        if trials := self.study.trials:
            self.study.set_subject(trials.agents[index - 1] if index > 0 else None)

    # What can be done with the trials.

    def fit(self) -> None:
        if not self.study.trials:
            raise UserError("There are no trials to fit yet. Open a file and map its columns.")
        self.show_page("Fit").fit()

    def save_trials(self) -> None:
        if not (self.reading and self.reading.imported and self.save_button.isEnabled()):
            raise UserError("There are no trials to save yet. Open a file and map its columns.")
        from tiapp.data.importing.storage import also_replaced

        kinds, imported = "CSV (*.csv);;Excel (*.xlsx)", self.reading.imported
        write, others = partial(_save, imported), partial(also_replaced, imported)
        self.exporter.save_file("Save the trials", "trials.csv", kinds, write, others)

    def step_through(self, subject: str, model: str) -> None:
        """Open Inspect on a model that follows this subject's own choices."""
        if trials := self.study.trials:
            work = partial(_session, trials, self.study.fits, subject, model)
            self.stepper.start(work, "Preparing the model")

    def _inspect(self, made: tuple["Session", str]) -> None:
        session, label = made
        self.shell.open_in_inspect(session.design, 0, label, session)


def _open(
    files: "Files | None", recipe: "Recipe | None", job: Job
) -> tuple["FileReading", str, bool]:
    """The reading, the model that simulated it if any, and whether it needs no mapping."""
    from tiapp.data.importing import Recipe, find_files, read_files
    from tiapp.gui.workspaces.data.loading import EXAMPLE_MODEL, example, read

    recipe = recipe or Recipe()
    sheet = read_files(find_files(files, again=True), recipe.sheet) if files else example()
    check_cancelled(job)
    for title in PAGES:  # here, so that the window need not wait for them
        import_module(f"{__package__}.{title.lower()}_page")
    job.partial("Import")  # the window builds that page while the sheet is being read
    reading = read(sheet, recipe)
    check_cancelled(job)
    imported = reading.imported
    clean = bool(imported and sheet.is_ours and not (imported.left_out or imported.warnings))
    return reading, "" if files else get_model(EXAMPLE_MODEL).title, clean


def _save(imported: "Imported", path: Path, job: Job) -> str:
    from tiapp.data.importing import save

    save(imported, path, overwrite=True)
    return f"Saved {path}"


def _session(
    trials: "Trials", fits: "Fits | None", subject: str, model: str, job: Job
) -> tuple["Session", str]:
    from tiapp.data.importing import script_of
    from tiapp.engine import Session

    values = fitted_values(fits, subject, model)
    how = "with fitted values" if values else "with its default values"
    label = f"subject {subject}, followed by {get_model(model).title} {how}"
    script = script_of(trials, subject)
    session = Session(trials.design(model, values, title=label), script)
    check_cancelled(job)
    return session, label
