"""Tracking beside the baseline: how right, and how fast."""

import gc
from pathlib import Path
from tempfile import TemporaryDirectory
from time import thread_time

import cv2
import numpy as np

from appliance.commissioning.plan import propose_site
from appliance.commissioning.room import Room as PlannedRoom
from appliance.model.sensors import REALSENSE_D455
from appliance.simulation.sensor import Room
from appliance.site.schema import REFERENCE_SITE, PlayField, Sensor, Site
from tests.benchmarks.baseline import Baseline
from tests.support import real
from tests.support.scenes import DATA, basketball_stages, tag_stage
from tests.support.scoring import Score
from tests.support.situations import RIGS, SITUATIONS, fault_in, tracks_in_an_empty_room

HELD_OUT_SEEDS = range(1000, 1006)  # tuning used seeds under 100, and the first three clips
HELD_OUT_CLIPS = slice(3, None)


def contenders(tracker, cameras):
    def ours(frames):
        for frame in frames:
            tracker.update(frame)
        return tracker.tracks(frame.t)

    return ours, Baseline(cameras).update


def timed(update, rounds):
    """What it gives for each round, and its mean processor time in milliseconds.

    The mean, since only some frames are searched. Each frame has just been copied into reused
    memory, as a capture process does.
    """
    memory = {frame.sensor: frame.depth.copy() for frames in rounds[:3] for frame in frames}
    results, seconds = [], 0.0
    gc.disable()  # or it would go through all that the benchmark has kept
    for frames in rounds:
        for frame in frames:
            memory[frame.sensor][:] = frame.depth
        arrived = [frame._replace(depth=memory[frame.sensor]) for frame in frames]
        started = thread_time()
        results.append(update(arrived))
        seconds += thread_time() - started
    gc.enable()
    return results, 1000 * seconds / len(rounds)


def scores(stages):
    both = Score(), Score()
    for stage in stages:
        updates = contenders(stage.tracker(), stage.rig.cameras)
        for score in both:
            score.new_scene()
        for frames, people in stage.rounds():
            for score, update in zip(both, updates, strict=True):
                score.add(people, update(frames))
    return [score.figures() for score in both]


def milliseconds(stages):
    means = []
    for stage in stages:
        rounds = [frames for frames, _ in stage.rounds()]
        means.append(
            [timed(one, rounds)[1] for one in contenders(stage.tracker(), stage.rig.cameras)]
        )
    return np.mean(means, axis=0)


def grid_site(columns, lines):
    """Spaced like the reference rig."""
    sensors = [
        Sensor(name=f"{column}-{line}", position=(1.8 + 3.4 * column, 1.6 + 2.8 * line, 5.3))
        for column in range(columns)
        for line in range(lines)
    ]
    return Site(field=PlayField(size=(0.2 + 3.4 * columns, 0.4 + 2.8 * lines)), sensors=sensors)


def tilted_site(degrees):
    """One sensor at 4 m, aimed at the heads in the middle of a small field."""
    position = (1.5, 1.2 - 2.8 * np.tan(np.radians(degrees)), 4)
    sensor = Sensor(name="tilted", position=position, rotation=(degrees, 0, 0))
    return Site(field=PlayField(size=(3, 2.4)), sensors=[sensor])


def accuracy_rows(name, stages, targets):
    ours, theirs = scores(stages)
    for key, label, form in (
        ("mota", "MOTA", ".4f"),
        ("idf1", "IDF1", ".4f"),
        ("switches", "identity switches", "d"),
        ("rms_cm", "RMS error, cm", ".1f"),
    ):
        yield (
            f"{name}: {label}",
            f"{ours[key]:{form}}",
            f"{theirs[key]:{form}}",
            targets.get(key, ""),
        )


def speed_row(players, site, target="10x, linear growth"):
    ours, theirs = milliseconds(tag_stage(players, seed, 10, site) for seed in HELD_OUT_SEEDS[:3])
    name = f"Players {players}, sensors {len(site.sensors)}: ms a round"
    return name, f"{ours:.3f} ({theirs / ours:.1f}x)", f"{theirs:.2f}", target


