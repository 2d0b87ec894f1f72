"""The second step: every sensor's place and yaw, from one person walking about.

It goes on until each seam has enough crossings and a small enough standard error. Seams are crossed
near both ends, because two halves that are joined at one place could still rotate about it.
"""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from appliance.commissioning.alignment import Alignment, align, mirrored_sensor, seam_error
from appliance.commissioning.io import CalibrationIO
from appliance.commissioning.poses import entry, foot_of, moved, revised, shift_between
from appliance.commissioning.sightings import PerSensorDetector
from appliance.model.errors import UserError
from appliance.model.scene import Guide
from appliance.perception.coverage import ADULT_HEIGHT, seams_of
from appliance.perception.floor import levelled
from appliance.site.calibration import CalibratedSite, Calibration, SeamFit
from appliance.site.camera import Camera
from appliance.site.schema import Sensor
from appliance.storage.site.backgrounds import load_backgrounds
from native.arrays import Records

# A seam's error: above the first the walk goes on, and above the second its fit is refused.
GOOD_CM, WORST_CM = 1.3, 5.0
ACCEPTED_CM = 3.0  # for handing over, and for replacing poses that were as good

_STEADY_ERROR_CM = 1.0  # from what is left of warp and tilt, which no walking takes away
_LOOK_SECONDS, _OVERTIME = 10.0, 3.0
_FEWEST_HEADS, _LEAST_SPREAD, _FEWEST_CROSSINGS = 20, 0.3, 3
_CROSSING_SECONDS, _LONG_CROSSING = 2.5, 4.0
_STATURE_DOUBT = 0.12  # lower than this is a shoulder, whose head is out of view
_ASTRAY, _MOST_ASTRAY_SHARE, _MOST_CROWDED_SHARE = 0.15, 0.15, 0.25
_FARTHEST_FROM_GUESS, _UNMOVED = 1.5, 0.04


class _Fit(NamedTuple):
    sensors: list[Sensor]
    seams: list[SeamFit]


