"""Betasort: each item has an uncertain place on a line, and errors move absent items too."""

from typing import NamedTuple

import numpy as np

from tiapp.charts import Chart, Plot, Series
from tiapp.models.interface import (
    Board,
    Explanation,
    Model,
    Moment,
    Parameter,
    Stream,
    Task,
    Values,
    Variable,
    View,
    kernel,
)
from tiapp.models.interface import value_words as words
from tiapp.models.interface.beta import COLUMNS, LARGEST, A, B, chance_largest, draw_beta
from tiapp.models.interface.random import happens
from tiapp.models.interface.tier_words import listed
from tiapp.models.interface.values import clear, is_first

HELP = f"""\
Each item has an uncertain place between 0 and 1, a beta distribution. The model draws a place for
each item on the board and takes the highest. A reward firms up every place as it stands. An error
moves the two items apart, and moves the items that were *not shown* along with them.

## Equations

Each item keeps U and L, the evidence for being high and low, and G and B, its recent good and bad
outcomes. All start at 0. With chance τ the choice is random; otherwise it is the largest draw from
Beta(U + 1, L + 1). Then, with c the item taken and n the other:

1. The shown items' G and B are multiplied by ξ. Then G gains 1 after a reward, and otherwise B.
2. Every known item's U and L are multiplied by ξ (E / (E + 1) + 0.5), where E = G / (G + B). Its
   place m is U / (U + L), or 0.5.
3. After a reward every known item consolidates: U += m and L += 1 − m.
4. After an error L(c) and U(n) gain 1. An absent item consolidates if m(c) < m < m(n). If not, it
   gains 1 in L if m < m(n), or else 1 in U if m > m(c).

The chances shown and fitted come from numerical integration, good to about 1 in 10,000.

## Triads

As in the authors' code: after an error both items not taken gain 1 in U, and m(n) is the higher of
their places. {words.PSEUDO_TRIADS}

## Source

Jensen, Muñoz, Alkan, Ferrera and Terrace (2015), Implicit value updating explains transitive
inference performance: the betasort model, *PLOS Computational Biology*. The steps were checked by
reading the authors' MATLAB code, and the defaults against the caption of their Figure 6. That
code's likelihood adds a penalty on the difference in reward rate, because the model moves only
after its own errors. Ours does not, so a fitted model that chooses for itself can do much worse
than its subject.
"""

PARAMETERS = (
    Parameter(
        "tau",
        0.05,
        "The chance of ignoring what it knows and choosing at random.",
        label="Noise",
        symbol="τ",
        grid=(0.0, 0.05, 0.2, 0.5),
        fit=(0.0, 1.0),
    ),
    Parameter(
        "xi",
        0.95,
        "The share of its evidence that lasts from one trial to the next.",
        label="Recall",
        symbol="ξ",
        grid=(0.6, 0.8, 0.9, 0.95, 1.0),
        fit=(0.0, 1.0),
    ),
)
UPPER, LOWER, GOOD, BAD = range(4)


class BetasortState(NamedTuple):
    tau: float
    xi: float
    memory: np.ndarray  # [item, UPPER, LOWER, GOOD or BAD]
    draws: np.ndarray  # [position]: on the last board; -1 for a further copy of an item
    guessed: np.ndarray  # whether the last choice was random
    table: np.ndarray  # scratch for `chance_largest`


def build(values: Values, task: Task) -> BetasortState:
    return BetasortState(
        tau=values["tau"],
        xi=values["xi"],
        memory=np.zeros((task.items, 4)),
        draws=np.zeros(3),
        guessed=np.zeros(1, np.bool_),
        table=np.zeros((3, COLUMNS)),
    )


@kernel
def start(state: BetasortState, stream: Stream) -> None:
    clear(state.memory)


@kernel
def is_known(state: BetasortState, item: int) -> bool:
    return state.memory[item, GOOD] + state.memory[item, BAD] > 0.0


@kernel
def place(state: BetasortState, item: int) -> float:
    evidence = state.memory[item, UPPER] + state.memory[item, LOWER]
    return state.memory[item, UPPER] / evidence if evidence > 0.0 else 0.5


@kernel
def choose(state: BetasortState, board: Board, stream: Stream) -> int:
    state.guessed[0] = happens(stream, state.tau)
    best, recalled = 0, 0.0 if state.guessed[0] else 1.0
    for position in range(len(board)):
        state.draws[position] = -1.0
        if is_first(board, position):
            upper, lower = (
                state.memory[board[position], UPPER],
                state.memory[board[position], LOWER],
            )
            state.draws[position] = draw_beta(stream, recalled * upper + 1, recalled * lower + 1)
            if state.draws[position] > state.draws[best]:
                best = position
    return best


