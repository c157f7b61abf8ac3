"""The pages of a model that has spikes, or views of its own."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from tiapp.charts import Band, Chart
from tiapp.gui.charts import ChartGrid, ChartView, LiveRaster
from tiapp.gui.painting import RIGHT
from tiapp.gui.state.scene import Scene
from tiapp.gui.state.scene_source import RASTER_TRIALS
from tiapp.gui.views.latest_task import LatestTaskRunner
from tiapp.gui.widgets import ElidedLabel, Label, column, row, tool_button
from tiapp.models.base import View


def live_raster(scene: Scene, scrolling: bool) -> LiveRaster:
    """This trial's spikes; or the latest trials', scrolled so that the present is at the right."""
    latest, describe = scene.rasters[-1], partial(scene.run.model.describe_neuron, scene.moment)
    if not scrolling:
        return LiveRaster(
            latest.title,
            latest.firing,
            latest.blocks,
            latest.periods,
            latest.note,
            revealed=scene.time_step,
            describe=describe,
        )
    width = (RASTER_TRIALS - 1) * max(len(raster.firing) for raster in scene.rasters)
    firing = np.zeros((width, latest.firing.shape[1]), latest.firing.dtype)
    periods: list[Band] = []
    stop = width
    for back, raster in enumerate(reversed(scene.rasters)):
        spikes = raster.firing[: None if back else scene.time_step]
        start = stop - len(spikes)
        if stop > 0:
            firing[max(start, 0) : stop] = spikes[max(-start, 0) :]
            periods.append(Band(f"{scene.trial - back:,}", start, stop))
        stop = start
    return LiveRaster(
        "Spikes in the latest trials",
        firing,
        latest.blocks,
        periods,
        sort_from=int(periods[0].start),
        numbered=False,
        describe=describe,
    )


class SteppedView(QWidget):
    """A chart above buttons that move a time step, and any `options`."""

    time_stepped = Signal(int)

    def __init__(self, *options: QWidget) -> None:
        super().__init__()
        self.chart = ChartView()
        self.back = tool_button("left", "Back one time step (Shift+Left)", self._step_back)
        self.on = tool_button("right", "On one time step (Shift+Right)", self._step_on)
        self.place = ElidedLabel(role="small")
        self.place.setAlignment(RIGHT)
        controls = row(*options, self.place, self.back, self.on, gap=6)
        controls.setStretchFactor(self.place, 1)
        self.setLayout(column(self.chart, controls, gap=4))

    def set_scale(self, scale: float) -> None:
        self.chart.set_scale(scale)

    def _step_back(self) -> None:
        self.time_stepped.emit(-1)

    def _step_on(self) -> None:
        self.time_stepped.emit(1)


class DiagramView(SteppedView):
    def __init__(self) -> None:
        super().__init__()
        self.chart.setMinimumHeight(310)
        self.place.setText("Time step")

    def show_scene(self, scene: Scene) -> None:
        assert scene.diagram
        self.chart.set_chart(scene.diagram.at((scene.time_step or len(scene.diagram.firing)) - 1))


class RasterView(SteppedView):
    trials_wanted = Signal(int)  # how many rasters each scene should bring

    def __init__(self) -> None:
        scrolling, by_onset = QCheckBox("Scrolling run"), QCheckBox("Sort by onset")
        super().__init__(scrolling, by_onset)
        self.scrolling, self.by_onset = scrolling, by_onset
        self.scrolling.toggled.connect(self._ask_for_trials)
        self.by_onset.toggled.connect(self.chart.set_by_onset)

    def show_scene(self, scene: Scene) -> None:
        if not scene.rasters:
            self.chart.set_chart(None, "The network has not fired yet.")
            self.place.setText("")
            return
        steps = len(scene.rasters[-1].firing)
        self.place.setText(f"Step {min(scene.time_step or steps, steps)} of {steps}")
        self.chart.set_chart(live_raster(scene, self.scrolling.isChecked()))
        self.chart.set_by_onset(self.by_onset.isChecked())

    def _ask_for_trials(self, scrolling: bool) -> None:
        self.trials_wanted.emit(RASTER_TRIALS if scrolling else 1)


class ModelPage(QWidget):
    """One of a model's `views`, drawn in the background."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self.grid = ChartGrid(least_width=270, least_height=200)
        self.status = Label("Drawing…", "small", wrap=True)
        self.setLayout(column(self.grid, self.status, gap=4, grow=[self.grid]))
        self._task = LatestTaskRunner(self)
        self._task.done.connect(self._show)
        self._task.failed.connect(self._show_failure)
        self._scene: Scene | None = None

    def set_scale(self, scale: float) -> None:
        self.grid.set_scale(scale)
        self.status.set_scale(scale)

    def show_scene(self, scene: Scene) -> None:
        last, self._scene = self._scene, scene
        if last is None or last.frame is not scene.frame:
            self._task.want(lambda job: (scene, self._view.draw(scene.moment)))

    def _show_failure(self, message: str) -> None:
        self.grid.set_charts([])
        self.status.setText(message)

    def _show(self, result: tuple[Scene, list[Chart]]) -> None:
        scene, charts = result
        self.grid.set_charts(charts, scene.run.looks)
        when = f"After trial {scene.trial:,}" if scene.trial else "Before the first trial"
        self.status.setText(when if charts else f"{when} there is nothing to show here.")
