"""Fits as charts: the models compared, their estimates, and fitted against observed."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from tiapp import design
from tiapp.analysis.effects import estimate
from tiapp.analysis.fitting.candidates import title_of
from tiapp.analysis.fitting.checks import EFFECTS
from tiapp.charts import Chart, Heat, Plot, Trace
from tiapp.words import unique_labels

_MOST_LINES, _MOST_BOARDS, _MOST_ROWS, _MOST_STACKS, _BLOCKS = 5, 45, 40, 16, 15
_MOST_CHECKED, _MOST_SELECTED, _MOST_POINTS = 3, 6, 60
_LEVELS = ("Trial", "Distance", "Ranks of the premise")
_GAIN = "Gain over chance (BIC)"


def against_chance(fits: pd.DataFrame) -> Plot:
    gains = _gains(fits).iloc[:, :_MOST_SELECTED]
    mean, titles = estimate(gains.to_numpy(), "number"), list(gains.columns)
    bars = Trace("Mean", np.arange(len(titles)), mean.mean, mean.low, mean.high, "bars")
    note = f"{_means_note(len(gains))} Higher is better.".strip()
    return Plot(
        "Models against chance", "Model", _GAIN, [bars], titles, None, {"Chance": 0}, (), note
    )


def subject_charts(fits: pd.DataFrame) -> list[Chart]:
    """Each subject's gain over chance under the best models, if the subjects are few enough."""
    gains = _gains(fits).iloc[:, :_MOST_SELECTED]
    if not 1 < len(gains) <= _MOST_ROWS:
        return []
    most = max(float(gains.abs().max(axis=None)), 1.0)
    labels = ("Each subject against chance", "Model", "Subject", _GAIN)
    cells = (list(gains.columns), list(gains.index), gains.to_numpy())
    return [Heat(*labels, *cells, (-most, most), True, "{:.0f}")]


