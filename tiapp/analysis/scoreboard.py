"""Every model against every phenomenon, computed afresh."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tiapp.analysis.effects import Tally, tally_cohort
from tiapp.analysis.entrants import Entrant, entrants
from tiapp.analysis.phenomena import PHENOMENA, Phenomenon
from tiapp.charts import Heat
from tiapp.data.folder import Folder
from tiapp.data.results import Progress
from tiapp.data.writing import csv_bytes
from tiapp.design import Design, DesignError, parse_design, to_toml
from tiapp.design.schema import ModelChoice
from tiapp.engine import Cancelled, ModelError
from tiapp.engine.cancellation import Cancel, check_cancelled
from tiapp.errors import UserError

AGENTS = 400
SHOWN, REVERSED, ABSENT, UNCLEAR, UNFIT = "shown", "reversed", "absent", "unclear", "not applicable"
_FEWEST = 10


@dataclass(frozen=True, eq=False)
class Score:
    """One model on one phenomenon. Effects are in percentage points, with 95% intervals."""

    entrant: Entrant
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
        settings = f" ({self.entrant.settings})" if self.entrant.settings else ""
        head = f"{self.entrant.title}{settings}, {self.phenomenon.title}: {self.verdict}."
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
                *(cell.entrant.name, cell.phenomenon.name, cell.verdict),
                *(cell.effect, cell.low, cell.high),
                cell.design.cohort.agents if cell.design else None,
                *(cell.reason, cell.phenomenon.definition, cell.entrant.settings),
            )
            for row in self.cells
            for cell in row
        ]
        names = "model phenomenon verdict effect low high agents reason definition settings"
        return pd.DataFrame(rows, columns=names.split()).astype({"agents": "Int64"})

    def files(self) -> dict[str, bytes]:
        """The table and each cell's design, by file name."""
        return {"scoreboard.csv": csv_bytes(self.table)} | {
            _design_file(cell.entrant, cell.phenomenon): to_toml(cell.design).encode()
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
            rows=[row[0].entrant.title for row in self.cells],
            values=effects.reshape(-1, len(PHENOMENA)),
            value_range=(-50, 50),
            diverging=True,
            value_format="{:z.0f}",
            note="Above 0, the model shows the phenomenon; an empty cell does not apply. Every "
            "model has the same training, which is not that of its own paper.",
        )


def scoreboard_folder(path: Path, rows: Sequence[Entrant]) -> Folder:
    designs = (_design_file(entrant, phenomenon) for entrant in rows for phenomenon in PHENOMENA)
    return Folder(path, "scoreboard", ["scoreboard.csv", *designs])


def _design_file(entrant: Entrant, phenomenon: Phenomenon) -> str:
    return f"cells/{entrant.name}.{phenomenon.name}.toml"


def scoreboard(
    models: Sequence[str | ModelChoice] | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    agents: int = AGENTS,
    seed: int = 1,
    jobs: int | None = None,
    progress: Progress | None = None,
    cancel: Cancel = None,
    so_far: Callable[[Scoreboard], None] | None = None,
) -> Scoreboard:
    """Run each of the `entrants` for these models and settings on each phenomenon.

    Slow models run fewer agents. `so_far` is handed the board as each row ends.
    """
    if agents < _FEWEST:
        raise UserError(f"A scoreboard needs at least {_FEWEST} agents a cell, not {agents}.")
    entered = entrants(models, settings)
    rows: list[list[Score]] = []
    with suppress(Cancelled):
        for entrant in entered:
            cohort = {"agents": max(agents // entrant.slowness, _FEWEST), "seed": seed}
            row: list[Score] = []
            tallies: dict[int, Tally] = {}  # phenomena that share a design share its run
            for phenomenon in PHENOMENA:
                row.append(_cell(entrant, phenomenon, cohort, tallies, jobs, cancel))
                if progress:
                    progress(len(rows) * len(PHENOMENA) + len(row), len(entered) * len(PHENOMENA))
            rows.append(row)
            if so_far and len(rows) < len(entered):
                so_far(Scoreboard(tuple(rows), False))
    return Scoreboard(rows, len(rows) == len(entered))


def _cell(
    entrant: Entrant,
    phenomenon: Phenomenon,
    cohort: dict[str, Any],
    tallies: dict[int, Tally],
    jobs: int | None,
    cancel: Cancel,
) -> Score:
    def unfit(reason: str) -> Score:
        return Score(entrant, phenomenon, reason=reason)

    if phenomenon.of_learning and entrant.choice.declaration.pretrained:
        return unfit("The model is handed the premises and does not learn.")
    data = phenomenon.design
    keys = {"description": phenomenon.definition, "cohort": data["cohort"] | cohort}
    try:
        design = parse_design(data | keys | {"model": entrant.choice.model_dump()})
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
    if tally.fault_note:
        return unfit(tally.fault_note)
    effect, low, high = map(float, phenomenon.measure(tally))
    return Score(entrant, phenomenon, design, effect, low, high)
