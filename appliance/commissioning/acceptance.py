"""A calibration's figures, and whether the playground is fit to hand over."""

from typing import Any

from appliance.commissioning.poses import tilt_of
from appliance.commissioning.survey import survey
from appliance.commissioning.walk import ACCEPTED_CM, is_weak, more_walking
from appliance.site.calibration import CalibratedSite

PICTURE_CM, SEEN_SHARE = 5.0, 0.98


def figures(site: CalibratedSite) -> dict[str, Any]:
    names, picture = {sensor.name for sensor in site.sensors}, site.picture
    sensors = [
        {
            **sensor.model_dump(include={"name", "serial", "position", "rotation"}),
            "tilt_degrees": round(tilt_of(sensor), 1),
            **site.measured(sensor).model_dump(include={"floor_error_cm", "is_aligned"}),
            "has_background": bool(site.measured(sensor).background),
        }
        for sensor in site.sensors
    ]
    seams = [
        {**seam.model_dump(), "advice": more_walking(seam) if is_weak(seam) else None}
        for seam in site.calibration.seams
        if names >= set(seam.sensors)
    ]
    return {
        "date": site.calibration.date,
        "steps_left": site.steps_left(),
        "field": site.field.size,
        "planned_field": site.planned.field.size,
        "sensors": sensors,
        "seams": seams,
        "picture": picture
        and picture.model_dump(include={"projectors", "screen", "error_cm", "overlap_cm"}),
    }


def acceptance(site: CalibratedSite, faults: list[str]) -> dict[str, Any]:
    """The acceptance report, given the faults of the running services."""
    found, layout = figures(site), survey(site)
    failures = [f"The {step} step is not done." for step in found["steps_left"]]
    failures += [
        f"A seam may be {seam['error_cm']} cm off. {seam['advice']}."
        for seam in found["seams"]
        if seam["error_cm"] > ACCEPTED_CM
    ]
    if site.picture and site.picture.error_cm > PICTURE_CM:
        failures.append(
            f"Circles are {site.picture.error_cm} cm off. Calibrate the projector again."
        )
    if site.picture and (site.picture.overlap_cm or 0) > ACCEPTED_CM:
        failures.append(
            f"Overlapping pictures may be {site.picture.overlap_cm} cm apart. Calibrate the "
            "projectors again, standing right on each mark."
        )
    if (share := layout["coverage"]["child"]["share"]) < SEEN_SHARE:
        failures.append(
            f"A child is unseen on {100 * (1 - share):.0f} % of the field. Move or add sensors."
        )
    failures += faults
    return {"accepted": not failures, "failures": failures, **found, "layout": layout}
