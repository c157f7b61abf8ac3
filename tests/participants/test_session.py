import base64
import itertools
import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import tiapp
from tests.participants.support import best, short_design
from tests.support import design_of
from tiapp.analysis.effects import effect
from tiapp.analysis.effects.findings import Options
from tiapp.analysis.effects.learning import failures
from tiapp.analysis.effects.scores import SCORES
from tiapp.data.importing import read_trials
from tiapp.design import DesignError, changed, from_toml, load_design, run_key, to_toml
from tiapp.participants import screens, wording
from tiapp.participants.lab_class import open_class
from tiapp.participants.session import ParticipantSession, next_group
from tiapp.participants.stimuli import Stimuli
from tiapp.participants.tables import tables_of, tally_of, trials_table
from tiapp.participants.volunteer import Volunteer

RICH = design_of(
    {"trials": 12, "until": {"correct": 5, "of": 6}, "corrections": 2, "otherwise": "continue"},
    {"trials": 4, "forced": "random", "reward_right": 0.5, "amount": 3},
    {"trials": 4, "series": "reversed", "sessions": 2},
    {"sets": "triads", "trials": 3, "new_list": True},
    shuffle_items=True,
    groups={"plain": {}, "other": {"series": "E > X > C > B", "set": {"p2.trials": 2}}},
)


def finished(session, choose=best):
    while session.board:
        session.choose(choose(session), 0.5)
    return session


def worst(session):
    return (best(session) + 1) % len(session.board)


def test_people_get_the_very_trials_of_agents_that_choose_alike():
    agents = tiapp.run(RICH, agents=2, jobs=1).trials
    runs = []
    for (agent, group), own in agents.groupby(["agent", "group"], observed=True):
        session = ParticipantSession(RICH, RICH.cohort.seed, agent, group)
        for intended in own["intended"]:
            session.choose(session.board.index(session.run.design.series.number(intended)))
        assert session.run.finished
        runs.append(session.run)
    people = trials_table(RICH, runs).drop(columns="latency")
    assert {"group", "series", "session", "list", "amount"} <= set(people)
    assert people.to_csv() == agents[people.columns].to_csv()


def test_a_class_with_groups_orders_and_lists_opens_whole(tmp_path):
    with open_class(RICH, tmp_path) as lab:
        for event in lab.joining("abcd"):
            lab.apply(event)
        runs = [finished(session).run for session in lab.sessions]
        lab.save(ended=True)
    trials, written = read_trials(tmp_path), trials_table(RICH, runs)
    assert trials.groups == tuple(run.group for run in runs) and not trials.feedback_unknown
    kept = ["agent", "choice", "correct", "series", "session", "list", "amount", "latency"]
    assert trials.table[kept].to_csv() == written[kept].to_csv()


def test_groups_stay_even():
    design, taken = short_design(groups={"a": {}, "b": {}, "c": {}}), []
    for _ in range(30):
        taken.append(next_group(design, taken))
        sizes = [taken.count(name) for name in "abc"]
        assert max(sizes) - min(sizes) <= 1


def test_a_fresh_list_has_fresh_pictures_and_the_ending_shows_every_order():
    session, rests, seen = ParticipantSession(RICH, 5, 1, "plain"), [], {1: set(), 2: set()}
    texts = set()
    while session.board:
        rests += [session.rest.title] if session.rest else []
        pictures = session.pictures
        session.choose(best(session))
        seen[session.run.trials[-1]["list"]].update(each.pattern for each in pictures)
        texts.add(session.feedback().text.partition(".")[0])
    assert rests == ["A break", "A break", "New pictures"]
    assert len(seen[1]) == 5 and seen[2] and not seen[1] & seen[2]
    assert "Reward: 3 points" in texts
    first, reverse, fresh = (order.chains[0] for order in session.run.orders())
    assert reverse == first[::-1] and {each.pattern for _, each in fresh} >= seen[2]
    assert all(right == of for right, of in session.run.scores().values())


def test_patterns_have_equal_ink_and_differ():
    patterns = [each.pattern for each in Stimuli(64, 1, 1, {}).of_list(1)]
    assert {pattern.count("#") for pattern in patterns} == {13}
    pairs = itertools.combinations(patterns, 2)
    assert min(sum(map(str.__ne__, a, b)) for a, b in pairs) >= 4


@pytest.mark.parametrize("pictures", ["patterns", "design"])
def test_nothing_that_a_page_is_told_follows_rank(pictures):
    design, best_items, on_left = short_design({"pictures": pictures}), [], 0
    for agent in range(1, 201):
        session = ParticipantSession(design, 7, agent)
        best_items.append(session.run.stimuli[0][0])
        on_left += best(session) == 0
    assert 70 < on_left < 130
    for trait in ("colour", "nickname", "pattern" if pictures == "patterns" else "shape"):
        assert max(Counter(getattr(each, trait) for each in best_items).values()) < 45


def test_a_page_hears_no_name_and_nothing_of_a_probes_answer():
    phase = {"name": "Secret", "sets": "pairs", "feedback": "none", "trials": 12, "corrections": 2}
    design = design_of(phase, series="Top > Middle > Bottom", title="Secret", groups={"Secret": {}})
    heard = []
    for choose in (best, worst):
        session, own = ParticipantSession(design, 3, 1, "Secret"), [screens.welcome(design)]
        while session.board:
            own.append(screens.screen(session))
            session.choose(choose(session))
            own.append(session.feedback()[1:])
        heard.append(json.dumps(own))
    assert heard[0] == heard[1]
    assert not [word for word in ("Top", "Middle", "Bottom", "Secret") if word in heard[0]]
    assert "Top" in json.dumps(screens.screen(session))


