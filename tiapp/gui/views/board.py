"""The board as the subject saw it."""

import math

from PySide6.QtCore import QMarginsF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter

from tiapp.gui.painting import CENTRE, pen, rounded, text_width, write
from tiapp.gui.state.scene import Beat, Scene
from tiapp.gui.theme import colours, faded
from tiapp.gui.views.painted import SceneWidget
from tiapp.words import board_label


def outcome(scene: Scene) -> tuple[str, str]:
    """The trial's outcome in a few words, and their colour. The model's own choice is judged."""
    moment, c = scene.moment, colours()
    feedback = {True: "rewarded", False: "no reward", None: "no feedback"}[moment.rewarded]
    if moment.rewarded and moment.amount != 1:
        feedback = f"reward of {moment.amount:,g}"
    if moment.answer is None:
        return feedback.capitalize(), c.muted
    joint = "; forced, " if _overruled(scene) else ", "
    if scene.run.wrong[scene.trial - 1]:
        return f"✕ Wrong{joint}{feedback}", c.bad
    return f"✓ Right{joint}{feedback}", c.good


def _overruled(scene: Scene) -> bool:
    return scene.moment.overruled and not scene.run.replayed


class BoardView(SceneWidget):
    """The items where they stood: which was attended, which was taken, and what came of it."""

    def __init__(self) -> None:
        super().__init__("The board")
        self._places: dict[str, QRectF] = {}  # of each item, as it was last painted

    def places(self, name: str) -> list[QRectF]:
        """Where an item is drawn, if it is on the board."""
        return [self._places[name]] if name in self._places else []

    def sizeHint(self) -> QSize:
        return QSize(260, 200) * self.scale

    def minimumSizeHint(self) -> QSize:
        return QSize(190, 140) * self.scale

    def describe(self, scene: Scene) -> str:
        moment = scene.moment
        if not moment.board:
            return "No trial yet."
        names = board_label(moment.names, moment.board)
        return f"{names}. Took {moment.name_at(moment.position)}. {outcome(scene)[0]}."

    def paint(self, painter: QPainter, scene: Scene) -> None:
        tray, self._places = QRectF(self.rect()), {}
        rounded(painter, tray, 10 * self.scale, colours().raised)
        tray.adjust(*(self.scale * each for each in (6, 8, -6, -8)))
        foot = QRectF(tray.left(), tray.bottom() - 1.5 * self.line, tray.width(), 1.5 * self.line)
        tray.setBottom(foot.top() - 2)
        board = scene.moment.board
        if not board:
            self._paint_series(painter, scene, tray)
            write(painter, foot, "No trial yet", colours().muted, self.scale, CENTRE)
            return
        fills = self.scale > 1.5  # on a projector, a pair takes all the room that there is
        width = tray.width() / max(len(board), 2 if fills else 2.5)
        left = tray.center().x() - width * len(board) / 2
        for position in range(len(board)):
            place = QRectF(left + position * width, tray.top(), width, tray.height())
            self._paint_item(painter, scene, position, place, width if fills else tray.width() / 3)
        if scene.beat >= Beat.REWARD:
            text, colour = outcome(scene)
            self._paint_chip(painter, foot, text, colour, faded(colour, 0.13), self.scale)

    def _paint_item(
        self, painter: QPainter, scene: Scene, position: int, place: QRectF, room: float
    ) -> None:
        moment, looks, explanation, c = scene.moment, scene.run.looks, scene.explanation, colours()
        item, line, small = moment.board[position], self.line, 0.88 * self.scale
        captions = []
        if not all(looks.shows_name(each) for each in moment.board):
            captions.append((moment.names[item], c.text, True))
        if len(expected := scene.run.expected):
            chance = expected[scene.trial - 1, position]
            word = "expected" if scene.run.replayed else "chance"
            text = f"{chance:.0%} {word}" if room > 6 * line * 0.88 else f"{chance:.0%}"
            captions.append((text if scene.beat >= Beat.ACT else "", c.muted, False))
        spare = place.height() - (2.5 + len(captions)) * line
        size = max(line, min(room, spare))
        top = place.top() + max(0.0, spare - size) / 2
        frame = QRectF(place.center().x() - size / 2 + 2, top + 1.3 * line, size - 4, size - 4)
        self._places[moment.names[item]] = frame - QMarginsF(1, 1, 1, 1) * size * 0.08
        taken = scene.beat >= Beat.ACT and position == moment.position
        attended = (
            explanation is not None
            and scene.beat >= Beat.ATTEND
            and position == explanation.attended
        )
        if taken:
            rounded(painter, frame, size / 6, c.surface, pen(c.strong))
        if attended and explanation:
            rounded(painter, frame, size / 6, None, pen(c.accent, 2 * self.scale))
            text = (
                explanation.action if explanation.action and scene.beat >= Beat.ACT else "attended"
            )
            above = QRectF(place.left(), top, place.width(), 1.15 * line)
            self._paint_chip(painter, above, text.capitalize(), c.on_accent, c.accent, small)
        inset = size * 0.13
        painter.setOpacity(0.68 if scene.beat >= Beat.ACT and not taken else 1)
        looks.paint_token(painter, frame.adjusted(inset, inset, -inset, -inset), item)
        painter.setOpacity(1)
        below = QRectF(place.left(), frame.bottom() + 3, place.width(), line)
        verb = "Chosen" if scene.run.replayed else "Forced" if scene.row["forced"] else "Taken"
        own = scene.beat >= Beat.ACT and _overruled(scene) and position == moment.intended
        mark = f"▲ {verb}" if taken else "△ Its choice" if own else ""
        for text, colour, bold in (*captions, (mark, c.text, True)):
            write(painter, below, text, colour, small, CENTRE, bold)
            below.translate(0, line)

    def _paint_chip(
        self, painter: QPainter, place: QRectF, text: str, ink: str, fill: QColor | str, size: float
    ) -> None:
        width = min(text_width(text, size, True) + place.height(), self.width())
        chip = QRectF(place.center().x() - width / 2, place.top(), width, place.height())
        rounded(painter, chip, place.height() / 2, fill)
        write(painter, chip, text, ink, size, CENTRE, bold=True)

    def _paint_series(self, painter: QPainter, scene: Scene, tray: QRectF) -> None:
        """Before the first trial: every item, in as large a grid as fits."""
        looks, count = scene.run.looks, len(scene.run.names)
        label = 0 if all(map(looks.shows_name, range(count))) or count > 12 else self.line

        def side(rows: int) -> float:
            fitted = min(tray.width() / math.ceil(count / rows), tray.height() / rows - label)
            return min(fitted, 48 * self.scale)

        rows = max(range(1, 9), key=lambda rows: side(rows) - 4 * rows)
        size, columns = side(rows), math.ceil(count / rows)
        width = tray.width() / columns if label else size
        for item in range(count):
            row, column = divmod(item, columns)
            across = min(columns, count - row * columns)
            x = tray.center().x() + (column - across / 2) * width
            y = tray.center().y() + (row - rows / 2) * (size + label)
            token = QRectF(x, y + size * 0.07, width, size * 0.86)
            looks.paint_token(painter, token, item, named=size > 24)
            if label:
                place = QRectF(x + 2, y + size, width - 4, label)
                write(painter, place, looks.names[item], colours().text, self.scale * 0.88, CENTRE)
