import errno
import shutil
import threading
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import tiapp
from tests.support import design_of
from tiapp.api import prepare
from tiapp.data.export import export, is_unfinished, large_size
from tiapp.data.folder import is_incomplete
from tiapp.data.results import simulate, stream
from tiapp.data.writing import escape, unescape
from tiapp.engine import Cancelled, cohort
from tiapp.errors import UserError

NAMES = ["=1+1", "<b>x</b>", "NA", "007", "紅"]


@pytest.fixture
def design():
    sweep = {"model": ["two-tier", "one-tier"], "delta": [0.02, 0.08]}
    return prepare("bryson2007-exp3-de", agents=5, sweep=sweep)


@pytest.fixture
def small_spans(monkeypatch):
    monkeypatch.setattr(cohort, "_ROWS_A_SPAN", 10_000)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name[0] != "."}


def stop_after(agents, error=KeyboardInterrupt):
    def progress(done, total):
        if done >= agents:
            raise error

    return progress


def test_jobs_change_no_byte_and_design_toml_repeats_the_run(design, tmp_path):
    export(design, tmp_path / "one", jobs=1)
    export(design, tmp_path / "seven", jobs=7)
    tiapp.export(tmp_path / "one" / "design.toml", tmp_path / "again")
    tiapp.export(design, tmp_path / "other", seed=2)
    one = contents(tmp_path / "one")
    assert one == contents(tmp_path / "seven") == contents(tmp_path / "again")
    assert one["trials.csv"] != contents(tmp_path / "other")["trials.csv"]


def test_the_tables_agree_with_each_other_and_with_the_api(design, tmp_path):
    tiapp.export(design, tmp_path, record="states")
    results = tiapp.run(design, record="states")
    read = {name: pd.read_csv(tmp_path / f"{name}.csv") for name in results.tables}
    assert list(read) == ["agents", "phases", "choices", "trials", "states"]
    for name, table in read.items():
        assert table.shape == results[name].shape
    agents, trials = read["agents"], read["trials"]
    assert agents.agent.tolist() == list(range(1, 21))
    assert agents.delta.tolist() == ([0.02] * 5 + [0.08] * 5) * 2
    assert agents.trials.tolist() == trials.groupby("agent").size().tolist()
    assert agents["stack"].tolist() == read["phases"].groupby("agent")["stack"].last().tolist()
    keys = ["agent", "phase", "item_1", "item_2", "item_3", "choice"]
    counted = trials.groupby(keys, dropna=False).size()
    assert read["choices"].groupby(keys, dropna=False)["count"].sum().equals(counted)
    assert (trials.correct == (trials.choice == trials.item_1)).all()
    assert read["states"].value.tolist() == pytest.approx(results.states.value.tolist(), rel=1e-12)


def test_recording_less_changes_no_result(design):
    assert tiapp.run(design, record="agents").agents.equals(tiapp.run(design).agents)


def test_positions_say_where_each_item_stood():
    design = design_of({"sets": "triads", "trials": 30})
    trials, session = tiapp.run(design).trials, tiapp.inspect(design)
    for row in trials.itertuples():
        moment = session.frame(row.trial).moment
        stood = [moment.name_at(p - 1) for p in (row.position_1, row.position_2, row.position_3)]
        assert stood == [row.item_1, row.item_2, row.item_3] == sorted(stood)


