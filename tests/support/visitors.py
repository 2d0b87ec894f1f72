"""Groups who come, play and go, for as long as one likes. They replay a few filmed games."""

import itertools
import math
import random
from typing import NamedTuple

import numpy as np

from appliance.ipc.commands import Command
from appliance.model.headings import HeadingSample
from appliance.model.modes import MODES
from appliance.model.tracks import Track
from appliance.system.clock import TICK_SECONDS
from tests.support.worn import Game, filmed_tag

_RATE = round(1 / TICK_SECONDS)
_MISHAPS_A_SECOND = 0.1
_MISHAPS = {
    "coasts": 0.5,
    "is_lost": 1.0,
    "steps_out": 12.0,
    "stands": 40.0,
    "lies": 8.0,
}  # seconds
_MISHAP_WEIGHTS = (8, 8, 3, 2, 1)
_ORDERS = [Command("toggle"), Command("next"), None, *(Command("mode", name) for name in MODES)]


class Film(NamedTuple):
    motions: np.ndarray  # by tick and track: x, y, vx and vy, with the tracker's noise and swaps
    headings: np.ndarray  # by tick and sensor; NaN where the packet was lost


class Tick(NamedTuple):
    tracks: list
    headings: list
    order: Command | None = None

    def samples(self, t):
        return [
            HeadingSample(n, t, one) for n, one in enumerate(self.headings) if not math.isnan(one)
        ]


def film_of(players, seed, seconds):
    game = Game(filmed_tag(players, seed, seconds), seed, sensors=min(players, 8))
    headings = np.full((len(game.samples), min(players, 8)), np.nan)
    for tick, samples in enumerate(game.samples):
        for sensor, _, heading in samples:
            headings[tick, sensor] = heading
    return Film(np.concatenate((game.positions, game.velocities), axis=2), headings)


def visits(films, seed, gaps=(0, 5, 30, 120, 480)):
    """Ticks without end. Each visit is followed by an empty spell of one of `gaps` seconds."""
    rng, ids = random.Random(seed), itertools.count(1)
    while True:
        yield from _visit(rng.choice(films), rng, ids)
        yield from itertools.repeat(Tick([], []), _RATE * rng.choice(gaps))


def _visit(film, rng, ids):
    ticks, count = film.motions.shape[:2]
    players = [_Visitor(next(ids), rng, ticks) for _ in range(count)]
    orders = {rng.randrange(ticks): rng.choice(_ORDERS) for _ in range(3)}
    paused_at = rng.randrange(ticks)
    orders |= {paused_at: Command("pause"), 0: Command("resume")}
    orders |= {
        tick + 4 * _RATE: Command("resume")
        for tick in orders
        if orders[tick] in (Command("pause"), Command("toggle"))
    }
    has_gyroscopes = rng.random() < 0.2
    for tick, motions in enumerate(film.motions):
        if rng.random() < _MISHAPS_A_SECOND / _RATE * (0.2 if has_gyroscopes else 1):
            rng.choice(players).suffer(*rng.choices(list(_MISHAPS), _MISHAP_WEIGHTS), tick, ids)
        tracks = (one.track(tick, row) for one, row in zip(players, motions.tolist(), strict=True))
        headings = film.headings[tick].tolist() if has_gyroscopes else []
        yield Tick(list(filter(None, tracks)), headings, orders.get(tick))


class _Visitor:
    def __init__(self, number, rng, ticks):
        self._id, self._stature = number, rng.uniform(1.1, 1.9)
        self._stay = range(rng.randrange(ticks // 20), ticks - rng.randrange(ticks // 20))
        self._mishap, self._until, self._place = None, 0, (0.0, 0.0)

    def suffer(self, mishap, tick, ids):
        self._mishap, self._until = mishap, tick + _RATE * _MISHAPS[mishap]
        if mishap == "is_lost":
            self._id = next(ids)

    def track(self, tick, motion):
        mishap, height = self._mishap if tick < self._until else None, self._stature
        if tick not in self._stay or mishap == "is_lost":
            return None
        if mishap == "steps_out":
            motion = -0.6, self._place[1], 0.0, 0.0
        elif mishap in ("stands", "lies"):
            motion, height = (*self._place, 0.0, 0.0), 0.2 if mishap == "lies" else height
        else:
            self._place = motion[:2]
        return Track(self._id, *motion, self._stature, mishap != "coasts", height)
