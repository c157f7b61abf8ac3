"""Places each panel's axes in its cell, with room for the labels round it. Lengths are in pixels.

matplotlib's constrained layout would do this, but its solver's result depends on memory addresses,
and it can abort the process.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxBase, ScaledTranslation

from tiapp.errors import UserError

_PAD = (0.06, 0.03)  # inches kept clear inside a cell, across and down
_SLACK = 0.01  # inches of that which a label may take
_LEAST = 0.1  # inches, of each side of the axes
_BAR_GAP = 0.1  # inches before a colour bar
_MOST_SHARED = 0.2  # of a cell, that a panel gives up to line up with its neighbours
_MOST_PASSES = 20


def no_room() -> UserError:
    return UserError("The figure has no room for its plots. Enlarge it, or use a smaller font.")


def add_axes(figure: Figure, cell: Bbox) -> Axes:
    """Axes of about the size that they will have, since drawing wraps words to fit them."""
    return figure.add_axes(_as_shares(cell.expanded(0.775, 0.77), figure).bounds)


def place(figure: Figure, panels: Sequence[Axes], cells: Sequence[Bbox]) -> None:
    """Make each of the drawn panels as large as its cell allows."""
    renderer = RendererAgg(1, 1, figure.dpi)
    rooms = [cell.padded(*(-figure.dpi * pad for pad in _PAD)) for cell in cells]
    for axes in panels:
        _move(axes, axes.get_position(original=True).transformed(figure.transFigure))
    margins = np.zeros((len(panels), 4))
    for _ in range(_MOST_PASSES):  # moving the axes changes its ticks, and what they overhang
        needed = np.array([_margins(axes, renderer) for axes in panels])
        if margins.any() and (needed - margins).max() < _SLACK * figure.dpi:
            break
        margins = _lined_up(np.maximum(margins, needed), panels, cells)
        for axes, room, margin in zip(panels, rooms, margins, strict=True):
            box = Bbox.from_extents(*(room.extents + margin * (1, 1, -1, -1)))
            if min(box.size) < _LEAST * figure.dpi:
                raise no_room()
            _move(axes, box)
    else:
        raise no_room()
    for axes, room in zip(panels, rooms, strict=True):
        _place_labels(axes, room, renderer)


def fit_across(words: Text | Legend, cell: BboxBase) -> None:
    """Shrink words that were wrapped by their count of letters, if those letters are wide."""
    renderer = RendererAgg(1, 1, words.figure.dpi)
    texts = words.get_texts() if isinstance(words, Legend) else [words]
    for _ in range(_MOST_PASSES):
        box = words.get_window_extent(renderer)
        if cell.x0 <= box.x0 and box.x1 <= cell.x1:
            return
        for text in texts:
            text.set_fontsize(0.96 * float(text.get_fontsize()))


def _as_shares(box: Bbox, figure: Figure | SubFigure) -> Bbox:
    return box.transformed(figure.transFigure.inverted())


def _colour_bars(axes: Axes) -> list[Axes]:
    return [image.colorbar.ax for image in axes.images if image.colorbar]


def _move(axes: Axes, box: Bbox) -> None:
    axes.set_position(_as_shares(box, axes.figure))
    for bar in _colour_bars(axes):  # which narrows itself to suit its height
        beside = box.translated(box.width + _BAR_GAP * axes.figure.dpi, 0)
        bar.set_position(_as_shares(beside, axes.figure))


def _margins(axes: Axes, renderer: RendererAgg) -> np.ndarray:
    """How far the labels reach to the left, below, to the right and above.

    The lengths of the title and of the axes' labels do not count: `_place_labels` fits those.
    """
    boxes = (
        each.get_tightbbox(renderer, for_layout_only=True) for each in (axes, *_colour_bars(axes))
    )
    whole = Bbox.union([box for box in boxes if box])
    return np.ravel((whole.get_points() - axes.bbox.get_points()) * [[-1], [1]])


def _lined_up(margins: np.ndarray, panels: Sequence[Axes], cells: Sequence[Bbox]) -> np.ndarray:
    """The margins, widened so that a column shares its sides, and a row its top and bottom."""
    margins, edges = margins.copy(), np.array([cell.extents for cell in cells])
    framed = np.array([axes.axison for axes in panels])
    for side in range(4):
        most = _MOST_SHARED * cells[0].size[side % 2]
        for edge in np.unique(edges[framed, side]):
            peers = framed & (edges[:, side] == edge)
            peers &= margins[:, side] <= margins[peers, side].min() + most
            margins[peers, side] = margins[peers, side].max()
    return margins


def _place_labels(axes: Axes, room: Bbox, renderer: RendererAgg) -> None:
    """Raise the title level with its neighbours', and keep the long labels inside the room."""
    texts = (child for child in axes.get_children() if isinstance(child, Text))
    for title in (text for text in texts if text not in axes.texts and text.get_text()):
        _keep_inside(title, 0, room, renderer)
        _shift(title, 1, room.y1 - title.get_window_extent(renderer).y1)
    _keep_inside(axes.xaxis.label, 0, room, renderer)
    for each in (axes, *_colour_bars(axes)):
        _keep_inside(each.yaxis.label, 1, room, renderer)


def _keep_inside(text: Text, along: int, room: Bbox, renderer: RendererAgg) -> None:
    """Slide the text along x (0) or y (1) into the room, and shrink it if it is too long."""
    if (length := text.get_window_extent(renderer).size[along]) > room.size[along]:
        text.set_fontsize(0.97 * float(text.get_fontsize()) * room.size[along] / length)
    before, after = (room.get_points() - text.get_window_extent(renderer).get_points())[:, along]
    _shift(text, along, max(before, min(after, 0)))


def _shift(text: Text, along: int, distance: float) -> None:
    figure = text.figure
    across, up = np.eye(2)[along] * distance / figure.dpi
    text.set_transform(text.get_transform() + ScaledTranslation(across, up, figure.dpi_scale_trans))
