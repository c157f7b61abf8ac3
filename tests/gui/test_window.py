import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QSplitter,
    QToolButton,
)

from tests.gui.monkey import controls, path_of
from tiapp.design import changed
from tiapp.gui import dialogs
from tiapp.gui.running import ErrorReporter
from tiapp.gui.settings import settings
from tiapp.gui.steps import StepRunner
from tiapp.gui.theme import DARK, colours, font, ink_on, theme
from tiapp.gui.widgets import Label, set_style
from tiapp.gui.window import WORKSPACES


def test_an_edit_is_undone_and_redone_from_the_menu(window):
    original = window.document.design
    window.document.edit(changed(original, title="Mine"), "Change title")
    assert window.isWindowModified()
    assert window.commands["undo"].text() == "Undo change title"
    window.commands["undo"].trigger()
    assert window.document.design == original
    assert not window.isWindowModified()
    window.commands["redo"].trigger()
    assert window.document.design.title == "Mine"


def test_a_design_from_elsewhere_is_never_saved_over_the_open_file(window, tmp_path):
    document, path = window.document, tmp_path / "mine.toml"
    document.mark_saved(path)
    document.replace(changed(document.design, title="Another"))
    assert document.path is None
    document.undo_stack.undo()
    assert (document.path, document.dirty) == (path, False)


def test_a_workspaces_keys_work_only_while_it_shows(qtbot, window):
    player = window.workspace("inspect").player
    qtbot.keyClick(window, Qt.Key.Key_1, Qt.KeyboardModifier.ControlModifier)
    assert window.current == "design"
    qtbot.keyClick(window, Qt.Key.Key_End)
    assert player.trial == 0
    qtbot.mouseClick(
        window.switcher, Qt.MouseButton.LeftButton, pos=window.switcher.tabRect(2).center()
    )
    qtbot.keyClick(window, Qt.Key.Key_Right)
    qtbot.waitUntil(lambda: player.trial == 1)
    assert ("Inspect", "On one trial", "Right") in window.key_list()


def test_no_two_commands_on_show_share_a_key(window):
    for name in WORKSPACES:
        window.show_workspace(name)
        actions = [action for action in window.commands.values() if action.isEnabled()]
        keys = [key.toString() for action in actions for key in action.shortcuts()]
        assert sorted(keys) == sorted(set(keys)), name


def test_a_button_reached_by_tab_keeps_the_space_bar(qtbot, window):
    inspect = window.workspace("inspect")
    inspect.setup_button.setFocus()
    qtbot.keyClick(inspect.setup_button, Qt.Key.Key_Tab)
    assert window.focusWidget() is inspect.what_if_button
    qtbot.keyClick(inspect.what_if_button, Qt.Key.Key_Space)
    assert inspect.drawer.isVisible()
    assert not inspect.player.playing


def test_theme_and_layout_are_remembered(open_window):
    first = open_window()
    first.commands["theme.dark"].trigger()
    columns = first.findChild(QSplitter, "inspect-columns")
    columns.setSizes([500, 400, 300])
    sizes = columns.sizes()
    first.close()
    second = open_window()
    assert colours() is DARK
    assert second.commands["theme.dark"].isChecked()
    assert second.findChild(QSplitter, "inspect-columns").sizes() == pytest.approx(sizes, abs=6)


def test_a_window_as_tall_as_the_screen_is_maximised(window):
    window.resize(window.screen().availableSize())
    window.show_on_screen()
    assert window.isMaximized()


def is_named(control):
    """As a screen reader would find it: a button falls back on its text."""
    return control.accessibleName() or (isinstance(control, QAbstractButton) and control.text())


def test_every_control_in_every_workspace_has_an_accessible_name(window):
    for name in WORKSPACES:
        window.show_workspace(name)
        found = controls(window)
        assert len(found) > 3
        assert not [path_of(each) for each in found if not is_named(each)]


