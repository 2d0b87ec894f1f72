"""Checks of the box and its set-up. They only look, so a game can go on meanwhile."""

import ctypes
import os
import pwd
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from appliance.devices.driver import CameraId
from appliance.devices.remote import node_states
from appliance.devices.supervisor import drivers_of, require_serials
from appliance.devices.usb_tree import Usb
from appliance.devices.yei.port import find_port
from appliance.diagnosis.status_text import display_text, tick_text, work_text
from appliance.display.connectors import connectors, lacks_projector
from appliance.display.sound import alsa
from appliance.faults.table import Fault, FaultError, device_code
from appliance.ipc.status import Status, faults_of, is_closed, verdict_of
from appliance.model.errors import UserError
from appliance.runtime.scheduler import ON_TIME_SECONDS
from appliance.site.calibration import CalibratedSite
from appliance.site.checks import calibration_faults
from appliance.site.display import DisplaySettings
from appliance.site.schema import REFERENCE_SITE, Sensor
from appliance.storage.files.folders import nearest_existing
from appliance.storage.game_log.retention import RESERVE_BYTES
from appliance.storage.site.calibration_file import calibration_folder, load_calibrated
from appliance.storage.site.restore import stored_backgrounds
from appliance.storage.site.watcher import site_fault
from appliance.system.clock import trusted_date
from appliance.system.terminal import counted, format_megabytes

_DRAWING_LIBRARIES = ("libGL.so.1", "libEGL.so.1", "libfontconfig.so.1")

_SERVICE_USER = "tagfloor"
_NO_SITE = "not known without a good site file"


class Finding(NamedTuple):
    text: str
    faults: Sequence[Fault] | None = None  # None where nothing could be judged

    @property
    def verdict(self) -> str:
        return "unjudged" if self.faults is None else verdict_of(self.faults)


