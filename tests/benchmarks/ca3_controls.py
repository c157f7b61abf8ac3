"""The tables of docs/ca3.md: `python -m tests.benchmarks.ca3_controls`, about five minutes."""

from itertools import pairwise
from string import ascii_uppercase

import pandas as pd

import tiapp
from tests.support import design_of
from tiapp.analysis.published import published
from tiapp.design import changed, load_design, with_settings
from tiapp.reproductions.wu import rewards_reversed, unrewarding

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


def probes(pairs, each=10):
    sets = [list(pair) for pair in pairs]
    return {"name": "test", "sets": sets, "feedback": "none", "trials": each * len(sets)}


def balanced(chain, pairs):
    """The model of wu2001 on any chain: 40 of each premise's two sequences, shuffled."""
    training = {"run": 2, "forced": "each", "trials": 80 * (len(chain) - 1)}
    model = load_design("wu2001").data()["model"]
    return design_of(training, probes(pairs), series=" > ".join(chain), model=model)


def free_choice(chain, *later, each=100, **values):
    """The defaults, with so many shuffled trials of each premise, any later phases and a test."""
    items = list(dict.fromkeys(chain))
    pairs = [*pairwise(chain), *(inner_pairs(chain) if len(items) == len(chain) else ())]
    phases = {"trials": each * (len(chain) - 1)}, *later, probes(pairs)
    return design_of(*phases, series=" > ".join(chain), model={"name": "ca3", **values})


def inner_pairs(chain):
    inner = chain[1:-1]
    return [a + b for k, a in enumerate(inner) for b in inner[k + 2 :]]


REVERSAL = {"trials": 400, "reward_right": 0.0, "reward_wrong": 1.0}


def took_first(results):
    """[network, pair]: how often the test's pairs got the first item that the design lists."""
    test = results.trials.query("phase == 'test'")
    listed = {frozenset(pair): "".join(pair) for pair in results.design.phases[-1].sets}
    pairs = [listed[frozenset(items)] for items in zip(test.item_1, test.item_2, strict=True)]
    pairs = pd.Series(pairs, test.index)
    return (test.choice.astype(str) == pairs.str[0]).groupby([test.agent, pairs]).mean().unstack()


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


def means(table, **groups):
    return {name: cell(100 * table[pairs].mean(axis=1)) for name, pairs in groups.items()}


def table_2():
    usual = load_design("wu2001")
    runs = {"wu2001": usual, "Rewards reversed": rewards_reversed(usual)}
    runs = {label: tiapp.run(design, agents=200) for label, design in runs.items()}
    paper = pd.Series(TABLE_2["percent"], PAIRS)
    groups = {pair: [pair] for pair in PAIRS} | {"Inner six": INNER, "All 13": PAIRS}
    errors = {pair: f" ± {sem:.0f}" for pair, sem in zip(PAIRS, TABLE_2["sem"], strict=True)}
    printed = {k: f"{paper[pairs].mean():.0f}{errors.get(k, '')}" for k, pairs in groups.items()}
    ours = {label: means(by_pair(results), **groups) for label, results in runs.items()}
    show(pd.DataFrame({"Paper": printed} | ours).rename_axis("% right").reset_index())
    rows = []
    for label, results in runs.items():
        each, trials = by_pair(results, "decoding_strength"), results.trials
        d1, d2, d3 = (each[pairs].mean(axis=1) for pairs in DISTANCES.values())
        measures = {"D1": d1, "D2": d2, "D3": d3, "D2 − D1": d2 - d1, "D3 − D2": d3 - d2}
        rows.append({"Strength": label} | {k: cell(v, 3) for k, v in measures.items()})
        print(f"\n{label}:", trials[["training_activity", "test_activity"]].mean().to_dict())
    show(rows)


def controls():
    usual, by_order = load_design("wu2001"), load_design("wu2001-training-order")
    guided = load_design("wu2001-guided")
    designs = {
        "`wu2001`, shuffled from the start": in_training(usual, order="shuffled", run=2),
        "`wu2001`, outcomes by the toss of a coin": unrewarding(usual),
        "`wu2001`, no learning": with_settings(usual, {"mu": 0.0}),
        "`wu2001-literal`": load_design("wu2001-literal"),
        "`wu2001-guided`": guided,
        "`wu2001-guided`, no answer handed over": unguided(guided),
        "`wu2001-training-order`": by_order,
        "`wu2001-training-order`, rewards reversed": rewards_reversed(by_order),
    }
    groups = {"Premises": PREMISES, "Inner six": INNER, "All 13": PAIRS}
    tables = {label: by_pair(tiapp.run(design, agents=50)) for label, design in designs.items()}
    show([{"% right": label} | means(table, **groups) for label, table in tables.items()])


def source_of_order():
    rows = []
    for chain in ("ABCDEFG", "ABCDEFGA", ascii_uppercase[:13]):
        line = "".join(dict.fromkeys(chain))
        premises, skips = [a + b for a, b in pairwise(chain)], inner_pairs(line)
        skips = [pair for pair in skips if line.index(pair[1]) - line.index(pair[0]) == 2]
        table = took_first(tiapp.run(balanced(chain, premises + skips), agents=50))
        cells = means(table, Premises=premises, **{pair: [pair] for pair in skips})
        rows.append({"% earlier item": chain} | cells)
    show(rows)


def at_the_defaults():
    designs = {
        "Five items": free_choice("ABCDE"),
        "Seven items": free_choice("ABCDEFG"),
        "Transverse patterning": free_choice("ABCA"),
        "Transverse patterning, 200 of each": free_choice("ABCA", each=200),
        "Five items, then 400 trials reversed": free_choice("ABCDE", REVERSAL),
        "Five items, no learning": free_choice("ABCDE", mu=0.0),
    }
    rows = []
    for label, design in designs.items():
        table = took_first(tiapp.run(design, agents=100))
        table = 1 - table if "reversed" in label else table
        premises = ["".join(pair) for pair in pairwise(design.chains[0].split(" > "))]
        groups = {"Premises": premises, "Inner pairs": list(set(table) - set(premises))}
        weakest = table[premises].mean().idxmin()
        cells = means(table, **{name: pairs for name, pairs in groups.items() if pairs})
        rows.append({"% right": label} | cells)
        rows[-1]["Weakest premise"] = f"{weakest} {cell(100 * table[weakest])}"
    show(rows)
    for preset in ("dusek1997", "bryson2007-exp3-de"):
        agents = tiapp.run(preset, model="ca3", agents=100, record="agents").agents
        print(
            f"\n{preset}: {agents.passed.sum()} of 100 pass;",
            dict(agents.failed_phase.value_counts()),
        )


if __name__ == "__main__":
    table_2()
    controls()
    source_of_order()
    at_the_defaults()
