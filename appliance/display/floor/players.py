"""How players look: their role, their protection, and what they have earned."""

import cmath
import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from appliance.display.floor import palette
from appliance.display.floor.draw_list import DrawList
from appliance.display.floor.easing import Fades, smooth, swell
from appliance.display.floor.motion import Sprite

_SUN_TURN = math.tau / 12 / 1.6  # radians a second: a point passes every 1.6 s
_BAND = 0.09  # metres
_PARTICLES_A_SECOND = 10.0
_MOST_STREAKS = 4  # beyond this many they share the particles, or a full field would be all glitter
_PARTICLE_SECONDS = 1.1


class _Particle(NamedTuple):
    born: float
    place: complex
    velocity: complex
    colour: palette.Colour


class PlayerPainter:
    def __init__(self, is_calm: bool) -> None:
        self._is_calm = is_calm
        self._arrows: Fades[tuple[int, int]] = Fades(0.4)
        self._particles: list[_Particle] = []
        self._random = random.Random(0)

    def draw(
        self,
        draw_list: DrawList,
        sprites: Sequence[Sprite],
        arrows: Sequence[tuple[int, int]],
        now: float,
        elapsed: float,
    ) -> None:
        angle = 0.0 if self._is_calm else -now * _SUN_TURN % math.tau
        for sprite in sprites:
            _draw_player(draw_list.part(sprite.place, opacity=sprite.opacity), sprite, angle)
        by_id = {sprite.id: sprite for sprite in sprites}
        for (tagger, runner), opacity in self._arrows.toward(arrows, elapsed):
            if tagger in by_id and runner in by_id:
                _draw_arrow(draw_list.part(opacity=opacity), by_id[tagger], by_id[runner])
        if not self._is_calm:
            self._shed_particles(sprites, now, min(elapsed, 0.1))
            for born, place, velocity, colour in self._particles:
                life = (now - born) / _PARTICLE_SECONDS
                at, opacity = place + velocity * life, swell(life, 0, 1, 0.3)
                draw_list.glyph("sparkle", at, 0.24 - 0.12 * life, colour, opacity, life, halo=0)

    def _shed_particles(self, sprites: Sequence[Sprite], now: float, elapsed: float) -> None:
        self._particles = [one for one in self._particles if now - one.born < _PARTICLE_SECONDS]
        crowding = max(sum(sprite.streak for sprite in sprites) / _MOST_STREAKS, 1.0)
        for sprite in sprites:
            if self._random.random() < _PARTICLES_A_SECOND * elapsed * sprite.streak / crowding:
                outward = cmath.rect(1, self._random.uniform(0, math.tau))
                place = sprite.place + outward * (sprite.radius + 0.06)
                colour = self._random.choice(palette.FESTIVE)
                self._particles.append(_Particle(now, place, 0.3 * outward, colour))


def _draw_player(draw_list: DrawList, sprite: Sprite, angle: float) -> None:
    radius, wake = sprite.radius, sprite.wake
    as_runner = smooth(6 * (1 - sprite.tagger)) * (1 - sprite.frozen)
    draw_list.runner(0, radius, as_runner, sprite.glow, wake)
    # The sun grows from the middle, since orange faded over blue is mud.
    draw_list.tagger(0, radius * sprite.tagger**0.7, smooth(3 * sprite.tagger), angle)
    draw_list.glyph("snowflake", 0, 2.5 * radius, palette.ICE, sprite.frozen, halo=0.36)
    # Bands touch the rim: a dark gap between them would make two flashes of one.
    band = radius + _BAND / 2 - 0.01
    for share, colour in ((sprite.protection, palette.WHITE), (sprite.shield, palette.MINT)):
        draw_list.arc(0, band, _BAND, colour, smooth(share * 12), share / 0.97, wake=wake)
    for third in range(3 * (sprite.shield > 0.001)):
        out = cmath.rect(1, math.tau * (third / 3 + 0.25))
        turn, opacity = cmath.phase(out / 1j), smooth(sprite.shield * 12)
        draw_list.glyph("shield", out * (radius + 0.15), 0.32, palette.MINT, opacity, turn, halo=0)


def _draw_arrow(draw_list: DrawList, tagger: Sprite, runner: Sprite) -> None:
    """The arrow stays by the tagger. A mark on the runner would show them up."""
    distance, angle = cmath.polar(runner.place - tagger.place)
    opacity = smooth((distance - tagger.radius - runner.radius - 0.6) / 0.5) * tagger.opacity
    at = tagger.place + cmath.rect(1.24 * tagger.radius + 0.42, angle)
    draw_list.glyph("pointer", at, 0.85, palette.ORANGE, opacity, angle)
