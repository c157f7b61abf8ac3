"""Everything shown of one agent, across the whole workspace, or half of it in a comparison."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QSizePolicy, QStackedWidget, QWidget

from tiapp.gui.charts import ChartGrid
from tiapp.gui.state.player import Player
from tiapp.gui.state.scene import Scene
from tiapp.gui.theme import GAP, PAD, font
from tiapp.gui.views.board import BoardView
from tiapp.gui.views.curves import AccuracyView, VariablesView
from tiapp.gui.views.log import LogView
from tiapp.gui.views.network import DiagramView, ModelPage, RasterView
from tiapp.gui.views.stack import StackView, stack_title
from tiapp.gui.views.story import StoryView
from tiapp.gui.views.tested import TestedView
from tiapp.gui.views.transport import StatusView
from tiapp.gui.widgets import Card, ElidedLabel, column, panel, row, scrolling, splitter
from tiapp.gui.widgets.tabs import PageTabs
from tiapp.models.base import Model
from tiapp.words import unique_labels

TESTED = "If tested now"


class Pages(QWidget):
    """The pages that a model's declaration calls for. Only the one showing is built and drawn."""

    board_chosen = Signal(object)

    def __init__(self, player: Player, narrow: bool = False) -> None:
        super().__init__()
        self._player, self._narrow = player, narrow
        self.tabs = PageTabs()
        self.tabs.turned.connect(self._draw)
        self._stack = QStackedWidget()
        self.setLayout(column(self.tabs, self._stack))
        self._makers: dict[str, Callable[[], Any]] = {}
        self._built: dict[str, tuple[Any, QWidget]] = {}  # each page, and what holds it
        self._model: Model | None = None
        self._scene: Scene | None = None
        self._scale = 1.0
        self._wanted = ""
        self.only = ""  # of a page's several charts, those whose titles start so

    @property
    def titles(self) -> list[str]:
        return list(self._makers)

    @property
    def page(self) -> Any:
        """The widget showing."""
        return self._built[self.tabs.current][0]

    def show_page(self, title: str) -> None:
        """Turn to this page now, or when its model comes. No title means the first page."""
        if not title and self.tabs.currentIndex() > 0:
            self.tabs.set_titles(self.titles)  # with no signal, since nobody chose that page
            self._draw()
        self._wanted = "" if title in self._makers else title
        self.tabs.turn_to(title)

    def set_scale(self, scale: float) -> None:
        self._scale = scale
        for page, _ in self._built.values():
            page.set_scale(scale)

    def show_scene(self, scene: Scene) -> None:
        self._scene = scene
        if scene.run.model is not self._model:
            self._set_model(scene.run.model)
        self._draw()

    def _set_model(self, model: Model) -> None:
        makers: dict[str, Callable[[], Any]] = {}
        if model.has_diagram:
            makers["Network"] = self._diagram
        if model.has_raster:
            makers["Raster"] = self._raster
        if any(variable.plotted for variable in model.variables):
            makers["Over trials"] = partial(VariablesView, side_by_side=self._narrow)
        ours = [*makers, "In words", TESTED, "Accuracy", "Log"]
        titles = unique_labels([*ours, *(view.title for view in model.views)])[len(ours) :]
        for title, view in zip(titles, model.views, strict=True):
            makers[title] = partial(ModelPage, view)
        if self._narrow:
            makers |= {"In words": StoryView, TESTED: self._tested}
        makers |= {"Accuracy": AccuracyView, "Log": self._log}
        before = self.tabs.current if self.tabs.current in self.titles[1:] else ""
        for _, holder in self._built.values():
            holder.deleteLater()  # after removeWidget(), PySide may keep it and its run for ever
        self._built = {}
        self._model, self._makers = model, makers
        self.tabs.set_titles(list(makers), self._wanted or before)
        self._wanted = ""

    def _draw(self) -> None:
        if self._scene is None:
            return
        title = self.tabs.current
        if title not in self._built:
            page = self._makers[title]()
            page.set_scale(self._scale)
            holder: QWidget = page if isinstance(page, QAbstractScrollArea) else scrolling(page)
            self._built[title] = page, holder
            self._stack.addWidget(holder)
        page, holder = self._built[title]
        self._stack.setCurrentWidget(holder)
        for grid in holder.findChildren(ChartGrid):
            grid.show_only(self.only)
        page.show_scene(self._scene)

    def _diagram(self) -> DiagramView:
        view = DiagramView()
        view.time_stepped.connect(self._player.step_time)
        return view

    def _raster(self) -> RasterView:
        view = RasterView()
        view.trials_wanted.connect(self._player.set_raster_trials)
        view.time_stepped.connect(self._player.step_time)
        return view

    def _log(self) -> LogView:
        view = LogView()
        view.trial_chosen.connect(self._player.go_to)
        return view

    def _tested(self) -> TestedView:
        view = TestedView()
        view.board_chosen.connect(self.board_chosen)
        return view


