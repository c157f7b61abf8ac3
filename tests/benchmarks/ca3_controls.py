"""The tables of docs/ca3.md: `python -m tests.benchmarks.ca3_controls`, a few minutes."""

import pandas as pd

import tiapp
from tiapp.analysis.published import published
from tiapp.design import changed, load_design, with_settings
from tiapp.reproductions.wu import rewards_reversed

TABLE_2 = published("wu2001")["table_2"]
PAIRS = TABLE_2["pairs"]
PREMISES, INNER = PAIRS[:6], PAIRS[6:12]
DISTANCES = {"D1": ["BD", "CE", "DF"], "D2": ["BE", "CF"], "D3": ["BF"]}


def in_training(design, **keys):
    """`design` with these keys set in every phase but the test."""
    names = [phase.name for phase in design.phases[:-1]]
    return with_settings(design, {f"{name}.{k}": v for name in names for k, v in keys.items()})


def unguided(design):
    return changed(design, phases=[phase for phase in design.phases if phase.name != "guided"])


def uncued_test(design):
    """`design`, whose training has a fixed length, with the goal cue off in its last phase."""
    trained = sum(phase.trials for phase in design.phases[:-1])
    return changed(design, interventions=[{"after_trial": trained, "set": {"goal_fraction": 0.0}}])


def outcomes_unrelated(design):
    return in_training(design, reward_right=0.5, reward_wrong=0.5)


def uninformed(design):
    """Training that tells a network nothing about the order."""
    return in_training(outcomes_unrelated(unguided(design)), forced="random", order="shuffled")


def told_but_not_learning(design):
    """Only right answers are ever trained, on fixed synapses. Only a decoder could gain by it."""
    return with_settings(in_training(unguided(design), forced="right"), {"mu": 0.0})


def controls():
    usual, literal = load_design("wu2001"), load_design("wu2001-literal")
    by_order = load_design("wu2001-training-order")
    by_codes = with_settings(usual, {"decoder": "input-codes"})
    return {
        "No stages: shuffled from the start": in_training(usual, order="shuffled", run=1),
        "Decoded by input codes": by_codes,
        "Goal cue off throughout": with_settings(usual, {"goal_fraction": 0.0}),
        "No answer handed over (no `guided` phase)": unguided(usual),
        "The same, goal cue off in the test alone": uncued_test(unguided(usual)),
        "Outcomes unrelated to the choice, no answer handed over": outcomes_unrelated(
            unguided(usual)
        ),
        "Outcomes unrelated to the choice, answers handed over": outcomes_unrelated(usual),
        "No information about the order, training states": uninformed(usual),
        "No information about the order, input codes": uninformed(by_codes),
        "Right answers forced with μ = 0, training states": told_but_not_learning(usual),
        "Right answers forced with μ = 0, input codes": told_but_not_learning(by_codes),
        "`wu2001-literal`": literal,
        "`wu2001-literal`, rewards reversed": rewards_reversed(literal),
        "`wu2001-training-order`": by_order,
        "`wu2001-training-order`, rewards reversed": rewards_reversed(by_order),
        "`wu2001-training-order`, goal cue off": with_settings(by_order, {"goal_fraction": 0.0}),
    }


def by_pair(results, column="correct"):
    """[network, pair]: means in the test. Pairs are named by rank, so A is always the best."""
    test = results.trials.query("phase == 'test'")
    letters = dict(zip(results.design.series.names, "ABCDEFG", strict=True))
    first, second = (test[item].astype(str).map(letters) for item in ("item_1", "item_2"))
    return test[column].astype(float).groupby([test["agent"], first + second]).mean().unstack()


def cell(values, places=0):
    return f"{values.mean():.{places}f} ± {values.sem():.{places}f}"


def show(rows):
    table = pd.DataFrame(rows).fillna("")
    print("\n| " + " | ".join(table) + " |\n" + "|---" * table.shape[1] + "|")
    print("\n".join("| " + " | ".join(map(str, row)) + " |" for row in table.to_numpy()))


def main():
    usual = load_design("wu2001")
    runs = {
        "30 networks": tiapp.run(usual),
        "200 networks": tiapp.run(usual, agents=200),
        "200, rewards reversed": tiapp.run(rewards_reversed(usual), agents=200),
    }
    right = {label: 100 * by_pair(results) for label, results in runs.items()}
    paper = zip(PAIRS, TABLE_2["percent"], TABLE_2["sem"], strict=True)
    rows = [
        {"% right": pair, "Paper": f"{percent:.0f} ± {sem:.0f}"}
        | {label: cell(table[pair]) for label, table in right.items()}
        for pair, percent, sem in paper
    ]
    for name, pairs in (("Inner six", INNER), ("All 13", PAIRS)):
        printed = pd.Series(TABLE_2["percent"], PAIRS)[pairs].mean()
        ours = {label: cell(table[pairs].mean(axis=1), 1) for label, table in right.items()}
        rows.append({"% right": name, "Paper": f"{printed:.1f}"} | ours)
    show(rows)

    rows = []
    for label, results in runs.items():
        each = by_pair(results, "decoding_strength")
        d1, d2, d3 = (each[pairs].mean(axis=1) for pairs in DISTANCES.values())
        measures = {"D1": d1, "D2": d2, "D3": d3, "D2 − D1": d2 - d1, "D3 − D2": d3 - d2}
        rows.append({"Strength": label} | {k: cell(v, 2) for k, v in measures.items()})
        trials, agents = results.trials, results.agents
        print(
            f"\n{label}: activity {trials['training_activity'].mean():.1%} in training and "
            f"{trials['test_activity'].mean():.1%} in tests; {agents['passed'].mean():.0%} met the "
            f"criterion; {agents['fault'].notna().sum()} stopped; {agents['trials'].mean():.0f} "
            f"trials; {by_pair(results, 'guessed').mean(axis=None):.1%} of tests guessed."
        )
    show(rows)

    rows = []
    for label, design in controls().items():
        table = 100 * by_pair(tiapp.run(design, agents=50))
        groups = {"AB": ["AB"], "FG": ["FG"], "Premises": PREMISES, "Inner six": INNER}
        cells = {k: cell(table[v].mean(axis=1)) for k, v in (groups | {"All 13": PAIRS}).items()}
        rows.append({"% right": label, "Networks": len(table)} | cells)
    show(rows)


if __name__ == "__main__":
    main()
