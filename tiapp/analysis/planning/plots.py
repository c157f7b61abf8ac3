"""A plan's charts."""

import numpy as np
import pandas as pd

from tiapp.analysis.fitting import title_of
from tiapp.analysis.planning.request import Request
from tiapp.analysis.planning.wording import subjects_text, trials_text
from tiapp.charts import Band, Plot, Trace

_BOARDS = 8  # that are drawn


def against_subjects(asked: Request, power: pd.DataFrame, scale: float) -> Plot:
    title = f"Power with {trials_text(asked, power, scale)}"
    label = "Subjects in each group" if len(asked.design.groups) > 1 else "Subjects"
    return _power(asked, power[power["scale"] == scale], "subjects", title, label)


def against_trials(asked: Request, power: pd.DataFrame, subjects: int) -> Plot:
    title = f"Power with {subjects_text(asked, subjects)}"
    rows = power[power["subjects"] == subjects]
    return _power(asked, rows, "trials", title, "Trials per subject")


def _power(asked: Request, rows: pd.DataFrame, along: str, title: str, label: str) -> Plot:
    traces = []
    for model, own in rows.groupby("true_model", sort=False):
        power, low, high = 100 * own[["power", "low", "high"]].to_numpy().T
        name, x = f"If {title_of(str(model))} is true", own[along].to_numpy()
        traces.append(Trace(name, x, power, low, high, "line-points"))
    levels = {"": 100 * asked.target}  # a label would hide marks
    note = f"The dashed line is the target, {asked.target:.0%}. Bars are 95% intervals."
    labels = (title, label, "True model first (%)")
    return Plot(*labels, traces, y_range=(0, 100), levels=levels, note=note)


def disagreement(asked: Request, boards: pd.DataFrame) -> Plot:
    """The most disputed boards, side by side under the name of each phase."""
    shown = boards.head(_BOARDS)
    places = shown["phase"] + (", " + shown["group"] if "group" in shown else "")
    codes, names = pd.factorize(places)
    shown, x = shown.iloc[np.argsort(codes, kind="stable")], np.arange(len(shown))
    edges = np.r_[0, np.bincount(codes).cumsum()] - 0.5
    traces = [
        Trace(title_of(model), x, shown[f"correct_{model}"].to_numpy(), style="bars")
        for model in asked.models
    ]
    labels = ("Where the models disagree most", "Board", "Right (%)")
    bands = list(map(Band, names, edges, edges[1:]))
    return Plot(*labels, traces, list(shown["board"]), y_range=(0, 100), bands=bands)
