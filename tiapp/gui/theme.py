"""Light and dark colours, fonts, spacing and icons.

Standard widgets follow resources/style.qss. A widget that paints itself reads `colours()` as it
paints; one that keeps pens connects a method to `theme().changed`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontInfo, QIcon, QImage, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from tiapp.charts.style import ON_DARK, PALETTE, is_pale
from tiapp.gui.settings import settings
from tiapp.gui.steps import StepRunner

GAP = 8  # between neighbours, and between cards
PAD = 12  # inside a card, and round a workspace
MODES = ("system", "light", "dark")
RESOURCES = Path(str(files("tiapp.resources").joinpath("style.qss"))).parent

_WIDGETS_A_STEP = 100
# The role in Qt's palette that carries each colour to the stylesheet, so that the sheet
# need never change: a new one would make Qt restyle every widget twice, all in one go.
_ROLES = {
    "window": "window",
    "surface": "base",
    "raised": "alternate-base",
    "border": "midlight",
    "strong": "mid",
    "text": "text",
    "muted": "dark",
    "faint": "placeholder-text",
    "accent": "highlight",
    "accent_text": "link",
    "on_accent": "highlighted-text",
    "wash": "light",
    "bad": "bright-text",
    "warning": "shadow",
    "warning_wash": "tooltip-base",
}


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str  # cards and fields
    raised: str  # a shade off the surface
    border: str
    strong: str  # a border that must be seen
    text: str
    muted: str
    faint: str
    accent: str
    accent_text: str
    on_accent: str
    wash: str  # behind what is selected
    good: str
    bad: str
    warning: str
    warning_wash: str
    palette: tuple[str, ...]  # for items and traces


LIGHT = Colours(
    window="#f2f4f7",
    surface="#ffffff",
    raised="#f4f6f9",
    border="#e2e6ec",
    strong="#c9cfd9",
    text="#1b2230",
    muted="#5d6778",
    faint="#9aa3b2",
    accent="#3b5bdb",
    accent_text="#2f4bc0",
    on_accent="#ffffff",
    wash="#e7ecfd",
    good="#0b7a55",
    bad="#c4362b",
    warning="#7a5200",
    warning_wash="#fdf3d9",
    palette=PALETTE,
)
DARK = Colours(
    window="#12151b",
    surface="#1b1f27",
    raised="#232833",
    border="#2b313d",
    strong="#414959",
    text="#e7eaf0",
    muted="#a0a9b9",
    faint="#69738a",
    accent="#526ff0",
    accent_text="#a9b9ff",
    on_accent="#ffffff",
    wash="#28325a",
    good="#4fd1a1",
    bad="#ff8578",
    warning="#f0cb7a",
    warning_wash="#382f1a",
    palette=ON_DARK,
)


class Theme(QObject):
    """Follows the system's light or dark setting unless the user has chosen a `mode`."""

    changed = Signal()

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._app = app
        self._restyler = StepRunner(self)
        self.colours = self._wanted()
        app.setStyle("Fusion")
        base = app.font()
        base.setPixelSize(max(13, QFontInfo(base).pixelSize()))
        app.setFont(base)
        app.setPalette(_widget_palette(self.colours))
        app.setStyleSheet(_stylesheet())
        app.styleHints().colorSchemeChanged.connect(self.refresh)

    @property
    def mode(self) -> str:
        return str(settings().value("theme", "system"))

    def set_mode(self, mode: str) -> None:
        settings().setValue("theme", mode)
        self.refresh()

    def refresh(self) -> None:
        """Recolour what is on show at once, and the hidden widgets, which are many, in steps."""
        if (wanted := self._wanted()) is self.colours:
            return
        self.colours = wanted
        self._app.setPalette(_widget_palette(wanted))
        hidden = []
        for widget in self._app.allWidgets():
            if widget.isVisible():
                restyle(widget)
            else:
                hidden.append(widget)
        self._restyler.start(_restyle_in_steps(hidden))
        self.changed.emit()

    def _wanted(self) -> Colours:
        system_dark = self._app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return DARK if {"light": False, "dark": True}.get(self.mode, system_dark) else LIGHT


def restyle(widget: QWidget) -> None:
    """Apply the stylesheet again, after a change to the palette or to the widget's properties."""
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        font = widget.font()
        widget.style().unpolish(widget)
        widget.setPalette(QPalette())
        widget.style().polish(widget)
        if widget.font() != font:  # Qt goes back to the one that it first had
            widget.setFont(font)
    else:
        widget.setPalette(QPalette())


def _restyle_in_steps(widgets: list[QWidget]) -> Iterator[None]:
    for start in range(0, len(widgets), _WIDGETS_A_STEP):
        for widget in filter(isValid, widgets[start : start + _WIDGETS_A_STEP]):
            restyle(widget)
        yield


@cache
def theme() -> Theme:
    """The application's theme, applied when it is first asked for."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return Theme(app)


def colours() -> Colours:
    return theme().colours


def palette_colour(index: int) -> QColor:
    palette = colours().palette
    return QColor(palette[index % len(palette)])


def faded(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def ink_on(colour: QColor) -> QColor:
    """The colour of text that can be read on `colour`."""
    pale = is_pale(colour.redF(), colour.greenF(), colour.blueF())
    return QColor(LIGHT.text if pale else LIGHT.surface)


@lru_cache(maxsize=256)
def font(size: float = 1.0, bold: bool = False) -> QFont:
    """The interface font at `size` times its usual size. It is shared: copy it to change it."""
    theme()
    result = QFont(QApplication.font())
    result.setPixelSize(max(6, round(result.pixelSize() * size)))
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


@cache
def icon(name: str, colour: str | None = None, spaced: bool = False) -> QIcon:
    """resources/icons/`name`.svg in `colour`, or in a grey that suits both themes.

    A `spaced` icon has room on its right, for the text of a button.
    """
    result = QIcon(_pixmap(name, colour, spaced))
    # Translucent, so that it is faint in both themes. Qt's own stays bright in the dark one.
    result.addPixmap(_pixmap(name, faded(LIGHT.faint, 0.5), spaced), QIcon.Mode.Disabled)
    return result


def _pixmap(name: str, colour: QColor | str | None, spaced: bool) -> QPixmap:
    image = QImage(QSize(80 if spaced else 64, 64), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(RESOURCES / "icons" / f"{name}.svg")).render(painter, QRect(0, 0, 64, 64))
        if colour:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(QRect(0, 0, 64, 64), QColor(colour))
    return QPixmap.fromImage(image)


def _stylesheet() -> str:
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    roles = {name: f"palette({role})" for name, role in _ROLES.items()}
    return sheet.substitute(roles, icons=(RESOURCES / "icons").as_posix())


def _widget_palette(c: Colours) -> QPalette:
    role = QPalette.ColorRole
    named = {each.name.lower(): each for each in role}
    palette = QPalette(QColor(c.surface), QColor(c.window))
    for name, carrier in _ROLES.items():
        palette.setColor(named[carrier.replace("-", "")], QColor(getattr(c, name)))
    for each in (role.WindowText, role.ButtonText, role.ToolTipText):
        palette.setColor(each, QColor(c.text))
    palette.setColor(role.Accent, QColor(c.accent))
    palette.setColor(role.LinkVisited, QColor(c.accent_text))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.faint))
    return palette