def test_earlier_results_stay_until_new_ones_are_asked_for_and_whole(design, tmp_path, small_spans):
    export(design, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(UserError, match="already holds results"):
        export(design, tmp_path)
    with pytest.raises(KeyboardInterrupt):
        export(design, tmp_path, overwrite=True, progress=stop_after(4))
    assert before.items() <= contents(tmp_path).items()
    tiapp.export(design, tmp_path, overwrite=True, record="agents")
    assert sorted(contents(tmp_path)) == ["agents.csv", "design.toml", "phases.csv"]


@pytest.mark.parametrize("killed", [False, True])
def test_an_interrupted_run_is_marked_and_resumes(design, tmp_path, small_spans, killed):
    export(design, tmp_path / "whole")
    out = tmp_path / "stopped"
    with pytest.raises(KeyboardInterrupt):
        export(design, out, progress=stop_after(7))
    assert all(".incomplete." in name for name in contents(out))
    agents = pd.read_csv(out / "agents.incomplete.csv")
    assert 7 <= len(agents) < 20
    assert agents.trials.sum() == len(pd.read_csv(out / "trials.incomplete.csv"))
    if killed:
        with (out / "trials.incomplete.csv").open("a") as file:
            file.write("13,1,P1,half a ro")
    with pytest.raises(UserError, match="another design"):
        tiapp.export(design, out, resume=True, seed=9)
    export(design, out, resume=True, jobs=1)
    assert contents(out) == contents(tmp_path / "whole")


def test_a_full_disk_is_named_and_loses_nothing(design, tmp_path, small_spans, monkeypatch):
    export(design, tmp_path / "whole")
    out, real_open = tmp_path / "full", Path.open

    def open_on_small_disk(path, mode="r", *arguments, **keys):
        if mode[0] != "r" and sum(each.stat().st_size for each in out.iterdir()) > 100_000:
            with real_open(path, mode) as file:
                file.write(b"half a row")
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *arguments, **keys)

    with monkeypatch.context() as patch:
        patch.setattr("tiapp.data.export._CHECKPOINT_SECONDS", 0)
        patch.setattr(Path, "open", open_on_small_disk)
        with pytest.raises(UserError, match="No space left"):
            export(design, out)
    assert not any(b"half a row" in text for text in contents(out).values())
    export(design, out, resume=True)
    assert contents(out) == contents(tmp_path / "whole")


def test_cancelling_keeps_what_had_finished(design, small_spans, tmp_path):
    cancel = threading.Event()
    results = simulate(design, jobs=1, progress=lambda *_: cancel.set(), cancel=cancel)
    assert not results.complete and 0 < len(results.agents) < 20
    assert results.agents.trials.sum() == len(results.trials)
    with pytest.raises(Cancelled):
        export(design, tmp_path, cancel=cancel)
    assert contents(tmp_path) == {}


def test_a_large_exports_size_is_foretold(tmp_path, monkeypatch):
    design = prepare("bryson2007-exp1", agents=60)
    assert large_size(design) is None
    monkeypatch.setattr("tiapp.data.export._LARGE_ROWS", 100)
    assert large_size(design) == pytest.approx(
        sum(export(design, tmp_path).sizes.values()), rel=0.1
    )


