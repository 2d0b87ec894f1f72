"""What each player's movement, and the others' answer to it, says about who is chasing."""

import math

import numpy as np

from native.arrays import Records
from native.compiling import kernel

CUES = (
    # Of the player, who may be the tagger.
    "moves",
    "runs",
    "aims_at_anyone",
    "heads_for_anyone",
    "aims_at_one_who_flees",
    "approaches",
    "accelerates_toward",
    "has_approached",
    # Of each of the others, summed with a weight that falls with distance.
    "near",
    "near_move",
    "near_flee",
    "near_accelerate_away",
    "near_aim_back",
    # The same, averaged at any distance.
    "all_keep_off",
    "all_flee",
    "all_accelerate_away",
    "all_aim_back",
)
_COUNT = len(CUES)

# Speeds enter as s / (s + this), so that a slow game reads much like a fast one.
_MOVING, _RUNNING, _ACCELERATING = 0.3, 1.5, 0.5
_NEAR = 1.8  # metres, at which a neighbour counts half
_LEAD = 0.2  # seconds by which a tagger is taken to aim ahead


@kernel
def nearest_angles(starts: Records, xy: Records, velocity: Records) -> Records:
    """Radians between each row's heading and the other player nearest to it; pi when alone."""
    out = np.empty(len(xy))
    for tick in range(len(starts) - 1):
        for one in range(starts[tick], starts[tick + 1]):
            best, speed = -1.0, math.hypot(velocity[one, 0], velocity[one, 1])
            for other in range(starts[tick], starts[tick + 1]):
                dx, dy = xy[other, 0] - xy[one, 0], xy[other, 1] - xy[one, 1]
                scale = speed * math.sqrt(dx * dx + dy * dy)
                if scale > 0:
                    best = max(best, (velocity[one, 0] * dx + velocity[one, 1] * dy) / scale)
            out[one] = math.acos(min(best, 1.0))
    return out


@kernel
def nearest_distances(starts: Records, xy: Records) -> Records:
    out = np.full(len(xy), math.inf)
    for tick in range(len(starts) - 1):
        for one in range(starts[tick], starts[tick + 1]):
            for other in range(starts[tick], one):
                distance = math.hypot(xy[other, 0] - xy[one, 0], xy[other, 1] - xy[one, 1])
                out[one], out[other] = min(out[one], distance), min(out[other], distance)
    return out


@kernel
def closest_chases(
    starts: Records, xy: Records, velocity: Records, slowest: float, near: float, far: float
) -> Records:
    """Each row's most marked chase: it approaches another, who avoids it, and they are close."""
    out = np.zeros(len(xy))
    for tick in range(len(starts) - 1):
        for one in range(starts[tick], starts[tick + 1]):
            for other in range(starts[tick], starts[tick + 1]):
                dx, dy = xy[other, 0] - xy[one, 0], xy[other, 1] - xy[one, 1]
                distance = math.sqrt(dx * dx + dy * dy) + 1e-9
                chase = min(max((far - distance) / (far - near), 0.0), 1.0)
                for row in (one, other):  # both go the same way, from the one to the other
                    vx, vy = velocity[row, 0], velocity[row, 1]
                    speed = math.sqrt(vx * vx + vy * vy)
                    along = (vx * dx + vy * dy) / (speed * distance) if speed >= slowest else 0.0
                    chase *= max(along, 0.0)
                out[one] = max(out[one], math.sqrt(chase))
    return out


@kernel
def chase_cues(starts: Records, xy: Records, velocity: Records) -> Records:
    """A column for each of CUES. `velocity` is over a short span and over a longer one."""
    out = np.zeros((len(xy), _COUNT))
    motion = np.empty((len(xy), 6))  # heading, acceleration and recent heading, each under 1 long
    for row in range(len(xy)):
        vx, vy = velocity[row, 0, 0], velocity[row, 0, 1]
        wx, wy = velocity[row, 1, 0], velocity[row, 1, 1]
        speed = math.sqrt(vx * vx + vy * vy)
        change = math.sqrt((vx - wx) * (vx - wx) + (vy - wy) * (vy - wy)) + _ACCELERATING
        recent = math.sqrt(wx * wx + wy * wy) + _MOVING
        motion[row, 0], motion[row, 1] = vx / (speed + _MOVING), vy / (speed + _MOVING)
        motion[row, 2], motion[row, 3] = (vx - wx) / change, (vy - wy) / change
        motion[row, 4], motion[row, 5] = wx / recent, wy / recent
        out[row, 0], out[row, 1] = speed / (speed + _MOVING), speed / (speed + _RUNNING)
    for tick in range(len(starts) - 1):
        first, end = starts[tick], starts[tick + 1]
        for one in range(first, end if end - first > 1 else first):
            cue, weights, each = out[one], 0.0, 1 / (end - first - 1)
            cue[3] = -1.0
            for other in range(first, end):
                if other == one:
                    continue
                dx, dy = xy[other, 0] - xy[one, 0], xy[other, 1] - xy[one, 1]
                distance = math.sqrt(dx * dx + dy * dy) + 1e-6
                ux, uy = dx / distance, dy / distance
                toward = motion[one, 0] * ux + motion[one, 1] * uy
                away = motion[other, 0] * ux + motion[other, 1] * uy
                spurts = motion[other, 2] * ux + motion[other, 3] * uy
                dx, dy = dx + _LEAD * velocity[other, 0, 0], dy + _LEAD * velocity[other, 0, 1]
                ahead = motion[one, 0] * dx + motion[one, 1] * dy
                ahead = max(ahead, 0.0) / (math.sqrt(dx * dx + dy * dy) + 1e-6)
                aim, aim_back = ahead * ahead * ahead, max(-away, 0.0) * away * away
                near = 1 / (1 + distance * distance * distance / _NEAR**3)
                weights += near
                cue[2] = max(cue[2], aim)
                cue[3] = max(cue[3], toward)
                cue[4] = max(cue[4], aim * away)
                cue[5] += near * toward
                cue[6] += near * (motion[one, 2] * ux + motion[one, 3] * uy)
                cue[7] += near * (motion[one, 4] * ux + motion[one, 5] * uy)
                cue[8] += near
                cue[9] += near * out[other, 1]
                cue[10] += near * away
                cue[11] += near * spurts
                cue[12] += near * aim_back
                cue[13] += each * (1 - near)
                cue[14] += each * away
                cue[15] += each * spurts
                cue[16] += each * aim_back
            for averaged in (5, 6, 7):
                cue[averaged] /= weights
    return out
