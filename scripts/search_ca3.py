"""Search for the CA3 network's rates, on the engine and network that tiapp itself runs.

    python scripts/search_ca3.py PRESET [--generations 10] [--candidates 200] [--jobs 1]

The search is an evolution strategy, centred at first on the preset. A candidate is scored on one
network, since with noise this large many rough scores steer better than a few exact ones. Each
generation prints its centre as options for `tiapp run`. docs/ca3.md describes the method.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from tiapp.data.results import simulate
from tiapp.design import Design, load_design, with_cohort, with_settings
from tiapp.reproductions.wu import rewards_reversed

FIRST_SEED = 1_000_000  # results are reported only on seeds below this
TESTS_A_PAIR = 3
STRIDE = 2.0


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    logarithmic: bool = False
    step: int | None = None  # whole numbers, in multiples of this

    def value(self, place: float) -> float:
        if self.logarithmic:
            value = self.low * (self.high / self.low) ** place
        else:
            value = self.low + (self.high - self.low) * place
        return self.step * round(value / self.step) if self.step else float(f"{value:.3g}")

    def place(self, value: float) -> float:
        scale = np.log if self.logarithmic else float
        return (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))


RATES = {
    "mu": Range(0.015, 0.3, logarithmic=True),
    "start_weight": Range(0.1, 1),
    "resting_share": Range(0, 0.15),
    "feedforward_share": Range(0, 0.2),
    "adaptation": Range(0.005, 0.15, logarithmic=True),
    "goal_fraction": Range(0.1, 1),
}
DEPARTURES = {
    "alpha": Range(0.5, 1),
    "dropout": Range(0, 0.3),
    "test_inhibition": Range(0.8, 1.2),
}
PROTOCOL = {"mixed.trials": Range(120, 480, step=6), "guided.corrections": Range(0, 6, step=1)}

# What each preset's search varies, and whether half of its candidates have the rewards reversed.
SEARCHES = {
    "wu2001": (RATES | DEPARTURES | PROTOCOL, True),
    "wu2001-literal": (RATES, True),
    "wu2001-training-order": (
        RATES | DEPARTURES | {"mixed.trials": Range(12, 120, step=12)},
        False,
    ),
}


def score(design: Design) -> float:
    """One network's accuracy on Table 2's pairs, with a little for strength, less penalties."""
    results = simulate(design, jobs=1)
    if results.agents["fault"].notna().any():
        return 0.5
    test = results.trials.query("phase == 'test'")
    inner = test.query("distance > 1 and has_end_item == 0")
    off_target = abs(results.trials["training_activity"].mean() - 0.07)
    return float(
        test["correct"].mean()
        + 0.05 * inner["decoding_strength"].mean()
        - 10 * max(0, off_target - 0.006)
    )


def search(preset: str, generations: int, candidates: int, spread: float, jobs: int) -> None:
    ranges, both_ways = SEARCHES[preset]
    base = with_settings(load_design(preset), {"test.trials": 13 * TESTS_A_PAIR})
    designs = [base, rewards_reversed(base)] if both_ways else [base]
    given = base.model.values | {
        f"{phase.name}.{key}": value for phase in base.phases for key, value in phase
    }

    def settings(places: np.ndarray) -> dict[str, float]:
        return {key: ranges[key].value(place) for key, place in zip(ranges, places, strict=True)}

    def trial(seed: int, places: np.ndarray) -> float:
        design = with_settings(designs[seed % len(designs)], settings(places))
        return score(with_cohort(design, agents=1, seed=seed))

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
            merits = (scores - scores.mean()) / scores.std() / candidates
            centre = (centre + STRIDE * spreads * (merits @ moves)).clip(0, 1)
            spreads *= np.exp(merits @ moves**2 / 2)
            options = " ".join(f"--set {key}={value}" for key, value in settings(centre).items())
            print(f"{generation + 1}: mean score {scores.mean():.3f}; {options}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("preset", choices=SEARCHES)
    parser.add_argument("--generations", type=int, default=10)
    parser.add_argument("--candidates", type=int, default=200)
    parser.add_argument("--spread", type=float, default=0.1, help="as a share of each range")
    parser.add_argument("--jobs", type=int, default=1)
    search(**vars(parser.parse_args()))
