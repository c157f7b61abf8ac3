"""The trial in plain words, with the model's arithmetic and its departures a click away."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox, QWidget, QWidgetAction

from tiapp.design.notes import ignored
from tiapp.gui.painting import wrapped_height, write, write_wrapped
from tiapp.gui.settings import settings
from tiapp.gui.state.scene import Beat, Scene
from tiapp.gui.theme import colours, font
from tiapp.gui.views.painted import SceneWidget
from tiapp.gui.widgets import column, menu_button, plain_tip, row
from tiapp.gui.widgets.parameters import Departures

_ARITHMETIC = "arithmetic"
_DEPARTURES_WIDTH = 34  # times the size of the type


def shows_arithmetic() -> bool:
    return bool(settings().value(_ARITHMETIC, False, bool))


def toggle_arithmetic(window: QWidget) -> None:
    settings().setValue(_ARITHMETIC, on := not shows_arithmetic())
    for view in window.findChildren(StoryView):
        view.show_arithmetic(on)


def beat_texts(scene: Scene, arithmetic: bool) -> dict[Beat, str]:
    """What to say on each beat of a trial: in plain words, or in the model's own."""
    story, own = scene.story, scene.explanation
    assert story and own
    attending = ""
    if own.attended is not None:
        item = scene.moment.name_at(own.attended)
        rule = f", and followed the rule “{own.action} {item}”" if own.action else ""
        attending = f"It attended to {item}{rule}."
    return {
        Beat.SEE: f"{story.news} {story.shown}".strip(),
        Beat.ATTEND: own.attend if arithmetic else f"{story.leaning} {attending}".strip(),
        Beat.ACT: own.act if arithmetic else story.choice,
        Beat.REWARD: story.outcome,
        Beat.LEARN: own.learn if arithmetic else story.learning,
    }


def _own_order(scene: Scene) -> str:
    """The agent's group and order, if other agents may have others."""
    run, order = scene.run, " ".join(scene.series.text.split())
    if run.group:
        return f"It is in the group “{run.group}”, and its order is {order}."
    return f"Its order is {order}." if run.source.shuffle_items else ""


class StoryView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = StoryText()
        self.arithmetic = QCheckBox("Arithmetic")
        self.arithmetic.setAccessibleName("Show the arithmetic")
        self.arithmetic.setToolTip("Show the model's own working, with its numbers")
        self.arithmetic.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.arithmetic.clicked.connect(self._toggle_arithmetic)
        self.departures_button = menu_button("Departures", role="quiet")
        self.departures_button.setToolTip("How this run departs from its paper")
        self.departures = Departures()
        self.departures.setFixedWidth(_DEPARTURES_WIDTH * font().pixelSize())
        self.departures_button.menu().aboutToShow.connect(self._fill_departures)
        self._entry = QWidgetAction(self)
        self._entry.setDefaultWidget(self.departures)
        self._sentences: list[str] = []
        controls = row(self.arithmetic, None, self.departures_button, gap=0)
        self.setLayout(column(self.text, controls, gap=2, grow=[self.text]))
        self.set_scale(1.0)
        self.show_arithmetic(shows_arithmetic())

    def set_scale(self, scale: float) -> None:
        self.text.set_scale(scale)
        for control in (self.arithmetic, self.departures_button):
            control.setFont(font(0.9 * scale))

    def show_scene(self, scene: Scene) -> None:
        last, run = self.text.scene, scene.run
        if not last or last.run is not run or last.moment.values != scene.moment.values:
            self._sentences = [*run.model.departures(scene.moment.values), *run.design.departures]
            self.departures_button.setVisible(bool(self._sentences))
        self.text.show_scene(scene)

    def _fill_departures(self) -> None:
        self.departures.show_all(self._sentences)
        self.departures.setFixedHeight(self.departures.heightForWidth(self.departures.width()))
        menu = self.departures_button.menu()
        menu.removeAction(self._entry)  # so that the menu measures it again
        menu.addAction(self._entry)

    def _toggle_arithmetic(self) -> None:
        toggle_arithmetic(self.window())

    def show_arithmetic(self, on: bool) -> None:
        self.arithmetic.setChecked(on)
        self.text.arithmetic = on
        if self.text.scene:
            self.text.show_scene(self.text.scene)


class StoryText(SceneWidget):
    """The paragraphs, up to the scene's beat. The type shrinks to fit."""

    def __init__(self) -> None:
        super().__init__("What happened on this trial")
        self.arithmetic = False
        self.setMinimumHeight(70)

    def paragraphs(self, scene: Scene) -> list[tuple[str, str]]:
        run = scene.run
        if scene.story is None:
            parts = [("Design", run.design.description), (run.model.title, run.model.summary)]
            parts.insert(1, ("This agent", _own_order(scene)))
            parts.append(("Not used", " ".join(ignored(run.design))))
            parts.append(("To begin", "Press Play, or the right arrow key for a single trial."))
        else:
            texts = beat_texts(scene, self.arithmetic)
            _, attend, act, reward, learn = (
                texts[beat] if beat <= scene.beat else "" for beat in Beat
            )
            parts = [
                ("New", scene.story.news),
                ("Sees", scene.story.shown),
                ("Chooses", f"{attend} {act}".strip()),
                ("Outcome", reward),
                ("Learns", learn),
            ]
        if scene.is_last and scene.beat == Beat.LEARN and not run.ending[1]:
            parts = [("Ended", run.ending[0]), *(parts if scene.story else ())]
        return [(heading, text) for heading, text in parts if text]

    def describe(self, scene: Scene) -> str:
        return "\n".join(text for _, text in self.paragraphs(scene))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip(plain_tip(self.accessibleDescription()))
        return super().event(event)

    def paint(self, painter: QPainter, scene: Scene) -> None:
        parts, width = self.paragraphs(scene), self.width()
        for share in (1.0, 0.92, 0.85, 0.78):
            size = self.scale * share
            heights = [wrapped_height(text, width, size) for _, text in parts]
            heading, gap = self.line * share, 8 * size**2 / self.scale
            if sum(heights) + len(parts) * (heading + gap) - gap <= self.height():
                break
        else:
            heading = 0
        top = 0.0
        for (title, text), height in zip(parts, heights, strict=True):
            if heading:
                ink = colours().bad if title == "Ended" else colours().accent_text
                write(painter, QRectF(0, top, width, heading), title, ink, size * 0.88, bold=True)
            place = QRectF(0, top + heading, width, height)
            write_wrapped(painter, place, text, colours().text, size)
            top += heading + height + gap
