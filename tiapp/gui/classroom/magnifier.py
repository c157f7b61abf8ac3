"""Presents any page of the window: the whole of it, one of its cards, or its charts.

A page needs nothing of its own for this. It goes on working, and can be clicked, while enlarged.
"""

from PySide6.QtCore import QByteArray, QPoint, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QTransform
from PySide6.QtWidgets import (
    QFrame,
    QGraphicsProxyWidget,
    QGraphicsScene,
    QGraphicsView,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QWidget,
)

from tiapp.charts import Chart
from tiapp.gui.charts import ChartGrid, ChartView
from tiapp.gui.widgets import Card, Label, column
from tiapp.words import unique_labels

WHOLE, CHARTS = "The whole page", "The charts"
_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly
_FOLLOW_MS = 200
_CROWDED = 0.8  # of the usual size of type, for a whole page or many charts
_MOSTLY = 0.4  # a page is mostly charts if they cover this share of it


def chart_views(page: QWidget) -> list[ChartView]:
    return [view for view in page.findChildren(ChartView) if view.chart and view.isVisibleTo(page)]


def is_mostly_charts(page: QWidget) -> bool:
    covered = sum(view.width() * view.height() for view in chart_views(page))
    return covered > _MOSTLY * page.width() * page.height()


def grid_scale(scale: float, charts: int) -> float:
    """The scale of type for so many charts: a little smaller if they take two rows."""
    return scale * (_CROWDED if charts > 2 else 1)


