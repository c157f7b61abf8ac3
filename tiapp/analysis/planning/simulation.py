"""`plan`: each model's subjects simulated at each length, fitted, and drawn into studies."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd

from tiapp.analysis.fitting.candidates import candidates, refusal_notes, title_of
from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.planning.disagreement import boards_table, tally
from tiapp.analysis.planning.evidence import fit_pools
from tiapp.analysis.planning.request import SPREAD, TARGET, Request, request
from tiapp.analysis.planning.results import Power
from tiapp.analysis.planning.studies import power_of
from tiapp.data.results import Progress
from tiapp.design import Design, load_design, with_cohort
from tiapp.engine.cancellation import Cancel, check_cancelled
from tiapp.errors import UserError


def plan(
    design: Design | str | Path,
    models: Sequence[str],
    *,
    subjects: Sequence[int] | None = None,
    scale: Sequence[float] | None = None,
    phases: Sequence[str] = (),
    set: Mapping[str, Any] | None = None,
    spread: float = SPREAD,
    pool: int | None = None,
    target: float = TARGET,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    cancel: Cancel = None,
) -> Power:
    """The chance that a fit puts the true model first: see `.headline`, `.power` and `.boards`.

    Args:
        design: A design, a design file or a preset's name.
        models: The names of two or more models, each of which is taken in turn to be true.
        subjects: The numbers of subjects to try, in each group; by default 5, 10, 15 and 20.
        scale: What to multiply the trials by; by default 0.5, 1 and 2.
        phases: The phases to scale; by default all that have no criterion.
        set: The typical subject's values, as `"beta"` or `"q-learning.beta"`, or phases' keys.
        spread: How much subjects differ: a standard deviation, as a share of each fitted range.
        pool: How many subjects of each model to simulate; by default ten times the most tried.
        target: The chance that the headline looks for.
        seed: The same seed gives the same plan. It is the design's by default.
        jobs: How many cores to use; all by default.
        progress: Called with the percent done, and 100.
        cancel: A `threading.Event`. Setting it raises `tiapp.engine.Cancelled`.
    """
    design = with_cohort(design if isinstance(design, Design) else load_design(design), seed=seed)
    asked = request(design, models, subjects, scale, phases, set, spread, pool, target)
    return simulate(asked, jobs, progress or (lambda done, total: None), cancel)


def simulate(asked: Request, jobs: int | None, progress: Progress, cancel: Cancel = None) -> Power:
    every = (each for groups in asked.populations.values() for each in groups.values())
    whole, done = sum(each.design.most_trials() for each in every), 0
    rows, tallies = [], {}
    faults: dict[str, list[str]] = {model: [] for model in asked.models}
    for (scale, model), groups in asked.populations.items():
        pools, lengths, boards = [], [], []
        for group, population in groups.items():
            size = population.design.most_trials()

            def advance(fitted: int, fits: int, done: int = done, size: int = size) -> None:
                progress(int(100 * (done + size * fitted / fits) / whole), 100)

            random = _random(asked, model, group)
            trials = population.simulate(asked.pool, random, cancel, faults[model].append)
            choices = Choices(trials)
            chosen, refusals = candidates(choices, asked.models, asked.fit_settings(group))
            if refusals:
                raise UserError(" ".join(refusal_notes(refusals)))
            pools.append(fit_pools(choices, chosen, asked.subjects, jobs, advance, cancel))
            lengths.append(len(trials.rows) / asked.pool)
            boards += [tally(trials, group)] if scale == asked.usual_scale else []
            done += size
        if boards:
            tallies[model] = pd.concat(boards)
        for subjects in asked.subjects:
            check_cancelled(cancel)
            cell = {"true_model": model, "subjects": subjects, "scale": scale}
            own = [each[subjects] for each in pools]
            found = power_of(model, own, subjects, _random(asked, model, subjects))
            rows.append(cell | {"trials": round(np.mean(lengths))} | found)
    progress(100, 100)
    rows.sort(key=lambda row: asked.models.index(str(row["true_model"])))
    simulated = asked.pool * sum(map(len, asked.populations.values())) // len(asked.models)
    remarks = [
        f"{len(own):,} of {simulated:,} simulated {title_of(model)} subjects stopped early, and "
        f"count with the trials that they made. {' '.join(dict.fromkeys(own))}"
        for model, own in faults.items()
        if own
    ]
    asked = replace(asked, remarks=[*asked.remarks, *remarks])
    return Power(asked, pd.DataFrame(rows), boards_table(tallies))


def _random(asked: Request, *keys: object) -> np.random.Generator:
    """A stream that depends on the seed and these keys alone."""
    seed = asked.design.cohort.seed
    return np.random.default_rng([seed, *(crc32(repr(key).encode()) for key in keys)])
