"""What a site's sensors see and its projectors light, worked out from their poses."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from appliance.commissioning.lit_field import fit_field, raster
from appliance.commissioning.sight import SHORTEST, TALLEST
from appliance.model.errors import UserError
from appliance.perception.coverage import (
    ADULT_HEIGHT,
    CHILD_HEIGHT,
    SEAM_OVERLAP,
    seams_of,
    view_of,
)
from appliance.site.camera import Camera
from appliance.site.checks import masked_share
from appliance.site.schema import PlayField, Site
from native.arrays import Floats

HEIGHTS = {"child": SHORTEST, "adult": TALLEST}

_CELLS = 700
_NARROWEST = 0.03  # metres; a blind strip narrower than this hides nobody


def survey(site: Site) -> dict[str, Any]:
    cameras, names = list(map(Camera.of, site.sensors)), [one.name for one in site.sensors]
    adult = seams_of(cameras, site.field, ADULT_HEIGHT)
    child = {seam.sensors: seam.overlap for seam in seams_of(cameras, site.field, CHILD_HEIGHT)}
    seams = [
        {
            "sensors": [names[one] for one in seam.sensors],
            "adult_overlap": round(seam.overlap, 2),
            "child_overlap": round(child[seam.sensors], 2) if seam.sensors in child else None,
            "verdict": _seam_verdict(seam.overlap),
        }
        for seam in adult
    ]
    lit = _lit(site, [view_of(camera, ADULT_HEIGHT) for camera in cameras])
    return {
        "field": site.field.size,
        "sensors": [
            one.model_dump(include={"name", "model", "position", "rotation"})
            for one in site.sensors
        ],
        "too_high": [
            one.name
            for one in site.sensors
            if one.position[2] > one.sensor_model.highest_mount + 0.2
        ],
        "seams": seams,
        "coverage": {
            who: _gaps(site.field, [view_of(camera, height) for camera in cameras])
            for who, height in HEIGHTS.items()
        },
        "masked_share": round(masked_share(site.field, site.masks), 3),
        "usb_buses": {"least": len(cameras), "best": len(cameras)},
        "projectors": len(site.projectors),
        "pictures": [_picture(np.array(one.corners)) for one in site.projectors],
        "lit_field": lit and lit.size,
        "player_limit": lit.player_limit if lit else 0,
    }


def _seam_verdict(overlap: float) -> str:
    return "blind" if overlap < 0 else "thin" if overlap < SEAM_OVERLAP else "good"


def _picture(corners: Floats) -> dict[str, Any]:
    width, height = np.abs(corners[1] - corners[0]), np.abs(corners[2] - corners[1])
    return {
        "middle": corners.mean(axis=0).round(2).tolist(),
        "size": [round(math.hypot(*side), 2) for side in (width, height)],
        "width_along": "xy"[width.argmax()],
    }


def _lit(site: Site, views: Sequence[Floats]) -> PlayField | None:
    pictures = [np.array(one.corners) for one in site.projectors]
    if not pictures or _gaps(site.field, pictures)["share"] > 0.999:
        return site.field
    try:
        return PlayField(size=fit_field(site.field, pictures, views).size)
    except UserError:
        return None


def _gaps(field: PlayField, shapes: Sequence[Floats]) -> dict[str, Any]:
    """The share of the field that the shapes cover, and the parts that they leave."""
    cell = max(field.size) / _CELLS
    bare = 1 - raster([one / cell for one in shapes], [round(side / cell) for side in field.size])
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(bare)
    inside = cv2.distanceTransform(np.pad(bare, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    parts = [
        {
            "x": (np.array([left, left + width]) * cell).round(2).tolist(),
            "y": (np.array([low, low + height]) * cell).round(2).tolist(),
            "square_metres": round(float(area * cell**2), 2),
        }
        for label, (left, low, width, height, area) in zip(range(1, count), boxes[1:], strict=True)
        if 2 * cell * inside[labels == label].max() > _NARROWEST
    ]
    return {"share": round(1 - float(bare.mean()), 4), "blind": parts}
