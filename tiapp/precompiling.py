"""Compiling the built-in models before they are needed, by using each as tiapp would."""

import os
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from filelock import FileLock

from tiapp.analysis.fitting.candidates import CHANCE, fittable_models
from tiapp.analysis.fitting.contest import log_likelihood
from tiapp.analysis.fitting.selection import select
from tiapp.data.results import simulate
from tiapp.design import Design, load_design, parse_design, preset_names
from tiapp.engine import Session
from tiapp.engine.probing import probe
from tiapp.errors import UserError
from tiapp.files import explained
from tiapp.models import built_in_names, get_model
from tiapp.models.compiling import folders

Progress = Callable[[int, int], None]

_TRIALS = 12
_PROBES = 2001  # enough boards for probing to be compiled


def compile_models(progress: Progress, first: str | None = None) -> Path:
    """Fill the user's cache, beginning with the model named `first`, and return its folder."""
    import numba

    if numba.config.DISABLE_JIT:
        raise UserError("Nothing can be compiled while NUMBA_DISABLE_JIT is set.")
    folder = folders.own_folder()
    with explained("write to", folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".lock").touch()
    uses = Counter(load_design(name).model.name for name in preset_names())
    names = sorted(built_in_names(), key=lambda name: (name != first, -uses[name]))
    steps = [(step, name) for step in (_run, _inspect) for name in names]
    steps += [(_fit, name) for name in (CHANCE, *fittable_models()) if name in (CHANCE, *names)]
    with FileLock(folder / ".lock"):  # two windows would otherwise do the same work
        for done, (step, name) in enumerate(steps):
            progress(done, len(steps))
            step(name)
    (folder / folders.completion_mark(portable=bool(folders.portable_folder))).touch()
    return folder


def compile_portably(progress: Progress, folder: Path = folders.SHARED) -> Path:
    """Leave in `folder` just the built-in models, compiled for any processor of this kind.

    It changes how the whole process compiles, and must come before numba is imported.
    """
    os.environ |= {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    folders.portable_folder, began = folder, time.time()
    compile_models(progress)
    for entry in (*folder.glob("*.gz"), *folder.glob("*.complete")):
        if entry.stat().st_mtime < began:  # using an entry renews it
            entry.unlink()
    return folder


def _design(name: str) -> Design:
    keys = {"phases": [{"name": "training", "trials": _TRIALS}], "model": {"name": name}}
    try:
        return parse_design(keys | {"series": "A > B > C > D > E"})
    except UserError:  # the model learns only separate pairs
        return parse_design(keys | {"series": ["A > B", "C > D"]})


def _run(name: str) -> None:
    Session(_design(name)).compile()


def _inspect(name: str) -> None:
    model, moment = get_model(name), Session(_design(name)).frame(_TRIALS).in_series
    probe(model, moment.after, np.tile([0, 1], (1 if model.needs_compiling else _PROBES, 1)))
    for view in model.views:
        view.draw(moment)


def _fit(name: str) -> None:
    design = _design("two-tier" if name == CHANCE else name)
    log_likelihood(simulate(design, jobs=1).trials, name, feedback="all")
    if name == CHANCE:  # every fit also compares its models
        select(np.zeros((2, 2)))
