"""Running a cohort's spans on a dask.distributed cluster, to the same bytes as on one machine."""

import logging
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from typing import Any, TypeVar

from tiapp.data.results import Frames, next_parts
from tiapp.data.schemas import Tables
from tiapp.design import from_toml, to_toml
from tiapp.engine import Simulation
from tiapp.engine.cancellation import Cancel, check_cancelled
from tiapp.engine.cohort import in_order
from tiapp.errors import UserError
from tiapp.version import VERSION

T = TypeVar("T")

_PATIENCE_SECONDS = 10.0  # for the scheduler to answer, and for a worker to come back
_POLL_SECONDS = 0.5
_CLOSE_SECONDS = 2.0
_RESUME = "repeat the command with --resume to carry on."
_PAUSED_AGENTS = 16

# On a worker: the long agents that it has begun, with how many parts each has given, and the rest.
_paused: dict[tuple[str, range], tuple[int, Iterator[Frames]]] = {}


def stream_from_cluster(
    simulation: Simulation,
    digest: Callable[[Frames], T],
    address: str,
    cancel: Cancel,
    done: int,
) -> Generator[tuple[range, list[T]], None, None]:
    """As `tiapp.data.results.stream`. The scheduler redoes the spans of a worker that dies."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        cure = 'In tiapp\'s folder, run: pip install ".[cluster]"'
        raise UserError(f"--scheduler needs dask.distributed. {cure}") from None
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a dask scheduler at {address}: {error}") from None
    lost = UserError(f"Lost the dask scheduler at {address}. Start it again, and {_RESUME}")

    def result(future: Future[tuple[list[T], bool]]) -> tuple[list[T], bool]:
        worked = time.monotonic()
        while True:
            check_cancelled(cancel)
            if wait([future], _POLL_SECONDS).done:
                return future.result()
            if (threads := _threads(client)) is None:
                raise lost
            if threads:
                worked = time.monotonic()
            elif time.monotonic() - worked > _PATIENCE_SECONDS:
                raise UserError(
                    f"The scheduler at {address} has lost every worker. Start some, and {_RESUME}"
                )

    try:
        if (jobs := _threads(client)) is None:
            raise lost
        if not jobs:
            raise UserError(f"The scheduler at {address} has no workers. Start some first.")
        work = partial(_work, to_toml(simulation.design), VERSION, digest)
        executor = client.get_executor(pure=False)
        spans = simulation.spans(jobs, done)
        for span, (digests, finished) in in_order(executor, work, spans, 2 * jobs, result):
            given = 0
            while not finished:
                given += len(digests)
                following = executor.submit(work, span, given)
                yield span[:0], digests
                digests, finished = result(following)
            yield span, digests
    except KilledWorker:
        raise UserError(
            "Several workers died while running the same agents, perhaps for lack of memory. "
            f"See their logs, and {_RESUME}"
        ) from None
    except Exception as error:  # dask's versions differ in what a closed client raises
        if isinstance(error, CancelledError) or client.status != "running":
            raise lost from None
        raise
    finally:
        _close(client)


def _close(client: Any) -> None:
    """Close quietly: without its scheduler, dask logs a traceback or times out."""
    log = logging.getLogger("distributed.client")
    disabled, log.disabled = log.disabled, True
    try:
        with suppress(OSError):
            client.close(timeout=_CLOSE_SECONDS)
    finally:
        log.disabled = disabled


def _threads(client: Any) -> int | None:
    """How many threads the workers have; None if the scheduler does not answer."""
    scheduler = client.scheduler
    if client.status != "running":
        return None
    try:
        return sum(client.sync(scheduler.ncores, callback_timeout=_PATIENCE_SECONDS).values())
    except OSError:
        return None


def _work(
    design: str, version: str, digest: Callable[[Frames], T], span: range, given: int = 0
) -> tuple[list[T], bool]:
    """The span's parts after the first `given`, and whether they are its last.

    Any worker can carry on a long agent, by replaying the parts that it has not run itself.
    """
    if version != VERSION:
        raise UserError(f"A worker has tiapp {VERSION}, not {version}. Install the same on all.")
    paused = _paused.pop((design, span), None)
    at, parts = paused if paused and paused[0] <= given else (0, _tables(design).run(span))
    next(islice(parts, given - at, given - at), None)
    digests, rest = next_parts(parts, digest)
    if rest:
        _paused[design, span] = given + len(digests), rest
        for oldest in list(_paused)[::-1][_PAUSED_AGENTS:]:
            _paused.pop(oldest, None)
    return digests, rest is None


@lru_cache(maxsize=1)
def _tables(design: str) -> Tables:
    return Tables(Simulation(from_toml(design)))
