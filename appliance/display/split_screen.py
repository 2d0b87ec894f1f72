"""The projected floor beside what the sensors see."""

import cv2
import numpy as np
import pyglet

from appliance.display.fault_notice import FaultNotice
from appliance.display.gl.flash_guard import FlashGuard
from appliance.display.gl.projection import from_above
from appliance.display.painter import Painter
from appliance.display.sensor_picture import MARGIN, sensor_picture, write
from appliance.faults.table import Fault
from appliance.model.scene import Scene, SensorView
from appliance.site.schema import Site

_PANEL, _CAPTION_HEIGHT = (640, 560), 40
SIZE = (2 * _PANEL[0], _PANEL[1] + _CAPTION_HEIGHT)
_SOURCES = {"simulation": " (simulated)", "recording": " (recorded)", "camera": ""}


class SplitScreen:
    def __init__(self, site: Site, source: str) -> None:
        self._site = site
        # With no delay both sides show the same instant, and with no projectors the whole field.
        undelayed = site.display.model_copy(update={"delay": 0.0})
        self._painter = Painter(site.model_copy(update={"display": undelayed, "projectors": ()}))
        self._floor = [from_above(site.field, (0, _CAPTION_HEIGHT, *_PANEL), MARGIN)]
        self._guard = FlashGuard(_PANEL, self._floor)  # its panel is at the bottom left
        self._scene = Scene(0.0)
        self._notice = FaultNotice(self._painter.renderer)
        self._fault: Fault | None = Fault(
            "starting"
        )  # a first demo compiles before its first scene
        self._backdrop = np.zeros((SIZE[1], SIZE[0], 3), np.uint8)
        for left, caption in (
            (44, "The projected floor"),
            (44 + _PANEL[0], f"What the sensors see{_SOURCES[source]}"),
        ):
            write(self._backdrop, caption, (left, 30), (225, 225, 225), scale=0.7)
        self._texture = pyglet.image.Texture.create(*SIZE)
        self._upload()

    def show_scene(self, scene: Scene) -> None:
        self._scene, self._fault = scene, None
        self._painter.show(scene)

    def show_view(self, view: SensorView) -> None:
        picture = sensor_picture(self._site, view, self._scene, _PANEL)
        self._backdrop[_CAPTION_HEIGHT:, _PANEL[0] :] = picture
        self._upload()

    def draw(self, now: float) -> None:
        self.draw_still(now)
        self._notice.step(self._fault, now)
        self._notice.draw(self._floor[0], SIZE[1], self._site.display.language)
        self._guard.limit(now)

    def draw_still(self, now: float) -> None:
        """A picture by itself cannot flash, so it needs no limit."""
        pyglet.gl.glViewport(0, 0, *SIZE)
        pyglet.gl.glDisable(pyglet.gl.GL_BLEND)
        self._texture.blit(0, 0)
        self._painter.draw(now, self._floor, SIZE[1])

    def draw_floor_alone(self, now: float) -> None:
        floor = from_above(self._site.field, (0, 0, *SIZE))
        self._painter.draw(now, [floor], SIZE[1])

    def _upload(self) -> None:
        pixels = cv2.cvtColor(cv2.flip(self._backdrop, 0), cv2.COLOR_BGR2RGBA)
        self._texture.blit_into(pyglet.image.ImageData(*SIZE, "RGBA", pixels.tobytes()), 0, 0, 0)