class Doctor:
    def __init__(self, site_file: Path, logs: Path, socket: Path, status: Status) -> None:
        self._socket = socket
        self._site_file, self._logs, self._status = site_file, logs, status
        self._is_live = status.get("source") != "recording"
        self.site: CalibratedSite | None = None
        self._site_faults: list[Fault] = []
        try:
            self.site = load_calibrated(site_file)
        except (UserError, OSError) as error:
            self._site_faults = [site_fault(site_file, error)]
        self._models = {one.model for one in (self.site or REFERENCE_SITE).sensors if not one.node}
        self._on_usb = Usb(self._models)
        try:
            if self.site and self._is_live:
                require_serials(self.site.sensors, self._on_usb.cameras)
        except FaultError as error:
            self._site_faults = [error.fault]

    def findings(self, on_trial: Callable[[], None]) -> Iterator[tuple[str, Finding]]:
        """Each check's name and result, as it is done. The engine's lists what no other found."""
        found = {
            "libraries": _libraries(self._models),
            "site file": self._site(),
            "calibration": self._calibration(),
            "usb": self._usb(),
            "nodes": self._nodes(),
            "gyroscopes": self._gyroscopes(),
            "permissions": self._permissions(),
            "display": self._display(),
            "sound": self._sound(),
            "panel": self._panel(),
            "disk": self._disk(),
            "date": _date(),
        }
        yield from found.items()
        known = {fault.label for finding in found.values() for fault in finding.faults or ()}
        known.add("tick-late")  # the last check's
        rest = [fault for fault in faults_of(self._status) if fault.label not in known]
        yield "engine", Finding("answers" if self._status["answered"] else "no answer", rest)
        yield "tick", self._tick(on_trial)

    def _site(self) -> Finding:
        if not self.site:
            return Finding(str(self._site_file), self._site_faults)
        (width, depth), sensors = self.site.field.size, counted(len(self.site.sensors), "sensor")
        return Finding(f"{self._site_file}: {width:g} x {depth:g} m, {sensors}", self._site_faults)

    def _calibration(self) -> Finding:
        if not self.site:
            return Finding(_NO_SITE)
        known, display = self.site.calibration, self._status["display"]
        screen = display["size"] if display else None
        faults = calibration_faults(self.site, screen, self._is_live)
        faults += [fault for fault in faults_of(self._status) if fault.code == "sensor-moved"]
        try:
            stored_backgrounds(known, calibration_folder(self._site_file))
        except (UserError, OSError) as error:
            faults.append(Fault("calibration-damaged", str(error)))
        if not known.sensors:
            return Finding("none: poses are the site file's, unverified", faults)
        return Finding(f"last changed {known.date or 'at no known date'}: {known.change}", faults)

    def _usb(self) -> Finding:
        cameras, faults = self._on_usb.cameras, self._on_usb.faults()
        lines = [counted(len(cameras), "camera"), *self._on_usb.descriptions()]
        for sensor in self._sensors_on(None):
            faults += _absence(sensor, cameras)
        return Finding("\n".join(lines), faults if faults or cameras else None)

    def _sensors_on(self, node: str | None) -> list[Sensor]:
        sensors = self.site.sensors if self.site and self._is_live else ()
        return [sensor for sensor in sensors if sensor.node == node]

    def _nodes(self) -> Finding:
        """Nodes search their USB only if a camera is missing, so that play is not disturbed."""
        remote = [one for one in self.site.sensors if one.node] if self.site else []
        playing = self._status.get("sensors", {})
        is_whole = all(one.name in playing and not playing[one.name]["cause"] for one in remote)
        nodes = node_states(self._socket, {one.node or "" for one in remote}, not is_whole)
        lines, faults = [], [one for one in faults_of(self._status) if one.code == "node-slow"]
        for name, node in nodes.items():
            cameras = [
                f"{one.model} {one.serial or 'with no serial'}" for one in node.attached or ()
            ]
            state = f"version {node.version}" if node.version else "no answer"
            lines.append(", ".join([f"{name}: {state}", *cameras]))
            for sensor in self._sensors_on(name):
                if node.cause:
                    faults.append(
                        Fault(device_code("sensor", node.cause), node.detail, sensor.name)
                    )
                elif node.attached is not None:
                    faults += _absence(sensor, node.attached)
        return Finding("\n".join(lines) or "none in use", faults)

    def _gyroscopes(self) -> Finding:
        if not (self.site and self.site.gyroscopes.enabled):
            return Finding("not switched on" if self.site else _NO_SITE)
        try:
            port = Path(find_port(self.site.gyroscopes.port))
        except FaultError as error:
            return Finding("no dongle", [error.fault])
        if not port.exists():
            return Finding("no dongle", [Fault("gyro-unplugged", str(port))])
        barred = [] if engine_may_write(port) else [Fault("gyro-no-permission", str(port))]
        return Finding(f"the dongle is at {port}", barred)

    def _permissions(self) -> Finding:
        paths = [*self._on_usb.device_files(), nearest_existing(self._logs)]
        barred = [Fault("no-permission", str(path)) for path in paths if not engine_may_write(path)]
        user, devices = engine_user().pw_name, counted(len(paths) - 1, "USB device")
        return Finding(f"of user {user}, for {devices} and the game logs", barred)

    def _display(self) -> Finding:
        found = connectors()
        plugged = ", ".join(name for name, is_connected in found.items() if is_connected)
        outputs = (
            f"{plugged or 'nothing'} connected" if found else "the screen names no video outputs"
        )
        its_own = ("display-", "projector-missing", "projector-dark")
        faults = [one for one in faults_of(self._status) if one.code.startswith(its_own)]
        if lacks_projector(found) and not is_closed(self._status):
            faults.append(Fault("no-projector"))
        if not self._status["answered"]:
            return Finding(f"not known without the engine; {outputs}", faults or None)
        return Finding(f"{display_text(self._status['display'])}; {outputs}", faults)

    def _sound(self) -> Finding:
        settings = (self.site or REFERENCE_SITE).display
        return Finding(*check_sound(settings, faults_of(self._status)))

    def _panel(self) -> Finding:
        if not (self.site and self.site.panel):
            return Finding("not switched on" if self.site else _NO_SITE)
        faults = [one for one in faults_of(self._status) if one.code.startswith("panel-")]
        if (panel := self._status.get("panel")) and panel["url"]:
            return Finding(f"at {panel['url']}", faults)
        return Finding("not serving", faults or None)

    def _disk(self) -> Finding:
        free = shutil.disk_usage(nearest_existing(self._logs)).free
        faults = [Fault("disk-full")] * (free < RESERVE_BYTES)
        return Finding(f"{format_megabytes(free // 10**6)} free for {self._logs}", faults)

    def _tick(self, on_trial: Callable[[], None]) -> Finding:
        """Runs a trial only if the engine is idle, since it would slow a game or the compiler."""
        status, codes = self._status, {fault["code"] for fault in self._status["faults"]}
        if status["playing"] and "no-sensors" not in codes:
            faults = [Fault("tick-late")] * ("tick-late" in codes)
            return Finding(f"in play: {tick_text(status)}", faults)
        if codes & {"starting", "engine-denied", "engine-stuck"}:
            return Finding("not tried, since the engine may be busy")
        on_trial()
        from appliance.diagnosis.trial import PLAYERS, trial

        work = trial(self.site or REFERENCE_SITE)
        text = f"with {PLAYERS} simulated players: {work_text(work)}"
        return Finding(text, [Fault("tick-late")] * (work["median_ms"] > 1000 * ON_TIME_SECONDS))


