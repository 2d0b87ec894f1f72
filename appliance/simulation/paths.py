"""Simulated bodies that follow given paths."""

from collections.abc import Sequence

import numpy as np

from appliance.model.scene import Scene
from appliance.simulation.people import push_apart, varied_people, walk
from appliance.site.schema import PlayField
from native.arrays import Floats, Records

TimedPath = Floats
"""Rows of t, x and y, in order of time."""

_EDGE = 0.3
_VELOCITY_SPAN, _RETURN_SECONDS = 0.1, 0.1


class Followers:
    """Each person is in the room from the first row of their path to the last."""

    def __init__(self, paths: Sequence[TimedPath], seed: int) -> None:
        self._paths = [np.ascontiguousarray(path.T) for path in paths]
        self._starts, self._ends = (np.array([path[row, 0] for path in paths]) for row in (0, -1))
        self.people = varied_people(len(paths), np.random.default_rng(seed))
        self._t, self._pushed = 0.0, np.zeros((len(paths), 2))

    def watch(self, scene: Scene) -> None:
        """They go their way whatever is drawn."""

    def at(self, t: float) -> Records:
        people = self.people
        times = t + np.array([-_VELOCITY_SPAN / 2, 0.0, _VELOCITY_SPAN / 2])
        present = (self._starts <= t) & (t <= self._ends)
        for index in np.flatnonzero(present):
            path = self._paths[index]
            before, now, after = np.transpose([np.interp(times, path[0], at) for at in path[1:]])
            people["position"][index] = now
            people["velocity"][index] = (after - before) / _VELOCITY_SPAN
        walk(people, t - self._t)
        # Where two paths cross, the bodies slide round each other. They cannot jump through.
        self._pushed *= np.exp((self._t - t) / _RETURN_SECONDS)
        self._t = t
        shown: Records = people[present]
        shown["position"] += self._pushed[present]
        push_apart(shown["position"])
        self._pushed[present] = shown["position"] - people["position"][present]
        return shown


def fitted(paths: Sequence[TimedPath], field: PlayField, speed: float = 1.0) -> list[TimedPath]:
    """The paths from time 0, and stretched to the field unless they lie on it already."""
    rows = np.vstack(paths)
    low, high = rows.min(axis=0), rows.max(axis=0)
    scale, offset = np.array([1 / speed, 1.0, 1.0]), np.array([-low[0] / speed, 0.0, 0.0])
    if not all(field.contains(x, y, _EDGE) for _, x, y in (low, high)):
        scale[1:] = (np.array(field.size) - 2 * _EDGE) / np.maximum(high - low, 1.0)[1:]
        offset[1:] = _EDGE - low[1:] * scale[1:]
    return [path * scale + offset for path in paths]
