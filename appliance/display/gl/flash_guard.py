"""The last step of drawing: it veils any area that would flash more than WCAG 2.3.1 allows."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
import pyglet
from pyglet import gl

from appliance.display.flash_limit import CELL, FlashLimit
from appliance.display.gl.projection import Projection
from appliance.display.gl.shaders import grey_texture, program


class FlashGuard:
    """It shows nothing old, so nothing trails or lags."""

    def __init__(self, size: tuple[int, int], pictures: Sequence[Projection]) -> None:
        self._size, self._density = size, _pixels_a_metre(pictures)
        self._cell = max(int(CELL * self._density), 1)
        self._cells = columns, rows = [max(side // self._cell, 1) for side in size]
        self._pixels = columns * self._cell, rows * self._cell
        self._limit = FlashLimit((rows, columns), self._cell / self._density)
        self._colours = np.zeros((rows, columns, 4), np.uint8)
        self._sampled = pyglet.image.Texture.create(columns, rows)
        self._samples = pyglet.image.buffer.Framebuffer()
        self._samples.attach_texture(self._sampled)
        self._veil = program("whole.vert", "veil.frag")
        self._veil["pixels"] = self._pixels
        self._array = pyglet.graphics.vertexarray.VertexArray()

    def suits(self, size: tuple[int, int], pictures: Sequence[Projection]) -> bool:
        return (size, _pixels_a_metre(pictures)) == (self._size, self._density)

    def limit(self, now: float) -> None:
        """Call once on each picture in the window, when all of it is drawn."""
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, self._samples.id)
        whole, small = (0, 0, *self._pixels), (0, 0, *self._cells)
        gl.glBlitFramebuffer(*whole, *small, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        self._samples.bind()
        gl.glReadPixels(*small, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, self._colours.ctypes.data)
        self._samples.unbind()
        gl.glViewport(0, 0, *self._size)
        if (veil := self._limit.veil(self._colours, now)) is None:
            return
        left, bottom, width, height = (
            self._cell * side for side in cv2.boundingRect(veil.opacities)
        )
        gl.glViewport(left, bottom, width + self._cell, height + self._cell)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        texture, self._veil["grey"] = grey_texture(veil.opacities), veil.grey
        with self._veil, self._array:
            gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
        texture.delete()
        gl.glViewport(0, 0, *self._size)


def _pixels_a_metre(pictures: Sequence[Projection]) -> float:
    """In the middle of the coarsest picture."""
    areas = []
    for picture in pictures:
        to_floor = np.linalg.inv(picture.homography)
        square_metres = 4 * abs(np.linalg.det(to_floor) / to_floor[2, 2] ** 3)
        areas.append(math.prod(picture.viewport[2:]) / square_metres)
    return math.sqrt(min(areas))
