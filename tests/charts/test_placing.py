from dataclasses import replace
from itertools import combinations

import kiwisolver
import numpy as np
import pytest
from matplotlib import pyplot, rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from tiapp.charts import Band, Diagram, Heat, Plot, Raster, Trace
from tiapp.charts.figure import FigureOptions, render
from tiapp.errors import UserError

NAMES = ["Rescorla-Wagner model", "Q-learning", "Chance", "Side bias", "Perseveration", "Betasort"]
LINES = Plot(
    "Learning curve",
    "Trial from the start of each new order",
    "Premises right (%)",
    [Trace(name, [0, 100_000], [0, 100]) for name in ("forward (n = 8)", "backward (n = 8)")],
    levels={"chance": 50},
    bands=[Band("before", 0, 50_000)],
    note="n = 16 agents; none was rejected. A curve ends once over half have finished.",
    labels=[(100_000, 100, "The last point")],
)
SLANTED = Plot("Bars", "Model", "Share", [Trace("", range(6), [0.5] * 6, style="bars")], NAMES)
HEAT = Heat(
    "Each subject against chance, under each of the models that were fitted",
    "The model that was named by the fit",
    "True model",
    "Gain over chance, in the Bayesian information criterion",
    list("abc"),
    NAMES,
    1000 * np.eye(6, 3),
)
RASTER = Raster("Spikes", np.eye(9, 99, dtype=int), [Band("take A", 0, 9)], [Band("Imagine", 0, 9)])
CODES = {name: [Band(name, k, k + 1)] for k, name in enumerate(("Items", "Decisions"))}
CODES["Outcomes"] = [Band("+", 2, 3), Band("−", 3, 4)]
DIAGRAM = Diagram(
    np.zeros((1, 40), int), np.arange(40), CODES, np.zeros((1, 2)), ["At rest. " * 15]
)
CHARTS = [LINES, SLANTED, HEAT, RASTER, DIAGRAM]


@pytest.fixture
def drawn(monkeypatch):
    """A function that gives the figure that would be saved, and the box of each of its words."""
    figures, words, draw = [], [], Text.draw

    def save(figure, *_, **__):
        figures.append(figure)
        FigureCanvasAgg(figure).draw()

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            words.append((text.get_text(), text.get_window_extent(renderer)))

    monkeypatch.setattr(Figure, "savefig", save)
    monkeypatch.setattr(Text, "draw", record)

    def drawn(charts, **options):
        render(charts, "png", FigureOptions(**options), 150)
        return figures[-1], words

    return drawn


def panels(figure):
    return [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]


def outside(figure, words):
    inside = figure.bbox.padded(1)
    return [word for word, box in words if inside.count_contains(box.corners()) < 4]


def test_no_solver_is_used_whatever_the_settings(monkeypatch):
    monkeypatch.delattr(kiwisolver, "Solver")
    pyplot.switch_backend("agg")
    with rc_context({"figure.constrained_layout.use": True}):
        render(CHARTS, "svg", FigureOptions(columns=2))
        HEAT.plot().figure.canvas.draw()
    pyplot.close()


@pytest.mark.parametrize("chart", CHARTS, ids=repr)
@pytest.mark.parametrize(
    "options",
    [{"width": 85}, {"width": 60, "height": 60, "font_size": 6}, {"width": 300, "font_size": 16}],
    ids=str,
)
def test_a_chart_fills_its_figure_and_every_word_is_inside(drawn, chart, options):
    figure, words = drawn([chart], **options)
    assert words and not outside(figure, words)
    whole = Bbox.union([axes.get_tightbbox() for axes in figure.axes])
    assert whole.width > (0.88 if chart is DIAGRAM else 0.93) * figure.bbox.width


@pytest.mark.parametrize(
    "options",
    [{"columns": 1, "width": 85}, {"columns": 2, "title": "All"}, {"width": 260, "height": 170}],
    ids=str,
)
def test_panels_keep_clear_of_each_other_and_of_legends_and_notes(drawn, options):
    figure, words = drawn(CHARTS, **options)
    assert not outside(figure, words)
    parts = [*figure.axes, *figure.legends, *(text for text in figure.texts if text.get_text())]
    owners = {image.colorbar.ax: axes for axes in figure.axes for image in axes.images}
    for one, other in combinations(parts, 2):
        if owners.get(other) is not one:
            assert not one.get_tightbbox().overlaps(other.get_tightbbox()), (one, other)


def test_wide_letters_stay_inside(drawn):
    wide = "WOMEN WHO MOW " * 5
    traces = [Trace(wide[:13], [0, 1], [0, 1]), Trace(wide[:12], [0, 1], [1, 0])]
    plot = Plot(wide, wide, wide[:28], traces, note=wide)
    assert not outside(*drawn([plot, plot], width=85, columns=1, title=wide))


def test_neighbours_share_their_edges_unless_that_wastes_much(drawn):
    plain = replace(SLANTED, categories=list("abcdef"))
    figure, words = drawn([LINES, plain, plain, HEAT], width=200)
    a, b, c, d = (axes.bbox for axes in panels(figure))
    assert np.allclose([a.intervalx, a.intervaly], [c.intervalx, b.intervaly])
    assert d.x0 > b.x0 + 50
    tops = [box.y1 for word, box in words if word.startswith(("C  ", "D  "))]
    assert tops[0] == pytest.approx(tops[1])


def test_names_that_leave_no_room_are_refused():
    with pytest.raises(UserError, match="no room"):
        render([replace(HEAT, rows=["long " * 30] * 6)], "svg", FigureOptions())


@pytest.mark.parametrize(
    "names", [["With an end item", "Without"], list(map(str, range(100, 121)))]
)
def test_names_along_a_small_panel_do_not_overprint(drawn, names):
    bars = Trace("", range(len(names)), [90] * len(names), style="bars")
    label = "Chose the first item of the pair (%)"
    chart = Plot("Bars", "Pairs", label, [bars], names, (0, 100), {"chance": 50})
    figure, _ = drawn([chart] * 4, width=120, height=100)
    texts = panels(figure)[0].get_xticklabels()
    boxes = [text.get_window_extent().padded(-1) for text in texts]
    assert len(boxes) > 1 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize(("width", "columns"), [(85, 1), (180, 2)])
def test_a_narrow_figure_stacks_its_panels(drawn, width, columns):
    figure, _ = drawn([LINES] * 3, width=width)
    assert len({round(axes.bbox.x0) for axes in panels(figure)}) == columns
