"""The test's side of libusb.c: four Kinects, what they see, and what goes wrong with them."""

import os
import subprocess
from pathlib import Path

import numpy as np

from appliance.model.sensors import KINECT_V1
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.site.site_file import site_text
from tests.support.doubles.dumps import codes_of

FAULTS = (
    *("none", "unplugged", "hang", "refused", "unreadable", "nameless", "deaf", "silent"),
    *("frozen", "empty", "crash", "gaps", "lossy", "signals", "shuffling", "stalling", "torn"),
)
SERIALS = [f"A0036200000000{camera}A" for camera in range(4)]
SITE = REFERENCE_SITE.model_copy(
    update={
        "sensors": tuple(
            sensor.model_copy(update={"serial": serial})
            for sensor, serial in zip(REFERENCE_SITE.sensors, SERIALS, strict=True)
        )
    }
)

_CAMERA = np.dtype(
    [(name, np.int32) for name in ("fault", "shift", "holder", "streaming")]
    + [("packing_seconds", np.float32)]
)
_BUS = np.dtype([("starts", np.int32), ("order", np.int32, 4), ("cameras", _CAMERA, 4)])
_FLOOR_CODE = 1024
_OVERFLOWING_CODE = 1090  # reads as 6351 mm in the library's own table


class Bus:
    """Unless told what to show, camera N sees a floor at a distance that tells which it is."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        source, library = Path(__file__).with_name("libusb.c"), folder / "libusb-1.0.so.0"
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-o", library, source], check=True)
        self._bus = np.memmap(folder / "bus", _BUS, "w+", shape=1)
        self.cameras = self._bus["cameras"][0]
        self.cameras["shift"] = 200
        self.reorder(range(4))
        for camera in range(4):
            self.show(camera, [floor_codes(camera, picture) for picture in range(3)])
        self.site_file = folder / "site.toml"
        self.site_file.write_text(site_text(SITE))
        self.variables = {"USB_DOUBLE": str(folder), "LD_LIBRARY_PATH": str(folder)}

    @property
    def environment(self):
        return {**os.environ, **self.variables}

    @property
    def starts(self):
        """How many processes have started using USB."""
        return int(self._bus["starts"][0])

    def show(self, camera, pictures):
        """Pictures of codes, played in a loop by whoever opens the camera from now on."""
        with (self.folder / f"pictures-{camera}").open("wb") as file:
            for codes in pictures:
                bits = np.unpackbits(codes.astype(">u2").view(np.uint8)).reshape(-1, 16)
                file.write(np.packbits(bits[:, 5:]).tobytes())

    def show_rounds(self, rounds):
        """Each camera plays its frames from these rounds of a simulated stage."""
        frames = [frame for one_round in rounds for frame in one_round]
        for camera in range(4):
            self.show(camera, (codes_of(one.depth) for one in frames if one.sensor == camera))

    def set(self, camera, fault):
        self.cameras["fault"][camera] = FAULTS.index(fault)

    def reorder(self, order):
        self._bus["order"][0] = list(order)

    def holder(self, camera):
        """The process that claimed the camera last."""
        return int(self.cameras["holder"][camera])


def floor_codes(camera, picture):
    """Every pixel differs from one picture to the next. The right-hand tenth gives no reading."""
    codes = np.full(KINECT_V1.shape, _FLOOR_CODE - 20 * camera - picture, np.uint16)
    codes[:, 576:608], codes[:, 608:] = _OVERFLOWING_CODE, 2047
    return codes


def millimetres(codes, shift=200):
    """libfreenect's formula, written apart from the product's."""
    metric = 0.1042 * (np.asarray(codes) / 4 - shift - 0.375)
    depth = 10 * 120 * 7.5 / (7.5 - metric)
    return np.where((depth > 0) & (depth < 10_000), np.floor(depth), 0)


def camera_of(depth):
    """Which camera took this picture of its floor. Fails if it has pixels of another."""
    assert np.ptp(depth[:, :576][depth[:, :576] > 0]) == 0
    assert np.mean(depth[:, :576] > 0) > 0.95
    floors = millimetres(_FLOOR_CODE - 20 * np.arange(4) - 1)
    return int(np.abs(floors - depth.max()).argmin())
