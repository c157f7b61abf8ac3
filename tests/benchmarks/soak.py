"""The window's memory over a long spell of random use. It should level off under 800 MB."""

import json
import subprocess
import sys
import tempfile

ACTIONS = 20_000


def benchmarks():
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "tests.gui.monkey", "1", str(ACTIONS), folder, "--racing"]
        done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    megabytes = json.loads(done.stdout)["megabytes"]
    for actions in (1000, *range(ACTIONS // 4, ACTIONS + 1, ACTIONS // 4)):
        yield f"Memory after {actions:,} random actions", f"{megabytes[str(actions)]:,} MB"
    yield "The most, of a reading every 1,000 actions", f"{max(megabytes.values()):,} MB"