@kernel
def chances(state: BetasortState, board: Board, out: np.ndarray) -> None:
    count = 0
    for position in range(len(board)):
        if is_first(board, position):
            state.table[count, A] = state.memory[board[position], UPPER] + 1.0
            state.table[count, B] = state.memory[board[position], LOWER] + 1.0
            count += 1
    chance_largest(state.table, count)
    row = 0
    for position in range(len(board)):
        out[position] = 0.0
        if is_first(board, position):
            out[position] = (1.0 - state.tau) * state.table[row, LARGEST] + state.tau / count
            row += 1


@kernel
def learn(
    state: BetasortState, board: Board, position: int, rewarded: bool, stream: Stream
) -> None:
    memory, taken = state.memory, board[position]
    bottom, top = place(state, taken), 0.0
    for shown in range(len(board)):
        if is_first(board, shown):
            item = board[shown]
            memory[item, GOOD] = state.xi * memory[item, GOOD] + rewarded
            memory[item, BAD] = state.xi * memory[item, BAD] + (not rewarded)
            if item != taken:
                top = max(top, place(state, item))
    for item in range(len(memory)):
        if not is_known(state, item):
            continue
        here = place(state, item)
        if rewarded:
            up, down = here, 1.0 - here
        elif item == taken:
            up, down = 0.0, 1.0
        elif item == board[0] or item == board[1] or item == board[-1]:
            up, down = 1.0, 0.0
        else:
            up, down = shift_absent(here, bottom, top)
        good = memory[item, GOOD]
        kept = state.xi * (good / (2.0 * good + memory[item, BAD]) + 0.5)  # E / (E + 1) + 0.5
        memory[item, UPPER] = kept * memory[item, UPPER] + up
        memory[item, LOWER] = kept * memory[item, LOWER] + down


@kernel
def shift_absent(here: float, bottom: float, top: float) -> tuple[float, float]:
    """What U and L gain after an error that took the item placed at `bottom` over that at `top`."""
    if bottom < here < top:
        return here, 1.0 - here
    if here < top:
        return 0.0, 1.0
    return (1.0 if here > bottom else 0.0), 0.0


@kernel
def observe(state: BetasortState, out: np.ndarray) -> None:
    for item in range(len(state.memory)):
        if is_known(state, item):
            out[0, item] = place(state, item)
            out[1, item] = state.memory[item, UPPER]
            out[2, item] = state.memory[item, LOWER]


def explain(moment: Moment[BetasortState]) -> Explanation:
    before, after = moment.before, moment.after
    places = words.each_item(
        moment, lambda at: f"at {words.figure(place(before, moment.board[at]))}"
    )
    draws = words.each_item(moment, lambda at: words.figure(after.draws[at]))
    how = "This time it chose at random." if after.guessed[0] else f"Its draws were {draws}."
    return Explanation(
        attend=f"It placed {places}.",
        act=f"{how} {words.describe_taking(moment)}",
        learn=_describe_learning(moment),
    )


def _describe_learning(moment: Moment[BetasortState]) -> str:
    if moment.rewarded is None:
        return words.PROBE
    if moment.rewarded:
        evidence = moment.after.memory[moment.board[moment.position], [UPPER, LOWER]].sum()
        return (
            "Rewarded, so every known item kept its place and gained 1 in evidence. "
            f"{moment.name_at(moment.position)} now rests on {words.figure(evidence)}."
        )
    ends = [(place(moment.before, k), place(moment.after, k)) for k in range(len(moment.names))]
    shown = words.each_item(moment, lambda at: words.move(*ends[moment.board[at]]))
    absent = [
        f"{moment.names[item]} {words.move(old, new)}"
        for item, (old, new) in enumerate(ends)
        if item not in moment.board and abs(new - old) > 1e-9
    ]
    return f"Not rewarded: {shown}." + (f" Though absent, {listed(absent)}." if absent else "")


def draw_places(moment: Moment[BetasortState]) -> list[Chart]:
    from scipy.stats import beta

    x, memory = np.linspace(0, 1, 201), moment.after.memory
    curves = [
        Series(name, x, beta.pdf(x, memory[item, UPPER] + 1, memory[item, LOWER] + 1), item=item)
        for item, name in enumerate(moment.names)
    ]
    return [Plot("Where it thinks each item stands", "Place (1 is best)", "Density", curves)]


MODEL = Model(
    name="betasort",
    title="Betasort",
    summary="Places each item on a line, and after an error moves absent items too "
    "(Jensen et al. 2015).",
    help=HELP,
    parameters=PARAMETERS,
    build=build,
    start=start,
    choose=choose,
    learn=learn,
    observe=observe,
    variables=(
        Variable("place", "Place"),
        Variable("upper", "Evidence for high", plotted=False),
        Variable("lower", "Evidence for low", plotted=False),
    ),
    explain=explain,
    chances=chances,
    views=(View("Places", draw_places),),
)
