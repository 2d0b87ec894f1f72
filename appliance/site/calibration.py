"""What the machine has measured of a site, and the site with that put in."""

import operator
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field

from appliance.model.frames import Intrinsics
from appliance.model.sensors import KINECT_V1
from appliance.site.schema import (
    MAX_MASKS,
    Centre,
    Corners,
    Extent,
    Focal,
    Mask,
    PlayField,
    Position,
    Projector,
    Rotation,
    Sensor,
    Side,
    Site,
)
from appliance.site.section import Number, Section

FORMAT = 2  # format 1 lacks only `model`, `focal` and `centre`

_MASK_EXCESS = 0.1  # metres that a turned mask may cover beside its own floor

Step = Literal["background", "sensors", "projector"]
BackgroundName = Annotated[str, Field(pattern=r"^[0-9a-f]{16}\.png$")]


class Pose(Section):
    position: Position
    rotation: Rotation

    @classmethod
    def of(cls, sensor: Sensor) -> "Pose":
        numbers = sensor.model_dump(include={"position", "rotation"})
        return cls.model_validate({key: [round(n, 4) for n in numbers[key]] for key in numbers})


class SensorCalibration(Section):
    model: str = KINECT_V1.name  # of the camera that hangs here
    serial: str | None = None
    pose: Pose | None = None
    guess: Pose | None = None  # the site file's, from which that started
    focal: Focal | None = None  # with which the pose was measured
    centre: Centre | None = None
    background: BackgroundName | None = None
    is_levelled: bool = False  # its height and tilt are measured
    is_aligned: bool = False  # and so are its place and yaw
    floor_error_cm: Number | None = None

    def for_another(self, serial: str) -> "SensorCalibration":
        """Another camera in the same place keeps only the pose, to start from."""
        return SensorCalibration(model=self.model, serial=serial, pose=self.pose, guess=self.guess)


class SeamFit(Section):
    sensors: tuple[str, str]
    crossings: int
    error_cm: Number


class PictureFit(Section):
    projectors: tuple[Projector, ...] = Field(min_length=1)
    screen: tuple[Extent, Extent]
    lit_field: tuple[Side, Side]
    sought_field: tuple[Side, Side]  # what the site file asked for then
    error_cm: Number  # on marks that the fit did not use
    overlap_cm: Number | None = None  # the most by which neighbours are likely to disagree
    is_current: bool = True  # False once the sensors that it was measured by have moved


class MovedMask(Section):
    """A mask that stayed over its piece of floor when the field was moved."""

    written: Mask  # as the site file has it
    corners: Corners  # where it lies now, all the way round

    def boxes(self, most: int) -> list[Mask]:
        """Masks lie square with the field, so one that is askew is covered piece by piece."""
        a, b, c, d = (complex(*corner) for corner in self.corners)
        if abs(b - a) < abs(d - a):
            b, d = d, b
        skew = min(abs((b - a).real), abs((b - a).imag))
        count = min(int(skew / _MASK_EXCESS) + 1, most)
        cuts = [(a + (b - a) * n / count, d + (c - d) * n / count) for n in range(count + 1)]
        return [_box_round([*one, *other]) for one, other in pairwise(cuts)]


def _box_round(places: list[complex]) -> Mask:
    xs, ys = [round(one.real, 4) for one in places], [round(one.imag, 4) for one in places]
    return Mask(corners=((min(xs), min(ys)), (max(xs), max(ys))))


class Calibration(Section):
    format: int = FORMAT
    change: str = ""  # what was done last
    date: str | None = None
    sensors: dict[str, SensorCalibration] = Field(default_factory=dict)
    seams: tuple[SeamFit, ...] = ()
    picture: PictureFit | None = None
    masks: tuple[MovedMask, ...] | None = None

    def moved(self, mask: Mask) -> MovedMask | None:
        """None for one that was written since, which is measured from the field as it is."""
        return next((one for one in self.masks or () if one.written == mask), None)


