import errno
import os
import subprocess
import sys

import pandas as pd
import pytest

import tiapp
from tiapp.cli import main
from tiapp.data import export

NOT_UTF8 = ("\udce9.csv", "\udce8.csv", "\udce9", "\udce9.toml")


def call(*words):
    with pytest.raises(SystemExit) as stopped:
        main([str(word) for word in words])
    return stopped.value.code


def test_run_takes_every_option(tmp_path):
    options = "--agents 2 --seed 7 --jobs 2 --model one-tier --set tau=.1 --set P1.trials=300"
    options += " --sweep delta=0.01,0.04 --record choices"
    assert call("run", "bryson2007-exp3-de", "--out", tmp_path, *options.split()) == 0
    agents = pd.read_csv(tmp_path / "agents.csv")
    assert agents.delta.tolist() == [0.01, 0.01, 0.04, 0.04]
    assert set(zip(agents.seed, agents.model, agents.tau, strict=True)) == {(7, "one-tier", 0.1)}
    assert (tmp_path / "choices.csv").exists() and not (tmp_path / "trials.csv").exists()
    assert "trials = 300" in (tmp_path / "design.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("run bryson2007-exp3de", "“bryson2007-exp3-de”?"),
        ("run missing.toml", "no file or preset"),
        ("rnu bryson2007-exp1", "“run”?"),
        ("run bryson2007-exp1 --set tau", "KEY=VALUE"),
        ("run bryson2007-exp1 --set tau=0,1", "must be a plain number"),
        ("run bryson2007-exp1 --set tau=0.1 --sweep tau=0.2,0.3", "both set and swept"),
        ("run bryson2007-exp1 --sweep dleta=0.1", "“delta”?"),
        ("run bryson2007-exp1 --model twotier", "“two-tier”?"),
        ("run bryson2007-exp1 --record trial", "“trials”?"),
        ("run bryson2007-exp1 --agents 0", "at least 1"),
        ("run bryson2007-exp1 --seed -1", "at least 0"),
        ("run bryson2007-exp1 --separator x", "separator"),
    ],
)
def test_a_mistake_exits_2_with_one_message_and_writes_nothing(words, told, tmp_path, capsys):
    assert call(*words.split(), "--out", tmp_path / "out") == 2
    [line] = capsys.readouterr().err.splitlines()
    assert told in line
    assert not (tmp_path / "out").exists()


def test_a_folder_that_cannot_be_made_is_named(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert call("run", "bryson2007-exp1", "--out", tmp_path / "file" / "out") == 2
    assert "Cannot write to" in capsys.readouterr().err


def test_list(capsys):
    assert call("list") == call("list", "two-tier") == 0
    listed = capsys.readouterr().out
    assert all(word in listed for word in ("ca3", "bryson2007-exp4", "delta = 0.02", "not learn"))


def test_running_needs_no_qt(tmp_path):
    code = (
        "import sys; sys.modules['PySide6'] = None\n"
        "from tiapp.cli import main; main(['run', 'bryson2007-exp1', '--out', 'out'])"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert (tmp_path / "out" / "trials.csv").exists()


def test_every_command_prints_to_a_windows_pipe(tmp_path):
    (tmp_path / "lab.csv").write_text("set,choice,correct\n紅|δ,紅,1\nδ|z,δ,1\n", encoding="utf-8")
    commands = [
        "list two-tier",
        "run bryson2007-exp1 --agents 1 --out δ",
        "import lab.csv --out 紅",
        "fit 紅 --model rl-elo --out 紅",
        "reproduce bryson2007-sampling",
        "scoreboard --model binary-sampling --agents 10 --out δ",
        "run --help",
    ]
    code = (
        "import tiapp; from tiapp.cli import main; tiapp.import_trials('lab.csv')\n"
        f"for command in {commands!a}:\n"
        "    try: main(command.split())\n"
        "    except SystemExit as end: assert end.code == 0, command"
    )
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert "design.toml to \\u03b4" in said.decode("cp1252")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_pipe_that_nobody_reads_is_no_error(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        ended = subprocess.run(
            [sys.executable, "-m", "tiapp", "list", "two-tier"],
            stdout=pipe,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        )
    assert (ended.returncode, ended.stderr) == (1, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems have no such names.")
def test_names_that_are_not_utf8(tmp_path):
    one, two, out, design = (tmp_path / f"caf{end}" for end in NOT_UTF8)
    for path in (one, two):
        path.write_text("set,choice\nAB,A\nBC,B\n")
    assert call("import", one, "--out", out) == 0
    assert 'source = "caf%E9.csv"' in (out / "trials.import.toml").read_text(encoding="utf-8")
    assert call("import", one, two, "--out", out, "--overwrite") == 0
    assert call("fit", out, "--model", "rl-elo", "--out", out) == 0
    assert sorted(pd.read_csv(out / "fits.csv")["agent"]) == ["caf%E8", "caf%E9"]
    tiapp.save_design(tiapp.load_design("bryson2007-exp1"), design)
    assert call("run", design, "--agents", 1, "--out", out, "--overwrite") == 0


def test_resuming_a_finished_run_says_so_and_leaves_it(tmp_path, capsys):
    words = ("run", "bryson2007-exp1", "--agents", 1, "--out", tmp_path, "--resume")
    assert call(*words) == 0
    written = (tmp_path / "trials.csv").stat().st_mtime_ns
    assert call(*words) == 0
    assert "already finished" in capsys.readouterr().out
    assert call(*words, "--seed", 99) == 2
    assert (tmp_path / "trials.csv").stat().st_mtime_ns == written


def test_the_list_of_commands_is_not_cut_short(capsys):
    assert call("--help") == 0
    assert "..." not in capsys.readouterr().out.partition("Commands:")[2]


def test_a_full_disk_is_foreseen_and_its_cure_given(tmp_path, capsys, monkeypatch):
    append = export._Writer.append

    def fill_up(writer, *rows):
        append(writer, *rows)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(export._Writer, "append", fill_up)
    monkeypatch.setattr(export, "large_size", lambda design: 10**18)
    assert call("run", "bryson2007-exp1", "--agents", 2, "--out", tmp_path) == 2
    told = capsys.readouterr().err
    assert "will not fit" in told and "No space left on device. Repeat the command" in told


def test_plot_draws_the_same_figure_as_python_from_a_design_a_run_or_its_trials(tmp_path, capsys):
    results = tiapp.run("seven-items", agents=5)
    charts = [tiapp.analysis.effect(name, results).chart for name in ("pairs", "distance")]
    tiapp.save_figure(charts, tmp_path / "python.svg", width=170, y_range=(40, 100), notes=False)
    tiapp.export("seven-items", tmp_path / "run", agents=5)
    options = "--effect pairs --effect distance --width 170 --y-range 40,100 --no-notes --overwrite"
    sources = ["seven-items", "--agents", 5], [tmp_path / "run"], [tmp_path / "run" / "trials.csv"]
    for source in sources:
        assert call("plot", *source, "--out", tmp_path / "a.svg", *options.split()) == 0
        assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "python.svg").read_bytes()
    assert call("plot", "seven-items", "--out", tmp_path / "a.svg") == 2
    assert "already exists" in capsys.readouterr().err
