"""Real engine, relay and node processes, each node in a network namespace. It needs root.

The cameras are the RealSense SDK's software devices, showing simulated frames in real time.
"""

import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from appliance.commissioning.camera_search import propose_sensors
from appliance.commissioning.room import Room
from appliance.ipc.status import read_status
from appliance.ipc.subscriber import Subscriber
from appliance.model.frames import Frame
from appliance.model.sensors import REALSENSE_D455
from appliance.perception.background import learn_background
from appliance.perception.tracker import Tracker
from appliance.site.calibration import Calibration, SensorCalibration
from appliance.site.schema import PlayField, Sensor, Site
from appliance.storage.site.backgrounds import store_background
from appliance.storage.site.calibration_file import save_calibration
from tests.support.doubles.nodes import Computers
from tests.support.doubles.processes import status_when
from tests.support.doubles.switch import BOX, Switch
from tests.support.scenes import tag_stage
from tests.support.scoring import Score

COLUMNS = ("What", "tagfloor", "Target")
_SEED, _JOINING_SECONDS, _CUT_SECONDS = 1000, 2.0, 8.0


def rows():
    needed = ("iproute2", "vde-switch", "vde-wirefilter")
    subprocess.run([Path(__file__).parents[2] / "deploy/need-packages", *needed], check=True)
    command = ["unshare", "--net", sys.executable, "-m", __name__, *_PARTS]
    return map(json.loads, subprocess.check_output(command, text=True).splitlines())


def _on_nodes(field, sensors, each):
    ordered = sorted(sensors, key=lambda one: one.position[:2])
    return Site(
        field=field,
        sensors=tuple(
            one.model_copy(update={"node": f"n{number // each}", "serial": str(number)})
            for number, one in enumerate(ordered)
        ),
    )


class Show:
    """A simulated game, as files for the software devices, and the truth about it."""

    def __init__(self, folder, site, players, seconds):
        self.site, self.seconds, self._folder = site, seconds, folder
        stage, period = tag_stage(players, _SEED, seconds, site, shape=None), REALSENSE_D455.period
        self._optics, self._films = stage.rig.cameras, (films := [])
        self._rooms, self._phases, self._truth = [], {}, []
        for number, camera in enumerate(stage.rig.cameras):
            empty, shape = stage.rig.empty_room(number), (round(seconds / period), *camera.shape)
            self._rooms.append(learn_background(camera, empty))
            films.append(
                np.lib.format.open_memmap(folder / f"{number}.npy", "w+", np.uint16, shape)
            )
            films[-1][:2] = empty[:2]
        for sensor, t, depth in stage.rig.frames_until(seconds - 2.001 * period):
            films[sensor][2 + round((t - self._phases.setdefault(sensor, t)) / period)] = depth
            if sensor == 0:
                self._truth.append((t, stage.crowd.at(t).copy()))

    def set_up(self, hall):
        entries = {}
        for sensor, camera, room in zip(
            self.site.sensors, self._cameras(hall), self._rooms, strict=True
        ):
            optics = (*REALSENSE_D455.focal, *REALSENSE_D455.centre)
            camera.plug(sensor.serial, self._folder / f"{sensor.serial}.npy", optics=optics)
            camera.set(sensor.serial, once=True, start=0)
            background = store_background(hall.folder, room)
            entries[sensor.name] = SensorCalibration(model=sensor.model, background=background)
        save_calibration(hall.folder, Calibration(sensors=entries), "background")

    def begin(self, hall):
        """Returns when the game starts, on the monotonic clock."""
        date, start = time.time() + 0.5, time.monotonic() + 0.5
        for number, camera in enumerate(self._cameras(hall)):
            camera.set(str(number), start=date + self._phases[number])
        return start

    def scored(self, hall):
        """The circles' scores, how often someone had two, and each status meanwhile."""
        scenes, statuses = [], []
        with closing(Subscriber(hall.socket, ["scene"])) as engine:
            start = self.begin(hall)
            while time.monotonic() < start + self.seconds - 0.6:
                time.sleep(0.4)
                scenes += [scene for _, scene in engine.messages()]
                status = read_status(hall.socket, 10)
                statuses.append({**status, "clock_errors": hall.clock_errors(status)})
        ticks = [(one.t - start, [(c.id, c.x, c.y) for c in one.circles]) for one in scenes]
        return self._figures(ticks), statuses

    def tracked(self, every, delays):
        """The tracker alone on a virtual clock, given every so many frames after a random delay."""
        rng, arrivals, period = np.random.default_rng(_SEED), [], REALSENSE_D455.period
        for sensor, film in enumerate(self._films):
            numbers = np.arange(rng.integers(every), len(film) - 3, every)
            times = self._phases[sensor] + numbers * period
            due = np.maximum.accumulate(times + rng.uniform(*delays, len(times)))
            stamps = times + rng.uniform(-0.002, 0.002) * (delays[1] > 0)
            arrivals += [(*one, sensor) for one in zip(due, stamps, numbers, strict=True)]
        arrivals.sort(reverse=True)
        tracker, ticks = Tracker(self._optics, self._rooms), []
        for tick in np.arange(0, self.seconds - 0.1, 0.05):
            while arrivals and arrivals[-1][0] <= tick:
                _, t, number, sensor = arrivals.pop()
                tracker.update(Frame(sensor, t, np.array(self._films[sensor][2 + number])))
            ticks.append((tick, [track[:3] for track in tracker.tracks(tick)]))
        return self._figures(ticks)

    def _figures(self, ticks):
        """Each tick is its time in the game, and everyone's id, x and y."""
        score, doubled = Score(), 0
        score.new_scene()
        ticks = [one for one in ticks if _JOINING_SECONDS < one[0] < self.seconds - 0.1]
        for tick, circles in ticks:
            t, people = min(self._truth, key=lambda one: abs(one[0] - tick))
            people = people.copy()
            people["position"] += people["velocity"] * (tick - t)
            score.add(people, circles)
            doubled += _is_anyone_doubled(people["position"], circles)
        return {**score.figures(), "doubled": doubled, "ticks": len(ticks)}

    def _cameras(self, hall):
        return [hall.usb[sensor.node] for sensor in hall.site.sensors]


