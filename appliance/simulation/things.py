"""Things that are found in a hall, as capsules on the floor round the origin."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.random import Generator

from appliance.simulation.bodies import capsule
from native.arrays import Floats

Thing = Callable[[Generator], Floats]
Point3 = tuple[float, float, float]


def ball(centre: Point3, radius: float) -> Floats:
    return capsule(centre, centre, radius)


def slab(centre: Point3, length: float, width: float, radius: float = 0.03) -> Floats:
    """Level, with its length along x. It is as thick as twice the radius."""
    x, y, z = centre
    reach, across = max(length / 2 - radius, 0), max(width / 2 - radius, 0)
    rows = np.linspace(y - across, y + across, int(2 * across / radius) + 2)
    return np.vstack([capsule((x - reach, row, z), (x + reach, row, z), radius) for row in rows])


def disc(centre: Point3, reach: float, droop: float = 0.0) -> Floats:
    rim = (reach - 0.02) * np.exp(2j * np.pi * np.arange(count := int(200 * reach)) / count)
    return np.vstack([capsule(centre, np.add(centre, (p.real, p.imag, -droop)), 0.02) for p in rim])


def cone(foot: Point3, height: float, radius: float, tip: float = 0.025) -> Floats:
    x, y, z = foot
    shares = np.linspace(0, 1, 9)
    return np.vstack(
        [ball((x, y, z + s * (height - tip)), radius + s * (tip - radius)) for s in shares]
    )


def placed(capsules: Floats, place: Point3 | Floats, yaw: float = 0.0) -> Floats:
    """Turned about the vertical, and moved by x, y and z."""
    cos, sin, moved = math.cos(yaw), math.sin(yaw), capsules.copy()
    for end in (slice(0, 3), slice(3, 6)):
        moved[:, end] = capsules[:, end] @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]] + place
    return moved


def _on_legs(height: float, length: float, width: float) -> Floats:
    corners = product((0.03 - length / 2, length / 2 - 0.03), (0.03 - width / 2, width / 2 - 0.03))
    legs = [capsule((x, y, 0), (x, y, height - 0.03), 0.02) for x, y in corners]
    return np.vstack([slab((0, 0, height - 0.03), length, width), *legs])


def _block(height: float, length: float, width: float) -> Floats:
    radius = min(0.06, height / 2)
    levels = np.linspace(radius, height - radius, int(height / 0.12) + 1)[::-1]
    return np.vstack([slab((0, 0, z), length, width, radius) for z in levels])


def _ball_on_table(rng: Generator) -> Floats:
    height, radius = rng.uniform(0.5, 1.1), rng.uniform(0.08, 0.16)
    table = _on_legs(height, rng.uniform(0.4, 1.2), rng.uniform(0.4, 0.7))
    return np.vstack([table, ball((rng.uniform(-0.1, 0.1), 0, height + radius), radius)])


def _coat_on_post(rng: Generator) -> Floats:
    height, half, drop = rng.uniform(1.1, 1.9), rng.uniform(0.05, 0.2), rng.uniform(0.08, 0.3)
    z = height - drop
    return np.vstack(
        [
            capsule((0, 0, 0), (0, 0, height), rng.uniform(0.02, 0.06)),
            capsule((0, -half, z), (0, half, z), rng.uniform(0.04, 0.08)),
            *(capsule((0, y, z - 0.1), (0, y, z - 0.7), 0.1) for y in (-half / 2, half / 2)),
        ]
    )


def _chair(rng: Generator) -> Floats:
    top = rng.uniform(0.7, 1.1)
    back = [capsule((-0.2, -0.18, z), (-0.2, 0.18, z), 0.04) for z in np.arange(top, 0.5, -0.06)]
    return np.vstack([_on_legs(rng.uniform(0.35, 0.5), 0.42, 0.42), *back])


def _heap(rng: Generator) -> Floats:
    ends = rng.uniform(
        (-0.3, -0.3, 0.1), (0.3, 0.3, rng.uniform(0.4, 1.6)), (rng.integers(1, 6), 2, 3)
    )
    return np.vstack([capsule(start, end, rng.uniform(0.03, 0.2)) for start, end in ends])


def _loose_ball(rng: Generator) -> Floats:
    radius = rng.uniform(0.07, 0.5)
    return ball((0, 0, radius if rng.random() < radius * 2 else rng.uniform(0.5, 2.3)), radius)


THINGS: dict[str, Thing] = {
    "ball on a table": _ball_on_table,
    "coat on a post": _coat_on_post,
    "stack of cones": lambda rng: cone(
        (0, 0, 0), rng.uniform(0.8, 1.5), 0.17, rng.uniform(0.03, 0.1)
    ),
    "tall cone": lambda rng: cone((0, 0, 0), rng.uniform(0.7, 1.2), rng.uniform(0.12, 0.22)),
    "post": lambda rng: capsule((0, 0, 0), (0, 0, rng.uniform(0.6, 2.1)), rng.uniform(0.04, 0.25)),
    "chair": _chair,
    "table": lambda rng: _on_legs(rng.uniform(0.5, 1.0), rng.uniform(0.6, 1.4), 0.6),
    "bench": lambda rng: _on_legs(rng.uniform(0.3, 0.5), rng.uniform(1.2, 2.0), 0.28),
    "box": lambda rng: _block(
        rng.uniform(0.3, 1.6), rng.uniform(0.25, 0.9), rng.uniform(0.25, 0.5)
    ),
    "mats": lambda rng: _block(rng.uniform(0.1, 0.35), 1.5, 0.9),
    "heap": _heap,
    "ball": _loose_ball,
}
