"""The presentation: what is on screen, drawn over the whole window for the back of the room."""

from functools import cached_property, partial
from typing import cast

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QKeyEvent, QResizeEvent, QScreen
from PySide6.QtWidgets import QWidget

from tiapp.gui.classroom.beats import narration
from tiapp.gui.classroom.caption import Caption, Words
from tiapp.gui.classroom.guide import Guide
from tiapp.gui.classroom.magnifier import PagePresenter
from tiapp.gui.classroom.notes import NotesWindow
from tiapp.gui.classroom.picture import Picture
from tiapp.gui.painting import metrics
from tiapp.gui.settings import settings
from tiapp.gui.state.scene import Beat, Scene
from tiapp.gui.theme import GAP, PAD, font
from tiapp.gui.widgets import Card, ElidedLabel, Label, column, menu_button, row, tool_button
from tiapp.gui.window import MainWindow

_ROOM = QSize(640, 480)  # type is as large as it would be on a screen of this size, enlarged
_LEAST_ZOOM, _MOST_ZOOM = 0.6, 2.0
_KEYS = "Page Down moves a beat, → a trial. Space plays, V changes the view and Esc leaves."
_BUTTONS = {"minus": "smaller", "plus": "larger", "left": "back", "right": "next", "close": "leave"}


class Stage(QWidget):
    """Inspect and lessons are drawn afresh, as a `picture`. Any other page is enlarged."""

    def __init__(self, window: MainWindow, guide: Guide) -> None:
        super().__init__(window)
        self._window, self._guide = window, guide
        self._inspection, self._player = window.inspection, window.inspection.player
        self._usual = cast(QWidget, window.centralWidget())  # hidden, so that it does no work
        self.zoom = float(str(settings().value("presenting/zoom", 1.0)))
        self._before = Qt.WindowState.WindowNoState, QRect(), window.screen()
        self.setAccessibleName("Presentation")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.hide()
        self._build()
        window.installEventFilter(self)
        self._later = QTimer(self, singleShot=True)  # a click in the enlarged page must end first
        self._later.timeout.connect(self._show_workspace)
        window.workspace_changed.connect(self._follow_workspace)
        self._inspection.scenes_changed.connect(self._show_words)
        self.pages.changed.connect(self._show_words)
        guide.changed.connect(self._show_step)

    def _build(self) -> None:
        self.title = ElidedLabel(role="strong")
        self.place = Label(role="muted")
        self.views = menu_button("View", role="quiet")
        self.views.setToolTip("Choose the view (V)")
        self.views.menu().aboutToShow.connect(self._list_views)
        self.buttons = []
        for icon, name in _BUTTONS.items():
            action = self._window.commands[f"classroom.{name}"]
            self.buttons.append(tool_button(icon, action.toolTip(), action.trigger))
        buttons = row(*self.buttons, gap=0)
        header = row(self.title, self.place, self.views, buttons, gap=PAD, grow=[self.title])
        self.picture, self.pages = Picture(self._inspection), PagePresenter()
        self.caption = Caption("What is happening")
        self._words = Card("", self.caption)
        middle = self.picture, self.pages
        self._layout = column(header, *middle, self._words, grow=middle)
        self.setLayout(self._layout)
        self.blackout = QWidget(self)
        self.blackout.setStyleSheet("background: black")
        self.blackout.hide()

    @cached_property
    def notes(self) -> NotesWindow:
        return NotesWindow(self._window, self._guide, self._swap_screens)

    @property
    def shown(self) -> Picture | PagePresenter:
        return self.pages if self.pages.page else self.picture

    # Entering and leaving.

    def enter(self) -> None:
        """A lesson goes to the projector, if there is one, and its notes stay on the laptop."""
        window, others = self._window, self._other_screens()
        normal = window.normalGeometry()  # empty, if it has been resized while maximised
        geometry = normal if normal.isValid() else window.geometry()
        self._before = window.windowState(), geometry, window.screen()
        teaching = self._guide.lesson is not None and window.current == "inspect"
        on_laptop = window.screen() is QGuiApplication.primaryScreen()
        self._fill(others[0] if teaching and others and on_laptop else window.screen())
        self.show()
        self._usual.hide()
        self._show_workspace()
        window.menuBar().hide()
        self.setGeometry(window.rect())
        self.raise_()
        if teaching and others:
            self.toggle_notes()

    def leave(self) -> None:
        window, (state, geometry, screen) = self._window, self._before
        self._later.stop()
        self.hide()
        self.blackout.hide()
        self.notes.hide()
        self._return_pages()
        window.menuBar().show()
        self._usual.show()
        window.showNormal()
        if screen in QGuiApplication.screens():  # or it has been unplugged
            window.setScreen(screen)
            window.setGeometry(geometry)
        window.setWindowState(state)
        if not self._guide.lesson:
            self._player.set_beat(Beat.LEARN)
        window.workspace(window.current).setFocus()

    def _fill(self, screen: QScreen) -> None:
        if screen is not self._window.screen():
            self._window.showNormal()
            self._window.setScreen(screen)
            self._window.setGeometry(screen.geometry())
        self._window.showFullScreen()

    def _other_screens(self) -> list[QScreen]:
        return [each for each in QGuiApplication.screens() if each is not self._window.screen()]

    def toggle_notes(self) -> None:
        """Show the speaker's notes, on another screen if there is one, or hide them."""
        notes, others = self.notes, self._other_screens()
        if notes.isHidden():
            screen = (others or [self._window.screen()])[0]
            notes.setScreen(screen)
            notes.move(screen.availableGeometry().center() - notes.rect().center())
            notes.swap.setVisible(bool(others))
            notes.show_step()
        notes.setVisible(notes.isHidden())

    def _swap_screens(self) -> None:
        self.notes.hide()
        self._fill(self.notes.screen())
        self.toggle_notes()

    def blank(self) -> None:
        """Black the screen out, or bring the picture back."""
        self._player.pause()
        self.blackout.setVisible(self.blackout.isHidden())
        self.blackout.raise_()

    def event(self, event: QEvent) -> bool:
        """Esc leaves the presentation, even if the page on show also uses that key."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            if event.type() == QEvent.Type.KeyPress:
                self._window.commands["classroom.leave"].trigger()
            event.accept()
            return True
        return super().event(event)

    # Size.

    def zoom_by(self, step: float) -> None:
        """Make type larger or smaller or, with no step, its usual size. It is remembered."""
        self.zoom = min(max(round(self.zoom + step, 1), _LEAST_ZOOM), _MOST_ZOOM) if step else 1.0
        settings().setValue("presenting/zoom", self.zoom)
        self._fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self.setGeometry(self._window.rect())
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.blackout.setGeometry(self.rect())
        self._fit()

    def _fit(self) -> None:
        share = min(self.width() / _ROOM.width(), self.height() / _ROOM.height())
        scale = max(1.0, round(share * 13 / font().pixelSize(), 1))
        for part in (self.title, self.place):
            part.set_scale(0.85 * scale)
        self.views.setFont(font(0.8 * scale))
        self.views.menu().setFont(font(0.8 * scale))
        for each in self.buttons:
            each.setIconSize(QSize(13, 13) * scale)
        edge = round(GAP * scale)
        self._layout.setContentsMargins(edge, edge // 2, edge, edge)
        self._words.body.setContentsMargins(3 * edge // 2, edge, 3 * edge // 2, edge // 2)
        self.picture.set_scale(scale * self.zoom)
        self.pages.set_scale(scale, self.zoom)
        self.caption.set_scale(1.1 * scale * self.zoom)
        height = min(4.7 * metrics(self.caption.scale).height(), 0.3 * self.height())
        self.caption.setFixedHeight(round(height))

    # Views.

    def next_view(self, step: int = 1) -> None:
        titles, view = self.shown.titles, self.shown.view
        if titles:
            index = titles.index(view) + step if view in titles else 0
            self._show_view(titles[index % len(titles)])

    def _list_views(self) -> None:
        """The views, and then the tabs of an enlarged page, which may be out of sight."""
        menu = self.views.menu()
        menu.clear()
        for title in self.shown.titles:
            menu.addAction(title.replace("&", "&&"), partial(self._show_view, title))
        for tabs in self.pages.tab_bars():
            menu.addSeparator()
            for index in range(tabs.count()):
                if tabs.isTabVisible(index) and tabs.isTabEnabled(index):
                    action = menu.addAction(
                        tabs.tabText(index), partial(self.pages.turn, tabs, index)
                    )
                    action.setCheckable(True)
                    action.setChecked(index == tabs.currentIndex())

    def _show_view(self, title: str) -> None:
        self.shown.show_view(title)
        self._show_words()

    # Showing.

    def _follow_workspace(self) -> None:
        if self.isVisible():
            self._later.start()

    def _show_workspace(self) -> None:
        window, inspecting = self._window, self._window.current == "inspect"
        self._return_pages()
        if not inspecting:
            self.pages.take(window.workspace(window.current))
        self.pages.setVisible(not inspecting)
        self.picture.setVisible(inspecting)
        self._words.setVisible(inspecting)
        self.setFocus()
        self._show_step()

    def _return_pages(self) -> None:
        if page := self.pages.page:
            self.pages.give_back()
            self._window.pages.addWidget(page)
            self._window.pages.setCurrentWidget(self._window.workspace(self._window.current))

    def _show_step(self) -> None:
        if self.picture.isVisible():
            if self._guide.lesson and not self._guide.ready_slide:
                self.picture.show_nothing()
            else:
                self.picture.show_slide(self._guide.slide)
        self._show_words()

    def _show_words(self) -> None:
        if not self.isVisible():
            return
        window, scenes, lesson = self._window, self._inspection.scenes, self._guide.lesson
        self.views.setVisible(bool(self.shown.titles))
        self.views.setText(self.shown.view[:40].replace("&", "&&"))
        self.place.say("" if self.pages.page else self._guide.place)
        design = window.active_document.design
        title = f"{design.title} · {design.model.declaration.title}"
        if not self.pages.page:
            self.title.setText(lesson.title if lesson else title)
            self.caption.say(*self._caption(scenes[0] if scenes else None))
        else:
            tabs = window.switcher
            named = window.workspace(window.current).shows_document
            self.title.setText(title if named else tabs.tabText(tabs.currentIndex()))

    def _caption(self, scene: Scene | None) -> tuple[Words, Beat | None]:
        if self._guide.lesson:
            return self._guide.caption
        if scene is None:
            return Words(text=self._inspection.message), None
        if scene.explanation is None:
            run = scene.run
            return Words(run.model.title, run.design.description or run.model.summary, _KEYS), None
        failed = scene.is_last and scene.beat == Beat.LEARN and not scene.run.ending[1]
        warning = scene.run.ending[0] if failed else ""
        side = ", on the left" if len(self._player.scenes) == 2 else ""
        return Words(f"Trial {scene.trial:,}{side}", narration(scene), warning=warning), scene.beat
