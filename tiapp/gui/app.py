"""Starting the application. Qt is imported only once it is known that it can run."""

from dataclasses import replace
from pathlib import Path

from tiapp.design import Design, load_design, preset_names
from tiapp.errors import UserError
from tiapp.gui.paths import identify
from tiapp.gui.system import check_system

FIRST_PRESET = "bryson2007-exp3-de"  # for --step, when no design is named


def launch(source: str | None = None, step: int = 0, screenshot: Path | None = None) -> int:
    """Open the window on a file, folder or preset at trial `step`; or save its picture and quit.

    With no `source`, it returns to the last work, or else shows the start page.
    """
    source = source or (FIRST_PRESET if step else "")
    path = Path(source).expanduser().absolute()
    design, file, opening = None, None, None
    if source and (not path.exists() or (source in preset_names() and not path.is_file())):
        design = load_design(source)
    elif source:
        try:
            design, file = _design_at(path)
        except UserError:
            if step or screenshot:
                raise
            opening = path  # as File > Open would, which shows any fault in a dialog
    check_system(needs_display=screenshot is None)

    from tiapp.gui.last_work import StartingPoint, start_page, take_last_work
    from tiapp.gui.running import run_window
    from tiapp.gui.window import TABS

    if design:
        place = StartingPoint(design, file, "" if file else source, trial=step)
    elif opening:
        place = replace(start_page(), files=(opening,))
    else:
        place = start_page() if screenshot else take_last_work(TABS)
    return run_window(place, screenshot)


def _design_at(path: Path) -> tuple[Design, Path]:
    kind, path = identify(path)
    if kind != "design":
        raise UserError(f"{path.name} is not a design, which --step and --screenshot need.")
    return load_design(path), path
