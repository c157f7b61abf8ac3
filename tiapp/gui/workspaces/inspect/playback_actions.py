"""The commands that move through time."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from tiapp.engine import until
from tiapp.gui.commands import Command
from tiapp.gui.state.player import SPEEDS
from tiapp.gui.workspace import Workspace
from tiapp.gui.workspaces.inspect import questions

_Row = tuple[str, str, Callable[[], object], tuple[str, ...], str]  # name, text, run, keys, icon


class PlaybackActions(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._window, self._player = workspace.shell, workspace.shell.inspection.player
        self._pair = (0, 1)
        self._sought = ""
        self._player.not_found.connect(self._say_not_found)

    def commands(self) -> list[Command]:
        player = self._player
        steps: list[_Row] = [
            ("play", "Play or pause", player.toggle, ("Space",), ""),
            ("step", "On one trial", player.step, ("Right",), "next"),
            ("back", "Back one trial", partial(player.step, -1), ("Left",), "previous"),
            ("time.on", "On one time step", player.step_time, ("Shift+Right",), ""),
            ("time.back", "Back one time step", partial(player.step_time, -1), ("Shift+Left",), ""),
            ("reset", "Back to the start", partial(player.go_to, 0), ("Home",), "reset"),
            ("faster", "Faster", partial(self._change_speed, 1), ("+", "="), ""),
            ("slower", "Slower", partial(self._change_speed, -1), ("-",), ""),
        ]
        error = partial(self._seek, until.Error(), "further error")
        stack = partial(self._seek, until.stack_change, "further change in the stack")
        stable = partial(self._seek, until.stable, f"{until.STABLE_TRIALS} stable trials in a row")
        phase = partial(self._seek, until.phase_end, "further phase")
        stops: list[_Row] = [
            ("until.error", "The next error", error, ("N",), ""),
            ("until.pair", "An error on a pair…", self._until_pair, ("Shift+N",), ""),
            ("until.stack", "A change in the rule stack", stack, ("C",), ""),
            ("until.stable", "Stable weights", stable, ("W",), ""),
            ("until.phase", "The end of the phase", phase, ("Ctrl+Right",), "forward"),
            ("until.end", "The end of the run", self._until_end, ("End",), ""),
            ("until.trial", "Trial number…", self._until_trial, ("T",), ""),
        ]
        return [
            Command(f"inspect.{name}", menu, text, run, keys, icon, section=section)
            for menu, section, rows in (("Run", 1, steps), ("Run/Run until", 2, stops))
            for name, text, run, keys, icon in rows
        ]

    def _change_speed(self, steps: int) -> None:
        index = sum(speed < self._player.speed for speed in SPEEDS) + steps
        self._player.set_speed(SPEEDS[min(max(index, 0), len(SPEEDS) - 1)])

    def _seek(self, condition: until.Condition, sought: str) -> None:
        self._sought = sought
        self._player.run_until(condition)

    def _say_not_found(self) -> None:
        if self._sought:
            self._window.notify(f"The run ended with no {self._sought}.")

    def _until_pair(self) -> None:
        self._player.pause()
        scene = self._player.scene
        if scene and (pair := questions.ask_pair(self._window, scene, self._pair)):
            self._pair = pair
            self._seek(until.Error(pair), f"further error on {scene.run.design.series.label(pair)}")

    def _most_trials(self) -> int:
        runs = (scene.run for scene in self._player.scenes)
        return max((run.length if run.finished else run.most_trials for run in runs), default=0)

    def _until_trial(self) -> None:
        self._player.pause()
        trial = questions.ask_trial(self._window, self._player.trial, self._most_trials())
        if trial is not None:
            self._player.go_to(trial)

    def _until_end(self) -> None:
        self._player.go_to(self._most_trials())
