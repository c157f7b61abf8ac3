import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from tiapp.charts import Heat, Plot, Raster, Trace
from tiapp.errors import UserError

PLOT = Plot("Lines", "Across", "Up", [Trace("_a", [1, 2], [3, 4]), Trace("$b$", [1, 2], [6, 5])])
HEAT = Heat("Grid", "Across", "Down", "Value", ["a", "b"], ["p"], np.array([[1.0, 2.0]]))
RASTER = Raster("Spikes", np.eye(3, dtype=np.uint8))
STARTS = {"svg": b"<?xml", "PNG": b"\x89PNG", "pdf": b"%PDF"}


@pytest.mark.parametrize(("chart", "suffix"), [(PLOT, "svg"), (HEAT, "PNG"), (RASTER, "pdf")])
def test_the_name_decides_the_format_and_the_bytes_repeat(chart, suffix, tmp_path):
    chart.save(first := tmp_path / f"first.{suffix}")
    chart.save(str(again := tmp_path / f"again.{suffix}"))
    assert first.read_bytes().startswith(STARTS[suffix])
    assert first.read_bytes() == again.read_bytes()


@pytest.mark.parametrize(
    ("name", "message"), [("mine.csv", ".svg, .png or .pdf"), ("absent/a.svg", "Cannot write")]
)
def test_a_bad_path_is_named_and_nothing_is_lost(tmp_path, name, message):
    (tmp_path / "mine.csv").write_text("mine")
    with pytest.raises(UserError, match=message):
        PLOT.save(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_saving_needs_no_qt_and_matplotlib_waits_until_then(tmp_path):
    program = """
import sys, numpy
from tiapp.charts import Heat
heat = Heat("", "", "", "", ["a"], ["b"], numpy.ones((1, 1)))
assert "matplotlib" not in sys.modules
heat.save("heat.png")
assert "PySide6" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_plot_draws_on_the_axes_given_and_no_other():
    left, right = Figure().subplots(1, 2)
    assert PLOT.plot(right) is right and not left.has_data()
    assert [line.get_xydata().tolist() for line in right.lines] == [
        [[1, 3], [2, 4]],
        [[1, 6], [2, 5]],
    ]
    names = right.get_legend().get_texts()
    assert [(name.get_text(), name.get_parse_math()) for name in names] == [
        ("_a", False),
        ("$b$", False),
    ]


def test_plot_makes_a_figure_if_given_no_axes():
    pyplot.switch_backend("agg")
    axes = HEAT.plot()
    assert axes.figure is pyplot.gcf() and axes.images[0].get_array().tolist() == [[1, 2]]
    pyplot.close()


def test_a_notebook_gets_a_picture_and_a_console_a_line():
    assert HEAT._repr_svg_().startswith("<svg") and ">Grid<" in HEAT._repr_svg_()
    assert repr([PLOT, HEAT, RASTER]) == "[<Plot 'Lines'>, <Heat 'Grid'>, <Raster 'Spikes'>]"


def test_lines_through_the_same_categories_stand_apart_but_keep_their_numbers():
    lines = [Trace(name, [0, 1], [5, 5], style="line-points") for name in "ab"]
    plot = Plot("", "", "", lines, ["AB", "BC"])
    drawn = [line.get_xdata() for line in plot.plot(Figure().subplots()).lines]
    assert np.allclose(drawn, [[-0.03, 0.97], [0.03, 1.03]])
    assert plot.table()["x"] == ["AB", "BC", "AB", "BC"]
