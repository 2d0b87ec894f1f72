"""What a site's sensors see and its projectors light, worked out from their poses."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from appliance.commissioning.lit_field import fit_field
from appliance.commissioning.parts import computers, parts_list
from appliance.commissioning.room import (
    GOOD_CLEARANCE,
    LEAST_CLEARANCE,
    Box,
    Room,
    beams_of,
    shaded_share,
    unshaded,
)
from appliance.commissioning.sight import (
    BORDER,
    MOST_HIDDEN,
    MOST_LOST,
    SHORTEST,
    TALLEST,
    places_on,
    sight_of,
)
from appliance.model.errors import UserError
from appliance.perception.coverage import (
    ADULT_HEIGHT,
    CHILD_HEIGHT,
    SEAM_OVERLAP,
    seams_of,
    view_of,
    within,
)
from appliance.site.camera import Camera
from appliance.site.checks import masked_share
from appliance.site.schema import PlayField, Projector, Sensor, Site
from native.arrays import Floats

HEIGHTS = {"child": SHORTEST, "adult": TALLEST}
LEAST_CONTRAST = 3.0  # what WCAG 1.4.11 asks of graphics

_CELLS = 700
_NARROWEST = 0.03  # metres; a blind strip narrower than this hides nobody
_COMPASS = (
    "east",
    "north-east",
    "north",
    "north-west",
    "west",
    "south-west",
    "south",
    "south-east",
)


def room_of(site: Site) -> Room:
    """Where nothing else is known, the ceiling is at the highest mount."""
    lenses = [one.position for one in site.projectors if one.position]
    return Room(site.field, max(z for *_, z in [*lenses, *(one.position for one in site.sensors)]))


def quote(site: Site, room: Room, lumens: float | None, lux: float | None) -> dict[str, Any]:
    """The survey, and what an installer must know before buying."""
    beams, mounts = beams_of(site.projectors), np.array([one.position for one in site.sensors])
    obstacles = room.holding(site.projectors).obstacles
    sight = sight_of(list(map(Camera.of, site.sensors)), places_on(site.field.size), obstacles)
    hidden = float(sight.hidden[sight.clearance >= 0].max(initial=0))
    lost = float(sight.lost.mean())
    hosts = computers(site, [*beams, *obstacles])

    def sensors_in(things: Sequence[Any]) -> list[str]:
        is_in = np.any([np.zeros(len(mounts)), *(one.holds(mounts, 0.1) for one in things)], axis=0)
        return [site.sensors[number].name for number in np.flatnonzero(is_in)]

    return survey(site, obstacles) | {
        "in_beam": sensors_in(beams),
        "in_obstacle": sensors_in(obstacles),
        "crowd": {"hidden_share": round(hidden, 3), "is_good": hidden <= MOST_HIDDEN},
        "misalignment": {"lost_share": round(lost, 3), "is_good": lost <= MOST_LOST},
        "walls": _walls(room),
        "light": _light(site, room, lumens, lux) if site.projectors else None,
        "computers": hosts,
        "out_of_reach": [
            one.name
            for one in site.sensors
            if any(host["cables"].get(one.name, 0) > one.sensor_model.cable_reach for host in hosts)
        ],
        "parts": parts_list(site, hosts, room.ceiling),
    }


def survey(site: Site, obstacles: Sequence[Box] = ()) -> dict[str, Any]:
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
        "sensors": list(map(_mounting, site.sensors, cameras)),
        "too_high": [
            one.name
            for one in site.sensors
            if one.position[2] > one.sensor_model.highest_mount + 0.2
        ],
        "seams": seams,
        "coverage": {who: _coverage(site, height, obstacles) for who, height in HEIGHTS.items()},
        "masked_share": round(masked_share(site.field, site.masks), 3),
        "usb_buses": {"least": len(cameras), "best": len(cameras)},
        "projectors": len(site.projectors),
        "pictures": list(map(_picture, site.projectors)),
        "lit_field": lit and lit.size,
        "player_limit": lit.player_limit if lit else 0,
    }


def _coverage(site: Site, height: float, obstacles: Sequence[Box]) -> dict[str, Any]:
    cameras = list(map(Camera.of, site.sensors))
    found = _gaps(site.field, [seen_by(one, height, obstacles) for one in cameras])
    for part in found["blind"]:
        head = (np.mean(part["x"]), np.mean(part["y"]), height)
        part["nearest"] = site.sensors[np.argmax([one.clearance(head) for one in cameras])].name
    return found


def _seam_verdict(overlap: float) -> str:
    return "blind" if overlap < 0 else "thin" if overlap < SEAM_OVERLAP else "good"


def seen_by(camera: Camera, height: float, obstacles: Sequence[Box]) -> tuple[Floats, list[Floats]]:
    """Its view of heads of that height, and the obstacles' shadows."""
    return view_of(camera, height), [box.shadow(camera.position, height) for box in obstacles]