def speed_rows():
    yield speed_row(8, REFERENCE_SITE, "10x")
    for players in (1, 20, 40):
        yield speed_row(players, REFERENCE_SITE, "10x")
    for size, ceiling, players in (((7, 6), 5.3, 8), ((5, 4), 3.2, 6), ((12, 9), 7.0, 26)):
        site = propose_site(PlannedRoom(PlayField(size=size), ceiling), REALSENSE_D455, None)
        stage = tag_stage(players, 1000, 6, site, rig_options={"room": Room(empty_frames=24)})
        ours, theirs = milliseconds([stage])
        name = f"Players {players}, {len(site.sensors)} D455: ms a round"
        yield name, f"{ours:.3f} ({theirs / ours:.1f}x)", f"{theirs:.2f}", "10x"
    for grid in ((1, 1), (2, 1), (3, 2), (4, 2)):
        yield speed_row(2 * grid[0] * grid[1], grid_site(*grid))


def real_rows():
    for with_background, name in ((True, "with"), (False, "without")):
        heads, found, false = real.groups(with_background)
        measured = f"{found} of {heads} heads, {false} false"
        yield f"Real stills, {name} a background", measured, "all, none false"
    with TemporaryDirectory() as folder:
        ids, errors = real.walker(Path(folder) / "tracks.csv")
        heads, found, tracks = real.classroom(Path(folder) / "classroom.csv")
    yield "Real classroom", f"{found} of {heads} heads, {tracks} tracks", "90 %, 8 at most"
    tracked = np.array([error for error in errors if error is not None])
    near = np.count_nonzero(tracked < 0.1)
    yield "Real walker: tracks", str(len(ids)), "1"
    yield (
        "Real walker: frames within 10 cm",
        f"{near} of {len(tracked)} once confirmed, of {len(errors)} in all",
        "99 %",
    )


def situation_rows():
    faults = {
        f"{name}, {rig}, seed {seed}": fault_in(situation.stage(site, seed))
        for number, (name, situation) in enumerate(SITUATIONS.items())
        for seed in (10_000 + number, 11_000 + number)
        for rig, site in RIGS.items()
    }
    right = sum(fault is None for fault in faults.values())
    yield "Situations that go right", f"{right} of {len(faults)}", "98 %"
    yield from ((name, fault, "") for name, fault in faults.items() if fault)
    yield "Tracks in 10 minutes of an empty room", str(tracks_in_an_empty_room(1001, 600)), "0"


def rows():
    cv2.setNumThreads(1)
    if DATA:
        yield from real_rows()
    for players, targets in (
        (8, {"mota": ">= 0.99", "idf1": ">= 0.98", "rms_cm": "<= 4"}),
        (20, {"mota": ">= 0.98", "switches": "a tenth"}),
    ):
        stages = (tag_stage(players, seed, seconds=30) for seed in HELD_OUT_SEEDS)
        yield from accuracy_rows(f"{players} players", stages, targets)
    stages = (tag_stage(3, seed, 30, tilted_site(35)) for seed in HELD_OUT_SEEDS)
    yield from accuracy_rows("3 players, one sensor tilted 35 degrees", stages, {})
    for model in ("kinect-v1", "realsense-d455"):
        steep = Sensor(name="steep", model=model, position=(1.5, -2.2, 3.0), rotation=(65, 0, 0))
        site = Site(field=PlayField(size=(3, 2.4)), sensors=[steep])
        stages = (tag_stage(3, seed, 15, site) for seed in HELD_OUT_SEEDS[:2])
        yield from accuracy_rows(f"3 players, one {model} tilted 65 degrees", stages, {})
    if DATA:
        yield from accuracy_rows("Basketball paths", basketball_stages(HELD_OUT_CLIPS), {})
    yield from situation_rows()
    yield from speed_rows()
