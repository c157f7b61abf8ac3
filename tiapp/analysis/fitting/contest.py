"""`fit` and `log_likelihood`: every candidate put to the subjects' trials, on threads."""

from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from tiapp.analysis.fitting.candidates import Candidate, candidates, held_candidate
from tiapp.analysis.fitting.checks import levels_of
from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.fits import Fits
from tiapp.analysis.fitting.likelihood import Likelihood
from tiapp.analysis.fitting.model_fit import ModelFit, fit_model
from tiapp.analysis.fitting.stacks import fit_stacks
from tiapp.data.importing import Files, Trials, read_trials
from tiapp.data.results import Progress
from tiapp.engine import Cancelled
from tiapp.engine.cancellation import Cancel, CancelWhen, check_cancelled
from tiapp.engine.cohort import cores

T = TypeVar("T")
Advance = Callable[[float], None]
_MOST_AT_ONCE = 3  # models; more would only queue for Python, and take memory


def fit(
    trials: pd.DataFrame | Files | Trials,
    models: Sequence[str] | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    feedback: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    on_model: Callable[[Fits], None] | None = None,
    cancel: Cancel = None,
) -> Fits:
    """Fit models to the subjects and compare them: see the result's `.headline` and `.comparison`.

    Args:
        trials: A table of trials, or one or more trials.csv files, or a folder of them.
        models: The models' names; by default all that can be fitted, but for large networks.
        set: By parameter, as `"beta"` or `"q-learning.beta"`: a value to hold it at, a range
            `(low, high)` to fit it over, or the name of another parameter to tie it to.
        feedback: "all" or "premises", if the trials do not say which choices were rewarded.
        jobs: How many cores to use; all by default.
        progress: Called with the number of fits done and the number in all.
        on_model: Called with the fits so far, each time that another model has been fitted.
        cancel: A `threading.Event`. Setting it returns the models that had finished.
    """
    choices = Choices(read_trials(trials).with_feedback(feedback))
    chosen, refusals = candidates(choices, models, set or {})
    stacks, stack_notes = fit_stacks(choices.trials)
    fits, levels = Fits(choices, {}, stacks, stack_notes, refusals, False), levels_of(choices)

    def work(likelihood: Likelihood, advance: Advance) -> ModelFit:
        return fit_model(likelihood, levels, advance)

    done: dict[str, ModelFit] = {}
    running = each_candidate(chosen, choices, work, jobs, progress, cancel)
    with suppress(Cancelled), closing(running):
        for candidate, result in running:
            done[candidate.name] = result
            if all(each.name in done for each in chosen if each.is_baseline):
                results = {each.name: done[each.name] for each in chosen if each.name in done}
                fits = replace(fits, results=results, complete=len(done) == len(chosen))
                if on_model and fits.models:
                    on_model(fits)
    return fits


def log_likelihood(
    trials: pd.DataFrame | Files | Trials,
    model: str,
    *,
    feedback: str | None = None,
    **values: Any,
) -> pd.Series:
    """Each subject's log likelihood under a model with these values, and else its defaults.

    Args:
        trials, feedback: As for `fit`.
        model: The name of a model that can be fitted.
        values: Its parameters, such as `alpha=0.1` or `side_bias=0.5`.
    """
    choices = Choices(read_trials(trials).with_feedback(feedback))
    likelihood = Likelihood(held_candidate(choices, model, values), choices, None)
    found = likelihood.at(np.arange(len(choices)), np.zeros((len(choices), 0)), final=True)
    return pd.Series(found, pd.Index(choices.agents, name="agent"), name="log_likelihood")


def each_candidate(
    chosen: Sequence[Candidate],
    choices: Choices,
    work: Callable[[Likelihood, Advance], T],
    jobs: int | None,
    progress: Progress | None,
    cancel: Cancel,
) -> Generator[tuple[Candidate, T], None, None]:
    """Each candidate with the result of its `work`, as soon as that is done.

    Several are under way at once, so that one's compiled code runs while another is in Python.
    """
    threads, stop, shares = cores(jobs), CancelWhen(cancel), [0.0] * len(chosen)
    _ = choices.cues, choices.freely  # made once, and not by each thread

    def run(index: int) -> T:
        def advance(share: float) -> None:
            shares[index] += share

        check_cancelled(stop)
        workers = pool if threads > 1 else None
        return work(Likelihood(chosen[index], choices, stop, workers), advance)

    with (
        ThreadPoolExecutor(threads, "tiapp-likelihood") as pool,
        ThreadPoolExecutor(min(threads, _MOST_AT_ONCE), "tiapp-fit") as fitters,
    ):
        try:
            waiting = {fitters.submit(run, index): each for index, each in enumerate(chosen)}
            while waiting:
                finished = wait(waiting, 0.1, FIRST_COMPLETED).done
                if progress:
                    progress(round(sum(shares) * len(choices)), len(chosen) * len(choices))
                for future in [each for each in waiting if each in finished]:
                    yield waiting.pop(future), future.result()
        finally:
            stop.set()
