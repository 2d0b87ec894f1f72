"""Which head belongs to which track: a gain for each pair, for a global assignment."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Floats, Record, Records
from native.compiling import leaf, step
from native.detection.head_score import CLEAR
from native.detection.heads import LYING_HEIGHT
from native.detection.views import clearance
from native.tracking.arrival import is_resting
from native.tracking.kalman import is_measured, predicted_covariance

# Gains are rough log likelihood ratios, with heavy tails for dodges and ducking.
_BASE_GAIN, _BEST_SCORE = 7.0, 7.0
_POSITION_SIGMA, _HEIGHT_SIGMA = 0.03, 0.05
# A track gives up a stand-in, and a track on trial its head, for a confirmed track's fair match.
_STAND_IN_WORTH, _ON_TRIAL_WORTH = 0.3, 0.25

# The gate opens at twice a sprint for a sudden reversal, and after that at a run.
_GATE, _DODGE_SPEED, _DODGE_SECONDS, _RUNNING_SPEED = 0.2, 7.0, 0.05, 3.0
_STAND_IN_GATE, _OUT_OF_VIEW_GATE, _IN_PLACE = 0.3, 0.15, 0.13
_HEIGHT_GATE, _FALLING_SPEED = 0.25, 2.0
_ASTRAY_SPEED = 1.0  # at which stand-ins may lead a track away from its head

_ARM_REACH, _DOUBT_SECONDS = 0.8, 0.6
_LEVEL, _SCORE_SLACK, _SCORE_DROP = 0.1, 4.0, 2.5
_RESTING_GATE, _RESTING_PLACE, _RESTING_GAIN = 0.35, 0.1, 6.0
_SUDDEN_DROP, _SITTING, _BENEATH = 0.5, 0.4, 0.2


class Pairs(NamedTuple):
    costs: Floats  # a row for each track, and a column for each head
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]


@leaf
def _is_clear(track: Record, head: Record) -> bool:
    """A hand can pass for a hat, so a plain head's track asks more of a top at another height."""
    is_level = abs(head.height - track.height) < _LEVEL / 2 or not track.id
    least = CLEAR if is_level else min(track.usual_score - _SCORE_DROP, CLEAR + _SCORE_DROP)
    return bool(head.head_score > max(CLEAR, least))


@leaf
def is_own_kind(track: Record, head: Record) -> bool:
    """Whether it is clearly a head, or as much like one as this track's top ever is."""
    if _is_clear(track, head):
        return True
    is_level = abs(head.height - track.height) < _LEVEL and not head.cut
    is_as_usual = (
        head.head_score > track.usual_score - _SCORE_SLACK
        or track.usual_score < CLEAR - _SCORE_SLACK
        or (not track.id and head.is_highest and head.is_broad)  # a strange hat's score jumps about
    )
    return bool(is_level and is_as_usual and (track.usual_score < CLEAR + 1 or not track.id))


@leaf
def _is_near_another(tracks: Records, predictions: Records, row: int, part: Record) -> bool:
    for other in range(len(predictions)):
        distance2 = (predictions[other].x - part.x) ** 2 + (predictions[other].y - part.y) ** 2
        is_better = tracks[other].clear_at > tracks[row].clear_at and tracks[other].id > 0
        if is_better and distance2 < _ARM_REACH**2:
            return True
    return False


@leaf
def _is_beneath_another(
    tracks: Records, predictions: Records, row: int, head: Record, t: float
) -> bool:
    """Where one sensor sees someone's head, another may see only their shoulder."""
    for other in range(len(predictions)):
        above = predictions[other]
        if (above.x - head.x) ** 2 + (above.y - head.y) ** 2 < _BENEATH**2 and other != row:
            is_seen = (
                tracks[other].id > 0 and t - tracks[other].clear_at < 1.2 * tracks[other].period
            )
            if is_seen and above.height > head.height + _BENEATH:
                return True
    return False


@leaf
def _may_stand_in(
    tracks: Records, predictions: Records, row: int, part: Record, distance2: float, t: float
) -> bool:
    """Whether something that is not clearly a head can keep a track going."""
    track = tracks[row]
    if not track.id or distance2 > _STAND_IN_GATE**2:
        return False
    if t - track.clear_at < 0.95 * track.period:  # another sensor sees it better
        return False
    if part.cut and part.height < 0.7 * track.stature:  # the legs of someone who has left
        return False
    drop = track.height - part.height
    is_low = part.height < _SITTING * track.stature
    if drop > _SUDDEN_DROP and is_low and not part.is_long:  # a bag, where someone vanished
        return False
    if max(part.height, track.height - 0.2) < LYING_HEIGHT:
        return True
    is_in_place = distance2 < _IN_PLACE**2 and drop < 0.2  # the head, or hands above it
    is_fair = is_in_place or (abs(drop) < 0.2 and part.head_score > -4)
    is_recent = t - track.clear_at < _DOUBT_SECONDS
    # A doubtful part within reach of someone else is more likely their limb.
    return bool(is_fair and is_recent) or not _is_near_another(tracks, predictions, row, part)


