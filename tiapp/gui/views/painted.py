"""The base of the widgets that paint a scene themselves."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tiapp.gui.painting import metrics
from tiapp.gui.state.scene import Scene


class SceneWidget(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.scale = 1.0
        self.setAccessibleName(name)

    def show_scene(self, scene: Scene) -> None:
        self.scene = scene
        self.setAccessibleDescription(self.describe(scene))
        self.update()

    def set_scale(self, scale: float) -> None:
        self.scale = scale
        self.updateGeometry()
        self.update()

    @property
    def line(self) -> float:
        """The height of a line of text."""
        return metrics(self.scale).height()

    def describe(self, scene: Scene) -> str:
        """What is shown, in words, for a screen reader."""
        raise NotImplementedError

    def paint(self, painter: QPainter, scene: Scene) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scene:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.paint(painter, self.scene)
