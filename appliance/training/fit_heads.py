"""Fits the head score on simulated people and things, and rewrites `head_score.npz`.

Run `python -m appliance.training.fit_heads` after a change to the features or the simulator.
"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from numpy.random import Generator
from sklearn.neural_network import MLPClassifier

from appliance.model.frames import Frame
from appliance.perception.detector import Detector
from appliance.simulation.bodies import body_capsules
from appliance.simulation.looks import LOOKS, SEATED, Look, dressed
from appliance.simulation.people import push_apart, varied_people
from appliance.simulation.sensor import Room, SimulatedSensor
from appliance.simulation.things import THINGS, placed
from appliance.site.camera import Camera
from appliance.site.schema import REFERENCE_SITE, Sensor
from native.arrays import Flags, Floats, Records
from native.detection.detect import every_candidate
from native.detection.head_score import WEIGHTS
from native.detection.views import PREDICTION
from native.raycast import CAPSULE_COLUMNS

SEEDS = range(100_000, 100_700)  # a rig for each. Tests and benchmarks use smaller seeds
_FRAMES, _UNITS = 30, 64
_HIGHEST = {"brimmed hat": 0.3, "costume": 0.33, "hair": 0.22, "helmet": 0.2, "hands on head": 0.2}
_ON_HEAD, _OFF_HEAD = 0.11, 0.16  # metres from a head's centre. What lies between is left out


def _camera(rng: Generator) -> Camera:
    tilt = rng.choice([rng.uniform(0, 8), rng.uniform(0, 65)])
    height = rng.triangular(2.3 + 0.6 * (tilt < 30), highest := 5.6 - tilt / 45, highest)
    shape = (240, 320) if height < 4 and rng.random() < 0.4 else (480, 640)
    sensor = Sensor.model_construct(  # a site file allows less tilt
        name="sensor",
        position=(0.0, 0.0, height),
        rotation=(tilt, rng.normal(0, 3), rng.uniform(-180, 180)),
        focal=rng.choice([0.9, rng.uniform(0.55, 1.0)]) * shape[1],
    )
    return Camera.of(sensor, shape)


def _places(camera: Camera, count: int, rng: Generator) -> Floats:
    """Spread over the view, and as far as a sensor is used."""
    pixels = rng.uniform(0, camera.shape[::-1], (count, 2))
    rays = np.column_stack([(pixels - camera.centre) / camera.focal, np.ones(count)])
    rays = rays @ camera.axes.T
    depths = (camera.position[2] - 1.2) / np.maximum(-rays[:, 2], 1e-3)
    depths = np.where(depths > 6, rng.uniform(2, 6, count), depths)
    return np.asarray(rays[:, :2] * depths[:, None])


def _crowd(camera: Camera, rng: Generator) -> tuple[Records, list[Look]]:
    people = varied_people(count := int(rng.integers(2, 9)), rng)
    kinds = np.where(rng.random(count) < 0.55, "plain", rng.choice([*LOOKS, "carrying"], count))
    people["stature"] = rng.uniform(np.where(rng.random(count) < 0.3, 0.7, 1.1), 2.0)
    people["position"] = _places(camera, count, rng)
    for number in np.flatnonzero(rng.random(count) < 0.6):  # shoulder to shoulder
        people["position"][number] = people["position"][number - 1] + rng.normal(0, 0.3, 2)
    push_apart(people["position"])
    heading = np.column_stack([np.cos(people["facing"]), np.sin(people["facing"])])
    people["velocity"] = heading * rng.choice([0.0, 1.0, 4.0], (count, 1)) * rng.random((count, 1))
    people["dark_hair"] = (rng.random(count) < 0.4) * rng.triangular(0, 0.5, 1, count)
    people["crouch"] = (rng.random(count) < 0.2) * rng.random(count)
    people["crouch"][kinds == "wheelchair"] = SEATED
    people["arm_lift"] = (rng.random((count, 2)) < 0.45) * rng.triangular(0, 1.5, np.pi, (count, 2))
    people["arm_spread"] = rng.uniform(0, np.pi / 2, (count, 2))
    people["arm_lift"][kinds == "carrying"] = rng.uniform(0.6, 1.6)
    people["arm_spread"][kinds == "carrying"] = 0
    return people, [Look(kind, int(rng.integers(2**31))) for kind in kinds]


def _things(camera: Camera, people: Records, rng: Generator) -> Iterator[Floats]:
    for place in _places(camera, int(rng.integers(0, 5)), rng):
        if np.linalg.norm(people["position"] - place, axis=1).min() > 0.55:
            thing = THINGS[rng.choice(list(THINGS))](rng)
            yield placed(thing, np.append(place, 0), rng.uniform(0, 2 * np.pi))


def _judged(candidates: Records, people: Records, looks: list[Look]) -> tuple[Floats, Flags]:
    heads = body_capsules(people)[: len(people)]
    places = np.column_stack([candidates["x"], candidates["y"]])
    distances = np.linalg.norm(places[:, None] - people["position"], axis=2)
    above = candidates["height"][:, None] - heads[:, 2]
    crowns = np.array([_HIGHEST.get(look.kind, 0.17) for look in looks])
    is_head = ((distances < _ON_HEAD) & (above > -0.03) & (above < crowns)).any(axis=1)
    is_near = ((distances < _OFF_HEAD) & (above > -0.03) & (above < crowns + 0.1)).any(axis=1)
    return candidates["features"][is_head | ~is_near], is_head[is_head | ~is_near]


def examples(seed: int) -> list[tuple[Floats, Flags]]:
    """From one rig: the features of each frame's candidates, and which of them are heads."""
    rng = np.random.default_rng(seed)
    camera = _camera(rng)
    smear = round(rng.choice([0, 0, rng.uniform(0, 0.006)]) * camera.focal)
    room = Room(
        interference=rng.choice([0.02, 0.15]) * rng.random(),
        noise=rng.triangular(0.5, 1, 2.5),
        smear=smear,
    )
    if seed % 3 == 0:  # most playgrounds are like the reference rig
        camera, room = Camera.of(REFERENCE_SITE.sensors[0]), Room()
    kinect = SimulatedSensor(camera, room, rng)
    detector = Detector([camera], [kinect.capture(np.zeros((0, CAPSULE_COLUMNS)))])
    found = []
    for _ in range(_FRAMES):
        people, looks = _crowd(camera, rng)
        capsules = np.vstack([dressed(people, looks), *_things(camera, people, rng)])
        detector.detect(Frame(0, 0.0, kinect.capture(capsules)))
        # Tracks are seldom just where their heads are, and some have strayed onto a body.
        predictions = np.zeros(len(people), PREDICTION)
        misses = rng.normal(0, rng.choice([0.04, 0.2], (len(people), 1)), (len(people), 2))
        predictions["x"], predictions["y"] = (people["position"] + misses).T
        predictions["height"] = people["stature"]
        found.append(_judged(every_candidate(detector.rig, 0, predictions), people, looks))
    return found


def fit(features: Floats, is_head: Flags) -> list[Floats]:
    """The weights, with the scaling of the features folded in."""
    mean, spread = features.mean(axis=0), features.std(axis=0)
    scaled = (features - mean) / spread
    net = MLPClassifier((_UNITS,), alpha=0.003, learning_rate_init=0.004, random_state=0)
    # The batches grow, so that the last steps add little noise.
    for size in np.geomspace(256, 16384, 80):
        net.set_params(batch_size=int(size))
        net.partial_fit(scaled, is_head, classes=[False, True])
    first = net.coefs_[0] / spread[:, None]
    return [first, net.intercepts_[0] - mean @ first, net.coefs_[1][:, 0], net.intercepts_[1]]


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        frames = [frame for rig in pool.map(examples, SEEDS, chunksize=10) for frame in rig]
    weights = fit(*map(np.concatenate, zip(*frames, strict=True)))
    np.savez_compressed(WEIGHTS, *(array.astype(np.float32) for array in weights))
