"""The start page: what the task is, and five ways in."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from tiapp.design import load_design
from tiapp.gui.last_work import START_PRESET
from tiapp.gui.painting import write, write_wrapped
from tiapp.gui.theme import PAD, colours, font, icon
from tiapp.gui.widgets import Card, Label, button, column, panel, row, scrolling
from tiapp.gui.window import MainWindow
from tiapp.gui.workspace import Workspace
from tiapp.gui.workspaces.start.picture import SIZE, TaskPicture

_LEAD = (
    "Taught only that A beats B, B beats C, and so on, people, monkeys, rats and pigeons go on to "
    "prefer B to D. This is a laboratory for finding out how."
)
_WIDTH, _HEIGHT, _MARGIN = SIZE.width() + 40, 590, 20  # of the page, at a scale of 1
_LARGEST_SCALE = 1.8
_WATCHING_SPEED = 1  # trials a second, so that each can be read


class StartWorkspace(Workspace):
    shows_document = False

    def __init__(self, shell: MainWindow) -> None:
        super().__init__(shell)
        self.title = Label("Transitive inference")
        self.lead = Label(_LEAD, "muted", wrap=True)
        self.picture = TaskPicture()
        self.tiles = [
            Tile("Learn", "A short lesson on the task, and why it matters.", "book", self._learn),
            Tile("Try it", "Be the subject yourself, for a few minutes.", "person", self._try),
            Tile("Watch a model", "See it learn the pairs, trial by trial.", "play", self._watch),
            Tile("Design", "Make an experiment of your own.", "settings", self._design),
            Tile("Open", "A design, a lesson or your subjects' trials.", "folder", self._open),
        ]
        self.links = [
            button("Ready-made experiments…", self._presets, "link"),
            button("Manual", self._manual, "link"),
            button("Glossary", self._glossary, "link"),
        ]
        self._card = Card("", self.picture)
        heading, links = column(self.title, self.lead, gap=4), row(None, *self.links, None)
        self._parts = column(None, heading, self._card, row(*self.tiles, gap=PAD), links, None)
        self._page = panel(self._parts)
        self.setLayout(row(scrolling(panel(row(None, self._page, None)))))

    def entered(self) -> None:
        self.tiles[0].setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        room = min(self.width() / (_WIDTH + 60), self.height() / (_HEIGHT + 30))
        scale = min(room, 1 + (room - 1) * 0.7, _LARGEST_SCALE)
        self.title.setFont(font(2.5 * scale, bold=True))
        self.lead.setFont(font(1.2 * scale))
        self.picture.setFixedHeight(round(SIZE.height() * scale))
        margin = round(_MARGIN * scale)
        self._card.body.setContentsMargins(margin, margin, margin, margin // 4)
        for tile in self.tiles:
            tile.set_scale(scale)
        for link in self.links:
            link.setFont(font(scale))
        self._parts.setSpacing(round(16 * scale))
        self._page.setFixedWidth(round(_WIDTH * scale))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A button moves the focus with the arrows by itself, but leaves Enter to its parent."""
        focused = self.focusWidget()
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if entered and isinstance(focused, QPushButton):
            focused.click()
        else:
            super().keyPressEvent(event)

    def _run(self, command: str) -> None:
        self.shell.install_extensions()  # in case the click has come first
        self.shell.commands[command].trigger()

    def _learn(self) -> None:
        self._run("classroom.lesson.1-inference")

    def _try(self) -> None:
        from tiapp.gui.classroom.menu import Classroom

        self.shell.install_extensions()
        if classroom := self.shell.findChild(Classroom):
            classroom.try_short_experiment()

    def _watch(self) -> None:
        """Any other design stays as it is, and is only left for a visit."""
        self._run("classroom.end")
        design, inspection = load_design(START_PRESET), self.shell.inspection
        if self.document.design == design:
            inspection.end_visit()
            self.shell.show_workspace("inspect")
        else:
            self.shell.open_in_inspect(design)
        inspection.player.go_to(0)
        inspection.player.set_speed(_WATCHING_SPEED)
        inspection.player.play()

    def _design(self) -> None:
        self._run("file.new")

    def _open(self) -> None:
        self._run("file.open")

    def _presets(self) -> None:
        self._run("file.gallery")

    def _manual(self) -> None:
        self._run("classroom.manual")

    def _glossary(self) -> None:
        self._run("classroom.glossary")


class Tile(QPushButton):
    """A large button, with an icon, a title and a sentence."""

    def __init__(self, title: str, words: str, icon_name: str, run: Callable[[], None]) -> None:
        super().__init__()
        self.setProperty("role", "tile")
        self.setAccessibleName(title)
        self.setAccessibleDescription(words)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(run)
        self._icon_name, self._scale = icon_name, 1.0

    def set_scale(self, scale: float) -> None:
        self._scale = scale
        self.setFixedHeight(round(136 * scale))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        c, width = colours(), self.width() / self._scale - 28
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.scale(self._scale, self._scale)
            picture = icon(self._icon_name, c.accent_text).pixmap(64)
            painter.drawPixmap(QRectF(13, 14, 28, 28), picture, picture.rect().toRectF())
            title = self.accessibleName()
            write(painter, QRectF(14, 48, width, 24), title, c.text, 1.2, bold=True)
            words = self.accessibleDescription()
            write_wrapped(painter, QRectF(14, 75, width, 58), words, c.muted, 1.0)
