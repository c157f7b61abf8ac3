"""The pages for the model and for what the design says about itself."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from tiapp.design import with_model
from tiapp.design.items import Data
from tiapp.gui.state.draft import Draft
from tiapp.gui.widgets import Label, ModelForm, button, column, row
from tiapp.gui.wording import located, model_notes, sentence
from tiapp.gui.workspaces.design.fields import Field, line, paragraph
from tiapp.words import counted


class ModelPage(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self.form = ModelForm()
        self.form.edited.connect(self._edit)
        self.left_out = Label(role="warning", wrap=True)
        self.setLayout(column(self.left_out, self.form, None))

    def refresh(self) -> None:
        self.left_out.say("")
        values = dict(self._draft.data["model"])
        self.form.set_model(values.pop("name"), values)
        self.form.problem.say(sentence(self._draft.problem_at("model")))

    def _edit(self, settings: Data) -> None:
        ((key, value),) = settings.items()
        words = f"Change {key.replace('_', ' ')}"
        if key == "model":
            notes: list[str] = []

            def change(data: Data) -> Data:
                data, notes[:] = with_model(data, value)
                return data

            self._draft.edit(change, words, words)
            self.left_out.say(model_notes(notes))
        else:
            self._draft.edit(partial(_with_value, key=key, value=value), words, words)


def _with_value(data: Data, key: str, value: Any) -> Data:
    """The design with another value of a parameter, which is then no longer swept."""
    sweep = {swept: values for swept, values in data["cohort"]["sweep"].items() if swept != key}
    cohort = data["cohort"] | {"sweep": sweep}
    return data | {"model": data["model"] | {key: value}, "cohort": cohort}


class AboutPage(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self.fields = {
            field.key: field
            for field in (
                Field("title", "Title", line()),
                Field("description", "What it shows", paragraph(4)),
                Field("source", "Source", line("Authors (year)")),
                Field("departures", "Departures from the source", paragraph(3, "One on each line")),
            )
        }
        layout = column(gap=4)
        for field in self.fields.values():
            layout.addWidget(Label(field.name))
            layout.addWidget(field.editor, field.key in ("description", "departures"))
            layout.addSpacing(4)
            field.edited.connect(self._edit)
            field.finished.connect(draft.end_run)
        self.sweep = _Extra("the sweep", draft, "cohort")
        self.interventions = _Extra("the interventions", draft, "interventions")
        self.inspection = _Extra("the saved inspection", draft, "inspection")
        self.problem = Label(role="error", wrap=True)
        for part in (self.sweep, self.inspection, self.interventions, self.problem):
            layout.addWidget(part)
        self.remove_button = button("Remove that intervention", self._remove_faulty)
        layout.addLayout(row(self.remove_button, None))
        self.setLayout(layout)

    def refresh(self) -> None:
        data = self._draft.data
        for key, field in self.fields.items():
            field.show("\n".join(data[key]) if key == "departures" else data[key])
        sweep, steps = data["cohort"]["sweep"], len(data["interventions"])
        self.sweep.say(f"Cohort sweeps {', '.join(sweep)}." if sweep else "")
        self.interventions.say(f"{counted(steps, 'intervention')} from Inspect." if steps else "")
        saved = data.get("inspection")
        self.inspection.say(f"Inspect reopens at trial {saved['trial']:,}." if saved else "")
        problem = self._draft.problem_at("interventions")
        self.problem.say(located(problem, data) if problem else "")
        self.remove_button.setVisible(problem is not None)

    def _remove_faulty(self) -> None:
        if problem := self._draft.problem_at("interventions"):
            steps = list(self._draft.data["interventions"])
            del steps[int(problem.place[1])]
            self._draft.edit(lambda data: data | {"interventions": steps}, "Remove an intervention")

    def _edit(self, key: str, text: str) -> None:
        value: Any = text
        if key == "departures":
            value = [each.strip() for each in text.splitlines() if each.strip()]
        self._draft.edit(lambda data: data | {key: value}, f"Change the {key}", key)


class _Extra(QWidget):
    """Something that another workspace put in the design, and a button to take it out."""

    def __init__(self, words: str, draft: Draft, key: str) -> None:
        super().__init__()
        self._words, self._draft, self._key = words, draft, key
        self.label = Label(wrap=True)
        self.clear_button = button("Clear", self._clear)
        self.clear_button.setAccessibleName(f"Clear {words}")
        layout = row(self.label, self.clear_button)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def say(self, text: str) -> None:
        self.label.setText(text)
        self.setVisible(bool(text))

    def _clear(self) -> None:
        cohort = self._draft.data["cohort"] | {"sweep": {}}
        empty: Data = {"cohort": cohort, "interventions": [], "inspection": None}
        self._draft.edit(lambda data: data | {self._key: empty[self._key]}, f"Clear {self._words}")
