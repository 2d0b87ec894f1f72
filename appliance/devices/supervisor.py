"""A site's cameras, each with a capture process and a thread that keeps one running."""

import logging
import multiprocessing
import signal
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from time import monotonic

from appliance.devices import realsense
from appliance.devices.driver import (
    CameraId,
    CaptureFailure,
    Driver,
    Report,
    SensorCause,
    SensorHealth,
    SensorState,
)
from appliance.devices.kinect import driver as kinect
from appliance.devices.mailbox import Mailbox
from appliance.devices.remote import RemoteCameras, node_states
from appliance.faults.log import RateLimiter, log_fault
from appliance.faults.table import FaultError, device_code
from appliance.model.errors import UserError
from appliance.model.sensors import KINECT_V1
from appliance.site.schema import Sensor
from appliance.system.workers import Child

DRIVERS: dict[str, Driver] = {
    KINECT_V1.name: kinect,
    **dict.fromkeys(realsense.PRODUCTS.values(), realsense),
}

_BLANK_SECONDS = 15.0
_LAUNCH_SECONDS = 30.0  # for Python to start on a busy box
_SILENCE_SECONDS = 3.0
_TURN_SECONDS = 1.0  # a camera that hangs while opening holds up the others no longer
_PARTING_SECONDS = 0.5  # for a process to switch its camera off
_PAUSES = (0.5, 3.0)  # from one start to the next; doubled at each failure
_SETTLED_SECONDS = 10.0

logger = logging.getLogger(__name__)


def check_setup(sensors: Sequence[Sensor]) -> None:
    """Refuses what no retry can cure."""
    models = {sensor.model for sensor in sensors if not sensor.node}
    for driver in drivers_of(models):
        driver.require_library()
    require_serials(sensors)


def drivers_of(models: Iterable[str]) -> list[Driver]:
    return list(dict.fromkeys(DRIVERS[model] for model in sorted(models)))


def attached_cameras(models: Iterable[str] | None = None) -> list[CameraId]:
    """What the drivers of these models find, or else every driver that works."""
    found = []
    for driver in drivers_of(DRIVERS if models is None else models):
        try:
            found += driver.attached()
        except UserError as error:
            if models is not None:
                raise
            logger.warning("One kind of camera is left out: %s", error)
    return found


def cameras_of_node(name: str, socket: Path) -> list[CameraId]:
    node = node_states(socket, [name], wants_listing=True)[name]
    if node.cause and not node.attached:
        raise FaultError(device_code("sensor", node.cause), node.detail)
    return list(node.attached or ())


def wait_for_serials(list_cameras: Callable[[], list[CameraId]]) -> list[CameraId]:
    """Waits out blank serials: later Kinects lose theirs for about 10 s after each open."""
    deadline = time.monotonic() + _BLANK_SECONDS
    while True:
        cameras = list_cameras()
        if all(one.serial for one in cameras) or time.monotonic() > deadline:
            return cameras
        time.sleep(0.5)


def require_serials(sensors: Sequence[Sensor], on_usb: Sequence[CameraId] = ()) -> None:
    lacking = [sensor.name for sensor in sensors if sensor.serial is None]
    if lacking and len(sensors) > 1:
        found = ", ".join(one.serial or "one unreadable" for one in on_usb)
        hint = f". On USB now: {found}" if found else ""
        raise FaultError("not-named", f"the site gives no serial for {', '.join(lacking)}{hint}")


class Cameras:
    """Keeps each sensor's mailbox filled, from USB or from its node. Only `close` ever waits."""

    def __init__(
        self, sensors: Sequence[Sensor], mailboxes: Sequence[Mailbox], socket: Path | None = None
    ) -> None:
        """The engine's socket says where the relay is, for sensors on nodes."""
        self._names, pairs = (
            [one.name for one in sensors],
            list(zip(sensors, mailboxes, strict=True)),
        )
        self._supervisors = [
            Supervisor(sensor.name, CameraId(sensor.model, sensor.serial), mailbox)
            for sensor, mailbox in pairs
            if not sensor.node
        ]
        self._remote = None
        if remote := [(sensor, mailbox) for sensor, mailbox in pairs if sensor.node]:
            assert socket
            self._remote = RemoteCameras(remote, socket)

    def health(self) -> dict[str, SensorHealth]:
        health = {supervisor.name: supervisor.health() for supervisor in self._supervisors}
        health |= self._remote.health() if self._remote else {}
        return {name: health[name] for name in self._names}

    def close(self) -> None:
        for supervisor in self._supervisors:
            supervisor.stopping.set()  # so that they all part at once
        for one in filter(None, [self._remote, *self._supervisors]):
            one.close()


