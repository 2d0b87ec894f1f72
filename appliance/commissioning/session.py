"""The steps of calibration: each step reads the site as it stands, measures, and saves."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from appliance.commissioning.empty_room import calibrate_background, learnt_backgrounds
from appliance.commissioning.io import CalibrationIO, Prompter, RecordedIO, live_io
from appliance.commissioning.marks import calibrate_projectors
from appliance.commissioning.naming import find_camera, io_of_sensors, unnamed, with_serials
from appliance.commissioning.walk import calibrate_sensors
from appliance.devices.driver import CameraId
from appliance.devices.supervisor import attached_cameras, cameras_of_node, wait_for_serials
from appliance.model.errors import UserError
from appliance.model.scene import Guide
from appliance.site.calibration import CalibratedSite, Calibration, calibrated
from appliance.site.schema import Sensor
from appliance.storage.recordings.reader import SITE, Recording
from appliance.storage.site.calibration_file import (
    calibration_folder,
    load_calibrated,
    save_calibration,
)


class CalibrationSession:
    def __init__(
        self,
        site_file: Path,
        socket: Path,
        tell: Callable[[str], None],
        recording: Path | None,
        on_progress: Callable[[float], None],
    ) -> None:
        """With a recording, the steps work on it and on its own site file."""
        self.site_file = recording / SITE if recording else site_file
        self._socket, self._tell = socket, tell
        self._recording, self._on_progress = recording, on_progress
        self._prompter = Prompter(socket, tell)

    def site(self) -> CalibratedSite:
        return load_calibrated(self.site_file)

    def close(self) -> None:
        self._prompter.close()

    def save(self, calibration: Calibration, change: str) -> None:
        save_calibration(calibration_folder(self.site_file), calibration, change)

    def left(self, step: str, bumped: Collection[str]) -> list[str]:
        """The sensors, or the picture, that a step has yet to measure."""
        site = self.site()
        again = _chosen(site, bumped) if bumped else []
        if step == "names":
            return [sensor.name for sensor in unnamed(site, self._offered(site))]
        if step == "projector":
            is_lost = "projector" in site.steps_left() or len(again) == len(site.sensors)
            return ["picture"] * is_lost
        if step == "sensors" and len(site.sensors) == 1:
            return []
        known = map(site.measured, site.sensors)
        is_done = [one.background if step == "background" else one.is_aligned for one in known]
        return [one.name for n, one in enumerate(site.sensors) if n in again or not is_done[n]]

    def wait(self) -> None:
        """Keeps the game off the floor between steps, and a closed playground open."""
        self._prompter.show(Guide("Setting up", "The terminal says what comes next"), is_told=False)

    def name(self, names: Collection[str], given: Mapping[str, str]) -> None:
        """Finds the serials of these sensors, or of all for which the site file gives none."""
        site = self.site()
        offered = self._offered(site)
        fixed = {one.name: one.serial for one in site.planned.sensors if one.serial}
        for name, serial in fixed.items():
            if serial not in offered[name] or given.get(name, serial) != serial:
                raise UserError(
                    f"the site file gives {name} the serial {serial}, and on USB are: "
                    f"{', '.join(offered[name]) or 'none'}. For another camera, delete that line."
                )
        chosen = [site.sensors[one] for one in _chosen(site, [*names, *given])]
        chosen = [one for one in chosen if one.name not in fixed]
        taken = [one.serial for one in site.sensors if one not in chosen]
        for name, serial in given.items():
            spare = [one for one in offered[name] if one not in taken]
            if serial not in spare and name not in fixed:
                raise UserError(
                    f"{serial} is not a free camera on USB. Free are: {', '.join(spare) or 'none'}."
                )
            taken.append(serial)
        # Sensors that could be the same cameras are told apart together.
        groups = defaultdict(list)
        for sensor in (one for one in chosen if one.name not in given):
            free = tuple(one for one in offered[sensor.name] if one not in taken)
            groups[sensor.model, free].append(sensor)
        for (model, free), asked in groups.items():
            if len(free) < len(asked):
                raise UserError(
                    f"{', '.join(one.name for one in asked)}: {len(asked)} of model {model} are "
                    f"needed, and USB has {len(free)} for them. Check cables, supplies and each "
                    "sensor's `model`; `tagfloor doctor` lists what is attached."
                )
        found = dict(given)
        for (_, free), asked in groups.items():
            found |= self._stand_under(asked, free)
        self.save(with_serials(site, found), "names")

    def _offered(self, site: CalibratedSite) -> dict[str, list[str]]:
        """For each sensor, the serials of the cameras of its model on its computer."""

        def attached(node: str | None) -> list[CameraId]:
            if node:
                return cameras_of_node(node, self._socket)
            return attached_cameras(one.model for one in site.sensors if not one.node)

        nodes = dict.fromkeys(sensor.node for sensor in site.sensors)
        cameras = {node: wait_for_serials(partial(attached, node)) for node in nodes}
        every = [one for found in cameras.values() for one in found]
        if len(every) > 1 and not all(one.serial for one in every):
            raise UserError("a camera's serial cannot be read. Check the udev rules, or replug it.")
        return {
            sensor.name: [c.serial or "" for c in cameras[sensor.node] if c.model == sensor.model]
            for sensor in site.sensors
        }

    def _stand_under(self, sensors: list[Sensor], serials: Sequence[str]) -> dict[str, str]:
        if len(serials) == 1:
            return {sensor.name: serials[0] for sensor in sensors}
        cameras = [sensors[0].model_copy(update={"name": one, "serial": one}) for one in serials]
        found, left = {}, list(range(len(serials)))
        with io_of_sensors(cameras, self._socket, self._prompter) as io:
            for sensor in sensors:
                number = find_camera(sensor, io, left) if len(left) > 1 else left[0]
                left.remove(number)
                found[sensor.name] = serials[number]
        return found

    def background(self, names: Collection[str]) -> None:
        site = self.site()
        chosen = _chosen(site, names)
        with self._io(site) as io:
            calibration = calibrate_background(site, io, chosen)
        self.save(calibration, "background")

    def sensors(self, names: Collection[str], seconds: float) -> None:
        site = self.site()
        chosen = _chosen(site, names)
        lacking = [n for n, one in enumerate(site.sensors) if not site.measured(one).background]
        if lacking and not self._recording:
            raise _too_soon("background")
        if len(site.sensors) == 1 and not lacking:
            return
        with self._io(site) as io:
            calibration = site.calibration
            if lacking:
                calibration = learnt_backgrounds(site, io, lacking)
                site = calibrated(site.planned, calibration, site.folder)
            if len(site.sensors) > 1:
                calibration = calibrate_sensors(site, io, chosen, seconds)
        self.save(calibration, "sensors")

    def projectors(self, marks: int) -> None:
        site = self.site()
        if earlier := [step for step in site.steps_left() if step != "projector"]:
            raise _too_soon(earlier[0])
        with self._io(site) as io:
            calibration = calibrate_projectors(site, io, marks, self._prompter.outputs())
        self.save(calibration, "projector")

    def pattern(self, seconds: float, is_stopped: Callable[[], bool]) -> None:
        if not self._prompter.screen():
            raise UserError("the display is not drawing. `tagfloor status` says why.")
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not is_stopped():
            self._prompter.show(Guide(has_pattern=True))
            time.sleep(0.1)

    @contextmanager
    def _io(self, site: CalibratedSite) -> Iterator[CalibrationIO]:
        if self._recording:
            yield RecordedIO(Recording(self._recording, site), self._tell, self._on_progress)
        else:
            with live_io(site.sensors, self._socket, self._prompter) as io:
                yield io


def _chosen(site: CalibratedSite, names: Collection[str]) -> list[int]:
    known = [sensor.name for sensor in site.sensors]
    for name in names:
        if name not in known:
            raise UserError(f"the site has no sensor {name}. It has {', '.join(known)}.")
    return [number for number, name in enumerate(known) if name in names or not names]


def _too_soon(step: str) -> UserError:
    return UserError(f"an earlier step is missing. Run `tagfloor calibrate {step}` first.")
