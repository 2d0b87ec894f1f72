"""The real SDK, with the cameras of `$REALSENSE_DOUBLE/cameras.json` attached to each context.

A process gets this in place of the SDK when its folder is on PYTHONPATH. A camera is the SDK's own
software device, or its playback of a file. Only listing a software device and unplugging it are
made up here, since the SDK does neither.
"""

import ctypes
import importlib.machinery
import importlib.util
import json
import math
import os
import sys
import threading
import time
from pathlib import Path

import numpy as np

ctypes.CDLL("/usr/lib/x86_64-linux-gnu/libusb-1.0.so.0")  # not the Kinects' double of it
_elsewhere = [one for one in sys.path if Path(one) != Path(__file__).parent]
_spec = importlib.machinery.PathFinder.find_spec("pyrealsense2", _elsewhere)
rs = sys.modules["pyrealsense2"] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(rs)

_FOLDER = Path(os.environ["REALSENSE_DOUBLE"])
_real_context = rs.context


def _cameras():
    return json.loads((_FOLDER / "cameras.json").read_text())


class SoftwareCamera:
    def __init__(self, serial):
        about = _cameras()[serial]
        self.serial, self.device = serial, rs.software_device()
        self._pictures = np.load(_FOLDER / f"{serial}.npy", mmap_mode="r")
        info = rs.camera_info
        self.device.register_info(info.serial_number, serial)
        self.device.register_info(info.product_id, about["product"])
        self.device.register_info(info.usb_type_descriptor, about["usb"])
        self.sensor, optics = self.device.add_sensor("Stereo Module"), rs.intrinsics()
        optics.height, optics.width = self._pictures.shape[1:]
        optics.fx, optics.fy, optics.ppx, optics.ppy = about["optics"]
        for rate in about["rates"]:
            stream = rs.video_stream()
            stream.type, stream.fmt, stream.bpp = rs.stream.depth, rs.format.z16, 2
            stream.width, stream.height, stream.intrinsics = optics.width, optics.height, optics
            stream.fps = stream.uid = rate
            self.sensor.add_video_stream(stream)
        self.sensor.add_read_only_option(rs.option.depth_units, about["unit"])
        for option, most in ((rs.option.emitter_enabled, 1), (rs.option.laser_power, 360)):
            limits = rs.option_range()
            limits.min, limits.max, limits.step, limits.default = 0, most, 1, 0
            self.sensor.add_option(option, limits)

    def __getattr__(self, name):
        return getattr(self.device, name)

    def is_connected(self):
        return _cameras()[self.serial]["fault"] != "unplugged"

    def first_depth_sensor(self):
        threading.Thread(target=self._film, daemon=True).start()
        return self.device.first_depth_sensor()

    def push(self, number, picture):
        for profile in self.sensor.get_active_streams():
            frame = rs.software_video_frame()
            frame.pixels = pixels = self._pictures[picture % len(self._pictures)]
            frame.stride, frame.bpp, frame.frame_number = pixels.strides[0], 2, number
            frame.timestamp = 1000 * number / profile.fps()
            frame.domain = rs.timestamp_domain.hardware_clock
            frame.profile = profile.as_video_stream_profile()
            frame.depth_units = self.sensor.get_option(rs.option.depth_units)
            self.sensor.on_video_frame(frame)

    def _film(self):
        """By the date, so that the cameras of all processes show the same moment."""
        options = (rs.option.emitter_enabled, rs.option.laser_power)
        while True:
            about, streams = _cameras()[self.serial], self.sensor.get_active_streams()
            rate, start = streams[0].fps() if streams else 100, about["start"]
            number = math.floor((time.time() - start) * rate) + 1
            time.sleep(max(start + number / rate - time.time(), 0))
            is_lit = [self.sensor.get_option(one) for one in options] == [1, 360]
            is_lost = about["fault"] == "narrow" and rate > 30 and number % 2
            if is_lit and not is_lost and about["fault"] not in ("stalled", "unplugged"):
                picture = 0 if about["fault"] == "frozen" else number * max(about["rates"]) // rate
                if about.get("once"):
                    picture = picture + 2 if 0 <= picture < len(self._pictures) - 2 else number % 2
                self.push(round(start * rate + number) % 2**31, picture)


class _Context:
    def __init__(self, settings):
        assert json.loads(settings) == {"inherit": False, "dds": {"enabled": False}}
        self._real, self._files = _real_context(settings), []

    def query_devices(self):
        software = []
        for serial, about in _cameras().items():
            if about["fault"] == "unplugged":
                continue
            if (file := _FOLDER / f"{serial}.db3").exists():
                self._files.append(self._real.load_device(str(file)))  # listed while it lives
            else:
                software.append(SoftwareCamera(serial))
        return [*self._real.query_devices(), *software]


def record(serial):
    """Makes the file from which the SDK plays this camera from now on."""
    camera = SoftwareCamera(serial)
    recorder = rs.recorder(str(_FOLDER / f"{serial}.db3"), camera.device)
    (sensor,) = recorder.query_sensors()
    profile = max(sensor.get_stream_profiles(), key=lambda one: one.fps())
    sensor.open(profile)
    sensor.start(rs.frame_queue(1))
    for number in range(len(camera._pictures)):
        camera.push(number, number)
        time.sleep(1 / profile.fps())
    time.sleep(0.3)  # for its writing thread
    sensor.stop()
    sensor.close()


rs.context, rs.record_double = _Context, record
