"""From the engine's scenes to a sketch of the floor, at any instant."""

import math
from dataclasses import replace

from appliance.display import palette
from appliance.display.border import draw_border
from appliance.display.bursts import Bursts
from appliance.display.easing import Fades, Steady, approach
from appliance.display.motion import STALE_SECONDS, Motion
from appliance.display.pickups import draw_power_up, draw_spark
from appliance.display.players import Players
from appliance.display.signs import (
    Sign,
    draw_clock,
    draw_number,
    draw_sign,
    middle_number,
    mode_title,
)
from appliance.display.sketch import Sketch
from appliance.display.stage import find_stage
from appliance.scene import Phase, Point, PowerUp, Scene
from appliance.site import Site

_CALM_BRIGHTNESS = 0.8
_RESTING_OPACITY = 0.65  # of circles, while a sign matters more
_GO_SECONDS, _MODE_SECONDS = 0.9, 2.5
_NOTHING = Scene(-math.inf)


class Floor:
    def __init__(self, site: Site) -> None:
        self.site, self._is_calm = site, site.display.calm
        self._middle, self._axis = find_stage(site)
        self._upright = self._axis / abs(self._axis)
        self._motion, self._players = Motion(site.display.delay), Players(self._is_calm)
        self._bursts = Bursts(self._is_calm, self._middle, self._upright)
        self._scene, self._drawn_at = _NOTHING, -math.inf
        self._sign: Steady[Sign | None] = Steady(None)
        self._signs: Fades[Sign] = Fades(0.4)
        self._numbers: Fades[int] = Fades(0.2)
        self._clocks: Fades[int] = Fades(0.2)
        self._banners: Fades[str] = Fades(0.3)
        self._pickups: Fades[PowerUp | Point] = Fades(0.35)
        self._banner, self._banner_until = "", -math.inf
        self._timers: dict[Phase, tuple[float, float]] = {}  # seconds left, and in all
        self._pace = self._fuse = self._circles_opacity = 0.0

    def show(self, scene: Scene) -> None:
        before, self._scene = self._scene, scene
        self._motion.show(scene)
        self._bursts.add(scene.moments)
        if scene.seconds_left is not None:
            left, whole = self._timers.get(scene.phase, (-1.0, 0.0))
            whole = scene.seconds_left if scene.seconds_left > left else whole
            self._timers[scene.phase] = scene.seconds_left, whole
        if before is not _NOTHING and scene.mode != before.mode:
            self._banner, self._banner_until = mode_title(scene.mode), scene.t + _MODE_SECONDS
        elif (before.phase, scene.phase) == ("countdown", "playing"):
            self._banner, self._banner_until = "Go!", scene.t + _GO_SECONDS

    def sketch(self, now: float, brightness: float = 1.0, has_signs: bool = True) -> Sketch:
        """Without signs there are only circles and the border, to leave room for other words."""
        elapsed, self._drawn_at = now - self._drawn_at, now
        scene = self._scene if now - self._scene.t < STALE_SECONDS else _NOTHING
        if not has_signs:
            scene = replace(_NOTHING, arrows=scene.arrows)
        sketch = Sketch(opacity=brightness * (_CALM_BRIGHTNESS if self._is_calm else 1.0))
        lively = 0.0 if self._is_calm else now
        self._draw_border(sketch, scene, lively, elapsed)
        self._draw_stage(sketch.part(self._middle, self._axis), scene, now, elapsed)
        self._draw_pickups(sketch, scene, lively, elapsed)
        self._bursts.draw(sketch.part(opacity=has_signs), now)
        opacity = 1.0 if scene.phase in ("idle", "playing") else _RESTING_OPACITY
        self._circles_opacity += approach(elapsed, 0.2) * (opacity - self._circles_opacity)
        players = sketch.part(opacity=self._circles_opacity)
        self._players.draw(players, self._motion.sprites(now), scene.arrows, now, elapsed)
        return sketch

    def _share_left(self, phase: Phase) -> float:
        left, whole = self._timers.get(phase, (0.0, 0.0))
        return left / whole if whole > 0 else 0.0

    def _draw_border(self, sketch: Sketch, scene: Scene, t: float, elapsed: float) -> None:
        is_timed = scene.seconds_left is not None and scene.phase in ("playing", "paused")
        pace = 0.0 if self._is_calm or scene.phase != "playing" else scene.pace
        drift = approach(elapsed, 0.4)
        self._pace += drift * (pace - self._pace)
        self._fuse += drift * (is_timed * self._share_left("playing") - self._fuse)
        draw_border(sketch, self.site.field, self._pace, self._fuse, t)

    def _draw_stage(self, stage: Sketch, scene: Scene, now: float, elapsed: float) -> None:
        is_idle, is_playing = scene.phase == "idle", scene.phase == "playing"
        wanted = Sign(scene.phase, scene.mode, scene.pause_cause, is_idle and bool(scene.circles))
        for sign, opacity in self._signs.toward([self._sign.follow(wanted, now)], elapsed):
            share = self._share_left(sign.phase)
            draw_sign(stage.part(opacity=opacity), sign, now, share, self._is_calm)

        number = middle_number(scene.phase, scene.seconds_left)
        for shown, opacity in self._numbers.toward([number], elapsed):
            draw_number(stage, shown, opacity)
        clock = math.ceil(scene.seconds_left) if is_playing and scene.seconds_left else None
        for shown, opacity in self._clocks.toward([clock], elapsed):
            draw_clock(stage, shown, opacity)

        is_named = scene is _NOTHING or is_idle or scene.phase == "countdown"
        banner = self._banner if now < self._banner_until and not is_named else None
        for words, opacity in self._banners.toward([banner], elapsed):
            at, height = (0, 1.2) if words == "Go!" else (-2.5j, 0.28)
            if is_playing and words != "Go!":
                at, height = 1.2j, 0.56
            stage.stamp(words, at, height, palette.GOLD, opacity)

    def _draw_pickups(self, sketch: Sketch, scene: Scene, t: float, elapsed: float) -> None:
        present = [*scene.power_ups, scene.spark]
        for pickup, opacity in self._pickups.toward(present, elapsed):
            axis = self._upright * (0.6 + 0.4 * opacity)
            if isinstance(pickup, PowerUp):
                at = complex(pickup.x, pickup.y)
                draw_power_up(sketch.part(at, axis, opacity), pickup.kind, t)
            else:
                draw_spark(sketch.part(complex(*pickup), axis, opacity), t)
