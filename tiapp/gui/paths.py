"""What a path holds, for the command line, File > Open and a drop alike. It does not need Qt."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from tiapp import limits
from tiapp.design.storage import read_toml
from tiapp.errors import UserError
from tiapp.files import WORKBOOKS, read_text

Kind = Literal["design", "lesson", "trials"]

TABLES = (".csv", ".tsv", *WORKBOOKS)
_OUR_KEYS = re.compile(r"^[ \t]*(series|phases|steps)[ \t]*=|^\[\[(phases|steps)\]\]", re.M)


def identify(path: Path) -> tuple[Kind, Path]:
    """The kind of thing at `path`, and what to open for it. Its reader reports any fault.

    Tables, workbooks and folders hold trials, except that a results folder which recorded none
    stands for its design. A design or lesson with a name such as mine.txt is known by its keys.
    """
    suffix, text = path.suffix.lower(), ""
    with suppress(UserError, OSError):
        if path.is_dir():
            held = {each.name for each in path.iterdir()}
            if {"design.toml", "agents.csv"} <= held and "trials.csv" not in held:
                return "design", path / "design.toml"
        elif suffix not in TABLES:
            text = read_text(path, limits.DESIGN_BYTES)
            if "steps" in text and "steps" in read_toml(text, path.name):
                return "lesson", path
    is_design = (suffix == ".toml" and not path.is_dir()) or _OUR_KEYS.search(text)
    return "design" if is_design else "trials", path
