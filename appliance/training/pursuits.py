"""Pursuit that is not tag, and company without pursuit, in the open. Nobody is ever tagged.

Places and velocities are complex numbers, with a row for each clip and a column for each player.
"""

from collections.abc import Iterator

import numpy as np

from appliance.model.clips import Clip
from appliance.training.tactics import keep_clear, unit
from native.arrays import Floats

_STEP = 0.05

# Each trait is drawn from its span. Pulls are shares of a player's best speed.
_PLAIN = {
    "speed": (1.0, 4.0),
    "agility": (0.15, 0.7),  # seconds in which a velocity follows the wish
    "spread": (0.5, 1.5),  # metres between neighbours at the start
    "drive": (0.0, 0.0),  # the pull along a player's own course
    "fan": (0.0, 0.5),  # radians by which their courses differ
    "turning": (0.1, 1.0),  # radians a second, of a course
    "cohesion": (0.0, 0.0),
    "alignment": (0.0, 0.0),
    "fear": (0.0, 0.0),
    "wary": (1.0, 6.0),  # metres within which it is felt
    "halts": (0.0, 0.0),  # the share of the time that a player stops
    "waver": (0.0, 0.4),
    # Of the chaser.
    "start": (2.0, 10.0),  # metres from the prey
    "bearing": (3.2, 3.2),  # radians, at most, from straight behind them
    "pace": (0.85, 1.4),
    "lead": (0.0, 1.0),  # 1 aims to intercept
    "hangs_back": (0.0, 0.0),
    "herds": (0.0, 0.0),  # 1 goes for the whole group, and 0 for one prey
    "weaves": (0.0, 0.2),
    "sets_off": (0.0, 0.0),  # seconds before which they keep their own course
}
KINDS: dict[str, dict[str, tuple[float, float]]] = {
    # One runs somewhere and dodges, and another cuts them off.
    "run_down": {
        "speed": (2.5, 8.5),
        "agility": (0.4, 1.1),
        "spread": (2.0, 6.0),
        "drive": (0.6, 1.0),
        "fan": (0.3, 2.0),
        "fear": (-0.1, 0.8),
        "start": (3.0, 22.0),
        "bearing": (3.0, 3.0),
        "pace": (0.65, 1.35),
        "lead": (0.2, 1.2),
        "hangs_back": (0.0, 2.0),
        "sets_off": (-2.0, 1.5),
        "waver": (0.0, 0.2),
    },
    # One takes a winding course with stops, and another keeps on their heels.
    "trail": {
        "speed": (0.5, 5.0),
        "agility": (0.06, 0.5),
        "spread": (2.0, 5.0),
        "drive": (0.6, 1.0),
        "fan": (3.0, 3.0),
        "turning": (0.3, 3.0),
        "fear": (0.0, 0.8),
        "halts": (0.0, 0.4),
        "start": (0.8, 4.0),
        "bearing": (0.5, 2.0),
        "pace": (0.8, 1.3),
        "lead": (-0.8, 0.3),
        "hangs_back": (0.4, 2.5),
    },
    # A group bunches and flees together.
    "flock": {
        "drive": (0.0, 0.4),
        "cohesion": (0.1, 0.8),
        "alignment": (0.0, 0.7),
        "fear": (0.3, 1.2),
        "wary": (3.0, 16.0),
        "halts": (0.0, 0.3),
        "start": (4.0, 16.0),
        "pace": (0.8, 2.0),
        "lead": (0.0, 0.3),
        "hangs_back": (1.0, 9.0),
        "herds": (0.3, 1.5),
        "weaves": (0.0, 1.3),
    },
    # The rest have no chaser.
    "passing": {"speed": (0.6, 1.8), "drive": (1.0, 1.0), "turning": (0.0, 0.15), "fan": (0, 0.2)},
    "milling": {
        "speed": (0.2, 3.5),
        "spread": (1.0, 4.0),
        "drive": (0.3, 1.0),
        "fan": (3.0, 3.0),
        "turning": (0.3, 2.0),
        "cohesion": (0.1, 0.6),
        "halts": (0.0, 0.9),
    },
    "strolling": {
        "speed": (0.7, 1.6),
        "spread": (1.2, 3.0),
        "drive": (0.9, 1.0),
        "fan": (3.0, 3.0),
        "turning": (0.1, 0.6),
        "cohesion": (0.0, 0.2),
        "waver": (0.0, 0.15),
    },
}
UNCHASED = ("passing", "milling", "strolling")


