"""Files whose obvious reading is wrong: each is read rightly, or leads to the right question."""

import numpy as np
import pytest

import tiapp
from tests.data.importing.laboratories import experiment
from tiapp.data.importing import Question, Recipe, import_file, with_answers
from tiapp.data.writing import write_table


@pytest.fixture(scope="module")
def truth():
    return experiment("plain", 1)


def written(truth, **columns):
    """The usual columns, and these. None removes one."""
    usual = {"subject": truth.who, "phase": truth.phase, "left": truth.left, "right": truth.right}
    every = usual | {"choice": truth.chosen} | columns
    return truth[[]].assign(**{name: cells for name, cells in every.items() if cells is not None})


@pytest.fixture
def read(tmp_path):
    """Imports a table, or a dict of them by file name. It must ask just if `answer` is given."""

    def read(tables, answer=None):
        for name, table in (tables if isinstance(tables, dict) else {"lab": tables}).items():
            table.to_csv(tmp_path / f"{name}.csv", index=False)
        recipe = Recipe()
        if answer:
            with pytest.raises(Question) as asked:
                import_file(tmp_path, recipe)
            (recipe,) = (each.recipe for each in asked.value.readings if answer in each.meaning)
        return import_file(tmp_path, recipe).trials.table

    return read


def assert_true(table, truth):
    assert table["choice"].tolist() == truth.chosen.tolist()
    assert table["correct"].tolist() == truth.right_choice.tolist()
    assert table["phase"].tolist() == truth.phase.tolist()
    assert table["agent"].nunique() == truth.who.nunique()


@pytest.mark.parametrize("subject", [{}, {"subject": None}])
def test_a_copied_file_is_not_counted_twice(read, truth, subject):
    files = {who: written(own, **subject) for who, own in truth.groupby("who")}
    files["s3 - Copy"] = files["s3"]
    assert_true(read(files, "Leave out s3 - Copy"), truth)
    assert len(read(files, "hold different")) == len(truth) + len(files["s3"])


def test_a_merged_file_beside_its_parts_is_not_counted_twice(read, truth):
    files = {who: written(own) for who, own in truth.groupby("who")}
    assert_true(read(files | {"all": written(truth, age=20)}, "Leave out all"), truth)


def test_the_alphabet_does_not_put_the_test_before_training(read, truth, tmp_path):
    files = {
        f"{who}_{phase}": written(own) for (who, phase), own in truth.groupby(["who", "phase"])
    }
    assert_true(read(files, "order train, test"), truth)
    assert read(files, "order test, train")["phase"][0] == "test"
    tiapp.import_trials(tmp_path, tmp_path / "out", codes={"phase": ["train", "test"]}, quiet=True)
    assert_true(import_file(tmp_path, with_answers(Recipe(), tmp_path / "out")).trials.table, truth)
    with pytest.raises(tiapp.UserError, match="lacks “test”"):
        import_file(tmp_path, Recipe(codes={"phase": ["train", "tset"]}))


def test_files_named_by_subject_and_day_are_not_each_a_subject(read, truth):
    days = truth.groupby(["who", 1 + (truth.trial > 30)])
    files = {f"{who}_day{day}": written(own, subject=None) for (who, day), own in days}
    assert_true(read(files, "one subject's"), truth)


def test_two_spellings_are_one_subject_only_if_their_trial_numbers_differ(read, truth):
    table = written(truth, subject=truth.who.mask(truth.phase == "test", truth.who.str.upper()))
    assert_true(read(table.assign(trial=truth.trial)), truth)
    assert read(table.assign(trial=truth.in_phase))["agent"].nunique() == 8


def test_a_row_number_is_not_the_subject_in_a_short_file(read, truth):
    short = truth[:12]
    assert_true(read(written(short, subject=None, ID=short.trial)), short)


def test_merged_cells_hold_for_the_rows_beneath(read, truth):
    phase = truth.phase.mask(truth.duplicated(["who", "phase"]))
    assert_true(read(written(truth, phase=phase)), truth)


