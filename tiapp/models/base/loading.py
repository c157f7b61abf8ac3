"""Finding the models in a user's Python file."""

import hashlib
import sys
from pathlib import Path
from types import ModuleType

from tiapp.errors import UserError
from tiapp.files import explained
from tiapp.models.base.checks import check_class
from tiapp.models.base.model import Model, located
from tiapp.models.base.subject import Subject


def as_model(declared: object, name: str = "") -> Model:
    if not (isinstance(declared, type) and issubclass(declared, Subject)):
        raise UserError(
            f"{declared!r:.80} is not a model. Give a class that extends tiapp.Subject."
        )
    check_class(declared)
    return Model(declared, name)


def subjects_in(module: ModuleType) -> list[type[Subject]]:
    """The subclasses of `Subject` that a module defines, less those whose names start with `_`."""
    kinds = [each for each in vars(module).values() if isinstance(each, type)]
    return [
        each
        for each in dict.fromkeys(kinds)
        if issubclass(each, Subject)
        and each.__module__ == module.__name__
        and not each.__name__.startswith("_")
    ]


def models_in(path: Path) -> list[Model]:
    """Run the file, and return the models that it defines."""
    if path.suffix.lower() != ".py":
        raise UserError(f"{path} is not a Python file. A model's file ends in .py.")
    with explained("read", path):
        source, file = path.read_bytes(), str(path.resolve())
    module = ModuleType(f"tiapp_plugin_{hashlib.sha256(source).hexdigest()[:16]}")
    module.__file__, sys.modules[module.__name__] = file, module
    try:
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise UserError(f"Cannot load {path}: {located(error, [file])}") from error
    if not (found := subjects_in(module)):
        raise UserError(f"{path} defines no model. It needs a class that extends tiapp.Subject.")
    try:
        return [as_model(each) for each in found]
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
