"""The shell: menus, the workspace switcher, and an orderly close."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QKeyEvent,
    QPaintEvent,
    QUndoGroup,
    QUndoStack,
)
from PySide6.QtWidgets import (
    QFrame,
    QMainWindow,
    QMenu,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QWidget,
)

from tiapp.design import Design
from tiapp.engine import Session
from tiapp.gui.commands import MENUS, Command, KeyGuard
from tiapp.gui.last_work import START
from tiapp.gui.log_strip import LogStrip
from tiapp.gui.settings import settings
from tiapp.gui.state.document import Document
from tiapp.gui.state.draft import Draft
from tiapp.gui.state.inspection import Inspection
from tiapp.gui.steps import StepRunner
from tiapp.gui.tasks import TaskRunner
from tiapp.gui.theme import GAP, MODES, PAD, font, theme
from tiapp.gui.widgets import ElidedLabel, column, row
from tiapp.gui.workspace import Workspace

WORKSPACES = ("design", "inspect", "cohort", "data")
TABS = (START, *WORKSPACES, "participants")  # the last has a tab only once it has been opened
# Each is imported, and built with the window, once the window has been painted.
EXTENSIONS = ("tiapp.gui.files.menu:FileMenu", "tiapp.gui.classroom.menu:Classroom")

_NOTICE_MS = 6000
_TITLE_BAR = 20  # pixels, at the least
_IGNORED, _PREFERRED = QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred
_WIDGET_KEYS = {
    Qt.Key.Key_Space,
    Qt.Key.Key_Left,
    Qt.Key.Key_Right,
    Qt.Key.Key_Home,
    Qt.Key.Key_End,
}


class MainWindow(QMainWindow):
    workspace_changed = Signal(str)
    ready = Signal()  # the first paint is done and the extensions are installed
    closing = Signal()  # the close is certain, and the workspaces are still whole

    def __init__(self, design: Design, path: Path | None = None, first: str = "inspect") -> None:
        """Open on the workspace `first`: Inspect or the start page, which need no extension."""
        super().__init__()
        theme()
        self.document = Document(design, path, self)
        self.preset = ""  # the name of the preset that the document came from, if any
        self.draft = Draft(self.document)
        self.inspection = Inspection(self.document, self)
        self._undo = QUndoGroup(self)
        self._lent_to: QUndoStack | None = None
        self.commands: dict[str, QAction] = {}
        self.close_guards: list[Callable[[], bool]] = []  # any that returns False keeps it open
        self.current = ""
        self.is_ready = False
        self.remembers_layout = True
        self.extensions = list(EXTENSIONS)
        self._workspaces: dict[str, Workspace] = {}
        self._declared: list[tuple[Command, str]] = []  # each with the workspace it needs, if any
        self._menus = {name: self.menuBar().addMenu(f"&{name}") for name in MENUS}
        self._painted = self._closed = False
        KeyGuard(self)
        self._build()
        self._add_own_commands()
        self.document.changed.connect(self._show_document)
        self.document.status_changed.connect(self._show_document)
        self.inspection.changed.connect(self._show_document)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 860)))
        if geometry := settings().value("window/geometry"):
            self.restoreGeometry(geometry)
        self.show_workspace(first)

    def _build(self) -> None:
        self.switcher = QTabBar(expanding=False)
        self.switcher.setObjectName("switcher")
        self.switcher.setAccessibleName("Workspace")
        self.switcher.setFont(font(1.0, bold=True))
        for name in TABS[:-1]:
            self.switcher.addTab(name.capitalize())
        self.switcher.currentChanged.connect(self._switch)
        self.caption = ElidedLabel(role="muted")
        self.caption.setSizePolicy(_IGNORED, _PREFERRED)  # it gives way before the tabs scroll
        self._notice = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        self._notice.timeout.connect(self._show_document)
        self._header = row(self.switcher, self.caption, gap=PAD)
        self._header.setStretch(1, 1)
        self._header.setContentsMargins(PAD, 2, PAD, GAP - 2)
        header = QFrame()
        header.setObjectName("header")
        header.setLayout(self._header)
        header.setMinimumHeight(42)
        self.pages = QStackedWidget()
        self.log = LogStrip()
        self.body = column(header, self.log, self.pages, gap=0)  # extensions may add a strip to it
        self.body.setStretchFactor(self.pages, 1)
        self.setCentralWidget(centre := QWidget())
        centre.setLayout(self.body)

    def _add_own_commands(self) -> None:
        commands = [Command("quit", "File", "Quit", self.close, ("Ctrl+Q",), section=9)]
        for name, action, keys in (
            ("undo", self._undo.createUndoAction(self), ("Ctrl+Z",)),
            ("redo", self._undo.createRedoAction(self), ("Ctrl+Shift+Z", "Ctrl+Y")),
        ):
            command = Command(name, "Edit", name.title(), action.trigger, keys, name, section=1)
            commands.append(replace(command, action=action))
        start = partial(self.show_workspace, START)
        commands.append(Command("show.start", "View", "Start", start, ("Alt+Home",), section=1))
        for number, name in enumerate(WORKSPACES, 1):
            show, keys = partial(self.show_workspace, name), (f"Ctrl+{number}",)
            commands.append(Command(f"show.{name}", "View", name.title(), show, keys, section=1))
        for mode in MODES:
            text = "Follow the system" if mode == "system" else mode.title()
            choose = partial(theme().set_mode, mode)
            commands.append(Command(f"theme.{mode}", "View/Theme", text, choose, section=9))
        self.add_commands(commands)
        themes = QActionGroup(self)
        for mode in MODES:
            themes.addAction(action := self.commands[f"theme.{mode}"])
            action.setCheckable(True)
            action.setChecked(mode == theme().mode)

    # Commands.

    def add_commands(self, commands: Sequence[Command], workspace: str = "") -> None:
        """Add menu entries and keys: for the whole window, or for while `workspace` is showing."""
        for command in commands:
            action = self.commands[command.name] = command.make_action(self)
            self.addAction(action)
            self._declared.append((command, workspace))
        self._fill_menus()

    def menu(self, path: str) -> QMenu:
        """A menu such as "File", or a submenu such as "File/Open recent" to fill as you like."""
        if path not in self._menus:
            self._menus[path] = QMenu(path.partition("/")[2], self)
            self._fill_menus()
        return self._menus[path]

    def key_list(self) -> list[tuple[str, str, str]]:
        """(Where, what, keys) for each command with a key, in the workspaces built so far."""
        return [
            (workspace.capitalize() or "Everywhere", command.text, command.key_names)
            for command, workspace in self._declared
            if command.keys
        ]

    def _fill_menus(self) -> None:
        entries: dict[str, dict[QAction, int]] = {name: {} for name in MENUS}
        for command, workspace in self._declared:
            action, path, section = self.commands[command.name], command.menu, command.section
            action.setVisible(workspace in ("", self.current))
            if "/" in path:
                submenu = self.menu(path)
                if action not in submenu.actions():
                    submenu.addAction(action)
                submenu.menuAction().setVisible(action.isVisible())
                entries[path.partition("/")[0]][submenu.menuAction()] = section
            elif path:
                entries[path][action] = section
        for path, submenu in self._menus.items():
            if "/" in path:
                entries[path.partition("/")[0]].setdefault(submenu.menuAction(), 1)
        for name, sections in entries.items():
            menu = self._menus[name]
            for entry in menu.actions():  # clear() would make PySide forget the submenus
                menu.removeAction(entry)
                if entry.isSeparator():
                    entry.deleteLater()
            for _, actions in groupby(sorted(sections, key=sections.__getitem__), sections.get):
                separator = QAction(menu)  # PySide never frees one from addSeparator()
                separator.setSeparator(True)
                menu.addActions([separator, *actions])
            menu.menuAction().setVisible(any(action.isVisible() for action in sections))

    # Workspaces.

    def workspace(self, name: str) -> Workspace:
        """The workspace, built if this is its first use."""
        if name not in self._workspaces:
            workspace = self._workspaces[name] = _workspace_class(name)(self)
            workspace.setSizePolicy(_IGNORED, _IGNORED)  # only the one on show may widen the window
            self.pages.addWidget(workspace)
            if workspace.toolbar:
                workspace.toolbar.hide()
                self._header.addWidget(workspace.toolbar)
            self.add_commands(workspace.commands(), name)
            for splitter in _named_splitters(workspace):
                if state := settings().value(f"splitters/{splitter.objectName()}"):
                    splitter.restoreState(state)
        return self._workspaces[name]

    def build_in_steps(self, name: str) -> Iterator[None]:
        """Import and build a workspace ahead of its first visit."""
        _workspace_class(name)
        yield
        self.workspace(name)
        yield

    def show_workspace(self, name: str) -> Workspace:
        try:
            workspace = self.workspace(name)
            if name != self.current:
                before, self.current = self._workspaces.get(self.current), name
                if before:
                    before.setSizePolicy(_IGNORED, _IGNORED)
                workspace.setSizePolicy(_PREFERRED, _PREFERRED)
                if before and before.toolbar:
                    before.toolbar.hide()
                if workspace.toolbar:
                    workspace.toolbar.show()
                self.pages.setCurrentWidget(workspace)
                self._fill_menus()
                self._show_document()
                self.inspection.set_active(name == "inspect")
                if before:
                    before.left()  # only now, or the title would replace any notice that it gives
                workspace.entered()
                self.workspace_changed.emit(name)
        finally:
            with QSignalBlocker(self.switcher):
                if (tab := TABS.index(self.current or name)) == self.switcher.count():
                    self.switcher.addTab("Class")  # a longer name would not fit 1024 pixels
                    self._header.activate()  # or it would scroll to the new tab
                self.switcher.setCurrentIndex(tab)
        return workspace

    def set_workspace_visible(self, visible: bool) -> None:
        """Hide the workspace and its toolbar, to give a strip their room; or bring them back."""
        if not visible and self.pages.isAncestorOf(self.focusWidget()):
            self.setFocus()  # or the switcher would take it, and with it the arrow keys
        self.pages.setVisible(visible)
        if toolbar := self._workspaces[self.current].toolbar:
            toolbar.setVisible(visible)

    def open_in_inspect(
        self, design: Design, trial: int = 0, label: str = "", session: Session | None = None
    ) -> None:
        """Visit `design`'s first agent, or a `session` of it. `label` says whose run it is."""
        self.inspection.visit(design, trial, label or design.title, session)
        self.show_workspace("inspect")

    def open_in_cohort(self, design: Design) -> None:
        """Make `design` the current one, as an edit that can be undone, and run its cohort."""
        self.document.replace(design)
        self.show_workspace("cohort")

    def notify(self, text: str) -> None:
        """Say briefly, in the header, that something has been done."""
        self.caption.setText(text)
        self._notice.start()

    def _switch(self, index: int) -> None:
        self.show_workspace(TABS[index])

    @property
    def active_document(self) -> Document:
        """The one that Undo works on: the user's own, unless Inspect is showing a visit."""
        return self.inspection.document if self.current == "inspect" else self.document

    def lend_undo(self, stack: QUndoStack | None) -> None:
        """Make Undo and Redo work on this stack or, with none, on the design again."""
        self._lent_to, stack = stack, stack or self.active_document.undo_stack
        self._undo.addStack(stack)
        stack.setActive()

    def _show_document(self) -> None:
        document, active = self.document, self.active_document
        self.lend_undo(self._lent_to)
        title = document.design.title + (" (edited)" if document.dirty else "")
        named = active is document and self._workspaces[self.current].shows_document
        self.caption.setText(title if named else "")
        name = document.path.name if document.path else document.design.title
        unused = self.current == START and not (document.path or document.dirty)
        self.setWindowTitle("tiapp[*]" if unused else f"{name.replace('[*]', '[*][*]')}[*] – tiapp")
        self.setWindowModified(document.dirty)

    # Keys. A control reached by Tab keeps Space and the arrows for itself.

    def focusNextPrevChild(self, next: bool) -> bool:
        moved = super().focusNextPrevChild(next)
        if moved and (widget := self.focusWidget()):
            widget.installEventFilter(self)
        return moved

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            watched.removeEventFilter(self)
        elif event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            plain = event.modifiers() == Qt.KeyboardModifier.NoModifier
            if plain and event.key() in _WIDGET_KEYS:
                event.accept()
        return False

    # Starting and closing.

    def show_on_screen(self) -> None:
        """Maximised, if the screen has no room for a title bar above it."""
        if self.height() + _TITLE_BAR > self.screen().availableSize().height():
            self.showMaximized()
        else:
            self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            StepRunner(self).start(self._install_later())

    def _install_later(self) -> Iterator[None]:
        for name in self.extensions:
            resolve_name(name)
        yield
        self.install_extensions()

    def install_extensions(self) -> None:
        if not (self.is_ready or self._closed):
            self.is_ready = True
            for name in self.extensions:
                resolve_name(name)(self)
            self.ready.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        if not all(guard() for guard in self.close_guards):
            event.ignore()
            return
        self._closed = True
        if self.remembers_layout:
            self._save_layout()
        self.closing.emit()
        self.hide()
        self.inspection.set_active(False)
        for steps in self.findChildren(StepRunner):
            steps.discard()
        runners = self.findChildren(TaskRunner)
        for runner in runners:
            runner.discard()
        for workspace in self._workspaces.values():
            workspace.shutdown()
        for runner in runners:
            runner.shutdown()
        for stack in self._undo.stacks():
            stack.blockSignals(True)

    def _save_layout(self) -> None:
        settings().setValue("window/geometry", self.saveGeometry())
        for splitter in _named_splitters(self):
            if sum(splitter.sizes()):
                settings().setValue(f"splitters/{splitter.objectName()}", splitter.saveState())


def _workspace_class(name: str) -> type[Workspace]:
    return resolve_name(f"tiapp.gui.workspaces.{name}.workspace:{name.title()}Workspace")


def _named_splitters(parent: QWidget) -> list[QSplitter]:
    return [splitter for splitter in parent.findChildren(QSplitter) if splitter.objectName()]