class Supervisor(threading.Thread):
    """Restarts one camera's process, since an old USB context may miss a replugged camera."""

    _turn = threading.Lock()

    def __init__(self, name: str, camera: CameraId, mailbox: Mailbox) -> None:
        super().__init__(name=name, daemon=True)
        self._camera, self.mailbox = camera, mailbox
        self._capture = DRIVERS[camera.model].capture
        self.stopping = threading.Event()
        self._health = SensorHealth("starting", monotonic())
        self._logged: tuple[SensorState, SensorCause | None] = ("starting", None)
        self._limiter = RateLimiter()
        self.start()

    def health(self) -> SensorHealth:
        return replace(self._health, received=self.mailbox.received, used=self.mailbox.used)

    def close(self) -> None:
        self.stopping.set()
        self.join(_SILENCE_SECONDS)  # a process stuck in the kernel outlives a kill

    def run(self) -> None:
        shortest, longest = _PAUSES
        pause = shortest
        while True:
            started = monotonic()
            try:
                self._try_once()
            except OSError as error:  # no memory or descriptors for a process, for now
                self._enter("dead", "crashed", str(error))
            lasted = monotonic() - started
            if self.stopping.wait(max(pause - lasted, shortest / 2)):
                return
            pause = shortest if lasted > _SETTLED_SECONDS else min(2 * pause, longest)
            self._health = replace(self._health, restarts=self._health.restarts + 1)

    def _try_once(self) -> None:
        # The child inherits this, so Ctrl-C cannot catch it starting and print a traceback.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        with ExitStack() as stack:
            # Cameras are opened one at a time.
            turn = stack.enter_context(ExitStack())
            if self._turn.acquire(timeout=_TURN_SECONDS):
                turn.callback(self._turn.release)
            reports, their_end = multiprocessing.Pipe(duplex=False)
            with their_end:
                child = Child(self._capture, self._camera, self.mailbox.address(), their_end)
            stack.enter_context(closing(child))
            stack.callback(child.wait, _PARTING_SECONDS)
            stack.enter_context(reports)
            try:
                report = self._receive(reports, _LAUNCH_SECONDS)
                while not self.stopping.is_set():
                    report = self._receive(reports, _SILENCE_SECONDS + report.delay)
                    if report.sent:
                        turn.close()
            except CaptureFailure as fault:
                self._enter("dead", fault.cause, fault.detail)
                if fault.cause == "hung":
                    child.close()  # it would not use its time to part
            except EOFError:
                child.wait(_PARTING_SECONDS)
                self._enter("dead", "crashed", f"exit status {child.exit_code}")

    def _receive(self, reports: Connection, patience: float) -> Report:
        deadline = monotonic() + patience
        while not reports.poll(_PARTING_SECONDS):
            if self.stopping.is_set():
                return Report()
            if monotonic() > deadline:
                raise CaptureFailure("hung")
        report: Report | CaptureFailure = reports.recv()
        if isinstance(report, CaptureFailure):
            # A copy: its own traceback would hold the original, and so the child's descriptors.
            raise CaptureFailure(report.cause, report.detail)
        health = self._health
        if report.invalid_share is not None:
            health = replace(health, invalid_share=report.invalid_share)
        self._health = replace(health, lost=health.lost + report.lost)
        if report.sent:
            self._enter("streaming")
        return report

    def _enter(
        self, state: SensorState, cause: SensorCause | None = None, detail: str = ""
    ) -> None:
        now = monotonic()
        since = self._health.since if state == self._health.state else now
        self._health = replace(self._health, state=state, since=since, cause=cause, detail=detail)
        # A loose cable must not flood the log. The state that it ends in is logged in due course.
        if (state, cause) != self._logged and self._limiter.take(now):
            self._logged = (state, cause)
            if fault := self._health.fault(self.name):
                log_fault(fault)
            else:
                fields = {"TAGFLOOR_SENSOR": self.name}
                logger.info("sensor %s is %s", self.name, state, extra=fields)
