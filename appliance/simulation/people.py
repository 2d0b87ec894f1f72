"""People as the simulator knows them. This is the ground truth, which the product never sees."""

from typing import Protocol

import numpy as np

from appliance.model.scene import Scene
from native.arrays import Records

PERSON = np.dtype(
    [
        ("id", np.int64),
        ("position", np.float64, 2),  # of the head
        ("velocity", np.float64, 2),
        ("facing", np.float64),  # radians from +x
        ("stature", np.float64),
        ("girth", np.float64),  # 1 is an average build
        ("gait", np.float64),  # radians through the stride
        ("crouch", np.float64),  # 0 stands, 0.7 crouches, 1 sits on the floor
        ("lying", np.float64),  # 0 upright, 1 flat
        ("arm_lift", np.float64, 2),  # radians: 0 hangs, pi points up
        ("arm_spread", np.float64, 2),  # radians: 0 lifts forward, pi/2 sideways
        ("dark_hair", np.float64),  # the share of the head that gives no reading
    ]
)

STATURES = (1.1, 1.9)
CLOSEST = 0.38  # metres between heads when bodies touch


class Crowd(Protocol):
    def at(self, t: float) -> Records:
        """Everyone's PERSON record. Time never runs backward."""

    def watch(self, scene: Scene) -> None:
        """See what is drawn on the floor."""


def varied_people(count: int, rng: np.random.Generator) -> Records:
    """Children and adults, standing at the origin."""
    people = np.zeros(count, PERSON)
    people["id"] = np.arange(1, count + 1)
    people["stature"] = rng.uniform(*STATURES, count)
    people["girth"] = rng.uniform(0.88, 1.15, count)
    people["facing"] = rng.uniform(-np.pi, np.pi, count)
    people["gait"] = rng.uniform(0, 2 * np.pi, count)
    people["dark_hair"] = np.where(rng.random(count) < 0.3, rng.uniform(0.1, 0.5, count), 0.0)
    return people


def walk(people: Records, dt: float) -> None:
    """Swing the legs and turn the body to suit its velocity."""
    vx, vy = people["velocity"].T
    speed = np.hypot(vx, vy)
    people["gait"] += 2 * np.pi * dt * np.minimum(0.9 * np.sqrt(speed), 1.9)
    turn = (np.arctan2(vy, vx) - people["facing"] + np.pi) % (2 * np.pi) - np.pi
    people["facing"] += turn * np.minimum(1.0, dt * np.minimum(3 * speed, 7.0))


def stepped_back(people: Records, before: Records, share: float) -> Records:
    """A copy, with everyone that share of the way back to where they were a step ago."""
    people = people.copy()
    people["position"] += min(share, 1.0) * (before["position"] - people["position"])
    return people


def push_apart(positions: Records) -> None:
    """Move bodies that overlap until they only touch."""
    for _ in range(4):
        offsets = positions[:, None] - positions[None]
        distances = np.hypot(offsets[..., 0], offsets[..., 1]) + np.eye(len(positions))
        overlap = np.maximum(CLOSEST - distances, 0.0)
        if not overlap.any():
            return
        positions += 0.5 * (offsets * (overlap / (distances + 1e-9))[..., None]).sum(axis=1)
