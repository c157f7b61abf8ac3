"""The scoreboard's phenomena: for each, a design and an effect size, the same for every model."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from tiapp.analysis.effects import SCORES, Options, Tally, estimate

Data = dict[str, Any]
EffectSize = tuple[float, float, float]  # its size, and the ends of its 95% interval
TEST = "Test"
LEARNED = 70  # the least percentage right, on every premise, of an agent that has learned


@dataclass(frozen=True, eq=False)
class Phenomenon:
    title: str
    definition: str  # of the effect, which is 0 where the phenomenon is absent
    design: Data  # without a model
    measure: Callable[[Tally], EffectSize]
    margin: float = 2.0  # what the whole interval must clear, so that a trifle does not count
    reversible: bool = True  # an effect below 0 is the opposite phenomenon
    of_learning: bool = False  # means nothing for a model that is handed the premises

    @property
    def name(self) -> str:
        return self.title.lower().replace(" ", "-")


def _training(*lists: str) -> list[Data]:
    """Each premise 60 times in runs of ten, then 40 times mixed. No premise always comes first."""
    sets = [list(pair) for items in lists for pair in pairwise(items)]
    return [
        {"name": "Runs", "sets": sets, "run": 10, "trials": 60 * len(sets)},
        {"name": "Mixed", "sets": sets, "trials": 40 * len(sets)},
    ]


def _test(*boards: str, each: int) -> Data:
    sets = [list(board) for board in boards]
    return {"name": TEST, "sets": sets, "trials": each * len(sets), "feedback": "none"}


def _boards(items: str, size: int) -> list[str]:
    return ["".join(board) for board in combinations(items, size)]


def _design(title: str, series: str, *phases: Data, **sweep: Any) -> Data:
    chains = [" > ".join(chain) for chain in series.split()]
    return {"title": title, "series": chains, "phases": phases, "cohort": {"sweep": sweep}}


def _changing(title: str, before: str, after: str, test: Data) -> Data:
    """Training on one order and then on another, for as long. The test is of the second."""
    phases = [
        phase | {"name": f"{phase['name']} {when}", "series": " > ".join(order)}
        for when, order in (("before", before), ("after", after))
        for phase in _training(order)
    ]
    return _design(title, after, *phases, test)


FIVE = _design(
    "Five items, then every pair",
    "ABCDE",
    *_training("ABCDE"),
    _test(*_boards("ABCDE", 2), each=10),
)
TRIADS = _design(
    "Five items, then pairs and triads",
    "ABCDE",
    *_training("ABCDE"),
    _test(*_boards("ABCDE", 2), *_boards("ABCDE", 3), each=10),
)
SEVEN = _design(
    "Seven items, then every pair",
    "ABCDEFG",
    *_training("ABCDEFG"),
    _test(*_boards("ABCDEFG", 2), each=10),
)
_PREMISES = _test("AB", "BC", "CD", "DE", each=20)
SHUFFLED = _design(
    "Five items, mixed from the start", "ABCDE", {"name": "Mixed", "trials": 400}, _PREMISES
)
PHASED = _design(
    "Training in runs of ten, against none",
    "ABCDE",
    *_training("ABCDE"),
    _PREMISES,
    **{"Runs.run": [1, 10]},
)
LINKED = _design(
    "Two lists, then the link between them",
    "ABCDE FGHIJ EF",
    *_training("ABCDE", "FGHIJ"),
    {"name": "Link", "sets": [["E", "F"]], "trials": 100},
    {"name": "All premises", "trials": 180},
    _test("BG", "CH", "DI", each=10),
)
CIRCLE = _design(
    "Three items in a circle", "ABCA", *_training("ABCA"), _test("AB", "BC", "CA", each=20)
)
MASSED = _design(
    "Five items, then DE alone",
    "ABCDE",
    *_training("ABCDE"),
    {"name": "Massed", "sets": [["D", "E"]], "trials": 200},
    _test("BD", each=20),
)
REVERSAL = _changing("Five items, then their reverse", "EDCBA", "ABCDE", _test("BD", each=20))
MOVED = _changing("Six items, of which E falls", "AEBCDF", "ABCDEF", _test("CE", each=20))
EXCEPTION = _design(
    "Seven items, with the exception E > C",
    "ABCDEFG EC",
    *_training("ABCDEFG", "EC"),
    _test("CD", "DE", "CE", "BF", each=20),
)


def _mean(values: np.ndarray, kind: str = "number", less: float = 0.0) -> EffectSize:
    found = estimate(values.reshape(-1, 1), kind)
    return found.mean[0] - less, found.low[0] - less, found.high[0] - less


def _right(tally: Tally) -> dict[str, np.ndarray]:
    """For each board of the test, each agent's percentage of right choices."""
    outcomes = tally.outcomes
    tested = outcomes.counted(outcomes.answer >= 0, [TEST])
    labels = [tally.series.label(board) for board in outcomes.board]
    boards = sorted({label for label, kept in zip(labels, tested, strict=True) if kept})
    level = np.where(tested, np.searchsorted(boards, labels), -1)
    return dict(zip(boards, tally.percent(level, len(boards), outcomes.correct).T, strict=True))


