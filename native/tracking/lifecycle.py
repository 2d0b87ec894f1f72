"""How tracks start, live and end."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Record, Records
from native.compiling import kernel, leaf, step
from native.detection.heads import CLEAR, LYING_HEIGHT
from native.detection.views import PREDICTION
from native.tracking.association import Pairs
from native.tracking.kalman import coast, correct, is_measured

TRACK = np.dtype(
    [
        ("id", np.int64),  # 0 until confirmed
        ("t", np.float64),  # of the last measurement, for which the state holds
        ("x", np.float64),
        ("y", np.float64),
        ("vx", np.float64),
        ("vy", np.float64),
        ("position_variance", np.float64),
        ("covariance", np.float64),
        ("velocity_variance", np.float64),
        ("height", np.float64),
        ("stature", np.float64),
        ("period", np.float64),  # of the sensor that saw it last
        ("born", np.float64),
        ("clear_at", np.float64),  # when it last showed a head on shoulders
        ("seen_for", np.float64),
    ]
)

COUNT, LAST_ID = 0, 1  # the entries of `counters`


class TrackTable(NamedTuple):
    tracks: Records  # TRACK, with those in use first
    counters: NDArray[np.int64]


# The tag paper, section 5.3: three frames of five, and fifteen frames, at 20 a second.
TRIAL_SECONDS, TRIAL_SHARE, UNSEEN_SECONDS = 0.25, 0.6, 0.75
_FIRST_CREDIT = TRIAL_SECONDS / 3  # at most, so that one frame never confirms

START_HEIGHT = 0.85  # above a gym ball; a track that has started is kept at any height
_START_CLEARANCE, _INHERIT_REACH, _SAME_HEAD = 0.25, 1.4, 0.12
_HEAD_SIGMA, _SIGMA_PER_DOUBT, _SURE_SCORE = 0.015, 0.008, 6.0
_FIRST_VELOCITY_VARIANCE = 9.0


@leaf
def may_start(head: Record) -> bool:
    return bool((head.head_score > CLEAR) & (head.height >= START_HEIGHT) & (not head.held))


@kernel
def starters(heads: Records) -> NDArray[np.bool_]:
    """Which of these heads could start a track."""
    chosen = np.zeros(len(heads), np.bool_)
    for index in range(len(heads)):
        chosen[index] = may_start(heads[index])
    return chosen


@leaf
def _is_due(track: Record, t: float) -> bool:
    """Whether the track has outlived its trial, or its time unseen."""
    if track.id:
        return bool(t - track.t > UNSEEN_SECONDS)
    # The wait for a slow sensor's next frame is no miss.
    missed = t - track.born - track.seen_for - max(track.period - _FIRST_CREDIT, 0.0)
    return bool(missed > (1 - TRIAL_SHARE) * TRIAL_SECONDS)


@step
def predict(table: TrackTable, t: float) -> Records:
    """End the tracks that are due, and say where the rest should be now."""
    (tracks, counters), count = table, 0
    for index in range(counters[COUNT]):
        if not _is_due(tracks[index], t):
            tracks[count] = tracks[index]
            count += 1
    counters[COUNT] = count
    predictions = np.empty(count, PREDICTION)
    for index in range(count):
        track, ahead = tracks[index], predictions[index]
        lead, kept = coast(t - track.t)
        ahead.x, ahead.y = track.x + track.vx * lead, track.y + track.vy * lead
        ahead.vx, ahead.vy, ahead.height = track.vx * kept, track.vy * kept, track.height
    return predictions


@leaf
def _measure(track: Record, head: Record, t: float, period: float) -> None:
    elapsed = min(max(t - track.t, 0.0), period)
    track.seen_for += elapsed
    track.period = period
    is_clear = head.head_score > CLEAR
    doubt = min(max(_SURE_SCORE - head.head_score, 0.0), 7.0)
    correct(track, t, head.x, head.y, (_HEAD_SIGMA + _SIGMA_PER_DOUBT * doubt) ** 2)
    if head.is_predicted and head.height < LYING_HEIGHT:  # it would confirm any velocity at all
        track.vx, track.vy = 0.5 * track.vx, 0.5 * track.vy
    # Only a head can show that someone is taller than they have been; hands do not.
    height = head.height if is_clear else min(head.height, track.stature)
    track.height += (0.4 if is_clear else 0.25) * (height - track.height)
    if is_clear:
        track.clear_at = max(track.clear_at, t)
        # Standing up shows within a second; a minute of crouching changes little.
        rate = 2.0 if track.height > track.stature else 0.5 * (track.height > track.stature - 0.15)
        track.stature += min(rate * elapsed, 1.0) * (track.height - track.stature)


@leaf
def _start(track: Record, head: Record, t: float, period: float) -> None:
    track.id, track.t, track.born, track.clear_at = 0, t, t, t
    track.period, track.seen_for = period, min(period, _FIRST_CREDIT)
    track.x, track.y, track.vx, track.vy = head.x, head.y, 0.0, 0.0
    track.position_variance, track.covariance = _HEAD_SIGMA**2, 0.0
    track.velocity_variance = _FIRST_VELOCITY_VARIANCE
    track.height = track.stature = head.height


@leaf
def _is_crowded(tracks: Records, head: Record, t: float) -> bool:
    for index in range(len(tracks)):
        track = tracks[index]
        is_current = t - track.t < 1.5 * track.period
        if is_current and math.hypot(track.x - head.x, track.y - head.y) < _START_CLEARANCE:
            return True
    return False


@leaf
def _end(track: Record) -> None:
    track.id, track.born, track.seen_for = 0, -np.inf, -1.0  # a trial that it has failed


@leaf
def _confirm(tracks: Records, new: Record, counters: NDArray[np.int64]) -> None:
    """Give it the id of a track of its height that lost its head nearby, or else a new one."""
    nearest, heir = _INHERIT_REACH, -1
    for index in range(len(tracks)):
        old = tracks[index]
        distance = math.hypot(old.x - new.x, old.y - new.y)
        # Someone getting up is anywhere between the two.
        is_alike = (
            min(old.height, old.stature) - 0.12 < new.height < max(old.height, old.stature) + 0.12
        )
        if old.id and new.t - old.clear_at > 2.5 * old.period and is_alike and distance < nearest:
            nearest, heir = distance, index
    if heir < 0:
        counters[LAST_ID] += 1
        new.id = counters[LAST_ID]
    else:
        old = tracks[heir]
        new.id, new.stature = old.id, old.stature
        _end(old)


@leaf
def _end_doubles(tracks: Records, track: Record) -> None:
    """Two tracks can share one head, from different sensors. The one of its height keeps it."""
    for index in range(len(tracks)):
        other = tracks[index]
        if (
            (other.x - track.x) ** 2 + (other.y - track.y) ** 2 < _SAME_HEAD**2
            and 0 < other.id < track.id
            and min(track.clear_at, other.clear_at) > track.t - 2.5 * track.period
            and abs(other.height - track.height) < 0.1
        ):
            fits_better = abs(track.stature - track.height) + 0.05 < abs(
                other.stature - track.height
            )
            _end(other if fits_better else track)


@kernel
def take_heads(
    table: TrackTable, heads: Records, pairs: Pairs, views: Records, sensor: int
) -> None:
    """Measure the paired tracks, and start one for each other head that could be a player's."""
    (tracks, counters), (costs, rows, columns) = table, pairs
    t, period = views[sensor].t, views[sensor].period
    taken = np.zeros(len(heads), np.bool_)
    for pair in range(len(rows)):
        if costs[rows[pair], columns[pair]] < 0:
            taken[columns[pair]] = True
            track = tracks[rows[pair]]
            _measure(track, heads[columns[pair]], t, period)
            if track.id == 0 and track.seen_for >= TRIAL_SHARE * TRIAL_SECONDS - 1e-6:
                _confirm(tracks[: counters[COUNT]], track, counters)
            _end_doubles(tracks[: counters[COUNT]], track)
    for column in range(len(heads)):
        head = heads[column]
        if taken[column] or not may_start(head):
            continue
        if counters[COUNT] < len(tracks) and not _is_crowded(tracks[: counters[COUNT]], head, t):
            _start(tracks[counters[COUNT]], head, t, period)
            counters[COUNT] += 1


@kernel
def report(table: TrackTable, t: float, rows: Records) -> int:
    """Write the confirmed tracks as they are at t. Returns how many."""
    (tracks, counters), count = table, 0
    for index in range(counters[COUNT]):
        track = tracks[index]
        if track.id and not _is_due(track, t):
            lead, kept = coast(t - track.t)
            row = rows[count]
            row.id, row.x, row.y = track.id, track.x + track.vx * lead, track.y + track.vy * lead
            row.vx, row.vy, row.stature = track.vx * kept, track.vy * kept, track.stature
            row.measured, row.height = is_measured(track, t), track.height
            count += 1
    return count
