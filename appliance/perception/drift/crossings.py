"""How far a player's path jumps where it passes from one sensor's view to the next."""

import math
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from appliance.model.frames import Frame
from appliance.model.tracks import Track
from appliance.perception.coverage import whole_heads
from appliance.site.camera import Camera
from native.arrays import Floats, Records

_REACH_SECONDS, _BATCH_SECONDS = 0.35, 0.25  # a path is fitted this far to each side of a jump
_SAME_HEAD, _SAME_HEIGHT, _LONGEST_JUMP = 0.15, 0.1, 0.7
_FEWEST_HEADS, _LEAST_SPEED = 3, 0.4  # whoever stands in a seam repeats one error
_HEAD_SIGMA, _SEAM_SIGMA, _WORST_FIT = 0.008, 0.015, 0.025
_STEREO_SEAM_SIGMA = 0.028  # a wavy floor leaves its calibration less exact
_REST_SECONDS = 1.0
_MOST_FRAMES = 256

T, SENSOR, TRACK, X, Y, HEIGHT = range(6)


class Crossing(NamedTuple):
    sensors: tuple[int, int]
    place: complex
    jump: complex  # from where the first sees the player to where the second does
    sigma: float


class Crossings:
    def __init__(self, cameras: Sequence[Camera], seams: Collection[tuple[int, int]]) -> None:
        self._sensors, self._seams = len(cameras), set(seams)
        is_stereo = any(camera.model.baseline for camera in cameras)
        self._sigma = _STEREO_SEAM_SIGMA if is_stereo else _SEAM_SIGMA
        self._frames: deque[tuple[float, int, Records]] = deque(maxlen=_MOST_FRAMES)
        self._heads: Floats = np.zeros((0, 6))
        self._resting: dict[float, float] = {}  # tracks, and when each last crossed
        self._judged_until = -math.inf

    def see(self, frame: Frame, heads: Records) -> None:
        if self._seams and len(heads):
            self._frames.append((frame.t, frame.sensor, heads))

    def review(self, t: float, tracks: Sequence[Track]) -> list[Crossing]:
        if self._frames and tracks:
            self._heads = np.vstack([self._heads, self._by_track(t, tracks)])
        self._frames.clear()
        since, until = self._judged_until, t - _REACH_SECONDS
        if until - since < _BATCH_SECONDS:
            return []
        self._judged_until = until
        self._resting = {one: at for one, at in self._resting.items() if at > since - _REST_SECONDS}
        crossings = list(self._crossings(since, until))
        self._heads = self._heads[self._heads[:, T] > until - _REACH_SECONDS]
        return crossings

    def _by_track(self, t: float, tracks: Sequence[Track]) -> Floats:
        """The new heads that are whole, each with the track that it lies on."""
        rows = [np.zeros((0, 6))]
        for at, sensor, heads in self._frames:
            centres = whole_heads(heads)
            rows.append(np.hstack([np.full((len(centres), 3), (at, sensor, 0)), centres]))
        heads = np.vstack(rows)
        ids, x, y, vx, vy = np.array([track[:5] for track in tracks]).T
        expected = x + 1j * y + (vx + 1j * vy) * (heads[:, [T]] - t)
        apart = np.abs(expected - _places(heads)[:, None])
        heads[:, TRACK] = ids[apart.argmin(axis=1)]
        return np.asarray(heads[apart.min(axis=1) < _SAME_HEAD])

    def _crossings(self, since: float, until: float) -> Iterator[Crossing]:
        """Paths are matched by their shape, since a badly bumped sensor gives a second track."""
        heads = self._heads
        keys = heads[:, TRACK] * self._sensors + heads[:, SENSOR]
        paths = [heads[keys == key] for key in np.unique(keys)]
        for path in paths:
            first = path[0]
            if not since < first[T] <= until or first[TRACK] in self._resting:
                continue
            earlier = [one for one in paths if self._may_lead(one, first)]
            own = [one for one in earlier if one[0, TRACK] == first[TRACK]]
            for before in own or (earlier if len(earlier) == 1 else ()):
                if crossing := _fit(before, path, self._sigma):
                    self._resting[first[TRACK]] = first[T]
                    yield crossing

    def _may_lead(self, path: Floats, first: Floats) -> bool:
        pair = sorted((int(path[0, SENSOR]), int(first[SENSOR])))
        if (pair[0], pair[1]) not in self._seams or path[0, T] >= first[T]:
            return False
        nearest = path[np.abs(path[:, T] - first[T]).argmin()]
        return bool(
            abs(nearest[T] - first[T]) < _REACH_SECONDS
            and abs(nearest[HEIGHT] - first[HEIGHT]) < _SAME_HEIGHT
            and math.dist(nearest[X:HEIGHT], first[X:HEIGHT]) < _LONGEST_JUMP
        )


def _places(heads: Floats) -> np.ndarray:
    return np.asarray(heads[:, X] + 1j * heads[:, Y])


def _fit(before: Floats, after: Floats, seam_sigma: float) -> Crossing | None:
    """One curve through both sensors' heads, with a step between them."""
    middle = after[0, T]
    before, after = (one[np.abs(one[:, T] - middle) < _REACH_SECONDS] for one in (before, after))
    if min(len(before), len(after)) < _FEWEST_HEADS:
        return None
    heads = np.vstack([before, after])
    terms = np.column_stack(
        [np.vander(heads[:, T] - middle, 3), heads[:, SENSOR] == after[0, SENSOR]]
    )
    spread = np.linalg.pinv(terms.T @ terms)
    _, velocity, place, jump = weights = spread @ terms.T @ _places(heads)
    misfit = np.linalg.norm(terms @ weights - _places(heads)) / math.sqrt(2 * (len(heads) - 4))
    if misfit > _WORST_FIT or abs(velocity) < _LEAST_SPEED:
        return None
    sigma = math.sqrt(seam_sigma**2 + 2 * spread[3, 3] * max(float(misfit), _HEAD_SIGMA) ** 2)
    return Crossing((int(before[0, SENSOR]), int(after[0, SENSOR])), place, jump, sigma)
