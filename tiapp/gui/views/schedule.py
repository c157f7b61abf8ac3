"""A picture of the regime: which boards come when, and what follows a choice on them."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, groupby, islice, repeat, starmap

from pydantic import ValidationError
from PySide6.QtCore import QPointF, QRectF, QSize, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tiapp.design import Phase, Series
from tiapp.design.boards import Boards, listed_boards, sets_in
from tiapp.design.carrying import Data, orders_in
from tiapp.design.items import series_in
from tiapp.design.series import Items, series_of
from tiapp.engine.plan import OUTCOMES, PROBE, REWARD
from tiapp.errors import UserError
from tiapp.gui.charts.legend import Legend, LegendEntry
from tiapp.gui.painting import CENTRE, RIGHT, pen, rounded, text_width, write
from tiapp.gui.theme import colours, faded
from tiapp.gui.wording import amount, phase_start, rewards
from tiapp.words import counted

_LONGEST = 160  # trials drawn for one phase
_NARROW = 44  # a column any narrower is widened when it is selected
_HEAD, _ROW, _SMALL = 20, 14, 0.85
_USUAL, _ALWAYS, _PROBE = rewards(1, 0), rewards(1, 1), "Probe"
_OTHER = "Other rewards"
_MOST_KINDS = 4  # kinds of feedback besides those three
_OTHER_ROWS = ("Other pairs", "Triads", "Pseudo-triads")


@dataclass(frozen=True)
class Slot:
    """A column of the picture."""

    name: str
    phase: Phase | None  # None while it has a problem
    series: Series  # the order in force
    note: str  # on its sessions and how it starts


def _slot(phase: Data, series: Series) -> Slot:
    sessions = counted(phase["sessions"], "session") if phase.get("sessions", 1) > 1 else ""
    parts = phase_start(phase), sessions
    note = " · ".join(part for part in parts if part and part != phase["name"])
    try:
        return Slot(phase["name"], Phase.model_validate(phase), series, note)
    except ValidationError:
        return Slot(phase["name"], None, series, note)


@lru_cache(maxsize=1024)
def opening(series: Series, phase: Phase) -> tuple[Items, ...]:
    """An example of the phase's first pass or two, for a subject who makes no errors."""
    try:
        sets = phase.sets if isinstance(phase.sets, str) else tuple(sets_in(phase.sets, series))
        weights = tuple(listed_boards(phase, series).weight.tolist()) if phase.boards else None
    except UserError:
        return ()
    in_turn = phase.until is not None and phase.until.scope == "each-set-in-turn"
    run = phase.until.of if phase.until and in_turn else phase.run
    order = "shuffled" if in_turn and phase.order == "random" else phase.order
    boards = _example_order(_nameless(series), sets, weights, order, run, 0 if in_turn else 16)
    return boards[: phase.most_counted]


@lru_cache(maxsize=4)
def _nameless(series: Series) -> Series:
    """The series by number, so that renaming an item does not miss the cache."""
    chains = tuple(" > ".join(str(series.number(n)) for n in c) for c in series.chains)
    return series_of(chains, tuple(map(str, range(len(series.names)))))


@lru_cache(maxsize=512)
def _example_order(
    series: Series,
    sets: str | tuple[Items, ...],
    weights: tuple[int, ...] | None,
    order: str,
    run: int,
    least: int,
) -> tuple[Items, ...]:
    boards = series.named_sets(sets) if isinstance(sets, str) else sets
    if weights:
        boards = list(chain.from_iterable(map(repeat, boards, weights)))
    length = min(_LONGEST, max(len(boards) * run, least))
    generator = random.Random(0)

    def passes() -> Iterator[Items]:
        while boards:
            if order == "fixed":
                yield from boards
            elif order == "random":
                yield generator.choice(boards)
            else:
                yield from generator.sample(boards, min(len(boards), length))

    return tuple(islice((each for board in passes() for each in repeat(board, run)), length))


