"""Harris's stacks, fitted to choices on triads."""

import math

from pytest import approx

import tiapp
from tests.support import design_of
from tiapp.analysis.fitting.stacks import fit_stacks
from tiapp.data.importing import read_trials


def fitted(sets, trials, agents=1, series="A > B > C > D > E", **model):
    design = design_of({"sets": sets, "trials": trials}, series=series, model=model)
    results = tiapp.run(design, agents=agents, jobs=1)
    table = results.trials
    table.attrs["series"] = [series]
    return results.agents, *fit_stacks(read_trials(table))


def test_each_agents_own_stack_is_found_among_the_eight():
    agents, stacks, notes = fitted("triads", 300, 40, name="rule-stack")
    best = stacks.query("best == 1")
    assert best["stack"].tolist() == agents["stack"].str[:12].tolist()
    assert best["stack"].nunique() == 8 and len(stacks) == 8 * 40
    assert "tie for best in 0 of 40" in notes[0]


def test_stacks_that_the_triads_shown_cannot_tell_apart_tie():
    _, stacks, notes = fitted([["B", "C", "D"]], 20, name="rule-stack", stack="s(A)s(B)s(C)")
    best, rest = stacks.query("best == 1"), stacks.query("best == 0")
    assert set(best["stack"]) == {"s(A)s(B)s(C)", "s(A)s(B)a(E)", "s(A)a(E)s(B)", "a(E)s(A)s(B)"}
    assert (best.ties == 3).all() and best.weight.tolist() == approx([0.25] * 4, abs=1e-5)
    assert rest.log_likelihood.tolist() == approx([20 * math.log(0.5)] * 4)
    assert "tie for best in 1 of 1" in notes[0]


def test_a_guesser_lapses_and_is_no_better_than_chance():
    _, stacks, _ = fitted("triads", 600, name="rl-elo")
    best = stacks.iloc[0]
    assert best.lapse > 0.85 and best.log_likelihood - best.chance_log_likelihood < 4


def test_without_triads_or_correct_stacks_there_are_none():
    assert fitted("pseudo-triads", 20, name="rl-elo")[1].empty
    _, stacks, notes = fitted("triads", 5, series="A > B > C > A", name="rl-elo")
    assert stacks.empty and "no correct stack" in notes[0]
