"""What every model is made from: `Subject`, and the declarations that go with it."""

from tiapp.models.base.declarations import (
    Board,
    Column,
    Explanation,
    Moment,
    Task,
    Variable,
    View,
    edit,
    view,
)
from tiapp.models.base.model import Model, ModelError
from tiapp.models.base.parameter import Parameter, Value, Values
from tiapp.models.base.subject import Subject

__all__ = [
    "Board",
    "Column",
    "Explanation",
    "Model",
    "ModelError",
    "Moment",
    "Parameter",
    "Subject",
    "Task",
    "Value",
    "Values",
    "Variable",
    "View",
    "edit",
    "view",
]