class _TooLittleWalking(UserError):
    """A fit failed for a reason that more walking would mend."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause}. {advice}, and try again.")
        self.advice = advice


def calibrate_sensors(
    site: CalibratedSite, io: CalibrationIO, chosen: Collection[int], seconds: float
) -> Calibration:
    """Sensors that are not chosen stay as they are. A live walk goes on while a seam is weak."""
    cameras = list(map(Camera.of, site.sensors, io.shapes))
    detector = PerSensorDetector(cameras, load_backgrounds(site, io.shapes), site.masks)
    start, looks = math.inf, 1
    advice = "Alone, at a steady pace, from side to side" + _around(site, chosen)
    for frame in io.frames(range(len(cameras)), detector.is_due):
        detector.see(frame)
        start = min(start, frame.t)
        elapsed = frame.t - start
        if io.is_live and elapsed >= min(looks * _LOOK_SECONDS, seconds * looks):
            looks, wanted = looks + 1, _wanted(site, detector, chosen)
            if elapsed >= seconds * (_OVERTIME if wanted else 1):
                break
            advice = wanted or "Go on, all over the field"
        io.show(Guide("Walk about the field", advice, min(elapsed / seconds, 0.95)))
    fit = _fit(site, detector, chosen, is_final=True)
    was_good = all(site.measured(site.sensors[one]).is_aligned for one in chosen) and all(
        seam.error_cm <= ACCEPTED_CM for seam in site.calibration.seams
    )
    if weak := [one for one in fit.seams if one.error_cm > (ACCEPTED_CM if was_good else WORST_CM)]:
        worst = max(weak, key=lambda seam: seam.error_cm)
        raise _TooLittleWalking(
            f"{_between(worst)} the fit may be {worst.error_cm:.0f} cm off", more_walking(worst)
        )
    return _calibration(site, fit, chosen)


def is_weak(seam: SeamFit) -> bool:
    return seam.error_cm > GOOD_CM or seam.crossings < _FEWEST_CROSSINGS


def more_walking(seam: SeamFit) -> str:
    return "Cross more between {} and {}, near both ends of their seam".format(*seam.sensors)


def _between(seam: SeamFit) -> str:
    return "between {} and {}".format(*seam.sensors)


def _around(site: CalibratedSite, chosen: Collection[int]) -> str:
    names = ", ".join(site.sensors[one].name for one in chosen)
    return f", in and out under {names}" if len(chosen) < len(site.sensors) else ""


def _wanted(
    site: CalibratedSite, detector: PerSensorDetector, chosen: Collection[int]
) -> str | None:
    """What the walk still lacks."""
    with suppress(UserError):  # early on, a fit may be absurd
        try:
            weak = list(filter(is_weak, _fit(site, detector, chosen).seams))
        except _TooLittleWalking as lack:
            return lack.advice
        worst = max(
            weak, key=lambda seam: (seam.crossings < _FEWEST_CROSSINGS, seam.error_cm), default=None
        )
        return more_walking(worst) if worst else None
    return "Alone, all over the field"


def _fit(
    site: CalibratedSite,
    detector: PerSensorDetector,
    chosen: Collection[int],
    is_final: bool = False,
) -> _Fit:
    sightings = detector.sightings()
    heads = max(sightings["is_head"].sum(), _FEWEST_HEADS)
    if detector.crowded_frames > _MOST_CROWDED_SHARE * heads:
        raise _crowded()
    try:
        _require_spread(site.sensors, sightings, chosen)
    except _TooLittleWalking:
        if detector.crowded_frames > _FEWEST_HEADS:  # a bystander hides the walk from a sensor
            raise _crowded() from None
        raise
    sensors = _level_by_heads(site, sightings)
    heights, is_head = sightings["place"][:, 2], sightings["is_head"]
    is_at_stature = np.abs(heights - np.median(heights[is_head])) < _STATURE_DOUBT
    sightings = sightings[~is_head | is_at_stature]
    _require_spread(sensors, sightings, chosen)
    mounts = np.array([one.position for one in sensors])
    if is_final and (number := mirrored_sensor(sightings, mounts, chosen)) is not None:
        raise UserError(
            f"the pictures of sensor {sensors[number].name} seem mirrored, compared with its "
            "neighbours'. Switch mirroring off in whatever made them, or flip them back."
        )
    alignment = align(sightings, mounts, chosen)
    if not np.isfinite(alignment.layout).all():
        raise UserError("the fit gave no finite poses. Walk again, all over the field.")
    if np.mean(alignment.misfits > _ASTRAY) > _MOST_ASTRAY_SHARE:
        raise _crowded()
    fitted = list(map(moved, sensors, *alignment.layout))
    seams = _seams(site, fitted, alignment, sightings[sightings["is_head"]], chosen)
    for guess, sensor in zip(sensors, fitted, strict=True):
        if (strayed := abs(foot_of(sensor) - foot_of(guess))) > _FARTHEST_FROM_GUESS:
            raise UserError(
                f"the walk puts sensor {sensor.name} {strayed:.1f} m from where it was said to "
                "hang. Correct its position in the site file, or if the rig was rehung, run "
                "`tagfloor setup --afresh`. For mixed-up cameras, run `tagfloor calibrate names`."
            )
    return _Fit(fitted, seams)


def _crowded() -> UserError:
    return UserError(
        "the sensors did not see one person on one path. Walk alone, and cover any place where "
        "others are with a [[masks]] table in the site file."
    )


def _require_spread(sensors: Sequence[Sensor], sightings: Records, chosen: Collection[int]) -> None:
    for number in chosen:
        heads = sightings["place"][sightings["is_head"] & (sightings["sensor"] == number), :2]
        name = sensors[number].name
        if len(heads) < _FEWEST_HEADS or np.hypot(*heads.std(axis=0)) < _LEAST_SPREAD:
            raise _TooLittleWalking(
                f"sensor {name} saw nobody walk", f"Walk to and fro under {name}"
            )


def _level_by_heads(site: CalibratedSite, sightings: Records) -> list[Sensor]:
    """Where no floor reads, the walker's head marks a level plane. It mends the sightings too."""
    sensors, is_head = list(site.sensors), sightings["is_head"]
    is_levelled = np.array([site.measured(sensor).is_levelled for sensor in sensors])
    trusted = is_head & is_levelled[sightings["sensor"]]
    stature = np.median(sightings["place"][trusted if trusted.any() else is_head, 2])
    for number in np.flatnonzero(~is_levelled):
        sensor, is_its = sensors[number], sightings["sensor"] == number
        turn = Rotation.from_euler("xyz", sensor.rotation, degrees=True)
        own = turn.inv().apply(sightings["place"][is_its] - sensor.position)
        heads = own[is_head[is_its]]
        if len(heads) < _FEWEST_HEADS or np.linalg.eigvalsh(np.cov(heads.T))[1] < _LEAST_SPREAD**2:
            continue
        is_kept = np.ones(len(heads), bool)
        for _ in range(3):
            down = np.linalg.lstsq(heads[is_kept], np.ones(is_kept.sum()))[0]
            is_kept = np.abs(heads @ down - 1) <= np.quantile(np.abs(heads @ down - 1), 0.85)
        sensor = levelled(sensor, -down, float(stature + 1 / np.linalg.norm(down)))
        turn = Rotation.from_euler("xyz", sensor.rotation, degrees=True)
        sensors[number], sightings["place"][is_its] = sensor, turn.apply(own) + sensor.position
    return sensors


