"""Uses the real application at random: `python -m tests.gui.monkey SEED ACTIONS FOLDER [--racing]`.

The same seed gives the same actions, each listed in FOLDER/actions.txt before it is taken. With
--racing, timers and background tasks run freely, which finds races but cannot be replayed.
Errors reach stderr as they would for a user. What else was found is printed as JSON.
"""

import faulthandler
import json
import os
import random
import sys
import threading
from collections import Counter
from functools import partial
from pathlib import Path

import psutil
from PySide6.QtCore import QEvent, QPoint, QSettings, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QColorDialog,
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QScrollBar,
    QTabBar,
    QWidget,
)
from shiboken6 import createdByPython

from tests.gui.lockstep import Lockstep
from tests.support import design_of
from tiapp.design import changed, load_design
from tiapp.gui import dialogs, running
from tiapp.gui.last_work import StartingPoint
from tiapp.gui.settings import settings
from tiapp.gui.tasks import TaskRunner
from tiapp.gui.widgets import ModelChooser
from tiapp.gui.window import WORKSPACES, MainWindow
from tiapp.gui.workspaces.design.table import CellTable
from tiapp.lessons import lesson_names

MODELS = ("two-tier", "one-tier", "q-learning", "rule-stack", "binary-sampling", "labelling")
TEXTS = ("", "0", "1", "3", "12", "0.1", "-1", "A", "B D", "A > B > C", "=1+1", "<b>x</b>", "007")
KEYS = ("Space", "Right", "Left", "Up", "Down", "End", "Tab", "Return", "Del", "Ctrl+Z", "Esc")
CONTROLS = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QAbstractItemView)
CONTROLS += (QComboBox, QLineEdit, QTabBar)
PARTS = (QScrollBar, QHeaderView)
RARE = ("theme.", "file.gallery", "classroom.lesson.", "classroom.present")  # slow to answer
# These compile every model or train full-sized networks, which takes minutes.
AVOIDED = {"quit", "cohort.scoreboard", "cohort.reproduce", "cohort.plan", "What to run"}
AVOIDED |= {f"classroom.lesson.{name}" for name in lesson_names() if "context" in name}
AVOIDED |= {"classroom.invite"}  # it would listen on this machine's network
FITTED = ("q-learning", "rl-elo")  # the only models offered for fitting, for the same reason
SMALL_CA3 = design_of(
    {"trials": 16},
    {"sets": "pairs", "trials": 10, "feedback": "none"},
    model={"name": "ca3", "neurons": 512},
    cohort={"agents": 2},
)
EXPERIMENT = design_of(
    {"trials": 8, "sessions": 2, "boards": [{"items": ["A", "B"], "weight": 2, "amount": 3}]},
    {"series": "E > A > B > C > D", "trials": 8, "delay": 5},
    {"sets": "pairs", "trials": 10, "new_list": True},
    groups={"one": {}, "two": {"series": "E > D > C > B > A", "set": {"model": "one-tier"}}},
    shuffle_items=True,
    cohort={"agents": 2},
)
VISIT = 50  # actions in one workspace
RETURN = 10  # actions after which it goes back there, since many lead to Inspect
BURST = 4  # actions between two turns of the event loop
PLANTED = "A planted error"


def on_show(parent):
    """A level at a time: whatever `findChildren` returns, PySide keeps for as long as `parent`."""
    for child in parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
        if child.isVisible():
            yield child
            yield from on_show(child)


def controls(window):
    return [
        each
        for each in on_show(window)
        if (isinstance(each, CONTROLS) or each.focusPolicy() & Qt.FocusPolicy.TabFocus)
        and not isinstance(each, PARTS)
        and not isinstance(each.parent(), (*CONTROLS, QAbstractScrollArea))
        and each.window() is window
    ]


def spoken_name(control):
    """As a screen reader would find it: a button falls back on its text."""
    return control.accessibleName() or (
        control.text() if isinstance(control, QAbstractButton) else ""
    )


def name_of(control):
    return f"{type(control).__name__} {spoken_name(control)!r}"