def population_charts(
    population: pd.DataFrame,
    estimates: pd.DataFrame,
    groups: Mapping[str, str],
    model: str,
    titles: Mapping[str, tuple[str, str]],
) -> list[Chart]:
    """For each parameter, each group's mean with its interval, beside its subjects' estimates."""
    charts: list[Chart] = []
    estimates = estimates[estimates["model"] == model].dropna(subset="estimate")
    for name, means in population[population["model"] == model].groupby("parameter", sort=False):
        if means["mean"].isna().all():
            continue
        own, x, y = estimates[estimates["parameter"] == name], [], []
        for place, group in enumerate(means["group"]):
            values = np.sort(own.loc[own["agent"].map(groups) == group, "estimate"])
            count = min(len(values), max(_MOST_POINTS // len(means), 5))
            evenly = (np.arange(count) + 0.5) / max(count, 1)
            x += list(place - 0.4 + 0.55 * evenly)
            y += list(values[(evenly * len(values)).astype(int)])
        mean, low, high = means[["mean", "low", "high"]].to_numpy(float).T
        places = np.arange(len(means)) + 0.32
        traces = [
            Trace("Mean, 95% interval", places, mean, low, high, "points"),
            Trace(
                "Subjects, lowest first" if len(y) == len(own) else "Some subjects",
                x,
                y,
                style="points",
            ),
        ]
        names = list(means["group"]) if len(means) > 1 else ["All subjects"]
        charts.append(Plot(titles[name][0], "Group" * (len(means) > 1), "Estimate", traces, names))
    return charts


def check_charts(checks: pd.DataFrame, models: Sequence[str]) -> list[Chart]:
    """For each effect, the subjects beside the first few of these models, choosing freely."""
    charts: list[Chart] = []
    shown = models[:_MOST_CHECKED]
    titles = unique_labels(["Observed", *map(title_of, shown)])[1:]
    for effect, label in zip(EFFECTS, _LEVELS, strict=True):
        parts = [checks[(checks["effect"] == effect) & (checks["model"] == m)] for m in shown]
        if not parts or len(parts[0]) < 2:
            continue
        x, levels = np.arange(len(parts[0])), list(parts[0]["level"])
        if effect == "learning":  # each block stands at its middle trial
            x, levels = np.array([block.split("–") for block in levels], float).mean(axis=1), []
        traces = [Trace("Observed", x, parts[0]["observed"].to_numpy(), style="points")]
        for title, part in zip(titles, parts, strict=True):
            mean, low, high = part[["simulated", "low", "high"]].to_numpy().T
            traces.append(Trace(title, x, mean, low, high))
        note = "Bands hold 95% of a fitted model’s own runs. Only a wider miss fails the check."
        title = f"Choosing freely: {EFFECTS[effect]}"
        charts.append(Plot(title, label, "Right (%)", traces, levels, (0, 100), note=note))
    return charts


def selection_chart(comparison: pd.DataFrame, subjects: int) -> Chart:
    shown = comparison.head(_MOST_SELECTED)
    x, titles = np.arange(len(shown)), unique_labels(map(title_of, shown["model"]))
    keys = {"Frequency": "frequency", "Protected exceedance": "exceedance"}
    note = "The share of subjects that follow each, and the chance that it is the commonest."
    if subjects == 1:
        keys, note = {"Probability": "frequency"}, "The chance that the subject follows each."
    bars = [Trace(name, x, 100 * shown[key].to_numpy(), style="bars") for name, key in keys.items()]
    return Plot("Model selection", "Model", "Percent", bars, titles, (0, 100), note=note)


def _grid(table: pd.DataFrame, across: str, value: str) -> pd.DataFrame:
    return table.pivot(index="agent", columns=across, values=value).loc[table["agent"].unique()]


def _gains(fits: pd.DataFrame) -> pd.DataFrame:
    """[subject, model's title], with the best model first."""
    gain = -2 * fits["chance_log_likelihood"] - fits["bic"]
    gains = _grid(fits.assign(gain=gain), "model", "gain")
    gains = gains[gains.mean().sort_values(ascending=False, kind="stable").index]
    return gains.set_axis(unique_labels(map(title_of, gains)), axis=1)


def fitted_charts(
    observed: pd.DataFrame,
    expected: Mapping[str, np.ndarray],
    series: design.Series,
    in_order: bool,
) -> list[Chart]:
    """`expected` is each model's chance of the right answer on each trial of `observed`."""
    lines = [observed["correct"].to_numpy(float, na_value=np.nan), *expected.values()]
    titles = unique_labels(["Observed", *map(title_of, expected)])[: 1 + _MOST_LINES]
    scores = 100 * pd.DataFrame(dict(zip(titles, lines, strict=False)))
    judged = scores["Observed"].notna().to_numpy()
    scores, observed = scores[judged], observed[judged]
    if not len(observed):
        return []
    items = [observed[f"item_{k}"].cat.codes.to_numpy() for k in (1, 2, 3)]
    distance = observed["distance"].to_numpy(int, na_value=0)
    keys = pd.DataFrame(np.column_stack([items[2] >= 0, distance, *items]))
    by_board = keys.groupby(list(keys))
    boards, board = by_board.size().index, by_board.ngroup().to_numpy()
    agents = pd.factorize(observed["agent"])[0]
    trial = observed["trial"].to_numpy()
    width = -(-int(trial.max()) // _BLOCKS)
    block = (trial - 1) // width
    middles = np.arange(block.max() + 1) * width + (width + 1) / 2

    def plot(title: str, label: str, x: np.ndarray, categories: Sequence[str] = ()) -> Plot:
        kept = x >= 0
        means = scores[kept].groupby([agents[kept], x[kept]]).mean()
        places = np.arange(len(categories)) if categories else middles[block.min() :]
        return _plot(f"Fitted and observed, by {title}", label, means, places, categories)

    plots: list[Chart] = []
    if len(boards) <= _MOST_BOARDS:
        labels = [series.label(row[2:]) for row in boards]
        plots.append(plot("board", "Board", board, labels))
    if len(steps := np.unique(distance[distance > 0])) > 1:
        level = np.where(distance > 0, steps.searchsorted(distance), -1)
        plots.append(plot("distance", "Distance", level, [str(step) for step in steps]))
    return [*plots, plot("trial", "Trial", middles[block])] if in_order else plots


def _plot(
    title: str, label: str, means: pd.DataFrame, x: np.ndarray, categories: Sequence[str]
) -> Plot:
    """`means` has a row for each subject and x, and a column for the data and for each model."""
    marks = []
    for name in means:
        grid = means[name].unstack().reindex(columns=x)
        mean = estimate(grid.to_numpy())
        if name == "Observed":
            marks.append(Trace(name, x, mean.mean, mean.low, mean.high, "points"))
        else:
            marks.append(Trace(name, x, mean.mean))
    note = "Each model predicts a trial from the subject’s own history before it."
    note = f"{note} {_means_note(len(grid))}".strip()
    return Plot(title, label, "Right (%)", marks, categories, (0, 100), note=note)


def _means_note(subjects: int) -> str:
    return f"Means of {subjects:,} subjects, with 95% intervals." if subjects > 1 else ""


def stack_chart(table: pd.DataFrame) -> Chart:
    weights = _grid(table, "stack", "weight")
    weights = 100 * weights[weights.mean().nlargest(_MOST_STACKS).index]
    title, label = "Rule stacks, from triads", "Share of likelihood (%)"
    stacks, note = list(weights.columns), "Stacks with equal shares tie."
    if 1 < len(weights) <= _MOST_ROWS:
        rows, values = list(weights.index), weights.to_numpy()
        scale = ((0.0, 100.0), False, "{:.0f}")
        return Heat(title, "Stack", "Subject", label, stacks, rows, values, *scale, note)
    bars = Trace("Mean", np.arange(len(stacks)), weights.mean().to_numpy(), style="bars")
    return Plot(title, "Stack", label, [bars], stacks, (0, 100), note=note)
