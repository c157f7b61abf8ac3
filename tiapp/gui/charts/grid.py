"""Several charts, side by side and one above another."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from tiapp.charts import Chart
from tiapp.gui.charts.view import ChartView
from tiapp.gui.looks import Looks
from tiapp.gui.theme import PAD


class ChartGrid(QWidget):
    """Any number of charts, in as many columns as fit. Put it in `scrolling` if they are many."""

    def __init__(self, least_width: int = 300, least_height: int = 200) -> None:
        super().__init__()
        self.views: list[ChartView] = []
        self._least = QSize(least_width, least_height)
        self._looks, self._scale = Looks(), 1.0
        self._charts: Sequence[Chart] = ()
        self._only = ""
        self._count = 0
        self._shape = (0, 0)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(PAD + 4)

    def set_charts(self, charts: Sequence[Chart], looks: Looks | None = None) -> None:
        for _ in self.set_gradually(charts, looks):
            pass

    def set_gradually(self, charts: Sequence[Chart], looks: Looks | None = None) -> Iterator[None]:
        """As `set_charts`, but pausing after each chart."""
        self._charts, self._looks = charts, looks or self._looks
        charts = [chart for chart in charts if chart.title.startswith(self._only)] or charts
        while len(self.views) < len(charts):
            self.views.append(ChartView())
            self.views[-1].setParent(self)
            self.views[-1].set_scale(self._scale)
        self._count = len(charts)
        self._lay_out()
        for view, chart in zip(self.views, charts, strict=False):
            view.set_chart(chart, looks=self._looks)
            yield

    def show_only(self, title: str) -> None:
        """Leave out the charts whose titles do not start so, unless that is all of them."""
        if title != self._only:
            self._only = title
            self.set_charts(self._charts)

    def set_scale(self, scale: float) -> None:
        if scale == self._scale:
            return
        self._scale, self._shape = scale, (0, 0)
        for view in self.views:
            view.set_scale(scale)
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        count = self._count
        fit = int(self.width() / (self._least.width() * self._scale))
        columns = max(1, min(fit, count, 2 if count <= 4 else 3))
        if (count, columns) == self._shape:
            return
        self._shape = (count, columns)
        for index, view in enumerate(self.views):
            self._grid.removeWidget(view)
            view.setMinimumHeight(round(self._least.height() * self._scale))
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            view.setVisible(index < count)
            if index < count:
                row, column = divmod(index, columns)
                span = columns - column if index == count - 1 else 1
                self._grid.addWidget(view, row, column, 1, span)
