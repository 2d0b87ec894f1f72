"""Cues that set a player against the rest of the group, so that they hold at any scale and speed.

A stored role model weighs cues by their place in the row, so a change needs a new model format.
"""

import math

import numpy as np

from native.arrays import Records
from native.compiling import kernel, step
from native.roles.cues import CUES
from native.roles.motion import FORGET_SECONDS

# Of the player and one other: first the nearest, and then the one most nearly headed for.
_OF_PAIR = 9
_OF_GROUP = 10
# Of the others in rings about the player. In a crowd, a tagger shows by how the rings empty.
_RINGS, _RING, _OF_RING = 4, 0.9, 6  # the width is in metres
_RELATIVE = 2 * _OF_PAIR + _OF_GROUP
_FADED, _FADES = _OF_PAIR + _OF_GROUP - 2, (0.8, 5.0)  # which have fading means, and their seconds
_FIRST_RING = _RELATIVE + len(_FADES) * _FADED
_CHASE = len(CUES)
WIDTH = _CHASE + _FIRST_RING + _RINGS * _OF_RING + 1

MEMORY = np.dtype([("seen", float), ("age", float), ("means", float, (len(_FADES), _FADED))])


@step
def _size(vector: complex) -> float:
    return math.sqrt(vector.real**2 + vector.imag**2)


@step
def _shrunk(vector: complex, half: float) -> complex:
    """Under 1 long, and half that at `half`."""
    return vector * (1 / (_size(vector) + half))


@step
def _pair(one: int, other: int, place: Records, motion: Records, out: Records) -> None:
    offset = place[other] - place[one]
    along = _shrunk(offset, 1e-6).conjugate()
    own, theirs = motion[one, 1] * along, motion[other, 1] * along
    speed, their_speed = _size(motion[one, 0]), _size(motion[other, 0])
    out[0], out[1], out[2] = own.real, theirs.real, own.imag * theirs.imag
    out[3] = (_shrunk(motion[one, 0] - motion[other, 0], 0.3) * along).real  # a collision course
    out[4] = (speed - their_speed) / (speed + their_speed + 0.3)
    out[5], out[6] = (motion[one, 2] * along).real, (motion[other, 2] * along).real
    out[7] = (motion[one, 2] * along).imag * theirs.imag  # turns to cut the other off
    out[8] = 2 * _size(offset) / (_size(offset) + 2.5) - 1


@step
def _group(one: int, place: Records, motion: Records, gaps: Records, out: Records) -> None:
    others = len(place) - 1
    middle = drift = 0j
    pace = gap = radius = 0.0
    for other in range(len(place)):
        if other != one:
            middle, drift = middle + place[other], drift + motion[other, 0]
            pace, gap = pace + _size(motion[other, 0]), gap + gaps[other]
    middle, drift, pace, gap = middle / others, drift / others, pace / others, gap / others
    for other in range(len(place)):
        radius += (other != one) * _size(place[other] - middle) / others
    offset, speed = middle - place[one], _size(motion[one, 0])
    along, heading = _shrunk(offset, 1e-6).conjugate(), _shrunk(drift, 0.3)
    outside = _size(offset) / (_size(offset) + 2 * radius + 1e-6)
    out[0], out[1] = (motion[one, 1] * along).real, (heading * along).real
    out[2], out[3] = 2 * outside - 1, (speed - pace) / (speed + pace + 0.3)
    out[4] = (gaps[one] - gap) / (gaps[one] + gap + 1e-6)
    out[5] = (motion[one, 1] * heading.conjugate()).real
    out[6], out[7] = _size(drift) / (pace + 0.3), outside * out[1]
    out[8], out[9] = pace / (pace + 1.5), 1 / math.sqrt(others)


@step
def _rings(one: int, place: Records, motion: Records, out: Records) -> None:
    for other in range(len(place)):
        offset = place[other] - place[one]
        at = max(_size(offset) / _RING - 0.6, 0.0)
        if other == one or at >= _RINGS:
            continue
        along = _shrunk(offset, 1e-6).conjugate()
        flight = _shrunk(motion[other, 0], 1.0) * along
        spurt, toward = (motion[other, 2] * along).real, (motion[one, 1] * along).real
        for ring in range(int(at), min(int(at) + 2, _RINGS)):
            share, first = 0.6 * (1 - abs(at - ring)), ring * _OF_RING
            out[first] += share * 0.4
            out[first + 1] += share * flight.real
            out[first + 2] += share * abs(flight.real)
            out[first + 3] += share * abs(flight.imag)
            out[first + 4] += share * spurt
            out[first + 5] += share * toward


@kernel
def all_cues(
    memories: Records,
    times: Records,
    starts: Records,
    slot: Records,
    places: Records,  # complex, as are the velocities over a short span and a longer one
    velocities: Records,
    chase: Records,
) -> Records:
    """WIDTH values for each row, starting with its `chase` cues."""
    out = np.zeros((len(slot), WIDTH), np.float32)
    motions = np.empty((len(slot), 3), np.complex128)  # velocity, heading and acceleration
    gaps, nearest = np.empty(len(slot)), np.empty(len(slot), np.intp)
    aimed_at = np.empty(len(slot), np.intp)
    for row in range(len(slot)):
        now, lately = velocities[row, 0], velocities[row, 1]
        motions[row, 0], motions[row, 1] = now, _shrunk(now, 0.3)
        motions[row, 2] = _shrunk(now - lately, 0.5)
        for n in range(_CHASE):
            out[row, n] = chase[row, n] / (1 + 0.25 * abs(chase[row, n]))
    for tick in range(len(times)):
        first, end = starts[tick], starts[tick + 1]
        place, motion = places[first:end], motions[first:end]
        for one in range(len(place)):
            gaps[one], best = math.inf, -math.inf
            nearest[one] = aimed_at[one] = one
            for other in range(len(place)):
                if other != one:
                    offset = place[other] - place[one]
                    distance = _size(offset) + 1e-6
                    aim = (motion[one, 1] * offset.conjugate()).real / distance
                    aim -= 0.2 * math.log(distance)
                    if distance < gaps[one]:
                        gaps[one], nearest[one] = distance, other
                    if aim > best:
                        best, aimed_at[one] = aim, other
        for one in range(len(place) if len(place) > 1 else 0):
            cue, memory = out[first + one, _CHASE:], memories[slot[first + one]]
            _pair(one, nearest[one], place, motion, cue)
            _pair(one, aimed_at[one], place, motion, cue[_OF_PAIR:])
            _group(one, place, motion, gaps, cue[2 * _OF_PAIR :])
            _rings(one, place, motion, cue[_FIRST_RING:])
            dt = times[tick] - memory["seen"]
            memory["age"] = memory["age"] + dt if dt <= FORGET_SECONDS else 0.0
            memory["seen"] = times[tick]
            for fade in range(len(_FADES)):
                means, span = memory["means"][fade], min(memory["age"], _FADES[fade])
                gain = min(dt / span, 1.0) if span else 1.0
                for n in range(_FADED):
                    means[n] += gain * (cue[_OF_PAIR + n] - means[n])
                    cue[_RELATIVE + fade * _FADED + n] = means[n]
            cue[-1] = math.exp(-memory["age"] / 0.7)
    return out
