"""A trial told in five beats: see, attend, act, reward, learn."""

from dataclasses import replace

from PySide6.QtCore import QObject

from tiapp.gui.state.player import Player
from tiapp.gui.state.scene import Beat, Scene
from tiapp.words import listed


class Beats(QObject):
    """Moves a player beat by beat. Once anything else moves it, trials are told whole again."""

    def __init__(self, player: Player, parent: QObject) -> None:
        super().__init__(parent)
        self._player = player
        self._trial = 0  # the one being told
        player.scenes_changed.connect(self._notice_move)

    def begin(self, trial: int, beat: Beat = Beat.SEE) -> None:
        """Have `trial` told only so far, when the player is next sent to it."""
        self._trial, self._player.beat = trial, beat

    def forward(self) -> None:
        player = self._player
        if player.beat < Beat.LEARN:
            player.set_beat(Beat(player.beat + 1))
        elif not player.at_end:
            self._go(self._place + 1, Beat.SEE)
        player.pause()

    def back(self) -> None:
        player = self._player
        player.pause()
        if player.beat > Beat.SEE and (place := self._place):
            self._trial = place
            player.set_beat(Beat(player.beat - 1))
        else:
            self._go(max(0, self._place - 1), Beat.LEARN)

    @property
    def _place(self) -> int:
        """Where the player is or, if clicks have outrun a slow model, where it is going."""
        outrun = self._player.seek_task.busy and abs(self._trial - self._player.trial) < 10
        return self._trial if outrun else self._player.trial

    def _go(self, trial: int, beat: Beat) -> None:
        self.begin(trial, beat)
        self._player.go_to(trial)

    def _notice_move(self) -> None:
        player = self._player
        if player.playing or not (player.seek_task.busy or player.trial == self._trial):
            self._trial = player.trial
            if player.beat < Beat.LEARN:
                player.set_beat(Beat.LEARN)


def told(scene: Scene) -> str:
    """What happens on the scene's beat, in a sentence or two."""
    moment, explanation = scene.moment, scene.explanation
    assert explanation
    if scene.beat == Beat.SEE:
        return f"The board shows {listed([moment.names[item] for item in moment.board])}."
    if scene.beat == Beat.REWARD:
        taken = moment.board[moment.position]
        if moment.answer is None:
            verdict = "This board has no right answer."
        elif moment.answer == taken:
            verdict = f"{moment.names[taken]} is the right answer."
        else:
            verdict = f"The right answer is {moment.names[moment.answer]}."
        outcomes = {
            True: "The choice is rewarded.",
            False: "The choice is not rewarded.",
            None: "This is a test, so the subject is not told.",
        }
        return f"{verdict} {outcomes[moment.rewarded]}"
    texts = {Beat.ATTEND: explanation.attend, Beat.ACT: explanation.act}
    return texts.get(scene.beat, explanation.learn)


def so_far(scene: Scene) -> Scene:
    """The scene with a network's spikes held back until their beat.

    It sees in the raster's first period. Until it learns, the trial is as if it were a probe.
    """
    draw = scene.run.model.raster if scene.run.model.has_raster else None
    if scene.beat == Beat.LEARN or scene.time_step is not None or not (draw and scene.rasters):
        return scene
    test = draw(replace(scene.moment, rewarded=None))
    seen = int(test.periods[0].stop) if test.periods and scene.beat == Beat.SEE else None
    return replace(scene, rasters=(*scene.rasters[:-1], test), time_step=seen)