def _is_anyone_doubled(places, circles):
    """Whether someone has more circles within half a metre than people within a metre."""
    marks = np.array(circles).reshape(-1, 3)[:, 1:]
    near = (np.linalg.norm(marks - places[:, None], axis=2) < 0.5).sum(axis=1)
    return bool((near > (np.linalg.norm(places - places[:, None], axis=2) < 1).sum(axis=1)).any())


def _links(statuses, key):
    links = (one["link"] for status in statuses for one in status["sensors"].values())
    return [link[key] for link in links if link and link[key] is not None]


def _scores(figures):
    text = "MOTA {mota:.3f}, IDF1 {idf1:.3f}; someone doubled in {doubled} of {ticks} ticks"
    return text.format(**figures)


def _started(folder, show, site, *network):
    folder.mkdir()
    hall = Computers(folder, site, *network)
    show.set_up(hall)
    return hall


def gym(folder):
    field = PlayField(size=(12, 9))
    site = _on_nodes(field, propose_sensors(Room(field, 7.0), REALSENSE_D455), 2)
    show, names = Show(folder, site, 26, 12.0), sorted({one.node for one in site.sensors})
    for what, every, delays in (
        ("every frame at once", 1, (0, 0)),
        ("every second, 2 to 5 ms late", 2, (0.002, 0.005)),
        ("every fourth, 20 to 100 ms late", 4, (0.02, 0.1)),
    ):
        yield f"Gym, the tracker alone: {what}", _scores(show.tracked(every, delays)), ""
    local = tuple(one.model_copy(update={"node": None}) for one in site.sensors)
    with _started(folder / "local", show, site.model_copy(update={"sensors": local})) as hall:
        hall.start_all()
        hall.until(120)
        figures, statuses = show.scored(hall)
    own_delay = statuses[-1]["arrival_to_track"]["median_ms"]
    yield f"Gym, {len(local)} cameras and 26 players, on the box", _scores(figures), ""
    with (
        Switch(folder, names) as switch,
        _started(folder / "remote", show, site, BOX, switch.inside) as hall,
    ):
        hall.start_all()
        hall.until(120)
        time.sleep(2)
        began, before = time.monotonic(), {name: switch.bytes_from(name) for name in names}
        figures, statuses = show.scored(hall)
        seconds, cameras = time.monotonic() - began, Counter(one.node for one in site.sensors)
        load = max((switch.bytes_from(one) - before[one]) / cameras[one] for one in names)
        yield f"The same frames from {len(names)} nodes", _scores(figures), "within 0.005"
        rate = f"at {median(_links(statuses, 'rate')):.0f} frames a second"
        yield "Mbit/s a camera, on the wire", f"{8e-6 * load / seconds:.1f}, {rate}", "< 30"
        delay = statuses[-1]["arrival_to_track"]["median_ms"] - own_delay
        yield "Added delay from driver to track, median ms", f"{delay:.1f}", "< 5"

        for name in ("engine", "relay", *names):
            hall.stop(name)
        for name in names:
            switch.disturb(name, "-d", "5+5", "-l", "1")
        hall.start_all()
        status_when(hall.socket, lambda one: all(s["used"] for s in one["sensors"].values()), 120)
        time.sleep(5)
        figures, statuses = show.scored(hall)
        yield "With 0 to 10 ms and 1 % loss each way", _scores(figures), "nobody doubled"
        yield "Frames a second then", f"{median(_links(statuses, 'rate')):.0f}", ""
        errors = [1000 * error for status in statuses for error in status["clock_errors"]]
        yield (
            "Clocks' error then, ms",
            f"{median(errors):.1f} median, {max(errors):.1f} worst",
            "< 2",
        )