def test_the_file_dialogs_buttons_have_room_for_their_icons(window):
    dialog = QFileDialog(window, options=QFileDialog.Option.DontUseNativeDialog)
    dialog.show()
    image = dialog.findChild(QToolButton, "newFolderButton").grab().toImage()
    dialog.close()
    assert len({image.pixel(x, image.height() // 3) for x in range(4, image.width() - 4)}) > 3


@pytest.mark.parametrize(("ground", "dark"), [("#58a9ee", True), ("#1c69b0", False)])
def test_numbers_stand_out_from_their_cells(ground, dark):
    assert (ink_on(QColor(ground)).lightnessF() < 0.5) == dark


class GreedyField(QLineEdit):
    """Claims every key, as fields on X11 claim Ctrl+E."""

    def event(self, event):
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)


def test_export_is_reached_from_inside_a_text_field(qtbot, window, monkeypatch):
    asked = []
    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: asked.append(True))
    window.body.addWidget(field := GreedyField())
    field.show()
    field.setFocus()
    qtbot.keyClick(field, Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    assert asked


def test_a_guard_can_keep_the_window_open(window):
    window.close_guards.append(lambda: False)
    assert not window.close()
    assert window.isVisible()


def test_an_unexpected_error_is_shown_once_and_loses_nothing(qtbot, window):
    window.document.edit(changed(window.document.design, title="Mine"), "Change title")
    reporter = ErrorReporter(window)
    for _ in range(3):
        reporter.report(ValueError, ValueError("<b>odd</b>"), None)
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    (box,) = window.findChildren(QMessageBox)
    assert "<b>odd</b>" in box.text()
    assert box.textFormat() == Qt.TextFormat.PlainText
    box.accept()
    assert window.isVisible()
    assert window.document.design.title == "Mine"


def test_an_error_as_the_window_closes_opens_no_dialog(window, qtbot):
    ErrorReporter(window).report(ValueError, ValueError("late"), None)
    window.close()
    qtbot.wait(20)
    assert window.findChild(QMessageBox) is None


def test_typing_a_new_name_makes_the_folder_to_export_to(window, qtbot, tmp_path):
    def type_a_name():
        field = QApplication.activeModalWidget().findChild(QLineEdit)
        qtbot.keyClicks(field, "results")
        qtbot.keyClick(field, Qt.Key.Key_Return)

    settings().setValue("folder", str(tmp_path))
    QTimer.singleShot(0, type_a_name)
    assert dialogs.ask_folder(window, "Export") == tmp_path / "results"
    assert (tmp_path / "results").is_dir()


def test_a_workspace_built_ahead_stays_out_of_the_way(window):
    window.workspace("cohort")
    assert window.current == "inspect" and not window.commands["cohort.run"].isVisible()
    assert window.workspace("cohort").run is None


def test_leaving_a_design_that_has_a_problem_says_so(window):
    window.show_workspace("design")
    window.draft.edit(lambda data: data | {"phases": data["phases"][:1] * 2}, "Repeat a name")
    window.show_workspace("inspect")
    assert "has a problem" in window.caption.text()


def test_a_change_of_theme_gives_the_look_of_a_window_opened_in_it(open_window, qtbot):
    def pictures(window):
        for name in ("start", "design"):
            workspace = window.show_workspace(name)
            qtbot.waitUntil(lambda workspace=workspace: not workspace.busy)
            qtbot.wait(5)
            yield window.grab().toImage()

    window = open_window()
    light = list(pictures(window))
    window.show_workspace("inspect")
    window.commands["theme.dark"].trigger()
    qtbot.waitUntil(lambda: not theme().findChild(StepRunner).busy)
    assert light != list(pictures(window)) == list(pictures(open_window()))


def test_a_label_keeps_its_enlarged_type_when_it_is_restyled(qtbot):
    qtbot.addWidget(label := Label("Large"))
    label.show()
    label.set_scale(2)
    set_style(label, "role", "muted")
    theme().set_mode("dark")
    assert label.font().pixelSize() == font(2).pixelSize()
    assert label.palette().windowText().color().name() == DARK.muted
