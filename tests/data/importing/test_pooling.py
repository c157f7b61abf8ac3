import pytest

import tiapp
from tiapp.data.importing import Recipe, import_file, read_trials
from tiapp.errors import UserError


def sit(folder, seed, series="A > B > C > D"):
    phases = [{"name": "train", "trials": 12}]
    return tiapp.export(tiapp.parse_design({"series": series, "phases": phases}), folder, seed=seed)


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def test_a_class_is_pooled_with_each_subject_as_it_was(tmp_path):
    folders = [sit(tmp_path / name, seed) for seed, name in enumerate(["ann", "紅"])]
    for source in (tmp_path, folders, [*folders, folders[0] / "trials.csv"]):
        pooled = read_trials(source)
        assert pooled.agents == ("1 (ann)", "1 (紅)")
        for agent, folder in zip(pooled.agents, folders, strict=True):
            assert (pooled.of(agent).rows == read_trials(folder).rows).all()


def test_a_pool_saved_among_its_files_is_not_counted_again(tmp_path):
    sit(tmp_path / "ann", 1), sit(tmp_path / "bo", 2)
    import_file(tmp_path, Recipe(), tmp_path / "everyone")
    assert len(read_trials(tmp_path).rows) == len(read_trials(tmp_path / "everyone").rows) == 24


def test_different_series_are_not_pooled(tmp_path):
    sit(tmp_path / "ann", 1), sit(tmp_path / "bo", 2, "A > B > C > D > E")
    with pytest.raises(UserError, match="one series"):
        read_trials(tmp_path)


def test_sessions_run_on_in_the_order_of_their_numbers(tmp_path):
    header = "rat,trial,pair,acc\n"
    write(
        tmp_path,
        {"day10.csv": f"{header}007,1,BC,0\n", "day2.csv": f"{header}007,1,AB,1\n007,2,AB,1\n"},
    )
    table = tiapp.import_trials(tmp_path, quiet=True)
    assert table[["agent", "trial", "correct"]].to_numpy().tolist() == [
        ["007", 1, 1],
        ["007", 2, 1],
        ["007", 3, 0],
    ]


def test_with_no_subject_column_each_file_is_a_subject(tmp_path):
    write(tmp_path, {"007.csv": "pair,acc\nAB,1\n", "NA.csv": "acc;pair\n0;BC\n"})
    table = tiapp.import_trials(tmp_path, quiet=True)
    assert dict(zip(table["agent"], table["correct"], strict=True)) == {"007": 1, "NA": 0}


def test_what_cannot_be_pooled_is_named(tmp_path):
    with pytest.raises(UserError, match="holds no CSV"):
        read_trials(tmp_path)
    write(tmp_path, {"a.csv": "pair,acc\nAB,1\n", "b.csv": "pair,acc,reward\nAB,1,1\n"})
    with pytest.raises(UserError, match="column “reward”"):
        tiapp.import_trials(tmp_path)
