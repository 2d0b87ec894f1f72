"""The mark of a moment: confetti where it happened, and a word on free floor beside it."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

from appliance.display.floor import palette
from appliance.display.floor.draw_list import DrawList
from appliance.display.floor.easing import HOLD_SECONDS, smooth
from appliance.display.floor.motion import Sprite
from appliance.display.languages import N_
from appliance.model.scene import Moment, MomentKind, Scene
from appliance.site.schema import Site

_SECONDS = 1.0
_APART = 1.0  # metres; nearer than this, a burst must not follow another at once
_LOOKS: dict[MomentKind, tuple[palette.Colour, float, str, str]] = {
    "tag": (palette.GOLD, 0.7, "star", N_("Tag!")),  # colour, reach, confetti and word
    "rescue": (palette.MINT, 0.7, "heart", N_("Free!")),
    "power_up": (palette.VIOLET, 0.6, "sparkle", ""),
    "spark": (palette.GOLD, 0.8, "star", ""),
    "point": (palette.GOLD, 0.4, "sparkle", ""),
    "goal": (palette.GOLD, 0.8, "star", N_("Goal!")),
    "cheer": (palette.GOLD, 0.9, "star", N_("Hooray!")),
}
WORD_SIZE = 1.1 + 0.3j  # the room that a word has, on an uncrowded field
WORD_REACH = 1.3  # the farthest that its middle lies from the moment
BODY = 0.22  # metres from a head to where its body no longer hides the floor
_SPOTS = [
    cmath.rect(far, math.tau * step / 12) for far in (0.7, 1.0, WORD_REACH) for step in range(12)
]
_FORESIGHT = (0.0, 0.2, 0.4, 0.6)  # seconds for which a word's spot should stay free
_GIVING_WAY = 0.2  # metres, over which a word fades before a body that comes near


@dataclass
class _Burst:
    moment: Moment
    scale: float
    word_at: complex | None = None  # from the moment, upright
    word_opacity: float = 1.0

    @property
    def place(self) -> complex:
        return complex(self.moment.x, self.moment.y)


class Bursts:
    def __init__(self, site: Site, upright: complex) -> None:
        self._site, self._upright = site, upright
        self._bursts: list[_Burst] = []

    def show(self, scene: Scene) -> None:
        self._bursts = [one for one in self._bursts if scene.t - one.moment.t < _SECONDS]
        for new in scene.moments:
            if not any(
                abs(new.t - old.moment.t) < HOLD_SECONDS
                and abs(complex(new.x, new.y) - old.place) < _APART
                and (new.kind != "tag" or old.moment.kind == "tag")
                for old in self._bursts
            ):
                burst = _Burst(new, scene.scale)
                burst.word_at = self._free_spot(burst, scene) if _LOOKS[new.kind][3] else None
                self._bursts.append(burst)

    def draw(self, draw_list: DrawList, sprites: Sequence[Sprite], now: float) -> None:
        for burst in self._bursts:
            if burst.word_at is not None:
                gap = min(
                    (self._gap(burst, burst.word_at, one.place) for one in sprites), default=9
                )
                burst.word_opacity = min(
                    burst.word_opacity, smooth((gap - BODY) / _GIVING_WAY + 0.5)
                )
            life = (now - burst.moment.t) / _SECONDS
            _draw_burst(draw_list.part(burst.place, self._upright), burst, life, self._site)

    def _free_spot(self, burst: _Burst, scene: Scene) -> complex | None:
        """The nearest that is lit, has no other word, and that nobody is about to cross."""
        everyone = (*scene.circles, *scene.bystanders)
        paths = [
            complex(one.x, one.y) + complex(one.vx, one.vy) * (ahead + self._site.display.delay)
            for one in everyone
            if abs(complex(one.x, one.y) - burst.place) < 4
            for ahead in _FORESIGHT
        ]
        scores = {}
        for spot in filter(lambda spot: self._has_room(burst, spot), _SPOTS):
            gap = min((self._gap(burst, spot, place) for place in paths), default=math.inf)
            if gap > BODY:
                scores[spot] = min(gap, 0.55) - 0.25 * abs(spot)
        return max(scores, key=scores.__getitem__, default=None)

    def _has_room(self, burst: _Burst, spot: complex) -> bool:
        half = WORD_SIZE * burst.scale / 2
        for corner in (half, -half, half.conjugate(), -half.conjugate()):
            at = burst.place + (spot + corner) * self._upright
            lights = [one.lights(at.real, at.imag, 0.0) for one in self._site.projectors]
            if not self._site.field.contains(at.real, at.imag, -0.05) or (
                lights and not any(lights)
            ):
                return False
        offsets = (
            (other.place - burst.place) / self._upright + other.word_at - spot
            for other in self._bursts
            if other.word_at is not None
        )
        return all(
            abs(one.real) > 1.1 * WORD_SIZE.real or abs(one.imag) > 1.6 * WORD_SIZE.imag
            for one in offsets
        )

    def _gap(self, burst: _Burst, spot: complex, place: complex) -> float:
        """From a place on the floor to the room of a word at that spot."""
        offset, half = (place - burst.place) / self._upright - spot, WORD_SIZE * burst.scale / 2
        return math.hypot(
            max(abs(offset.real) - half.real, 0), max(abs(offset.imag) - half.imag, 0)
        )


def _draw_burst(draw_list: DrawList, burst: _Burst, life: float, site: Site) -> None:
    """`life` runs from 0 to 1. Nothing travels, since a wave would flash all that it crossed."""
    colour, reach, confetti, word = _LOOKS[burst.moment.kind]
    is_calm, scale = site.display.calm, burst.scale
    size = smooth(life / (0.4 if is_calm else 0.15)) * smooth((1 - life) / 0.3)
    if size <= 0:
        return
    for step in range(6):
        at = cmath.rect(scale * reach, math.tau * (step + 0.5) / 6)
        if burst.word_at is None or abs(at - burst.word_at) > 0.55 * scale * WORD_SIZE.real:
            draw_list.icon(confetti, at, 0.26 * scale * size, colour)
    if burst.word_at is not None:
        room, opacity = WORD_SIZE * scale, size * burst.word_opacity
        draw_list.words(word, burst.word_at, room.imag, opacity=opacity, room=room.real)
