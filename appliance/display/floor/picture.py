"""From the engine's scenes to a draw list of the floor, at any instant."""

import cmath
import math
from itertools import pairwise

import cv2
import numpy as np

from appliance.display.floor import palette
from appliance.display.floor.announcer import Announcer
from appliance.display.floor.bursts import Bursts
from appliance.display.floor.draw_list import DrawList, Layer
from appliance.display.floor.easing import Fades, approach
from appliance.display.floor.motion import STALE_SECONDS, Motion
from appliance.display.floor.players import PlayerPainter
from appliance.display.floor.shapes import ShapePainter, TilePainter
from appliance.model.scene import Area, Places, Point, Power, PowerUp, Scene
from appliance.site.schema import Site

_CALM_BRIGHTNESS = 0.8
_NOTHING = Scene(-math.inf)

_DASHES_A_SECOND = 1.2

_POWER_COLOURS: dict[Power, palette.Colour] = {
    "bigger": palette.LIME,
    "smaller": palette.PINK,
    "shield": palette.MINT,
}

WIDTH, HEIGHT = 7.0, 5.6  # what signs are laid out on, in metres at full size

_CELLS = 48  # along either side of that
_LARGEST_STAGE = 1.3


class FloorPicture:
    """Takes the engine's scenes, and makes the draw list for any instant."""

    def __init__(self, site: Site) -> None:
        self.site, self._is_calm = site, site.display.calm
        self._middle, self._axis = find_stage(site)
        self._upright = self._axis / abs(self._axis)
        self._motion, self._players = Motion(site.display.delay), PlayerPainter(site, self._upright)
        self._bursts = Bursts(site, self._upright)
        self._shapes, self._tiles = ShapePainter(site.display.delay, self._upright), TilePainter()
        self._scene, self._drawn_at = _NOTHING, -math.inf
        self._announcer = Announcer(self._is_calm)
        self._pickups: Fades[PowerUp | Point] = Fades(0.35)
        self._tint = self._pace = self._fuse = 0.0

    def restyle(self, site: Site) -> None:
        """Takes up staff's language or calm mode, while the floor stays lit."""
        if site.display.calm != self._is_calm:
            self._is_calm = self._announcer.is_calm = site.display.calm
            self._players, self._bursts = (
                PlayerPainter(site, self._upright),
                Bursts(site, self._upright),
            )
        self.site = site

    def show(self, scene: Scene) -> None:
        self._scene = scene
        self._motion.show(scene)
        self._bursts.show(scene)
        self._shapes.show(scene)
        self._announcer.show(scene)

    def move(self, places: Places) -> None:
        self._motion.move(places)

    def draw_list(self, now: float, brightness: float = 1.0, has_signs: bool = True) -> DrawList:
        """Without signs there are only circles and the border, to leave room for other words."""
        elapsed, self._drawn_at = now - self._drawn_at, now
        is_told = has_signs and now - self._scene.t < STALE_SECONDS
        scene = self._scene if is_told else _NOTHING
        brightness *= _CALM_BRIGHTNESS if self._is_calm else 1.0
        draw_list = DrawList(brightness=brightness, language=self.site.display.language)
        lively = 0.0 if self._is_calm else now
        self._fade_tint(now, elapsed)
        if has_signs and self._tint > 0.01:
            draw_list.ground = palette.mixed(palette.BLACK, self._shapes.ground, self._tint)
        # What stands still lies over the players, so that they do not make it flash as they pass.
        still = draw_list.part(layer=Layer.SIGNS)
        self._draw_border(still, scene, lively, elapsed)
        stage = still.part(self._middle, self._axis)
        self._announcer.draw(stage, scene if is_told else None, now, elapsed)
        self._draw_pickups(still, scene, lively, elapsed)
        sprites = self._motion.sprites(now)
        self._bursts.draw(still.part(opacity=has_signs), sprites, now)
        game = draw_list.part(opacity=self._tint * has_signs)
        self._tiles.draw(game, scene.tiles, elapsed)
        self._shapes.draw(game, sprites, now, elapsed)
        self._players.draw(draw_list.part(opacity=self._tint), sprites, scene, now, elapsed)
        return draw_list

    def _fade_tint(self, now: float, elapsed: float) -> None:
        scene = self._scene
        is_occupied = now - scene.t < STALE_SECONDS and bool(scene.circles or scene.bystanders)
        self._tint += approach(elapsed, 0.1 if is_occupied else 0.2) * (is_occupied - self._tint)

    def _draw_border(self, draw_list: DrawList, scene: Scene, t: float, elapsed: float) -> None:
        is_timed = scene.seconds_left is not None and scene.phase in ("playing", "paused")
        pace = 0.0 if self._is_calm or scene.phase != "playing" else scene.pace
        drift = approach(elapsed, 0.4)
        self._pace += drift * (pace - self._pace)
        self._fuse += drift * (is_timed * self._announcer.share_left("playing") - self._fuse)
        area = scene.area or self.site.field.area
        _draw_field_border(draw_list.part(complex(area.x, area.y)), area, self._pace, self._fuse, t)

    def _draw_pickups(self, draw_list: DrawList, scene: Scene, t: float, elapsed: float) -> None:
        present = [*scene.power_ups, scene.spark]
        for pickup, opacity in self._pickups.toward(present, elapsed):
            axis = self._upright * (0.6 + 0.4 * opacity) * self._scene.scale
            if isinstance(pickup, PowerUp):
                at = complex(pickup.x, pickup.y)
                _draw_power_up(draw_list.part(at, axis, opacity), pickup.kind, t)
            else:
                _draw_solo_target(draw_list.part(complex(*pickup), axis, opacity), t)


