"""The background follows the room: things that are left settle into it, and leave it again."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Depth, Record, Records
from native.compiling import leaf
from native.detection.foreground import is_foreground
from native.detection.views import rays_of, unproject

_SWEEP_SECONDS = 2.0  # in which each sample is read once
_SETTLING_VOTES = 12  # it gains two each time that it reads as before


class Changes(NamedTuple):
    """What may become one sensor's background, for each sample."""

    depths: Depth
    votes: NDArray[np.int8]
    farthest: Depth  # no limit goes beyond this, or a glossy floor's reflections would count
    noise: tuple[float, float]  # as in the sensor's model


@leaf
def _is_near_anyone(view: Record, row: int, column: int, depth: float, people: Records) -> bool:
    x, y, _ = unproject(rays_of(view), row, column, depth)
    for index in range(len(people)):
        person = people[index]
        if (person.x - x) ** 2 + (person.y - y) ** 2 < person.reach**2:
            return True
    return False


@leaf
def settle(
    view: Record, t: float, depth: Depth, limits: Depth, changes: Changes, people: Records
) -> None:
    """Read the rows whose turn has come since the view's last frame."""
    rows, (depths, votes, farthest, noise) = len(limits), changes
    base, growth = np.float32(1000 * noise[0]), np.float32(noise[1] / 1000)
    since, rate = max(view.t, t - 1), rows / _SWEEP_SECONDS
    for turn in range(math.floor(since * rate), math.floor(t * rate)):
        row = turn % rows
        pixels = depth[row * view.stride, :: view.stride]
        for column in range(len(pixels)):
            reading, limit = np.int32(pixels[column]), np.int32(limits[row, column])
            margin = np.int32(base + growth * np.float32(reading) * np.float32(reading))
            is_nearer = is_foreground(pixels[column], limits[row, column])
            if not (is_nearer or min(reading - margin, farthest[row, column]) > limit + margin):
                # What flickers in front still settles, but it must be gone for good to leave.
                is_coming = depths[row, column] <= limit
                votes[row, column] = max(votes[row, column] - 1, 0) * (is_coming or not reading)
            elif abs(reading - np.int32(depths[row, column])) > margin:
                depths[row, column], votes[row, column] = reading, 0
            elif votes[row, column] < _SETTLING_VOTES:
                votes[row, column] += 2
            else:
                votes[row, column] = 0
                if not (is_nearer and _is_near_anyone(view, row, column, reading / 1000, people)):
                    limits[row, column] = max(min(reading - margin, farthest[row, column]), 0)
