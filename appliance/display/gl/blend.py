"""Edge blending: where pictures overlap, each is dimmed so that their light adds up to one's.

It comes after the flash limit, which therefore sees the sum of the projectors' light.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import pyglet
from numpy.typing import NDArray
from pyglet import gl

from appliance.display.gl.projection import Projection
from appliance.display.gl.shaders import grey_texture, program

_CELL = 4  # pixels between a mask's samples
_EASING = 1.5  # with less the overlap's edges show, and with more a small misalignment does


class EdgeBlend:
    """It comes after the flash guard, which so counts the light that the floor gets in all."""

    def __init__(self) -> None:
        self._program = program("whole.vert", "blend.frag")
        self._array = pyglet.graphics.vertexarray.VertexArray()
        self._made_for: object = None
        self._masks: list[tuple[Projection, tuple[int, ...], pyglet.image.Texture]] = []

    def draw(self, pictures: Sequence[Projection], gamma: float, screen_height: int) -> None:
        wanted = gamma, [(one.viewport, one.homography.tobytes()) for one in pictures]
        if wanted != self._made_for:
            self._made_for = wanted
            self._make_masks(pictures, gamma)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendEquation(gl.GL_FUNC_ADD)
        gl.glBlendFunc(gl.GL_ZERO, gl.GL_SRC_COLOR)
        for picture, (left, bottom, width, height), texture in self._masks:
            viewport = self._program["viewport"] = picture.gl_viewport(screen_height)
            gl.glViewport(viewport[0] + left, viewport[1] + bottom, width, height)
            texture.bind(0)
            with self._program, self._array:
                gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)

    def _make_masks(self, pictures: Sequence[Projection], gamma: float) -> None:
        for *_, texture in self._masks:
            texture.delete()
        self._masks = []
        for picture in pictures if len(pictures) > 1 else ():
            # Light adds up, and pixel values do not.
            mask = np.round(255 * _shares(picture, pictures) ** (1 / gamma)).astype(np.uint8)
            left, bottom, width, height = cv2.boundingRect(~mask)
            if width:
                size = np.array(picture.viewport[2:])
                scale = size / mask.shape[::-1]
                low = (scale * (left - 1, bottom - 1)).clip(0).astype(int)
                high = (scale * (left + width + 1, bottom + height + 1)).clip(0, size).astype(int)
                box = (*low.tolist(), *(high - low).tolist())
                self._masks.append((picture, box, grey_texture(mask)))


def page_for_words(pictures: Sequence[Projection]) -> Projection:
    """The first picture, without the borders where it fades into others."""
    left, top, width, height = pictures[0].viewport
    across, down = (side // 6 * (len(pictures) > 1) for side in (width, height))
    viewport = left + across, top + down, width - 2 * across, height - 2 * down
    return pictures[0]._replace(viewport=viewport)


def _shares(picture: Projection, pictures: Sequence[Projection]) -> NDArray[np.float32]:
    """The picture's share of the light at each sample, in rows from the bottom."""
    columns, rows = (max(side // _CELL, 1) for side in picture.viewport[2:])
    to_own = np.array([[2 / columns, 0, 1 / columns - 1], [0, 2 / rows, 1 / rows - 1], [0, 0, 1]])
    to_floor = np.linalg.inv(picture.homography) @ to_own
    x, y = np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)[:, None]

    def weights(one: Projection) -> NDArray[np.float32]:
        """1 in a picture's middle, and 0 at its edges and beyond."""
        to_its = (one.homography @ to_floor).astype(np.float32)
        across, up, scale = (a * x + (b * y + c) for a, b, c in to_its)
        square = np.maximum(scale, 1e-6) ** 2
        inside = np.maximum(1 - across**2 / square, 0) * np.maximum(1 - up**2 / square, 0)
        return np.asarray(inside**_EASING)

    return np.asarray(weights(picture) / sum(map(weights, pictures)))
