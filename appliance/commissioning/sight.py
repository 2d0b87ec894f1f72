"""How well cameras see the heads on a field. Proposals and surveys are judged by these rules."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from appliance.commissioning.room import Box
from appliance.perception.coverage import view_planes
from appliance.site.camera import Camera
from appliance.site.schema import ROOM_PER_PLAYER
from native.arrays import Floats

SHORTEST, TALLEST = 1.0, 1.9  # metres; one camera must see every head between them
CLEARANCE = 0.15  # metres inside the view, so that a head is whole and neighbours overlap
BORDER = 0.1  # metres at the field's edge, where less clearance will do
MOST_HIDDEN = 0.12  # of the time, for the shortest child at the worst place of a full field
MOST_LOST = 0.055  # of the field, on average, when the cameras hang off their plan

# Standard deviations of errors that are spread evenly to 0.3 m and 8 degrees.
_SHIFT, _TURN = 0.3 / math.sqrt(3), math.radians(8) / math.sqrt(3)
_LOGISTIC = 1.7  # makes the logistic curve fit the normal distribution's
# The crowd that hides a child: its height and width, and how near its members come.
_CROWD_HEIGHT, _CROWD_WIDTH, _NEAREST = 1.5, 0.35, 0.25
_UNSEEN_NOISE, _BEHIND = 0.5, -0.5  # what counts for a head out of view, and behind an obstacle
_SLANT = 1.6  # the distance to a corner of the widest view, over its depth
_RANGE = 4  # among a view's planes
_MARGIN_DEVIATIONS = 3.5  # in a model's noise margin


class Sight(NamedTuple):
    """For each place, and before `together` for each camera as well."""

    clearance: Floats  # metres inside the view and the range, for the worst of the heads
    lost: Floats  # the chance that a head is out of view once the camera hangs off its plan
    hidden: Floats  # the share of the time for which a full field's crowd hides the shortest child
    noise: Floats  # metres, at the shortest child's head

    def together(self) -> "Sight":
        """What all the cameras see between them."""
        return Sight(
            self.clearance.max(axis=0, initial=-np.inf),
            self.lost.prod(axis=0),
            self.hidden.prod(axis=0),
            self.noise.min(axis=0, initial=_UNSEEN_NOISE),
        )

    def beside(self, other: "Sight") -> "Sight":
        return Sight(
            np.maximum(self.clearance, other.clearance),
            self.lost * other.lost,
            self.hidden * other.hidden,
            np.minimum(self.noise, other.noise),
        )

    @property
    def is_good(self) -> bool:
        is_seen = self.clearance.min() >= CLEARANCE and self.hidden.max() <= MOST_HIDDEN
        return bool(is_seen and self.lost.mean() <= MOST_LOST)


def places_on(size: Sequence[float] | Floats, step: float | None = None) -> Floats:
    """A grid over a field. Reversing the list turns it half round."""
    step = step or max(math.sqrt(size[0] * size[1]) / 120, 0.05)
    lines = [np.linspace(BORDER, side - BORDER, math.ceil(side / step) + 1) for side in size]
    x, y = np.meshgrid(*lines)
    return np.column_stack([x.ravel(), y.ravel()]).astype(np.float32)


def sight_from(
    camera: Camera, positions: Floats, axes: Floats, places: Floats, obstacles: Sequence[Box] = ()
) -> Sight:
    """What a camera would see from each of many poses."""
    positions, model = positions.astype(np.float32), camera.model
    own = view_planes(camera)
    own[_RANGE, 3] += CLEARANCE  # a head at the end of the range is still whole
    normals = own[:, :3] @ axes.mT
    offsets = own[:, 3] - np.einsum("cni,ci->cn", normals, positions)
    offsets += np.minimum(normals[..., 2] * SHORTEST, normals[..., 2] * TALLEST)
    planes = np.dstack([normals[..., :2], offsets]).astype(np.float32).swapaxes(0, 1)
    insides = planes.reshape(-1, 3) @ np.vstack([places.T, np.ones(len(places), np.float32)])
    insides = insides.reshape(len(planes), len(positions), -1)
    clearance = insides.min(axis=0)
    for box in obstacles:
        near = np.flatnonzero(box.is_beneath(positions, _SLANT * model.head_range))
        is_behind = box.hides(positions[near], places, (SHORTEST, TALLEST))
        clearance[near] = np.minimum(clearance[near], np.where(is_behind, _BEHIND, clearance[near]))

    east, north = places[:, 0] - positions[:, :1], places[:, 1] - positions[:, 1:2]
    away, drop = east * east + north * north, positions[:, 2:] - SHORTEST
    doubt = np.sqrt(_SHIFT**2 + _TURN**2 * (away + (drop - (TALLEST - SHORTEST)) ** 2))
    lost = 0.5 - 0.5 * np.tanh(_LOGISTIC / 2 * clearance / doubt)
    # Whoever stands in a strip between the child and the camera hides the child.
    strip = np.maximum(np.sqrt(away) * ((_CROWD_HEIGHT - SHORTEST) / drop) - _NEAREST, 0)
    is_unseen = clearance < 0
    hidden = np.maximum(1 - np.exp(strip * (-_CROWD_WIDTH / ROOM_PER_PLAYER)), is_unseen)
    # The error along the ray is that of the depth, times the distance over the depth.
    depth = np.abs(model.head_range + CLEARANCE - insides[_RANGE])
    noise = model.noise[1] / _MARGIN_DEVIATIONS * depth * np.sqrt(away + drop * drop)
    return Sight(clearance, lost, hidden, np.maximum(noise, np.float32(_UNSEEN_NOISE) * is_unseen))


def sight_of(cameras: Sequence[Camera], places: Floats, obstacles: Sequence[Box] = ()) -> Sight:
    each = [
        sight_from(one, one.position[None], one.axes[None], places, obstacles) for one in cameras
    ]
    return Sight(*map(np.vstack, zip(*each, strict=True))).together()
