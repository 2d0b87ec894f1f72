"""Two pictures that play side by side: a hand does not tag, and a circle does."""

from appliance.display import palette
from appliance.display.easing import smooth, swell
from appliance.display.sketch import Sketch

_SECONDS = 4.5
_RADIUS = 0.3
_TOUCH = 1.7  # seconds into the loop


def draw_demonstration(sketch: Sketch, t: float) -> None:
    """It leaves the middle of the stage free."""
    t %= _SECONDS
    for at, words, mark, colour, draw in (
        (-2.1, "Not hands", "cross", palette.PINK, _draw_reach),
        (2.1, "Circles tag!", "tick", palette.MINT, _draw_touch),
    ):
        panel = sketch.part(at)
        panel.stamp("frame", 0, 2.3, colour, 0.75, halo=0)
        panel.stamp(words, -0.78j, 0.23, palette.WHITE)
        panel.stamp(mark, 0.72j, 0.42 + 0.12 * swell(t, _TOUCH, _SECONDS, 0.4), colour)
        draw(panel.part(-0.03j), t)


def _draw_reach(sketch: Sketch, t: float) -> None:
    hand = -0.08 + 0.26 * swell(t, 0.5, _SECONDS - 0.6, 1.2)
    _draw_player(sketch, -0.62, 1.0)
    _draw_player(sketch, 0.68, 0.0)
    sketch.line((-0.4, hand - 0.1), 0.12, palette.WHITE)
    sketch.stamp("hand", hand, 0.62, palette.WHITE, halo=0)


def _draw_touch(sketch: Sketch, t: float) -> None:
    sketch = sketch.part(opacity=swell(t, 0, _SECONDS, 0.35))
    closeness = smooth((t - 0.5) / (_TOUCH - 0.5)) - smooth((t - 2.7) / 1.2)
    tagged = smooth((t - _TOUCH) / 0.3)
    _draw_player(sketch, -0.62 + 0.5 * closeness, 1 - tagged)
    _draw_player(sketch, -0.12 + 2 * _RADIUS, tagged)
    for side in (0.36j, -0.36j):
        opacity = swell(t, _TOUCH - 0.1, _TOUCH + 1.1, 0.3)
        sketch.stamp("star", -0.12 + _RADIUS + side, 0.22, palette.GOLD, opacity)


def _draw_player(sketch: Sketch, at: complex, tagger: float) -> None:
    sketch.runner(at, _RADIUS, smooth(2 - 2 * tagger))
    sketch.stamp("person", at, 0.36, palette.WHITE, 1 - tagger, halo=0)
    sketch.tagger(at, _RADIUS * tagger, smooth(3 * tagger))
    sketch.silhouette("person", at, 0.36, tagger)
