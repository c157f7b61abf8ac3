"""Charts laid out as a figure of a given size, and saved. matplotlib needs no display."""

import io
import math
import os
import textwrap
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from tiapp import limits
from tiapp.charts import Chart, Plot, Range
from tiapp.charts.drawing import (
    SMALL,
    Inks,
    Legend,
    column_names,
    draw,
    letters,
    name_columns,
    small,
)
from tiapp.charts.placing import add_axes, fit_across, no_room, place
from tiapp.errors import UserError
from tiapp.files import replacing

_MM = 25.4  # in an inch
_DPI = 300
_FONT_SIZE = 9.0
_SHAPE = 0.6  # a panel's height over its width, unless the figure's height is given
_NARROWEST = 18  # a panel's width over the font's size
# Each format without its date, so that the same chart gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "png": {},
    "pdf": {"CreationDate": None},
}
_drawing = threading.Lock()  # matplotlib's settings are shared by all threads


@dataclass(frozen=True)
class FigureOptions:
    """How a figure is drawn. `save_figure` describes each."""

    width: float | None = None
    height: float | None = None
    font_size: float = _FONT_SIZE
    title: str | None = None
    x_range: Range | None = None
    y_range: Range | None = None
    greyscale: bool = False
    columns: int | None = None
    notes: bool = True
    item_colours: Mapping[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, value, (least, most), unit in (
            ("width", self.width, limits.FIGURE_MM, " mm"),
            ("height", self.height, limits.FIGURE_MM, " mm"),
            ("font size", self.font_size, limits.FIGURE_FONT, " points"),
            ("number of columns", self.columns, (1, limits.PANELS), ""),
        ):
            if value is not None and not least <= value <= most:
                raise UserError(f"The {name} must be from {least} to {most}{unit}, not {value:g}.")
        for axis, span in (("x", self.x_range), ("y", self.y_range)):
            if span and not (len(span) == 2 and -math.inf < span[0] < span[1] < math.inf):
                raise UserError(f"The {axis} range must be two numbers, the lower first.")


def save_figure(
    charts: Chart | Sequence[Chart],
    path: str | os.PathLike[str],
    *,
    width: float | None = None,
    height: float | None = None,
    font_size: float = _FONT_SIZE,
    title: str | None = None,
    x_range: Range | None = None,
    y_range: Range | None = None,
    greyscale: bool = False,
    columns: int | None = None,
    notes: bool = True,
) -> None:
    """Save one chart, or several as lettered panels, on a white ground.

    Args:
        charts: A chart, or a list of them.
        path: The file, whose name ends in .pdf, .svg or .png.
        width, height: The size in mm. The width is 140 for one column of panels and 180 for more,
            and the height is whatever suits them.
        font_size: In points.
        title: Replaces a lone chart's title, or stands above several. "" leaves it out.
        x_range, y_range: The lowest and highest value on that axis, in each plot that has numbers
            along it.
        greyscale: Tell traces apart by grey, dashes and hatching.
        columns: How many panels stand side by side.
        notes: Write each chart's note beneath it.
    """
    options = FigureOptions(
        width, height, font_size, title, x_range, y_range, greyscale, columns, notes
    )
    write_figure(charts if isinstance(charts, Sequence) else [charts], Path(path), options)


def figure_format(path: Path) -> str:
    if (kind := path.suffix.lower()[1:]) not in _METADATA:
        raise UserError(f"Cannot save a chart as {path}. End the name in .svg, .png or .pdf.")
    return kind


def write_figure(charts: Sequence[Chart], path: Path, options: FigureOptions) -> None:
    contents = render(charts, figure_format(path), options)
    with replacing(path) as scratch:
        scratch.write_bytes(contents)


def svg(chart: Chart) -> str:
    """The chart as an <svg> element."""
    return "<svg" + render([chart], "svg", FigureOptions()).decode().partition("<svg")[2]


def bare_svg(chart: Chart) -> str:
    """As `svg`, for a page that sets the title and the note as text of its own."""
    return svg(replace(chart, title="", note=""))


def render(charts: Sequence[Chart], kind: str, options: FigureOptions, dpi: float = _DPI) -> bytes:
    """The figure as the bytes of a file of this `kind`."""
    inks, buffer = Inks(options.greyscale, options.item_colours), io.BytesIO()
    style = inks.style(options.font_size) | {"font.family": _fonts()}
    with _drawing, rc_context(style):
        _fill(figure := Figure(dpi=dpi), charts, options, inks)
        figure.savefig(buffer, format=kind, metadata=_METADATA[kind])
    return buffer.getvalue()


def plot(chart: Chart, axes: Axes | None) -> Axes:
    """Draw the chart on these axes, or on a new figure of pyplot's."""
    with _drawing, rc_context((inks := Inks()).style(_FONT_SIZE)):
        if axes is None:
            from matplotlib import pyplot  # which chooses a display

            return _fill(pyplot.figure(), [chart], FigureOptions(), inks)[0]
        if legend := draw(axes, chart, inks, chart.title):
            axes.legend(*zip(*legend, strict=True))
        return axes


@cache
def _fonts() -> list[str]:
    """matplotlib's own font, then this computer's for the scripts that it lacks."""
    wanted = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")
    present = font_manager.get_font_names()
    return ["sans-serif", *(name for name in wanted if name in present)]


def _panels(charts: Sequence[Chart], options: FigureOptions) -> list[Chart]:
    """The charts with the figure's title, ranges and choice of notes."""
    if not 1 <= len(charts) <= limits.PANELS:
        raise UserError(f"A figure has from 1 to {limits.PANELS} charts, not {len(charts)}.")
    plots = [chart for chart in charts if isinstance(chart, Plot)]
    if options.y_range and not plots:
        raise UserError("No chart here has numbers up its y axis, so it cannot take a range.")
    if options.x_range and all(each.categories for each in plots):
        raise UserError("No chart here has numbers along its x axis, so it cannot take a range.")
    panels = []
    for chart in charts:
        keys: dict[str, Any] = {} if options.notes else {"note": ""}
        if isinstance(chart, Plot):
            keys["x_range"] = options.x_range or chart.x_range
            keys["y_range"] = options.y_range or chart.y_range
        panels.append(replace(chart, **keys))
    return panels


def _fill(
    figure: Figure, charts: Sequence[Chart], options: FigureOptions, inks: Inks
) -> list[Axes]:
    """Size the figure, and draw each chart with its legend and note beneath it."""
    charts = _panels(charts, options)
    columns = min(options.columns or _usual_columns(len(charts), options), len(charts))
    width = (options.width or (140 if columns == 1 else 180)) / _MM
    feet = [_Foot(chart, inks, width / columns, options.font_size) for chart in charts]
    rows = [feet[start : start + columns] for start in range(0, len(feet), columns)]
    below = [max(foot.height for foot in row) for row in rows]
    heading = textwrap.wrap(options.title or "", letters(width, 1.4)) if len(charts) > 1 else []
    above = 1.8 * options.font_size / 72 * len(heading)
    tall = max(_SHAPE * width / columns, 17 * options.font_size / 72)
    if options.height:
        tall = (options.height / _MM - above - sum(below)) / len(rows)
    if min(tall, width / columns) < 7 * options.font_size / 72:
        raise no_room()
    height = above + len(rows) * tall + sum(below)
    figure.set_size_inches(width, height)
    style: Any = {"ha": "center", "va": "top", "size": "large", "weight": "bold"}
    fit_across(figure.text(0.5, 0.995, "\n".join(heading), **style), figure.bbox)
    drawn, cells = [], []
    for index, (chart, foot) in enumerate(zip(charts, feet, strict=True)):
        row, column = divmod(index, columns)
        bottom = height - above - (row + 1) * tall - sum(below[:row])
        inches = Bbox.from_bounds(column * width / columns, bottom, width / columns, tall)
        cells.append(cell := inches.transformed(figure.dpi_scale_trans))
        drawn.append(axes := add_axes(figure, cell))
        title = chart.title if len(charts) > 1 or options.title is None else options.title
        letter = f"{ascii_uppercase[index]}   " if len(charts) > 1 else ""
        foot.draw(figure, draw(axes, chart, inks, letter + title), cell)
    _place_panels(figure, charts, drawn, cells)
    return drawn


def _place_panels(
    figure: Figure, charts: Sequence[Chart], drawn: list[Axes], cells: list[Bbox]
) -> None:
    """Place the axes. One that comes out narrower than it was drawn has its names set again."""
    widths = [axes.bbox.width for axes in drawn]
    place(figure, drawn, cells)
    crowded = [
        (axes, names)
        for chart, axes, width in zip(charts, drawn, widths, strict=True)
        if axes.bbox.width < 0.95 * width and (names := column_names(chart))
    ]
    for axes, names in crowded:
        name_columns(axes, names)
    if crowded:
        place(figure, drawn, cells)


def _usual_columns(panels: int, options: FigureOptions) -> int:
    """A grid that is nearly square, unless the figure is narrow and may grow taller instead."""
    square = math.ceil(math.sqrt(panels))
    if options.height or not options.width:
        return square
    return max(1, min(square, int(options.width / _MM * 72 / options.font_size / _NARROWEST)))


class _Foot:
    """The legend and the note beneath a chart, measured in inches before they are drawn."""

    def __init__(self, chart: Chart, inks: Inks, width: float, font_size: float) -> None:
        names = [name for _, name in draw(Figure().subplots(), chart, inks, "")]
        room, line = letters(width, 1.06), font_size / 72
        self._names = [textwrap.fill(name, max(4, room - 7)) for name in names]
        self._columns = max(1, room // max((len(name) + 6 for name in names), default=1))
        lines = sum(1 + name.count("\n") for name in self._names)
        self._legend = line * (0.6 + 1.6 * math.ceil(lines / self._columns)) if names else 0.0
        self._note = textwrap.wrap(chart.note, letters(width - 0.1, 1.06 * SMALL))
        self.height = self._legend + line * (
            1.22 * SMALL * len(self._note) + 0.5 * bool(self._note)
        )

    def draw(self, figure: Figure, legend: Legend, cell: Bbox) -> None:
        """Draw them beneath the cell, which is in pixels."""
        left, top, width, _ = cell.transformed(figure.transFigure.inverted()).bounds
        if legend:
            box = figure.legend(
                [artist for artist, _ in legend],
                self._names,
                loc="upper center",
                bbox_to_anchor=(left + width / 2, top),
                ncols=self._columns,
                borderaxespad=0,
            )
            fit_across(box, cell)
        if self._note:
            top -= self._legend / figure.get_figheight()
            note = "\n".join(self._note)
            fit_across(figure.text(left + 0.015 * width, top, note, **small("left", "top")), cell)
