"""Widgets that the workspaces share."""

from tiapp.gui.widgets.basics import (
    Card,
    ElidedLabel,
    Label,
    button,
    column,
    menu_button,
    panel,
    plain_tip,
    row,
    scrolling,
    set_style,
    splitter,
    text_list,
    tool_button,
    with_sidebar,
)
from tiapp.gui.widgets.editors import NumberBox
from tiapp.gui.widgets.parameters import ModelChooser, ModelForm, ParameterForm
from tiapp.gui.widgets.progress import ProgressStrip

__all__ = [
    "Card",
    "ElidedLabel",
    "Label",
    "ModelChooser",
    "ModelForm",
    "NumberBox",
    "ParameterForm",
    "ProgressStrip",
    "button",
    "column",
    "menu_button",
    "panel",
    "plain_tip",
    "row",
    "scrolling",
    "set_style",
    "splitter",
    "text_list",
    "tool_button",
    "with_sidebar",
]
