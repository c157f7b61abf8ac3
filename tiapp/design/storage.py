"""Designs as TOML files, and the presets that come with tiapp."""

import json
import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli_w

from tiapp import limits
from tiapp.design.schema import Design
from tiapp.design.validation import parse_design
from tiapp.errors import UserError, prefixed, suggest
from tiapp.files import read_text, write_text
from tiapp.version import VERSION

_PRESETS = files("tiapp.resources") / "presets"
_BOARD = re.compile(r"^    \[\n(        \".*\",\n)+    \]", re.M)  # written a name a line
# Most of a design is still valid TOML if it is cut short between two lines.
_END = "# End of the design"
_START = f'# A tiapp design. It is whole if it has the line "{_END}".'
_TYPING_MISTAKES = {
    r"^```": "Remove the lines of backticks.",
    r"\xa0": "It holds a no-break space, as text from a web page may. Type its spaces again.",
    r"[=\[,]\s*[“”‘’]": 'Text needs straight quotes (").',
    r"=\s*\d+,\d": "Write numbers with a decimal point and no commas, as in 0.08 or 2000.",
    r"=\s*\.\d": "A number needs a digit before its point, as in 0.08.",
    r"(?i)=\s*(true|false|yes|no)\b": "Write true or false, in small letters.",
    r"^\w+\s*:": "Put = between a key and its value.",
    r"=\s*\[*[^\W\d]": 'Text needs quotes, as in "A".',
}


def preset_names() -> list[str]:
    names = (entry.name for entry in _PRESETS.iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def load_design(source: str | Path) -> Design:
    """Read a design. `source` is the path of a design file, or a preset's name."""
    path = Path(source).expanduser()
    if source in preset_names() and not path.is_file():
        return from_toml((_PRESETS / f"{source}.toml").read_text(encoding="utf-8"), str(source))
    if not path.exists():
        hint = "Check the path." if path.suffix else suggest(source, preset_names())
        raise UserError(f"There is no file or preset “{source}”. {hint}")
    return from_toml(read_text(path, limits.DESIGN_BYTES), str(source))


def save_design(design: Design, path: str | Path) -> None:
    """Write `design` to the file `path`, with every default filled in."""
    write_text(Path(path), to_toml(design))


def from_toml(text: str, origin: str = "The design") -> Design:
    if text.startswith(_START) and f"\n{_END}" not in text:
        raise UserError(
            f"{origin} has been cut short: its last line, “{_END}”, is missing. "
            "Use another copy or, if you shortened it yourself, put that line back."
        )
    data = read_toml(text, origin)
    if not data:
        raise UserError(f"{origin} is empty. A design needs a series and at least one phase.")
    with prefixed(origin):
        return parse_design(data)


def read_toml(text: str, origin: str) -> dict[str, Any]:
    """The tables in the text, or a UserError that shows the line at fault and its cure."""
    try:
        return tomllib.loads(text)
    except ValueError as error:  # a number with thousands of digits is not a TOMLDecodeError
        raise UserError(f"{origin} is not valid TOML: {error}. {_cause(error, text)}") from None
    except RecursionError:
        raise UserError(f"{origin} nests its brackets too deeply.") from None


def _cause(error: ValueError, text: str) -> str:
    """The line that could not be read, and what is usually wrong with such a line."""
    if not (place := re.search(r"at line (\d+)", str(error))):
        return "It may be mistyped or cut short."
    line = text.split("\n")[int(place[1]) - 1].strip(" \r")
    cures = (cure for typo, cure in _TYPING_MISTAKES.items() if re.search(typo, line[:1000]))
    return f"The line is: {line[:80]}\n{next(cures, '')}".strip()


def to_toml(design: Design) -> str:
    """The design with every default filled in, and the version that wrote it."""
    data: dict[str, Any] = {"format": design.format, "version": VERSION} | design.data()
    looks = data.pop("looks")
    empty = {key for key, value in data.items() if value in ([], {}, "")} - {"title"}
    text = tomli_w.dumps({key: value for key, value in data.items() if key not in empty})
    tables = [_look_table(name, **look) for name, look in looks.items()]
    return "\n".join([_START, _BOARD.sub(_on_one_line, text), *tables, _END, ""])


def _look_table(name: str, picture: str = "", **look: str) -> str:
    """tomli_w takes a string a character at a time, which is too slow for pictures."""
    table = tomli_w.dumps({"looks": {name: look}})
    return f"{table}picture = {json.dumps(picture, ensure_ascii=False)}\n" if picture else table


def _on_one_line(board: re.Match[str]) -> str:
    return "    [{}]".format(", ".join(re.findall(r"^ +(.*),$", board[0], re.M)))