def _draw_field_border(
    draw_list: DrawList, area: Area, pace: float, time_left: float, t: float
) -> None:
    """`time_left` is a share of the round, and 0 outside one."""
    width, depth = area.width, area.depth
    fuse = time_left * 2 * (width + depth)
    for start, end in pairwise([0, depth * 1j, width + depth * 1j, width, 0]):
        burnt_to = start + (end - start) * min(max(fuse / abs(end - start), 0.0), 1.0)
        fuse -= abs(end - start)
        if burnt_to != end:
            draw_list.line((burnt_to, end), 0.07, palette.BLUE, 0.9)
        if burnt_to != start:
            draw_list.line((start, burnt_to), 0.11, palette.GOLD, min(time_left * 100, 1.0))
        draw_list.line((start, end), 0.16, palette.PINK, pace, run=t * _DASHES_A_SECOND)


def _draw_power_up(draw_list: DrawList, kind: Power, t: float) -> None:
    """Draws it in a square, so that nobody takes it for a player."""
    badge = draw_list.part(axis=cmath.rect(1, 0.1 * math.sin(2 * t)))
    badge.frame(0.7, 0.05, _POWER_COLOURS[kind], fill=0.28)
    badge.icon(kind, 0, 0.46, _POWER_COLOURS[kind])


def _draw_solo_target(draw_list: DrawList, t: float) -> None:
    draw_list.arc(0, 0.3, 0.6, palette.ORANGE, 0.3, softness=1)
    draw_list.icon("star", 0, 0.72 + 0.04 * math.sin(3 * t), palette.GOLD, angle=0.2 * math.sin(t))
    for step in range(5):
        at = cmath.rect(0.55, 0.5 * t + math.tau * step / 5)
        draw_list.icon("sparkle", at, 0.16, palette.GOLD)


def find_stage(site: Site) -> tuple[complex, complex]:
    """The stage is the lit area for signs. Returns its middle, and its unit step rightward."""
    sides = (HEIGHT, WIDTH) if site.display.turn % 180 else (WIDTH, HEIGHT)
    # In cells of the stage's own shape, so that the largest square is the answer.
    cell = np.array(sides) / _CELLS
    counts = np.round(site.field.size / cell).astype(int)
    lit = np.zeros(counts[::-1], np.uint8)
    for projector in site.projectors:
        cv2.fillConvexPoly(lit, np.round(projector.corners / cell - 0.5).astype(np.int32), 1)
    if not lit.any():
        lit[:] = 1
    room = cv2.distanceTransform(np.pad(lit, 1), cv2.DIST_C, 3)[1:-1, 1:-1]
    best = np.argwhere(room == room.max())[:, ::-1]
    middle = best.mean(axis=0)
    nearest = best[np.abs(best - middle).sum(axis=1).argmin()]
    x, y = ((middle if np.abs(nearest - middle).max() < 1 else nearest) + 0.5) * cell
    scale = min((2 * float(room.max()) - 1) / _CELLS, _LARGEST_STAGE)
    return complex(x, y), cmath.rect(scale, math.radians(site.display.turn))
