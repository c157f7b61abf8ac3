"""From a table shaped as trials.csv to its tally."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tiapp.analysis.effects.counts import BLOCK_EDGES, GROUP, MEASURES, Tally, narrowed
from tiapp.analysis.effects.orders import Order, merged, orders_met, read_chains
from tiapp.analysis.effects.outcomes import Outcomes, outcome_keys
from tiapp.analysis.effects.timelines import Timelines, packed, places_of, segments_of
from tiapp.data.writing import unescape
from tiapp.design import Series
from tiapp.design.series import clean_name, series_from_text, series_of
from tiapp.errors import UserError, prefixed, suggest

_ITEMS = ("item_1", "item_2", "item_3", "choice")
_ENDS = ["phase", "trials", "sessions", "passed", "stack", "solved"]  # kept of phases.csv
_UNKNOWN = -2  # as an item's rank


def tally(
    trials: pd.DataFrame,
    series: Series | str | Sequence[str] | None = None,
    agents: pd.DataFrame | None = None,
    phases: pd.DataFrame | None = None,
) -> Tally:
    """Count each agent's free choices in a table, for `effect` and `agent_scores`.

    Args:
        trials: Shaped as trials.csv or choices.csv, with `agent`, `item_1`, `item_2` and `choice`.
            Forced trials, correction trials and trials with no choice are left out. The columns
            `group`, `session`, `list` and `series` are followed where it has them.
        series: One chain or several, best first, such as "A > B > C". A table with a `series`
            column needs none.
        agents, phases: Those tables, if the cohort was simulated.
    """
    if missing := [name for name in ("agent", "item_1", "item_2", "choice") if name not in trials]:
        raise UserError(f"The table has no “{missing[0]}” column. Give one shaped as trials.csv.")
    if series is None:
        if not _has_orders(trials) or trials["series"].isna().any() or trials.empty:
            raise UserError("Give the series, or a table with one on every row of “series”.")
        with prefixed("series"):
            series = series_from_text(unescape(trials["series"].iloc[0]))
    elif not isinstance(series, Series):
        series = series_of((series,) if isinstance(series, str) else tuple(series))
    if agents is None:
        agents = pd.DataFrame({"agent": np.asarray(trials["agent"].dropna().unique())})
    return tally_part(trials, series, agents, phases)


def tally_part(
    trials: pd.DataFrame,
    series: Series,
    agents: pd.DataFrame,
    phases: pd.DataFrame | None,
    earlier: Sequence[str] = (),
) -> Tally:
    """As `tally`. For a later part of one agent's trials, `earlier` lists its orders in turn."""
    rows = pd.Index(agents["agent"])
    agent = rows.get_indexer(trials["agent"])
    phase, phase_names = _phases(trials)
    if (sequence := _sequence(trials, agent)) is not None:
        trials, agent, phase = trials.take(sequence), agent[sequence], phase[sequence]
    agents = _with_groups(agents, trials, agent)
    fields, firsts, places, texts = _segments(trials, agent, phase)
    orders, order, items = _ranks(trials, series, agents, fields, firsts, texts, earlier)
    free = (items[0] >= 0) & (items[1] >= 0) & (items[3] >= 0)
    for name in {"forced", "correction"} & set(trials):
        free &= trials[name].to_numpy(na_value=0) == 0
    kept = slice(None) if free.all() else np.flatnonzero(free)

    def numbers(name: str) -> np.ndarray:
        return trials[name].to_numpy(np.float64, na_value=np.nan)[kept]

    def on_every_row(flags: np.ndarray) -> np.ndarray:
        if len(flags) == len(trials):
            return flags
        every = np.zeros(len(trials), bool)
        every[kept] = flags
        return every

    agent = agent[kept]
    outcome, keys = pd.factorize(outcome_keys(order, phase, items)[kept], size_hint=256)
    outcomes, kinds = Outcomes(orders, phase_names, keys), max(len(keys), 1)
    if not (outcomes.board == outcomes.choice[:, None]).any(axis=1).all():
        raise UserError("The table has a choice that was not on the board. Check its columns.")
    entry, entries = pd.factorize(agent * kinds + outcome, size_hint=len(agent) // 8)
    weights = numbers("count") if "count" in trials and "trial" not in trials else None
    measures = {}
    for name in (name for name in MEASURES if name in trials):
        known = np.isfinite(values := numbers(name))
        if known.any():
            sums = np.bincount(entry, np.where(known, values, 0)).astype(np.float32)
            measures[name] = sums, narrowed(np.bincount(entry, known))

    premise, right = outcomes.premise.take(outcome), outcomes.correct.take(outcome)
    curve, bits = np.zeros((len(agents), 0, 2), np.uint8), None
    rewarded = numbers("rewarded") if "rewarded" in trials else np.full(len(agent), np.nan)
    if "trial" in trials:
        trial = _trial_numbers(trials)[kept]
        taught = premise & (trial >= 1)
        # Probes teach nothing. Real subjects' feedback may simply not have been recorded.
        if not (probe := np.isnan(rewarded)).all() or "model" in agents:
            taught &= ~probe
        curve = _curve(taught, right, agent, trial, len(agents))
        flags = taught, outcomes.non_neighbours.take(outcome), right
        bits = packed(places, [on_every_row(each) for each in flags])
    if "session" in fields:
        for name, chosen in {"premises": premise, "right": premise & right}.items():
            fields[name] = np.add.reduceat(on_every_row(chosen), firsts, dtype=np.int32)
    unusual = rewarded == (premise & ~right)
    if "amount" in trials and trials["amount"].dtype.kind in "iuf":
        unusual |= np.abs(numbers("amount") - rewarded) > 0
    if phases is not None:
        rows_of = rows.get_indexer(phases["agent"]).astype(np.int32)
        phases = phases[phases.columns.intersection(_ENDS)].assign(agent=rows_of)[rows_of >= 0]
    odd = outcomes.order[np.bincount(outcome[unusual], minlength=len(keys)) > 0]
    return Tally(
        agents,
        series,
        outcomes,
        (entries // kinds).astype(np.int32),
        narrowed(entries % kinds),
        narrowed(np.bincount(entry, weights)),
        measures,
        curve,
        phases,
        Timelines(segments_of(fields, firsts, places), texts, bits),
        frozenset(orders[number].group for number in np.unique(odd)),
        {GROUP: "Group"} if GROUP in agents and agents[GROUP].nunique() > 1 else {},
    )


def _has_orders(trials: pd.DataFrame) -> bool:
    return "series" in trials and trials["series"].dtype.kind == "O"


def _trial_numbers(trials: pd.DataFrame) -> np.ndarray:
    if "trial" not in trials:
        return np.arange(1, len(trials) + 1)
    column = trials["trial"]
    return column.to_numpy() if column.dtype == np.int32 else column.to_numpy(np.int64, na_value=0)


def _runs(trials: pd.DataFrame, agent: np.ndarray) -> np.ndarray:
    """A number for each run. A model that stands in for a subject may make several."""
    if "run" not in trials:
        return agent
    run, runs = pd.factorize(trials["run"], use_na_sentinel=False)
    return agent * len(runs) + run


def _sequence(trials: pd.DataFrame, agent: np.ndarray) -> np.ndarray | None:
    """The listed agents' rows, sorted by agent and trial; None if they are sorted already."""
    run, trial = _runs(trials, agent), _trial_numbers(trials)
    forward = (run[1:] > run[:-1]) | (run[1:] == run[:-1]) & (trial[1:] > trial[:-1])
    if forward.all() and (agent[:1] >= 0).all():
        return None
    rows = np.lexsort((trial, run))
    rows = rows[agent[rows] >= 0]
    if ((np.diff(run[rows]) == 0) & (np.diff(trial[rows]) == 0)).any():  # numbers start again
        rows = np.argsort(run, kind="stable")
    return rows[agent[rows] >= 0]


def _with_groups(agents: pd.DataFrame, trials: pd.DataFrame, agent: np.ndarray) -> pd.DataFrame:
    """The agents with their groups as categories of text, from whichever table gives them."""
    if GROUP in agents:
        codes, names = _coded(agents[GROUP])
    elif GROUP in trials:
        given, names = _coded(trials[GROUP])
        codes = np.full(len(agents), -1)
        codes[agent[given >= 0]] = given[given >= 0]
        if (astray := (given >= 0) & (codes[agent] != given)).any():
            raise UserError(
                f"“{agents['agent'].iloc[agent[astray][0]]}” is in more than one group. Give each "
                "subject a name of its own, or drop the “group” column."
            )
    else:
        return agents
    texts = np.array([*names, "no group"], object)
    categories = pd.unique(texts if (codes < 0).any() else texts[:-1])
    return agents.assign(group=pd.Categorical(texts[codes], categories))


def _segments(
    trials: pd.DataFrame, agent: np.ndarray, phase: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray, tuple[str, ...]]:
    """Each segment's fields and its first row, each row's place, and the orders' texts."""
    run, trial = _runs(trials, agent), _trial_numbers(trials)
    starts_run = np.ones(len(run), bool)
    starts_run[1:] = run[1:] != run[:-1]
    columns, texts = {"phase": phase}, list[str]()
    for name in (name for name in ("session", "list") if name in trials):
        columns[name] = _counting(trials[name], run)
    if _has_orders(trials):
        codes, texts = _coded(trials["series"])
        columns["series"], used = pd.factorize(codes)
        texts = [texts[code] if code >= 0 else "" for code in used]
    begins = starts_run.copy()
    for values in columns.values():
        begins[1:] |= values[1:] != values[:-1]
    firsts = np.flatnonzero(begins)
    columns |= {"agent": agent, "starts_run": starts_run, "trial": trial}
    fields = {name: values[firsts] for name, values in columns.items()}
    return fields, firsts, places_of(trial, starts_run), tuple(texts)


def _counting(column: pd.Series, run: np.ndarray) -> np.ndarray:
    """Sessions or lists as numbers. Any that are named, as by a date, count from 1 in each run."""
    if column.dtype.kind in "iu" and not column.hasnans and not (column > len(column) + 1e4).any():
        return column.to_numpy()
    named = pd.DataFrame({"run": run, "name": pd.factorize(column.ffill())[0]})
    met = named.groupby(["run", "name"], sort=False).ngroup()
    return np.asarray(met - met.groupby(run).transform("min") + 1)


def _ranks(
    trials: pd.DataFrame,
    series: Series,
    agents: pd.DataFrame,
    fields: dict[str, np.ndarray],
    firsts: np.ndarray,
    texts: tuple[str, ...],
    earlier: Sequence[str],
) -> tuple[tuple[Order, ...], np.ndarray | int, list[np.ndarray]]:
    """The orders, each row's index among them, and its items and choice as ranks in that one."""
    groups = agents[GROUP].to_numpy(object) if GROUP in agents else None
    if not len(trials) or (groups is None and not texts):
        (only,) = orders_met([(0, "", 0)], [series.chains], series)
        return (only,), 0, [_ranked(trials, name, [only.names or ()], None) for name in _ITEMS]
    known = list(dict.fromkeys((*earlier, *(texts or [""]))))
    numbers = {text: number for number, text in enumerate(known)}
    text = np.array([numbers[each] for each in texts or [""]])[fields.get("series", 0)]
    keys = np.r_[np.arange(len(earlier)), fields["agent"] * len(known) + text]
    which, pairs = pd.factorize(keys)
    agent, text = np.divmod(pairs, len(known))
    group = [""] * len(agent) if groups is None else groups[agent].tolist()
    triples = list(zip(agent.tolist(), group, text.tolist(), strict=True))
    met = orders_met(triples, read_chains(known, series), series)
    orders, index = merged(met)
    namings: dict[tuple[str, ...], int] = {}
    naming = np.array([namings.setdefault(order.names or (), len(namings)) for order in met])
    which = np.repeat(which[len(earlier) :], np.diff(firsts, append=len(trials)))
    naming = naming[which]
    return orders, index[which], [_ranked(trials, name, list(namings), naming) for name in _ITEMS]


def _ranked(
    trials: pd.DataFrame, column: str, namings: Sequence[tuple[str, ...]], naming: np.ndarray | None
) -> np.ndarray:
    """Each row's item as its place in the row's one of `namings`, or the only one; -1 for none."""
    if column not in trials:
        return np.full(len(trials), -1, np.int8)
    codes, names = _coded(trials[column])
    if naming is None and tuple(names) == namings[0]:
        return codes
    numbers: dict[str, int] = {}
    items = [numbers.setdefault(name, len(numbers)) for each in namings for name in each]
    sizes = np.array([len(each) for each in namings])
    row = np.repeat(np.arange(len(sizes)), sizes)
    table = np.full((len(namings), len(numbers) + 2), _UNKNOWN, np.int8)
    table[row, items], table[:, -1] = np.arange(len(row)) - (sizes.cumsum() - sizes)[row], -1
    with prefixed(column):
        names = [name if name in numbers else unescape(name).strip() for name in names]
        names = [clean_name(name) if name else "" for name in names]
        table = table[:, [*(numbers.get(name, _UNKNOWN) if name else -1 for name in names), -1]]
        ranks = table[0][codes] if naming is None else table[naming, codes]
        if (strange := ranks == _UNKNOWN).any():
            name = names[codes[strange.argmax()]]
            known = namings[0 if naming is None else naming[strange.argmax()]]
            raise UserError(f"“{name}” is not in the series. {suggest(name, known)}")
    return np.asarray(ranks)


def _coded(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """A column as codes and their texts, even if a reader took its names for numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, column.array.categories
    else:
        codes, values = pd.factorize(column)
    return codes, [_text(value) for value in values]


def _text(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _phases(trials: pd.DataFrame) -> tuple[np.ndarray, tuple[str, ...]]:
    codes, names = _coded(trials["phase"]) if "phase" in trials else (np.full(len(trials), -1), [])
    if codes.min(initial=0) < 0:
        codes, names = np.where(codes < 0, len(names), codes), [*names, "unnamed"]
    return codes, tuple(names)


def _curve(
    taught: np.ndarray, right: np.ndarray, agent: np.ndarray, trial: np.ndarray, agents: int
) -> np.ndarray:
    shown = np.flatnonzero(taught)
    block = BLOCK_EDGES[:-1].searchsorted(trial[shown]) - 1
    blocks = int(block.max(initial=-1)) + 1
    cell = (agent[shown] * blocks + block) * 2 + right[shown]
    return narrowed(np.bincount(cell, minlength=agents * blocks * 2)).reshape(agents, blocks, 2)
