"""The Model and About pages."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from tiapp.design import with_model
from tiapp.design.items import Data
from tiapp.gui.state.group_draft import GroupDraft
from tiapp.gui.widgets import Label, ModelForm, button, column, row
from tiapp.gui.widgets.editors import line, paragraph
from tiapp.gui.widgets.form import Form
from tiapp.gui.wording import located, model_notes, sentence
from tiapp.words import counted


class ModelPage(QWidget):
    def __init__(self, draft: GroupDraft) -> None:
        super().__init__()
        self._draft = draft
        self.form = ModelForm()
        self.form.edited.connect(self._edit)
        self.left_out = Label(role="warning", wrap=True)
        self.whose = Label(role="strong", wrap=True)
        self.setLayout(column(self.whose, self.left_out, self.form, None))

    def refresh(self) -> None:
        self.left_out.say("")
        self.whose.say(self._draft.group and f"For {self._draft.group} only")
        values = dict(self._draft.data["model"])
        self.form.set_model(values.pop("name"), values, self._draft.data["departures"])
        self.form.problem.say(sentence(self._draft.problem_at("model")))

    def _edit(self, settings: Data) -> None:
        ((key, value),) = settings.items()
        words = f"Change {key.replace('_', ' ')}"
        if key == "model":
            notes: list[str] = []

            def change(data: Data) -> Data:
                if self._draft.group:  # the sweep stays, for the other groups
                    data = data | {"cohort": data["cohort"] | {"sweep": {}}}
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
    def __init__(self, draft: GroupDraft) -> None:
        super().__init__()
        self._draft = draft
        self.form = form = Form(live=True)
        form.rows.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        form.add("title", "Title", line())
        form.add("description", "What it shows", paragraph(4))
        form.add("source", "Source", line("Authors (year)"))
        form.add("departures", "Departures from the source", paragraph(3, "One on each line"))
        form.edited.connect(self._edit)
        form.finished.connect(draft.end_undo_step)
        self.sweep = _Extra("the sweep", draft, "cohort")
        self.interventions = _Extra("the interventions", draft, "interventions")
        self.inspection = _Extra("the saved inspection", draft, "inspection")
        self.problem = Label(role="error", wrap=True)
        self.remove_button = button("Remove that intervention", self._remove_faulty)
        extras = (self.sweep, self.inspection, self.interventions, self.problem)
        self.setLayout(column(form, *extras, row(self.remove_button, None), gap=4, grow=[form]))

    def refresh(self) -> None:
        data = self._draft.data
        self.form.set_values(data | {"departures": "\n".join(data["departures"])})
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

    def __init__(self, words: str, draft: GroupDraft, key: str) -> None:
        super().__init__()
        self._words, self._draft, self._key = words, draft, key
        self.label = Label(wrap=True)
        self.clear_button = button("Clear", self._clear)
        self.clear_button.setAccessibleName(f"Clear {words}")
        self.setLayout(row(self.label, self.clear_button, grow=[self.label]))

    def say(self, text: str) -> None:
        self.label.setText(text)
        self.setVisible(bool(text))

    def _clear(self) -> None:
        cohort = self._draft.data["cohort"] | {"sweep": {}}
        empty: Data = {"cohort": cohort, "interventions": [], "inspection": None}
        self._draft.edit(lambda data: data | {self._key: empty[self._key]}, f"Clear {self._words}")