def mishaps(folder):
    sensors = [
        Sensor(name=name, model="realsense-d455", position=(3.5, y, 5.3))
        for name, y in (("south", 1.6), ("north", 4.4))
    ]
    site = _on_nodes(PlayField(size=(7, 6)), sensors, 1)
    with (
        Switch(folder, ["n0", "n1"]) as switch,
        _started(folder / "hall", Show(folder, site, 2, 0.5), site, BOX, switch.inside) as hall,
    ):
        hall.start_all()
        yield from _mishaps(hall, switch, "n0")


def _mishaps(hall, switch, name):
    def send(number):
        return lambda: hall.processes[name].send_signal(number)

    def fail(fault):
        return lambda: hall.usb[name].set(first.serial, fault=fault)

    def power_off():
        switch.cut(name)
        hall.stop(name)

    def power_on():
        switch.mend(name)
        hall.start(name)

    down, others = {name: "node_down"}, [one.name for one in hall.site.sensors if one.node != name]
    first = next(one for one in hall.site.sensors if one.node == name)
    all_down = dict.fromkeys(hall.nodes, "relay_down")
    for what, causes, begin, end in (
        ("A node killed", down, lambda: hall.stop(name), lambda: hall.start(name)),
        ("A node frozen", down, send(signal.SIGSTOP), send(signal.SIGCONT)),
        ("A node cut off", down, lambda: switch.cut(name), lambda: switch.mend(name)),
        ("A node rebooted", down, power_off, power_on),
        ("A camera unplugged", {first.name: "absent"}, fail("unplugged"), fail(None)),
        ("A camera stalled", {first.name: "no_frames"}, fail("stalled"), fail(None)),
        ("The relay killed", all_down, lambda: hall.stop("relay"), lambda: hall.start("relay")),
    ):
        before, began = hall.until(60)["sensors"], time.monotonic()
        begin()
        hall.until(**causes)
        named = time.monotonic() - began
        time.sleep(_CUT_SECONDS)
        ended = time.monotonic()
        end()
        after, back = hall.until(60)["sensors"], time.monotonic() - ended
        is_calm = all(after[one]["since"] == before[one]["since"] for one in others)
        rest = f"; the other {'went on' if is_calm else 'was disturbed'}" * (causes is down)
        yield f"{what}: named, and back after its end", f"{named:.1f} s, {back:.1f} s{rest}", "3, 5"


def _cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def arena(folder):
    sensors = [
        Sensor(name=f"{x}-{y}", model="realsense-d455", position=(3 + 5.5 * x, 1.6 + 2.9 * y, 5.3))
        for x in range(4)
        for y in range(4)
    ]
    site = _on_nodes(PlayField(size=(22.5, 12)), sensors, 4)
    show, names = Show(folder, site, 60, 7.0), sorted({one.node for one in site.sensors})
    with (
        Switch(folder, names) as switch,
        _started(folder / "arena", show, site, BOX, switch.inside) as hall,
    ):
        hall.node_command = sys.executable, "-m", "tests.support.doubles.replayed_node"
        hall.start_all()
        hall.until(60)
        time.sleep(show.begin(hall) + 1 - time.monotonic())
        box, readings = [hall.processes[name] for name in ("relay", "engine")], []
        for pause in (show.seconds - 1.5, 0):
            status = read_status(hall.socket, 10)
            counts = [status[key] for key in ("frames", "late", "missed", "ticks")]
            readings.append([time.monotonic(), *map(_cpu_seconds, box), *counts])
            time.sleep(pause)
    seconds, relay, engine, frames, late, missed, ticks = np.diff(readings, axis=0)[0]
    shares = f"{100 * relay / seconds:.0f} + {100 * engine / seconds:.0f} % of a core"
    rate = f"at {frames / seconds / len(sensors):.0f} frames a second each"
    yield (
        f"16 cameras, {status['tracks']} of 60 tracked: relay + engine",
        f"{shares}, {rate}",
        "< 50",
    )
    yield "Ticks late or missed meanwhile", f"{late + missed:.0f} of {ticks + missed:.0f}", "0"


_PARTS = {"gym": gym, "mishaps": mishaps, "arena": arena}

if __name__ == "__main__":
    for part in sys.argv[1:]:
        with TemporaryDirectory() as name:
            for row in _PARTS[part](Path(name)):
                print(json.dumps(row), flush=True)
