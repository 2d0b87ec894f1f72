"""A site for a room: the projectors first, and then the cameras that stay out of their beams."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from appliance.commissioning.camera_search import propose_sensors
from appliance.commissioning.room import Box, Room, beams_of, shaded_share
from appliance.model.errors import UserError
from appliance.model.sensors import SensorModel
from appliance.site.schema import PICTURE_CORNERS, Projector, Sensor, Site
from native.arrays import Floats

MOST_PROJECTORS = 16

_LOWEST_LENS = 3.0  # out of the players' reach, where the ceiling allows
_BLEND = 0.1  # the least overlap, as a share of a picture's side
_SPARE = 1.02  # for a projector that hangs a little off, where the ceiling allows
_SHADOW_COST = 10  # a shadow on a tenth of the field is as bad as twice the projectors


class Optics(NamedTuple):
    throw_ratio: float
    resolution: tuple[int, int]
    offset: float = 0.0  # from beneath the lens to the picture's middle, in picture heights


def propose_site(room: Room, model: SensorModel, optics: Optics | None) -> Site:
    projectors = propose_projectors(room, optics) if optics else ()
    sensors = propose_sensors(room.holding(projectors), model, beams_of(projectors))
    return Site(field=room.field, sensors=sensors, projectors=projectors)


def propose_projectors(
    room: Room, optics: Optics, sensors: Sequence[Sensor] = ()
) -> tuple[Projector, ...]:
    """The fewest that light the field from above, hung so that their pictures are the smallest."""
    mounts = np.reshape([one.position for one in sensors], (-1, 3))
    obstacles = (*room.obstacles, *map(Box.round, mounts))
    best, least = None, math.inf
    for projectors, area in _grids(room, optics):
        if len(projectors) >= least:
            break
        lenses, beams = np.array([one.position for one in projectors]), beams_of(projectors)
        if not room.has_space_for(lenses) or any(box.holds(lenses).any() for box in obstacles):
            continue
        cost = len(projectors) * (
            1 + _SHADOW_COST * shaded_share(room.field, projectors, obstacles)
        )
        cost *= 1 + sum(int(beam.holds(mounts).sum()) for beam in beams)
        cost += 0.1 * area / math.prod(room.field.size)
        if cost < least:
            best, least = projectors, cost
    if best:
        return best
    if next(_grids(room, optics), None):
        raise UserError(
            "the projectors would hang in an obstacle or beyond a wall. Choose another throw "
            "ratio or lens offset, or a smaller field."
        )
    long, (width, height) = room.ceiling / optics.throw_ratio, optics.resolution
    raise UserError(
        f"each picture is only {long:.1f} x {long * height / width:.1f} m, so the field needs more "
        "projectors than one computer can drive. Choose a smaller throw ratio."
    )


def _grids(room: Room, optics: Optics) -> Iterator[tuple[tuple[Projector, ...], float]]:
    """Every grid that covers the field, fewest first, and the square metres of its pictures."""
    size, (width, height) = np.array(room.field.size), optics.resolution
    most = min(MOST_PROJECTORS, 32768 // width)
    shapes = [shape for shape in product(range(1, most + 1), repeat=2) if math.prod(shape) <= most]
    for shape, up in product(sorted(shapes, key=math.prod), (1, 0)):
        sides = np.roll((1, height / width), up + 1) / optics.throw_ratio  # for each metre of throw
        needed = (size / sides / (np.array(shape) * (1 - _BLEND) + _BLEND)).max()
        if needed > room.ceiling:
            continue
        lowest = min(math.ceil(20 * max(needed * _SPARE, _LOWEST_LENS)) / 20, room.ceiling)
        middles = np.array(
            list(product(*map(_middles, size[::-1], lowest * sides[::-1], shape[::-1])))
        )
        projectors = tuple(
            _projector(middle, lowest, lowest * sides, up, middle[up] < size[up] / 2 - 0.01, optics)
            for middle in middles[:, ::-1]
        )
        if len(projectors) > 1:
            projectors = tuple(
                one.model_copy(update={"viewport": (number * width, 0, width, height)})
                for number, one in enumerate(projectors)
            )
        yield projectors, len(projectors) * lowest**2 * sides.prod()


def _middles(side: float, span: float, count: int) -> Floats:
    """What is to spare goes into the overlaps, but for a little beyond each end of the side."""
    beyond = min((span * (count * (1 - _BLEND) + _BLEND) - side) / 2, (_SPARE - 1) * side / 2)
    reach = max(side / 2 + beyond - span / 2, 0) if count > 1 else 0
    return np.asarray(side / 2 + np.linspace(-reach, reach, count))


def _projector(
    middle: Floats, height: float, spans: Floats, up: int, is_reversed: bool, optics: Optics
) -> Projector:
    """The picture's top lies along the axis `up`, and outwards, so that the lens hangs inwards."""
    upward = (1j if up else 1) * (-1 if is_reversed else 1)
    own = np.array(PICTURE_CORNERS) @ (spans[1 - up] / 2, 1j * spans[up] / 2)
    places = complex(*middle) + np.append(own, -1j * optics.offset * spans[up]) * upward / 1j
    *corners, lens = (np.column_stack([places.real, places.imag]).round(2) + 0.0).tolist()
    return Projector.model_validate({"corners": corners, "position": [*lens, height]})