class Magnifier(QGraphicsView):
    """Lays a widget out in less room than there is, and draws it enlarged to fill the room."""

    def __init__(self) -> None:
        super().__init__()
        self.setScene(QGraphicsScene(self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("The page, enlarged")
        self.proxy = QGraphicsProxyWidget()
        self.scene().addItem(self.proxy)
        self.wanted = self.zoom = 1.0

    def fit(self) -> None:
        """Enlarge by `wanted`, or as far as fits; then by `zoom`, scrolling if need be."""
        if not (page := self.proxy.widget()):
            return
        least = QSizeF(page.minimumSizeHint()).expandedTo(QSizeF(1, 1))
        room = QSizeF(self.maximumViewportSize()) - QSizeF(2, 2)
        fitting = min(room.width() / least.width(), room.height() / least.height())
        factor = max(0.1, min(self.wanted, fitting)) * self.zoom
        area = QRectF()
        area.setSize((room / factor).expandedTo(least))
        self.proxy.setMinimumSize(least)
        self.proxy.setGeometry(area)
        self.setSceneRect(area)
        self.setTransform(QTransform.fromScale(factor, factor))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()


class PagePresenter(QWidget):
    changed = Signal()  # `view`

    def __init__(self) -> None:
        super().__init__()
        self.page: QWidget | None = None
        self.view = WHOLE
        self.magnifier = Magnifier()
        self.grid = ChartGrid(least_width=150, least_height=60)
        self.warning = Label(role="warning", wrap=True)
        self._charts = Card("", self.warning, self.grid, grow=[self.grid])
        self._stack = QStackedWidget()
        self._stack.addWidget(self.magnifier)
        self._stack.addWidget(self._charts)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self._stack))
        self._scale = self._usual_scale = 1.0  # with the zoom, and without
        self._is_chosen = False  # whether the user chose the view; if not, new charts take over
        self._copied: list[Chart | None] = []
        self._hidden: list[QWidget] = []  # to leave one card alone on the page
        self._parts: dict[str, list[ChartView] | Card | None] = {}
        self._splits: dict[QSplitter, QByteArray] = {}
        self._timer = QTimer(self, interval=_FOLLOW_MS)
        self._timer.timeout.connect(self._follow)

    @property
    def titles(self) -> list[str]:
        return list(self._parts)

    @property
    def charts(self) -> list[ChartView]:
        """The page's charts that are on show by themselves."""
        part = self._parts.get(self.view)
        return part if isinstance(part, list) else []

    def take(self, page: QWidget) -> None:
        """Take the page out of the window, and show its charts if it is mostly those."""
        self.page, first = page, CHARTS if is_mostly_charts(page) else WHOLE
        self._splits = {each: each.saveState() for each in page.findChildren(QSplitter)}
        page.setParent(None)
        self.magnifier.proxy.setWidget(page)
        page.show()
        self.magnifier.proxy.show()
        self._timer.start()
        self.show_view(first)
        self._is_chosen = False

    def give_back(self) -> None:
        """The page is left with no parent, for its owner to put back."""
        self._timer.stop()
        self._show_hidden()
        self.magnifier.proxy.setWidget(None)  # type: ignore[arg-type]
        for splitter, state in self._splits.items():
            splitter.restoreState(state)
        self.page, self._splits, self._parts = None, {}, {}
        self._copy([])

    def set_scale(self, scale: float, zoom: float) -> None:
        self._scale = scale * zoom
        self._usual_scale, self.magnifier.zoom = scale, zoom
        self.warning.set_scale(self._scale)
        self._follow()

    def show_view(self, title: str) -> None:
        self._is_chosen = True
        self._show_hidden()
        if title not in self._parts:
            self._list_parts()
        self.view = title if title in self._parts else WHOLE
        if isinstance(card := self._parts[self.view], Card):
            self._leave_alone(card)
        self._follow()
        self.changed.emit()

    def tab_bars(self) -> list[QTabBar]:
        if not (page := self.page):
            return []
        return [each for each in page.findChildren(QTabBar) if each.isVisibleTo(page)]

    def turn(self, tabs: QTabBar, index: int) -> None:
        """Turn one of the page's own tabs, and show what it brings."""
        tabs.setCurrentIndex(index)
        self.show_view(WHOLE)
        self._is_chosen = False

    def _list_parts(self) -> None:
        page = self.page
        assert page
        views = chart_views(page)
        parts: list[tuple[str, list[ChartView] | Card | None]] = []
        parts += [(CHARTS, views)] if views else []
        parts += [(view.accessibleName(), [view]) for view in views] if views[1:] else []
        parts += [(WHOLE, None)]
        cards = [card for card in page.findChildren(Card) if card.isVisibleTo(page)]
        cards.sort(key=lambda card: card.mapTo(page, QPoint()).toTuple())
        for card in cards if cards[1:] else ():
            parts.append((card.accessibleName() or "Details", card))
        titles = unique_labels(title for title, _ in parts)
        self._parts = dict(zip(titles, (part for _, part in parts), strict=True))

    def _leave_alone(self, card: Card) -> None:
        """Hide the other cards, and whatever holds them."""
        inner: QWidget = card
        while inner is not self.page and (outer := inner.parentWidget()):
            for other in outer.findChildren(QWidget, options=_DIRECT):
                has_card = isinstance(other, Card) or other.findChild(Card)
                if has_card and other is not inner and not other.isHidden():
                    other.hide()
                    self._hidden.append(other)
            inner = outer

    def _show_hidden(self) -> None:
        while self._hidden:
            self._hidden.pop().show()

    def _follow(self) -> None:
        """Keep up with the page, whose charts may come, change and go."""
        if self.page is None:
            return
        if not self._hidden:
            self._list_parts()
        if not self._is_chosen and self.view == WHOLE and is_mostly_charts(self.page):
            self.show_view(CHARTS)
        if self.charts:
            self._copy(self.charts)
            self.warning.say(warnings_on(self.page))
        self._stack.setCurrentWidget(self._charts if self.charts else self.magnifier)
        self.magnifier.wanted = max(1.0, self._usual_scale * (1 if self._hidden else _CROWDED))
        self.magnifier.fit()

    def _copy(self, views: list[ChartView]) -> None:
        if (charts := [view.chart for view in views]) != self._copied:
            self._copied = charts
            self.grid.set_charts(list(filter(None, charts)), views[0].looks if views else None)
        self.grid.set_scale(grid_scale(self._scale, len(views)))


def warnings_on(page: QWidget) -> str:
    """What the page says of its charts, such as that they are out of date."""
    others = [card for card in page.findChildren(Card) if not card.findChild(ChartView)]
    return " ".join(
        label.text()
        for label in page.findChildren(Label)
        if label.property("role") == "warning"
        and label.isVisibleTo(page)
        and not any(card.isAncestorOf(label) for card in others)
    )