@leaf
def _gain(track: Record, head: Record, distance2: float, t: float) -> float:
    is_own = is_own_kind(track, head)
    is_in_place = distance2 < _RESTING_PLACE**2 and abs(head.height - track.height) < _LEVEL
    # A thing keeps its top from a player who has lost theirs.
    if is_in_place and is_resting(track, t):
        return _RESTING_GAIN
    fall = abs(head.height - track.height) - _FALLING_SPEED * max(t - track.t, 0.0)
    if fall > _HEIGHT_GATE and distance2 > _IN_PLACE**2:
        return 0.0
    spread = predicted_covariance(track, t)[0] + _POSITION_SIGMA**2
    if is_own:
        spread += min(_ASTRAY_SPEED * (track.t - track.clear_at), _STAND_IN_GATE) ** 2
    moved = 3 * math.log1p(distance2 / (4 * spread)) + 0.5 * math.log(spread / _POSITION_SIGMA**2)
    grown = 1.5 * math.log1p(((head.height - track.height) / _HEIGHT_SIGMA) ** 2 / 2)
    if not is_own:  # a fall changes height fast, and the limits on stand-ins are applied already
        return _STAND_IN_WORTH * (_BASE_GAIN + 1 - moved - min(grown, 3.0))
    gain = _BASE_GAIN + min(max(float(head.head_score), 0.0), _BEST_SCORE) - moved - grown
    return gain if track.id else gain * _ON_TRIAL_WORTH


@leaf
def _gate(track: Record, prediction: Record, view: Record) -> float:
    unseen = max(view.t - track.t, 0.0)
    if track.id < 0 or is_resting(track, view.t):
        return 0.0 if track.id else _RESTING_GATE
    if (
        is_measured(track, view.t)
        and clearance(view, prediction.x, prediction.y, track.height - 0.1) < 0
    ):
        return _OUT_OF_VIEW_GATE
    dodging = min(unseen, _DODGE_SECONDS)
    return float(_GATE + _DODGE_SPEED * dodging + _RUNNING_SPEED * (unseen - dodging))


@step
def association_costs(
    tracks: Records, predictions: Records, heads: Records, views: Records, sensor: int
) -> NDArray[np.float64]:
    """A row per track. Negative for pairs worth making, so that assignment forces no bad pair."""
    t = views[sensor].t
    costs = np.zeros((len(predictions), len(heads)))
    for row in range(len(predictions)):
        track = tracks[row]
        gate = _gate(track, predictions[row], views[sensor])
        # A sensor that does not see someone's head may take their knee for it.
        is_seen_elsewhere = gate == _OUT_OF_VIEW_GATE and t - track.clear_at < 1.2 * track.period
        lowest = track.height - _BENEATH if is_seen_elsewhere else -math.inf
        for column in range(len(heads)):
            head = heads[column]
            distance2 = (head.x - predictions[row].x) ** 2 + (head.y - predictions[row].y) ** 2
            is_in_reach = distance2 < gate**2 and head.height > lowest
            if is_in_reach and (
                _is_clear(track, head)
                or (distance2 < _RESTING_GATE**2 and is_own_kind(track, head))
                or _may_stand_in(tracks, predictions, row, head, distance2, t)
            ):
                is_free = not _is_beneath_another(tracks, predictions, row, head, t)
                costs[row, column] = -max(_gain(track, head, distance2, t), 0.0) * is_free
    return costs


@step
def plain_pairs(costs: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.int64], bool]:
    """Each track with its best head, and whether two share one. If not, no pairing is better."""
    rows, columns = np.empty(len(costs), np.int64), np.empty(len(costs), np.int64)
    count, is_contested = 0, False
    for row in range(len(costs)):
        best, least = -1, 0.0
        for column in range(costs.shape[1]):
            if costs[row, column] < least:
                best, least = column, costs[row, column]
        for earlier in range(count):
            is_contested |= columns[earlier] == best
        rows[count], columns[count] = row, best
        count += best >= 0
    return rows[:count], columns[:count], is_contested
