"""The presentation: the inspection, drawn over the whole window for the back of the room."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from tiapp.gui.classroom.beats import narration
from tiapp.gui.classroom.caption import Caption, Words
from tiapp.gui.classroom.guide import Guide
from tiapp.gui.classroom.panel import TESTED, Panel
from tiapp.gui.classroom.plots import PlotsCard
from tiapp.gui.painting import metrics
from tiapp.gui.state.scene import Beat, Scene
from tiapp.gui.theme import GAP, PAD, font
from tiapp.gui.views.timeline import Timeline
from tiapp.gui.views.transport import StatusView
from tiapp.gui.widgets import Card, ElidedLabel, Label, column, menu_button, row, tool_button
from tiapp.gui.window import MainWindow
from tiapp.gui.wording import differences

_FULL_SIZE = QSize(1920, 1080)
_TYPE = 28  # pixels, at that size
_KEYS = (
    "Page Down and Page Up move a beat at a time. The arrow keys move a trial, Space plays, "
    "V changes the view, B blanks the screen and Esc leaves."
)


class Stage(QWidget):
    def __init__(self, window: MainWindow, guide: Guide) -> None:
        super().__init__(window)
        self._window, self._guide = window, guide
        self._inspection, self._player = window.inspection, window.inspection.player
        self._usual = cast(QWidget, window.centralWidget())  # hidden, so that it does no work
        self._scale = 1.0
        self._state_before = Qt.WindowState.WindowNoState
        self.setAccessibleName("Presentation")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.hide()
        self._build()
        window.installEventFilter(self)
        self._inspection.scenes_changed.connect(self._show_scenes)
        guide.changed.connect(self._show_step)

    def _build(self) -> None:
        commands = self._window.commands
        self.title = ElidedLabel(role="strong")
        self.place = Label(role="muted")
        self.views = menu_button("View", role="quiet")
        self.views.setToolTip("Choose the view (V)")
        self.views.menu().aboutToShow.connect(self._list_views)
        self.views.menu().triggered.connect(self._choose_view)
        self.buttons = []
        for icon, name in (("left", "back"), ("right", "next"), ("close", "leave")):
            action = commands[f"classroom.{name}"]
            self.buttons.append(tool_button(icon, action.toolTip(), action.trigger))
        header = row(self.title, self.place, self.views, *self.buttons, gap=PAD, grow=[self.title])

        self.panels = [Panel(self._player), Panel(self._player)]
        self.status = StatusView()
        self.timeline = Timeline()
        self.timeline.valueChanged.connect(self._player.go_to)
        self._agents = QWidget()
        self._agents.setLayout(halves := row(gap=2 * PAD))
        for panel in self.panels:
            halves.addWidget(panel, 1)
        self.plots = PlotsCard()
        self._nothing = QWidget()  # until a step is ready, Inspect has some other run
        self._middle = QStackedWidget()
        self._middle.addWidget(self._agents)
        self._middle.addWidget(self.plots)
        self._middle.addWidget(self._nothing)
        self._middle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._time = QWidget()
        self._time.setLayout(times := row(gap=2 * PAD))
        times.addWidget(self.timeline, 1)
        times.addWidget(self.status, 1)
        self.caption = Caption("What is happening")
        self._words = Card("", self.caption)
        self._layout = column(header, self._middle, self._time, self._words, grow=[self._middle])
        self.setLayout(self._layout)
        self.blackout = QWidget(self)
        self.blackout.setStyleSheet("background: black")
        self.blackout.hide()

    # Entering and leaving.

    def enter(self) -> None:
        window = self._window
        window.show_workspace("inspect")
        self._state_before = window.windowState()
        self._usual.hide()
        window.menuBar().hide()
        window.showFullScreen()
        self.setGeometry(window.rect())
        self.show()
        self.raise_()
        self.setFocus()
        if not self._guide.slide:
            self.show_view(self._inspection.page)
        self._show_step()

    def leave(self) -> None:
        window = self._window
        self.hide()
        self.blackout.hide()
        window.menuBar().show()
        self._usual.show()
        window.setWindowState(self._state_before)
        if not self._guide.lesson:
            self._player.set_beat(Beat.LEARN)
        window.workspace(window.current).setFocus()

    def blank(self) -> None:
        """Black the screen out, or bring the picture back."""
        self._player.pause()
        self.blackout.setVisible(self.blackout.isHidden())
        self.blackout.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self.setGeometry(self._window.rect())
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.blackout.setGeometry(self.rect())
        share = min(self.width() / _FULL_SIZE.width(), self.height() / _FULL_SIZE.height())
        self._scale = scale = max(1.0, round(share * _TYPE / font().pixelSize(), 1))
        for part in (self.title, self.place, self.plots.grid):
            part.set_scale(scale)
        for small in (self.status, self.timeline):
            small.set_scale(0.9 * scale)
        self.caption.set_scale(1.25 * scale)
        self.views.setFont(font(0.85 * scale))
        self.views.menu().setFont(font(0.85 * scale))
        for each in self.buttons:
            each.setIconSize(QSize(16, 16) * scale)
        edge = round(GAP * scale)
        self._layout.setContentsMargins(edge, edge // 2, edge, edge)
        self._words.body.setContentsMargins(3 * edge // 2, edge, 3 * edge // 2, edge // 2)
        self._fit()

    def _fit(self) -> None:
        lines = 5.6 if self._guide.lesson else 4.6
        self.caption.setFixedHeight(round(lines * metrics(self.caption.scale).height()))
        for panel in self.panels:
            panel.set_scale(self._scale * (0.9 if self.panels[1].isHidden() else 0.65))

    # Views.

    def show_view(self, title: str) -> None:
        for panel in self.panels:
            panel.show_view(title)
        self._show_scenes()

    def next_view(self) -> None:
        titles, view = self.panels[0].titles, self.panels[0].view
        self.show_view(titles[(titles.index(view) + 1) % len(titles) if view in titles else 0])

    def _list_views(self) -> None:
        self.views.menu().clear()
        for title in self.panels[0].titles:
            self.views.menu().addAction(title.replace("&", "&&")).setData(title)

    def _choose_view(self, action: QAction) -> None:
        self.show_view(action.data())

    # Showing.

    def _show_step(self) -> None:
        if not self.isVisible():
            return
        slide = self._guide.slide
        shown = self.plots if self.plots.show_slide(slide) else self._agents
        if self._guide.lesson and not slide:
            shown = self._nothing
        self._middle.setCurrentWidget(shown)
        self._time.setVisible(shown is self._agents)
        self.views.setVisible(shown is self._agents)
        self.place.say(self._guide.place)
        self._fit()
        if slide:
            self.show_view(TESTED.get(slide.step.tested or "", str(slide.step.page)))
        else:
            self._show_scenes()

    def _show_scenes(self) -> None:
        if not self.isVisible():
            return
        scenes, design = self._inspection.scenes, self._inspection.design
        paired = len(scenes) == 2
        if paired == self.panels[1].isHidden():
            self.panels[1].setVisible(paired)
            self._fit()
        for panel, scene, other in zip(self.panels, scenes, reversed(scenes), strict=False):
            panel.name.say(differences(scene.run.design, other.run.design) if paired else "")
            panel.show_scene(scene)
        self.panels[0].setVisible(bool(scenes))
        self.timeline.show_scenes(scenes)
        self.views.setText(self.panels[0].view.replace("&", "&&"))
        model, lesson = design.model.declaration, self._guide.lesson
        self.title.setText(lesson.title if lesson else f"{design.title} · {model.title}")
        if scenes:
            self.status.show_scene(max(scenes, key=lambda scene: scene.trial))
        self.caption.say(*self._caption(scenes[0] if scenes else None))

    def _caption(self, scene: Scene | None) -> tuple[Words, Beat | None]:
        guide = self._guide
        if guide.lesson:
            if not (guide.shows_beats and scene and scene.explanation):
                return guide.words, None
            if scene.beat == Beat.SEE:
                return guide.words, scene.beat
            return Words(guide.words.title, narration(scene)), scene.beat
        if scene is None:
            return Words(text=self._inspection.message), None
        if scene.explanation is None:
            run = scene.run
            return Words(run.model.title, run.design.description or run.model.summary, _KEYS), None
        failed = scene.is_last and scene.beat == Beat.LEARN and not scene.run.ending[1]
        warning = scene.run.ending[0] if failed else ""
        side = ", on the left" if len(self._player.scenes) == 2 else ""
        return Words(f"Trial {scene.trial:,}{side}", narration(scene), warning=warning), scene.beat
