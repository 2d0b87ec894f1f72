"""Draws a draw list on the floor with OpenGL."""

import ctypes
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyglet
from pyglet import gl

from appliance.display.floor.draw_list import DrawList, Row, Shape
from appliance.display.floor.icons import icon_field, text_field
from appliance.display.floor.palette import BLACK, WHITE, Colour, mixed
from appliance.display.gl.projection import Projection
from appliance.display.gl.shaders import grey_texture, program
from appliance.site.outputs import Viewport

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

    def draw(self, rows: Sequence[Row]) -> None:
        data = np.asarray(rows, np.float32)
        self._buffer.bind()
        pointer = data.ctypes.data_as(ctypes.c_void_p)
        gl.glBufferData(gl.GL_ARRAY_BUFFER, data.nbytes, pointer, gl.GL_STREAM_DRAW)
        with self.program, self._array:
            gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, self._corners, len(data))


class _Glyph:
    def __init__(self, shape: Shape, name: str) -> None:
        distances, height = (icon_field if shape == Shape.ICON else text_field)(name)
        self.stretch = distances.shape[1] / height, distances.shape[0] / height
        self.texture = grey_texture(distances)


class FloorRenderer:
    def __init__(self) -> None:
        self._glyph_shapes = _Shapes("shape.vert", "glyph.frag")
        self._shapes = {
            Shape.TILE: _Shapes("tile.vert", "tile.frag", 6),
            Shape.LINE: _Shapes("shape.vert", "line.frag"),
            Shape.FRAME: _Shapes("shape.vert", "frame.frag"),
            Shape.DISC: _Shapes("shape.vert", "disc.frag", 8),
            Shape.SUN: _Shapes("shape.vert", "sun.frag", 8),
            Shape.ARC: _Shapes("arc.vert", "arc.frag", 2 * _HOOP_SIDES + 2),
        }
        for shape in (Shape.DISC, Shape.SUN):
            self._shapes[shape].program["is_round"] = True
        self._shapes[Shape.ARC].program["sides"] = _HOOP_SIDES
        self._glyphs: dict[tuple[Shape, str], _Glyph] = {}
        self._is_warm = False

    def draw(
        self, draw_list: DrawList, projections: Sequence[Projection], screen_height: int
    ) -> None:
        if not self._is_warm:
            _add_a_speck_of_each(draw_list)
            self._is_warm = True
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendColor(*[draw_list.brightness] * 4)
        gl.glBlendFunc(gl.GL_CONSTANT_COLOR, gl.GL_ONE_MINUS_SRC_ALPHA)
        for projection in projections:
            gl.glViewport(*projection.gl_viewport(screen_height))
            if draw_list.ground:
                ground = mixed(BLACK, draw_list.ground, draw_list.brightness)
                fill(projection.gl_viewport(screen_height), ground)
            for shapes in (self._glyph_shapes, *self._shapes.values()):
                shapes.aim(projection)
            for (_, shape, name), rows in sorted(draw_list.batches.items()):
                if name:
                    self._draw_glyphs((shape, name), rows)
                else:
                    self._shapes[shape].draw(rows)

    def _draw_glyphs(self, key: tuple[Shape, str], rows: list[Row]) -> None:
        glyph = self._glyphs.pop(key) if key in self._glyphs else _Glyph(*key)
        self._glyphs[key] = glyph  # last, as the most recently used
        if len(self._glyphs) > _MOST_GLYPHS:
            self._glyphs.pop(next(iter(self._glyphs))).texture.delete()
        glyph.texture.bind(0)
        across, up = glyph.stretch
        self._glyph_shapes.draw([(x, y, a * across, b * up, *look) for x, y, a, b, *look in rows])


def fill(box: Viewport, colour: Colour) -> None:
    """By clearing, which in software is far quicker than drawing a rectangle."""
    gl.glEnable(gl.GL_SCISSOR_TEST)
    gl.glScissor(*box)
    gl.glClearColor(*colour, 1.0)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    gl.glClearColor(*BLACK, 1.0)
    gl.glDisable(gl.GL_SCISSOR_TEST)


def _add_a_speck_of_each(draw_list: DrawList) -> None:
    """A driver compiles a shader at its first use, which would otherwise stall play."""
    specks = replace(draw_list, origin=0, axis=1e-5, opacity=0.01)
    specks.disc(0, 1, WHITE)
    specks.tiles(np.array([[0, 0, 1e-5, *[0] * 9]]))
    specks.sun(0, 1, WHITE)
    specks.arc(0, 1, 1, WHITE, opacity=0.5)
    specks.line((0, 1), 1, WHITE)
    specks.frame(1, 1, WHITE, 0)
    specks.icon("star", 0, 1, WHITE)