@pytest.mark.parametrize("heading", ["StimSet", "Hierarchy", "Problem"])
def test_a_column_that_may_tell_lists_apart_is_a_question(read, truth, heading):
    table = written(truth, **{heading: np.where(truth.trial % 2, "faces", "houses")})
    assert read(table, "fresh list")["list"].nunique() == 2
    assert "list" not in read(table, "same throughout")


def test_rewards_tell_a_reversal_even_if_subjects_are_at_chance(read):
    truth = experiment("reversal", 1)
    right = np.arange(len(truth)) % 40 < 19
    truth = truth.assign(right_choice=1 * right, chosen=truth.better.where(right, truth.worse))
    assert_true(read(written(truth, reward=truth.right_choice.where(truth.paid.notna()))), truth)


def test_a_short_reversal_is_asked_about_by_its_rewards_or_its_name(read):
    whole = experiment("reversal", 1).query("who == 's0' and phase != 'test'")
    truth = whole.groupby(["phase", "better"], sort=False).head(2).assign(right_choice=[1, 0] * 8)
    truth["chosen"] = truth.better.where(truth.right_choice == 1, truth.worse)
    assert_true(read(written(truth), "reversed for phase"), truth)
    truth["phase"] = truth.phase.str[0]
    assert_true(read(written(truth, reward=truth.right_choice), "were the right ones"), truth)


@pytest.mark.parametrize("heading", ["feedback", "reinforcer", "outcome"])
def test_feedback_in_unknown_words_is_not_ignored(read, truth, heading):
    words = truth.paid.map({1: "smiley", 0: "buzzer"}).fillna("blank")
    table = read(written(truth, **{heading: words}), "a reward and none")
    assert table["rewarded"].fillna(-1).tolist() == truth.paid.fillna(-1).tolist()


def test_a_flag_for_no_feedback_is_read_the_right_way_round(read, truth):
    table = read(written(truth, NoFeedback=truth.paid.isna() * 1))
    assert table["rewarded"].fillna(-1).tolist() == truth.paid.fillna(-1).tolist()


def test_a_result_at_chance_may_be_a_side(read, truth):
    table = written(truth, choice=None, result=truth.took_left * 1)
    assert_true(read(table, "“1” for the first"), truth)


def test_a_side_at_chance_may_be_the_score(read, truth):
    right = np.arange(len(truth)) % 2
    table = read(written(truth, choice=None, response=2 - right), "“1” for right")
    assert table["correct"].tolist() == right.tolist()


def test_a_few_corrections_are_noticed(read):
    truth = experiment("corrections", 1).query("who == 's0'")[:16]
    marks = (truth.attempt > 0).tolist()
    assert 0 < sum(marks) < 10
    kinds = np.where(marks, "correction", "normal")
    assert read(written(truth, kind=kinds))["correction"].tolist() == marks
    numbered = written(truth, trial=(truth.attempt == 0).cumsum())
    assert read(numbered, "are correction trials")["correction"].tolist() == marks


def test_the_latency_is_not_that_of_collecting_the_reward(read, truth):
    table = written(truth, RewardLatency=truth.ms[::-1].to_numpy(), ChoiceLatency=truth.ms)
    assert read(table)["latency"].tolist() == truth.ms.tolist()


def test_a_table_of_small_counts_is_refused(imported):
    with pytest.raises(tiapp.UserError, match="as many trials as “Freq”"):
        imported("pair,choice,Freq", "AB,A,1", "AB,B,1", "BC,B,3", "CD,C,1", "DE,D,1")


def test_the_report_names_the_columns_that_were_not_used(imported):
    assert "  Not used: points" in imported("pair,choice,points", "AB,A,5", "BC,C,5").report()


def test_files_named_by_subject_and_phase_share_their_phases(read, truth):
    parts = truth.groupby(["who", "phase"])
    files = {f"{who}_{phase}": written(own, phase=None) for (who, phase), own in parts}
    assert_true(read(files, "order train, test"), truth)