def pursuits(kind: str, count: int, players: int, seconds: float, seed: int) -> list[Clip]:
    """At 20 Hz. The first player is the chaser, and a run-down ends near the catch."""
    rng = np.random.default_rng([seed, players, list(KINDS).index(kind)])
    paths = np.stack(list(_places(kind, (count, players), round(seconds / _STEP), rng)), axis=1)
    roles = (np.arange(players) == 0) & (kind not in UNCHASED)
    clips = []
    for number, path in enumerate(paths):
        caught = np.flatnonzero(np.abs(path[:, 0] - path[:, 1]) < 1.2)
        if kind == "run_down" and len(caught):
            path = path[: max(caught[0] + rng.integers(-6, 16), 20)]
        order = rng.permutation(players)  # or a tie would go to the chaser
        clip = Clip(
            f"{kind}-{number + 1}",
            tuple(str(player + 1) for player in range(players)),
            np.repeat(np.arange(len(path)) * _STEP, players).round(3),
            np.tile(np.arange(players), len(path)),
            np.ascontiguousarray(path[:, order]).view(float).reshape(-1, 2),
            np.tile(roles[order], len(path)).astype(np.int8),
            source="simulation",
        )
        clips.append(clip)
    return clips


def _places(
    kind: str, shape: tuple[int, int], steps: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    spans = _PLAIN | KINDS[kind]
    way = {name: rng.uniform(low, high, (shape[0], 1)) for name, (low, high) in spans.items()}

    def noise() -> Floats:
        return rng.normal(size=shape)

    is_chaser = (np.arange(shape[1]) == 0) & (kind not in UNCHASED)
    course = way["fan"] * noise()
    if kind == "passing":  # some come the other way
        course += np.pi * (rng.random(shape) < rng.choice([0, 0.5], (shape[0], 1)))
    room = way["spread"] * np.sqrt(shape[1])
    place = 0.4 * room * (noise() + 1j * noise())
    behind = np.exp(1j * (course[:, 1:2] + way["bearing"] * rng.uniform(-1, 1, (shape[0], 1))))
    place = np.where(is_chaser, place[:, 1:2] - way["start"] * behind, place)
    speed = way["speed"] * np.where(is_chaser, way["pace"], rng.uniform(0.8, 1.1, shape))
    heading = np.where(is_chaser, behind * np.exp(0.8j * noise()), np.exp(1j * course))
    velocity = speed * rng.uniform(0.2, 1, shape) * heading
    turn, waver, is_halted = noise(), noise(), np.zeros(shape, bool)
    rhythm = rng.uniform(0.4, 1.6, (shape[0], 1))
    for step in range(steps):
        turn, waver = 0.95 * turn + 0.31 * noise(), 0.9 * waver + 0.44 * noise()
        course += way["turning"] * turn * _STEP
        halting = np.where(is_halted, 1, way["halts"] / (1 - way["halts"]))
        is_halted ^= rng.random(shape) < halting * _STEP
        middle, drift = (one[:, 1:].mean(axis=1, keepdims=True) for one in (place, velocity))
        away = place - place[:, :1]
        alarm = 1 / (1 + (np.abs(away) / way["wary"]) ** 4)
        wish = way["drive"] * np.exp(1j * course) + way["fear"] * alarm * unit(away)
        wish += way["cohesion"] * 2 * (middle - place) / np.maximum(np.abs(middle - place), room)
        wish += way["alignment"] * drift / speed

        herds = np.minimum(way["herds"], 1)
        to_prey = herds * middle + (1 - herds) * place[:, 1:2] - place[:, :1]
        reach_seconds = np.minimum(np.abs(to_prey) / speed[:, :1], 2.0)
        aim = unit(to_prey + way["lead"] * reach_seconds * velocity[:, 1:2])
        gap = np.abs(away[:, 1:]).min(axis=1, keepdims=True) if kind == "flock" else np.abs(to_prey)
        eagerness = np.clip(2 * gap / (way["hangs_back"] + 1e-9) - 1, -0.1, 1)
        chase = aim * (eagerness + 1j * way["weaves"] * np.sin(rhythm * step * _STEP))
        chase = np.where(step * _STEP < way["sets_off"], 0.5 * heading, chase)

        wish = np.where(is_chaser, chase, wish) * np.exp(1j * way["waver"] * waver) * ~is_halted
        wish = speed * wish / np.maximum(np.abs(wish), 1) + 3 * keep_clear(place, 0.7)
        velocity = velocity + (wish - velocity) * _STEP / way["agility"]
        place = place + velocity * _STEP
        yield place