class CalibratedSite(Site):
    """A site with its measured poses, pictures and masks in place of the planned ones."""

    calibration: Calibration = Field(default=Calibration(), exclude=True)
    folder: Path | None = Field(default=None, exclude=True)  # the calibration's
    planned: Site = Field(exclude=True)  # as the site file has it

    def measured(self, sensor: Sensor) -> SensorCalibration:
        """What still holds for the camera that hangs there now."""
        known = self.calibration.sensors.get(sensor.name, SensorCalibration(model=sensor.model))
        if known.serial and sensor.serial and known.serial != sensor.serial:
            return known.for_another(sensor.serial)
        return known

    @property
    def picture(self) -> PictureFit | None:
        """None also where the site file has named other projectors since."""
        fit = self.calibration.picture
        return fit if fit and _connected(fit.projectors, self.planned) == self.projectors else None

    @property
    def has_backgrounds(self) -> bool:
        return any(self.measured(sensor).background for sensor in self.sensors)

    def with_intrinsics(self, reported: Sequence[Intrinsics]) -> Self:
        """The site file's come first, and a measured pose keeps those that it was measured with."""
        sensors = tuple(
            sensor if self.measured(sensor).is_levelled else _with_intrinsics(sensor, own)
            for sensor, own in zip(self.sensors, reported, strict=True)
        )
        return self.model_copy(update={"sensors": sensors})

    def _has_outgrown(self, fit: PictureFit) -> bool:
        return any(map(operator.gt, self.planned.field.size, fit.sought_field))

    def steps_left(self) -> list[Step]:
        sensors, picture = [self.measured(sensor) for sensor in self.sensors], self.picture
        is_done: dict[Step, bool] = {
            "background": all(one.background for one in sensors),
            "sensors": len(sensors) == 1 or all(one.is_aligned for one in sensors),
            "projector": bool(picture and picture.is_current and not self._has_outgrown(picture)),
        }
        return [step for step in is_done if not is_done[step]]


def calibrated(site: Site, calibration: Calibration, folder: Path | None = None) -> CalibratedSite:
    """Measured poses and pictures replace the site file's, and the field ends where light does."""
    calibration = _without_corrected_guesses(site, calibration)
    sensors = tuple(_posed(one, calibration.sensors.get(one.name)) for one in site.sensors)
    changes: dict[str, object] = {"sensors": sensors, "masks": _placed(site.masks, calibration)}
    fit, viewports = calibration.picture, [one.viewport for one in site.projectors] or [None]
    if fit and viewports == [one.viewport for one in fit.projectors]:
        width, depth = map(min, site.field.size, fit.lit_field)
        changes |= {
            "projectors": _connected(fit.projectors, site),
            "field": PlayField(size=(width, depth)),
        }
    tables = {**dict(site), **changes}
    return CalibratedSite(**tables, calibration=calibration, folder=folder, planned=site)


def _connected(measured: tuple[Projector, ...], site: Site) -> tuple[Projector, ...]:
    """The site file's connectors come first, so that a cable can move with no new calibration."""
    named = [one.connector for one in site.projectors]
    if len(named) != len(measured) or not all(named):
        return measured
    return tuple(
        one.model_copy(update={"connector": name})
        for one, name in zip(measured, named, strict=True)
    )


def _placed(masks: tuple[Mask, ...], calibration: Calibration) -> list[Mask]:
    placed = []
    for mask in masks:
        moved = calibration.moved(mask)
        placed += moved.boxes(MAX_MASKS // len(masks)) if moved else [mask]
    return placed


def _without_corrected_guesses(site: Site, calibration: Calibration) -> Calibration:
    """Until a sensor is aligned its pose is partly a guess, which the site file may put right."""
    entries = dict(calibration.sensors)
    for sensor in site.sensors:
        known = entries.get(sensor.name)
        if known and known.model != sensor.model:  # nothing measured by another kind holds
            del entries[sensor.name]
        elif known and known.guess and not known.is_aligned:
            if Pose.of(sensor) in (known.guess, known.pose):  # a recording's site has the second
                continue
            entries[sensor.name] = SensorCalibration(model=known.model, serial=known.serial)
    return calibration.model_copy(update={"sensors": entries})


def _posed(sensor: Sensor, known: SensorCalibration | None) -> Sensor:
    if not known:
        return sensor
    pose = dict(known.pose) if known.pose else {}
    if sensor.serial in (None, known.serial):
        sensor = _with_intrinsics(sensor, Intrinsics(known.focal, known.centre))
    return sensor.model_copy(update={**pose, "serial": sensor.serial or known.serial})


def _with_intrinsics(sensor: Sensor, own: Intrinsics) -> Sensor:
    filled = {"focal": sensor.focal or own.focal, "centre": sensor.centre or own.centre}
    return sensor.model_copy(update=filled)
