"""The controls along the foot: play, step, speed, run until, where we are, and the timeline."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QSizePolicy, QSlider

from tiapp.design.boards import phase_boards
from tiapp.gui.painting import RIGHT, rounded, text_width, write
from tiapp.gui.state.player import SPEEDS, Player
from tiapp.gui.state.scene import Beat, Scene
from tiapp.gui.theme import GAP, PAD, colours, icon
from tiapp.gui.views.painted import SceneWidget
from tiapp.gui.views.timeline import Timeline
from tiapp.gui.widgets import Card, Label, ProgressStrip, button, menu_button, row, tool_button
from tiapp.words import counted


def phase_progress(scene: Scene) -> tuple[str, float | None]:
    """Progress through the phase or towards its criterion: in words, and as a share."""
    if scene.is_last and scene.beat == Beat.LEARN:
        return scene.run.ending[0], None
    if scene.trial >= scene.run.most_trials and not scene.run.finished:
        return "An inspection goes no further. Export runs the whole design.", None
    phase = scene.phase
    if phase is None or scene.beat < Beat.REWARD:
        return "", None
    done, count = int(scene.trial - scene.band.start), int(scene.row["progress"])
    if (until := phase.until) is None:
        limit = "" if phase.corrections else f" of {phase.trials:,}"
        stretch = "session" if phase.sessions else "phase"
        return f"{done:,}{limit} in this {stretch}", min(1.0, done / phase.trials)
    when = ", judged at the session's end" if phase.sessions else ""
    if until.scope == "every-set":
        boards = len(phase_boards(phase, scene.series).items)
        return f"{count} of {boards} boards at {until.correct} of {until.of}{when}", count / boards
    which = " on this board" if until.scope == "each-set-in-turn" else ""
    words = f"{count} right{which}; needs {until.correct} of the last {until.of}{when}"
    return words, min(1.0, count / until.correct)


class StatusView(SceneWidget):
    """The trial, its phase and the progress towards the phase's criterion."""

    def __init__(self) -> None:
        super().__init__("Trial and criterion")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, round(1.4 * self.line))

    def _place(self, scene: Scene) -> str:
        return scene.run.place(scene.trial) if scene.trial else "Before trial 1"

    def describe(self, scene: Scene) -> str:
        return f"{self._place(scene)}. {phase_progress(scene)[0]}"

    def paint(self, painter: QPainter, scene: Scene) -> None:
        c, area, place = colours(), QRectF(self.rect()), self._place(scene)
        write(painter, area, place, c.text, self.scale, bold=True)
        area.setLeft(text_width(place, self.scale, True) + self.line)
        text, share = phase_progress(scene)
        ink = c.muted
        if share is not None:
            width, height = min(5 * self.line, area.width() / 5), 6 * self.scale
            bar = QRectF(area.right() - width, area.center().y() - height / 2, width, height)
            rounded(painter, bar, height / 2, c.border)
            bar.setWidth(width * share)
            rounded(painter, bar, height / 2, c.good if share >= 1 else c.accent)
            area.setRight(bar.left() - GAP)
        elif scene.is_last:
            ink = c.good if scene.run.ending[1] else c.bad
        if area.width() > 0:
            write(painter, area, text, ink, 0.92 * self.scale, RIGHT)


class Transport(Card):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self.setAccessibleName("Playback")
        self._player = player
        self.play = button("Play", player.toggle, "primary", "play")
        self.play.setToolTip("Play or pause (Space)")
        self.play.setFixedWidth(self.fontMetrics().horizontalAdvance("Pause") + 52)
        self.buttons = {
            "reset": tool_button("reset", "Back to the start"),
            "back": tool_button("previous", "Back one trial"),
            "step": tool_button("next", "On one trial"),
            "until.phase": tool_button("forward", "To the end of the phase"),
        }
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.setAccessibleName("Speed")
        self.speed.setToolTip("Speed (+ and −)")
        self.speed.setFixedWidth(96)
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.valueChanged.connect(self._set_speed)
        self.rate = Label(role="small")
        self.rate.setFixedWidth(self.rate.fontMetrics().horizontalAdvance("10,000 trials/s") + 4)
        self.until = menu_button("Run until")
        self.status = StatusView()
        self.progress = ProgressStrip(player.seek_task)
        self.timeline = Timeline()
        self.timeline.valueChanged.connect(player.go_to)
        reset, back, step, onward = self.buttons.values()
        buttons = row(reset, back, self.play, step, onward, gap=3)
        controls = row(buttons, row(self.speed, self.rate), self.until, self.status, gap=PAD + 2)
        controls.addWidget(self.progress, 1)
        self.timeline_row = row(self.timeline)
        self.body.addLayout(self.timeline_row)
        self.body.addLayout(controls)
        self.body.setContentsMargins(PAD, GAP - 2, PAD, GAP)
        self.body.setSpacing(GAP - 2)
        player.state_changed.connect(self._show_state)
        player.scenes_changed.connect(self._show_scenes)
        self._show_state()

    def attach(self, actions: Mapping[str, QAction]) -> None:
        """Make the buttons trigger the same actions as the menus and keys."""
        for name, each in self.buttons.items():
            each.setDefaultAction(actions[name])
            each.setIconSize(QSize(20, 20))
        self.until.menu().addActions(
            [a for name, a in actions.items() if name.startswith("until.")]
        )

    def _set_speed(self, index: int) -> None:
        self._player.set_speed(SPEEDS[index])

    def _show_state(self) -> None:
        playing, speed = self._player.playing, self._player.speed
        self.play.setText("Pause" if playing else "Play")
        self.play.setAccessibleName(self.play.text())
        self.play.setIcon(icon("pause" if playing else "play", "#ffffff", spaced=True))
        with QSignalBlocker(self.speed):
            self.speed.setValue(sum(each < speed for each in SPEEDS))
        self.rate.setText("Full speed" if speed == SPEEDS[-1] else f"{counted(speed, 'trial')}/s")

    def _show_scenes(self) -> None:
        scenes = self._player.scenes
        self.timeline.show_scenes(scenes)
        if scenes:
            self.status.show_scene(max(scenes, key=lambda scene: scene.trial))
