"""The cameras on USB, from the kernel's own list. No stream is opened."""

from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from appliance.devices import realsense
from appliance.devices.driver import CameraId
from appliance.devices.supervisor import wait_for_serials
from appliance.faults.table import Fault, FaultError
from appliance.model.errors import UserError
from appliance.model.sensors import KINECT_V1
from native.kinect.freenect import NO_SERIAL

DEVICES, NODES, VIDEO = Path("/sys/bus/usb/devices"), Path("/dev/bus/usb"), Path("/dev")

_PARTS = {
    "camera": ("045e:02ae", "045e:02bf"),
    "audio": ("045e:02ad", "045e:02be", "045e:02c3", "045e:02bb"),
    "motor": ("045e:02b0", "045e:02c2"),  # in later models the hub; both run on USB power alone
    "realsense": tuple(f"8086:{product}" for product in realsense.PRODUCTS),
}
_HIGH_SPEED, _SUPER_SPEED = 480, 5000


class Part(NamedTuple):
    """A RealSense, or one of the USB devices behind a Kinect's own hub."""

    kind: str
    port: str  # as in 1-2.3: the bus, and the port of each hub on the way
    serial: str  # a RealSense's is its chip's, and not the one on its label
    speed: float  # Mbit/s
    node: Path
    video_nodes: list[Path]
    drivers: frozenset[str]
    is_configured: bool  # the kernel leaves it listed when it refuses it the bandwidth

    @property
    def bus(self) -> str:
        return self.port.partition("-")[0]

    @property
    def hub(self) -> str:
        return self.port.rpartition(".")[0]


class Usb:
    """One look at what is plugged in, for a site that expects cameras of these models."""

    def __init__(self, models: Set[str]) -> None:
        self._models = models
        self.cameras = wait_for_serials(self._list)

    def descriptions(self) -> list[str]:
        kinects = [one for one in self._parts if one.kind == "camera"]
        return [
            f"{camera.model} {camera.serial or 'with no serial'}"
            + (f" on bus {part.bus}, port {part.port}" if part else "")
            for camera, part in zip_longest(self.cameras, kinects)
        ]

    def faults(self) -> list[Fault]:
        return wiring_faults(self._parts) + self._listing_faults

    def device_files(self) -> list[Path]:
        """Those that the drivers open."""
        files = [part.node for part in self._parts if part.kind != "motor"]
        return files + [node for part in self._parts for node in part.video_nodes]

    def _list(self) -> list[CameraId]:
        """The Kinects come first. Later models keep their serial in the audio device."""
        self._parts = camera_parts()
        audio = {part.hub: part.serial for part in self._parts if part.kind == "audio"}
        serials = [
            audio.get(part.hub) or None if part.serial in ("", NO_SERIAL) else part.serial
            for part in self._parts
            if part.kind == "camera"
        ]
        cameras = [CameraId(KINECT_V1.name, serial) for serial in serials]
        self._listing_faults: list[Fault] = []
        if self._models - {KINECT_V1.name} or any(one.kind == "realsense" for one in self._parts):
            try:
                cameras += realsense.attached()  # only the SDK knows their serials
            except FaultError:
                pass  # the doctor's check of the libraries says so
            except UserError as error:
                self._listing_faults = [Fault("sensor-open-failed", str(error))]
        return cameras


def camera_parts() -> list[Part]:
    parts = []
    for folder in sorted(DEVICES.glob("*-*")):
        with suppress(OSError):  # an interface, or a device pulled while we look
            parts += _part(folder)
    return parts


def wiring_faults(parts: list[Part]) -> list[Fault]:
    cameras = [part for part in parts if part.kind == "camera"]
    hubs = {camera.hub for camera in cameras}
    return [
        *(
            Fault("usb-no-power", f"a motor at port {part.port}")
            for part in parts
            if part.kind == "motor" and not {part.hub, part.port} & hubs
        ),
        *_crowding(cameras),
        *(
            Fault("usb-slow", f"{one.speed:g} Mbit/s at port {one.port}")
            for one in cameras
            if one.speed < _HIGH_SPEED
        ),
        *(Fault("usb-claimed", f"port {one.port}") for one in cameras if "kinect" in one.drivers),
        *(fault for one in parts if one.kind == "realsense" for fault in _realsense_faults(one)),
    ]


def _realsense_faults(part: Part) -> Iterator[Fault]:
    if part.speed < _SUPER_SPEED:
        yield Fault("usb-slow", f"a RealSense has {part.speed:g} Mbit/s at port {part.port}")
    if "uvcvideo" not in part.drivers:
        yield Fault("usb-no-driver", f"port {part.port}")


def _crowding(cameras: list[Part]) -> Iterator[Fault]:
    """xHCI reserves the colour stream too, so a link takes one Kinect. An EHCI bus takes two."""
    for bus in dict.fromkeys(camera.bus for camera in cameras):
        ports = [camera.port for camera in cameras if camera.bus == bus]
        if (DEVICES / f"usb{bus}").resolve().parent.joinpath("driver").resolve().name[:4] == "ehci":
            if len(ports) > 2:
                yield Fault("usb-crowded", f"{len(ports)} Kinects on bus {bus}")
            continue
        for root, count in Counter(port.partition(".")[0] for port in ports).items():
            if count > 1:
                yield Fault("usb-crowded", f"{count} Kinects behind the hub at port {root}")
    for camera in cameras:
        if not camera.is_configured:
            yield Fault("usb-crowded", f"the kernel could not configure port {camera.port}")


def _part(folder: Path) -> list[Part]:
    def read(name: str) -> str:
        return (folder / name).read_text(errors="replace").strip()

    usb_id = f"{read('idVendor')}:{read('idProduct')}"
    return [
        Part(
            kind,
            folder.name,
            read("serial") if (folder / "serial").exists() else "",
            float(read("speed")),
            NODES / read("busnum").zfill(3) / read("devnum").zfill(3),
            [VIDEO / one.name for one in sorted(folder.glob("*:*/video4linux/video*"))],
            frozenset(link.resolve().name for link in folder.glob("*:*/driver")),
            bool(read("bConfigurationValue")),
        )
        for kind, ids in _PARTS.items()
        if usb_id in ids
    ]
