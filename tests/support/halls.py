"""The real commands in a simulated hall, on a virtual clock, and the truth to judge them by."""

import json
from contextlib import contextmanager
from itertools import islice
from unittest.mock import patch

import cv2
import numpy as np
from click.testing import CliRunner

from appliance.cli import main
from appliance.commissioning import session
from appliance.devices.driver import CameraId
from appliance.display.gl.projection import projections
from appliance.model.frames import Frame, Intrinsics
from appliance.perception.coverage import ADULT_HEIGHT, seams_of
from appliance.perception.drift.monitor import DriftMonitor
from appliance.perception.tracker import Tracker
from appliance.simulation.bodies import body_capsules
from appliance.simulation.people import varied_people
from appliance.simulation.sensor import Room, SimulatedSensor
from appliance.site.camera import Camera
from appliance.site.schema import REFERENCE_SITE, PlayField
from appliance.storage.images.png import encode_depth
from appliance.storage.site.backgrounds import load_backgrounds
from appliance.storage.site.calibration_file import load_calibrated
from appliance.storage.site.site_file import site_text
from tests.support.installer import Installer, changed, hung, on_floor, put_up, taped, thrown
from tests.support.scenes import SelfRefereed

SCREEN = (1920, 1080)
TWO_SENSORS = changed(
    REFERENCE_SITE, field=PlayField(size=(7.0, 3.0)), sensors=REFERENCE_SITE.sensors[:2]
)


def picture_over(field, margin=0.6):
    width, depth = np.add(field.size, margin)
    return [(-margin, depth), (width, depth), (width, -margin), (-margin, -margin)]


def tagfloor(*arguments, status=0, typed=None):
    """Its figures, or else its text and messages."""
    result = CliRunner().invoke(main, list(map(str, arguments)), typed, catch_exceptions=False)
    assert status in (None, result.exit_code), result.output
    return json.loads(result.stdout) if result.stdout.startswith("{") else result.output


