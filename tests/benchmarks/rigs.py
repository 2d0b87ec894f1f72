"""Stereo rigs as `plan` proposes them, put up carelessly, calibrated by `setup` and played on."""

import tempfile
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from appliance.commissioning.plan import propose_site
from appliance.commissioning.room import Room as PlannedRoom
from appliance.model.sensors import REALSENSE_D455
from appliance.simulation.sensor import Room
from appliance.site.camera import Camera
from appliance.site.schema import PlayField
from tests.benchmarks.commissioning import first_alarm
from tests.benchmarks.perception import contenders, timed
from tests.support.halls import SimulatedHall
from tests.support.scoring import Score

# The field, the ceiling, the players and the targets for MOTA and IDF1.
ROOMS = {
    "Hall": ((7, 6), 5.3, 8, "0.99, 0.98"),
    "Low room": ((5, 4), 3.2, 6, "0.98, 0.95"),
    "Gym": ((12, 9), 7.0, 26, "0.98, 0.95"),
}
SEEDS, NOISY_SEED, SECONDS = (300,), 302, 30  # tuning used seeds under 100
NOISY = 0.25 / 0.15
_ROUNDS_IN_MEMORY = 120


def installed(folder, room, seed, noise=1.0):
    size, ceiling, *_ = ROOMS[room]
    plan = propose_site(PlannedRoom(PlayField(size=size), ceiling), REALSENSE_D455, None)
    hall = SimulatedHall(Path(folder), seed, plan, Room(noise=noise, empty_frames=24), is_plan=True)
    report = hall.commission(status=None)
    assert isinstance(report, dict), report
    return hall


def play(hall, players, scores, seconds):
    """Returns the milliseconds that a round takes us and the baseline, on the same frames."""
    updates = contenders(hall.perception()[0], list(map(Camera.of, hall.site.sensors)))
    rounds, in_room, spent = hall.rounds(players, seconds), hall.into_room(), []
    for score in scores:
        score.new_scene()
    while burst := list(islice(rounds, _ROUNDS_IN_MEMORY)):
        for score, update in zip(scores, updates, strict=True):
            found, milliseconds = timed(update, [frames for frames, _ in burst])
            spent.append(milliseconds)
            for (_, people), tracks in list(zip(burst, found, strict=True))[1::2]:
                score.add(people, in_room(tracks))
    return np.reshape(spent, (-1, 2)).mean(axis=0)


def summary(score):
    return "{mota:.4f}, {idf1:.4f}, {switches}, {rms_cm:.1f} cm".format(**score.figures())


def room_rows(room, seeds=SEEDS, noise=1.0, seconds=SECONDS):
    *_, players, target = ROOMS[room]
    name = f"{room}{', noisy' * (noise > 1)}"
    scores, times, seams, bumps = (Score(), Score()), [], [], []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            hall = installed(folder, room, seed, noise)
            seams.append(100 * hall.seam_errors().max())
            times.append(play(hall, players, scores, seconds))
            if seed == SEEDS[0]:
                bumps = list(bump_rows(name, hall, min(players, 8)))
    ours, theirs = np.mean(times, axis=0)
    target = "0.95" if noise > 1 else f"{target}, -, 4 cm"
    yield (
        f"{name}, {len(hall.units)} sensors: MOTA, IDF1, switches, RMS",
        *map(summary, scores),
        target,
    )
    load = f"{ours:.3f} ({theirs / ours:.1f}x, {ours / hall.period / 1000:.1%} of a core)"
    yield f"{name}: ms a round", load, f"{theirs:.2f}", "10x"
    yield f"{name}: worst seam, cm", ", ".join(f"{one:.1f}" for one in seams), ""
    yield from bumps


def bump_rows(name, hall, players):
    yield (
        f"{name}: named with no bump, in 30 s",
        ", ".join(first_alarm(hall, players, 30)[1]) or "none",
        "none",
    )
    for kind, bump in {"tilt": (2, 0, 0), "yaw": (0, 0, 2)}.items():
        hall.bump(1, bump)
        t, named = first_alarm(hall, players, 60)
        found = f"{hall.truth.sensors[1].name} was moved; named after {t:.0f} s: {named}"
        yield f"{name}: 2 degrees of {kind}", found, "60 s"
        hall.bump(1, np.negative(bump))


def rows():
    cv2.setNumThreads(1)
    for room in ROOMS:
        yield from room_rows(room)
        yield from room_rows(room, [NOISY_SEED], NOISY)
