"""Importing a laboratory's file, through the command line, the API and the Data workspace.

Run it on a display, or under Xvfb.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QSettings, Qt

import tiapp
from tests.benchmarks.cohort_window import Clock
from tiapp.data.importing import read_trials
from tiapp.data.writing import write_table
from tiapp.gui.running import start_application
from tiapp.gui.window import MainWindow


def laboratory_file(path, rows):
    """Interleaved subjects of 1,000 trials each, on nine items, with 1% timeouts."""
    random, subjects = np.random.default_rng(1), rows // 1000
    left = random.integers(9, size=rows)
    right = (left + random.integers(1, 9, size=rows)) % 9
    correct = random.random(rows) < 0.6 + 0.04 * abs(left - right)
    chosen = np.where(correct, np.minimum(left, right), np.maximum(left, right))
    trial, subject = np.divmod(np.arange(rows), subjects)
    pairs = [f"{a}|{b}" for a in "ABCDEFGHI" for b in "ABCDEFGHI"]
    words = pd.Categorical.from_codes
    table = {
        "subject": words(subject, [f"{k:05}" for k in range(subjects)]),
        "stage": words((trial >= 600).astype(int), ["training", "test"]),
        "trial": trial + 1,
        "clock": 1_700_000_000_000 + 2500 * np.arange(rows),
        "pair": words(9 * left + right, pairs),
        "response": words(np.where(random.random(rows) < 0.01, -1, chosen), list("ABCDEFGHI")),
        "correct": correct,
        "rt": random.lognormal(6.5, 0.4, rows).round(1),
    }
    write_table(pd.DataFrame(table), path)
    return path


def timed(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return f"{time.perf_counter() - began:.2f} s"


def benchmarks():
    with tempfile.TemporaryDirectory() as home:
        files = {n: laboratory_file(Path(home, f"{n}.csv"), n) for n in (10**4, 10**5, 10**6)}
        for rows, path in files.items():
            out = Path(home, str(rows))
            words = [sys.executable, "-m", "tiapp", "import", path, "--out", out]
            seconds = timed(subprocess.run, words, check=True, capture_output=True)
            yield f"`tiapp import`, {rows:,} rows, with start-up", seconds
            yield f"`import_trials`, {rows:,} rows", timed(tiapp.import_trials, path, quiet=True)
            yield f"Reading its trials.csv, {rows:,} rows", timed(read_trials, out / "trials.csv")
        book = laboratory_file(Path(home, "book.xlsx"), 10**5)
        yield "`import_trials`, xlsx, 100,000 rows", timed(tiapp.import_trials, book, quiet=True)

        os.environ["XDG_DATA_HOME"] = home
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        app = start_application()
        window = MainWindow(tiapp.load_design("bryson2007-exp3-de"))
        try:
            window.resize(1280, 720)
            window.show()
            for rows in (10**4, 10**6):
                yield from _in_the_window(window, files[rows], rows)
        finally:
            window.close_guards.clear()
            window.close()
            app.shutdown()


def _in_the_window(window, path, rows):
    clock, data = Clock(window), window.show_workspace("data")
    clock(window.update)
    clock.held()

    def tick(checklist, key):
        checklist.entry(key).setCheckState(Qt.CheckState.Checked)

    steps = {
        "open the file": lambda: data.open_file(path),
        "change the mapping": lambda: tick(data.page("Import").form.silent, "test"),
        "plot the subjects": lambda: data.show_page("Compare"),
        "put RL-Elo through their trials": lambda: tick(data.page("Compare").models, "rl-elo"),
    }
    for what, action in steps.items():
        yield f"Window, {rows:,} rows: {what}", f"{clock(action):.2f} s; {clock.held()}"
    data.page("Compare").models.tick([])
