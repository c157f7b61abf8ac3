"""Draws the charts of tiapp.charts in the window."""

from tiapp.gui.charts.grid import ChartGrid
from tiapp.gui.charts.values import LivePlot, LiveRaster
from tiapp.gui.charts.view import ChartView

__all__ = ["ChartGrid", "ChartView", "LivePlot", "LiveRaster"]