class SimulatedHall:
    """Sensors as they really hang, and a site file from a careless tape measure, or from `plan`."""

    is_live = True

    def __init__(self, folder, seed, site=REFERENCE_SITE, room=None, pictures=None, is_plan=False):
        self.seed, self.room, self.rng = seed, room or Room(), np.random.default_rng(seed)
        self.truth = (put_up if is_plan else hung)(self.rng, site)
        self.guess = site if is_plan else taped(self.rng, self.truth)
        self.period = site.sensors[0].sensor_model.period
        self.site_file = folder / "site.toml"
        folder.mkdir(exist_ok=True)
        self.site_file.write_text(site_text(self.guess))
        self.pictures = pictures or [thrown(self.rng, picture_over(site.field), seed % 2 == 1)]
        self.crowd = self.installer = Installer(self.truth, self.pictures, seed)
        self.serials = [f"A0036200000000{number}A" for number in range(len(site.sensors))]
        self.rng.shuffle(self.serials)
        self._makes = list(range(len(site.sensors)))
        self.units = [self._simulated(number) for number in self._makes]
        self.shapes = [sensor.sensor_model.shape for sensor in site.sensors]
        self._due = self.rng.uniform(0, self.period, len(self.units))
        self._order, self.guides = self._makes.copy(), []

    def _simulated(self, number):
        rng = np.random.default_rng([self.seed, self._makes[number]])
        return SimulatedSensor(Camera.of(self.truth.sensors[number]), self.room, rng)

    def bump(self, number, rotation, position=(0, 0, 0), is_replaced=False):
        sensors = list(self.truth.sensors)
        sensors[number] = changed(
            sensors[number],
            rotation=tuple(np.add(sensors[number].rotation, rotation).tolist()),
            position=tuple(np.add(sensors[number].position, position).tolist()),
        )
        self.truth = changed(self.truth, sensors=tuple(sensors))
        if is_replaced:
            self._makes[number], self.serials[number] = 99, "B00362000000009A"
        self.units[number] = self._simulated(number)

    @property
    def t(self):
        return float(self._due.min())

    def frames(self, sensors=None, is_wanted=lambda *_: True):
        while True:
            unit, t = int(self._due.argmin()), self.t
            self._due[unit] += self.period
            number = self._order.index(unit) if unit in self._order else None
            if (sensors is None or number in sensors) and is_wanted(number, t):
                yield Frame(number, t, self.units[unit].capture(self.capsules(t)))

    def capsules(self, t):
        return body_capsules(self.crowd.at(t))

    def intrinsics(self):
        return [Intrinsics()] * len(self.shapes)

    def samples(self, sensor):
        return []

    def show(self, guide):
        self.guides.append(guide)
        self.installer.read(guide)

    def screen(self):
        return SCREEN[0] * len(self.pictures), SCREEN[1]

    @contextmanager
    def _opened(self, sensors, *_):
        self._order = [self.serials.index(one.serial) if one.serial else 0 for one in sensors]
        try:
            yield self
        finally:
            self._order = list(range(len(self.units)))

    def _attached(self, models):
        return [CameraId(model, one) for model in set(models) for one in sorted(self.serials)]

    def tagfloor(self, *arguments, status=0, typed=None):
        options = ["--site", self.site_file, "--socket", self.site_file.with_name("none"), "--json"]
        with (
            patch.object(session, "live_io", self._opened),
            patch.object(session, "io_of_sensors", self._opened),
            patch.object(session, "attached_cameras", self._attached),
            # No services run here, and their absence is no fault of a calibration's.
            patch("appliance.commissioning.handover._faults", lambda _: []),
        ):
            return tagfloor(*arguments, *options, status=status, typed=typed)

    def commission(self, status=0):
        out = self.site_file.with_name("handover")
        return self.tagfloor("setup", "--yes", "--out", out, status=status)

    @property
    def site(self):
        return load_calibrated(self.site_file)

    def perception(self):
        site = self.site
        cameras = list(map(Camera.of, site.sensors))
        backgrounds = load_backgrounds(site, self.shapes)
        tracker = Tracker(cameras, backgrounds, site)
        return tracker, DriftMonitor.of(site, cameras, backgrounds, tracker)

    def play(self, players, seed):
        """Yields the drift watch's faults at each tick of a game."""
        self.crowd, start = Later(SelfRefereed(self.truth, players, seed), self.t), self.t
        (tracker, drift), due = self.perception(), start
        for frame in self.frames():
            if frame.t > due:
                drift.review(due)
                yield due - start, drift.faults
                due += 0.05
            drift.see(frame, tracker.update(frame))

    def rounds(self, players, seconds):
        """A frame from every sensor in a game, and the people at the time of the last."""
        self.crowd, frames = (
            Later(SelfRefereed(self.truth, players, self.seed), self.t),
            self.frames(),
        )
        for _ in range(round(seconds / self.period)):
            newest = list(islice(frames, len(self.units)))
            yield newest, self.crowd.at(newest[-1].t)

    def into_room(self):
        """A calibration has its own origin. This turns and shifts tracks, from the poses alone."""
        grid = np.meshgrid(*np.linspace(0, self.truth.field.size, 12).T, 1.5)
        places, pairs = np.stack(grid, axis=-1).reshape(-1, 3), []
        for sensors in zip(self.truth.sensors, self.site.sensors, strict=True):
            real, fitted = map(Camera.of, sensors)
            seen = places[real.clearance(places) > 0]
            measured = (seen - real.position) @ real.axes @ fitted.axes.T + fitted.position
            pairs.append(np.array([seen, measured]) @ (1, 1j, 0))
        true, own = np.hstack(pairs)
        turn = np.exp(1j * np.angle(np.vdot(own - own.mean(), true - true.mean())))

        def moved(track):
            place = turn * (complex(*track[1:3]) - own.mean()) + true.mean()
            return track[0], place.real, place.imag

        return lambda tracks: list(map(moved, tracks))

    def record(self, seconds, rate=30):
        """Into the site file's folder, which makes that a recording."""
        folders = [self.site_file.with_name(sensor.name) for sensor in self.truth.sensors]
        for folder in folders:
            folder.mkdir(exist_ok=True)
        end, step = self.t + seconds, round(1 / self.period / rate)
        for sensor, t, depth in self.frames(None, lambda _, t: int(t / self.period) % step == 0):
            if t > end:
                break
            (folders[sensor] / f"{t:.4f}.png").write_bytes(encode_depth(depth))
        return self.site_file.parent

    def seam_errors(self):
        return seam_errors(self.truth, self.site)

    def drawn_at(self, places, projector=0):
        """Where on the real floor the display puts these places of the calibrated field."""
        homography = projections(self.site, self.screen())[projector].homography
        pixels = cv2.perspectiveTransform(np.array([places], float), homography)[0]
        return np.array([on_floor(self.pictures[projector], *pixel) for pixel in pixels])

    def circle_errors(self, across=6, projector=0, area=None):
        """Metres from a child or an adult, standing on a grid that reaches the field's corners."""
        low, high = area or ((0.15, 0.15), np.subtract(self.site.field.size, 0.15))
        grid = np.stack(np.meshgrid(*np.linspace(low, high, across).T), axis=-1).reshape(-1, 2)
        (tracker, _), errors, self.stood = self.perception(), [], []
        for place in self.drawn_at(grid, projector):
            person = varied_people(1, self.rng)
            person["position"] = place
            if not self._holds_head(place, person["stature"][0]):
                continue
            self._due += 1.0  # the last one's track ends
            start, inward = self.t, np.array(self.truth.field.size) / 2 - place
            self.crowd, tracks = Arriving(person, 0.6 * inward / np.hypot(*inward), start), []
            for frame in self.frames():
                tracker.update(frame)
                if frame.t > start + 0.9:
                    tracks += [track[1:3] for track in tracker.tracks(frame.t)]
                if frame.t > start + 1.1:
                    break
            drawn = self.drawn_at([np.mean(tracks, axis=0)], projector) if tracks else np.nan
            errors.append(np.linalg.norm(drawn - place))
            self.stood.append(person[0])
        self.crowd = self.installer
        return np.array(errors)

    def _holds_head(self, place, stature):
        """The reference rig does not see a tall head at the very edge of its field."""
        rim = [
            (*place + 0.1 * np.array(way), stature) for way in ((1, 0), (-1, 0), (0, 1), (0, -1))
        ]
        seen = [Camera.of(sensor).clearance(rim) > 0 for sensor in self.truth.sensors]
        return np.any(seen, axis=0).all()


class Later:
    def __init__(self, crowd, start):
        self._crowd, self._start = crowd, start

    def at(self, t):
        return self._crowd.at(t - self._start)


class Arriving:
    """Takes a last step to their place, and stands."""

    def __init__(self, person, step, start):
        self._person, self._step, self._start = person, step, start

    def at(self, t):
        person = self._person.copy()
        person["position"] += self._step * max(1 - (t - self._start) / 0.6, 0)
        return person


def seam_errors(truth, site):
    """For each seam, the most that its sensors disagree: at either end, for a child or an adult."""
    real, fitted = (list(map(Camera.of, one.sensors)) for one in (truth, site))
    errors = []
    for seam in seams_of(real, truth.field, ADULT_HEIGHT):
        heads = np.array([[*end, height] for end in seam.ends for height in (1.1, 1.8)])
        one, other = (
            (heads - real[n].position) @ real[n].axes @ fitted[n].axes.T + fitted[n].position
            for n in seam.sensors
        )
        errors.append(np.hypot(*(one - other).T[:2]).max())
    return np.array(errors)
