"""Simulated scenes with their ground truth, for tests and benchmarks."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from appliance.model.tracks import Track
from appliance.simulation.paths import Followers, fitted
from appliance.simulation.people import varied_people, walk
from appliance.simulation.players import Players
from appliance.simulation.playground import commissioned_tracker
from appliance.simulation.rig import SimulatedRig
from appliance.site.schema import REFERENCE_SITE, Site
from appliance.storage.images.png import encode_depth
from appliance.storage.site.site_file import site_text
from appliance.storage.tables.tracks import read_clips
from appliance.training.plain_tag import PlainTag

DATA = Path(os.environ["TAGFLOOR_DATA"]) if os.environ.get("TAGFLOOR_DATA") else None


class SelfRefereed:
    """Players whose game is judged on their true positions, so that no tracker can change it."""

    def __init__(self, site, count, seed):
        self._players = Players(site.field, count, seed)
        self.game = PlainTag(site, seed)

    def watch(self, scene):
        """They have a game of their own."""

    def at(self, t):
        people = self._players.at(t)
        if t >= self.game.scene.t + 0.05:
            self.game.step(t, true_tracks(people))
            self._players.watch(self.game.scene)
        return people


def true_tracks(people):
    columns = (people[name].tolist() for name in ("id", "position", "velocity", "stature"))
    return [
        Track(number, *position, *velocity, stature, True)
        for number, position, velocity, stature in zip(*columns, strict=True)
    ]


@dataclass
class Stage:
    crowd: object
    seed: int = 0
    site: Site = REFERENCE_SITE
    seconds: float = 20.0
    shape: tuple | None = None
    rig_options: dict = field(default_factory=dict)

    def __post_init__(self):
        self.rig = SimulatedRig(
            self.site, self.crowd, self.seed, shape=self.shape, **self.rig_options
        )

    def tracker(self):
        return commissioned_tracker(self.rig)

    def rounds(self):
        """A frame from every sensor, and the people at the time of the last."""
        period = max(camera.model.period for camera in self.rig.cameras)
        for beat in np.arange(1, self.seconds / period):
            frames = list(self.rig.frames_until(beat * period))
            yield frames, self.crowd.at(frames[-1].t)


def tag_stage(players, seed, seconds=20.0, site=REFERENCE_SITE, **options):
    return Stage(SelfRefereed(site, players, seed), seed, site, seconds, **options)


def basketball_stages(clips):
    """Real paths, stretched to the field and played at double speed."""
    for seed, clip in list(enumerate(read_clips(DATA / "basketball.csv")))[clips]:
        paths = fitted(clip.paths(), REFERENCE_SITE.field, speed=2.0)
        yield Stage(Followers(paths, seed), seed, seconds=min(path[-1, 0] for path in paths))


class Scripted:
    """People whom `script(t, people)` places and poses. It may return a mask of who is there."""

    def __init__(self, statures, script, seed=0):
        self._people = varied_people(len(statures), np.random.default_rng(seed))
        self._people["stature"], self._people["dark_hair"] = statures, 0.0
        self._script, self._t = script, None

    def at(self, t):
        people, before = self._people, self._people["position"].copy()
        present = self._script(t, people)
        if self._t is not None and t > self._t:
            people["velocity"] = (people["position"] - before) / (t - self._t)
            walk(people, t - self._t)
        self._t = t
        return people.copy() if present is None else people[present]


def through(t, *waypoints):
    """Linear between rows of a time and any values."""
    times, *values = np.transpose(waypoints)
    return np.array([np.interp(t, times, column) for column in values])


def record(stage, folder):
    """Write the stage as a recording."""
    for sensor in stage.site.sensors:
        (folder / sensor.name).mkdir(parents=True)
    (folder / "site.toml").write_text(site_text(stage.site))
    for sensor, t, depth in stage.rig.frames_until(stage.seconds):
        (folder / stage.site.sensors[sensor].name / f"{t:.4f}.png").write_bytes(encode_depth(depth))
    return folder


def stepping_in(t):
    """Add this to a place where someone stands, for nobody gets a track until they move."""
    return np.array([-max(0.25 - t, 0.0), 0.0])
