import re
import threading
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import tiapp
from tiapp.charts import Plot, Trace
from tiapp.charts.figure import svg
from tiapp.cli import main
from tiapp.reproductions import Report, Section
from tiapp.reproductions.verdicts import Figure, by_print

QUICK = "bryson2007-sampling"


def test_the_command_writes_the_table_and_a_self_contained_page(tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["reproduce", QUICK, "--out", str(tmp_path / "new")])
    assert re.search(r"B from BD .* 83.0% +83.3% +exact +agrees", capsys.readouterr().out)
    saved = pd.read_csv(tmp_path / "new" / "reproduction.csv")
    assert saved["ours"].round().tolist() == saved["published"].tolist() == [83, 17, 50, 33, 17]
    page = (tmp_path / "new" / "reproduction.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 1
    assert not re.search(r'(src|href)="(?!#|data:)|<script|<link|url\((?!#)', page)


@pytest.mark.parametrize(
    ("name", "message"),
    [(QUICK, "reproduction.html"), ("bryson2007-tabel2", "“bryson2007-table2”")],
)
def test_a_mistake_is_named_and_earlier_results_are_kept(tmp_path, capsys, name, message):
    (tmp_path / "reproduction.html").write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        main(["reproduce", name, "--out", str(tmp_path)])
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_cancelling_keeps_the_finished_sections_and_says_so():
    cancel, seen = threading.Event(), []

    def progress(done, total):
        seen.append(done < total)
        cancel.set()

    report = tiapp.reproduce("bryson2007", progress=progress, cancel=cancel)
    assert seen == [True] and not report.complete
    assert set(report.table["reproduction"]) == {"bryson2007-exp1"}
    assert "stopped before its end" in report.html()
    assert tiapp.reproduce(cancel=cancel).table.empty


def test_the_seed_alone_decides_the_figures():
    first, again, other = (
        tiapp.reproduce("bryson2007-triads", seed=seed, jobs=jobs).table
        for seed, jobs in ((1, 1), (1, 2), (2, 2))
    )
    assert first.equals(again) and not first.equals(other)


def test_text_stays_text_on_the_page():
    odd = "<b>$x$</b>"
    plot = Plot(odd, odd, odd, [Trace(odd, [0], [1], style="bars")], [odd], note=odd)
    row = by_print(odd, odd, Figure(1), 1)
    page = Report([Section("bryson2007-odd", odd, odd, [row], [plot], [odd])], 1).html()
    drawing = ElementTree.fromstring(re.search("<svg.*</svg>", page, re.DOTALL)[0])
    assert "<b>" not in page and odd in [text.strip() for text in drawing.itertext()]


def test_a_drawn_line_breaks_at_a_gap_and_a_lone_point_shows():
    line = Trace("Ours", range(7), [5, 5, np.nan, 5, np.nan, 5, 5])
    drawing = svg(Plot("", "", "", [line]))
    path, marks = re.search(r'(?s)<path d="([^"]*)"[^>]*#0072b2(.*?)</g>', drawing).groups()
    assert (path.count("M"), path.count("L"), marks.count("<use")) == (3, 2, 1)
