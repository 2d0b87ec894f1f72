"""People's shapes, as capsules: head, neck, shoulders, trunk, arms and legs."""

import numpy as np
from numpy.typing import ArrayLike

from native.arrays import Floats, Records
from native.raycast import CAPSULE_COLUMNS, DARKNESS, RADIUS

_UP = np.array([0.0, 0.0, 1.0])


def capsule(start: ArrayLike, end: ArrayLike, radius: float) -> Floats:
    """One prop, such as a bag. A ball starts where it ends."""
    return np.hstack([start, end, radius, 0.0])[None]


def body_capsules(people: Records) -> Floats:
    def each(name: str) -> Floats:
        return np.asarray(people[name][:, None])

    stature, girth, crouch, lying = each("stature"), each("girth"), each("crouch"), each("lying")
    cos, sin = np.cos(each("facing")), np.sin(each("facing"))
    forward, left = np.hstack([cos, sin, 0 * cos]), np.hstack([-sin, cos, 0 * cos])
    effort = np.minimum(np.linalg.norm(people["velocity"], axis=1, keepdims=True) / 4, 1.0)
    swing = np.sin(each("gait")) * np.sqrt(effort)

    # A child's head is nearly as wide as an adult's; the rest grows with stature.
    head_radius = 0.05 + 0.018 * stature
    trunk_radius = 0.06 * stature * girth
    half_shoulders = 0.088 * stature * girth
    bob = 0.012 * effort * (1 + np.cos(2 * each("gait")))
    upright = stature * (1 - 0.48 * crouch - 0.04 * effort - bob) - 1.2 * head_radius
    head = np.hstack([people["position"], upright * (1 - lying) + 1.3 * head_radius * lying])

    lean = (0.05 + 0.3 * effort + 0.3 * crouch) * (1 - lying) + lying * np.pi / 2
    spine = np.cos(lean) * _UP + np.sin(lean) * forward
    chest = head - spine * (0.05 + 0.09 * stature)
    waist, hips = chest - spine * 0.06 * stature, chest - spine * 0.27 * stature
    face = 0.02 * forward - 0.4 * head_radius * _UP
    parts = [
        (head - 0.02 * forward + 0.2 * head_radius * _UP, head + face, head_radius),
        (head, chest, 0.03 * stature),
        (chest - left * half_shoulders, chest + left * half_shoulders, 0.036 * stature * girth),
    ]
    for arm, side in enumerate((1.0, -1.0)):
        out = side * left
        flank = out * 0.035 * stature * girth
        parts.append((waist + flank, hips + flank, trunk_radius))

        lift, spread = people["arm_lift"][:, arm, None], people["arm_spread"][:, arm, None]
        free = np.maximum(1 - lift, 0.0)
        toward = np.cos(spread) * forward + np.sin(spread) * out
        elbow = shoulder = chest + out * half_shoulders * 1.15
        for angle, length, radius in (
            (lift + 0.7 * side * swing * free + lean * lying * -free, 0.17, 0.026),
            (lift + (0.7 * side * swing + 0.15 + 1.3 * effort - lean * lying) * free, 0.22, 0.021),
        ):
            elbow = shoulder + (np.sin(angle) * toward - np.cos(angle) * _UP) * length * stature
            parts.append((shoulder, elbow, radius * stature * girth))
            shoulder = elbow

        hip = hips + out * 0.05 * stature
        foot = hip + forward * stature * (0.25 * crouch**2 - 0.22 * side * swing - 0.47 * lying)
        foot[:, 2] = 0.06
        knee = (hip + foot) / 2 + (forward + 0.5 * crouch * _UP) * stature * (
            0.06 * effort + 0.16 * crouch
        ) * (1 - lying)
        parts += [(hip, knee, 0.043 * stature * girth), (knee, foot, 0.031 * stature * girth)]

    capsules = np.zeros((len(parts), len(people), CAPSULE_COLUMNS))
    for row, (start, end, radii) in zip(capsules, parts, strict=True):
        row[:, :3], row[:, 3:6], row[:, RADIUS] = start, end, radii[:, 0]
    capsules[0, :, DARKNESS] = people["dark_hair"]
    return capsules.reshape(-1, CAPSULE_COLUMNS)
