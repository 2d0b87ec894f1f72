"""From the floor to each projector's part of the screen."""

from typing import NamedTuple

import cv2
import numpy as np

from appliance.site.outputs import Viewport
from appliance.site.schema import PICTURE_CORNERS, Corners, PlayField, Site
from native.arrays import Floats

_PICTURE_CORNERS = np.array(PICTURE_CORNERS, np.float32)
_FIELD_MARGIN = 0.15


class Projection(NamedTuple):
    viewport: Viewport
    homography: Floats  # metres on the floor to the viewport's -1..1, with y up

    def gl_viewport(self, screen_height: int) -> Viewport:
        """OpenGL counts rows from the bottom."""
        left, top, width, height = self.viewport
        return left, screen_height - top - height, width, height


def projections(site: Site, screen: tuple[int, int]) -> list[Projection]:
    whole = (0, 0, *screen)
    if not site.projectors:
        return [from_above(site.field, whole)]
    return [_through(one.corners, one.viewport or whole) for one in site.projectors]


def from_above(field: PlayField, viewport: Viewport, margin: float = _FIELD_MARGIN) -> Projection:
    """The whole field, upright and centred."""
    size, pixels = np.array(field.size), np.array(viewport[2:])
    half_picture = pixels * ((size + 2 * margin) / pixels).max() / 2
    return _through((size / 2 + _PICTURE_CORNERS * half_picture).tolist(), viewport)


def _through(corners: Corners, viewport: Viewport) -> Projection:
    places = np.array(corners, np.float32)
    homography = cv2.getPerspectiveTransform(places, _PICTURE_CORNERS).astype(np.float64)
    # OpenGL clips whatever has a negative w.
    return Projection(viewport, homography / (homography[2] @ [*places.mean(axis=0), 1]))
