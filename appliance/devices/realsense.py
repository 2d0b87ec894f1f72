"""The driver of the RealSense D455, D456 and D435: depth alone, from the camera with one serial."""

import multiprocessing
import os
from contextlib import closing, suppress
from importlib.util import find_spec
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

import numpy as np

from appliance.devices.driver import CameraId, CaptureFailure, Report
from appliance.devices.frame_gate import REPORT_SECONDS, FrameGate
from appliance.devices.mailbox import Address, Sender
from appliance.faults.table import FaultError
from appliance.model.errors import UserError
from appliance.model.sensors import MODELS, REALSENSE_D435, REALSENSE_D455
from appliance.system.workers import Child
from native.arrays import Depth

# By USB product id. The D456 has the D455's.
PRODUCTS = {"0b5c": REALSENSE_D455.name, "0b07": REALSENSE_D435.name, "0b3a": REALSENSE_D435.name}

_SETTINGS = '{"inherit": false, "dds": {"enabled": false}}'  # no discovery, whatever a file says
_RATES = (60, 30)
_TRIAL_FRAMES, _LEAST_ARRIVING = 180, 0.7  # with a smaller share, the link does not bear the rate
_OPENING_SECONDS, _LISTING_SECONDS = 5.0, 20.0
_UNREADABLE = CameraId(REALSENSE_D455.name, None)


def require_library() -> None:
    if not find_spec("pyrealsense2"):
        raise FaultError("library-missing", "pyrealsense2, for RealSense cameras, is not installed")


def attached() -> list[CameraId]:
    """Asks in a process of its own, since the SDK can hang on a sick camera."""
    require_library()
    answers, their_end = multiprocessing.Pipe(duplex=False)
    with their_end:
        child = Child(_list, their_end)
    with answers, closing(child):
        answer: list[CameraId] | str = "the SDK gave no answer"
        with suppress(EOFError):
            answer = answers.recv() if answers.poll(_LISTING_SECONDS) else answer
    if isinstance(answer, str):
        raise UserError(f"the RealSense cameras cannot be listed: {answer}. Replug them.")
    return answer


def _list(answers: Connection) -> None:
    try:
        rs = _sdk()
        answers.send([camera for camera, _ in _devices(rs, rs.context(_SETTINGS))])
    except (ImportError, RuntimeError) as error:
        answers.send(str(error))


def capture(camera: CameraId, address: Address, supervisor: Connection) -> None:
    with suppress(BrokenPipeError):
        supervisor.send(Report(delay=_OPENING_SECONDS))
        try:
            rs = _sdk()
            context = rs.context(_SETTINGS)
            _Stream(rs, _find(rs, context, camera), Sender(address), supervisor).run(camera)
        except (ImportError, RuntimeError) as error:
            supervisor.send(CaptureFailure("open_failed", str(error)))
        except CaptureFailure as fault:
            supervisor.send(fault)


def _sdk() -> Any:
    """Only for a process of the driver's own."""
    # The SDK keeps usage statistics under the home folder, and has no setting against that.
    os.environ.update(HOME=os.devnull, RS2_RUM_CLOUD_ENABLED="0")
    import pyrealsense2

    return pyrealsense2


def _devices(rs: Any, context: Any) -> list[tuple[CameraId, Any]]:
    """A camera that fails to answer hides no other. Other products are left out."""
    found: list[tuple[CameraId, Any]] = []
    devices = context.query_devices()
    for number in range(len(devices)):
        try:
            device = devices[number]
            if model := PRODUCTS.get(device.get_info(rs.camera_info.product_id).lower()):
                serial = device.get_info(rs.camera_info.serial_number)
                found.append((CameraId(model, serial), device))
        except RuntimeError:
            found.append((_UNREADABLE, None))
    return found


def _find(rs: Any, context: Any, wanted: CameraId) -> Any:
    devices = _devices(rs, context)
    serials = [camera.serial or "one unreadable" for camera, _ in devices]
    found = f"found {', '.join(serials) or 'no RealSense'}"
    matches = [one for one in devices if one[1] and wanted.serial in (None, one[0].serial)]
    if not matches:
        raise CaptureFailure("absent" if all(one for _, one in devices) else "unreadable", found)
    if len(matches) > 1:
        raise CaptureFailure("ambiguous", found)
    ((camera, device),) = matches
    if camera.model != wanted.model:
        raise CaptureFailure("wrong_model", f"{camera.serial} is a {camera.model}")
    link = rs.camera_info.usb_type_descriptor
    if device.supports(link) and device.get_info(link).startswith("2"):
        raise CaptureFailure("usb2", f"USB {device.get_info(link)}")
    return device