def _mounting(sensor: Sensor, camera: Camera) -> dict[str, Any]:
    right, down, axis = camera.axes.T
    aim = camera.position[:2] - axis[:2] * camera.position[2] / axis[2]
    return sensor.model_dump(include={"name", "model", "position", "rotation"}) | {
        "tilt_degrees": round(math.degrees(math.acos(min(-axis[2], 1)))),
        "aim": (aim.round(2) + 0.0).tolist(),
        "is_on_its_side": bool(abs(right[2]) > abs(down[2])),
        "top_degrees": round(math.degrees(math.atan2(-down[1], -down[0]))) % 360,
        "top_towards": _compass(-down),
    }


def _compass(direction: Floats) -> str:
    return _COMPASS[round(math.atan2(direction[1], direction[0]) / math.tau * 8) % 8]


def _picture(projector: Projector) -> dict[str, Any]:
    corners = np.array(projector.corners)
    width, height = corners[1] - corners[0], corners[1] - corners[2]
    found = {
        "middle": corners.mean(axis=0).round(2).tolist(),
        "size": [round(math.hypot(*side), 2) for side in (width, height)],
        "width_along": "xy"[np.abs(width).argmax()],
    }
    if projector.position:
        found |= {"lens": projector.position, "top_towards": _compass(height)}
    return found


def _walls(room: Room) -> dict[str, Any]:
    clearance = round(float(room.margins.min()), 2) if room.size else None
    verdict = "unknown"
    if clearance is not None:
        steps = (LEAST_CLEARANCE, GOOD_CLEARANCE)
        verdict = ("unsafe", "tight", "good")[np.digitize(clearance, steps)]
    wanted = [round(side + 2 * GOOD_CLEARANCE, 2) for side in room.field.size]
    return {"clearance": clearance, "verdict": verdict, "good_room": wanted}


def _light(site: Site, room: Room, lumens: float | None, lux: float | None) -> dict[str, Any]:
    """Overlaps are blended, so the largest picture sets the brightness."""

    def area(corners: Floats) -> float:
        return cv2.contourArea(corners.astype(np.float32)) if len(corners) > 2 else 0.0

    pictures = [np.array(one.corners) for one in site.projectors]
    hits = [area(within(one, (0, 0), site.field.size)) / area(one) for one in pictures]
    largest, needed = max(map(area, pictures)), LEAST_CONTRAST - 1
    contrast = 1 + lumens / largest / lux if lumens and lux else None
    return {
        "missed_share": round(1 - float(np.mean(hits)), 3),
        "shaded_share": round(shaded_share(site.field, site.projectors, room.obstacles), 3),
        "picture_lux": lumens and round(lumens / largest),
        "most_room_lux": lumens and math.floor(lumens / largest / needed),
        "least_lumens": lux and 100 * math.ceil(needed * lux * largest / 100),
        "contrast": contrast and math.floor(10 * contrast) / 10,
        "is_too_dim": contrast and contrast < LEAST_CONTRAST,
    }


def _lit(site: Site, views: Sequence[Floats]) -> PlayField | None:
    pictures = [np.array(one.corners) for one in site.projectors]
    if not pictures or _gaps(site.field, [(one, []) for one in pictures])["share"] > 0.999:
        return site.field
    try:
        return PlayField(size=fit_field(site.field, pictures, views).size)
    except UserError:
        return None


def _gaps(field: PlayField, shapes: Sequence[tuple[Floats, list[Floats]]]) -> dict[str, Any]:
    """The share of the field that the shapes cover outside their shadows, and what they leave."""
    cell = max(field.size) / _CELLS
    size = [round(side / cell) for side in field.size]
    bare = 1 - np.max([unshaded(*shape, cell, size) for shape in shapes], axis=0)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(bare)
    inside = cv2.distanceTransform(np.pad(bare, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    border = math.ceil(BORDER / cell)
    is_past_border = np.isin(np.arange(count), labels[border:-border, border:-border])
    parts = [
        {
            "x": (np.array([left, left + width]) * cell).round(2).tolist(),
            "y": (np.array([low, low + height]) * cell).round(2).tolist(),
            "square_metres": round(float(area * cell**2), 2),
        }
        for label, (left, low, width, height, area) in zip(range(1, count), boxes[1:], strict=True)
        if is_past_border[label] and 2 * cell * inside[labels == label].max() > _NARROWEST
    ]
    return {"share": round(1 - float(bare.mean()), 4), "blind": parts}
