"""The benchmarks are not run with the tests, so this notices when a change leaves one behind."""

from importlib import import_module
from pathlib import Path


def test_every_benchmark_can_be_imported():
    files = Path(__file__).with_name("benchmarks").glob("[!_]*.py")
    names = [path.stem for path in files if b"def benchmarks(" in path.read_bytes()]
    assert "engine" in names
    for name in names:
        assert callable(import_module(f"tests.benchmarks.{name}").benchmarks)
