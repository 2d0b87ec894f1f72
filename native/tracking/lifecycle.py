"""How tracks start, live and end."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Record, Records
from native.compiling import kernel, leaf, step
from native.detection.head_score import CLEAR
from native.detection.heads import LYING_HEIGHT
from native.detection.views import PREDICTION
from native.tracking.arrival import (
    has_arrived,
    is_alone,
    is_mistaken,
    is_resting,
    looks_human,
    set_origin,
    weigh,
)
from native.tracking.association import Pairs, is_own_kind
from native.tracking.kalman import coast, correct, is_measured

TRACK = np.dtype(
    [
        ("id", np.int64),  # 0 until confirmed, and negated while it is lost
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
        ("usual_score", np.float64),  # of its head
        ("evidence", np.float64),  # these are for `arrival`
        ("pace_x", np.float64),  # the velocity, smoothed
        ("pace_y", np.float64),
        ("origin_t", np.float64),
        ("origin_x", np.float64),
        ("origin_y", np.float64),
        ("origin_height", np.float64),
        ("origin_sensor", np.int64),
        ("watched", np.float64, 3),  # a place that it filled
        ("watched_by", np.int64),
        ("is_carried", np.bool_),
        ("has_left", np.bool_),
        ("is_grounded", np.bool_),
        ("was_away", np.bool_),
        ("has_walked", np.bool_),  # with nobody near
    ],
    align=True,
)

COUNT, LAST_ID = 0, 1  # the entries of `counters`


class TrackTable(NamedTuple):
    tracks: Records  # TRACK, with those in use first
    counters: NDArray[np.int64]


# The tag paper, section 5.3: three frames of five, and fifteen frames, at 20 a second.
TRIAL_SECONDS, TRIAL_SHARE, UNSEEN_SECONDS = 0.25, 0.6, 0.75
_FIRST_CREDIT = TRIAL_SECONDS / 3  # at most, so that one frame never confirms

_LOST_SECONDS = 3.0  # for which someone hidden can get their id back, and a thing is remembered

START_HEIGHT = 0.6  # a track that has started is kept at any height
_START_CLEARANCE, _INHERIT_REACH, _BACK_REACH, _SAME_HEAD = 0.25, 1.4, 0.5, 0.12
_ARM_REACH, _LYING_SHARE = 0.9, 0.48
_SCORE_RANGE = 6.0  # either side of CLEAR
_ERROR_FACTOR = 1.25  # from a mean error to a standard deviation
_FIRST_VELOCITY_VARIANCE = 9.0


@leaf
def _is_down(track: Record) -> bool:
    return bool(track.height < 0.7 * track.stature)


@leaf
def _is_due(track: Record, t: float) -> bool:
    """Whether the track has outlived its trial, or its time unseen."""
    if track.id or is_resting(track, track.t):
        return bool(t - track.t > _LOST_SECONDS)
    # The wait for a slow sensor's next frame is no miss, and it may miss one too.
    missed = t - track.born - track.seen_for - 2 * max(track.period - _FIRST_CREDIT, 0.0)
    return bool(missed > (1 - TRIAL_SHARE) * TRIAL_SECONDS)


@step
def predict(table: TrackTable, t: float) -> Records:
    """End the tracks that are due, and say where the rest should be now."""
    (tracks, counters), count = table, 0
    for index in range(counters[COUNT]):
        if not _is_due(tracks[index], t):
            if count != index:
                tracks[count] = tracks[index]
            count += 1
    counters[COUNT] = count
    predictions = np.empty(count, PREDICTION)
    for index in range(count):
        track, ahead = tracks[index], predictions[index]
        if t - track.t > UNSEEN_SECONDS:
            track.id = -abs(track.id)
        lead, _ = coast(t - track.t)
        ahead.x, ahead.y = track.x + track.vx * lead, track.y + track.vy * lead
        ahead.height, ahead.is_expected = track.height, track.id >= 0
        is_person = track.id or track.usual_score > CLEAR
        ahead.reach = (_ARM_REACH + _is_down(track) * track.stature) if is_person else 0.0
        is_arriving = track.id == 0 and is_person and not is_resting(track, t)
        ahead.is_wanted = (track.id > 0 or is_arriving) and t - track.clear_at > 0.95 * track.period
    return predictions


@leaf
def _bounded_score(head: Record) -> float:
    return min(max(float(head.head_score), CLEAR - _SCORE_RANGE), CLEAR + _SCORE_RANGE)


@leaf
def _measure(track: Record, head: Record, t: float, period: float, elapsed: float) -> None:
    track.seen_for += elapsed
    track.period = period
    is_clear = is_own_kind(track, head)
    if is_clear or not track.id or head.head_score > CLEAR:
        track.usual_score += (0.03 if track.id else 0.25) * (
            _bounded_score(head) - track.usual_score
        )
    correct(track, t, head.x, head.y, (_ERROR_FACTOR * head.error) ** 2)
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
    track.position_variance, track.covariance = (_ERROR_FACTOR * head.error) ** 2, 0.0
    track.pace_x = track.pace_y = 0.0
    track.velocity_variance = _FIRST_VELOCITY_VARIANCE
    track.height = track.stature = head.height
    track.usual_score, track.evidence = _bounded_score(head), 0.0
    track.has_walked = track.is_grounded = False
    set_origin(track, head)


@leaf
def _is_crowded(tracks: Records, head: Record, t: float) -> bool:
    for index in range(len(tracks)):
        track = tracks[index]
        is_current = t - track.t < 1.5 * track.period
        is_current &= track.id > 0 or head.height < track.height + _START_CLEARANCE
        if is_current and math.hypot(track.x - head.x, track.y - head.y) < _START_CLEARANCE:
            return True
    return False


@leaf
def _end(track: Record) -> None:
    track.id, track.t = 0, track.t - 2 * _LOST_SECONDS
    track.born, track.clear_at, track.seen_for = track.t, track.t, 0.0  # so that it is due


@leaf
def _lost_nearby(tracks: Records, new: Record, is_moving: bool) -> int:
    """The nearest track of its height that has lost its head, or -1."""
    nearest, found = _INHERIT_REACH, -1
    for index in range(len(tracks)):
        old = tracks[index]
        distance = math.hypot(old.x - new.x, old.y - new.y)
        # Someone getting up is anywhere between the two.
        is_alike = (
            min(old.height, old.stature) - 0.12 < new.height < max(old.height, old.stature) + 0.12
        )
        is_lying = old.height < _LYING_SHARE * old.stature  # whose track may lie on any part
        # Two who were seen at the same time are not one person.
        has_ended = old.clear_at < min(new.t - 2.5 * old.period, new.born + TRIAL_SECONDS)
        is_lost = old.id and (is_lying or has_ended)
        is_near = is_moving or distance < _BACK_REACH or _is_down(old)
        if is_lost and is_alike and is_near and distance < nearest:
            nearest, found = distance, index
    return found


@leaf
def _try_to_confirm(
    table: TrackTable, views: Records, new: Record, head: Record, elapsed: float
) -> None:
    """It gets the id of a track that was lost nearby, or else a new one."""
    tracks, counters = table.tracks[: table.counters[COUNT]], table.counters
    is_moving = has_arrived(tracks, views, new, head, elapsed)
    if new.seen_for < TRIAL_SHARE * TRIAL_SECONDS - 1e-6:
        return
    # A player who was hidden for a moment need not move again.
    may_be_back = looks_human(new) and not is_resting(new, new.t)
    lost = _lost_nearby(tracks, new, is_moving) if is_moving or may_be_back else -1
    if lost >= 0:
        old = tracks[lost]
        new.id, new.stature, new.has_walked = abs(old.id), old.stature, old.has_walked
        new.evidence = max(new.evidence, old.evidence)
        _end(old)
    elif is_moving:
        counters[LAST_ID] += 1
        new.id = counters[LAST_ID]


@leaf
def _may_start(table: TrackTable, head: Record, t: float) -> bool:
    tracks = table.tracks[: table.counters[COUNT]]
    if head.height < START_HEIGHT or head.cut or len(tracks) == len(table.tracks):
        return False
    if head.head_score <= CLEAR:  # beside someone it is their limb or load; things leave room
        is_spare = 2 * len(tracks) < len(table.tracks) and not head.is_predicted
        if not (is_spare and is_alone(tracks, head.x, head.y)):
            return False
    return not _is_crowded(tracks, head, t)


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
            track, head = tracks[rows[pair]], heads[columns[pair]]
            elapsed = min(max(t - track.t, 0.0), period)
            _measure(track, head, t, period, elapsed)
            weigh(tracks[: counters[COUNT]], track, _bounded_score(head), elapsed)
            if not track.id:
                _try_to_confirm(table, views, track, head, elapsed)
            elif is_mistaken(tracks[: counters[COUNT]], track, head):
                track.id, track.usual_score = 0, _bounded_score(head)
                set_origin(track, head)
            _end_doubles(tracks[: counters[COUNT]], track)
    for column in range(len(heads)):
        if not taken[column] and _may_start(table, heads[column], t):
            _start(tracks[counters[COUNT]], heads[column], t, period)
            counters[COUNT] += 1


@kernel
def report(table: TrackTable, t: float, rows: Records) -> int:
    """Write the confirmed tracks as they are at t. Returns how many."""
    (tracks, counters), count = table, 0
    for index in range(counters[COUNT]):
        track = tracks[index]
        if track.id > 0 and t - track.t <= UNSEEN_SECONDS:
            lead, kept = coast(t - track.t)
            row = rows[count]
            row.id, row.x, row.y = track.id, track.x + track.vx * lead, track.y + track.vy * lead
            row.vx, row.vy, row.stature = track.vx * kept, track.vy * kept, track.stature
            row.measured, row.height = is_measured(track, t), track.height
            count += 1
    return count