def _seams(
    site: CalibratedSite,
    sensors: list[Sensor],
    alignment: Alignment,
    heads: Records,
    chosen: Collection[int],
) -> list[SeamFit]:
    fits = []
    for seam in seams_of(list(map(Camera.of, sensors)), site.field, ADULT_HEIGHT):
        if set(seam.sensors) & set(chosen):
            one, other = (sensors[number].name for number in seam.sensors)
            chance = seam_error(alignment, seam.sensors, seam.ends[:, 0] + 1j * seam.ends[:, 1])
            crossings = _crossings(heads[np.isin(heads["sensor"], seam.sensors)])
            error_cm = round(math.hypot(100 * chance, _STEADY_ERROR_CM), 1)
            fits.append(SeamFit(sensors=(one, other), crossings=crossings, error_cm=error_cm))
    if unlinked := _unlinked(fits, {sensors[one].name for one in chosen}, len(sensors)):
        raise _TooLittleWalking(f"nobody walked {_between(unlinked)}", more_walking(unlinked))
    return fits


def _crossings(heads: Records) -> int:
    """Both sensors see a head in their overlap, so changes count once in a while of walking."""
    changes = (np.diff(heads["sensor"]) != 0) & (np.diff(heads["t"]) < _CROSSING_SECONDS)
    times = heads["t"][1:][changes]
    bursts = np.split(times, np.flatnonzero(np.diff(times) > 1.0) + 1)
    return sum(1 + int(np.ptp(burst) / _LONG_CROSSING) for burst in bursts if len(burst))


def _unlinked(seams: list[SeamFit], movable: set[str], count: int) -> SeamFit | None:
    """A seam that parts some sensors from the rest. A jackknife misses what was never walked."""
    names = {name for seam in seams for name in seam.sensors}
    linked = names - movable or {min(names)}
    for _ in range(count):
        for seam in seams:
            if seam.crossings > 1 and linked & set(seam.sensors):
                linked |= set(seam.sensors)
    return next((seam for seam in seams if len(linked & set(seam.sensors)) == 1), None)


def _calibration(site: CalibratedSite, fit: _Fit, chosen: Collection[int]) -> Calibration:
    sensors = [fit.sensors[number] for number in chosen]
    entries = {one.name: entry(site, one, is_levelled=True, is_aligned=True) for one in sensors}
    shifts = list(map(shift_between, site.sensors, fit.sensors))
    kept = [seam for seam in site.calibration.seams if not set(seam.sensors) & set(entries)]
    is_lost = len(chosen) == len(site.sensors) and bool(np.median(shifts) > _UNMOVED)
    return revised(site, entries, is_lost).model_copy(update={"seams": (*kept, *fit.seams)})
