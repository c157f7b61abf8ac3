"""One agent on the stage: its board, its stack and one large view."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QStackedWidget, QWidget

from tiapp.gui.classroom.beats import up_to_beat
from tiapp.gui.classroom.series import SeriesView
from tiapp.gui.state.player import Player
from tiapp.gui.state.scene import Scene
from tiapp.gui.theme import PAD, font
from tiapp.gui.views.board import BoardView
from tiapp.gui.views.pane import Pages
from tiapp.gui.views.stack import StackView, entries, stack_title
from tiapp.gui.views.tested import TestedView
from tiapp.gui.widgets import Card, ElidedLabel, column, row, scrolling
from tiapp.lessons.schema import BOARD, SERIES, STACK

TESTED = {"pairs": "If tested now: pairs", "triads": "If tested now: triads"}
_OWN = (BOARD, STACK, SERIES)  # the views that only a presentation has
_BOARD_LINES = 10  # of its own type: on a lower board, the words would squeeze the items out


class Panel(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._wanted = ""
        self._alone = False
        self.board, self.stack, self.tested = BoardView(), StackView(), TestedView()
        self.series = SeriesView()
        self.pages = Pages(player)
        self.name = ElidedLabel(role="strong")
        self._scene: Scene | None = None
        self._scale = 0.0  # not yet set
        self.pages.tabs.hide()
        self.tested.kinds.hide()
        self._views = QStackedWidget()
        self._views.addWidget(self.pages)
        self._views.addWidget(self.tested)
        self._views.addWidget(self.series)
        self._board_card = Card("", self.board)
        self._stack_card = Card("Rule stack", scrolling(self.stack))
        self._views_card = Card("", self._views)
        for part in (self._board_card, self._stack_card, self._views_card):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._side = column(gap=PAD)
        self._side.addWidget(self._board_card, 1)
        self._side.addWidget(self._stack_card, 2)
        self._both = both = row(gap=PAD)
        both.addLayout(self._side, 3)
        both.addWidget(self._views_card, 7)
        self.setLayout(column(self.name, both, grow=[both]))

    @property
    def titles(self) -> list[str]:
        """The views that this model has."""
        stack = [STACK] if self._scene and stack_title(self._scene.run.model) else []
        return [*self.pages.titles, *TESTED.values(), BOARD, *stack, SERIES]

    @property
    def view(self) -> str:
        """The view on show: the one asked for or, if the model has no such view, its first."""
        return self._wanted if self._wanted in self.titles or not self._scene else self.titles[0]

    def set_scale(self, scale: float) -> None:
        if scale == self._scale:
            return
        self._scale = scale
        for part in (self.name, self._stack_card.heading, self.pages, self.tested, self.series):
            part.set_scale(scale)
        self._stack_card.setMinimumWidth(round(190 * scale))
        self.pages.setStyleSheet(f"QCheckBox {{ font-size: {font(0.8 * scale).pixelSize()}px; }}")
        self._fit()

    def show_view(self, title: str, alone: bool = False) -> None:
        """Turn to this view now or, if the model is still on its way, when it comes.

        The board and the stack stand beside it, unless it is `alone`.
        """
        self._wanted, self._alone = title, alone
        title = self.view
        shown: QWidget = self.series if title == SERIES else self.pages
        if title in TESTED.values():
            self.tested.kinds.setCurrentIndex(title == TESTED["triads"])
            shown = self.tested
        elif title not in _OWN:
            self.pages.show_page(title)
        self._views.setCurrentWidget(shown)
        self._views_card.setVisible(title not in (BOARD, STACK))
        across = QBoxLayout.Direction.LeftToRight
        self._side.setDirection(across if title == BOARD else QBoxLayout.Direction.TopToBottom)
        self._side.setStretch(0, 3 if title == BOARD else 2)
        if self._scene:
            self.show_scene(self._scene)
        self._fit()

    def show_scene(self, scene: Scene) -> None:
        last, self._scene = self._scene, scene
        model, view = scene.run.model, self.view
        beside = view == BOARD or not (self._alone or view in _OWN)
        self._stack_card.heading.setText(stack_title(model))
        listed = stack_title(model) and not model.has_raster and (scene.trial or entries(scene))
        self._stack_card.setVisible(view == STACK or bool(listed and beside))
        self._board_card.setVisible(beside)
        share = 2 if model.has_raster else 3  # spikes need room
        self._both.setStretch(0, share if beside else 0)
        for part in (self.board, self.stack, self.series):
            part.show_scene(scene)
        another = last is None or last.run.model is not model
        if another or view in self.pages.titles:
            self.pages.show_scene(up_to_beat(scene))
        if view in TESTED.values():
            self.tested.show_scene(scene)
        if another:
            self.show_view(self._wanted, self._alone)
        if last is None or last.run.names != scene.run.names:
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """The board and the stack grow when they are alone, and each shrinks to fit its room."""
        narrow = self._scene and self._scene.run.model.has_raster
        growth = {BOARD: 1.3, STACK: 2.2}.get(self.view, 0.7 if narrow else 0.85)
        items = len(self._scene.run.names) if self._scene else 5
        self.stack.set_scale(1.0)
        room = self.height() * (1 if growth > 1 else 0.5)
        tall = (self.height() if self._stack_card.isHidden() else room) - 2 * PAD
        most = max(1.0, round(tall / (_BOARD_LINES * self.stack.line), 1))
        self.board.set_scale(min(self._scale * growth, most))
        room -= 3 * PAD + 1.4 * self._scale * self.stack.line
        fitting = room / (self.stack.line * (1.8 + 1.15 * items))
        if self.view == BOARD:
            fitting = min(fitting, self.width() / 600)
        self.stack.set_scale(max(1.0, round(min(self._scale * growth, fitting), 1)))