def test_an_onset_is_not_taken_for_a_set_of_items(read, truth):
    assert_true(read(written(truth, StimOnset=truth.trial % 3)), truth)


def test_a_subject_appended_twice_is_refused(read, truth):
    table = written(truth, trial=truth.trial)
    with pytest.raises(tiapp.UserError, match="subject “s0” comes more than once"):
        read(table.loc[[*table.index, *table.index[truth.who == "s0"]]])


def test_the_subject_in_a_file_name_can_be_reused_on_one_later_day(read, truth, tmp_path):
    files = {f"{who}_day3": written(own, subject=None) for who, own in truth.groupby("who")}
    assert_true(read(files), truth)
    saved = Recipe(columns={"agent": "subject in file name"})
    assert import_file(tmp_path, saved).trials.agents == ("s0", "s1", "s2", "s3")


def with_accuracy(truth, right):
    """The same boards, on which just the trials marked `right` go well."""
    chosen = truth.better.where(right, truth.worse)
    return truth.assign(right_choice=1 * right, chosen=chosen, took_left=chosen == truth.left)


def test_a_group_at_chance_does_not_bear_out_the_natural_order(read):
    truth = experiment("counterbalanced", 1)
    truth = with_accuracy(truth, (truth.group == "one") | (truth.trial % 2 == 0))
    assert_true(read(written(truth, group=truth.group), "reversed for group “two”"), truth)
    guessing = truth[truth.group == "two"]
    assert_true(read(written(guessing), "is E > D"), guessing)


def test_a_short_result_may_be_a_side(read, truth):
    short = truth[:16]
    table = written(short, choice=None, Result=short.took_left * 1)
    assert_true(read(table, "“1” for the first"), short)


def test_an_inverted_reward_does_not_turn_the_series_over(read, truth):
    short = with_accuracy(truth[:48], truth.trial[:48] % 3 > 0)
    table = written(short, reward=1 - short.right_choice)
    found = read(table, "0 means a reward")
    assert_true(found, short)
    assert found["rewarded"].tolist() == short.right_choice.tolist()
    assert read(table, "were the right ones")["correct"].tolist() == table.reward.tolist()


def test_a_condition_that_comes_in_runs_may_be_a_list_unless_it_names_phases(read, truth):
    table = written(truth, phase=None, Condition=np.where(truth.trial < 25, "faces", "houses"))
    assert read(table, "fresh list")["list"].nunique() == 2
    assert_true(read(table.assign(Condition=truth.phase)), truth)


def test_learning_that_starts_over_with_any_column_may_be_a_fresh_list(read, truth):
    training = truth[truth.phase == "train"]
    table = written(training, run=training.in_phase // 16)
    assert "list" not in read(table)
    place = training.in_phase % 16
    table["choice"] = with_accuracy(training, (place > 5) | (place % 2 == 1)).chosen
    assert read(table, "fresh list")["list"].nunique() == 3


def test_new_pictures_make_a_session_a_fresh_list(read, truth):
    day = (1 + truth.trial // 40).astype(str)
    pictures = {"left_image": truth.left + day + ".png", "right_image": truth.right + day + ".png"}
    assert read(written(truth, session=day, **pictures))["list"].nunique() == 2


def test_a_workbook_beside_its_csv_is_not_counted_twice(truth, tmp_path):
    written(truth).to_csv(tmp_path / "lab.csv", index=False)
    write_table(written(truth), tmp_path / "lab.xlsx")
    with pytest.raises(Question, match=r"lab\.csv and lab\.xlsx hold the very same"):
        import_file(tmp_path, Recipe())
    assert_true(import_file(tmp_path, Recipe(skip=["lab.xlsx"])).trials.table, truth)


def test_a_reward_of_thousands_is_not_a_reward_of_one(imported):
    found = imported("pair,choice,reward", "AB,A,500", 'BC,B,"1,000"', "BC,C,0")
    assert found.trials.table["amount"].tolist() == [500, 1000, 0]
