"""The steps of calibration: each step reads the site as it stands, measures, and saves."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from appliance.commissioning.empty_room import calibrate_background, learnt_backgrounds
from appliance.commissioning.io import CalibrationIO, Prompter, RecordedIO, live_io
from appliance.commissioning.marks import calibrate_projectors
from appliance.commissioning.naming import find_kinect, io_of_sensors, unnamed, with_serials
from appliance.commissioning.walk import calibrate_sensors
from appliance.devices.supervisor import attached_serials, wait_for_serials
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
            return [sensor.name for sensor in unnamed(site, _attached())]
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
        site, attached = self.site(), _attached()
        fixed = {one.name: one.serial for one in site.planned.sensors if one.serial}
        for name, serial in fixed.items():
            if serial not in attached or given.get(name, serial) != serial:
                raise UserError(
                    f"the site file gives {name} the serial {serial}, and on USB are: "
                    f"{', '.join(attached) or 'none'}. For another Kinect, delete that line."
                )
        chosen = [site.sensors[one] for one in _chosen(site, [*names, *given])]
        chosen = [one for one in chosen if one.name not in fixed]
        taken = [one.serial for one in site.sensors if one not in chosen]
        spare = [serial for serial in attached if serial not in taken]
        for name, serial in given.items():
            if serial not in spare and name not in fixed:
                raise UserError(
                    f"{serial} is not a free Kinect on USB. Free are: {', '.join(spare) or 'none'}."
                )
            spare = [one for one in spare if one != serial]
        asked = [one for one in chosen if one.name not in given]
        if len(spare) < len(asked):
            raise UserError(
                f"{len(asked)} sensors need a Kinect, and USB has {len(spare)} for them. Check "
                "cables and 12 V supplies; `tagfloor doctor` lists what is attached."
            )
        self.save(with_serials(site, {**given, **self._stand_under(asked, spare)}), "names")

    def _stand_under(self, sensors: list[Sensor], serials: list[str]) -> dict[str, str]:
        if len(serials) == 1 or not sensors:
            return {sensor.name: serials[0] for sensor in sensors}
        kinects = [sensors[0].model_copy(update={"name": one, "serial": one}) for one in serials]
        found, left = {}, list(range(len(serials)))
        with io_of_sensors(kinects, self._socket, self._prompter) as io:
            for sensor in sensors:
                number = find_kinect(sensor, io, left) if len(left) > 1 else left[0]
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
            calibration = calibrate_projectors(site, io, marks)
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


def _attached() -> list[str]:
    serials = wait_for_serials(attached_serials)
    if len(serials) > 1 and None in serials:
        raise UserError("a Kinect's serial cannot be read. Check the udev rules, or replug it.")
    return [serial or "" for serial in serials]


def _chosen(site: CalibratedSite, names: Collection[str]) -> list[int]:
    known = [sensor.name for sensor in site.sensors]
    for name in names:
        if name not in known:
            raise UserError(f"the site has no sensor {name}. It has {', '.join(known)}.")
    return [number for number, name in enumerate(known) if name in names or not names]


def _too_soon(step: str) -> UserError:
    return UserError(f"an earlier step is missing. Run `tagfloor calibrate {step}` first.")
