"""What the sensors see, as a picture: the height map, with the players that were found in it."""

import cv2
import numpy as np

from appliance.display.gl.projection import from_above
from appliance.model.scene import Scene, SensorView
from appliance.site.schema import Site
from native.arrays import Picture

MARGIN = 0.55

_TALLEST = 2.0
_FLOOR, _LINES, _RUNNER, _TAGGER = (30, 22, 18), (110, 95, 85), (255, 190, 110), (40, 150, 255)


def _palette() -> Picture:
    shades = np.minimum(40 + np.arange(256) * SensorView.HEIGHT_STEP / _TALLEST * 215, 255)
    colours = cv2.applyColorMap(shades.astype(np.uint8)[:, None], cv2.COLORMAP_VIRIDIS)
    palette = np.array(colours, np.uint8)
    palette[0] = _FLOOR
    return palette


_PALETTE = _palette()


def sensor_picture(site: Site, view: SensorView, scene: Scene, size: tuple[int, int]) -> Picture:
    width, height = size
    to_pixels = np.array([[width / 2, 0, width / 2], [0, -height / 2, height / 2]])
    to_pixels = to_pixels @ from_above(site.field, (0, 0, *size), MARGIN).homography

    def pixel(x: float, y: float) -> list[int]:
        return [round(value) for value in to_pixels @ (x, y, 1)]

    cells = np.frombuffer(view.heights, np.uint8).reshape(-1, view.columns)
    closed = cv2.morphologyEx(cells, cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
    left, bottom = view.origin
    to_floor = np.array([[view.cell, 0, left], [0, view.cell, bottom], [0, 0, 1]])
    enlarged = cv2.warpAffine(closed, to_pixels @ to_floor, size, flags=cv2.INTER_NEAREST)
    picture = np.asarray(cv2.applyColorMap(enlarged, _PALETTE), np.uint8)

    cv2.rectangle(picture, pixel(0, 0), pixel(*site.field.size), _LINES)
    for sensor in site.sensors:
        cv2.drawMarker(picture, pixel(*sensor.position[:2]), _LINES, cv2.MARKER_CROSS, 11)
    for circle in scene.circles:
        colour = _TAGGER if circle.role == "tagger" else _RUNNER
        x, y = pixel(circle.x, circle.y)
        ring = round(0.17 * to_pixels[0, 0])
        cv2.circle(picture, (x, y), ring, colour, 2 if circle.measured else 1, cv2.LINE_AA)
        write(picture, str(circle.id), (x + ring, y - ring), colour)
    return picture


def write(
    picture: Picture, text: str, at: tuple[int, int], colour: tuple[int, ...], scale: float = 0.55
) -> None:
    cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, 1, cv2.LINE_AA)