def _absence(sensor: Sensor, cameras: Sequence[CameraId]) -> list[Fault]:
    alike = [one for one in cameras if one.model == sensor.model]
    if any(sensor.serial in (None, one.serial) for one in alike):
        return []
    for one in cameras:
        if sensor.serial in (None, one.serial):
            return [Fault("sensor-wrong-model", f"{one.serial} is a {one.model}", sensor.name)]
    is_sure = all(one.serial for one in cameras)
    return [Fault("sensor-absent" if is_sure else "sensor-unreadable", sensor=sensor.name)]


def _libraries(models: Iterable[str]) -> Finding:
    faults = []
    for driver in drivers_of(models):
        try:
            driver.require_library()
        except FaultError as error:
            faults.append(error.fault)
    for name in _DRAWING_LIBRARIES:
        try:
            ctypes.CDLL(name)
        except OSError as error:
            faults.append(Fault("opengl-missing", str(error)))
    return Finding("the cameras' drivers, OpenGL, EGL and fontconfig", faults)


def _date() -> Finding:
    if date := trusted_date():
        return Finding(f"{date.astimezone():%Y-%m-%d %H:%M %Z}", [])
    return Finding("not trusted", [Fault("date-wrong")])


def check_sound(settings: DisplaySettings, reported: Sequence[Fault]) -> tuple[str, list[Fault]]:
    """What was found, and its faults. `reported` are those of the running services."""
    if not settings.sound:
        return "switched off in the site file", []
    if not shutil.which("aplay"):
        return "no ALSA", [Fault("no-sound", "alsa-utils is not installed")]
    faults = [fault for fault in reported if fault.code == "no-sound"]
    if settings.sound_device:
        return f"on {settings.sound_device}", faults
    if outputs := alsa.outputs():
        return f"{counted(len(outputs), 'output')}: {' '.join(outputs)}", faults
    return "no output", [Fault("no-sound", "no sound card")]


def engine_user() -> pwd.struct_passwd:
    """Where tagfloor is not installed as a service, whoever asks will run it."""
    try:
        return pwd.getpwnam(_SERVICE_USER)
    except KeyError:
        return pwd.getpwuid(os.getuid())


def engine_may_write(path: Path) -> bool:
    user = engine_user()
    if user.pw_uid == os.getuid():
        return os.access(path, os.R_OK | os.W_OK)
    if not os.access(path, os.F_OK):
        return False
    about = path.stat()
    if about.st_uid == user.pw_uid:
        return bool(about.st_mode & stat.S_IWUSR)
    is_member = about.st_gid in os.getgrouplist(user.pw_name, user.pw_gid)
    return bool(about.st_mode & (stat.S_IWGRP if is_member else stat.S_IWOTH))
