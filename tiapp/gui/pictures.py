"""Pictures made small enough to travel inside a design or a lesson."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from tiapp.errors import UserError

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".svg", ".webp")
_SIDE = 320  # even noise with transparency then stays under the limit on a picture's bytes
_SMALL = 24 * 2**10


def encoded_picture(path: Path, side: int = _SIDE) -> str:
    """The picture in base 64: as a PNG if it is transparent or simple, and otherwise a JPEG."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    reader.setDecideFormatFromContent(True)
    if max(reader.size().width(), reader.size().height()) > side or reader.format() == b"svg":
        size = reader.size().scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
        reader.setScaledSize(size.expandedTo(QSize(1, 1)))
    image = reader.read()
    if image.isNull():
        raise UserError(
            f"Cannot read {path} as a picture: {reader.errorString().lower()}. "
            "Choose a PNG or JPEG file."
        )
    image = image.convertToFormat(
        QImage.Format.Format_ARGB32 if image.hasAlphaChannel() else QImage.Format.Format_RGB32
    )
    png = encoded_image(image, "PNG")
    is_simple = len(png) < _SMALL * (side / _SIDE) ** 2
    return png if image.hasAlphaChannel() or is_simple else encoded_image(image, "JPEG", 85)


def encoded_image(image: QImage, kind: str, quality: int = -1) -> str:
    buffer = QBuffer()
    image.save(buffer, kind, quality)  # type: ignore[call-overload]
    return buffer.data().toBase64().toStdString()
