"""What a reader sees, in the window and in a file. Marks are found by the axes' own labels."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator, QSvgRenderer

from tiapp.charts import Band, Heat, Plot, Raster, Trace
from tiapp.charts.style import PALETTE, ramp
from tiapp.gui.charts import ChartView
from tiapp.gui.theme import LIGHT, PAD

BLUE, ORANGE, GREEN, _, RED, *_ = PALETTE
WHITE = "#ffffff"


class Picture:
    """An image, and where its drawing has each text."""

    def __init__(self, svg, image=None):
        root = ElementTree.fromstring(svg)
        texts = list(root.iter("{http://www.w3.org/2000/svg}text"))
        for number, text in enumerate(texts):
            text.set("id", f"t{number}")
        ElementTree.register_namespace("", "http://www.w3.org/2000/svg")
        ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
        drawing = QSvgRenderer(ElementTree.tostring(root))
        self.size = drawing.viewBoxF().size()
        self.boxes = {
            text.text: drawing.transformForElement(name).mapRect(drawing.boundsOnElement(name))
            for text in texts
            for name in [text.get("id")]
        }
        self.image, self.zoom = image, image.width() / self.size.width()

    def x(self, text):
        return self.boxes[text].center().x()

    def y(self, text):
        return self.boxes[text].center().y()

    def shows(self, colour, x, y, reach=2, tolerance=36):
        """Whether this colour is within `reach` of a place."""
        centre, reach = (QPointF(x, y) * self.zoom).toPoint(), round(reach * self.zoom)
        near = range(-reach, reach + 1)
        seen = [
            self.image.pixelColor(centre.x() + i, centre.y() + j).getRgb()
            for i in near
            for j in near
        ]
        return np.abs(np.subtract(seen, QColor(colour).getRgb())).max(axis=1).min() < tolerance

    def has_key(self, name, colour):
        """Whether this colour stands just before a name, as in a legend."""
        return self.shows(colour, self.boxes[name].left() - 13, self.y(name), reach=4)

    def has_axes(self, x_label, x_tick, y_label, y_tick):
        """Whether one label lies below the x ticks, and the other stands left of the y ticks."""
        across, up = self.boxes[x_label], self.boxes[y_label]
        return (
            across.width() > across.height()
            and up.height() > up.width()
            and self.y(x_label) > self.y(x_tick) > self.y(y_tick)
            and self.x(y_label) < self.x(y_tick) < self.x(x_tick)
        )


@pytest.fixture(params=["window", "file"])
def draw(request, qtbot, tmp_path):
    svg, png = tmp_path / "chart.svg", tmp_path / "chart.png"

    def in_window(chart):
        qtbot.addWidget(view := ChartView(chart))
        view.resize(520, 380)
        view.show()
        page = view.rect().adjusted(0, 0, 2 * PAD, 2 * PAD)
        drawing = QSvgGenerator()
        drawing.setFileName(str(svg))
        drawing.setResolution(view.logicalDpiX())
        drawing.setSize(page.size())
        drawing.setViewBox(page)
        with QPainter(drawing) as painter:
            view.paint_page(painter)
        image = QImage(page.size(), QImage.Format.Format_RGB32)
        image.fill(WHITE)
        with QPainter(image) as painter:
            painter.drawPixmap(PAD, PAD, view.grab())
        return Picture(svg.read_bytes(), image)

    def in_file(chart):
        chart.save(svg)
        chart.save(png)
        return Picture(svg.read_bytes(), QImage(str(png)))

    draw = in_window if request.param == "window" else in_file
    draw.is_window = request.param == "window"
    return draw


def test_bars_stand_over_their_categories_at_their_heights(draw):
    traces = [
        Trace("Rats", [0, 1], [20, 80], style="bars"),
        Trace("Pigeons", [0, 1], [60, 40], [40, 40], [80, 40], "bars"),
        Trace("Paper", [2], [60], style="points", published=True),
    ]
    plot = Plot("Accuracy", "Pair", "Right (%)", traces, ["AB", "BC", "CD"], (0, 100))
    seen = draw(replace(plot, levels={"chance": 50}, note="n = 12."))
    assert seen.y("Accuracy") < seen.y("100") < seen.y("chance") < seen.y("0") < seen.y("n = 12.")
    assert seen.y("60") < seen.y("chance") < seen.y("40")
    assert seen.has_axes("Pair", "AB", "Right (%)", "20")
    assert seen.has_key("Rats", BLUE) and seen.has_key("Pigeons", ORANGE)
    assert seen.has_key("Paper", LIGHT.text)
    legend = seen.boxes["Rats"].united(seen.boxes["Paper"])
    assert legend.bottom() < seen.y("100") or legend.top() > seen.boxes["Pair"].bottom()
    step = seen.x("BC") - seen.x("AB")
    assert step > 0
    bars = [
        ("AB", -1, "20", BLUE),
        ("BC", -1, "80", BLUE),
        ("AB", 1, "60", ORANGE),
        ("BC", 1, "40", ORANGE),
    ]
    for pair, side, height, colour in bars:
        x, top = seen.x(pair) + 0.3 * side * step, seen.y(height)
        assert seen.shows(colour, x, top + 6) and not seen.shows(colour, x, top - 6)
    whisker = seen.x("AB") + 0.2 * step
    assert seen.shows(LIGHT.text, whisker, seen.y("80") + 6, tolerance=100)
    assert seen.shows(WHITE, whisker, seen.y("80") - 6, reach=0)
    assert seen.shows(LIGHT.text, seen.x("CD"), seen.y("60"), reach=6)


def test_lines_and_points_pass_through_their_values(draw):
    traces = [
        Trace("Rising", [1000, 3000, 5000], [20, 40, 80]),
        Trace("Dots", [2000, 4000], [80, 20], style="points"),
        Trace("Third", [2000, 4000], [60, 80], style="line-points"),
    ]
    bands = [Band("Early", 1000, 3000), Band("Late", 3000, 5000)]
    seen = draw(Plot("Curve", "Trial", "Weight", traces, y_range=(0, 100), bands=bands))
    seen.boxes = {text.replace(",", ""): box for text, box in seen.boxes.items()}
    assert seen.has_axes("Trial", "2000", "Weight", "20") and seen.x("2000") < seen.x("4000")
    assert (seen.x("Early"), seen.x("Late")) == pytest.approx(
        (seen.x("2000"), seen.x("4000")), abs=4
    )
    for trace, colour in zip(traces, (BLUE, ORANGE, GREEN), strict=True):
        assert seen.has_key(trace.name, colour)
        for x, y in zip(trace.x, trace.y, strict=True):
            assert seen.shows(colour, seen.x(str(x)), seen.y(str(y)), reach=4)
    between = seen.x("3000"), (seen.y("60") + seen.y("80")) / 2
    assert seen.shows(GREEN, *between, reach=4)
    assert not seen.shows(ORANGE, seen.x("3000"), (seen.y("20") + seen.y("80")) / 2, reach=4)


def test_a_cell_lies_in_its_row_and_column_in_the_colour_of_its_value(draw):
    values = np.array([[-8, 0, np.nan], [8, 4, -4]])
    heat = Heat("Sweep", "Step", "Model", "Gain", ["a", "b", "c"], ["p", "q"], values)
    seen = draw(replace(heat, diverging=True, value_format="{:.0f} pt"))
    assert {"Sweep", "Gain"} <= set(seen.boxes) and "nan pt" not in seen.boxes
    assert seen.has_axes("Step", "a", "Model", "q")
    assert seen.x("a") < seen.x("b") < seen.x("c") and seen.y("p") < seen.y("q")
    for text, column, row in (("0 pt", "b", "p"), ("4 pt", "b", "q"), ("-4 pt", "c", "q")):
        assert (seen.x(text), seen.y(text)) == pytest.approx((seen.x(column), seen.y(row)), abs=4)
    for cell, colour in zip(
        ["ap", "cq", "bp", "bq", "aq", "cp"], [*ramp(True), WHITE], strict=True
    ):
        assert seen.shows(colour, seen.x(cell[0]), seen.y(cell[1]) + 25, reach=0)


def test_a_map_too_large_for_numbers_keeps_its_corners(draw):
    values = np.zeros((3000, 2))
    values[:1500, 1], values[1500:, 1] = 1, np.nan
    seen = draw(Heat("", "Step", "Agent", "", ["a", "b"], [f"r{k}" for k in range(3000)], values))
    low, *_, high = ramp(False)
    top, bottom = seen.y("r0") + 20, seen.y("a") - 30
    assert seen.shows(low, seen.x("a"), top, tolerance=4) and seen.shows(high, seen.x("b"), top)
    assert seen.shows(WHITE, seen.x("b"), bottom, tolerance=4)


def test_a_spike_lies_at_its_step_and_neuron(draw):
    firing = np.zeros((6, 2000), np.uint8)
    firing[:3, 20:40], firing[3:, 980:1020] = 2, 1
    blocks, periods = [Band("A", 0, 20), Band("B", 20, 40)], [Band("See", 0, 3), Band("Act", 3, 6)]
    seen = draw(Raster("Spikes", firing, blocks, periods))
    seen.boxes = {text.replace(",", ""): box for text, box in seen.boxes.items()}
    assert "Spikes" in seen.boxes
    assert seen.has_key("Driven by input", RED) and seen.has_key("Recurrent", BLUE)
    if draw.is_window:
        assert seen.has_axes("Time step", "2", "Neuron", "1000")
        of_step, of_neuron, order = seen.x, seen.y, 1
    else:
        assert seen.has_axes("Neuron", "1000", "Time step", "2")
        of_step, of_neuron, order = seen.y, seen.x, -1
    assert (of_step("See"), of_step("Act")) == pytest.approx((of_step("2"), of_step("5")), abs=4)
    spikes = {
        (step, neuron, colour)
        for step in "25"
        for neuron in ("A", "B", "1000", "1500")
        for colour in (RED, BLUE)
        if seen.shows(colour, *(of_step(step), of_neuron(neuron))[::order], reach=1)
    }
    assert spikes == {("2", "B", RED), ("5", "1000", BLUE)}


def test_a_label_stands_over_its_point(draw):
    trace = Trace("", [0, 10], [0, 10], style="points")
    seen = draw(Plot("T", "x", "y", [trace], labels=[(2, 2, "low"), (8, 7, "high")]))
    low, high = (seen.boxes[text].center() for text in ("low", "high"))
    assert low.x() < high.x() and low.y() > high.y()


def test_a_crowded_raster_still_names_the_block_that_is_driven(draw):
    blocks = [Band(f"code{k}", 10 * k, 10 * k + 10) for k in range(40)]
    if not draw.is_window:
        pytest.skip("A file has room for its own choice of names.")
    for driven in (17, 18):
        firing = np.zeros((3, 2000), np.uint8)
        firing[:, 10 * driven : 10 * driven + 10] = 2
        assert f"code{driven}" in draw(Raster("Spikes", firing, blocks)).boxes


def test_a_projected_raster_names_every_block_level_with_its_rows(qtbot):
    names = [*"ABCDEFG", *(f"take {item}" for item in "ABCDEFG"), "+", "−"]
    blocks = [Band(name, 10 * k, 10 * k + 10) for k, name in enumerate(names)]
    qtbot.addWidget(view := ChartView(Raster("Spikes", np.ones((9, 2000), np.uint8), blocks)))
    view.set_scale(1.6)
    view.resize(980, 440)
    view.show()
    columns = view.canvas.row_names().columns
    assert sorted(row.name for column in columns for row in column) == sorted(names)
    for column in columns:
        assert np.diff([row.middle for row in column]).min() > 0.75 * view.canvas.line
        for row in column:
            assert view.places(row.name)[0].center().y() == pytest.approx(row.middle)


@pytest.mark.parametrize("draw", ["window"], indirect=True)
def test_a_y_label_too_long_for_its_axis_takes_two_lines(draw):
    first = "The share of all the subjects who finished"
    second = "and who chose the better of the two items"
    seen = draw(Plot("", "Trial", f"{first} {second}", [Trace("Rats", [0, 1], [0, 100])]))
    assert seen.x(first) < seen.x(second) < seen.x("100")


def test_points_labels_keep_clear_of_highlights_and_each_other(qtbot):
    points = Trace("States", [1, 1, 5], [5.2, 5, 2], style="points")
    labels = [(1, 5.2, "AB"), (1, 5, "BC"), (5, 2, "CD")]
    qtbot.addWidget(view := ChartView(Plot("", "", "", [points], (), (0, 10), labels=labels)))
    view.resize(520, 380)
    view.show()
    places = {text: place for place, text in view.canvas.label_places()}
    assert places["AB"].bottom() < places["BC"].top() < places["CD"].top()
    frames = view.places("States")
    assert len(frames) == 3
    assert not any(frame.intersects(place) for frame in frames for place in places.values())


@pytest.mark.parametrize(
    ("style", "y"),
    [("points", [0, 0, 0]), ("line", [0, np.nan, 0]), ("line-points", [0, 0, 900])],
)
def test_a_marker_on_the_edge_shows_whole(draw, style, y):
    bars = Trace("", [4], [50], style="bars")  # which stand on the axis, so 0 is the edge
    plot = Plot("", "", "", [Trace("", [1, 2, 3], y, style=style), bars], (), (0, 100))
    seen = draw(replace(plot, x_range=(0.5, 5)))
    assert seen.shows(BLUE, seen.x("1"), seen.y("0") + 1.8, reach=0)


def test_nothing_is_drawn_beyond_the_range(draw):
    line = Trace("", [1, 2, 3], [50, 104, 50], style="line-points")
    seen = draw(Plot("A title", "", "", [line], (), (0, 100)))
    assert seen.shows(BLUE, seen.x("1"), (seen.y("0") + seen.y("100")) / 2)
    assert not seen.shows(BLUE, seen.x("2"), 1.045 * seen.y("100") - 0.045 * seen.y("0"), reach=0)
