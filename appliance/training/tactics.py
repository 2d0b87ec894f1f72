"""Where simulated taggers and runners want to go.

Places and velocities are complex numbers, with a row for each game and a column for each player.
"""

import numpy as np
from numpy.typing import NDArray

from appliance.training.styles import Style
from native.arrays import Complexes, Flags, Floats

EDGE = 0.2  # how near the boundary a head comes

_OPTIONS = np.append(np.exp(2j * np.pi * np.arange(12) / 12), 0)
_PLAN_SECONDS = 0.6


def unit(points: Complexes) -> Complexes:
    return points / (np.abs(points) + 1e-9)


def on_field(places: Complexes, style: Style, edge: float = EDGE) -> Complexes:
    x = np.clip(places.real, edge, style.width - edge)
    return np.asarray(x + 1j * np.clip(places.imag, edge, style.depth - edge))


def pick(values: Complexes, columns: NDArray[np.intp]) -> Complexes:
    return np.take_along_axis(values, columns, axis=1)


def pursue(place: Complexes, prey: Complexes, prey_velocity: Complexes, style: Style) -> Complexes:
    eagerness = np.clip(np.abs(prey - place) / (style.hangs_back + 1e-9), 0, 1) ** 2
    aim = on_field(prey + style.lead * prey_velocity, style)
    return np.asarray(unit(aim - place) * style.pace * eagerness)


def roam(place: Complexes, goal: Complexes, laps: Floats, style: Style) -> Complexes:
    """Toward a goal; or round the field where `laps` is not 0, the way of its sign."""
    centre = (style.width + 1j * style.depth) / 2
    on = np.exp(1j * (np.angle(place - centre) + 0.7 * laps))
    on_lap = centre + 0.7 * (centre.real * on.real + 1j * centre.imag * on.imag)
    offset = np.where(laps == 0, goal, on_lap) - place
    return np.asarray(offset / np.maximum(np.abs(offset), 1) * style.roaming)


def flee(place: Complexes, threat: Complexes, dodging: Flags, style: Style) -> Complexes:
    """Away from the threat and round it, on the side that has more room."""
    away, half = unit(place - threat), (style.width + 1j * style.depth) / 2
    inward = (half - place).real / half.real + 1j * (half - place).imag / half.imag
    walls = inward.real**3 + 1j * inward.imag**3
    side = np.where(((1j * away).conjugate() * inward).real > 0, 1j, -1j)
    sideways = away * np.where(dodging, -2 * side, side * style.circling * (0.3 + np.abs(walls)))
    urgency = np.clip(1.6 * (1 - np.abs(place - threat) / style.wary) + 0.3, 0, 1)
    return np.asarray(unit(away + sideways + style.walls * walls) * urgency)


def plan(
    place: Complexes, velocity: Complexes, threat: Complexes, speed: Floats, style: Style
) -> Complexes:
    """The direction, or standing still, that leaves a runner safest a moment from now."""
    options = _OPTIONS[:, None, None]
    ends = place + (0.7 * options * speed + 0.3 * velocity) * _PLAN_SECONDS
    allowed = on_field(ends, style, 0.4)
    clearance = np.minimum(np.abs(allowed - threat), 1.5 * np.abs((allowed + place) / 2 - threat))
    worth = np.minimum(clearance, style.wary) - np.abs(ends - allowed) - 0.1 * np.abs(options)
    worth += 0.15 * (options.conjugate() * unit(velocity)).real
    return np.asarray(_OPTIONS[worth.argmax(axis=0)])


def keep_clear(place: Complexes, room: Floats | float) -> Complexes:
    """A push away from each player who is within their `room`."""
    offsets = place[:, :, None] - place[:, None, :]
    return np.asarray((unit(offsets) * np.maximum(room - np.abs(offsets), 0)).sum(axis=2))