class ScheduleView(QWidget):
    clicked = Signal(int)  # a phase

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Picture of the schedule")
        self.setToolTip("How each phase might begin, for an agent that makes no errors")
        self.setMinimumHeight(120)
        self._series: Series | None = None
        self._columns: Sequence[Slot] = ()
        self._selected = -1
        self._edges: list[float] = []

    def sizeHint(self) -> QSize:
        return QSize(480, 200)

    def show_design(self, data: Data) -> None:
        """Show a design's data, whose phases may have problems."""
        self._series = series_in(data)
        self._columns = list(map(_slot, data["phases"], orders_in(data["phases"], self._series)))
        self.update()

    def select(self, index: int) -> None:
        self._selected = index
        self.update()

    def key(self) -> dict[str, QColor]:
        """Each kind of feedback in the picture, in words, with its colour."""
        c = colours()
        kinds: dict[str, None] = {}
        for column in self._columns:
            if column.phase:
                kinds |= dict.fromkeys(_outcomes(column.series, column.phase).values())
        inks = {_USUAL: c.accent, _ALWAYS: c.palette[1], _PROBE: c.faint}
        others = [kind for kind in kinds if kind not in inks]
        if len(others) > _MOST_KINDS:
            others[_MOST_KINDS - 1 :] = [_OTHER]
        inks = {kind: ink for kind, ink in inks.items() if kind in kinds}
        inks |= zip(others, c.palette[2:], strict=False)
        return {kind: QColor(ink) for kind, ink in inks.items()}

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = sum(edge <= event.position().x() for edge in self._edges) - 1
        if 0 <= index < len(self._columns):
            self.clicked.emit(index)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (series := self._series):
            return
        openings = [opening(c.series, c.phase) if c.phase else () for c in self._columns]
        key = self.key()
        legend = Legend(starmap(LegendEntry, key.items()), self.width(), _SMALL, len(key) + 1)
        head = _HEAD + _ROW * any(column.note for column in self._columns)
        height = self.height() - head - round(legend.height) - 3
        labels, row_of = _rows(series, set().union(*openings), height // _ROW)
        left = min(110.0, max(text_width(label, _SMALL) for label in labels)) + 8
        area = QRectF(left, head, self.width() - left, height)
        premises = len(series.premises)
        bands = _bands(area, premises, len(labels) - premises)
        self._edges = self._column_edges(area)
        with QPainter(self) as painter:
            self._paint_frame(painter, area, labels, bands, premises)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (column, boards) in enumerate(zip(self._columns, openings, strict=True)):
                start, stop = self._edges[index : index + 2]
                if not (column.phase and boards):
                    blank = QRectF(start, area.top(), stop - start, height)
                    write(painter, blank, "?", colours().bad, 1.3, CENTRE, bold=True)
                    continue
                outcomes = _outcomes(column.series, column.phase)
                inset = min(4.0, (stop - start) / 8)
                room = stop - start - 2 * inset
                boards = boards[: max(1, int(room))]
                across, x = room / len(boards), start + inset
                for board, run in groupby(boards):
                    row, width = row_of[board], across * len(list(run))
                    middle, down = bands[row]
                    thick = max(3.0, min(down * 0.62, 14))
                    y = middle - thick / 2
                    ink = key.get(outcomes[board]) or key[_OTHER]
                    painter.fillRect(QRectF(x, y, max(1.5, width - 0.8), thick), ink)
                    x += width
            legend.paint(painter, QPointF(0, area.bottom() + 6))

    def _column_edges(self, area: QRectF) -> list[float]:
        count = len(self._columns)
        widths = [area.width() / count] * count
        if widths[0] < _NARROW and 0 <= self._selected < count:
            widths = [area.width() * 0.7 / (count - 1)] * count
            widths[self._selected] = area.width() * 0.3
        return list(accumulate(widths, initial=area.left()))

    def _paint_frame(
        self,
        painter: QPainter,
        area: QRectF,
        labels: Sequence[str],
        bands: Sequence[tuple[float, float]],
        premises: int,
    ) -> None:
        c = colours()
        for index, column in enumerate(self._columns):
            start, stop = self._edges[index : index + 2]
            chosen = index == self._selected
            band = QRectF(start, 0, stop - start, area.bottom())
            if chosen or index % 2 == 0:
                rounded(painter, band, 4, c.wash if chosen else c.raised)
            if band.width() >= 22:
                head = QRectF(start + 2, 0, band.width() - 4, _HEAD)
                ink = c.accent_text if chosen else c.muted
                write(painter, head, column.name, ink, _SMALL, CENTRE, bold=chosen)
                write(painter, head.translated(0, _ROW), column.note, c.muted, _SMALL, CENTRE)
        for row, (label, (y, down)) in enumerate(zip(labels, bands, strict=True)):
            every = math.ceil((_ROW - 2) / down)
            if row >= premises or (row % every == 0 and row + every // 2 < premises):
                write(painter, QRectF(0, y - 8, area.left() - 8, 16), label, c.muted, _SMALL, RIGHT)
                painter.setPen(pen(faded(c.strong, 0.45)))
                painter.drawLine(round(area.left()), round(y), round(area.right()), round(y))


@lru_cache(maxsize=1024)
def _outcomes(series: Series, phase: Phase) -> dict[Items, str]:
    """What follows a choice on each board of the phase's opening."""
    if not (shown := sorted(set(opening(series, phase)))):
        return {}
    own = [each for each in phase.boards or () if series.board(each.items) in shown]
    own = list({series.board(each.items): each for each in reversed(own)}.values())
    sets = tuple(tuple(series.names[item] for item in board) for board in shown)
    boards = listed_boards(phase.model_copy(update={"sets": sets, "boards": own}), series)
    return {board: _follows(boards, row) for row, board in enumerate(shown)}


def _follows(boards: Boards, row: int) -> str:
    outcome = OUTCOMES[boards.feedback[row]][not boards.is_premise[row]]
    if outcome == PROBE:
        return _PROBE
    chances = (1, 1) if outcome == REWARD else (boards.reward_right[row], boards.reward_wrong[row])
    return rewards(*chances) + amount(boards.amount[row])


def _rows(series: Series, shown: set[Items], room: int) -> tuple[list[str], dict[Items, int]]:
    """A row for each premise, then for each other board or, if they are too many, each kind."""
    row_of: dict[Items, int] = {tuple(sorted(p)): row for row, p in enumerate(series.premises)}
    labels = [series.label(premise) for premise in series.premises]
    others = sorted(shown - row_of.keys(), key=lambda board: (_kind(board), board))
    one_each = len(labels) + len(others) <= room
    for board in others:
        label = series.label(board) if one_each else _OTHER_ROWS[_kind(board)]
        if label != labels[-1]:
            labels.append(label)
        row_of[board] = len(labels) - 1
    return labels, row_of


def _bands(area: QRectF, premises: int, others: int) -> list[tuple[float, float]]:
    """Each row's middle and height. The premises give way when there is too little room."""
    other = max(area.height() / (premises + others), _ROW)
    heights = [(area.height() - others * other) / premises] * premises + [other] * others
    bottoms = accumulate(heights)
    return [(area.top() + b - h / 2, h) for b, h in zip(bottoms, heights, strict=True)]


def _kind(board: Items) -> int:
    return 0 if len(board) == 2 else 1 if len(set(board)) == 3 else 2
