import _thread
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tiapp.engine import Cancelled, cancellation
from tiapp.engine.cancellation import CancelWhen, Slicer, cancel_after
from tiapp.engine.cohort import in_order


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    clock.perf_counter = clock.monotonic = lambda: clock.now
    monkeypatch.setattr(cancellation, "time", clock)
    return clock


def test_slices_cover_the_work_and_follow_its_speed(clock):
    slicer = Slicer(seconds=1)

    def sizes(steps, seconds_a_step):
        pieces = []
        for piece in slicer.slices(steps, None):
            clock.now += len(piece) * seconds_a_step
            pieces.append(piece)
        assert [step for piece in pieces for step in piece] == list(range(steps))
        return [len(piece) for piece in pieces]

    assert sizes(400, 1 / 128) == [1, 8, 64, 128, 128, 71]
    assert sizes(3, 0) == [3]
    assert sizes(136, 1 / 4) == [128, 4, 4]
    assert sizes(6, 2) == [4, 1, 1]


def test_cancelling_stops_before_the_next_slice():
    cancel = threading.Event()
    slices = Slicer().slices(100, cancel)
    assert next(slices) == range(1)
    cancel.set()
    with pytest.raises(Cancelled):
        next(slices)


def test_a_derived_event_follows_its_parent_and_leaves_it_alone(clock):
    parent = threading.Event()
    own, timed, waiting = CancelWhen(parent), cancel_after(1, parent), cancel_after(9, parent)
    own.set()
    clock.now = 2
    assert [each.is_set() for each in (own, timed, waiting, parent)] == [True, True, False, False]
    parent.set()
    assert waiting.is_set()


def test_ctrl_c_is_noticed_while_a_worker_is_busy(request):
    # A shell's background job starts with Ctrl+C ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    released, in_time = threading.Event(), []

    def work(_):
        time.sleep(0.05)
        _thread.interrupt_main()  # like Ctrl+C on Windows, this wakes no thread that is waiting
        in_time.append(released.wait(20))

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            list(in_order(pool, work, [0], 1))
        released.set()
    assert in_time == [True]
