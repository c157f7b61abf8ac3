"""Every model against every phenomenon, computed afresh."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tiapp.analysis.effects import Tally, tally_cohort
from tiapp.analysis.phenomena import PHENOMENA, Phenomenon
from tiapp.charts import Heat
from tiapp.data.folder import Folder
from tiapp.data.results import Progress
from tiapp.data.writing import csv_bytes
from tiapp.design import Design, DesignError, parse_design, to_toml
from tiapp.design.schema import ModelChoice
from tiapp.engine import Cancelled, ModelError
from tiapp.engine.cancellation import Cancel, check_cancelled
from tiapp.engine.compiling import can_compile
from tiapp.errors import UserError
from tiapp.models import get_model, model_names

AGENTS = 400
SHOWN, REVERSED, ABSENT, UNCLEAR, UNFIT = "shown", "reversed", "absent", "unclear", "not applicable"
_FEWEST = 10


@dataclass(frozen=True, eq=False)
class Score:
    """One model on one phenomenon. Effects are in percentage points, with 95% intervals."""

    model: str
    phenomenon: Phenomenon
    design: Design | None = None  # the run behind it; None, with a `reason`, if there is none
    effect: float = np.nan
    low: float = np.nan
    high: float = np.nan
    reason: str = ""

    @property
    def verdict(self) -> str:
        margin, reversible = self.phenomenon.margin, self.phenomenon.reversible
        if self.design is None:
            return UNFIT
        if self.low > margin:
            return SHOWN
        if reversible and self.high < -margin:
            return REVERSED
        small = self.high <= 2 * margin and (self.low >= -2 * margin or not reversible)
        return ABSENT if small else UNCLEAR

    @property
    def text(self) -> str:
        """The cell in words, with its definition."""
        head = f"{get_model(self.model).title}, {self.phenomenon.title}: {self.verdict}."
        if self.design is None:
            return f"{head} {self.reason}"
        size = f"{self.effect:+.1f} points (95% interval {self.low:.1f} to {self.high:.1f}"
        agents = f"{self.design.cohort.agents:,} agents"
        return f"{head} {size.replace('-', '−')}; {agents}). {self.phenomenon.definition}"


@dataclass(frozen=True, eq=False)
class Scoreboard:
    """`cells[row][column]`: a row for each model. If cancelled, it has the finished rows."""

    cells: Sequence[Sequence[Score]]
    complete: bool = True

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            (
                *(cell.model, cell.phenomenon.name, cell.verdict, cell.effect, cell.low, cell.high),
                cell.design.cohort.agents if cell.design else None,
                *(cell.reason, cell.phenomenon.definition),
            )
            for row in self.cells
            for cell in row
        ]
        names = "model phenomenon verdict effect low high agents reason definition"
        return pd.DataFrame(rows, columns=names.split()).astype({"agents": "Int64"})

    def files(self) -> dict[str, bytes]:
        """The table and each cell's design, by file name."""
        return {"scoreboard.csv": csv_bytes(self.table)} | {
            _design_file(cell.model, cell.phenomenon): to_toml(cell.design).encode()
            for row in self.cells
            for cell in row
            if cell.design
        }

    @property
    def chart(self) -> Heat:
        effects = np.array([[cell.effect for cell in row] for row in self.cells], float)
        return Heat(
            title="Every model against every phenomenon",
            x_label="Phenomenon",
            y_label="Model",
            value_label="Effect (points)",
            columns=[phenomenon.title for phenomenon in PHENOMENA],
            rows=[get_model(row[0].model).title for row in self.cells],
            values=effects.reshape(-1, len(PHENOMENA)),
            value_range=(-50, 50),
            diverging=True,
            value_format="{:z.0f}",
            note="Above 0, the model shows the phenomenon; an empty cell does not apply. Every "
            "model has the same training, which is not that of its own paper.",
        )


def scoreboard_folder(path: Path, models: Sequence[str] | None) -> Folder:
    names = [get_model(name).name for name in models or model_names()]
    designs = (_design_file(name, phenomenon) for name in names for phenomenon in PHENOMENA)
    return Folder(path, "scoreboard", ["scoreboard.csv", *designs])


def _design_file(model: str, phenomenon: Phenomenon) -> str:
    return f"cells/{model}.{phenomenon.name}.toml"


def scoreboard(
    models: Sequence[str | ModelChoice] | None = None,
    *,
    agents: int = AGENTS,
    seed: int = 1,
    jobs: int | None = None,
    progress: Progress | None = None,
    cancel: Cancel = None,
    so_far: Callable[[Scoreboard], None] | None = None,
) -> Scoreboard:
    """Run each model, at its defaults or as a design's `.model` sets it, on each phenomenon.

    Slow models come last and run fewer agents. `so_far` is handed the board as each row ends.
    """
    if agents < _FEWEST:
        raise UserError(f"A scoreboard needs at least {_FEWEST} agents a cell, not {agents}.")
    named = [models] if isinstance(models, str) else models or model_names()
    choices = [ModelChoice(name=each) if isinstance(each, str) else each for each in named]
    choices.sort(key=_slowness)
    rows: list[list[Score]] = []
    with suppress(Cancelled):
        for choice in choices:
            cohort = {"agents": max(agents // _slowness(choice), _FEWEST), "seed": seed}
            row: list[Score] = []
            tallies: dict[int, Tally] = {}  # phenomena that share a design share its run
            for phenomenon in PHENOMENA:
                row.append(_cell(choice, phenomenon, cohort, tallies, jobs, cancel))
                if progress:
                    progress(len(rows) * len(PHENOMENA) + len(row), len(choices) * len(PHENOMENA))
            rows.append(row)
            if so_far and len(rows) < len(choices):
                so_far(Scoreboard(tuple(rows), False))
    return Scoreboard(rows, len(rows) == len(choices))


def _slowness(choice: ModelChoice) -> int:
    """How many times fewer agents this model runs."""
    model = choice.declaration
    return 32 if model.needs_compiling else 1 if can_compile(model) else 8


def _cell(
    choice: ModelChoice,
    phenomenon: Phenomenon,
    cohort: dict[str, Any],
    tallies: dict[int, Tally],
    jobs: int | None,
    cancel: Cancel,
) -> Score:
    def unfit(reason: str) -> Score:
        return Score(choice.name, phenomenon, reason=reason)

    if phenomenon.of_learning and choice.declaration.pretrained:
        return unfit("The model is handed the premises and does not learn.")
    data = phenomenon.design
    keys = {"description": phenomenon.definition, "cohort": data["cohort"] | cohort}
    try:
        design = parse_design(data | keys | {"model": choice.model_dump()})
        if id(data) not in tallies:
            tallies[id(data)] = tally_cohort(design, jobs, cancel=cancel)
    except DesignError as error:
        if error.problems[0].place != ("model",):
            raise
        return unfit(error.problems[0].message)
    except ModelError as error:
        return unfit(str(error))
    check_cancelled(cancel)
    tally = tallies[id(data)]
    if stopped := int((~tally.passed).sum()):  # these designs have no criterion to miss
        return unfit(f"{stopped} agents stopped early. {tally.agents['fault'].dropna().iloc[0]}")
    effect, low, high = map(float, phenomenon.measure(tally))
    return Score(choice.name, phenomenon, design, effect, low, high)
