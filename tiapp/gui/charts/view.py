"""The widget that shows a chart, and copies or saves it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QWidget

from tiapp.charts import Chart, Heat, Raster
from tiapp.charts.summary import summary
from tiapp.gui import dialogs
from tiapp.gui.charts.figure_dialog import FigureDialog
from tiapp.gui.charts.loading import canvas_class, charts_are_loaded, load_charts
from tiapp.gui.charts.values import LivePlot
from tiapp.gui.looks import Looks
from tiapp.gui.steps import StepRunner
from tiapp.gui.tasks import TaskRunner
from tiapp.gui.theme import PAD, colours, font, theme
from tiapp.gui.widgets import tool_button

_SUMMARY_MS = 300  # a chart that is playing is put into words no more often than this
_PICTURE_ZOOM = 3  # pixels in a copied picture for each on the screen


class ChartView(QWidget):
    """Draws any chart, on a card's background. `set_chart` is cheap enough to call every frame."""

    cell_clicked = Signal(int, int)  # the row and column of a heat map

    def __init__(self, chart: Chart | None = None, looks: Looks | None = None) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.canvas: Any = None
        self.looks = looks or Looks()
        self._scale = 1.0
        self._message = ""
        self._by_onset = False
        self._summarised: Chart | None = None
        self._summary_timer = QTimer(self, singleShot=True, interval=_SUMMARY_MS)
        self._summary_timer.timeout.connect(self._summarise)
        self._saver, self._loader = TaskRunner(self), StepRunner(self)
        self._colours = colours()  # those that the canvas was drawn in
        self.menu_button = tool_button("more", "Copy or save this chart")
        self.menu_button.setParent(self)
        self.menu_button.setFixedSize(26, 20)
        self.menu_button.clicked.connect(self._show_menu)
        self.setMinimumSize(140, 90)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        theme().changed.connect(self._follow_theme)
        self.set_chart(chart)

    def set_chart(self, chart: Chart | None, message: str = "", looks: Looks | None = None) -> None:
        """Show `chart`, or `message` in its place. `looks` are for traces that name an item."""
        self.chart, self._message, self.looks = chart, message, looks or self.looks
        self.menu_button.setVisible(chart is not None)
        self.setAccessibleName(chart.title if chart else message or "Chart")
        if not self._summary_timer.isActive():
            self._summarise()
        if chart is not None and charts_are_loaded():
            self._make_canvas()
            return
        if self.canvas:
            self.canvas.hide()
        self.update()

    def _summarise(self) -> None:
        chart = self.chart
        if chart is not self._summarised:
            self._summarised = chart
            self.setAccessibleDescription(summary(_as_shown(chart)) if chart else "")
            if self.canvas:
                self.canvas.setAccessibleDescription(self.accessibleDescription())
            self._summary_timer.start()

    def places(self, name: str) -> list[Any]:
        """Where the parts of the chart with this name are drawn."""
        return self.canvas.places(name) if self.canvas and self.chart else []

    def _load(self) -> Iterator[None]:
        yield from load_charts()
        self._make_canvas()

    def _make_canvas(self) -> None:
        if self.chart is None:
            return
        kind = canvas_class(self.chart)
        if type(self.canvas) is not kind:
            if self.canvas:
                self.canvas.hide()
                self.canvas.deleteLater()
            self.canvas = kind(self)
            self.canvas.setGeometry(self.rect())
            self.canvas.lower()
            self.canvas.setAccessibleDescription(self.accessibleDescription())
            if isinstance(self.chart, Heat):
                self.canvas.cell_clicked.connect(self.cell_clicked)
        self.redraw()

    def set_scale(self, scale: float) -> None:
        """Enlarge type and thicken lines."""
        self._scale = scale
        self.redraw()

    def set_by_onset(self, on: bool) -> None:
        """Sort a raster's neurons by when they first fire."""
        if on != self._by_onset:
            self._by_onset = on
            self.redraw()

    def _follow_theme(self) -> None:
        if self.isVisible() and self._colours is not colours():
            self.redraw()

    def redraw(self) -> None:
        self._colours = colours()
        if self.canvas and self.chart:
            self.canvas.looks, self.canvas.zoom = self.looks, self._scale
            if isinstance(self.chart, Raster):
                self.canvas.by_onset = self._by_onset
            self.canvas.setAccessibleName(self.accessibleName())
            self.canvas.draw(self.chart)
            self.canvas.show()

    def image(self) -> QImage:
        image = QImage(self._page().size() * _PICTURE_ZOOM, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PICTURE_ZOOM)
        with QPainter(image) as painter:
            self.paint_page(painter)
        return image

    def copy(self) -> None:
        QApplication.clipboard().setImage(self.image())

    def _page(self) -> QRect:
        return self.rect().adjusted(0, 0, 2 * PAD, 2 * PAD)

    def paint_page(self, painter: QPainter) -> None:
        self._make_canvas()
        self.canvas.resize(self.size())
        painter.fillRect(self._page(), colours().surface)
        painter.translate(PAD, PAD)
        self.canvas.export(painter)

    def menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if self.canvas and isinstance(self.chart, Raster):
            onset = menu.addAction("Sort neurons by onset")
            onset.setCheckable(True)
            onset.setChecked(self._by_onset)
            onset.toggled.connect(self.set_by_onset)
            menu.addAction("Zoom in", self.canvas.zoom_in)
            menu.addAction("Show every neuron", self.canvas.show_all)
            menu.addSeparator()
        menu.addAction("Copy picture", self.copy)
        menu.addAction("Save a figure…", self._save_figure)
        menu.addAction("Save numbers as CSV…", self._save_numbers)
        return menu

    def _show_menu(self) -> None:
        self.menu().popup(self.mapToGlobal(self.menu_button.geometry().bottomLeft()))

    def _save_figure(self) -> None:
        """The other charts in view are offered as further panels."""
        views = [v for v in self.window().findChildren(ChartView) if v.isVisible() and v.chart]
        views.sort(key=lambda view: view.mapToGlobal(QPoint()).toTuple()[::-1])
        if self in views:
            charts = [_as_shown(view.chart) for view in views if view.chart]
            FigureDialog(self.window(), charts, views.index(self), self.looks.on_paper()).open()

    def _save_numbers(self) -> None:
        if chart := self.chart:
            name = dialogs.file_name(chart.title, ".csv")
            if path := dialogs.ask_save_path(self, "Save the numbers", name, "CSV (*.csv)"):
                self._saver.start(lambda job: _write_numbers(chart, path))

    def sizeHint(self) -> QSize:
        return QSize(420, 280)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.chart:
            self.menu().popup(event.globalPos())

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_theme()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.menu_button.move(self.width() - self.menu_button.width(), 0)
        if self.canvas:
            self.canvas.setGeometry(self.rect())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.chart is None:
            with QPainter(self) as painter:
                painter.setFont(font(self._scale))
                painter.setPen(colours().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self._message)
        elif self.canvas is None and not self._loader.busy:
            self._loader.start(self._load())


def _meanings(chart: Chart) -> dict[str, str]:
    """Columns that say what the chart's numbers are, as its axes do."""
    keys = ("x_label", "y_label", "value_label")
    return {key: getattr(chart, key) for key in keys if hasattr(chart, key)}


def _as_shown(chart: Chart) -> Chart:
    return chart.so_far() if isinstance(chart, LivePlot) else chart


def _write_numbers(chart: Chart, path: Path) -> None:
    import pandas as pd  # slow to import

    from tiapp.data.writing import write_table

    write_table(pd.DataFrame(chart.table() | _meanings(chart)), path)
