"""The window that lies over every other, and takes no focus and no click.

It is cut to the shape of what it shows, and paints that solid, so it needs no compositor.
"""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPaintEvent, QPen, QRegion, QScreen
from PySide6.QtWidgets import QWidget

from edge.arrays import Image
from edge.client.bridges.steady import Point, toward
from edge.desktop.buttons import PICTURE, Box, Button
from edge.desktop.controller import View
from edge.desktop.words import Line
from edge.desktop.zoom import WHOLE, Zoom

GROW_S = 0.25
"""A picture grows for this long, so that the eyes can follow their target into it."""
RAISE_S = 0.5
"""How often it goes back on top of menus and on-screen keyboards."""
GROUND, RAISED, EDGE, TEXT = map(QColor, ("#0b1016", "#1e2935", "#617389", "#e9eff6"))
GOOD, WARN, BAD = map(QColor, ("#5eead4", "#fbbf24", "#fb8b9b"))
_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


class Scene(NamedTuple):
    view: View = View()
    lines: Sequence[Line] = ()
    dot: Point | None = None
    """The check's."""


class Overlay(QWidget):
    def __init__(self, screen: QScreen) -> None:
        # A tool tip is the kind of window that lies over menus, task bars and full screens on every system.
        flags = (
            Qt.WindowType.ToolTip | Qt.WindowType.FramelessWindowHint | Qt.WindowType.NoDropShadowWindowHint
        )
        flags |= Qt.WindowType.WindowTransparentForInput | Qt.WindowType.WindowDoesNotAcceptFocus
        super().__init__(None, flags | Qt.WindowType.WindowStaysOnTopHint)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground, sys.platform == "darwin")
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self._scene = Scene()
        self._picture: Image | None = None
        self._zoom = self._from = self._to = WHOLE
        self._grown_s = self._raise_s = 0.0

    def display(self, scene: Scene, time_s: float) -> None:
        view = scene.view
        if view.zoom != self._to:
            self._from, self._to, self._grown_s = self._zoom, view.zoom or WHOLE, time_s + GROW_S
        zoom = _between(self._from, self._to, 1 - (self._grown_s - time_s) / GROW_S) if view.zoom else WHOLE
        scene = scene._replace(view=view._replace(picture=None))
        same_picture = zoom == self._zoom and view.picture is self._picture
        if scene != self._scene or not same_picture or not self.isVisible():
            before, small = self._scene, self._moving_parts()
            self._scene, self._zoom, self._picture = scene, zoom, view.picture
            shape = self._shape()
            if shape != self.mask():
                self.setMask(shape)
            self.setVisible(not shape.isEmpty())
            only_pointer = (
                same_picture and before._replace(view=before.view._replace(pointer=view.pointer)) == scene
            )
            self.update(small | self._moving_parts() if only_pointer else shape)
        if time_s >= self._raise_s and sys.platform != "darwin":  # There, raising would take the focus.
            self._raise_s = time_s + RAISE_S
            self.raise_()

    def paintEvent(self, _event: QPaintEvent) -> None:
        view, lines, dot = self._scene
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setClipRegion(self.mask())
            painter.fillRect(self.rect(), GROUND)
            if self._picture is not None:
                self._paint_picture(painter, self._picture)
            for button in (button for button in view.buttons if button.label):
                self._paint_button(painter, button, view)
            for line, box in zip(lines, self._line_boxes(), strict=True):
                painter.fillRect(box, BAD if line.level == "bad" else WARN)
                painter.setPen(GROUND)
                painter.setFont(self._font(1))
                painter.drawText(box, _CENTRED, line.text)
            if view.mark:
                self._paint_ring(painter, view.mark, 0.6, WARN)
            if view.pointer:
                self._paint_ring(painter, view.pointer, 1, TEXT, view.progress)
            if dot:
                self._paint_disc(painter, dot, 3, GROUND)
                self._paint_disc(painter, dot, 1.2, GOOD)
                self._paint_disc(painter, dot, 0.25, GROUND)

    @property
    def _unit(self) -> int:
        """The height of small text."""
        return max(min(self.width(), self.height()) // 46, 12)

    def _font(self, units: float) -> QFont:
        font = self.font()
        font.setPixelSize(round(units * self._unit))
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def _at(self, point: Point) -> QPointF:
        return QPointF(point[0] * self.width(), point[1] * self.height())

    def _rect(self, box: Box) -> QRect:
        corner, opposite = (
            self._at(box[:2]).toPoint(),
            self._at((box.x + box.width, box.y + box.height)).toPoint(),
        )
        return QRect(corner.x(), corner.y(), opposite.x() - corner.x(), opposite.y() - corner.y())

    def _disc(self, point: Point, units: float) -> QRegion:
        middle, radius = self._at(point).toPoint(), round(units * self._unit)
        return QRegion(
            middle.x() - radius, middle.y() - radius, 2 * radius, 2 * radius, QRegion.RegionType.Ellipse
        )

    def _line_boxes(self) -> list[QRect]:
        metrics, unit, top, boxes = QFontMetrics(self._font(1)), self._unit, 0, []
        for line in self._scene.lines:
            box = metrics.boundingRect(0, 0, self.width() // 2, 0, _CENTRED, line.text)
            width, height = box.width() + 2 * unit, box.height() + unit // 2
            boxes.append(QRect((self.width() - width) // 2, top, width, height))
            top += height
        return boxes

    def _moving_parts(self) -> QRegion:
        pointer = self._scene.view.pointer
        return self._disc(pointer, 1.5) if pointer else QRegion()

    def _shape(self) -> QRegion:
        view, _, dot = self._scene
        shape = QRegion(self.rect()) if view.zoom else QRegion()
        for box in (*(self._rect(button.box) for button in view.buttons), *self._line_boxes()):
            shape |= QRegion(box)
        for point, units in ((view.mark, 0.6), (view.pointer, 1)):
            if point:
                shape |= self._disc(point, units + 0.22) - self._disc(point, units - 0.22) | self._disc(
                    point, 0.16
                )
        return shape | self._disc(dot, 3) if dot else shape

    def _paint_picture(self, painter: QPainter, picture: Image) -> None:
        zoom, frame, unit = self._zoom, self._rect(PICTURE), self._unit
        height, width = picture.shape[:2]
        painter.save()
        painter.setClipRect(frame, Qt.ClipOperation.IntersectClip)
        painter.fillRect(frame, RAISED)
        left, top = zoom.under(PICTURE[:2])
        part = QRectF(left * width, top * height, PICTURE.width * width / zoom.times, height / zoom.times)
        painter.drawImage(
            QRectF(frame), QImage(picture.data, width, height, QImage.Format.Format_RGB32), part
        )
        cross = self._at(zoom.cross)
        for colour, thickness in ((GROUND, 0.36), (WARN, 0.18)):
            painter.setPen(QPen(colour, thickness * unit, c=Qt.PenCapStyle.RoundCap))
            for way in (QPointF(unit, 0), QPointF(-unit, 0), QPointF(0, unit), QPointF(0, -unit)):
                painter.drawLine(cross + way * 0.45, cross + way * 2)
        if zoom.last:
            painter.setPen(QPen(WARN, 0.8 * unit, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(frame)
        painter.restore()

    def _paint_button(self, painter: QPainter, button: Button, view: View) -> None:
        whole, looked_at = QRectF(self._rect(button.box)), view.zone == button.name
        small = whole.width() < 6 * self._unit
        gap, corner = (self._unit / 20, 0) if small else (self._unit / 4, self._unit / 2)
        box = whole.adjusted(gap, gap, -gap, -gap)
        accent = BAD if button.name == "call" else WARN if button.name == "confirm" else None
        painter.setPen(QPen(GOOD if looked_at else accent or EDGE, self._unit / (5 if looked_at else 10)))
        painter.setBrush(GOOD if button.on else RAISED)
        painter.drawRoundedRect(box, corner, corner)
        if looked_at and view.progress:
            bar = QRectF(
                box.left(), box.center().y() + 2.2 * self._unit, box.width() * view.progress, self._unit / 2
            )
            painter.fillRect(bar, GROUND if button.on else GOOD)
        units = 1 if small else 1.7
        widest = max(map(QFontMetrics(self._font(units)).horizontalAdvance, button.label.split()))
        painter.setFont(self._font(units * min(0.86 * box.width() / widest, 1)))
        painter.setPen(GROUND if button.on else accent or TEXT)
        painter.drawText(box, _CENTRED, button.label)

    def _paint_ring(
        self, painter: QPainter, point: Point, units: float, colour: QColor, progress: float = 0
    ) -> None:
        middle, radius, unit = self._at(point), units * self._unit, self._unit
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (QPen(GROUND, 0.44 * unit), QPen(colour, 0.12 * unit)):
            painter.setPen(pen)
            painter.drawEllipse(middle, radius, radius)
        painter.setPen(QPen(GOOD, 0.32 * unit, c=Qt.PenCapStyle.FlatCap))
        box = QRectF(middle.x() - radius, middle.y() - radius, 2 * radius, 2 * radius)
        painter.drawArc(box, 90 * 16, round(-360 * 16 * progress))
        self._paint_disc(painter, point, 0.16, GROUND)
        self._paint_disc(painter, point, 0.08, colour)

    def _paint_disc(self, painter: QPainter, point: Point, units: float, colour: QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawEllipse(self._at(point), units * self._unit, units * self._unit)


def _between(start: Zoom, end: Zoom, share: float) -> Zoom:
    if share >= 1:
        return end
    times = start.times * math.pow(end.times / start.times, share)
    return Zoom(end.place, toward(start.shows(end.place), end.cross, share), times)
