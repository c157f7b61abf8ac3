"""If tested now: every pair or triad at this moment."""

from functools import partial
from itertools import combinations

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabBar, QWidget

from tiapp.charts import Heat
from tiapp.design import Design
from tiapp.design.series import board_array
from tiapp.engine.cancellation import Cancel
from tiapp.engine.probing import is_exact, probe, tests_a_board
from tiapp.gui.charts import ChartView
from tiapp.gui.state.scene import Beat, Scene
from tiapp.gui.views.latest_task import LatestTaskRunner
from tiapp.gui.widgets import column, row


def tested(scene: Scene, size: int, cancel: Cancel = None) -> Heat | str:
    """The heat map of every board of two or of three items, or why there is none."""
    model, design, moment = scene.run.model, scene.run.design, scene.moment
    series, ranked = scene.series, _ranked(scene)
    if len(series.names) < size:
        return "Triads need three items."
    if why := model.validate(moment.values, design.task, frozenset({size})):
        return why
    sets = list(combinations(ranked, size))
    boards = board_array(sets)
    state = moment.after if scene.beat == Beat.LEARN else moment.before
    chances = probe(model, state, boards[:, :size], cancel)
    if np.isnan(chances).all():
        return "The model makes no choice on any board."
    when = f"After trial {scene.learned:,}" if scene.learned else "Before any trial"
    count = tests_a_board(model, state, boards[:, :size])
    tests = "" if is_exact(model, state) else f", from {count} tests each"
    notes = [f"{when}{tests}."]
    if size == 3:
        means = " / ".join(f"{100 * mean:.0f}" for mean in chances.mean(axis=0))
        return Heat(
            "Chance of taking (%)",
            "Item of the triad",
            "",
            "",
            ("First", "Second", "Third"),
            [series.label(items) for items in sets],
            100 * chances,
            (0, 100),
            value_format="{:.0f}",
            note=" ".join([f"Over all triads: {means}." if "nan" not in means else "", *notes]),
        )
    answers = series.answers(boards)
    if (answers < 0).any():
        notes.append("With no right answer: the row's item.")
    values = np.full((len(series.names) - 1,) * 2, np.nan)
    right = np.where(answers == boards[:, 1], chances[:, 1], chances[:, 0])
    values[series.ranks[boards[:, 0]], series.ranks[boards[:, 1]] - 1] = 100 * right
    names = tuple(series.names[item] for item in ranked)
    return Heat(
        "Chance of being right (%)",
        "Paired with",
        "Item",
        "",
        names[1:],
        names[:-1],
        values,
        (0, 100),
        diverging=True,
        value_format="{:.0f}",
        note=" ".join(notes),
    )


def _ranked(scene: Scene) -> list[int]:
    """Every item, best first by the order in force."""
    return list(np.argsort(scene.series.ranks).tolist())


class TestedView(QWidget):
    __test__ = False
    board_chosen = Signal(object)  # the items of a cell that was clicked

    def __init__(self) -> None:
        super().__init__()
        self.kinds = QTabBar(expanding=False, usesScrollButtons=False)
        self.kinds.setObjectName("kinds")
        self.kinds.setAccessibleName("Boards to test")
        self.kinds.addTab("Pairs")
        self.kinds.addTab("Triads")
        self.kinds.currentChanged.connect(self._change_kind)
        self.chart = ChartView()
        self.chart.cell_clicked.connect(self._choose)
        self.header = row(self.kinds, None)
        self.setLayout(column(self.header, self.chart, gap=4))
        self._task = LatestTaskRunner(self)
        self._task.done.connect(self._show)
        self._task.failed.connect(self._show)
        self._scene: Scene | None = None
        self._design: Design | None = None

    def set_scale(self, scale: float) -> None:
        self.chart.set_scale(scale)

    def show_scene(self, scene: Scene) -> None:
        last, self._scene = self._scene, scene
        run, size = scene.run, 2 + self.kinds.currentIndex()
        if run.source is not self._design:
            alike = last and (last.run.names, last.run.model) == (run.names, run.model)
            if not (alike and self._design):
                self.chart.set_chart(None, "Testing…")
            self._design = run.source
            self._task.forget()
        elif last and (last.frame, last.learned) == (scene.frame, scene.learned):
            return
        self._task.want(partial(tested, scene, size))

    def _change_kind(self) -> None:
        self._design = None
        if self._scene:
            self.show_scene(self._scene)

    def _show(self, result: Heat | str) -> None:
        if isinstance(result, str):
            self.chart.set_chart(None, result)
        else:
            self.chart.set_chart(result)

    def _choose(self, row: int, column: int) -> None:
        ranked = _ranked(self._scene) if self._scene else []
        if self.kinds.currentIndex():
            self.board_chosen.emit(list(combinations(ranked, 3))[row])
        elif row <= column:
            self.board_chosen.emit((ranked[row], ranked[column + 1]))
