"""The canvases, which are imported after the first paint because pyqtgraph is slow to import."""

import sys
from collections.abc import Iterator
from importlib import import_module

from tiapp.charts import Chart, Diagram, Heat, Plot, Raster
from tiapp.gui.charts.values import LivePlot

_CLASSES_A_STEP = 100


def charts_are_loaded() -> bool:
    return "pyqtgraph" in sys.modules


def load_charts() -> Iterator[None]:
    """Import pyqtgraph in steps.

    Half of its time goes on naming every class of Qt's, which makes PySide build them all. That
    is not safe on another thread, so it is done here first.
    """
    if charts_are_loaded():
        return
    for name in ("QtCore", "QtGui", "QtWidgets"):
        module = import_module(f"PySide6.{name}")
        for count, each in enumerate(dir(module), 1):
            getattr(module, each)
            if count % _CLASSES_A_STEP == 0:
                yield
    for name in ("PySide6.QtOpenGLWidgets", "numpy.ma", "pyqtgraph"):
        yield
        import_module(name)
    yield


def canvas_class(chart: Chart) -> type:
    from tiapp.gui.charts.diagram import DiagramCanvas
    from tiapp.gui.charts.heat import HeatCanvas
    from tiapp.gui.charts.live import LiveCanvas
    from tiapp.gui.charts.plot import PlotCanvas
    from tiapp.gui.charts.raster import RasterCanvas

    canvases = {
        LivePlot: LiveCanvas,
        Plot: PlotCanvas,
        Heat: HeatCanvas,
        Raster: RasterCanvas,
        Diagram: DiagramCanvas,
    }
    return next(canvas for value, canvas in canvases.items() if isinstance(chart, value))
