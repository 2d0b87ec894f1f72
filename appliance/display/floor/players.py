"""How players look: who they are, their role, their protection, and what they have earned."""

import cmath
import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from appliance.display.floor import palette
from appliance.display.floor.draw_list import DrawList, Layer
from appliance.display.floor.easing import Fades, approach, smooth, swell
from appliance.display.floor.looks import PICTURES, colour_of
from appliance.display.floor.motion import Sprite
from appliance.model.scene import LOOKS, TEAMS, Scene, group_name
from appliance.site.schema import Site

_SUN_TURN = math.tau / 12 / 1.6  # radians a second: a point passes every 1.6 s
_RING, _OUTLINE, _BADGE = 0.11, 0.035, 0.27  # metres, on an uncrowded field
_CORE = 0.74  # of a sun
_PACK = 0.9  # metres between taggers
_SWING = 2.0  # radians a second, at which a badge moves round its circle
_HELPER_RADIUS = 0.24
_PARTICLES_A_SECOND = 8.0
_MOST_STREAKS = 2  # beyond this many they share the particles, or a full field would be all glitter
_PARTICLE_SECONDS = 1.1


class _Particle(NamedTuple):
    born: float
    place: complex
    colour: palette.Colour


class PlayerPainter:
    def __init__(self, site: Site, upright: complex) -> None:
        self._is_calm, self._upright, self._size = site.display.calm, upright, site.field.size
        middles = [sum(complex(*at) for at in one.corners) / 4 for one in site.projectors]
        self._lenses = middles or [complex(*self._size) / 2]
        self._arrows: Fades[tuple[int, int]] = Fades(0.4)
        self._particles: list[_Particle] = []
        self._random = random.Random(0)

    def draw(
        self,
        draw_list: DrawList,
        sprites: Sequence[Sprite],
        scene: Scene,
        now: float,
        elapsed: float,
    ) -> None:
        angle = 0.0 if self._is_calm else -now * _SUN_TURN % math.tau
        by_id = {sprite.id: sprite for sprite in sprites}
        suns = [sprite for sprite in sprites if sprite.tagger > 0.5]
        for sprite in sprites:
            self._turn_badge(sprite, elapsed)
            is_following = any(_leads(other, sprite) for other in suns)
            sprite.following += approach(elapsed, 0.15 if is_following else 0.6) * (
                is_following - sprite.following
            )
            part = draw_list.part(sprite.place, opacity=sprite.opacity, layer=Layer.RUNNERS)
            if sprite.helps is not None:
                _draw_helper(part, sprite, by_id.get(sprite.helps))
            elif sprite.waits_with is not None:
                self._draw_waiting(part, sprite, sprite.waits_with)
            else:
                _draw_runner(
                    part.part(opacity=smooth(6 * (1 - sprite.tagger)) * (1 - sprite.frozen)), sprite
                )
                if sprite.tagger > 0.01:
                    _draw_tagger(part, sprite, angle)
                if sprite.frozen > 0.01:
                    _draw_frozen(part.part(opacity=sprite.frozen), sprite)
                self._draw_badge(part, sprite)
        for (tagger, runner), opacity in self._arrows.toward(scene.arrows, elapsed):
            if tagger in by_id and runner in by_id:
                _draw_arrow(draw_list.part(opacity=opacity), by_id[tagger], by_id[runner])
        if not self._is_calm:
            self._shed_particles(sprites, now, min(elapsed, 0.1))
            for born, place, colour in self._particles:
                life = (now - born) / _PARTICLE_SECONDS
                height = 0.2 * swell(life, 0, 1, 0.3)
                draw_list.part(layer=Layer.SIGNS).icon("sparkle", place, height, colour)

    def _turn_badge(self, sprite: Sprite, elapsed: float) -> None:
        """Toward the nearest projector, since the child's own shadow falls on the other side."""
        lit_side = min((lens - sprite.place for lens in self._lenses), key=abs) or 1
        turn = cmath.phase(lit_side / sprite.badge) if sprite.badge else 0.0
        most = _SWING * min(elapsed, 1.0) * (sprite.stillness < 0.01) * min(abs(lit_side), 1.0)
        side = sprite.badge or lit_side / abs(lit_side)
        sprite.badge = side * cmath.rect(1, min(max(turn, -most), most))

    def _badge(self, draw_list: DrawList, sprite: Sprite) -> DrawList:
        """Beside the feet, since the middle of a circle is projected on the child's head."""
        radius = _BADGE * math.sqrt(sprite.scale)
        clear = max(0.14, _CORE * sprite.radius * sprite.tagger - 0.02)
        at = sprite.badge * max(clear + radius, sprite.radius - 0.6 * radius)
        layer = Layer.STILL_BADGES if sprite.stillness > 0.01 else Layer.BADGES
        return draw_list.part(at, self._upright * radius, layer=layer)

    def _draw_badge(self, draw_list: DrawList, sprite: Sprite) -> None:
        badge = self._badge(draw_list, sprite)
        badge.disc(0, 1.0, colour_of(sprite.look, sprite.team))
        badge.icon(PICTURES[sprite.look % LOOKS], 0, 1.56, _toned(palette.WHITE, sprite, 0))

    def _draw_waiting(self, draw_list: DrawList, sprite: Sprite, group: int) -> None:
        """No circle, but their group's letter and the shortest way off the field."""
        badge = self._badge(draw_list, sprite)
        badge.disc(0, 1.0, colour_of(sprite.look))
        badge.text(group_name(group), 0, 1.15, _toned(palette.WHITE, sprite, 0), room=1.4, edge=0)
        width, depth = self._size
        ways = {-1: sprite.x, 1: width - sprite.x, -1j: sprite.y, 1j: depth - sprite.y}
        way = min(ways, key=ways.__getitem__)
        opacity = smooth(ways[way] / 0.3 - 1)
        colour = palette.mixed(colour_of(sprite.look), palette.WHITE, sprite.stillness)
        draw_list.icon("arrow", 0.55 * way, 0.4, colour, opacity, cmath.phase(way))

    def _shed_particles(self, sprites: Sequence[Sprite], now: float, elapsed: float) -> None:
        self._particles = [one for one in self._particles if now - one.born < _PARTICLE_SECONDS]
        crowding = max(sum(sprite.streak for sprite in sprites) / _MOST_STREAKS, 1.0)
        for sprite in sprites:
            if self._random.random() < _PARTICLES_A_SECOND * elapsed * sprite.streak / crowding:
                outward = cmath.rect(sprite.radius + 0.12, self._random.uniform(0, math.tau))
                colour = self._random.choice(palette.FESTIVE)
                self._particles.append(_Particle(now, sprite.place + outward, colour))