def test_the_designs_own_pictures_stay_with_their_items():
    png = base64.b64encode(b"\x89PNG\r\n\x1a\n and so on").decode()
    looks = {"A": {"picture": png}, "B": {"colour": "#123456", "shape": "star"}}
    design = short_design({"pictures": "design"}, looks=looks, shuffle_items=True)
    for agent in (1, 2, 3):
        run = ParticipantSession(design, 1, agent).run
        shown = dict(run.orders()[0].chains[0])
        assert (shown["A"].media_type, shown["A"].content[:4]) == ("image/png", b"\x89PNG")
        assert b"#123456" in shown["B"].content and b"<polygon" in shown["B"].content
        assert len({each.key for each in shown.values()}) == 5


@pytest.mark.parametrize(
    "rule", [{"exclude_below": 75, "exclude_over": 4}, {"exclude_missed": True}]
)
def test_a_non_learner_is_set_aside_but_only_once_they_are_done(rule):
    phase = {"trials": 6, "until": {"correct": 5, "of": 5}}
    design = design_of(phase, participants=rule)
    good, bad, slow = (ParticipantSession(design, 1, agent) for agent in (1, 2, 3))
    slow.choose(best(slow))
    runs = [finished(good).run, finished(bad, worst).run, slow.run]
    for ended, kept, excluded in ((False, "13", "2"), (True, "1", "23")):
        tables = tables_of(design, runs, ended)
        assert "".join(tables["trials.csv"]["agent"].unique()) == kept
        assert "".join(tables["excluded.csv"]["agent"].unique()) == excluded
    assert tables["participants.csv"]["excluded_because"].map(bool).tolist() == [False, True, True]


def test_the_settings_travel_with_the_design_and_change_no_run():
    plain = load_design("short-class")
    design = changed(plain, participants={"consent": 'Two\n"lines"', "cross_ms": 250})
    assert from_toml(to_toml(design)).participants == design.participants != plain.participants
    assert run_key(design) == run_key(plain)
    with pytest.raises(DesignError, match="instructions"):
        changed(plain, participants={"instruction": "Misspelt"})


def test_volunteers_overwrite_nobody_and_fill_the_groups_evenly(tmp_path):
    design = short_design(groups={"=a": {}, "b": {}})
    volunteers = [Volunteer(design, tmp_path, "007") for _ in range(6)]
    for volunteer in volunteers:
        volunteer.session.choose(0, 0.5)
        volunteer.save_trials()
    groups = [each.session.run.group for each in volunteers]
    assert all(set(groups[k : k + 2]) == {"=a", "b"} for k in (0, 2, 4))
    assert read_trials(volunteers[0].path).agents == ("007",)
    assert len(read_trials(tmp_path).agents) == 6
    saved = load_design(volunteers[0].folder / "design.toml")
    again = ParticipantSession(saved, saved.cohort.seed, 1, groups[0])
    patterns = pd.read_csv(volunteers[0].folder / "stimuli.csv")["pattern"]
    assert np.array_equal(patterns, [each.pattern for each in again.run.stimuli[0]])


@pytest.mark.parametrize("agent", [1, 2, 3])
def test_a_person_sees_an_item_named_red_in_red_at_any_rank(agent):
    keys = {"participants": {"pictures": "design"}, "shuffle_items": True}
    run = ParticipantSession(
        design_of({"trials": 2}, series="red > x > blue", **keys), 1, agent
    ).run
    seen = dict(zip(run.series[0].names, run.stimuli[0], strict=True))
    assert (seen["red"].colour, seen["blue"].colour) == ("#d7261e", "#1d63d8")
    assert "red" in seen["red"].description


def test_the_length_spans_the_groups():
    groups = {"short": {}, "long": {"set": {"p1.trials": 148}}}
    assert wording.length(short_design()).endswith("10 trials: about 1 minute.")
    said = wording.length(short_design(groups=groups))
    assert said.endswith("10 to 150 trials: about 1 to 3 minutes.")


def test_someone_unfinished_counts_only_where_they_were_judged():
    phase = {"trials": 4, "until": {"correct": 4, "of": 4}}
    design, runs = design_of(phase, phase), []
    for agent, rights in enumerate(([1] * 8, [0] * 4, [1] * 5, [1] * 2), 1):
        session = ParticipantSession(design, 1, agent)
        for right in rights:
            session.choose(best(session) if right else 1 - best(session))
        runs.append(session.run)
    tally = tally_of(design, runs)
    expected = [[0, 0, 0], [100, 0, 100], [0, np.nan, np.nan], [np.nan] * 3]
    np.testing.assert_array_equal(failures(tally, Options()).values, expected)
    passed = SCORES["passed"].of(tally, Options()).values.ravel()
    np.testing.assert_array_equal(passed, [100, 0, np.nan, np.nan])


def test_a_first_phase_that_everyone_passes_at_once_took_one_session():
    daily = {"trials": 4, "sessions": 3}
    design = design_of(*(daily | {"until": {"correct": n, "of": n}} for n in (4, 8)))
    runs = [finished(ParticipantSession(design, 1, agent)).run for agent in (1, 2)]
    assert list(effect("criterion-sessions", tally_of(design, runs)).table["mean"]) == [1, 2]
