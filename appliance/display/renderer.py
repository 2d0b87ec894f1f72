"""Draws the floor with OpenGL."""

import ctypes
import math
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
import pyglet
from pyglet import gl

from appliance.display.motion import Sprite
from appliance.display.projection import Projection
from appliance.site import PlayField

_ROOM = 1.3  # radii, for the teeth, the halo and the protection
_LINE_HALF_WIDTH = 0.025
_LINE_LOOK = (0.75, 0.85, 1.0, 0.55)
_TOOTH_SECONDS = 1.2  # for the tagger's blade to turn by one tooth


class _Shapes:
    """Rectangles on the floor that share a fragment shader, drawn in one call."""

    def __init__(self, fragment: str) -> None:
        shader = pyglet.graphics.shader
        sources = files("appliance.display")
        self.program: Any = shader.ShaderProgram(
            shader.Shader((sources / "shape.vert").read_text(), "vertex"),
            shader.Shader((sources / fragment).read_text(), "fragment"),
        )
        self._array = pyglet.graphics.vertexarray.VertexArray()
        self._buffer = pyglet.graphics.vertexbuffer.BufferObject(32)
        self._count = 0
        with self._array:
            self._buffer.bind()
            for location in (0, 1):
                gl.glEnableVertexAttribArray(location)
                gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, 32, 16 * location)
                gl.glVertexAttribDivisor(location, 1)

    def load(self, rows: Sequence[Sequence[float]]) -> None:
        """Each row is a rectangle's centre and half size, then four numbers for its look."""
        data = np.array(rows, np.float32)
        self._count = len(rows)
        self._buffer.bind()
        pointer = data.ctypes.data_as(ctypes.c_void_p)
        gl.glBufferData(gl.GL_ARRAY_BUFFER, data.nbytes, pointer, gl.GL_STREAM_DRAW)

    def draw(self, projection: Projection) -> None:
        self.program["homography"] = projection.homography.T.ravel().tolist()
        with self.program, self._array:
            gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, self._count)


class FloorRenderer:
    def __init__(self, field: PlayField) -> None:
        self._lines, self._circles = _Shapes("line.frag"), _Shapes("circle.frag")
        self._circles.program["room"] = _ROOM
        x, y, half = field.size[0] / 2, field.size[1] / 2, _LINE_HALF_WIDTH
        self._lines.load(
            [(x, at, x + half, half, *_LINE_LOOK) for at in (0, 2 * y)]
            + [(at, y, half, y + half, *_LINE_LOOK) for at in (0, 2 * x)]
        )

    def draw(
        self,
        sprites: Sequence[Sprite],
        now: float,
        projections: Sequence[Projection],
        screen_height: int,
    ) -> None:
        self._circles.load(
            [
                (s.x, s.y, *[s.radius * _ROOM] * 2, s.opacity, s.tagger, s.protection, s.spark)
                for s in sprites
            ]
        )
        self._circles.program["phase"] = math.tau * (now / _TOOTH_SECONDS % 1)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        for projection in projections:
            gl.glViewport(*projection.gl_viewport(screen_height))
            gl.glBlendEquation(gl.GL_MAX)  # or the corners would be lit twice
            self._lines.draw(projection)
            gl.glBlendEquation(gl.GL_FUNC_ADD)
            self._circles.draw(projection)
