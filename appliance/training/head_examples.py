"""Patches of simulated people and things, under sensors of every kind, with the right answers."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.random import Generator

from appliance.model.sensors import KINECT_V1, REALSENSE_D435, REALSENSE_D455
from appliance.perception.detector import Detector
from appliance.simulation.bodies import body_capsules
from appliance.simulation.looks import LOOKS, SEATED, Look, dressed
from appliance.simulation.people import push_apart, varied_people
from appliance.simulation.sensor import Box, Room, SimulatedSensor
from appliance.simulation.things import THINGS, placed
from appliance.site.camera import Camera
from appliance.site.schema import REFERENCE_SITE, Sensor
from native.arrays import Depth, Flags, Floats, Records
from native.detection.detect import BELOW_SUMMIT, patches_at, summits_in
from native.detection.patch import EMPTY, NEAR
from native.raycast import CAPSULE_COLUMNS, DARKNESS

_FRAMES = 32
_STATURES = ((0.7, 2.0), (1.0, 1.4), (1.05, 2.0))
# Metres from a head's centre, sideways and in height. What lies between the two is left out.
_ON_HEAD, _OFF_HEAD = (0.2, 0.33), (0.26, 0.43)
_ARM_REACH = (0.9, 0.45)
_MOST_OTHERS = 16  # summits of a frame that are no heads
_LEAST_SHOWN, _FEWEST_READ = 0.3, 12  # of a head, and samples of its patch
_FACE = 0.06 * np.append(np.exp(2j * np.pi * np.arange(8) / 8), 0)


class Examples(NamedTuple):
    levels: Floats
    settings: Floats
    is_head: Flags
    steps: Floats  # to the head's centre, in the patch's axes


def _camera(rng: Generator, is_low: bool) -> Camera:
    model = (KINECT_V1, REALSENSE_D455, REALSENSE_D435)[rng.choice(3, p=(0.45, 0.47, 0.08))]
    tilt = rng.choice(
        [rng.uniform(0, 8), rng.uniform(0, 70)], p=(0.5, 0.5) if is_low else (0.33, 0.67)
    )
    highest = 3.3 if is_low else model.highest_mount + 0.5 - tilt / 70
    height = rng.uniform(2.2 + 0.3 * (tilt < 30), highest)
    shrink = 2 if height < 4 and rng.random() < 0.4 else 1
    shape = (model.shape[0] // shrink, model.shape[1] // shrink)
    sensor = Sensor(
        name="sensor",
        model=cast(Any, model.name),
        position=(0.0, 0.0, height),
        rotation=(tilt, rng.normal(0, 5), rng.uniform(-180, 180)),
        focal=rng.choice([1, rng.uniform(0.7, 1.1)]) * model.focal[0] / shrink,
    )
    return Camera.of(sensor, shape)


def _places(camera: Camera, count: int, rng: Generator) -> Floats:
    """Spread over the view, and as far as a sensor is used."""
    pixels = rng.uniform(0, camera.shape[::-1], (count, 2))
    rays = np.column_stack([(pixels - camera.centre) / camera.focals, np.ones(count)])
    rays = rays @ camera.axes.T
    depths = (camera.position[2] - 1.1) / np.maximum(-rays[:, 2], 1e-3)
    farthest = camera.model.head_range + 0.7
    depths = np.where(depths > farthest, rng.uniform(2, farthest, count), depths)
    return np.asarray(rays[:, :2] * depths[:, None])


def _boxes(camera: Camera, rng: Generator) -> Iterator[Box]:
    """Walls, cupboards and desks."""
    for x, y in _places(camera, int(rng.choice([0, 0, 0, 2, 3])), rng):
        half = rng.permutation([rng.uniform(0.03, 0.4), rng.uniform(0.2, 1.2)])
        top = rng.choice([rng.uniform(0.5, 1.0), rng.uniform(1.0, 2.6)])
        if np.hypot(x, y) > 1.4 or top < 1:
            bottom = rng.choice([0, top - 0.05]) if top < 1 else 0
            yield (x - half[0], y - half[1], bottom), (x + half[0], y + half[1], top)


def _walls(camera: Camera, rng: Generator) -> Iterator[Box]:
    """Some sides of a small room, with cupboards before them."""
    reach = np.abs(_places(camera, 20, rng)).max(axis=0) * rng.uniform(0.5, 1.3, 2) + 0.3
    for axis, side in product((0, 1), (-1, 1)):
        near = side * reach[axis]
        for out, width, top in (
            (0, 20, 4),
            (rng.uniform(0.2, 0.6), rng.uniform(0.5, 2), rng.uniform(1, 2.2)),
        ):
            middle = rng.uniform(-1, 1) * reach[1 - axis]
            spans = [
                sorted((near - side * out, near + side)),
                (middle - width / 2, middle + width / 2),
            ]
            (left, right), (low, high) = spans[:: 1 - 2 * axis]
            if rng.random() < 0.6 and abs(near) > out + 0.3:
                yield (left, low, 0), (right, high, top)


def _crowd(camera: Camera, rng: Generator) -> tuple[Records, list[Look]]:
    people = varied_people(count := int(rng.integers(2, 9)), rng)
    kinds = np.where(
        rng.random(count) < 0.55,
        "plain",
        rng.choice([*LOOKS, *["carrying", "brimmed hat"] * 3, "rucksack"], count),
    )
    people["stature"] = rng.uniform(*np.transpose(rng.choice(_STATURES, count)))
    people["position"] = _places(camera, count, rng)
    for number in np.flatnonzero(rng.random(count) < 0.65):  # shoulder to shoulder
        people["position"][number] = people["position"][number - 1] + rng.normal(0, 0.45, 2)
    push_apart(people["position"])
    heading = np.column_stack([np.cos(people["facing"]), np.sin(people["facing"])])
    people["velocity"] = heading * rng.choice([0.0, 1.0, 4.5], (count, 1)) * rng.random((count, 1))
    people["gait"] = rng.uniform(0, 2 * np.pi, count)
    people["dark_hair"] = (rng.random(count) < 0.4) * rng.triangular(0, 0.2, 1.25, count).clip(0, 1)
    people["crouch"] = (rng.random(count) < 0.2) * rng.random(count)
    people["lying"] = (
        (kinds == "plain") * (rng.random(count) < 0.08) * rng.uniform(0, 2, count).clip(0, 1)
    )
    people["crouch"][kinds == "wheelchair"] = SEATED
    people["arm_lift"] = (rng.random((count, 2)) < 0.55) * rng.triangular(
        0.3, 1.5, np.pi, (count, 2)
    )
    people["arm_spread"] = rng.uniform(0, np.pi / 2, (count, 2))
    is_carrying = kinds == "carrying"
    people["arm_lift"][is_carrying] = rng.uniform(0.6, 1.9, (is_carrying.sum(), 1))
    people["arm_spread"][is_carrying] = 0
    return people, [Look(kind, int(rng.integers(2**31))) for kind in kinds]


def _things(camera: Camera, people: Records, rng: Generator) -> Iterator[Floats]:
    places = _places(camera, int(rng.integers(0, 4)), rng)
    if len(places) and rng.random() < 0.4:  # beside someone, and perhaps in their hand
        places[0] = people["position"][0] + rng.normal(0, 0.4, 2)
    for place in places:
        gap = np.linalg.norm(people["position"] - place, axis=1).min()
        kind = rng.choice([one for one in THINGS if gap > 0.55 or "cone" in one])
        if gap > 0.3:
            lift = rng.uniform(0, 0.4) * (gap < 0.55)
            thing = placed(THINGS[kind](rng), np.append(place, lift), rng.uniform(0, 2 * np.pi))
            thing[:, DARKNESS] = (rng.random() < 0.2) * rng.uniform(0, 1.2)
            yield thing


def _shown(camera: Camera, depth: Depth, skulls: Floats) -> Floats:
    """The share of each head that is in the picture, and not behind something else."""
    heads = (skulls[:, :3] + skulls[:, 3:6]) / 2
    points = heads[:, None] + np.column_stack([_FACE.real, _FACE.imag]) @ camera.axes.T[:2]
    u, v = np.moveaxis(camera.project(points).round().astype(int), -1, 0)
    readings = depth[v.clip(0, depth.shape[0] - 1), u.clip(0, depth.shape[1] - 1)] / 1000
    depths = (points - camera.position) @ camera.axes[:, 2]
    is_hair = (readings == 0) & (skulls[:, DARKNESS, None] > 0.3)
    is_inside = (camera.clearance(points) > 0) & (depths > camera.model.nearest + 0.1)
    return np.asarray(((is_hair | (abs(readings - depths) < 0.38)) & is_inside).mean(axis=1))


def _distances(places: Floats, heads: Floats, reach: tuple[float, float]) -> Floats:
    """From each place to each head, where 1 is at that reach."""
    gaps = (heads - places[:, None]) / (reach[0], reach[0], reach[1])
    return np.maximum(np.hypot(gaps[..., 0], gaps[..., 1]), np.abs(gaps[..., 2]))


def _frame(camera: Camera, sensor: SimulatedSensor, detector: Detector, rng: Generator) -> Examples:
    people, looks = _crowd(camera, rng)
    depth = sensor.capture(np.vstack([dressed(people, looks), *_things(camera, people, rng)]))
    background = detector.backgrounds[0]
    skulls = body_capsules(people)[: len(people)]
    heads = (skulls[:, :3] + skulls[:, 3:6]) / 2
    summits = rng.permutation(summits_in(detector.rig, background, depth).T - (0, 0, BELOW_SUMMIT))
    is_other = _distances(summits, heads, _OFF_HEAD).min(axis=1) > 1
    others = summits[is_other][:_MOST_OTHERS]
    # Tracks are seldom just where their heads are, and some have strayed onto a body or a thing.
    misses = [heads + rng.normal(0, sigma, heads.shape) for sigma in (0.015, 0.03, 0.07, 0.18)]
    strays = (others + rng.normal((0, 0, -0.03), 0.04, others.shape))[:12]
    points = rng.permutation(detector.foreground(-np.inf).T)
    limbs = points[(_distances(points[:300], heads, _ARM_REACH).min(axis=1) < 1).nonzero()][:8]
    anywhere = np.column_stack([_places(camera, 2, rng), rng.uniform(0.1, 1.9, 2)])
    places = np.vstack(
        [*misses, anywhere, summits[~is_other][: len(heads)], others, strays, limbs, points[:1]]
    )
    places = places[(camera.clearance(places) > -0.1) & (places[:, 2] > 0)]
    shown, distances = _shown(camera, depth, skulls), _distances(places, heads, _ON_HEAD)
    nearest = (distances + 9 * (shown < _LEAST_SHOWN)).argmin(axis=1)
    is_head = (distances[np.arange(len(places)), nearest] < 1) & (shown[nearest] >= _LEAST_SHOWN)
    is_off = ((_distances(places, heads, _OFF_HEAD) > 1) | (shown == 0)).all(axis=1)
    levels, settings, axes = patches_at(detector.rig, background, depth, places)
    # Some heads are lost in the background, or lie in an empty patch's one hole.
    is_kept = is_off | is_head & (((levels > NEAR) & (levels < EMPTY)).sum(axis=1) > _FEWEST_READ)
    steps = np.einsum("nij,nj->ni", axes, heads[nearest] - places).astype(np.float32)
    return Examples(
        *(one[is_kept] for one in (levels.astype(np.float16), settings, is_head, steps))
    )


def examples(seed: int) -> Examples:
    """From one rig."""
    rng = np.random.default_rng(seed)
    is_walled = seed % 3 == 1
    camera = _camera(rng, is_low=is_walled)
    is_stereo = camera.model.baseline is not None
    room = Room(
        boxes=tuple((_walls if is_walled else _boxes)(camera, rng)),
        dark_patches=rng.choice(
            [0, rng.uniform(0, 0.45)], p=(0.4, 0.6) if is_walled else (0.8, 0.2)
        ),
        empty_frames=4,
        dark_floor=rng.choice([0, rng.random(), 1], p=(0.85, 0.1, 0.05)),
        interference=rng.choice([0.0, 0.04, 0.22]) * rng.random(),
        noise=rng.triangular(0.4, 1, 2.0 if is_stereo else 2.5),
        smear=round(rng.uniform(0, 0.01) * camera.focal * (rng.random() < 0.3 + 0.6 * is_stereo)),
    )
    if seed % 12 == 0:  # many playgrounds are like the reference rig
        camera, room = Camera.of(REFERENCE_SITE.sensors[0]), Room()
    sensor = SimulatedSensor(camera, room, rng)
    empty = np.median([sensor.capture(np.zeros((0, CAPSULE_COLUMNS))) for _ in range(3)], axis=0)
    is_known = rng.random() < (0.2 if is_walled else 0.75)
    detector = Detector([camera], [empty.astype(np.uint16) if is_known else None])
    # Walls look the same in each frame, so there are more such rooms, with fewer frames each.
    frames = [
        _frame(camera, sensor, detector, rng) for _ in range(_FRAMES // (4 if is_walled else 1))
    ]
    return Examples(*map(np.concatenate, zip(*frames, strict=True)))
