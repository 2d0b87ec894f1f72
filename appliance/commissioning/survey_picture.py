"""A survey as a map: one panel at a child's head height, one at an adult's."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from appliance.commissioning.room import Room, unshaded
from appliance.commissioning.survey import HEIGHTS, room_of, seen_by
from appliance.perception.coverage import ADULT_HEIGHT, SEAM_OVERLAP, seams_of
from appliance.site.camera import Camera
from appliance.site.schema import Site
from native.arrays import Floats, Picture

_PANEL, _MARGIN, _BAND = 800, 0.7, 56  # pixels, metres round the rig, pixels for a line of text
_LABEL_SHARE = 0.07  # of a large field, for the numbers beside it
_ARROW = 42  # pixels
_GUTTER, _SUBPIXELS = 12, 4
# Blue, green, red.
_PAPER, _INK, _FAINT = (250, 250, 250), (50, 40, 35), (175, 165, 160)
_BLIND, _SEEN, _SHARED = (70, 80, 225), (245, 228, 205), (225, 185, 135)
_THIN, _PICTURE, _MASKED = (0, 140, 245), (70, 140, 30), (150, 150, 150)
_OBSTACLE, _COMPUTER = (40, 75, 120), (160, 50, 130)
_KEY = {
    "one sensor": _SEEN,
    "overlap": _SHARED,
    "blind": _BLIND,
    "thin seam": _THIN,
    "projector": _PICTURE,
    "mask": _MASKED,
    "obstacle": _OBSTACLE,
    "computer": _COMPUTER,
}

_Bgr = tuple[int, int, int]


def survey_png(
    site: Site, room: Room | None = None, computers: Sequence[dict[str, Any]] = ()
) -> bytes:
    room = room or room_of(site)
    panels = np.hstack([_Panel(site, room, computers, who).picture for who in HEIGHTS])
    key = np.full((_BAND, panels.shape[1], 3), _PAPER, np.uint8)
    for number, (meaning, colour) in enumerate(_KEY.items()):
        left = 50 + 180 * number
        cv2.rectangle(key, (left, 16), (left + 22, 38), colour, cv2.FILLED)
        _write(key, meaning, (left + 30, 33), 0.6, is_centred=False)
    return cv2.imencode(".png", np.vstack([panels, key]))[1].tobytes()


class _Panel:
    def __init__(
        self, site: Site, room: Room, computers: Sequence[dict[str, Any]], who: str
    ) -> None:
        height, size = HEIGHTS[who], np.array(site.field.size)
        field, walls = _rectangle((0, 0), size), _rectangle(-room.margins, size + room.margins)
        places = [one.position[:2] for one in site.sensors]
        for projector in site.projectors:
            places += [*projector.corners, (projector.position or projector.corners[0])[:2]]
        shown = np.vstack([walls, places])
        spans = np.ptp(shown, axis=0)
        margin = max(_MARGIN, _LABEL_SHARE * spans.max())
        self._scale = _PANEL / (spans.max() + 2 * margin)
        left = shown[:, 0].min() + (spans[0] - _PANEL / self._scale) / 2
        self._corner = np.array([left, shown[:, 1].max() + margin])
        rows = round((spans[1] + 2 * margin) * self._scale)
        self._map: Picture = np.full((rows, _PANEL, 3), _PAPER, np.uint8)

        cameras = list(map(Camera.of, site.sensors))
        obstacles = room.holding(site.projectors).obstacles
        views = [seen_by(camera, height, obstacles) for camera in cameras]
        seen = sum(self._inside(*view) for view in views)
        is_field = self._inside(field) > 0
        self._map[is_field] = _BLIND
        self._map[is_field & (seen == 1)] = _SEEN
        self._map[is_field & np.greater(seen, 1)] = _SHARED
        for mask in site.masks:
            self._map[self._inside(np.array(mask.outline)) > 0] = _MASKED
        for view, _ in views:
            self._outline(view, _FAINT, 1)
        for seam in seams_of(cameras, site.field, ADULT_HEIGHT):
            if height >= ADULT_HEIGHT and 0 <= seam.overlap < SEAM_OVERLAP:
                self._outline(seam.ends, _THIN, 4)
        self._outline(field, _INK, 2)
        self._outline(walls, _INK, 5 if room.size else 1)
        for box in room.obstacles:
            self._outline(_rectangle(box.low, box.high), _OBSTACLE, 3)
        self._draw_projectors(site)
        for computer in computers:
            x, y = self._square(computer["position"], 9, _COMPUTER)
            _write(
                self._map,
                computer["name"],
                (x - 22 - 4 * len(computer["name"]), y + 5),
                0.5,
                _COMPUTER,
            )
        self._draw_sensors(site, cameras)
        self._draw_scale(site)
        self._map[:, :_GUTTER] = self._map[:, -_GUTTER:] = _PAPER
        title = np.full((_BAND, _PANEL, 3), _PAPER, np.uint8)
        _write(title, f"Heads at {height:g} m ({who})", (_PANEL // 2, 36), 0.8)
        self.picture = np.vstack([title, self._map])

    def _draw_projectors(self, site: Site) -> None:
        for number, projector in enumerate(site.projectors, 1):
            self._outline(np.array(projector.corners), _PICTURE, 2)
            place = projector.position or np.mean(projector.corners, axis=0)
            x, y = self._square(place, 12, _PICTURE)
            _write(self._map, str(number), (x, y + 6), 0.55, _PAPER)

    def _draw_sensors(self, site: Site, cameras: Sequence[Camera]) -> None:
        """An arrow shows which way each is tilted, and its name lies towards the field's middle."""
        for sensor, camera in zip(site.sensors, cameras, strict=True):
            x, y = self._pixels(camera.position[:2], 0).tolist()
            cv2.circle(self._map, (x, y), 5, _INK, cv2.FILLED, cv2.LINE_AA)
            east, north = camera.axes[:2, 2]
            if (tilt := np.hypot(east, north)) > 0.05:
                tip = round(x + _ARROW * east / tilt), round(y - _ARROW * north / tilt)
                cv2.arrowedLine(self._map, (x, y), tip, _INK, 2, cv2.LINE_AA, tipLength=0.25)
            across, up = camera.position[:2] / site.field.size
            is_above = up < 0.1 or (north < -0.05 and up < 0.9)
            side = int(across < 0.1) - int(across > 0.9)
            if abs(north) > max(abs(east), 0.05) and (north > 0) == is_above:
                side = side or (-1 if east > 0.05 else 1)
            if east and any(
                0 < np.hypot(*(camera.position - one.position)[:2]) < 1.5 for one in cameras
            ):
                side = int(np.sign(east))  # away from its neighbour
            x += side * (5 * len(sensor.name) + 8)
            _write(self._map, sensor.name, (x, y + (-14 if is_above else 26)), 0.55)

    def _draw_scale(self, site: Site) -> None:
        step = 1 + int(40 // self._scale)
        for axis, offset in enumerate([(0, 24), (-20, 5)]):
            for metres in range(0, int(site.field.size[axis]) + 1, step):
                x, y = (self._pixels(metres * np.eye(2)[axis], 0) + offset).tolist()
                _write(self._map, str(metres), (x, y), 0.5)

    def _square(self, place: Sequence[float], half: int, colour: _Bgr) -> tuple[int, int]:
        x, y = self._pixels(np.array(place[:2]), 0).tolist()
        cv2.rectangle(self._map, (x - half, y - half), (x + half, y + half), colour, cv2.FILLED)
        return x, y

    def _pixels(self, places: Floats, subpixels: int = _SUBPIXELS) -> np.ndarray:
        pixels = (places - self._corner) * (self._scale, -self._scale) * 2**subpixels
        return np.asarray(np.round(pixels), np.int32)

    def _inside(self, corners: Floats, shadows: Sequence[Floats] = ()) -> np.ndarray:
        shape, *dark = ((one - self._corner) * (1, -1) for one in (corners, *shadows))
        return unshaded(shape, dark, 1 / self._scale, self._map.shape[1::-1])

    def _outline(self, corners: Floats, colour: _Bgr, thickness: int) -> None:
        cv2.polylines(
            self._map, [self._pixels(corners)], True, colour, thickness, cv2.LINE_AA, _SUBPIXELS
        )


def _rectangle(low: Sequence[float] | Floats, high: Sequence[float] | Floats) -> Floats:
    return np.array([(low[0], low[1]), (high[0], low[1]), (high[0], high[1]), (low[0], high[1])])


def _write(
    picture: Picture,
    text: str,
    at: tuple[int, int],
    size: float,
    colour: _Bgr = _INK,
    is_centred: bool = True,
) -> None:
    (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    origin = (at[0] - is_centred * width // 2, at[1])
    cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
