"""Neutral pictures: patterns with equal ink, no letters and no natural order."""

import numpy as np
from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from tiapp.design import Design, Look, changed
from tiapp.gui.theme import LIGHT

_SIDE, _CELL = 5, 48
_INKED = 13  # of the 25 cells
_LEAST_DIFFERENCE = 6  # cells, between any two patterns


def patterns(count: int, random: np.random.Generator) -> list[np.ndarray]:
    """Grids with mirror symmetry, which makes them easier to remember."""
    found: list[np.ndarray] = []
    least = _LEAST_DIFFERENCE if count > 10 else _LEAST_DIFFERENCE + 4
    while len(found) < count:
        for half in random.random((2000, _SIDE, 3)) < 0.5:
            grid = half[:, [0, 1, 2, 1, 0]]
            if grid.sum() == _INKED and all((grid != other).sum() >= least for other in found):
                found.append(grid)
                if len(found) == count:
                    break
        least -= 2
    return found


def disguised(design: Design, seed: int) -> Design:
    """`design` for one person: a schedule and pictures of their own, and no interventions."""
    random, names = np.random.default_rng(seed), design.series.names
    colours = random.permutation(np.resize(LIGHT.palette, len(names))).tolist()
    looks = {
        name: Look(colour=colour, picture=_picture(grid, colour))
        for name, grid, colour in zip(names, patterns(len(names), random), colours, strict=True)
    }
    return changed(
        design,
        looks=looks,
        shuffle_looks=False,
        cohort={"seed": seed},
        interventions=[],
        inspection=None,
    )


def _picture(grid: np.ndarray, colour: str) -> str:
    side = (_SIDE + 2) * _CELL
    image = QImage(side, side, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(QRectF(0, 0, side, side), _CELL, _CELL)
        for row, column in (np.argwhere(grid) + 1).tolist():
            painter.fillRect(column * _CELL, row * _CELL, _CELL, _CELL, Qt.GlobalColor.white)
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().toBase64().data()).decode()
