"""Things to step on: power-ups, and the spark."""

import cmath
import math

from appliance.display.floor import palette
from appliance.display.floor.draw_list import Sketch
from appliance.model.scene import Power

_COLOURS: dict[Power, palette.Colour] = {
    "bigger": palette.LIME,
    "smaller": palette.PINK,
    "shield": palette.MINT,
}


def draw_power_up(sketch: Sketch, kind: Power, t: float) -> None:
    """In a square, so that nobody takes it for a player."""
    badge = sketch.part(axis=cmath.rect(1, 0.1 * math.sin(2 * t)))
    badge.frame(0.8, 0.055, _COLOURS[kind], fill=0.28)
    badge.stamp(kind, 0, 0.52, _COLOURS[kind], halo=0)


def draw_spark(sketch: Sketch, t: float) -> None:
    sketch.arc(0, 0.3, 0.6, palette.ORANGE, 0.3, softness=1)
    sketch.stamp("star", 0, 0.72 + 0.04 * math.sin(3 * t), palette.GOLD, angle=0.2 * math.sin(t))
    for step in range(5):
        at = cmath.rect(0.55, 0.5 * t + math.tau * step / 5)
        sketch.stamp("sparkle", at, 0.16, palette.GOLD, halo=0)
