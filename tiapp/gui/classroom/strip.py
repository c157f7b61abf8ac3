"""A lesson in the window: its picture in place of the workspace, and its words along the foot."""

from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from tiapp.gui.classroom.caption import Caption
from tiapp.gui.classroom.guide import Guide
from tiapp.gui.classroom.making.fields import StepFields
from tiapp.gui.classroom.making.outline import Outline
from tiapp.gui.classroom.picture import Picture
from tiapp.gui.theme import GAP, PAD
from tiapp.gui.widgets import Card, button, column, menu_button, row, set_style, tool_button
from tiapp.gui.window import MainWindow

_LINES = 6.6  # the height of the words


class LessonStrip(QWidget):
    """Explore gives the picture's room back to Inspect. Edit turns the words into fields."""

    def __init__(self, window: MainWindow, guide: Guide) -> None:
        super().__init__()
        self._window, self._guide = window, guide
        self._index = 0
        self.picture = Picture(window.inspection)
        self.outline, self.fields = Outline(window, guide), StepFields(guide)
        self.caption = Caption("The lesson's step", 1.3)
        self.caption.setFixedHeight(round(_LINES * self.fontMetrics().height()))
        self.steps = menu_button("Steps", role="quiet")
        self.steps.menu().aboutToShow.connect(self._list_steps)
        self.steps.menu().triggered.connect(self._choose_step)
        self.close_button = tool_button("close", "End the lesson", guide.end)
        self.explore, self.edit = button("Explore"), button("Edit")
        self.explore.setToolTip("Play, rewind or branch this step's run in Inspect")
        self.edit.setToolTip("Change the words and the steps")
        for each in (self.explore, self.edit):
            each.setCheckable(True)
            each.toggled.connect(self._show_step)
        self.caption.double_clicked.connect(self.edit.toggle)
        self.present = button("Present", window.commands["classroom.present"].trigger)
        self.present.setToolTip("Carry on in full screen (F5)")
        self.back = button("Back", guide.back)
        self.back.setToolTip("Page Up")
        self.next = button("Next", self._go_on, "primary")
        self.next.setToolTip("Page Down")
        controls = column(
            row(self.steps, None, self.close_button),
            None,
            row(self.explore, self.edit, self.present, gap=GAP // 2),
            row(self.back, self.next, gap=GAP // 2),
            gap=GAP // 2,
        )
        words = self.caption, self.fields
        card = Card("", row(*words, controls, gap=2 * PAD, grow=words))
        card.setAccessibleName("Lesson")
        card.body.setContentsMargins(PAD + 4, GAP, PAD, GAP)
        card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        set_style(card, "role", "banner")
        above = row(self.outline, self.picture, grow=[self.picture])
        self._layout = column(above, card, grow=[above])
        self.setLayout(self._layout)
        guide.changed.connect(self._show_step)
        window.workspace_changed.connect(self._show_step)
        window.inspection.scenes_changed.connect(self._show_words)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.picture.set_scale(max(1.2, round(min(self.width() / 850, self.height() / 440), 1)))

    def _show_step(self) -> None:
        guide, window = self._guide, self._window
        if guide.index != self._index or not guide.lesson:
            self._index = guide.index
            self.explore.setChecked(False)
        if not guide.lesson:
            self.edit.setChecked(False)
        here = window.current == "inspect" and guide.lesson is not None
        large, editing = here and not self.explore.isChecked(), here and self.edit.isChecked()
        self._layout.setContentsMargins(PAD, PAD if large else 0, PAD, GAP + 2)
        if large:  # whatever goes must go first, or the window would grow to hold both
            window.set_workspace_visible(False)
        window.body.setStretchFactor(self, large)
        window.lend_undo(guide.document.undo_stack if editing and large else None)
        if large and guide.ready_slide:
            self.picture.show_slide(guide.ready_slide)
        else:
            self.picture.show_nothing()
        for part, shown in (
            (self.picture, large),
            (self.outline, large and editing),
            (self.caption, not editing),
            (self.fields, editing),
            (self, here),
        ):
            if not shown and part.isAncestorOf(window.focusWidget()):
                window.setFocus()  # or the switcher would take it, and with it the arrow keys
            part.setVisible(shown)
        window.set_workspace_visible(not large)
        if editing:
            self.outline.show_lesson()
            self.fields.show_step()
        self.steps.setText(guide.place)
        self._show_words()

    def _show_words(self) -> None:
        guide = self._guide
        if guide.lesson:
            words, beat = guide.caption
            self.caption.say(words, beat)
            self.next.setText("Finish" if guide.is_finished else "Next")
            self.next.setAccessibleName(self.next.text())
            self.next.setEnabled(guide.slide is not None)
            self.back.setEnabled(bool(guide.index or beat))

    def _go_on(self) -> None:
        if self._guide.is_finished:
            self._guide.finish()
        else:
            self._guide.forward()

    def _list_steps(self) -> None:
        guide, menu = self._guide, self.steps.menu()
        menu.clear()
        for index, title in enumerate(guide.titles):
            action = menu.addAction(f"{index + 1}. {title}".replace("&", "&&"))
            action.setData(index)
            action.setCheckable(True)
            action.setChecked(index == guide.index)

    def _choose_step(self, action: QAction) -> None:
        self._guide.go_to(action.data())
