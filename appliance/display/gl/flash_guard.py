"""The last step of drawing: no part of the picture flashes more than three times in any second."""

import math
from collections.abc import Sequence
from typing import Any

import pyglet
from pyglet import gl

from appliance.display.gl.projection import Projection
from appliance.display.gl.shaders import program

# Of cells in a projector's picture. Following every pixel would take llvmpipe two frames' time.
_ROWS, _SOFTWARE_ROWS = 1080, 270
_TILE = 6  # cells
_MEMORY_SECONDS = 1.05  # a little over, since pictures do not reach the screen evenly
_STEPS = 254  # in which a byte of the history counts that down


class FlashGuard:
    """Dims what would flash too often. It shows nothing old, so nothing trails or lags."""

    def __init__(self, size: tuple[int, int], pictures: Sequence[Projection]) -> None:
        self._size, self._cell = size, _cell_of(pictures)
        self._cells = [max(side // self._cell, 1) for side in size]
        self._tiles = [math.ceil(side / self._cell / _TILE) for side in size]
        self._follow = program("whole.vert", "guard.frag")
        self._follow["history"] = 1
        self._hold = program("restless.vert", "restless.frag")
        self._hold["tiles"], self._hold["tile"] = self._tiles, _TILE
        self._hold["cell"] = self._cell
        self._array = pyglet.graphics.vertexarray.VertexArray()
        self._wanted, self._allowed, *self._histories = (
            pyglet.image.Texture.create(*self._cells) for _ in range(4)
        )
        self._samples = _framebuffer(self._wanted)
        self._results = [_framebuffer(self._allowed, history) for history in self._histories]
        self._turn, self._step = 0, -math.inf

    def suits(self, size: tuple[int, int], pictures: Sequence[Projection]) -> bool:
        return (size, _cell_of(pictures)) == (self._size, self._cell)

    def limit(self, now: float) -> None:
        """Call once on each picture in the window, when all of it is drawn."""
        self._sample()
        with self._array:
            self._count_flashes(now)
            self._hold_back()
        gl.glViewport(0, 0, *self._size)

    def _sample(self) -> None:
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, self._samples.id)
        pixels = [side * self._cell for side in self._cells]
        gl.glBlitFramebuffer(
            0, 0, *pixels, 0, 0, *self._cells, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST
        )

    def _count_flashes(self, now: float) -> None:
        step = math.floor(now / _MEMORY_SECONDS * _STEPS)
        self._follow["elapsed"], self._step = min((step - self._step) / 255, 1.0), step
        self._histories[self._turn].bind(1)
        self._wanted.bind(0)
        self._turn = 1 - self._turn
        self._results[self._turn].bind()
        gl.glViewport(0, 0, *self._cells)
        gl.glDisable(gl.GL_BLEND)
        with self._follow:
            gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
        self._results[self._turn].unbind()

    def _hold_back(self) -> None:
        self._allowed.bind(0)
        gl.glViewport(0, 0, *(count * _TILE * self._cell for count in self._tiles))
        gl.glEnable(gl.GL_PROGRAM_POINT_SIZE)
        with self._hold:
            gl.glDrawArrays(gl.GL_POINTS, 0, math.prod(self._tiles))


def _cell_of(pictures: Sequence[Projection]) -> int:
    """The side of a cell, in pixels."""
    rows = _SOFTWARE_ROWS if "llvmpipe" in gl.gl_info.get_renderer() else _ROWS
    return max(round(min(min(picture.viewport[2:]) for picture in pictures) / rows), 1)


def _framebuffer(*textures: Any) -> Any:
    framebuffer = pyglet.image.buffer.Framebuffer()
    places = [gl.GL_COLOR_ATTACHMENT0 + index for index in range(len(textures))]
    for texture, place in zip(textures, places, strict=True):
        framebuffer.attach_texture(texture, attachment=place)
    framebuffer.bind()
    gl.glDrawBuffers(len(places), (gl.GLenum * len(places))(*places))
    framebuffer.unbind()
    return framebuffer
