"""From the engine's scenes to a sketch of the floor, at any instant."""

import math

from appliance.display.floor.announcer import Announcer
from appliance.display.floor.border import draw_border
from appliance.display.floor.bursts import Bursts
from appliance.display.floor.draw_list import Sketch
from appliance.display.floor.easing import Fades, approach
from appliance.display.floor.motion import STALE_SECONDS, Motion
from appliance.display.floor.pickups import draw_power_up, draw_spark
from appliance.display.floor.players import Players
from appliance.display.floor.stage import find_stage
from appliance.model.scene import Point, PowerUp, Scene
from appliance.site.schema import Site

_CALM_BRIGHTNESS = 0.8
_RESTING_OPACITY = 0.65  # of circles, while a sign matters more
_NOTHING = Scene(-math.inf)


class Floor:
    def __init__(self, site: Site) -> None:
        self.site, self._is_calm = site, site.display.calm
        self._middle, self._axis = find_stage(site)
        self._upright = self._axis / abs(self._axis)
        self._motion, self._players = Motion(site.display.delay), Players(self._is_calm)
        self._bursts = Bursts(self._is_calm, self._middle, self._upright)
        self._scene, self._drawn_at = _NOTHING, -math.inf
        self._announcer = Announcer(self._is_calm)
        self._pickups: Fades[PowerUp | Point] = Fades(0.35)
        self._pace = self._fuse = self._circles_opacity = 0.0

    def show(self, scene: Scene) -> None:
        self._scene = scene
        self._motion.show(scene)
        self._bursts.show(scene)
        self._announcer.show(scene)

    def sketch(self, now: float, brightness: float = 1.0, has_signs: bool = True) -> Sketch:
        """Without signs there are only circles and the border, to leave room for other words."""
        elapsed, self._drawn_at = now - self._drawn_at, now
        is_told = has_signs and now - self._scene.t < STALE_SECONDS
        scene = self._scene if is_told else _NOTHING
        sketch = Sketch(opacity=brightness * (_CALM_BRIGHTNESS if self._is_calm else 1.0))
        lively = 0.0 if self._is_calm else now
        self._draw_border(sketch, scene, lively, elapsed)
        stage = sketch.part(self._middle, self._axis)
        self._announcer.draw(stage, scene if is_told else None, now, elapsed)
        self._draw_pickups(sketch, scene, lively, elapsed)
        self._bursts.draw(sketch.part(opacity=has_signs), now)
        opacity = 1.0 if scene.phase in ("idle", "playing") else _RESTING_OPACITY
        self._circles_opacity += approach(elapsed, 0.2) * (opacity - self._circles_opacity)
        players = sketch.part(opacity=self._circles_opacity)
        self._players.draw(players, self._motion.sprites(now), scene.arrows, now, elapsed)
        return sketch

    def _draw_border(self, sketch: Sketch, scene: Scene, t: float, elapsed: float) -> None:
        is_timed = scene.seconds_left is not None and scene.phase in ("playing", "paused")
        pace = 0.0 if self._is_calm or scene.phase != "playing" else scene.pace
        drift = approach(elapsed, 0.4)
        self._pace += drift * (pace - self._pace)
        self._fuse += drift * (is_timed * self._announcer.share_left("playing") - self._fuse)
        draw_border(sketch, self.site.field, self._pace, self._fuse, t)

    def _draw_pickups(self, sketch: Sketch, scene: Scene, t: float, elapsed: float) -> None:
        present = [*scene.power_ups, scene.spark]
        for pickup, opacity in self._pickups.toward(present, elapsed):
            axis = self._upright * (0.6 + 0.4 * opacity)
            if isinstance(pickup, PowerUp):
                at = complex(pickup.x, pickup.y)
                draw_power_up(sketch.part(at, axis, opacity), pickup.kind, t)
            else:
                draw_spark(sketch.part(complex(*pickup), axis, opacity), t)
