"""What a user's class is told when it is loaded: mistakes that would stop it, or pass unnoticed."""

import inspect
import logging
import sys
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from tiapp.errors import UserError
from tiapp.models.base.adapter import UserAdapter
from tiapp.models.base.declarations import Column, Variable
from tiapp.models.base.parameter import Parameter
from tiapp.models.base.subject import Subject
from tiapp.models.compiling.fingerprint import code_objects, is_tiapps

# Keys of a design's model, and columns of agents.csv and fits.csv.
_NOT_PARAMETERS = (
    "model agent seed passed failed_phase trials errors last_error stack solved fault "
    "lapse log_likelihood chance_log_likelihood aic bic free_parameters best method at_bound "
    "feedback name parameters items random stream"
)
_NOT_COLUMNS = (
    "agent trial phase item_1 item_2 item_3 position_1 position_2 position_3 choice correct "
    "rewarded distance has_end_item forced intended correction rank_1 rank_2 rank_3 run"
)
_MOST_WORDS = 127


def check_class(kind: type[Subject]) -> None:
    if kind.choose is Subject.choose and kind.chances is Subject.chances:
        raise UserError(f"{kind.__name__} needs a `choose` method or a `chances` method.")
    if kind.__init__ is not Subject.__init__:
        raise UserError(f"{kind.__name__} has an `__init__`. Set it up in `start(self)` instead.")
    _check_signatures(kind)
    _check_parameters(kind)
    _check_readings(kind)
    _check_uncalled(kind)


def _declared(kind: type[Subject], member: str, of: type, example: str) -> Any:
    declared = getattr(kind, member)
    if not isinstance(declared, list | tuple) or not all(isinstance(x, of) for x in declared):
        raise UserError(f"{kind.__name__}.{member} must be a list, such as [{example}].")
    return declared


def _check_signatures(kind: type[Subject]) -> None:
    for name, expected in inspect.getmembers(Subject, inspect.isfunction):
        takes = list(inspect.signature(expected).parameters)
        try:
            inspect.signature(getattr(kind.__new__(kind), name)).bind(*takes[1:])
        except (TypeError, ValueError):
            raise UserError(
                f"{kind.__name__}.{name} must begin `def {name}({', '.join(takes)}):`."
            ) from None
    for name in set(dir(UserAdapter)) - set(dir(Subject)):
        if hasattr(kind, name):
            raise UserError(f"{kind.__name__}.{name} has a name that tiapp uses. Rename it.")


def _check_parameters(kind: type[Subject]) -> None:
    example = 'Parameter("rate", 0.1, "How fast it learns.")'
    optional = {name for name, value in vars(Subject).items() if not callable(value)}
    taken = {*(set(dir(kind)) - optional), *_NOT_PARAMETERS.split()}
    for parameter in _declared(kind, "parameters", Parameter, example):
        place = f"{kind.__name__}'s parameter “{parameter.name}”"
        if parameter.name in taken or not str(parameter.name).isidentifier():
            raise UserError(f"{place} needs another name: one word that is not already in use.")
        taken.add(parameter.name)
        try:
            for value in (parameter.default, *(parameter.fit or ())):
                parameter.checked(value)
        except UserError as error:
            raise UserError(f"{place} {error} Check its default, low, high and fit.") from None
        if parameter.fit and not (
            isinstance(parameter.default, float) and parameter.fit[0] < parameter.fit[1]
        ):
            raise UserError(
                f"{place} needs a default such as 1.0, and fit=(low, high), to be fitted."
            )


def _check_readings(kind: type[Subject]) -> None:
    """Each variable and column names an attribute, or a method that can be called."""
    variables = _declared(kind, "variables", Variable, 'Variable("trace", "Memory trace")')
    columns = _declared(kind, "columns", Column, 'Column("latency", "Latency")')
    values = set() if kind.values is Subject.values else {"value"}
    for declared, taken in ((variables, values), (columns, set(_NOT_COLUMNS.split()))):
        for each in declared:
            place = f"{kind.__name__}'s {type(each).__name__.lower()} “{each.name}”"
            if each.name in taken or not str(each.name).isidentifier():
                raise UserError(f"{place} needs another name: one word that is not already in use.")
            taken.add(each.name)
            offered = ["board", "answer"] if declared is columns else ["item"][: each.per_item]
            if inspect.isfunction(method := getattr(kind, each.name, None)) and not set(
                list(inspect.signature(method).parameters)[1:]
            ) <= set(offered):
                raise UserError(f"{place} may take only: {', '.join(['self', *offered])}.")
            if declared is columns and (
                each.kind not in ("number", "item", "word")
                or (each.kind == "word")
                != (0 < len(set(each.words)) == len(each.words) <= _MOST_WORDS)
            ):
                raise UserError(
                    f"{place} must be of kind number, item or word, and a word needs `words`: "
                    f"up to {_MOST_WORDS} different ones."
                )


def _check_uncalled(kind: type[Subject]) -> None:
    """Report each method that neither tiapp nor the user's own code names."""
    own = [base for base in kind.__mro__[:-1] if not is_tiapps(base)]
    known = {name for base in kind.__mro__ if base not in own for name in vars(base)}
    named = {each.name for each in kind.variables} | {each.name for each in kind.columns}
    module = vars(sys.modules.get(kind.__module__, sys)).values()
    holders = [*own, *(each for each in module if isinstance(each, type))]
    for value in (*module, *(each for holder in holders for each in vars(holder).values())):
        function = getattr(value, "fget", value) if isinstance(value, property) else value
        if inspect.isfunction(function):
            for code in code_objects(function.__code__):
                named.update(code.co_names, filter(lambda each: type(each) is str, code.co_consts))
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        if (
            name in known
            or name in named
            or name.startswith("__")
            or vars(method).keys() & {"view", "edit"}
        ):
            continue
        if kind.learn is Subject.learn and not kind.pretrained and not name.startswith("_"):
            raise UserError(
                f"{kind.__name__} has `{name}` but no `learn`, so it would learn nothing. Define "
                "`learn(self, board, choice, rewarded)`, even if it only says `pass`."
            )
        code, close = method.__code__, get_close_matches(name, sorted(known), 1)
        logging.getLogger("tiapp").warning(
            f"{kind.__name__}.{name}, on line {code.co_firstlineno} of "
            f"{Path(code.co_filename).name}, is never called."
            + (f" Did you mean `{close[0]}`?" if close else "")
        )