def _above(baseline: float, *boards: str) -> Callable[[Tally], EffectSize]:
    def measure(tally: Tally) -> EffectSize:
        right = _right(tally)
        return _mean(np.mean([right[board] for board in boards], axis=0), "percent", baseline)

    return measure


def _score(name: str) -> Callable[[Tally], EffectSize]:
    return lambda tally: _mean(SCORES[name].of(tally, Options(phases=[TEST])).values)


def _triad_errors(tally: Tally) -> EffectSize:
    right = _right(tally)
    gaps = [right[t[:2]] * right[t[::2]] / 100 - right[t] for t in _boards("ABCDE", 3)]
    return _mean(np.mean(gaps, axis=0))


def _exception(tally: Tally) -> EffectSize:
    """Each half alone is easy, so the effect is the lesser of the two."""
    halves = _above(200 / 3, "CD", "DE", "CE")(tally), _above(50, "BF")(tally)
    effect, low, high = map(min, *halves)
    return effect, low, high


def _learned(tally: Tally) -> np.ndarray:
    return 100.0 * (np.min(list(_right(tally).values()), axis=0) >= LEARNED)


def _benefit(tally: Tally) -> EffectSize:
    """The difference between two shares, with Newcombe's interval."""
    learned, in_runs = _learned(tally), tally.agents["Runs.run"].to_numpy(int) > 1
    (a, a_low, a_high), (b, b_low, b_high) = (
        _mean(learned[k], "share") for k in (in_runs, ~in_runs)
    )
    return a - b, a - b - np.hypot(a - a_low, b_high - b), a - b + np.hypot(a_high - a, b - b_low)


PHENOMENA = (
    Phenomenon(
        "BD",
        "Percentage right on the untrained pair BD of five items, less 50.",
        FIVE,
        _above(50, "BD"),
    ),
    Phenomenon(
        "End anchor",
        "Percentage right on pairs with an end item, less that on others at the same distance, "
        "of seven items.",
        SEVEN,
        _score("end_anchor"),
    ),
    Phenomenon(
        "Serial position",
        "Percentage right on the premises BC and EF of seven items, less that on CD and DE.",
        SEVEN,
        _score("serial_position"),
    ),
    Phenomenon(
        "Distance",
        "The rise in percentage right for each step of distance, on pairs without an end item, "
        "of seven items.",
        SEVEN,
        _score("distance"),
        margin=1.0,
    ),
    Phenomenon(
        "Triad errors",
        "How far the percentage right on triads falls short of the chance of getting both of the "
        "best item's pairs right: errors that the pairs do not account for.",
        TRIADS,
        _triad_errors,
        reversible=False,
    ),
    Phenomenon(
        "Failing to learn",
        f"Percentage of agents under {LEARNED}% right on some premise, after 400 mixed trials.",
        SHUFFLED,
        lambda tally: _mean(100 - _learned(tally), "share"),
        margin=5.0,
        of_learning=True,
    ),
    Phenomenon(
        "Benefit of phases",
        f"Percentage of agents at least {LEARNED}% right on every premise when training starts in "
        "runs of ten, less that after as many mixed trials.",
        PHASED,
        _benefit,
        of_learning=True,
    ),
    Phenomenon(
        "List linking",
        "Percentage right on BG, CH and DI, less 50, after A to E and F to J are linked by E > F, "
        "first alone and then among the other premises. Each pair holds the same place in its two "
        "lists, so only the link can decide it.",
        LINKED,
        _above(50, "BG", "CH", "DI"),
        of_learning=True,
    ),
    Phenomenon(
        "Circle",
        "Percentage right on A > B > C > A, less the 66.7 that is the most any one order can give.",
        CIRCLE,
        _above(200 / 3, "AB", "BC", "AC"),
        reversible=False,
    ),
    Phenomenon(
        "Massed premise",
        "Percentage right on BD, less 50, after 200 further trials of DE alone have made D the "
        "most rewarded item.",
        MASSED,
        _above(50, "BD"),
        of_learning=True,
    ),
    Phenomenon(
        "Reversal",
        "Percentage right on the untrained pair BD, less 50, when five items have been trained in "
        "one order and then for as long in its reverse. Below 0, the old order prevails.",
        REVERSAL,
        _above(50, "BD"),
        of_learning=True,
    ),
    Phenomenon(
        "Changed rank",
        "Percentage right on the untrained pair CE, less 50, after E has fallen from second of six "
        "items to fifth, and the new premises have been trained. Below 0, its old rank prevails.",
        MOVED,
        _above(50, "CE"),
        of_learning=True,
    ),
    Phenomenon(
        "Exception",
        "Seven items are trained along with the exception E > C. The lesser of two effects: "
        "percentage right on C > D > E > C less the 66.7 that one order can give, and on the "
        "untrained pair BF less 50.",
        EXCEPTION,
        _exception,
        reversible=False,
        of_learning=True,
    ),
)
