"""Draws a draw list on the floor with OpenGL."""

import ctypes
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyglet
from numpy.typing import NDArray
from pyglet import gl

from appliance.display.floor.draw_list import DrawList, Row
from appliance.display.floor.icons import distance_field
from appliance.display.floor.palette import WHITE
from appliance.display.gl.projection import Projection
from appliance.display.gl.shaders import program

_HOOP_SIDES = 24
_ROW_BYTES = 48
_MOST_GLYPHS = 128  # kept ready; a long round's clock alone would make thousands


class _Shapes:
    """Shapes that share their shaders, drawn in one call for each projector."""

    def __init__(self, vertex: str, fragment: str, corners: int = 4) -> None:
        self.program, self._corners = program(vertex, fragment), corners
        self._array = pyglet.graphics.vertexarray.VertexArray()
        self._buffer = pyglet.graphics.vertexbuffer.BufferObject(_ROW_BYTES)
        with self._array:
            self._buffer.bind()
            for location in range(3):
                gl.glEnableVertexAttribArray(location)
                gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, _ROW_BYTES, 16 * location)
                gl.glVertexAttribDivisor(location, 1)

    def aim(self, projection: Projection) -> None:
        self.program["homography"] = projection.homography.T.ravel().tolist()

    def draw(self, rows: Sequence[Row] | NDArray[np.float32]) -> None:
        if not len(rows):
            return
        data = np.asarray(rows, np.float32)
        self._buffer.bind()
        pointer = data.ctypes.data_as(ctypes.c_void_p)
        gl.glBufferData(gl.GL_ARRAY_BUFFER, data.nbytes, pointer, gl.GL_STREAM_DRAW)
        with self.program, self._array:
            gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, self._corners, len(data))


class _Glyph:
    def __init__(self, name: str) -> None:
        distances, height = distance_field(name)
        rows, columns = distances.shape
        self.stretch = columns / height, rows / height
        self.texture: Any = pyglet.image.Texture.create(columns, rows, internalformat=None)
        gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
        layout = (gl.GL_R8, columns, rows, 0, gl.GL_RED, gl.GL_UNSIGNED_BYTE)
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, *layout, distances.ctypes.data)
        for wrap in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):  # repeating is slow in software
            gl.glTexParameteri(gl.GL_TEXTURE_2D, wrap, gl.GL_CLAMP_TO_EDGE)


class FloorRenderer:
    def __init__(self) -> None:
        self._shapes = {
            kind: _Shapes("shape.vert", f"{kind}.frag") for kind in ("line", "frame", "glyph")
        }
        for kind in ("runner", "tagger"):
            self._shapes[kind] = _Shapes("shape.vert", f"{kind}.frag", 8)
            self._shapes[kind].program["is_round"] = True
        self._shapes["arc"] = _Shapes("arc.vert", "arc.frag", 2 * _HOOP_SIDES + 2)
        self._shapes["arc"].program["sides"] = _HOOP_SIDES
        self._glyphs: dict[str, _Glyph] = {}
        self._is_warm = False

    def draw(
        self, draw_list: DrawList, projections: Sequence[Projection], screen_height: int
    ) -> None:
        if not self._is_warm:
            _add_a_speck_of_each(draw_list)
            self._is_warm = True
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        for projection in projections:
            gl.glViewport(*projection.gl_viewport(screen_height))
            for shapes in self._shapes.values():
                shapes.aim(projection)
            gl.glBlendEquation(gl.GL_MAX)  # so that no circle hides or darkens another
            for kind in ("line", "frame", "runner", "arc"):
                self._shapes[kind].draw(draw_list.shapes[kind])
            for name, rows in draw_list.glyphs.items():
                self._draw_glyphs(name, rows)
            gl.glBlendEquation(gl.GL_FUNC_ADD)  # but the tagger lies over everything
            self._shapes["tagger"].draw(draw_list.shapes["tagger"])
            for name, rows in draw_list.silhouettes.items():
                self._draw_glyphs(name, rows)

    def _draw_glyphs(self, name: str, rows: list[Row]) -> None:
        if not rows:
            return
        glyph = self._glyphs.pop(name) if name in self._glyphs else _Glyph(name)
        self._glyphs[name] = glyph  # last, as the most recently used
        if len(self._glyphs) > _MOST_GLYPHS:
            self._glyphs.pop(next(iter(self._glyphs))).texture.delete()
        glyph.texture.bind(0)
        data = np.array(rows, np.float32)
        data[:, 2:4] *= glyph.stretch
        self._shapes["glyph"].draw(data)


def _add_a_speck_of_each(draw_list: DrawList) -> None:
    """A driver compiles a shader at its first use, which would otherwise stall play."""
    specks = replace(draw_list, origin=0, axis=1e-5, opacity=0.01)
    specks.runner(0, 1)
    specks.tagger(0, 1)
    specks.arc(0, 1, 1, WHITE, opacity=0.5)
    specks.line((0, 1), 1, WHITE)
    specks.frame(1, 1, WHITE, 0)
    specks.glyph("star", 0, 1, WHITE)
    specks.silhouette("star", 0, 1)
