"""The manual's example of a user's model, beside the built-in model that is most like it."""

import tempfile
from pathlib import Path

import tiapp
from tests.benchmarks.engine import command
from tests.benchmarks.populations import SHORT, population
from tests.benchmarks.rivals import rate, seconds
from tests.models.test_compiling import WIN_STAY
from tests.support import design_of

AGENTS, TRIALS = 50_000, 1000


def through_the_command(design, file, model, agents, record):
    """Millions of trials a second, start-up included."""
    words = design, "--plugin", file, "--model", model, "--record", record, "--agents"
    command(*words, 1)
    return agents * TRIALS / command(*words, agents)[0] / 1e6


def benchmarks():
    with tempfile.TemporaryDirectory() as folder:
        file, design = Path(folder, "win_stay.py"), Path(folder, "design.toml")
        file.write_text(WIN_STAY, encoding="utf-8")
        tiapp.save_design(design_of({"trials": TRIALS}), design)
        tiapp.load_model(file)
        usual = population("q-learning", SHORT, 19, 1)[0]
        for model in ("win-stay", "q-learning"):
            yield f"{model}, one core", f"{rate(model, 5):.1f} million trials/s"
            for record in ("agents", "trials"):
                speed = through_the_command(design, file, model, AGENTS, record)
                yield f"{model}, tiapp run --record {record}", f"{speed:.1f} million trials/s"
            took = min(seconds(tiapp.fit, usual, [model]) for _ in range(3))
            yield f"{model}, fitted to 19 subjects of 168 trials", f"{took:.2f} s"

        plain = WIN_STAY.replace("np.full(len(self.items), 0.5)", "dict.fromkeys(self.items, 0.5)")
        file.write_text(plain, encoding="utf-8")
        speed = through_the_command(design, file, "win-stay", 200, "agents")
        yield "win-stay with a dict, so uncompiled", f"{speed:.3f} million trials/s"
