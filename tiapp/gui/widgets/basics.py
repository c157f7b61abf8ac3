"""Cards, labels, buttons and layouts in the house style."""

import html
from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QMenu,
    QPushButton,
    QScrollArea,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tiapp.gui.theme import GAP, PAD, font, icon, restyle

Part = QWidget | QLayout | None
Box = TypeVar("Box", bound=QBoxLayout)

_FONTS = {
    "title": (1.3, True),
    "heading": (0.92, True),
    "strong": (1.0, True),
    "small": (0.9, False),
    "warning": (0.9, False),
}


def plain_tip(text: str) -> str:
    """`text` as a tooltip that wraps and is never read as markup."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def set_style(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the stylesheet looks at, such as `role` or `invalid`."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        restyle(widget)


class Label(QLabel):
    """Plain text. Roles: title, heading, strong, muted, small, error, warning."""

    def __init__(self, text: str = "", role: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.set_scale(1.0)

    def set_scale(self, scale: float) -> None:
        size, bold = _FONTS.get(self.property("role"), (1.0, False))
        self.setFont(font(size * scale, bold))

    def say(self, text: str) -> None:
        """Show `text`, or take up no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))


class ElidedLabel(Label):
    """One line that gives way, with an ellipsis, when there is no room."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, area.width() + 1
        )
        self.setToolTip("" if text == self.text() else plain_tip(self.text()))
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class Card(QFrame):
    """A panel. Put content in `body`, and controls beside the heading in `header`."""

    def __init__(self, title: str = "", *parts: Part, grow: Sequence[Part] = ()) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(title)
        self.heading = ElidedLabel(title, "heading")
        self.heading.setParent(self)
        self.header = row()
        self.body = column(self.header, *parts, margin=PAD, grow=grow)
        self.setLayout(self.body)
        if title:
            self.header.addWidget(self.heading, 1)
        else:
            self.heading.hide()


def row(*parts: Part, gap: int = GAP, margin: int = 0, grow: Sequence[Part] = ()) -> QHBoxLayout:
    """Parts from left to right. Spare room goes to those in `grow`, and to any that is None."""
    return _filled(QHBoxLayout(), parts, gap, margin, grow)


def column(*parts: Part, gap: int = GAP, margin: int = 0, grow: Sequence[Part] = ()) -> QVBoxLayout:
    """As `row`, from top to bottom."""
    return _filled(QVBoxLayout(), parts, gap, margin, grow)


def _filled(layout: Box, parts: Sequence[Part], gap: int, margin: int, grow: Sequence[Part]) -> Box:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part in grow))
        else:
            layout.addWidget(part, int(part in grow))
    return layout


def panel(layout: QLayout) -> QWidget:
    """A plain widget that holds `layout`."""
    result = QWidget()
    result.setLayout(layout)
    return result


def button(
    text: str, clicked: Callable[[], object] | None = None, role: str = "", icon_name: str = ""
) -> QPushButton:
    """A button whose role is "", "primary", "quiet" or "link". Connect a method, not a lambda."""
    result = QPushButton(text)
    result.setProperty("role", role)
    result.setAccessibleName(text.replace("&", ""))
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon_name:
        result.setIcon(icon(icon_name, "#ffffff" if role == "primary" else None, spaced=bool(text)))
        result.setIconSize(QSize(20, 16))
    if clicked:
        result.clicked.connect(clicked)
    return result


def menu_button(text: str, name: str = "", role: str = "", icon_name: str = "") -> QPushButton:
    """A button that opens its `menu()`. `name` is its accessible name, if `text` will not do."""
    result = button(text, role=role, icon_name=icon_name)
    result.setAccessibleName(name or text)
    result.setProperty("menu", True)
    result.setMenu(QMenu(result))
    return result


def tool_button(
    icon_name: str, name: str, action: QAction | Callable[[], object] | None = None
) -> QToolButton:
    """A quiet button with only an icon. `name` is its tooltip and accessible name."""
    result = QToolButton()
    result.setProperty("role", "quiet")
    result.setToolTip(name)
    if isinstance(action, QAction):
        result.setDefaultAction(action)
    elif action:
        result.clicked.connect(action)
    result.setIcon(icon(icon_name))
    result.setAccessibleName(name)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return result


def text_list(name: str, wrap: bool = False) -> QListWidget:
    """A list that scrolls only up and down. `name` is its accessible name."""
    result = QListWidget()
    result.setAccessibleName(name)
    result.setWordWrap(wrap)
    result.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return result


def scrolling(content: QWidget) -> QScrollArea:
    """`content` at the full width of a frameless area that scrolls up and down."""
    area = QScrollArea()
    content.setObjectName("content")
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def splitter(
    name: str, *parts: QWidget, vertical: bool = False, sizes: Sequence[int] = ()
) -> QSplitter:
    """Resizable panes, whose sizes the window remembers under `name`."""
    result = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    result.setObjectName(name)
    result.setHandleWidth(GAP)
    result.setChildrenCollapsible(False)
    for part in parts:
        result.addWidget(part)
    result.setSizes(list(sizes))
    return result


def with_sidebar(name: str, sidebar: QWidget, main: QWidget, width: int) -> QSplitter:
    """A `splitter` whose sidebar starts at `width`, and keeps it as the window grows."""
    result = splitter(name, sidebar, main, sizes=(width, 1256 - width))
    result.setStretchFactor(1, 1)
    return result
