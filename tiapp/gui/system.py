"""What Qt needs from the system. Where it is missing Qt aborts, so this is checked first."""

import ctypes
import os
import sys
from importlib import import_module
from importlib.resources import files

from tiapp.errors import UserError


def check_system(needs_display: bool) -> None:
    """Raise a UserError if no window could open. A screenshot needs no display."""
    if not sys.platform.startswith("linux"):
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        if needs_display:
            raise UserError(
                "There is no display to open the window on (DISPLAY is not set). Start tiapp from "
                "a desktop, or use “tiapp run”, which needs none."
            )
        platform = os.environ["QT_QPA_PLATFORM"] = "offscreen"
    try:
        import_module("PySide6.QtWidgets")
        if platform == "xcb":
            info = import_module("PySide6.QtCore").QLibraryInfo
            ctypes.CDLL(f"{info.path(info.LibraryPath.PluginsPath)}/platforms/libqxcb.so")
    except (ImportError, OSError) as error:
        packages = (files("tiapp.resources") / "debian-packages.txt").read_text("utf-8").split()
        raise UserError(
            f"The window needs a system library that is not installed ({error}). "
            f"On Debian or Ubuntu, run:\n  sudo apt-get install {' '.join(packages)}"
        ) from None
