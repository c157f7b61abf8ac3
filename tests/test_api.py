"""What `import tiapp` offers is documented, and is pleasant at a prompt."""

import inspect
import re
from pathlib import Path

import pytest

import tiapp
from tests.support import design_of
from tiapp import analysis
from tiapp.data.importing import Recipe, import_file

PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in (tiapp, analysis)
    for name in package.__all__
}
FUNCTIONS = [name for name, value in PUBLIC.items() if inspect.isfunction(value)]
DECLARATIONS = ["tiapp.Column", "tiapp.Explanation", "tiapp.Parameter", "tiapp.Variable"]


def call(name):
    """How the reference writes a name: with its parameters and defaults, if it is called."""
    if name not in FUNCTIONS + DECLARATIONS:
        return name
    parameters = inspect.signature(PUBLIC[name]).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return name + str(bare).replace("'", '"')


def test_the_reference_lists_every_public_name_with_its_true_signature():
    page = (Path(__file__).parent.parent / "docs" / "api.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^\| `(tiapp\..*?)` \|", page, re.M)) == sorted(map(call, PUBLIC))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_names_and_documents_each_parameter(name):
    text = inspect.getdoc(PUBLIC[name])
    listed = ", ".join(re.findall(r"^    ([\w, ]+): ", text, re.M)).split(", ")
    for parameter in inspect.signature(PUBLIC[name]).parameters.values():
        assert parameter.kind is not parameter.VAR_KEYWORD or parameter.name == "values"
        assert parameter.name in listed or f"`{parameter.name}`" in text


def test_large_objects_say_briefly_what_they_hold(tmp_path):
    series = " > ".join("ABCDEFGHIJKL")
    design = design_of({"trials": 110}, series=series, title="Long", model={"name": "rl-elo"})
    results, session = tiapp.run(design, agents=3), tiapp.inspect(design)
    imported = import_file(tiapp.export(design, tmp_path, agents=3), Recipe())
    report, frame = tiapp.reproduce("bryson2007-sampling"), session.frame(100)
    expected = [
        (design, "“Long”: rl-elo, 1 phase, 12 items (A, B, C, D, E, …)"),
        (results, ".trials (330 rows)"),
        (tiapp.fit(results.trials, ["rl-elo"]), "rl-elo to 3 subjects"),
        (tiapp.recover(results.trials, ["rl-elo"], subjects=2), "Recovery of rl-elo"),
        (report, "bryson2007-sampling with seed 2007"),
        (report.sections[0], "Section bryson2007-sampling"),
        (analysis.tally_cohort(design), "1 agent on 12 items"),
        (analysis.effect("learning", results), "see .table, .chart"),
        (imported, "trials.csv: 330 trials by 3 subjects"),
        (imported.trials, "330 trials by 3 subjects on 12 items"),
        (session, "agent 1 (rl-elo) on “Long”, run to trial 100"),
        (frame, "after trial 100"),
        (frame.moment, f"took {frame.moment.name_at(frame.moment.position)} from"),
        (session.frame(0).moment, "no trial yet"),
    ]
    for value, words in expected:
        assert words in repr(value)
        assert len(repr(value)) < 150
        assert str(value) == repr(value)


def test_a_tilde_is_the_home_folder_for_what_is_saved(tmp_path, monkeypatch):
    results = tiapp.run(design := design_of({"trials": 9}))
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert tiapp.export(design, "~/run") == tmp_path / "home" / "run"
    tiapp.import_trials("~/run", "~/again", missing=-99.5, skip=Path("x"), quiet=True)
    results.to_excel("~/a.xlsx")
    assert {path.name for path in (tmp_path / "home").iterdir()} >= {"run", "again", "a.xlsx"}