class Monkey:
    def __init__(self, seed, actions, folder, racing):
        self.dice, self.actions, self.folder = random.Random(seed), actions, folder
        self.lockstep = None if racing else Lockstep(seed)
        self.seen, self.unnamed, self.saved = Counter(), set(), []
        self.steps = self.script()
        self.found = {"megabytes": {}}

    def start(self, window):
        self.window = window
        window.ready.connect(self.tick)

    def tick(self):
        """Take the script's steps up to its next None, and then let the event loop run.

        The next tick is booked first, since a step may wait in a dialog's event loop.
        """
        QTimer.singleShot(0 if self.lockstep else 1, self.window, self.tick)
        while step := next(self.steps, None):
            step()

    def next_turn(self):
        yield from self.lockstep.next_turn(self.window) if self.lockstep else [None]

    def note(self, action):
        with (self.folder / "actions.txt").open("a", encoding="utf-8") as file:
            print(f"{self.window.current}: {action}", file=file)

    def script(self):
        window = self.window
        mine = changed(window.document.design, title="Mine")
        yield lambda: window.document.edit(mine, "Change title")
        yield self.blunder
        while not (box := window.findChild(QMessageBox)):
            yield None
        self.found["dialog"] = box.text()
        yield box.accept
        self.found["work kept"] = window.isVisible() and window.document.design == mine
        for done in range(self.actions):
            if (done + 1) % 1000 == 0:
                self.found["megabytes"][done + 1] = psutil.Process().memory_info().rss // 10**6
            if done % VISIT == 0:
                yield from self.visit(*divmod(done // VISIT, len(WORKSPACES)))
            elif done % RETURN == 0 and not QApplication.activeModalWidget():
                name = WORKSPACES[done // VISIT % len(WORKSPACES)]
                yield partial(window.show_workspace, name)
            if done % BURST == 0:
                yield from self.next_turn()
            self.seen[window.current] += 1
            self.seen[f"ca3 in {window.current}"] += window.document.design.model.name == "ca3"
            self.seen[f"groups in {window.current}"] += bool(window.document.design.groups)
            yield self.choose()
        yield from self.next_turn()  # the last action may yet bring up a message
        yield from self.dismiss()
        yield lambda: window.document.open(load_design("bryson2007-exp2"))
        yield lambda: window.show_workspace("cohort")
        yield lambda: window.show_workspace("inspect").player.play()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        kept = window.findChildren(QDialog)
        self.found["dialogs"] = Counter(type(each).__name__ for each in kept)
        while True:
            yield from self.dismiss()
            yield window.close
            yield None

    def visit(self, tour, workspace):
        """Go to a workspace. Every other tour of them brings CA3, and fits the example's data.

        Some of the rest bring groups, sessions and lists.
        """
        window, name = self.window, WORKSPACES[workspace]
        yield from self.dismiss()
        yield partial(window.show_workspace, name)
        if tour % 2 and name != "data":
            self.note("open a small CA3 design")
            yield partial(window.document.edit, SMALL_CA3, "Use CA3")
        elif tour % 4 == 2 and name != "data":
            self.note("open a design with groups")
            yield partial(window.document.edit, EXPERIMENT, "Use groups")
            if name == "design":
                yield partial(window.workspace(name).lower_tabs.turn_to, "Boards")
                for table in window.workspace(name).findChildren(CellTable) * 2:
                    yield partial(self.use, table)
                    yield from self.dismiss()
        elif tour % 2:
            for command in ("data.example", "data.fit"):
                yield partial(self.trigger, command)
                while any(runner.busy for runner in window.findChildren(TaskRunner)):
                    yield from self.next_turn()

    def blunder(self):
        raise ZeroDivisionError(PLANTED)

    def dismiss(self):
        while front := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            buttons = front.buttons() if isinstance(front, QMessageBox) else []
            self.note(f"dismiss {type(front).__name__}")
            yield self.dice.choice(buttons).click if buttons else front.close
            yield from self.next_turn()

    def choose(self):
        dice, window = self.dice, self.window
        if popup := QApplication.activePopupWidget():
            return lambda: self.use_popup(popup)
        front = QApplication.activeModalWidget() or window
        if isinstance(front, QColorDialog):
            self.note("accept the colour")
            return front.accept
        if front is window and dice.random() < 0.3:
            return self.command
        if dice.random() < 0.15:
            return partial(self.press, front.focusWidget() or front, dice.choice(KEYS))
        shown = controls(front)
        self.unnamed |= {path_of(each) for each in shown if not spoken_name(each)}
        usable = [each for each in shown if each.isEnabled() and each is not window.switcher]
        usable = [each for each in usable if each.accessibleName() not in AVOIDED]
        return lambda: self.use(dice.choice(usable)) if usable else None

    def command(self):
        commands = self.window.commands
        names = [name for name in commands if commands[name].isEnabled() and name not in AVOIDED]
        weights = [1 if name.startswith(RARE) else 30 if "undo" in name else 6 for name in names]
        (name,) = self.dice.choices(names, weights)
        self.seen[name.partition(".")[0] + " commands"] += 1
        self.trigger(name)

    def trigger(self, command):
        self.note(f"command {command}")
        self.window.commands[command].trigger()

    def press(self, control, keys):
        self.note(f"press {keys} in {name_of(control)}")
        QTest.keySequence(control, keys)

    def use_popup(self, popup):
        popup.close()
        while isinstance(popup, QMenu) and popup.actions():
            action = self.dice.choice(popup.actions())
            popup = QMenu.menuInAction(action)
            if popup is None and not action.isSeparator():
                self.note(f"pick entry {action.text()!r}".replace(str(self.folder), ""))
                action.trigger()

    def use(self, control):
        dice = self.dice
        if isinstance(control, ModelChooser):
            self.seen["models"] += 1
            self.note(f"choose the model {(model := dice.choice(MODELS))}")
            control.chosen.emit(model)
        elif isinstance(control, QComboBox):
            self.press(control, dice.choice(("Up", "Down", "Down")))
        elif isinstance(control, QLineEdit | QAbstractSpinBox):
            self.note(f"type {(text := dice.choice(TEXTS))!r} in {name_of(control)}")
            control.setFocus()
            control.selectAll()
            QTest.keyClicks(control, text)
            QTest.keyClick(control, Qt.Key.Key_Tab)
        else:
            target = control.viewport() if hasattr(control, "viewport") else control
            point = QPoint(int(dice.random() * target.width()), target.height() // 2)
            if not isinstance(control, QAbstractButton):
                point.setY(int(dice.random() ** 2 * target.height()))
            self.note(f"click {name_of(control)} at {point.toTuple()}")
            QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=point)
            if isinstance(control, CellTable) and dice.random() < 0.5:
                for keys in ("F2", dice.choice(("0", "3", "Down")), "Return"):
                    self.press(QApplication.focusWidget() or control, keys)

    def save_path(self, parent, title, name, kinds):
        self.saved.append(self.folder / f"{self.dice.randrange(3)}{Path(name).suffix}")
        return self.saved[-1]

    def open_path(self, *_):
        """Anything saved so far, whether or not it is the kind of file that was asked for."""
        return self.dice.choice([None, *self.saved])


def path_of(widget):
    return f"{path_of(widget.parent())}/{type(widget).__name__}" if widget else ""


def shorten_fitting(monkey):
    """Only once the application has started: polars' threads would each take a heap before that."""
    from tiapp.analysis import fitting
    from tiapp.gui.workspaces.data import fit_page

    def counted_fit(*arguments, fit=fitting.fit, **options):
        fits = fit(*arguments, **options)
        monkey.seen["subjects fitted"] += len(fits.subjects)
        return fits

    fitting.fit, fitting.recover = counted_fit, partial(fitting.recover, subjects=2)
    fitting.default_models = fit_page.model_names = lambda: list(FITTED)


def main(seed, actions, folder, racing):
    faulthandler.enable()
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "XDG_DATA_HOME": str(folder)}
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    settings().setValue("subjects", str(folder / "subjects"))
    monkey = Monkey(seed, actions, folder, racing)
    dialogs.ask_save_path, dialogs.ask_open_path = monkey.save_path, monkey.open_path
    dialogs.ask_folder = dialogs.ask_existing_folder = lambda *_: folder / "results"
    QDesktopServices.openUrl = lambda url: True  # never start a browser

    def watched(*arguments):
        shorten_fitting(monkey)
        monkey.start(window := MainWindow(*arguments))
        return window

    running.MainWindow = watched
    status = running.run_window(StartingPoint(load_design("bryson2007-exp3-de")))
    threads = [each for each in threading.enumerate()[1:] if not each.daemon]
    ours = filter(createdByPython, QApplication.allWidgets())  # Qt 6.8 keeps one of its own
    left = [*map(path_of, ours), *(each.name for each in threads)]
    found = {"seen": monkey.seen, "unnamed": sorted(monkey.unnamed), "left": left}
    print(json.dumps(monkey.found | found))
    return status


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]), "--racing" in sys.argv))