def _toned(colour: palette.Colour, sprite: Sprite, steps: float) -> palette.Colour:
    """At its brightest only while its owner stands, since it would flash as it moved."""
    return palette.mixed(palette.toned(colour, steps), colour, sprite.stillness)


def _draw_runner(draw_list: DrawList, sprite: Sprite) -> None:
    """While they cannot be tagged it is a ring, which fills as their protection runs out."""
    radius, colour = sprite.radius, colour_of(sprite.look, sprite.team)
    safety, width = max(sprite.protection, sprite.shield), _RING * sprite.scale
    filled = radius - smooth(safety * 12) * (width + 0.02 + safety * (radius - width - 0.1))
    is_hexagon = sprite.team == TEAMS[1]  # so that teams differ by shape too
    draw_list.disc(0, filled, colour, 1.0, sprite.glow * (filled > radius - 0.01), is_hexagon)
    draw_list.arc(0, radius - width / 2, width, colour, safety > 0.001)
    if sprite.stillness:
        bright, outline = draw_list.part(layer=Layer.BRIGHT), _OUTLINE * (1 + sprite.glow)
        bright.arc(0, radius - _OUTLINE + outline / 2, outline, palette.WHITE, sprite.stillness)
        bright.arc(0, filled, _OUTLINE, palette.WHITE, sprite.stillness * smooth(safety * 12))
    for side in (-1, 1j, -1j) * (sprite.shield > 0.001):
        out, colour = side * sprite.badge, _toned(palette.MINT, sprite, 1)
        at, height = out * (radius + 0.08), 0.34 * sprite.scale * smooth(sprite.shield * 12)
        draw_list.icon("shield", at, height, colour, angle=cmath.phase(out / 1j))


def _leads(sun: Sprite, other: Sprite) -> bool:
    """Of taggers who run in a pack, one keeps the bright core, or each would be another flash."""
    return sun.id < other.id and abs(sun.place - other.place) < _PACK


def _draw_tagger(draw_list: DrawList, sprite: Sprite, angle: float) -> None:
    """Only its plain core is bright. That is smaller while the tagger cannot tag."""
    radius = sprite.radius * sprite.tagger**0.7  # from the middle, since a fade would be muddy
    draw_list.part(layer=Layer.TAGGERS).sun(0, radius, palette.FLAME, 1.0, angle)
    core = _CORE * radius * (1 - 0.35 * sprite.waiting) * (1 - sprite.following)
    draw_list.part(layer=Layer.BRIGHT).disc(sprite.lag, core, palette.GOLD)


def _draw_frozen(draw_list: DrawList, sprite: Sprite) -> None:
    ice = draw_list.part(layer=Layer.BRIGHT if sprite.stillness > 0.01 else Layer.RUNNERS)
    ice.disc(0, sprite.radius, _toned(palette.ICE, sprite, 1), hexagon=sprite.frozen)
    ice.icon("snowflake", 0, 1.9 * sprite.radius, palette.PLAYERS[0])


def _draw_helper(draw_list: DrawList, helper: Sprite, child: Sprite | None) -> None:
    """Joined to the child's circle, in its colour."""
    colour = colour_of(helper.look, child.team if child else None)
    draw_list.disc(0, _HELPER_RADIUS, colour)
    if child:
        draw_list.line((0, child.place - helper.place), 0.16, colour, child.opacity)


def _draw_arrow(draw_list: DrawList, tagger: Sprite, runner: Sprite) -> None:
    """The arrow stays by the tagger. A mark on the runner would show them up."""
    distance, angle = cmath.polar(runner.place - tagger.place)
    opacity = smooth((distance - tagger.radius - runner.radius - 0.6) / 0.5) * tagger.opacity
    length = 0.7 * tagger.scale
    at = tagger.place + cmath.rect(tagger.radius + 0.15 + 0.5 * length, angle)
    draw_list.icon(
        "pointer",
        at,
        length,
        palette.mixed(palette.FLAME, palette.GOLD, min(tagger.stillness, runner.stillness)),
        opacity,
        angle,
    )