class _Stream:
    """It uses the depth sensor directly. A pipeline would wait 15 s for a missing camera."""

    def __init__(self, rs: Any, device: Any, sender: Sender, supervisor: Connection) -> None:
        self._rs, self._device, self._sensor = rs, device, device.first_depth_sensor()
        self._sender, self._supervisor = sender, supervisor

    def run(self, camera: CameraId) -> None:
        """Streams at the highest rate that the link bears, until a fault has been sent."""
        profiles = self._profiles(camera)
        self._light_the_floor()
        for profile in profiles:
            is_last = profile is profiles[-1]
            queue = self._rs.frame_queue(1)  # which keeps the newest frame
            try:
                self._sensor.open(profile)
            except RuntimeError:
                if is_last:
                    raise
                continue
            self._sensor.start(queue)
            try:
                # The fault goes first, since stopping a sick camera can hang.
                if fault := self._pass_frames(profile, queue, is_last):
                    self._supervisor.send(fault)
                    if fault.cause in ("no_frames", "frozen"):
                        with suppress(RuntimeError):
                            self._device.hardware_reset()
                    return
            finally:
                with suppress(RuntimeError):  # it may have left USB
                    self._sensor.stop()
                    self._sensor.close()
            self._supervisor.send(Report(delay=_OPENING_SECONDS))

    def _profiles(self, camera: CameraId) -> list[Any]:
        rs, (rows, columns) = self._rs, MODELS[camera.model].shape
        by_rate = {}
        for profile in self._sensor.get_stream_profiles():
            if (profile.stream_type(), profile.format()) == (rs.stream.depth, rs.format.z16):
                video = profile.as_video_stream_profile()
                if (video.height(), video.width()) == (rows, columns):
                    by_rate[video.fps()] = video
        if profiles := [by_rate[rate] for rate in _RATES if rate in by_rate]:
            return profiles
        raise CaptureFailure("open_failed", f"it offers no depth of {columns} x {rows} at 30 Hz")

    def _light_the_floor(self) -> None:
        """A plain floor gives stereo nothing to match but the camera's own dots."""
        sensor, options = self._sensor, self._rs.option
        for option in (options.emitter_enabled, options.laser_power):
            if sensor.supports(option) and not sensor.is_option_read_only(option):
                is_power = option == options.laser_power
                sensor.set_option(option, sensor.get_option_range(option).max if is_power else 1)

    def _pass_frames(self, profile: Any, queue: Any, is_last: bool) -> CaptureFailure | None:
        """Returns None if a lower rate should be tried."""
        optics, scale = profile.get_intrinsics(), 1000 * self._sensor.get_depth_scale()
        self._sender.describe((optics.fx, optics.fy), (optics.ppx, optics.ppy), 1 / profile.fps())
        gate = FrameGate(self._sender, (optics.height, optics.width))
        report_at, arrived, missed, number = 0.0, 0, 0, None
        while not gate.is_overdue:
            has_frame, frame = queue.try_wait_for_frame(round(1000 * REPORT_SECONDS))
            now = monotonic()  # the camera's own stamps follow the date, which can jump
            if has_frame:
                before, number = number, frame.get_frame_number()
                gap = 0 if before is None else max(number - before - 1, 0)
                arrived, missed, gate.lost = arrived + 1, missed + gap, gate.lost + gap
                _to_millimetres(np.asanyarray(frame.get_data()), scale, gate.depth)
                gate.offer(now)
            elif not self._device.is_connected():
                return CaptureFailure("unplugged")
            if arrived + missed >= _TRIAL_FRAMES:
                if arrived < _LEAST_ARRIVING * (arrived + missed) and not is_last:
                    return None
                arrived = missed = 0
            if now >= report_at:
                report_at = now + REPORT_SECONDS
                self._supervisor.send(gate.report())
        return CaptureFailure(gate.trouble) if is_last or number is not None else None


def _to_millimetres(units: Depth, scale: float, out: Depth) -> None:
    if round(scale, 4) == 1:
        out[...] = units
    else:
        depth = np.rint(units * np.float32(scale))
        out[...] = depth * (depth < 2**16)
