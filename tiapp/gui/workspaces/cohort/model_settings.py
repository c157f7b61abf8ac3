"""Choosing the parameters of several models, for the scoreboard or a plan."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from tiapp.gui.theme import PAD
from tiapp.gui.widgets import Label, ModelForm, button, column, row, scrolling
from tiapp.models import get_model
from tiapp.words import listed


class ModelSettingsDialog(QDialog):
    chosen = Signal(object)  # the values that are not defaults, by MODEL.PARAMETER

    def __init__(
        self, parent: QWidget, title: str, settings: Mapping[str, Any], model: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._settings = dict(settings)
        self.form = ModelForm()
        self.form.edited.connect(self._edit)
        if layout := self.form.layout():
            layout.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.changes = Label(role="small", wrap=True)
        self.run_button = button("Run", self._finish, "primary")
        self.reset_button = button("Restore all defaults", self._reset)
        buttons = row(self.reset_button, None, button("Cancel", self.reject), self.run_button)
        self.run_button.setDefault(True)
        area = scrolling(self.form)
        self.setLayout(column(area, self.changes, buttons, margin=PAD, grow=[area]))
        self.resize(440, 480)
        self._show(model)

    def _show(self, name: str) -> None:
        split = [(*key.rsplit(".", 1), value) for key, value in self._settings.items()]
        self.form.set_model(name, {key: value for model, key, value in split if model == name})
        changed = listed([*dict.fromkeys(get_model(model).title for model, _, _ in split)])
        self.changes.setText(f"Changed: {changed}." if changed else "All are at their defaults.")

    def _edit(self, change: dict[str, Any]) -> None:
        name = change.get("model", self.form.name)
        for key, default in get_model(name).defaults().items():
            if change.get(key) == default:
                self._settings.pop(f"{name}.{key}", None)
            elif key in change:
                self._settings[f"{name}.{key}"] = change[key]
        self._show(name)

    def _reset(self) -> None:
        self._settings.clear()
        self._show(self.form.name)

    def _finish(self) -> None:
        self.accept()  # first, as closing commits a number that is still being typed
        self.chosen.emit(dict(self._settings))
