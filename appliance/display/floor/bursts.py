"""The mark of a moment: a wave with stars on it, from where it happened."""

import cmath
import math

from appliance.display.floor import palette
from appliance.display.floor.draw_list import DrawList
from appliance.display.floor.easing import HOLD_SECONDS, smooth
from appliance.model.scene import Moment, MomentKind, Scene

_SECONDS = 1.0
_APART = 1.5  # metres; nearer than this, a burst must not follow another at once
_WORD_REACH, _GIVING_WAY_SECONDS = 3.0, 0.12
_LOOKS: dict[MomentKind, tuple[palette.Colour, float, str, str]] = {
    "tag": (palette.GOLD, 1.5, "star", "Tag!"),  # colour, reach, confetti and word
    "rescue": (palette.MINT, 1.3, "heart", "Free!"),
    "power_up": (palette.VIOLET, 1.0, "sparkle", ""),
    "spark": (palette.GOLD, 1.2, "star", ""),
}
_WORDED = {kind for kind, (*_, word) in _LOOKS.items() if word}


class Bursts:
    def __init__(self, is_calm: bool, middle: complex, upright: complex) -> None:
        """Words go toward the stage's middle, where they are sure to be lit."""
        self._is_calm, self._middle, self._upright = is_calm, middle, upright
        self._moments: list[Moment] = []

    def show(self, scene: Scene) -> None:
        self._moments = [one for one in self._moments if scene.t - one.t < _SECONDS]
        for new in scene.moments:
            if not any(
                abs(new.t - old.t) < HOLD_SECONDS
                and math.dist((new.x, new.y), (old.x, old.y)) < _APART
                and (new.kind != "tag" or old.kind == "tag")
                for old in self._moments
            ):
                self._moments.append(new)

    def draw(self, draw_list: DrawList, now: float) -> None:
        for moment in self._moments:
            place, life = complex(moment.x, moment.y), (now - moment.t) / _SECONDS
            inward = (self._middle - place) / self._upright
            inward = inward / abs(inward) if abs(inward) > 0.1 else 1j
            part, word = draw_list.part(place, self._upright), self._word_opacity(moment, now)
            _draw_burst(part, moment.kind, life, inward, word, self._is_calm)

    def _word_opacity(self, moment: Moment, now: float) -> float:
        """It gives way to a later word nearby, which would be printed over it."""
        ages = [
            now - one.t
            for one in self._moments
            if one.t > moment.t
            and one.kind in _WORDED
            and math.dist((one.x, one.y), (moment.x, moment.y)) < _WORD_REACH
        ]
        return 1 - smooth(max(ages, default=0.0) / _GIVING_WAY_SECONDS)


def _draw_burst(
    draw_list: DrawList,
    kind: MomentKind,
    life: float,
    inward: complex,
    word_opacity: float,
    is_calm: bool,
) -> None:
    """`life` runs from 0 to 1, and outside that nothing is drawn."""
    colour, reach, confetti, word = _LOOKS[kind]
    opacity = smooth(life / (0.4 if is_calm else 0.12)) * smooth((1 - life) / 0.5)
    if opacity <= 0:
        return
    radius = 0.9 if is_calm else 0.4 + (reach - 0.4) * (1 - (1 - life) ** 2.5)
    draw_list.arc(0, radius, 0.12 - 0.07 * life, colour, opacity)
    if word:
        at = inward * ((radius if is_calm else reach) + 0.3) + 0.65 * inward.real
        draw_list.glyph(word, at, 0.46, palette.WHITE, opacity * word_opacity)
    if not is_calm:
        draw_list.arc(0, radius - 0.08, 0.4, colour, 0.4 * opacity, softness=1)
        for step in range(10):
            at, tint = cmath.rect(radius + 0.1, math.tau * step / 10), palette.FESTIVE[step % 5]
            draw_list.glyph(confetti, at, 0.3 - 0.1 * life, tint, opacity, life - 0.5, halo=0)
