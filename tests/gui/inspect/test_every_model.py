import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.support import Puppet, design_of
from tiapp import models
from tiapp.gui.state.scene_source import RASTER_TRIALS
from tiapp.gui.views import latest_task
from tiapp.gui.views.log import log_columns
from tiapp.gui.views.stack import figures
from tiapp.models import built_in_names
from tiapp.models.base import Column, Model, view

CHAIN = "<b>x</b> > 紅 > =1+1 > A name that goes on for rather a long time"
SMALL = {"ca3": {"neurons": 512}}


@pytest.fixture(autouse=True)
def no_rest(monkeypatch):
    monkeypatch.setattr(latest_task, "_REST_MS", 0)


def design(model):
    series = ["A > B", "C > D"] if model == "labelling" else CHAIN
    phases = {"trials": 12}, {"trials": 6, "sets": "pairs"}
    return design_of(*phases, series=series, model={"name": model, **SMALL.get(model, {})})


def test_every_page_of_every_model_is_drawn_and_fits_the_window(user, caplog):
    for model in built_in_names():
        user.window.inspection.visit(design(model))
        user.settle()
        assert user.scene.run.model.name == model
        user.window.grab()
        user.go_to(14)
        for title in user.inspect.wide.pages.titles:
            user.window.inspection.show_page(title)
            user.settle()
            assert user.inspect.wide.pages.page.isVisible()
            user.inspect.wide.pages.grab()
        assert user.window.size().toTuple() == (1280, 720), model
        assert not caplog.records


def test_the_charts_of_an_agent_say_what_their_axes_show(user):
    user.go_to(14)
    labels = []
    for title in ("Over trials", "Accuracy"):
        user.window.inspection.show_page(title)
        user.settle()
        chart = user.inspect.wide.pages.page.views[0].chart
        labels.append((chart.x_label, chart.y_label))
    assert labels == [("Trial", "Item weight"), ("Trial", "Right (%)")]
    pairs = user.inspect.wide.tested.chart.chart
    assert (pairs.x_label, pairs.y_label) == ("Paired with", "Item")


def test_a_dead_network_says_so_in_place_of_an_empty_map(user_of):
    dead = {"name": "ca3", "neurons": 512, "test_inhibition": 5.0, "start_weight": 0.05}
    user = user_of(design_of({"trials": 5}, model=dead | {"decoder": "training-states"}))
    assert "silent" in user.scene.run.ending[0]
    assert "no choice" in user.inspect.wide.tested.chart.accessibleName()


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([0.4, -0.05], ["0.40", "−0.05"]),
        ([0.019, 0.018], ["0.019", "0.018"]),
        ([12, 1], ["12", "1"]),
    ],
)
def test_the_stack_gives_small_values_enough_places_to_differ(values, shown):
    assert figures(values) == shown


def test_the_raster_steps_scrolls_zooms_and_describes(user_of):
    user = user_of(design("ca3"))
    user.window.inspection.show_page("Raster")
    user.go_to(10)
    page = user.inspect.wide.pages.page
    steps = len(user.scene.rasters[-1].firing)
    user.press("Shift+Left")
    assert (user.player.trial, page.chart.chart.revealed) == (10, steps - 1)
    user.press("Shift+Right", "Shift+Right")
    assert (user.player.trial, page.chart.chart.revealed) == (11, 1)

    user.click(page.scrolling, QPointF(8, 8))
    assert len(user.scene.rasters) == RASTER_TRIALS
    assert (page.chart.chart.firing[-steps:] == user.scene.rasters[-1].firing).all()

    canvas = page.chart.canvas
    centre = canvas.area.center()
    neuron = int(canvas._neurons[canvas._row(centre.y())])
    page.chart.canvas.box.scaleBy(y=0.01, center=canvas.box.mapSceneToView(centre))
    assert user.scene.run.model.describe_neuron(user.scene.moment, neuron) in canvas.tip(centre)
    canvas.show_all()
    none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(centre, centre, QPoint(), QPoint(0, 480), *none, False)
    QApplication.sendEvent(canvas.viewport(), wheel)
    user.press("Right")
    low, high = canvas.box.viewRange()[1]
    assert high - low < 0.5


def test_a_models_page_or_column_never_takes_the_place_of_one_with_its_name(user, monkeypatch):
    class Mine(Puppet):
        columns, mood = (Column("mood", "Phase"),), 1.0
        one, other = view("Log")(lambda self, moment: []), view("Log")(lambda self, moment: [])

    model = Model(Mine)
    monkeypatch.setitem(models._added, model.name, model)
    user.window.inspection.visit(design(model.name))
    user.settle()
    assert {"Log", "Log (2)", "Log (3)"} <= set(user.inspect.wide.pages.titles)
    assert {"Phase", "Phase (2)"} <= set(log_columns(user.scene.run))
