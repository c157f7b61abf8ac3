"""Where the user left off, for the next launch to return to."""

from dataclasses import dataclass
from pathlib import Path

from tiapp.design import Design, load_design
from tiapp.errors import UserError
from tiapp.gui.settings import settings

START = "start"  # the start page's name among the workspaces
START_PRESET = "first-look"  # the design until the user chooses one

_KEY = "last_work"


@dataclass(frozen=True)
class StartingPoint:
    """What a window opens on."""

    design: Design
    path: Path | None = None
    preset: str = ""
    workspace: str = "inspect"
    trial: int = 0
    files: tuple[Path, ...] = ()  # to open then, as File > Open would
    note: str = ""  # why it is not where the user left off


def start_page(note: str = "") -> StartingPoint:
    return StartingPoint(load_design(START_PRESET), preset=START_PRESET, workspace=START, note=note)


def remember(source: Path | str, workspace: str, trial: int, files: list[Path]) -> None:
    """`source` is a design's file or a preset's name, or empty if the design has neither."""
    name = source.absolute() if isinstance(source, Path) else source
    paths = [str(path.absolute()) for path in files]
    settings().setValue(_KEY, [str(name), workspace, str(trial), *paths])


def take_last_work(workspaces: tuple[str, ...]) -> StartingPoint:
    """Read the record and remove it, so that work which crashes one launch spares the next."""
    saved = settings().value(_KEY)
    settings().remove(_KEY)
    settings().sync()
    match saved:
        case [str(source), str(workspace), str(trial), *names] if source or names:
            path = Path(source) if Path(source).is_absolute() else None
            files = tuple(map(Path, names))
        case _:
            return start_page()
    lead = "Last time you were working on"
    try:
        if gone := [each for each in (path, *files) if each and not each.exists()]:
            return start_page(f"{lead} {gone[0]}, which is no longer there.")
        design = load_design(path or source or START_PRESET)
    except (UserError, OSError) as error:
        return start_page(f"{lead} {source}, which cannot be opened now. {error}")
    workspace = workspace if workspace in workspaces else START
    reached = int(trial) if trial.isdecimal() else 0
    return StartingPoint(design, path, "" if path else source, workspace, reached, files)
