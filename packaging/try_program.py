"""Try every command of a built or installed tiapp, on any system, in an awkwardly named folder.

    python packaging/try_program.py dist/tiapp/tiapp [PICTURES]

On Windows name tiapp-console.exe. Pictures of the window are kept in the folder PICTURES.
"""

import re
import shlex
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

# A plug-in that imports all that docs/installing.md says it may.
MODEL = '''import bisect, collections, csv, dataclasses, functools, heapq, itertools, json
import math, random, statistics

import numpy, pandas
from scipy import linalg, optimize, special, stats

from tiapp import Subject

assert optimize.minimize(lambda x: (x[0] - 1) ** 2, [0]).success
assert optimize.linprog([1], bounds=[(1, 2)]).success
assert linalg.expm(numpy.zeros((2, 2)))[0, 0] == 2 * special.expit(0) == 2 * stats.norm.cdf(0)
assert pandas.Series([1, 3]).rolling(2).mean()[1] == 2


class Leftward(Subject):
    """Prefers what is on the left."""

    def chances(self, board):
        return [1.0 / (1 + place) for place in range(len(board))]
'''
PRINTED = "printed.txt"
# Each command, and a file that it must write.
COMMANDS = {
    "list": PRINTED,
    "compile": PRINTED,
    "run bryson2007-exp3-de --agents 2 --out one": "one/trials.csv",
    "run bryson2007-exp3-de --agents 2 --out one --overwrite": "one/trials.csv",
    "run bryson2007-exp3-de --agents 10000 --jobs 2 --record agents --out δ": "δ/agents.csv",
    "run first-look --plugin leftward.py --model leftward --out own": "own/trials.csv",
    "import one/trials.csv --out imported": "imported/trials.csv",
    "fit imported/trials.csv --model q-learning --out fitted": "fitted/fits.csv",
    "plot one --effect learning --out learning.pdf": "learning.pdf",
    "plot one --effect learning --out learning.png": "learning.png",
    "reproduce bryson2007-sampling --out report": "report/reproduction.html",
    "scoreboard --model betasort --agents 10 --out board": "board/scoreboard.csv",
    "plan short-class --model q-learning --model rl-elo --subjects 2 --scale 1 --out plan": (
        "plan/power.csv"
    ),
}
PICTURES = {"start.png": [], "ca3.png": ["wu2001", "--step", "20"]}


def run(program: Path, words: list[str], folder: Path, written: Path) -> None:
    began = time.perf_counter()
    with (folder / PRINTED).open("wb") as printed:
        subprocess.run([program, *words], cwd=folder, stdout=printed, check=True)
    if not written.stat().st_size:
        sys.exit(f"{written} is empty.")
    print(f"{time.perf_counter() - began:5.1f} s  {program.name} {words!a}", flush=True)


def serve(program: Path, folder: Path) -> None:
    """Start a class, on this computer only, and fetch its page."""
    line = [program, "serve", "short-class", "--out", "class"]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            link = urlsplit(re.findall(r"http\S+", server.stdout.readline().decode())[0])
            connection = HTTPConnection(link.netloc, timeout=60)
            connection.request("GET", f"{link.path}/")
            if b"page.js" not in connection.getresponse().read():
                sys.exit("tiapp serve did not give the participants' page.")
        finally:
            server.kill()
    print(f"         {program.name} served the participants' page", flush=True)


def main(name: str, pictures: str = "") -> None:
    program = Path(name).absolute()
    windowed = program.with_stem("tiapp")
    with TemporaryDirectory(prefix="Zoë's 実験 ", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        (folder / "leftward.py").write_text(MODEL, encoding="utf-8")
        for command, written in COMMANDS.items():
            run(program, shlex.split(command), folder, folder / written)
        serve(program, folder)
        for picture, words in PICTURES.items():
            path = Path(pictures or folder).absolute() / picture
            path.unlink(missing_ok=True)
            run(windowed, [*words, "--screenshot", str(path)], folder, path)
    print("It works.")


if __name__ == "__main__":
    main(*sys.argv[1:])
