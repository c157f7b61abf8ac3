"""The window's state, with no window."""

import ast
from pathlib import Path

import pytest
from PySide6.QtCore import QObject

from tests.support import design_of
from tiapp.design import changed, with_cohort
from tiapp.gui import state
from tiapp.gui.state.document import Document
from tiapp.gui.state.draft import Draft
from tiapp.gui.state.inspection import Inspection
from tiapp.gui.state.scene import Beat
from tiapp.gui.tasks import TaskRunner


@pytest.fixture
def document():
    owner = QObject()
    yield Document(design_of({"trials": 20}), None, owner)
    for runner in owner.findChildren(TaskRunner):
        runner.shutdown()


@pytest.fixture
def inspection(document, qtbot):
    inspection = Inspection(document, document)
    inspection.set_active(True)
    qtbot.waitUntil(lambda: bool(inspection.scenes))
    return inspection


def test_no_state_imports_qts_widgets():
    """import-linter sees PySide6 only as a whole."""
    imports = [
        ast.unparse(node)
        for path in Path(state.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert [each for each in imports if "QtCore" in each]
    assert not [each for each in imports if "QtWidgets" in each or "pyqtgraph" in each]


def test_a_drafts_problem_outlasts_other_edits_and_shares_their_history(document):
    draft, first = Draft(document), document.revision
    draft.edit(lambda data: data | {"phases": []}, "Remove a phase")
    assert draft.problems and document.dirty and document.design is first.design
    document.edit(with_cohort(document.design, seed=7), "Change seed")
    assert (draft.data["phases"], draft.data["cohort"]["seed"]) == ([], 7)
    document.edit(changed(document.design, series="A > B"), "Change the series")
    assert not draft.problems
    document.undo_stack.undo()
    assert draft.data["phases"] == []
    document.undo_stack.setIndex(0)
    assert document.revision == first and not draft.problems


def test_a_hidden_inspection_runs_nothing_until_it_is_shown(document, inspection, qtbot):
    inspection.set_active(False)
    document.open(changed(document.design, series="A > B", inspection={"trial": 9}))
    assert not inspection.player.seek_task.busy
    inspection.visit(design_of({"trials": 5}), 2, "another")
    inspection.end_visit()
    inspection.set_active(True)
    qtbot.waitUntil(lambda: inspection.player.trial == 9)
    assert inspection.scenes[0].run.design is document.design


def test_beats_asked_for_before_the_trial_arrives_are_kept(inspection, qtbot):
    player = inspection.player
    inspection.visit(design_of({"trials": 5}), 2)
    for _ in range(2):
        player.next_beat()
    qtbot.waitUntil(lambda: not player.seek_task.busy)
    assert (player.trial, player.scene.beat) == (3, Beat.ATTEND)
