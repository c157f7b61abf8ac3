"""A lesson in the window: its words along the foot, and its plots in place of the workspace."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QWidget

from tiapp.gui.classroom.caption import Caption
from tiapp.gui.classroom.guide import Guide
from tiapp.gui.classroom.plots import PlotsCard
from tiapp.gui.theme import GAP, PAD
from tiapp.gui.widgets import Card, button, column, menu_button, row, set_style, tool_button
from tiapp.gui.window import MainWindow

_LINES = 6.4  # the height of the words


class LessonStrip(QWidget):
    def __init__(self, window: MainWindow, guide: Guide) -> None:
        super().__init__()
        self._window, self._guide = window, guide
        self.plots = PlotsCard()
        self.plots.grid.set_scale(1.25)
        self.caption = Caption("The lesson's step", 1.15)
        self.caption.setFixedHeight(round(_LINES * self.fontMetrics().height()))
        self.steps = menu_button("Steps", role="quiet")
        self.steps.menu().aboutToShow.connect(self._list_steps)
        self.steps.menu().triggered.connect(self._choose_step)
        self.close_button = tool_button("close", "End the lesson", guide.end)
        self.present = button("Present", window.commands["classroom.present"].trigger)
        self.present.setToolTip("Carry on in full screen (F5)")
        self.back = button("Back", guide.back)
        self.back.setToolTip("Page Up")
        self.next = button("Next", self._go_on, "primary")
        self.next.setToolTip("Page Down")
        controls = column(
            row(self.steps, None, self.close_button), None, row(self.back, self.next), self.present
        )
        controls.setSpacing(GAP // 2)
        both = row(self.caption, controls, gap=2 * PAD, grow=[self.caption])
        card = Card("", both)
        card.setAccessibleName("Lesson")
        card.body.setContentsMargins(PAD + 4, GAP, PAD, GAP)
        card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        set_style(card, "role", "banner")
        self._layout = column(self.plots, card, grow=[self.plots])
        self.setLayout(self._layout)
        guide.changed.connect(self._show_step)
        window.workspace_changed.connect(self._show_step)
        window.inspection.scenes_changed.connect(self._show_words)

    def _show_step(self) -> None:
        guide, here = self._guide, self._window.current == "inspect"
        charts = here and self.plots.show_slide(guide.slide)
        self._layout.setContentsMargins(PAD, PAD if charts else 0, PAD, GAP + 2)
        self._window.set_workspace_visible(not charts)
        self.plots.setVisible(charts)
        self._window.body.setStretchFactor(self, charts)
        self.setVisible(here and guide.lesson is not None)
        self.steps.setText(guide.place)
        self._show_words()

    def _show_words(self) -> None:
        guide = self._guide
        if guide.lesson:
            beat = self._window.inspection.player.beat if guide.shows_beats else None
            self.caption.say(guide.words, beat)
            self.next.setText("Finish" if guide.is_finished else "Next")
            self.next.setAccessibleName(self.next.text())
            self.next.setEnabled(guide.slide is not None)
            self.back.setEnabled(bool(guide.index or beat))

    def _go_on(self) -> None:
        if self._guide.is_finished:
            self._guide.end()
        else:
            self._guide.forward()

    def _list_steps(self) -> None:
        guide, menu = self._guide, self.steps.menu()
        assert guide.lesson
        menu.clear()
        titles = [slide.title for slide in guide.slides]
        titles += [step.title for step in guide.lesson.steps[len(titles) :]]
        for index, title in enumerate(titles):
            action = menu.addAction(f"{index + 1}. {title}".replace("&", "&&"))
            action.setData(index)
            action.setCheckable(True)
            action.setChecked(index == guide.index)

    def _choose_step(self, action: QAction) -> None:
        self._guide.go_to(action.data())
