"""Charts as plain values. The window draws them with pyqtgraph, and `figure` with matplotlib."""

from tiapp.charts.networks import Diagram, Raster, Synapse
from tiapp.charts.plots import (
    Band,
    Heat,
    Marks,
    Plot,
    Range,
    Style,
    Table,
    Trace,
    extent,
    parse_range,
)

Chart = Plot | Heat | Raster | Diagram
