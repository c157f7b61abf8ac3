"""Fitting's likelihoods against simulation, and its statistics against known populations."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import logsumexp
from scipy.stats import t

import tiapp
from tests.analysis.fitting.test_fits import NO_HABITS, PAIRS, simulated
from tests.benchmarks.fitting_checks import shortfalls
from tests.benchmarks.populations import SHORT, TRIADS, population
from tests.support import design_of
from tiapp import Parameter, Subject, UserError, models
from tiapp.analysis.fitting import model_fit
from tiapp.analysis.fitting.candidates import candidates
from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.likelihood import Likelihood
from tiapp.analysis.fitting.selection import select
from tiapp.data.importing import put_through, read_trials
from tiapp.engine import compiling
from tiapp.engine.loop import run_trials


@pytest.mark.parametrize("name", ["q-learning", "two-tier"])
def test_the_likelihood_of_a_run_of_choices_is_how_often_the_model_makes_it(name):
    values = {"lapse": 0.2, "perseveration": 0.7}
    values |= {"alpha": 0.3} if name == "q-learning" else {"delta": 0.2, "attention": "competing"}
    phase = {"trials": 9, "sets": [["A", "B"], ["B", "C"]], "order": "fixed"}
    trials = simulated(name, 40_000, [phase], **values)
    runs = pd.Series(trials.correct.to_numpy(int).reshape(-1, 9) @ 2 ** np.arange(9))
    shares = runs.value_counts(normalize=True).head(12)
    agents = [1 + runs.eq(each).idxmax() for each in shares.index]
    found = tiapp.log_likelihood(trials[trials.agent.isin(agents)], name, **values)
    errors = found[list(map(str, agents))].to_numpy() - np.log(shares.to_numpy())
    assert np.abs(errors).max() < 0.25 and abs(errors.mean()) < 0.06


@pytest.mark.parametrize("lapse", [0, 0.001])
def test_a_history_that_hangs_on_one_hidden_toss_is_filtered(lapse):
    """With a single history, half of these agents would score below −400."""
    results = tiapp.run("bryson2007-exp3-de", agents=12)
    values = results.design.model.model_dump(exclude={"name"}) | {"lapse": lapse}
    assert tiapp.log_likelihood(results.trials, "two-tier", **values).min() > -25


@pytest.mark.parametrize("seed", range(700, 704))
def test_the_mean_of_two_subjects_is_no_surer_than_their_trials_allow(seed):
    """At best, with every trial a fair toss, the side bias has a standard error of 2 / √trials."""
    trials, _ = population("q-learning", TRIADS, 2, seed)
    means = tiapp.fit(trials, ["q-learning"]).population
    [side] = means.query("model == 'q-learning' and parameter == 'side_bias'").itertuples()
    assert side.high - side.low > 4 * 2 / np.sqrt(len(trials))


class Moody(Subject):
    """A hidden mood, which sometimes flips, picks the side."""

    parameters = (Parameter("sure", 0.9, "How surely it follows its mood.", fit=(0.5, 1.0)),)

    def prepare(self):
        self.odds = np.array([self.sure, 1 - self.sure])

    def start(self):
        self.mood = self.random.randrange(2)

    def chances(self, board):
        return [self.odds[self.mood], self.odds[1 - self.mood]]

    def learn(self, board, choice, rewarded):
        if self.random.random() < 0.1:
            self.mood = 1 - self.mood


@pytest.mark.parametrize("plain", [False, True])
def test_a_users_hidden_state_is_filtered(monkeypatch, plain):
    monkeypatch.setattr(models, "_added", {})
    model = models.get_model(tiapp.add_model(Moody))
    if plain:
        monkeypatch.setitem(compiling._loops, model, run_trials)
    trials = simulated("q-learning", phases=[{"trials": 120}], beta=0.0, side_bias=2.0)
    belief, exact = np.full(2, 0.5), 0.0
    for left in (trials.choice == trials.item_1) == (trials.position_1 == 1):
        belief = belief * ([0.8, 0.2] if left else [0.2, 0.8])
        exact += np.log(belief.sum())
        belief = belief / belief.sum() @ [[0.9, 0.1], [0.1, 0.9]]
    assert tiapp.log_likelihood(trials, "moody", sure=0.8).item() == approx(
        exact, abs=3 if plain else 1
    )


class Rippled(Subject):
    """Its likelihood is rough, as a particle filter's or a chaotic network's is."""

    parameters = (Parameter("left", 0.5, "The chance of going left.", fit=(0.1, 0.9)),)

    def chances(self, board):
        left = self.left + 0.02 * np.sin(1e5 * self.left**2) + 0.02 * np.sin(3e6 * self.left)
        return [left, 1 - left]


def test_a_ripple_is_not_taken_for_the_width_of_the_peak(monkeypatch):
    monkeypatch.setattr(models, "_added", {})
    tiapp.add_model(Rippled)
    trials = simulated("q-learning", phases=[{"trials": 100}], beta=0.0)
    fits = tiapp.fit(trials, ["rippled"], set={"side_bias": 0, "lapse": 0})
    [left] = fits.estimates.query("parameter == 'left'").itertuples()
    assert left.high - left.low == approx(4 * 0.053, rel=0.25)  # binomial error, and the ripple's


def test_a_fit_is_the_likelihood_of_its_values_with_lists_and_corrections():
    phase = {"trials": 40, "corrections": 2, "new_list": True}
    design = design_of(phase, sessions=3, model={"name": "rl-elo", "alpha": 0.6, "side_bias": 1.0})
    trials = tiapp.run(design, agents=8).trials
    fits = tiapp.fit(trials, ["rl-elo", "q-learning"])
    assert fits.comparison.model[0] == "rl-elo" and (fits.fits.trials == 120).all()
    again = tiapp.log_likelihood(trials, "rl-elo", **fits.values(3, "rl-elo"))
    assert again["3"] == approx(fits.fits.query("agent == '3'").log_likelihood.iloc[0])
    found = fits.population.query("model == 'rl-elo'").set_index("parameter")
    for name, true in {"alpha": 0.6, "side_bias": 1.0, "perseveration": 0.0}.items():
        assert found.low[name] < true < found.high[name] < found.low[name] + 1.2
    assert "fails" not in fits.headline


def test_the_evidence_of_a_lone_subject_is_the_integral_over_the_prior():
    trials = simulated("rl-elo", phases=[{"trials": 100}], alpha=0.0, side_bias=1.0)
    fits = tiapp.fit(trials, ["rl-elo"])
    rights = ((trials.choice == trials.item_1) == (trials.position_1 == 2)).sum()
    biases = 10 * np.clip(
        t.ppf((np.arange(9999) + 0.5) / 9999, 4, 0, np.hypot(0.35, 0.1 * np.e**0.5)), -0.5, 0.5
    )
    exact = logsumexp(rights * biases - 100 * np.logaddexp(0, biases)) - np.log(9999)
    best = fits.comparison.iloc[0]
    assert best.model == "side-bias" and best.held_out_log_likelihood == approx(exact, abs=0.05)
    assert "baseline “side bias”" in fits.headline and fits.fits.best.sum() == 0


def test_groups_that_differ_are_told_apart_only_where_they_do():
    groups = {
        "slow": {"set": {"alpha": 0.05}},
        "fast": {"set": {"alpha": 0.4}, "series": ["E > D > C > B > A"]},
    }
    design = design_of({"trials": 200}, groups=groups, model={"name": "rl-elo"})
    fits = tiapp.fit(tiapp.run(design, agents=10).trials, ["rl-elo"])
    found = fits.differences.query("model == 'rl-elo'").set_index("parameter")
    assert (found.group["alpha"], found.reference["alpha"]) == ("fast", "slow")
    assert 0.15 < found.low["alpha"] < 0.35 < found.high["alpha"]
    assert found.low["side_bias"] < 0 < found.high["side_bias"]
    assert "differences.csv" in fits.files() and "fails" not in fits.headline


def test_a_model_that_cannot_do_what_the_subjects_did_fails_its_checks():
    fits = tiapp.fit(simulated("rl-elo", 12), ["q-learning"])
    assert "Q-learning fails the checks on" in fits.headline
    assert fits.checks.query("model == 'q-learning' & effect == 'distance'").missed.any()


def test_selection_counts_subjects_and_protects_against_no_difference():
    evidence = np.zeros((20, 2))
    assert select(evidence)[1] == approx([0.5, 0.5], abs=0.01)
    evidence[:16, 0], evidence[16:, 1] = 10, 1000  # the sum favours the second
    frequency, exceedance = select(evidence)
    assert frequency == approx([0.8, 0.2], abs=0.01)
    # With sure evidence, the exceedance is a beta's tail, and the risk has a closed form.
    risk = 1 / (1 + 2**20 / (21 * 4845))
    assert exceedance[0] == approx((1 - risk) * 0.9964 + risk / 2, abs=2e-3)


def test_exceedance_is_exact_where_two_models_fit_alike_and_a_third_fits_badly():
    random = np.random.default_rng(2)
    evidence = random.normal([0.1, 0, -5], [0.3, 0, 0], (40, 3))
    shares = random.dirichlet([1, 1, 1], 100_000)  # the prior, weighted by the likelihood
    weights = (shares @ np.exp(evidence).T).prod(axis=1)
    exact = np.bincount(shares.argmax(axis=1), weights) / weights.sum()
    assert 0.6 < exact[0] < 0.85 and select(evidence)[1] == approx(exact, abs=0.03)


def test_a_search_that_overlooks_a_lapse_does_not_report_an_impossible_choice(monkeypatch):
    choices = Choices(read_trials(simulated("two-tier", 2, lapse=0.2)))
    likelihood = Likelihood(candidates(choices, ["two-tier"], {})[0][-1], choices, None)
    lucky, who = np.tile(likelihood.candidate.default_point, (2, 1)), np.arange(2)
    monkeypatch.setattr(model_fit, "search", lambda *_: lucky.copy())
    points = model_fit.most_likely(likelihood, lambda share: None)
    assert likelihood.at(who, lucky, final=True).max() < -690  # the log of no chance
    assert (likelihood.at(who, points, final=True) > choices.chance).all()


def test_parameters_are_held_tied_and_bounded():
    trials = simulated("rl-elo", 2, alpha=1.0)
    settings = {"q-learning.alpha": "0.001..0.01", "rl-elo.beta": "alpha", "lapse": 0.1}
    fits = tiapp.fit(trials, ["q-learning", "rl-elo"], set=settings | {"q-learning.beta": 2})
    slow, tied = (fits.fits[fits.fits.model == name] for name in fits.models)
    assert slow.alpha.tolist() == [0.01, 0.01] and slow.at_bound.str.contains("alpha").all()
    assert "may lie beyond: Learning rate α in 2 subjects." in fits.cautions[0]
    assert (tied.alpha == tied.beta).all() and (tied.free_parameters == 3).all()
    assert (fits.fits.lapse == 0.1).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"alpha": (0.5, 0.1)}, "the lower first"),
        ({"alpha": "0..x"}, "not a range"),
        ({"lapse": "alpha"}, "a habit cannot be tied"),
        ({"alpha": "0..7"}, "must be from 0 to 1"),
        ({"alpha": "bet"}, "Did you mean “beta”"),
        ({"alpha": "beta", "beta": "alpha"}, "itself tied"),
    ],
)
def test_a_bad_range_or_tie_is_named(settings, message):
    with pytest.raises(UserError, match=message):
        tiapp.fit(simulated("q-learning"), ["q-learning"], set=settings)


def test_what_the_trials_cannot_determine_is_left_empty():
    trials = simulated("rl-elo", 2, phases=[PAIRS]).assign(position_1=pd.NA, position_2=pd.NA)
    fits = tiapp.fit(trials, ["q-learning"])
    assert fits.fits[["alpha", "beta", "side_bias"]].isna().all(axis=None)
    assert fits.fits.perseveration.notna().all()
    assert fits.estimates.query("parameter == 'alpha'").estimate.isna().all()
    assert fits.population.query("parameter == 'alpha'")["mean"].isna().all()
    assert "side-bias" not in fits.results


def test_rows_expanded_from_counts_are_not_taken_for_trials():
    phase = {"trials": 80, "run": 20}
    blocked = simulated("rl-elo", 6, phases=[phase])
    assert tiapp.fit(blocked, ["rl-elo"], set=NO_HABITS).models == ["rl-elo"]
    counts = blocked.sort_values(["agent", "item_1", "correct"], ascending=[True, True, False])
    counts["trial"] = blocked.trial.to_numpy()
    with pytest.raises(UserError, match="not in the order of the trials"):
        tiapp.fit(counts, ["rl-elo"])
    chosen, refusals = candidates(Choices(read_trials(counts)), None, {})
    assert "rule-stack" in [each.name for each in chosen]
    assert list(refusals) == ["labelling"]


def test_a_model_that_fitting_makes_worse_gets_values_that_match_the_accuracy():
    trials = read_trials(tiapp.run(SHORT, model="rl-elo", set={"alpha": 3.0}, agents=4).trials)
    fits = tiapp.fit(trials, ["betasort", "rl-elo"], set=NO_HABITS)
    assert set(fits.matched.model) == {"betasort"} and "matched.csv" in fits.cautions[0]
    assert ["matched.csv" in fits.caution(name) for name in fits.models] == [True, False]
    likeliest, matched = (
        put_through(trials, "betasort", lambda a, m=m: fits.values(a, "betasort", m))["trials"]
        for m in (False, True)
    )
    assert likeliest.correct.mean() + 0.03 < matched.correct.mean() < trials.table.correct.mean()


def test_a_fit_is_not_saved_beside_other_trials(tmp_path):
    design = design_of({"trials": 40}, model={"name": "rl-elo"})
    for seed in (1, 2):
        tiapp.export(design, tmp_path / str(seed), seed=seed)
    fits = tiapp.fit(tmp_path / "1" / "trials.csv", ["rl-elo"])
    assert "estimates.csv" in fits.save(tmp_path / "1")
    with pytest.raises(UserError, match="of another run"):
        fits.save(tmp_path / "2", overwrite=True)


def test_the_number_of_threads_changes_nothing():
    trials = simulated("rl-elo", 4)
    one, two = (tiapp.fit(trials, ["rl-elo", "q-learning"], jobs=jobs).files() for jobs in (1, 2))
    assert one == two


def test_a_lone_subject_says_no_more_of_its_population_than_of_itself():
    fits = tiapp.fit(simulated("rl-elo", phases=[{"trials": 2}]), ["q-learning", "rl-elo"])
    own, whole = (
        table.query("parameter == 'side_bias'").eval("high - low").to_numpy()
        for table in (fits.estimates, fits.population)
    )
    assert (whole > 0.9 * own).all() and own.min() > 3
    assert fits.matched.empty  # two trials cannot show that fitting made a model worse


def test_a_likelihood_with_many_peaks_is_searched_again():
    trials = population("configural", TRIADS, 24, 8)[0]
    hard = trials[trials.agent.isin([13, 23])]  # one search leaves these on a low peak
    assert shortfalls(hard, "asymmetric-q").max() < 0.5


def test_narrow_peaks_are_found_near_those_of_the_other_subjects():
    values = {"tau": 0.05, "delta": 0.013, "lapse": 0.04}
    trials = tiapp.run(SHORT, model="two-tier", set=values, agents=8, seed=2).trials
    choices = Choices(read_trials(trials))
    likelihood = Likelihood(candidates(choices, ["two-tier"], {})[0][-1], choices, None)
    found = likelihood.at(np.arange(8), model_fit.most_likely(likelihood, lambda _: None), True)
    assert (tiapp.log_likelihood(trials, "two-tier", **values) - found).clip(0).sum() < 25


def test_a_peak_beyond_a_jump_is_found_though_the_first_climbs_agree():
    trials = population("betasort", SHORT, 2, 7)[0]
    choices = Choices(read_trials(trials))
    for name, jumps in (("betasort", True), ("q-learning", False)):
        assert Likelihood(candidates(choices, [name], {})[0][-1], choices, None).has_jumps == jumps
    assert shortfalls(trials[trials.agent == 1], "betasort", 1500).max() < 0.5


class Tiring(Subject):
    faults = ("It tired.",)

    def start(self):
        self.count = 0

    def choose(self, board):
        return -1 if self.count == 15 else board[0]

    def learn(self, board, choice, rewarded):
        self.count += 1

    def chances(self, board):
        return [1.0, 1.0]


def test_free_runs_that_a_fault_cuts_short_are_reported(monkeypatch):
    monkeypatch.setattr(models, "_added", {})
    monkeypatch.setitem(compiling._loops, models.get_model(tiapp.add_model(Tiring)), run_trials)
    fits = tiapp.fit(simulated("q-learning", 2, [{"trials": 20}]), ["tiring", "q-learning"])
    assert "its checks lack 25.0% of their trials" in fits.caution("tiring")
    assert "stopped early" not in fits.caution("q-learning")
    options = {"subjects": [2], "scale": [1], "pool": 10}
    plan = tiapp.plan(design_of({"trials": 20}), ["tiring", "q-learning"], **options)
    [note] = [note for note in plan.notes if "stopped early" in note]
    assert note.startswith("10 of 10 simulated Tiring subjects") and note.endswith("It tired.")
