"""A desktop laboratory for transitive inference. `run` is the place to start."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tiapp.errors import UserError
from tiapp.version import VERSION as __version__

if TYPE_CHECKING:
    from tiapp.api import *  # noqa: F403

# Loaded on first use, so that the window opens without waiting for pandas.
_API = (
    "Column",
    "Explanation",
    "Parameter",
    "Subject",
    "Variable",
    "add_model",
    "edit",
    "export",
    "fit",
    "import_trials",
    "inspect",
    "list_models",
    "list_presets",
    "load_design",
    "load_model",
    "parse_design",
    "recover",
    "reproduce",
    "run",
    "save_design",
    "scoreboard",
    "view",
)
__all__ = ["UserError", "__version__", *_API]


def __getattr__(name: str) -> Any:
    if name not in _API:
        raise AttributeError(f"module 'tiapp' has no attribute '{name}'")
    return getattr(import_module("tiapp.api"), name)


def __dir__() -> list[str]:
    return __all__
