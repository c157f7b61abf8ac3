"""A cohort run into memory, as DataFrames."""

from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd

from tiapp.data.schemas import Tables
from tiapp.design import Design
from tiapp.engine import Cancelled, Simulation
from tiapp.engine.cancellation import Cancel, CancelWhen
from tiapp.engine.cohort import cores, in_order
from tiapp.errors import UserError
from tiapp.words import counted

T = TypeVar("T")
Frames = dict[str, pd.DataFrame]
Progress = Callable[[int, int], None]  # agents done, and agents in all

_PARTS_AT_ONCE = 4  # of a long agent, which a worker may hold


@dataclass(frozen=True, eq=False)
class Results:
    """A cohort's tables. `complete` is false if it was cancelled: they hold what had finished."""

    design: Design
    tables: Frames
    complete: bool = True

    def __repr__(self) -> str:
        tables = (f".{name} ({counted(len(rows), 'row')})" for name, rows in self.tables.items())
        return f"<Results of “{self.design.title}”: {', '.join(tables)}>"

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise UserError(
                f"There is no “{name}” table; this run has {', '.join(self.tables) or 'none'}. "
                "A higher `record` keeps more."
            )
        return self.tables[name]

    agents = property(lambda self: self["agents"])
    phases = property(lambda self: self["phases"])
    choices = property(lambda self: self["choices"])
    trials = property(lambda self: self["trials"])
    states = property(lambda self: self["states"])
    spikes = property(lambda self: self["spikes"])

    def to_excel(self, path: str | Path) -> None:
        """Save the tables as the sheets of a workbook."""
        from tiapp.data.writing import write_workbook

        write_workbook(self.tables, Path(path))


def fault_note(agents: pd.DataFrame) -> str:
    """How many of these agents their model stopped early, and why; or "" if it stopped none."""
    if "fault" not in agents or (faults := agents["fault"].dropna()).empty:
        return ""
    return f"{len(faults):,} of {len(agents):,} agents stopped early. {' '.join(faults.unique())}"


def stream(
    simulation: Simulation,
    digest: Callable[[Frames], T],
    jobs: int | None = None,
    cancel: Cancel = None,
    done: int = 0,
    without: Collection[str] = (),
) -> Generator[tuple[range, list[T]], None, None]:
    """Run on all cores, yielding each span of agents, in order, with `digest` of its tables.

    A long agent comes in parts: all but its last have an empty span.
    `digest` runs on the workers, and gets all but the tables named in `without`.
    Close the iterator to stop them.
    """
    jobs = cores(jobs)
    tables, cancel = Tables(simulation, without), CancelWhen(cancel)

    def begin(span: range) -> tuple[list[T], Iterator[Frames] | None]:
        return next_parts(tables.run(span, cancel), digest)

    with ThreadPoolExecutor(jobs, "tiapp-cohort") as executor:
        try:
            spans = simulation.spans(jobs, done)
            for span, (digests, rest) in in_order(executor, begin, spans, 2 * jobs):
                yield span[:0] if rest else span, digests
                # This thread runs the rest of a long agent, and the workers digest it.
                for frames, digested in in_order(executor, digest, rest or (), jobs + 1):
                    yield span[:0] if frames["agents"].empty else span, [digested]
        finally:
            cancel.set()


def next_parts(
    parts: Iterator[Frames], digest: Callable[[Frames], T]
) -> tuple[list[T], Iterator[Frames] | None]:
    """A span's parts, digested; or a few of them and the rest, if its agent is a long one."""
    digests = []
    for frames in parts:
        digests.append(digest(frames))
        if len(digests) >= _PARTS_AT_ONCE and frames["agents"].empty:
            return digests, parts
    return digests, None


def simulate(
    design: Design,
    jobs: int | None = None,
    progress: Progress | None = None,
    cancel: Cancel = None,
) -> Results:
    """Run the design's cohort and keep its tables."""
    simulation, parts, done, whole = Simulation(design), [], 0, 0
    with suppress(Cancelled), closing(stream(simulation, dict, jobs, cancel)) as spans:
        for span, frames in spans:
            parts += frames
            if span:
                done, whole = done + len(span), len(parts)
                if progress:
                    progress(done, len(simulation.agents))
    return Results(design, joined(parts[:whole]), done == len(simulation.agents))


def joined(parts: Sequence[Frames]) -> Frames:
    """Each table's parts, end to end."""
    tables = {
        name: pd.concat([part[name] for part in parts], ignore_index=True)
        for name in (parts[0] if parts else ())
    }
    for table in tables.values():
        if "series" in table:  # each part has only its own series as categories
            table["series"] = table["series"].astype(object).astype("category")
        if "stack" in table:  # each part has only its own stacks as categories
            table["stack"] = table["stack"].astype(object).infer_objects()
    return tables
