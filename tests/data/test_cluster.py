import os
from contextlib import contextmanager

import psutil
import pytest

from tests.support import design_of
from tiapp.api import prepare
from tiapp.data import cluster as on_cluster
from tiapp.data.export import export
from tiapp.data.results import joined, simulate
from tiapp.engine import Simulation, cohort
from tiapp.errors import UserError

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")


@contextmanager
def small_cluster():
    """One worker, in this process, which is quick to close even without its scheduler."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, processes=False, **options
        ) as cluster,
    ):
        yield cluster


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(cohort, "_ROWS_A_SPAN", 20_000)
    design = prepare("bryson2007-exp3-de", agents=40, sweep={"delta": [0.02, 0.08]})
    export(design, tmp_path / "local")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        with distributed.Client(cluster) as client:
            victims = list(client.run(os.getpid).values())[:1]

        def kill_one(done, total):
            if victims and done < total / 2:
                psutil.Process(victims.pop()).kill()

        export(design, tmp_path / "cluster", scheduler=cluster.scheduler_address, progress=kill_one)
    assert not victims
    for path in (tmp_path / "local").iterdir():
        assert path.read_bytes() == (tmp_path / "cluster" / path.name).read_bytes()


@pytest.mark.parametrize(
    ("loss", "cause"), [("scheduler", "Lost the dask scheduler"), ("workers", "lost every worker")]
)
def test_a_lost_cluster_is_named_and_the_run_resumes(tmp_path, monkeypatch, loss, cause):
    monkeypatch.setattr(cohort, "_ROWS_A_SPAN", 20_000)
    monkeypatch.setattr("tiapp.data.cluster._PATIENCE_SECONDS", 2.0)
    design = prepare("bryson2007-exp3-de", agents=40)
    export(design, tmp_path / "local")
    with small_cluster() as cluster:
        victims = [cluster.scheduler if loss == "scheduler" else cluster.workers[0]]

        def lose(done, total):
            if victims:
                cluster.sync(victims.pop().close)

        with pytest.raises(UserError, match=f"{cause}.* --resume"):
            export(design, tmp_path / "cluster", scheduler=cluster.scheduler_address, progress=lose)
    export(design, tmp_path / "cluster", resume=True)
    for path in (tmp_path / "local").glob("*.csv"):
        assert path.read_bytes() == (tmp_path / "cluster" / path.name).read_bytes()


@pytest.mark.parametrize("kept", [0, 4], ids=["a fresh worker each time", "one worker"])
def test_a_long_agent_comes_from_a_cluster_in_parts(monkeypatch, kept):
    design = prepare(design_of({"trials": 500}), agents=2)
    whole = simulate(design)
    monkeypatch.setattr(cohort, "_ROWS_A_SPAN", 200)
    monkeypatch.setattr(on_cluster, "_PAUSED_AGENTS", kept)
    with small_cluster() as cluster:
        address = cluster.scheduler_address
        found = list(on_cluster.stream_from_cluster(Simulation(design), dict, address, None, 0))
    assert [list(span) for span, _ in found] == [[], [], [1], [], [], [2]]
    for name, table in joined([part for _, parts in found for part in parts]).items():
        assert table.to_csv() == whole[name].to_csv()
