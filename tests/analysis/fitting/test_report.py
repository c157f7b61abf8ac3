import html
import re

import pytest

import tiapp
from tests.analysis.fitting.test_fits import simulated
from tiapp.analysis.fitting import listings, methods, report
from tiapp.analysis.fitting.labels import data_files, number
from tiapp.analysis.fitting.sections import Sections

HOSTILE = "<script>$x$</script>"
SET = {"alpha_minus": "alpha_plus", "tau": (0.01, 2), "lapse": 0.02}


@pytest.fixture(scope="module")
def fits():
    trials = tiapp.run("counterbalanced-reversal", agents=3).trials
    trials["group"] = trials["group"].astype(str).replace("forward", HOSTILE)
    return tiapp.fit(trials, ["rl-elo", "asymmetric-q", "labelling"], set=SET)


def cells(listing, title):
    [column] = [each for each in listing.columns if each.title == title]
    return [column.text(row) for row in range(listing.rows)]


def test_the_report_is_whole_self_contained_and_escaped(fits, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "_MOST_ROWS", 5)
    assert "report.html" in fits.save(tmp_path, recovery=tiapp.recover(fits, subjects=3))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and html.escape(HOSTILE) in page
    assert not re.search(r'(src|href)="(?!#|data:)', page)
    assert page.index(fits.headline) < page.index("<table")
    sections = ["Comparison", "Estimates", "Checks", "Subjects", "Recovery", "Method"]
    assert re.findall("<h2>(.*)</h2>", page) == sections
    assert "first 5 of 6 rows. The rest are in estimates.csv" in page
    assert not re.search(r"alpha_|side_bias|rl-elo|\bnan\b", re.sub("<[^>]*>", " ", page))


def test_the_data_files_are_named_without_their_folders(fits, tmp_path):
    assert "trials are from" not in fits.html()  # a table has no file
    trials = tiapp.run("first-look", agents=1).trials
    paths = [tmp_path / name for name in ("a/trials.csv", "b/trials.csv", "b/R&amp;D.csv")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        trials.to_csv(path, index=False)
    files = tiapp.fit(paths, ["rl-elo"]).files()
    sentence = "The trials are from “trials.csv” (2 files) and “R&amp;D.csv”."
    assert sentence in files["fits.txt"].decode().splitlines()
    assert html.escape(sentence) in files["report.html"].decode()
    assert "3 subjects from “trials.csv” (2 files)" in files["report.html"].decode()
    assert data_files(list("abcc"), 1) == "“a” and 3 more files"


def test_the_method_says_what_was_done(fits):
    *paragraphs, parameters = methods.methods(fits)
    method = " ".join(paragraphs)
    assert "2 models (RL-Elo and Asymmetric Q)" in method and "6 subjects in 2 groups" in method
    assert "likelihood was exact" in method and "recovery" not in method
    assert "prior N(0.5, 0.35²)" in method and "N(log 0.1, 1²)" in method
    for said in ("α⁻ tied to Winner", "τ fitted from 0.01 to 2", "Lapse held at 0.02"):
        assert said in parameters
    assert methods.left_out(fits)[0].startswith("Labelling: ")


def test_one_subject_is_not_said_to_be_a_population(fits):
    alone = tiapp.fit(fits.trials.of("1"), ["rl-elo"])
    assert "population" not in " ".join(methods.methods(alone))
    titles = [column.title for column in listings.comparison(alone).columns]
    assert "Probability" in titles and not any("exceedance" in title for title in titles)
    [part] = Sections(alone, ["rl-elo"]).parts("Estimates")
    assert cells(part.table, "Parameter")[0] == "Learning rate α"


def test_tables_and_charts_show_the_numbers_of_the_files(fits):
    _, population, each = Sections(fits, ["rl-elo"]).parts("Estimates")
    means = fits.population.query("model == 'rl-elo' and parameter == 'alpha'")
    drawn = population.charts[0]
    assert drawn.categories == [HOSTILE, "backward"]
    assert [*drawn.traces[0].y, *drawn.traces[0].high] == [*means["mean"], *means["high"]]
    own = fits.estimates.query("model == 'rl-elo' and parameter == 'alpha'")["estimate"]
    assert drawn.traces[1].y == [*sorted(own[:3]), *sorted(own[3:])]
    shown = [float(cell.split()[0]) for cell in cells(each.table, "Learning rate α")]
    assert shown == pytest.approx(list(own), rel=0.006)
    best = fits.fits.query("best == 1")
    assert listings.most_likely(fits).fits == list(zip(best["agent"], best["model"], strict=True))


def test_numbers_keep_three_figures():
    values = (0.2, -0.15, 0.99996, 123.4, -1e-7)
    assert list(map(number, values)) == ["0.200", "−0.150", "1.00", "123", "0"]


def test_each_subjects_rows_name_its_group(fits):
    groups = dict(zip(fits.trials.agents, fits.trials.groups, strict=True))
    for table in (fits.fits, fits.estimates, fits.predictions):
        assert dict(zip(table["agent"], table["group"], strict=True)) == groups


def test_the_headline_claims_no_contest_that_was_not_held(fits):
    assert "only model" not in fits.headline
    assert "RL-Elo, the only model fitted," in tiapp.fit(fits.trials, ["rl-elo"]).headline
    assert tiapp.fit(fits.trials, ["chance"]).headline.startswith("Only baselines were fitted")


def test_parameters_that_cannot_be_separated_are_announced(fits):
    assert "separate" not in fits.caution("rl-elo")
    freed = tiapp.fit(fits.trials, ["rl-elo"], set={"beta": (0.1, 10)})
    assert "cannot separate Learning rate α from Sharpness β" in methods.warnings(freed)[0]


def test_a_value_at_its_bound_is_announced(fits):
    cramped = tiapp.fit(fits.trials, ["rl-elo"], set={"alpha": (0.01, 0.1)})
    assert "may lie beyond: Learning rate α in 6 subjects" in methods.warnings(cramped)[0]
    assert cells(listings.most_likely(cramped), "Most likely values")[0].startswith("α 0.100*")


def test_imported_trials_are_named_after_the_file_that_they_came_from(tmp_path):
    tiapp.run("first-look", agents=1).trials.to_csv(tmp_path / "rats.csv", index=False)
    tiapp.import_trials(tmp_path / "rats.csv", tmp_path / "out")
    assert tiapp.fit(tmp_path / "out", ["rl-elo"]).source == "The trials are from “rats.csv”."


def test_two_subjects_that_agree_are_not_reported_as_a_null_result():
    headline = tiapp.fit(simulated("rl-elo", 2, alpha=1.0), ["rl-elo"]).headline
    assert headline.startswith("RL-Elo fits each of these 2 subjects best, but more would be")
    assert "Learning adds little" not in headline


def test_the_headline_says_when_a_habit_makes_most_of_the_gain():
    trials = simulated("rl-elo", 6, [{"trials": 600}], alpha=0.1, side_bias=2.5)
    fits = tiapp.fit(trials, ["rl-elo"])
    height = fits.comparison.set_index("model").log_likelihood
    gain = height - height["chance"]
    share = gain["side-bias"] / gain["rl-elo"]
    assert f"the baseline “side bias” makes {share:.0%} of RL-Elo’s gain" in fits.headline


def test_the_intervals_of_an_all_or_none_model_come_with_a_caution():
    fits = tiapp.fit(simulated("one-tier", 1, [{"trials": 30}]), ["one-tier", "rl-elo"])
    assert "different values of Threshold τ and Step δ" in fits.caution("one-tier")
    assert "all or none" not in fits.caution("rl-elo")
