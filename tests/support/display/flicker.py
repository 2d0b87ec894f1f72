"""Scenes at their worst, in the middle of a 1080p picture of the reference field."""

import random
from typing import get_args

import numpy as np

from appliance.display.gl.flash_guard import FlashGuard
from appliance.display.gl.projection import from_above
from appliance.display.gl.renderer import fill
from appliance.display.screen import grab
from appliance.model.scene import Moment, MomentKind, PauseCause, Phase, Power, PowerUp, Role, Scene
from appliance.site.schema import REFERENCE_SITE
from tests.support.display.flashes import Flashes, new_edge
from tests.support.display.states import circle
from tests.support.display.studio import play

SIZE, PIXELS_A_METRE = (408, 304), 1080 / 6.3
PICTURES = [from_above(REFERENCE_SITE.field, (-756, -388, 1920, 1080))]  # the window has its middle


def _alternating(first, second):
    """`ticks` is how long each lasts. At 1, every scene differs from the last."""
    return lambda ticks, seed: lambda t: Scene(t, **(first, second)[round(20 * t) // ticks % 2])


def _one(**looks):
    return {"circles": (circle(1, 3.5, 3.0, **looks),)}


def _pair(first, second):
    return {"circles": (circle(1, 3.0, 3.0, first), circle(2, 4.0, 3.0, second))}


def _chaos(ticks, seed):
    def scene(t):
        draw = random.Random(f"{seed} {round(20 * t) // ticks}")

        def place():
            return draw.uniform(2.7, 4.3), draw.uniform(2.4, 3.6)

        def player(number):
            looks = {
                name: draw.choice((0, 1)) for name in ("protection", "shield", "glow", "streak")
            }
            looks |= {"radius": draw.uniform(0.2, 0.9), "measured": draw.random() < 0.7}
            velocity = complex(draw.gauss(0, 2), draw.gauss(0, 2))
            return circle(number, *place(), draw.choice(get_args(Role)), velocity, **looks)

        return Scene(
            t,
            tuple(map(player, draw.sample(range(5), draw.randrange(4)))),
            place(),
            draw.choice(get_args(Phase)[:-1]),
            draw.choice(("classic", "freeze")),
            draw.uniform(0, 9),
            draw.choice(get_args(PauseCause)),
            ((draw.randrange(5), draw.randrange(5)),),
            (PowerUp(draw.choice(get_args(Power)), *place()),),
            (Moment(t, draw.choice(get_args(MomentKind)), *place()),),
            draw.random(),
        )

    return scene


FLICKERS = {
    "roles": _alternating(_pair("tagger", "runner"), _pair("frozen", "tagger")),
    "presence": _alternating(_one(role="tagger"), {}),
    "sight": _alternating(_one(role="tagger"), _one(role="tagger", measured=False)),
    "places": _alternating(
        {"circles": (circle(1, 3.1, 3, "tagger"),)}, {"circles": (circle(1, 3.9, 3, "tagger"),)}
    ),
    "radii": _alternating(_one(radius=0.2), _one(radius=0.9, protection=1.0)),
    "suns": _alternating(_one(role="tagger", radius=0.2), _one(role="tagger", radius=0.9)),
    "phases": _alternating({"phase": "paused"}, {"phase": "closed"}),
    "everything": _chaos,
}


def watch(window, script, seconds, is_guarded=True, rate=60):
    flashes = Flashes(PIXELS_A_METRE)
    times = np.arange(round(seconds * rate)) / rate
    for now in play(window, script, times, None, is_guarded, PICTURES):
        flashes.add(grab(window), now)
    return flashes


def strobe(window, side, ground, hertz, is_guarded):
    """A white square blinks on grey. Gives its flashes, the guard's worst edge and its light."""
    window.switch_to()
    guard, flashes = FlashGuard(SIZE, PICTURES), Flashes(PIXELS_A_METRE)
    edge, light, pixels = 0, 0, round(side * PIXELS_A_METRE)
    for frame in range(80):
        fill((0, 0, *SIZE), (ground,) * 3)
        if frame * hertz // 30 % 2:
            fill(((SIZE[0] - pixels) // 2, (SIZE[1] - pixels) // 2, pixels, pixels), (1, 1, 1))
        wanted = grab(window)
        if is_guarded:
            guard.limit(frame / 60)
        flashes.add(shown := grab(window), frame / 60)
        edge = max(edge, 0 if frame % 8 or not is_guarded else new_edge(wanted, shown))
        light += int(shown.sum())
    return flashes, edge, light
