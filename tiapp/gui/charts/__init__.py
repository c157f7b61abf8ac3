"""Draws the charts of tiapp.charts in the window."""

from tiapp.gui.charts.values import LivePlot, LiveRaster
from tiapp.gui.charts.view import ChartGrid, ChartView

__all__ = ["ChartGrid", "ChartView", "LivePlot", "LiveRaster"]
