"""Search for the CA3 network's rates, on the engine and network that tiapp itself runs.

    python -m scripts.search_ca3 SEARCH [--generations 10] [--candidates 200] [--jobs 1]

The search is an evolution strategy, centred at first on today's values. A candidate is scored on
one network, since with noise this large many rough scores steer better than a few exact ones. Each
generation prints its centre as options for `tiapp run`. docs/ca3.md describes the method.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from tests.benchmarks.ca3_controls import free_choice
from tiapp.data.results import simulate
from tiapp.design import Design, load_design, with_cohort, with_settings
from tiapp.reproductions.wu import rewards_reversed

FIRST_SEED = 1_000_000  # results are reported only on seeds below this
TESTS_A_PAIR = 4
STRIDE = 2.5


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    logarithmic: bool = False

    def value(self, place: float) -> float:
        if self.logarithmic:
            value = self.low * (self.high / self.low) ** place
        else:
            value = self.low + (self.high - self.low) * place
        return float(f"{value:.3g}")

    def place(self, value: float) -> float:
        scale = np.log if self.logarithmic else float
        return (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))


RATES = {
    "mu": Range(0.002, 0.3, logarithmic=True),
    "start_weight": Range(0.05, 1, logarithmic=True),
    "resting_share": Range(0, 0.2),
    "feedforward_share": Range(0, 0.3),
    "adaptation": Range(0.005, 0.5, logarithmic=True),
}
TRACE, DROPOUT = {"alpha": Range(0, 1)}, {"dropout": Range(0, 0.3)}
GOAL = {"goal_fraction": Range(0.1, 1)}
NOISE = {"noise": Range(0.002, 0.15, logarithmic=True)}


def both_ways(preset: str) -> list[Design]:
    return [design := load_design(preset), rewards_reversed(design)]


# What each search varies, and the designs that its candidates take in turn.
SEARCHES = {
    "defaults": (
        RATES | TRACE | DROPOUT | NOISE,
        [*map(free_choice, ("ABCDEFG", "ABCDE") * 2), free_choice("ABCA", each=200)],
    ),
    "wu2001": (RATES | DROPOUT, both_ways("wu2001")),
    "wu2001-literal": (RATES | GOAL, both_ways("wu2001-literal")),
    "wu2001-guided": (RATES | TRACE | DROPOUT | GOAL, both_ways("wu2001-guided")),
    "wu2001-training-order": (
        RATES | TRACE | DROPOUT | GOAL,
        [load_design("wu2001-training-order")],
    ),
}


def score(design: Design) -> float:
    """One network's accuracy in the test, with its premises counted twice, less penalties."""
    results = simulate(design, jobs=1)
    if results.agents["fault"].notna().any():
        return 0.5
    test = results.trials.query("phase == 'test'")
    premises = test.query("distance == 1")["correct"].mean()
    off_target = abs(results.trials["training_activity"].mean() - 0.07)
    return float(test["correct"].mean() + premises) / 2 - 10 * max(0, off_target - 0.006)


def search(name: str, generations: int, candidates: int, spread: float, jobs: int) -> None:
    ranges, designs = SEARCHES[name]
    given = designs[0].model.values

    def settings(places: np.ndarray) -> dict[str, float]:
        return {key: ranges[key].value(place) for key, place in zip(ranges, places, strict=True)}

    def trial(seed: int, places: np.ndarray) -> float:
        design = designs[seed % len(designs)]
        short = {"test.trials": TESTS_A_PAIR * len(design.phases[-1].sets)}
        return score(
            with_cohort(with_settings(design, short | settings(places)), agents=1, seed=seed)
        )

    random = np.random.default_rng(FIRST_SEED)
    centre = np.array([ranges[key].place(given[key]) for key in ranges])
    spreads = np.full(len(ranges), spread)
    with ThreadPoolExecutor(jobs) as workers:
        for generation in range(generations):
            moves = random.standard_normal((candidates, len(ranges)))
            places = (centre + spreads * moves).clip(0, 1)
            seeds = FIRST_SEED + generation * candidates + np.arange(candidates)
            scores = np.array(list(workers.map(trial, seeds.tolist(), places)))
            # Every score counts. Keeping only the best would favour erratic settings, since many
            # networks are perfect by luck.
            kinds = seeds % len(designs)
            gains = scores - (np.bincount(kinds, scores) / np.bincount(kinds))[kinds]
            merits = gains / gains.std() / candidates
            centre = (centre + STRIDE * spreads * (merits @ moves)).clip(0, 1)
            spreads *= np.exp(merits @ moves**2 / 2)
            options = " ".join(f"--set {key}={value}" for key, value in settings(centre).items())
            print(f"{generation + 1}: mean score {scores.mean():.3f}; {options}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name", choices=SEARCHES)
    parser.add_argument("--generations", type=int, default=10)
    parser.add_argument("--candidates", type=int, default=200)
    parser.add_argument("--spread", type=float, default=0.1, help="as a share of each range")
    parser.add_argument("--jobs", type=int, default=1)
    search(**vars(parser.parse_args()))
