"""Starting the application. Qt is imported only once it is known that it can run."""

from pathlib import Path

from tiapp.design import Design, load_design, preset_names
from tiapp.errors import UserError
from tiapp.gui.paths import identify
from tiapp.gui.system import check_system

FIRST_PRESET = "bryson2007-exp3-de"


def launch(source: str | None = None, step: int = 0, screenshot: Path | None = None) -> int:
    """Open the window on a file, folder or preset at trial `step`; or save its picture and quit."""
    source, opening = source or FIRST_PRESET, None
    path = Path(source).expanduser().absolute()
    if not path.exists() or (source in preset_names() and not path.is_file()):
        design, file = load_design(source), None
    else:
        try:
            design, file = _design_at(path)
        except UserError:
            if step or screenshot:
                raise
            # The window opens it as File > Open would, and so shows any fault in a dialog.
            design, file, opening = load_design(FIRST_PRESET), None, path
    check_system(needs_display=screenshot is None)

    from tiapp.gui.running import run_window

    return run_window(design, file, step, screenshot, opening)


def _design_at(path: Path) -> tuple[Design, Path]:
    kind, path = identify(path)
    if kind != "design":
        raise UserError(f"{path.name} is not a design, which --step and --screenshot need.")
    return load_design(path), path
