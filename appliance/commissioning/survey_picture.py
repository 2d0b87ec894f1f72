"""A survey as a map: one panel at a child's head height, one at an adult's."""

import cv2
import numpy as np

from appliance.commissioning.survey import HEIGHTS
from appliance.perception.coverage import ADULT_HEIGHT, SEAM_OVERLAP, seams_of, view_of
from appliance.site.camera import Camera
from appliance.site.schema import Site
from native.arrays import Floats, Picture

_PANEL, _MARGIN, _BAND = 800, 0.7, 56  # pixels, metres round the field, pixels for a line of text
_LABEL_SHARE = 0.07  # of a large field, for the numbers beside it
_GUTTER, _SUBPIXELS = 12, 4
# Blue, green, red.
_PAPER, _INK, _FAINT = (250, 250, 250), (50, 40, 35), (175, 165, 160)
_BLIND, _SEEN, _SHARED = (70, 80, 225), (245, 228, 205), (225, 185, 135)
_THIN, _PICTURE, _MASKED = (0, 140, 245), (70, 140, 30), (150, 150, 150)
_KEY = {
    "one sensor": _SEEN,
    "overlap": _SHARED,
    "blind": _BLIND,
    "thin seam": _THIN,
    "projector": _PICTURE,
    "mask": _MASKED,
}

_Bgr = tuple[int, int, int]


def survey_png(site: Site) -> bytes:
    panels = np.hstack([_Panel(site, who, height).picture for who, height in HEIGHTS.items()])
    key = np.full((_BAND, panels.shape[1], 3), _PAPER, np.uint8)
    for number, (meaning, colour) in enumerate(_KEY.items()):
        left = 50 + 180 * number
        cv2.rectangle(key, (left, 16), (left + 22, 38), colour, cv2.FILLED)
        _write(key, meaning, (left + 30, 33), 0.6, is_centred=False)
    return cv2.imencode(".png", np.vstack([panels, key]))[1].tobytes()


class _Panel:
    def __init__(self, site: Site, who: str, height: float) -> None:
        width, depth = site.field.size
        margin = max(_MARGIN, _LABEL_SHARE * max(width, depth))
        self._scale = _PANEL / (max(width, depth) + 2 * margin)
        self._corner = np.array([width / 2 - _PANEL / self._scale / 2, depth + margin])
        rows = round((depth + 2 * margin) * self._scale)
        self._map: Picture = np.full((rows, _PANEL, 3), _PAPER, np.uint8)
        cameras = list(map(Camera.of, site.sensors))
        field = np.array([(0, 0), (width, 0), (width, depth), (0, depth)])
        views = [view for camera in cameras if len(view := view_of(camera, height))]
        seen = sum(self._inside(view) for view in views)
        self._map[self._inside(field) > 0] = _BLIND
        self._map[seen == 1], self._map[np.greater(seen, 1)] = _SEEN, _SHARED
        for mask in site.masks:
            self._map[self._inside(np.array(mask.outline)) > 0] = _MASKED
        for view in views:
            self._outline(view, _FAINT, 1)
        for projector in site.projectors:
            self._outline(np.array(projector.corners), _PICTURE, 2)
        for seam in seams_of(cameras, site.field, ADULT_HEIGHT):
            if height >= ADULT_HEIGHT and 0 <= seam.overlap < SEAM_OVERLAP:
                self._outline(seam.ends, _THIN, 4)
        self._outline(field, _INK, 2)
        self._label(site)
        self._map[:, :_GUTTER] = self._map[:, -_GUTTER:] = _PAPER
        title = np.full((_BAND, _PANEL, 3), _PAPER, np.uint8)
        _write(title, f"Heads at {height:g} m ({who})", (_PANEL // 2, 36), 0.8)
        self.picture = np.vstack([title, self._map])

    def _label(self, site: Site) -> None:
        for sensor in site.sensors:
            x, y = self._pixels(np.array(sensor.position[:2]), 0).tolist()
            cv2.circle(self._map, (x, y), 5, _INK, cv2.FILLED, cv2.LINE_AA)
            _write(self._map, sensor.name, (x, y + 22), 0.55)
        step = 1 + int(max(site.field.size) // 13)
        for axis, offset in enumerate([(0, 22), (-18, 5)]):
            for metres in range(0, int(site.field.size[axis]) + 1, step):
                x, y = (self._pixels(metres * np.eye(2)[axis], 0) + offset).tolist()
                _write(self._map, str(metres), (x, y), 0.5)

    def _pixels(self, places: Floats, subpixels: int = _SUBPIXELS) -> np.ndarray:
        pixels = (places - self._corner) * (self._scale, -self._scale) * 2**subpixels
        return np.asarray(np.round(pixels), np.int32)

    def _inside(self, corners: Floats) -> np.ndarray:
        cells = np.zeros(self._map.shape[:2], np.uint8)
        return cv2.fillConvexPoly(cells, self._pixels(corners), 1, shift=_SUBPIXELS)

    def _outline(self, corners: Floats, colour: _Bgr, thickness: int) -> None:
        cv2.polylines(
            self._map, [self._pixels(corners)], True, colour, thickness, cv2.LINE_AA, _SUBPIXELS
        )


def _write(
    picture: Picture, text: str, at: tuple[int, int], size: float, is_centred: bool = True
) -> None:
    (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    origin = (at[0] - is_centred * width // 2, at[1])
    cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_SIMPLEX, size, _INK, 1, cv2.LINE_AA)
