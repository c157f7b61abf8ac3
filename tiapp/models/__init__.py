"""The models. Each module here but `interface` is one, named as it is, and defines `MODEL`.

Users' models join them by `load_model`, or by a package's `tiapp.models` entry point.
"""

import hashlib
import inspect
import pkgutil
import sys
import warnings
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from tiapp.errors import UserError, suggest
from tiapp.models.interface import Model

_added: dict[str, Model[Any]] = {}


@cache
def built_in_names() -> tuple[str, ...]:
    modules = (module.name for module in pkgutil.iter_modules(__path__))
    return tuple(sorted(name.replace("_", "-") for name in modules if name != "interface"))


def model_names() -> tuple[str, ...]:
    return tuple(dict.fromkeys((*built_in_names(), *_installed(), *_added)))


def add_model(model: Model[Any] | type) -> str:
    """Offer a user's `Subject` class, or `Model`, beside the built-in ones, and return its name."""
    from tiapp.models.interface.loading import as_model

    declared = as_model(model)
    _check_name(declared.name)
    _added[declared.name] = declared
    return declared.name


def load_model(path: str | Path) -> list[str]:
    """Run a Python file, offer each model that it defines, and return their names.

    Loading a file again replaces its models.
    """
    from tiapp.models.interface.loading import models_in

    found = models_in(Path(path))
    for model in found:
        _check_name(model.name)
    return [add_model(model) for model in found]


def get_model(name: str) -> Model[Any]:
    if name in built_in_names():
        return import_module(f"{__name__}.{name.replace('-', '_')}").MODEL
    if model := _added.get(name) or _installed().get(name):
        return model
    raise UserError(
        f"There is no model “{name}”. {suggest(name, model_names())} "
        "A model of your own must be loaded first, as with --plugin FILE."
    )


def fingerprint(name: str) -> str:
    """Text that changes with the source of a user's model. It is empty for a built-in one."""
    if name in built_in_names():
        return ""
    model = get_model(name)
    code = inspect.getclosurevars(model.build).nonlocals.get("kind", model.choose)
    declaring = (m for key, m in sys.modules.copy().items() if key.startswith("tiapp_plugin_"))
    module = next((m for m in declaring if vars(m).get("MODEL") is model), inspect.getmodule(code))
    if module and module.__name__.startswith("tiapp_plugin_"):
        return module.__name__  # holds a hash of the file as it was loaded
    if (file := Path(getattr(module, "__file__", None) or "")).is_file():
        return hashlib.sha256(file.read_bytes()).hexdigest()
    return str(id(code))  # typed in a notebook, so known to be the same only in this session


def _check_name(name: str) -> None:
    if name in (*built_in_names(), "chance"):
        raise UserError(f"“{name}” is a built-in model. Give yours another name.")


@cache
def _installed() -> dict[str, Model[Any]]:
    """The models of installed packages, by their entry points' names, less any that is broken."""
    from importlib.metadata import entry_points

    found = {}
    for entry in entry_points(group="tiapp.models"):
        from tiapp.models.interface.loading import as_model

        try:
            _check_name(entry.name)
            found[entry.name] = replace(as_model(entry.load()), name=entry.name)
        except (Exception, SystemExit) as error:
            message = f"The installed model “{entry.name}” ({entry.value}) cannot be used: {error}"
            warnings.warn(message, stacklevel=1)
    return found