class Pane(QWidget):
    """One agent's board, stack and pages, which `WidePane` and `NarrowPane` lay out."""

    board_chosen = Signal(object)

    def __init__(self, pages: Pages) -> None:
        super().__init__()
        self.board, self.stack = BoardView(), StackView()
        self.pages = pages
        self.pages.board_chosen.connect(self.board_chosen)
        self.stack_heading = ElidedLabel(role="heading")
        self.stack_area = scrolling(self.stack)
        self.stack_box: QWidget = self.stack_area
        self.views: list[Any] = [self.board, self.stack, self.pages]

    def show_scene(self, scene: Scene) -> None:
        title = stack_title(scene.run.model)
        self.stack_heading.setText(title)
        self.stack.setAccessibleName(title or "Rule stack")
        self.stack_box.setVisible(bool(title))
        for view in self.views:
            view.show_scene(scene)


class WidePane(Pane):
    def __init__(self, player: Player) -> None:
        super().__init__(Pages(player))
        self.story, self.tested = StoryView(), TestedView()
        self.tested.board_chosen.connect(self.board_chosen)
        self.tested.header.insertWidget(0, ElidedLabel(TESTED, "heading"), 100)
        self.tested.kinds.setFont(font(0.92))
        self.tested.header.setSpacing(0)
        self.views += [self.story, self.tested]
        board = Card("The board", self.board, self.story)
        board.body.setStretchFactor(self.board, 2)
        board.body.setStretchFactor(self.story, 3)
        self.stack_box = Card("", self.stack_heading, self.stack_area)
        pages, tested = Card("", self.pages), Card("", self.tested)
        for card in (pages, tested):
            card.body.setContentsMargins(PAD, GAP, PAD, GAP)
        side = splitter("inspect-side", self.stack_box, tested, vertical=True, sizes=(2200, 3000))
        columns = splitter("inspect-columns", board, pages, side, sizes=(3100, 6400, 2900))
        self.setLayout(row(columns))
        self._scale = 1.0

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a large screen, larger type fills the room better than wider margins."""
        room = min(self.width() / 1300, self.height() / 620)
        scale = max(1.0, min(int(room * 10) / 10, 1.25))
        if scale != self._scale:
            self._scale = scale
            for view in self.views:
                view.set_scale(scale)


class NarrowPane(Pane):
    def __init__(self, player: Player) -> None:
        super().__init__(Pages(player, narrow=True))
        self.title = ElidedLabel(role="strong")
        self.status = StatusView()
        self.status.set_scale(0.92)
        self.views.append(self.status)
        self.stack_box = panel(column(self.stack_heading, self.stack_area, gap=2))
        self.board.set_scale(0.88)
        self.stack.set_scale(0.88)
        self.board.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.stack_box.setSizePolicy(self.board.sizePolicy())
        top = row(gap=PAD)
        top.addWidget(self.board, 1)
        top.addWidget(self.stack_box, 1)
        self.card = Card("", self.status, top, self.pages)
        self.card.header.addWidget(self.title, 1)
        self.card.body.setSpacing(4)
        self.card.body.setContentsMargins(PAD, GAP, PAD, GAP)
        self.card.body.setStretchFactor(top, 5)
        self.card.body.setStretchFactor(self.pages, 9)
        self.setLayout(row(self.card))
