"""Telling which camera hangs where, by who sees the installer."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from appliance.commissioning.empty_room import level_camera
from appliance.commissioning.io import CalibrationIO, LiveIO, Prompter
from appliance.commissioning.poses import revised, tilt_of
from appliance.commissioning.stillness import Stillness
from appliance.devices.mailbox import PassiveReader
from appliance.devices.readers import own_readers, readers_of
from appliance.ipc.frame_subscription import subscribe_to_frames
from appliance.model.errors import UserError
from appliance.model.scene import Guide
from appliance.perception.detector import Detector, clear_heads, tops_of
from appliance.site.calibration import CalibratedSite, Calibration
from appliance.site.camera import Camera
from appliance.site.schema import Sensor

_PATIENCE_SECONDS, _FRAME_SECONDS = 120.0, 0.09
_UPRIGHT_DEGREES, _STATURE = 8, 1.7
_MIDDLE_SHARE = 0.4  # of the way from the middle of a view to its nearest edge, at the least


def unnamed(site: CalibratedSite, offered: Mapping[str, Sequence[str]]) -> list[Sensor]:
    """Those whose serial is not among the ones offered to them. A single camera needs none."""
    first, *others = site.sensors
    if not (others or first.serial) and len(offered[first.name]) == 1:
        return []
    return [sensor for sensor in site.sensors if sensor.serial not in offered[sensor.name]]


def with_serials(site: CalibratedSite, serials: Mapping[str, str]) -> Calibration:
    entries = {}
    for sensor in site.sensors:
        if serial := serials.get(sensor.name):
            known = site.measured(sensor)
            is_same = known.serial in (serial, None)
            kept = known if is_same else known.for_another(serial)
            entries[sensor.name] = kept.model_copy(update={"serial": serial})
    return revised(site, entries)


@contextmanager
def io_of_sensors(
    cameras: Sequence[Sensor], socket: Path, prompter: Prompter
) -> Iterator[CalibrationIO]:
    """The engine lends those that it has; the others are opened here."""
    with ExitStack() as stack:
        readers: dict[str | None, PassiveReader] = {}
        with suppress(UserError):  # it waits for serials, and has none open
            if subscription := subscribe_to_frames(socket):
                serials = (sensor.serial for sensor in subscription.rig.site.sensors)
                readers = dict(
                    zip(
                        serials, readers_of(stack.enter_context(closing(subscription))), strict=True
                    )
                )
        others = [one for one in cameras if one.serial not in readers]
        own = stack.enter_context(own_readers(others, socket))
        readers |= zip((one.serial for one in others), own, strict=True)
        yield LiveIO(cameras, [readers[one.serial] for one in cameras], prompter)


def find_camera(sensor: Sensor, io: CalibrationIO, candidates: Sequence[int]) -> int:
    """The one with the installer nearest to the middle of its view. Others may see them too."""
    detectors: dict[int, tuple[Camera, Detector]] = {}
    stillness = {number: Stillness() for number in candidates}
    due, start = dict.fromkeys(candidates, -math.inf), math.inf
    offsets = dict.fromkeys(candidates, math.inf)
    planned = Camera.of(sensor)
    reach = (planned.position[2] - _STATURE) / -planned.axes[2, 2]
    x, y, _ = planned.position + reach * planned.axes[:, 2]
    is_tilted = tilt_of(sensor) > _UPRIGHT_DEGREES
    headline = f"Stand where {sensor.name} looks" if is_tilted else f"Stand under {sensor.name}"
    advice = f"Walk to about ({x:.1f}, {y:.1f}), and stand still"
    for frame in io.frames(candidates, lambda number, t: t >= due[number]):
        number, start = frame.sensor, min(start, frame.t)
        due[number] = frame.t + _FRAME_SECONDS
        if number not in detectors:
            camera = level_camera(sensor, frame.depth)
            detectors[number] = camera, Detector([camera], [None])
        (camera, detector), still = detectors[number], stillness[number]
        heads = detector.detect(frame._replace(sensor=0))
        tops = tops_of(clear_heads(heads))
        if len(tops):
            # From where it should see them, whichever way round it hangs.
            apart = np.linalg.norm(tops - camera.position - reach * camera.axes[:, 2], axis=1)
            top, offsets[number] = tops[apart.argmin()], apart.min()
            still.see(frame.t, top[:2])
            middle = camera.position + camera.axes[:, 2] * (
                (top - camera.position) @ camera.axes[:, 2]
            )
            is_central = camera.clearance(top) > _MIDDLE_SHARE * camera.clearance(middle)
            rivals = [offsets[one] for one in candidates if stillness[one].progress > 0.3]
            if still.progress >= 1 and is_central and offsets[number] == min(rivals):
                return number
        if frame.t - start > _PATIENCE_SECONDS:
            break
        progress = max(one.progress for one in stillness.values())
        io.show(Guide(headline, advice, min(progress, 1.0)))
    raise UserError(
        f"no camera saw anyone come to stand under {sensor.name}. Check where they point, or give "
        f"its serial with `tagfloor calibrate names --serial {sensor.name}=SERIAL`."
    )
