"""The large picture of a presentation, a lesson or a handout: agents, charts or an image."""

from dataclasses import replace

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from tiapp.charts import Raster
from tiapp.gui.charts import ChartGrid
from tiapp.gui.classroom.magnifier import grid_scale
from tiapp.gui.classroom.panel import TESTED, Panel
from tiapp.gui.classroom.spotlight import Spotlight
from tiapp.gui.looks import Looks
from tiapp.gui.painting import CENTRE, write
from tiapp.gui.state.inspection import Inspection
from tiapp.gui.theme import PAD, colours
from tiapp.gui.views.latest_task import LatestTaskRunner
from tiapp.gui.views.timeline import Timeline
from tiapp.gui.views.transport import StatusView
from tiapp.gui.widgets import Card, column, panel, row
from tiapp.gui.wording import differences
from tiapp.lessons import Slide, Step
from tiapp.lessons.schema import SERIES


def step_view(step: Step) -> str:
    """The title of the view that a step shows of its agent."""
    return TESTED.get(step.tested or "", str(step.page))


def view_keys(view: str) -> dict[str, str | None]:
    """The keys that make a step show this view."""
    kinds = {title: kind for kind, title in TESTED.items()}
    return {"tested": kinds[view]} if view in kinds else {"tested": None, "page": view}


class ImageView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image, self._encoded = QImage(), ""
        self.setAccessibleName("The step's picture")

    def show_picture(self, encoded: str) -> None:
        if encoded != self._encoded:
            self._encoded = encoded
            self.image = QImage.fromData(QByteArray.fromBase64(encoded.encode()))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            if self.image.isNull():
                write(painter, area, "This picture cannot be read.", colours().bad, 1.5, CENTRE)
                return
            place = QRectF()
            fit = Qt.AspectRatioMode.KeepAspectRatio
            place.setSize(self.image.size().toSizeF().scaled(area.size(), fit))
            place.moveCenter(area.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self.image)


class Picture(QWidget):
    """Follows the inspection while it is visible."""

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection, player = inspection, inspection.player
        self._slide: Slide | None = None
        self._scale = 1.0
        self.panels = [Panel(player), Panel(player)]
        self.panels[1].hide()
        self.status, self.timeline = StatusView(), Timeline()
        self.timeline.valueChanged.connect(player.go_to)
        self._time = panel(row(self.timeline, self.status, gap=2 * PAD))
        halves = row(*self.panels, gap=2 * PAD, grow=self.panels)
        self._agents = panel(column(halves, self._time, grow=[halves]))
        self.grid, self.image = ChartGrid(least_width=150, least_height=60), ImageView()
        self._charts = Card("", self.grid, grow=[self.grid])
        self._nothing = QWidget()
        self._middle = QStackedWidget()
        for part in (self._nothing, self._agents, self._charts, self.image):
            self._middle.addWidget(part)
        self._middle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self._middle))
        self.spotlight = Spotlight(self)
        inspection.scenes_changed.connect(self._show_scenes)

    @property
    def shows_agents(self) -> bool:
        return self._middle.currentWidget() is self._agents

    @property
    def view(self) -> str:
        return self.panels[0].view

    @property
    def titles(self) -> list[str]:
        """The views that can be turned to."""
        return self.panels[0].titles if self.shows_agents else []

    @property
    def busy(self) -> bool:
        """Whether any of it is still being worked out."""
        tasks = self.findChildren(LatestTaskRunner)
        return self._inspection.player.busy or any(task.busy for task in tasks)

    def set_scale(self, scale: float) -> None:
        self._scale = self.spotlight.scale = scale
        self._fit_charts()
        for small in (self.status, self.timeline):
            small.set_scale(0.85 * scale)
        for each in self.panels:
            each.set_scale(scale * (1 if self.panels[1].isHidden() else 0.7))

    def _fit_charts(self) -> None:
        self.grid.set_scale(grid_scale(self._scale, len(self._slide.charts) if self._slide else 0))

    def show_nothing(self) -> None:
        """For a step that is not ready, while Inspect has some other run."""
        self._middle.setCurrentWidget(self._nothing)

    def show_slide(self, slide: Slide | None) -> None:
        """A lesson's step or, with none, whatever Inspect is showing."""
        self._slide = slide
        self.spotlight.show_names(slide.step.highlight if slide else ())
        if slide and slide.picture:
            self.image.show_picture(slide.picture)
            self._middle.setCurrentWidget(self.image)
        elif slide and slide.charts:
            # Spikes need the room of their note.
            charts = [replace(c, note="") if isinstance(c, Raster) else c for c in slide.charts]
            self.grid.set_charts(charts, Looks.of(slide.design))
            self._fit_charts()
            for view in self.grid.views:
                view.set_by_onset(True)
            self._middle.setCurrentWidget(self._charts)
        else:
            self._middle.setCurrentWidget(self._agents)
            for each in self.panels:
                each.pages.only = slide.step.only if slide else ""
            self.show_view(step_view(slide.step) if slide else self._inspection.page)

    def show_view(self, title: str) -> None:
        """In a lesson, the board stands beside the view only for beats that have no spikes."""
        slide = self._slide
        alone = bool(slide and (not slide.beats or slide.design.model.declaration.has_raster))
        for each in self.panels:
            each.show_view(title, alone)
        self._show_scenes()

    def _show_scenes(self) -> None:
        if not (self.isVisible() and self.shows_agents):
            return
        scenes = self._inspection.scenes
        paired = len(scenes) == 2
        if paired == self.panels[1].isHidden():
            self.panels[1].setVisible(paired)
            self.set_scale(self._scale)
        for each, scene, other in zip(self.panels, scenes, reversed(scenes), strict=False):
            each.name.say(differences(scene.run.design, other.run.design) if paired else "")
            each.show_scene(scene)
        self.panels[0].setVisible(bool(scenes))
        slide = self._slide
        still = slide and slide.play_from is None and slide.trial == self._inspection.player.target
        self._time.setVisible(not still and self.view != SERIES)
        self.timeline.show_scenes(scenes)
        if scenes:
            self.status.show_scene(max(scenes, key=lambda scene: scene.trial))

    def showEvent(self, event: QShowEvent) -> None:
        self._show_scenes()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.spotlight.setGeometry(self.rect())
