import numpy as np
from PySide6.QtCore import QPointF

from tests.support import design_of
from tiapp.charts.diagram_layout import STRENGTHENED, WEAKENED
from tiapp.charts.style import SPIKES
from tiapp.gui.theme import palette_colour

DESIGN = design_of({"trials": 12}, series="A > B > C", model={"name": "ca3", "neurons": 512})


def cells(canvas):
    """Where each is in the window."""
    return [canvas.area.topLeft() + QPointF(*at) * canvas.line for at in canvas._layout().centres]


def firing_seen(view):
    """Each cell's value in a raster, as read from its colour on the screen."""
    image = view.canvas.grab().toImage()
    inks = [palette_colour(SPIKES[name]).name() for name in ("Recurrent", "Driven by input")]
    seen = [image.pixelColor(int(at.x()), int(at.y())).name() for at in cells(view.canvas)]
    return [inks.index(colour) + 1 if colour in inks else 0 for colour in seen]


def arrows_seen(view):
    image = view.image()
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)
    above_key = pixels[: int(view.canvas.area.bottom() * image.devicePixelRatio())]
    return [palette_colour(ink).rgb() in above_key for ink in (STRENGTHENED, WEAKENED)]


def test_the_network_is_the_first_page_and_is_drawn_step_by_step(user_of):
    user = user_of(DESIGN)
    pages = user.inspect.wide.pages
    view = pages.page.chart
    assert (pages.titles[0], view.chart.title) == ("Network", "Before the first trial")
    assert not any(firing_seen(view))
    user.go_to(9)
    for step in range(18):
        user.press("Shift+Right")
        raster = user.scene.rasters[-1]
        assert view.chart.title == f"Step {step + 1} of 18: {raster.periods[step // 3].label}"
        assert firing_seen(view) == raster.firing[step, view.chart.neurons].tolist()
        if step in (8, 17):
            assert arrows_seen(view) == [step == 17] * 2
    synapse = view.chart.synapses[0]
    tip = view.canvas.tip(cells(view.canvas)[synapse.target])
    assert f"from neuron {view.chart.neurons[synapse.source] + 1}: up" in tip
    user.press("Shift+Left")
    user.click(pages.page.back)
    assert (user.player.trial, view.chart.step) == (10, 15)


def test_the_network_follows_play(user_of, qtbot):
    user = user_of(DESIGN)
    view = user.inspect.wide.pages.page.chart
    user.player.set_speed(1)
    user.press("Space")
    qtbot.waitUntil(lambda: 0 < view.chart.step < 17, timeout=30_000)
    user.press("Space")
    assert view.chart.step == user.scene.time_step - 1
