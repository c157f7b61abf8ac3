"""Running a cohort's spans on a dask.distributed cluster, to the same bytes as on one machine."""

import threading
from collections.abc import Callable, Generator
from functools import lru_cache, partial
from typing import TypeVar

from tiapp.design import from_toml, to_toml
from tiapp.engine import Cancelled, Simulation
from tiapp.engine.cohort import in_order
from tiapp.errors import UserError
from tiapp.tables.results import Frames
from tiapp.tables.schemas import Tables
from tiapp.version import VERSION

T = TypeVar("T")


def stream_from_cluster(
    simulation: Simulation,
    digest: Callable[[Frames], T],
    address: str,
    cancel: threading.Event | None,
    done: int,
) -> Generator[tuple[range, list[T]], None, None]:
    """As `tiapp.tables.results.stream`. The scheduler redoes the spans of a worker that dies."""
    try:
        from distributed import Client
    except ImportError:
        cure = 'In tiapp\'s folder, run: pip install ".[cluster]"'
        raise UserError(f"--scheduler needs dask.distributed. {cure}") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a dask scheduler at {address}: {error}") from None
    with client:
        jobs = sum(client.nthreads().values())
        if not jobs:
            raise UserError(f"The scheduler at {address} has no workers. Start some first.")
        work = partial(_work, to_toml(simulation.design), VERSION, digest)
        executor = client.get_executor(pure=False)
        for result in in_order(executor, work, simulation.spans(jobs, done), 2 * jobs):
            if cancel and cancel.is_set():
                raise Cancelled
            yield result


def _work(design: str, version: str, digest: Callable[[Frames], T], span: range) -> list[T]:
    if version != VERSION:
        raise UserError(f"A worker has tiapp {VERSION}, not {version}. Install the same on all.")
    return [digest(frames) for frames in _tables(design).run(span)]


@lru_cache(maxsize=1)
def _tables(design: str) -> Tables:
    return Tables(Simulation(from_toml(design)))
