import pytest

from tests.gui.design.hands import choose, click, click_row, press, retype, type_text
from tiapp.cli import main
from tiapp.design import load_design
from tiapp.gui import dialogs


def test_a_design_built_by_hand_exports_what_the_command_line_does(
    window, qtbot, tmp_path, monkeypatch
):
    path, ours, theirs = tmp_path / "six.toml", tmp_path / "window", tmp_path / "terminal"
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: path)
    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: ours)

    press("Ctrl+N")
    page = window.workspace("design")
    form = {key: field.editor for key, field in page.phase_form.fields.items()}
    click(page.items.add_button)
    type_text("Last")
    choose(form["order"], "Fixed")
    retype(form["run"], "5")
    click(page.phases.add_button)
    type_text("Mixed")
    click(form["until"])
    choose(form["otherwise"], "Go on all the same")
    click_row(page.phases.table, 2)
    choose(form["sets"], "Triads")
    press("Ctrl+S")
    saved = load_design(path)
    assert saved.series.names == ("A", "B", "C", "D", "E", "Last")
    assert [(each.name, each.sets, each.run) for each in saved.phases] == [
        ("Training", "premises", 5),
        ("Mixed", "premises", 1),
        ("Test", "triads", 1),
    ]

    click(page.try_button)
    inspect = window.workspace("inspect")
    for keys, trial in (([], 0), (["Right"] * 5, 5), (["Ctrl+Right"], 250), (["Left"] * 2, 248)):
        for key in keys or ["Home"]:
            press(key)
            qtbot.waitUntil(lambda: not inspect.player.busy, timeout=60_000)
        assert inspect.player.trial == trial
    press("Ctrl+E")
    qtbot.waitUntil(lambda: window.caption.text().startswith("Wrote"), timeout=60_000)

    with pytest.raises(SystemExit, match="0"):
        main(["run", str(path), "--out", str(theirs)])
    files = {each.name: each.read_bytes() for each in theirs.iterdir()}
    assert files["trials.csv"].count(b"\n") > 300
    assert {each.name: each.read_bytes() for each in ours.iterdir()} == files
