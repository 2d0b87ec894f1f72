"""Twenty simulated installations through `setup`, and play on them afterwards."""

import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

from appliance.commissioning import empty_room, marks, walk
from appliance.model.scene import Guide
from appliance.perception.tracker import Tracker
from appliance.site.camera import Camera
from appliance.storage.site.backgrounds import load_backgrounds
from tests.support.doubles.processes import TAGFLOOR
from tests.support.halls import SimulatedHall
from tests.support.scoring import Score

SEEDS = range(200, 220)
BUMPS = {"tilt": ((2, 0, 0), (0, -2, 0)), "yaw": ((0, 0, 2), (0, 0, -2))}
QUIET_SECONDS, SCORED_SECONDS = 180, 10  # for each seed
FITS = ((empty_room, "_with_rooms"), (walk, "_fit"), (marks, "fit_field"))


@contextmanager
def timed(module, name, seconds):
    work = getattr(module, name)

    def run(*arguments):
        started = time.perf_counter()
        try:
            return work(*arguments)
        finally:
            seconds.append(time.perf_counter() - started)

    with patch.object(module, name, run):
        yield


def score_tracking(hall, fitted, true):
    """The same frames to both."""
    tracker, site, in_room = hall.perception()[0], hall.site, hall.into_room()
    ideal = Tracker(
        list(map(Camera.of, hall.truth.sensors)), load_backgrounds(site, hall.shapes), site
    )
    fitted.new_scene()
    true.new_scene()
    for frames, people in hall.rounds(8, SCORED_SECONDS):
        for frame in frames:
            tracker.update(frame)
            ideal.update(frame)
        fitted.add(people, in_room(tracker.tracks(frame.t)))
        true.add(people, ideal.tracks(frame.t))


def first_alarm(hall, players, seconds):
    for t, faults in hall.play(players, hall.seed):
        if faults or t > seconds:
            break
    return t, [fault.sensor for fault in faults]


def from_a_recording(folder):
    hall = SimulatedHall(folder, 120)
    hall.installer.read(Guide("Walk"))
    command = [TAGFLOOR, "calibrate", "sensors", "--from", hall.record(60)]
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started, hall.seam_errors().max()


def rows():
    seams, circles, minutes, fit_seconds, false_alarms = [], [], [], [], 0
    fair = []
    fitted, true, alarms = Score(), Score(), {kind: [] for kind in BUMPS}
    with tempfile.TemporaryDirectory() as folder:
        for seed in SEEDS:
            hall, players = SimulatedHall(Path(folder, str(seed)), seed), 3 + seed % 6
            with (
                timed(*FITS[0], fit_seconds),
                timed(*FITS[1], fit_seconds),
                timed(*FITS[2], fit_seconds),
            ):
                hall.commission(status=None)
            minutes.append(hall.t / 60)
            seams.append(hall.seam_errors().max())
            circles.append(hall.circle_errors())
            is_read = [not person["dark_hair"] for person in hall.stood]
            fair.append(100 * np.nanmax(circles[-1][is_read]))
            score_tracking(hall, fitted, true)
            false_alarms += bool(first_alarm(hall, players, QUIET_SECONDS)[1])
            for kind, bumps in BUMPS.items():
                sensor, bump = seed % 4, np.array(bumps[seed // 4 % 2])
                hall.bump(sensor, bump)
                t, named = first_alarm(hall, players, 60)
                alarms[kind].append(t if named == [hall.truth.sensors[sensor].name] else np.inf)
                hall.bump(sensor, -bump)
        recorded_seconds, recorded_error = from_a_recording(Path(folder, "recording"))
    seams, worst = 100 * np.array(seams), 100 * np.array([np.nanmax(one) for one in circles])
    every = 100 * np.concatenate(circles)
    rms = np.sqrt(np.nanmean(every**2))
    yield (
        "Seams within 3 cm",
        f"{np.sum(seams < 3)} of 20; median {np.median(seams):.1f}, worst {seams.max():.1f} cm",
        "19",
    )
    yield (
        "Circles within 5 cm",
        f"{np.sum(worst < 5)} of 20; median {np.median(worst):.1f}, worst {worst.max():.1f} cm",
        "19",
    )
    yield (
        "The same, where hair reads",
        f"{np.sum(np.array(fair) < 5)} of 20; worst {max(fair):.1f} cm",
        "",
    )
    yield "Both", f"{np.sum((seams < 3) & (worst < 5))} of 20", "19"
    yield (
        "Circles, all places",
        f"{rms:.1f} cm RMS; no track at {np.isnan(every).sum()} of {len(every)}",
        "",
    )
    yield (
        "MOTA, calibrated and true poses",
        f"{fitted.figures()['mota']:.4f}",
        f"{true.figures()['mota']:.4f}",
        "within 0.005",
    )
    yield (
        "The installer's time",
        f"{np.median(minutes):.1f} min median, {max(minutes):.1f} worst",
        "15",
    )
    yield "The slowest fit", f"{max(fit_seconds):.2f} s", "10 s"
    yield (
        "A minute's recording, whole command",
        f"{recorded_seconds:.1f} s; seams within {100 * recorded_error:.1f} cm",
        "",
    )
    for kind, times in alarms.items():
        named = np.isfinite(times).sum()
        yield (
            f"2 degrees of {kind} named",
            f"{named} of 20; median {np.median(times):.0f} s, worst {max(times):.0f} s",
            "60 s",
        )
    yield "False alarms in an hour of play", str(false_alarms), "0"