def test_names_stay_text(tmp_path):
    design = design_of({"name": "@home", "trials": 12}, series=" > ".join(NAMES))
    tiapp.export(design, tmp_path)
    read = pd.read_csv(tmp_path / "trials.csv", dtype=str, keep_default_na=False)
    assert {*read.item_1, *read.item_2, *read.phase} == {"'=1+1", "'@home", *NAMES[1:]}
    assert [unescape(escape(name)) for name in [*NAMES, "'=", "'t"]] == [*NAMES, "'=", "'t"]
    tiapp.run(design).to_excel(tmp_path / "results.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "results.xlsx")["trials"]
    cells = [*sheet["D"][1:], *sheet["E"][1:]]
    assert {(cell.value, cell.data_type) for cell in cells} == {(name, "s") for name in NAMES}


def test_csv_for_a_continental_excel(tmp_path):
    tiapp.export("bryson2007-exp1", tmp_path, agents=4, jobs=2, separator=";", bom=True)
    text = (tmp_path / "agents.csv").read_text(encoding="utf-8")
    assert text.startswith("\ufeffagent;seed;") and text.count("\ufeff") == 1
    assert ";0,08;" in text


@pytest.mark.parametrize("killed", [False, True])
def test_a_stop_at_any_step_mixes_no_runs_and_resumes(tmp_path, monkeypatch, killed):
    old, new = (design_of({"trials": 9}, cohort={"seed": seed}) for seed in (1, 2))
    export(old, tmp_path / "old")
    export(new, tmp_path / "new")
    runs = [contents(tmp_path / name) for name in ("old", "new")]
    for step in count():
        out, steps = shutil.copytree(tmp_path / "old", tmp_path / str(step)), count()

        def stopping(real, steps=steps, step=step):
            def method(path, *arguments, **keys):
                if arguments != (path,) and next(steps) == step:
                    raise KeyboardInterrupt
                return real(path, *arguments, **keys)

            return method

        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(Path, "replace", stopping(Path.replace))
            patch.setattr(Path, "unlink", stopping(Path.unlink))
            if killed:
                patch.setattr("tiapp.data.export._Writer.abandon", lambda self: None)
            export(new, out, overwrite=True, jobs=1)
            break
        final = {name: text for name, text in contents(out).items() if name in runs[0]}
        assert any(final.items() <= run.items() for run in runs)
        assert final in runs or any(map(is_incomplete, contents(out)))
        export(new, out, resume=True, overwrite=not is_unfinished(out), jobs=1)
        assert contents(out) == runs[1]
    assert step > 20


def test_rows_of_an_unfinished_agent_are_not_progress(design, tmp_path, small_spans, monkeypatch):
    def in_pieces(*arguments, stop=False):
        for number, (span, parts) in enumerate(stream(*arguments)):
            yield range(0), parts
            if stop and number == 1:
                raise KeyboardInterrupt
            yield span, []

    export(design, tmp_path / "whole")
    monkeypatch.setattr("tiapp.data.export._CHECKPOINT_SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tiapp.data.export.stream", partial(in_pieces, stop=True))
        patch.setattr("tiapp.data.export._Writer.abandon", lambda self: None)
        export(design, tmp_path / "pieces")
    monkeypatch.setattr("tiapp.data.export.stream", in_pieces)
    assert export(design, tmp_path / "pieces", resume=True).agents == 20
    assert contents(tmp_path / "pieces") == contents(tmp_path / "whole")


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize("change", ["separator", "bom", "plug-in", "missing", "shortened"])
def test_resuming_notices_what_changed(tmp_path, small_spans, monkeypatch, finished, change):
    monkeypatch.setattr("tiapp.models._added", {})
    plugin, out = tmp_path / "mine.py", tmp_path / "out"
    source = "import tiapp\nclass Mine(tiapp.Subject):\n    def choose(self, b): return b[0]\n"
    plugin.write_text(source)
    tiapp.load_model(plugin)
    design = design_of({"trials": 9}, model={"name": "mine"}, cohort={"agents": 4})
    with suppress(KeyboardInterrupt):
        export(design, out, progress=None if finished else stop_after(1))
    table = out / ("trials.csv" if finished else "trials.incomplete.csv")
    options = {"separator": {"separator": ";"}, "bom": {"bom": True}}.get(change, {})
    if change == "plug-in":
        plugin.write_text(source.replace("b[0]", "b[1]"))
        tiapp.load_model(plugin)
    elif change == "missing":
        table.unlink()
    elif change == "shortened":
        table.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:-1]))
    before = contents(out)
    told = "separator" if options else "model's file" if change == "plug-in" else table.name
    with pytest.raises(UserError, match=told):
        tiapp.export(design, out, resume=True, **options)
    assert contents(out) == before
    for folder in (out, tmp_path / "fresh"):
        tiapp.export(design, folder, overwrite=True, **options)
    assert contents(out) == contents(tmp_path / "fresh")


def test_a_run_saved_over_an_import_does_not_keep_its_record(tmp_path):
    (tmp_path / "lab.csv").write_text("set,choice\nXY,X\nYZ,Y\n")
    tiapp.import_trials(tmp_path / "lab.csv", tmp_path / "out", quiet=True)
    for name in ("out", "fresh"):
        export(design_of({"trials": 9}), tmp_path / name, overwrite=True)
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")


def test_a_swept_phase_key_is_written_as_the_design_read_it(tmp_path):
    sweep = {"a.b.trials": [1e1, "12"], "a.b.even_if_rejected": ["yes", "no"]}
    tiapp.export(design_of({"name": "a.b", "trials": 9}), tmp_path, sweep=sweep)
    agents = pd.read_csv(tmp_path / "agents.csv", dtype=str)
    assert agents["a.b.trials"].tolist() == agents.trials.tolist() == ["10", "10", "12", "12"]
    assert agents["a.b.even_if_rejected"].tolist() == ["1", "0", "1", "0"]


@pytest.mark.parametrize("sweep", [{"delta": [1, 1.0]}, {"p1.trials": [10, 1e1]}])
def test_one_value_spelt_two_ways_is_not_two_cells(sweep):
    with pytest.raises(UserError, match="lists a value twice"):
        tiapp.run(design_of({"trials": 9}), sweep=sweep)


@pytest.mark.parametrize("jobs", [0, 1025])
def test_jobs_out_of_bounds_are_refused(jobs):
    with pytest.raises(UserError, match="jobs must be"):
        tiapp.run(design_of({"trials": 9}), jobs=jobs)


def test_the_size_of_one_long_agent_is_estimated_from_its_start(tmp_path, monkeypatch):
    monkeypatch.setattr("tiapp.data.export._LARGE_ROWS", 1)
    design = design_of({"trials": 600_000})
    written = sum(export(design, tmp_path).sizes.values())
    assert large_size(design) == pytest.approx(written, rel=0.1)
