"""Tracks: what each pairing with a head costs, and how tracks start, live and end."""

import math

import numpy as np
from numpy.typing import NDArray

from native.compiling import Record, Records, kernel, step
from native.kalman import coast, correct, predicted_covariance
from native.seams import Guides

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

COUNT, LAST_ID = 0, 1  # the entries of `tally`

# The tag paper, section 5.3: three frames of five, and fifteen frames, at 20 a second.
TRIAL_SECONDS, TRIAL_SHARE, UNSEEN_SECONDS = 0.25, 0.6, 0.75

START_HEIGHT = 0.85  # above a gym ball; a track that has started is kept at any height
_START_CLEARANCE = 0.25
_CLEAR_VARIANCE, _UNCLEAR_VARIANCE = 0.015**2, 0.06**2
_FIRST_VELOCITY_VARIANCE = 9.0

# Costs are roughly negative log likelihoods, with heavy tails for dodges and ducking.
_NO_MATCH, _UNCLEAR, _UNCONFIRMED = 16.0, 4.0, 4.0
_GATE, _GATE_SPEED, _UNCLEAR_GATE = 0.35, 3.5, 0.35
_HEIGHT_SIGMA = 0.05


@step
def _is_due(track: Record, t: float) -> bool:
    """Whether the track has outlived its trial, or its time unseen."""
    if track.id:
        return bool(t - track.t > UNSEEN_SECONDS)
    missed = t - track.born - track.seen_for
    return bool(missed > (1 - TRIAL_SHARE) * TRIAL_SECONDS)


@kernel
def expect(tracks: Records, tally: NDArray[np.int64], t: float) -> Guides:
    """End the tracks that are due, and say where the rest should be now."""
    count = 0
    for index in range(tally[COUNT]):
        if not _is_due(tracks[index], t):
            tracks[count] = tracks[index]
            count += 1
    tally[COUNT] = count
    guides = np.empty((count, 5), np.float32)
    for index in range(count):
        track = tracks[index]
        lead, kept = coast(t - track.t)
        guides[index, 0], guides[index, 1] = track.x + track.vx * lead, track.y + track.vy * lead
        guides[index, 2], guides[index, 3] = track.vx * kept, track.vy * kept
        guides[index, 4] = track.height
    return guides


@step
def _cost(track: Record, head: Record, distance2: float, t: float) -> float:
    unseen = max(t - track.t, 0.0)
    if head.clear:
        if distance2 > (_GATE + _GATE_SPEED * unseen) ** 2:
            return _NO_MATCH
    elif (
        track.id == 0
        or distance2 > _UNCLEAR_GATE**2
        # Another sensor has just seen it better.
        or t - track.clear_at < 0.95 * track.period
    ):
        return _NO_MATCH
    spread = predicted_covariance(track, t)[0] + 0.03**2
    moved = 3 * math.log1p(distance2 / (4 * spread)) + 0.5 * math.log(spread / 0.03**2)
    grown = 1.5 * math.log1p(((head.height - track.height) / _HEIGHT_SIGMA) ** 2 / 2)
    return moved + grown + _UNCLEAR * (not head.clear) + _UNCONFIRMED * (not track.id)


@kernel
def pairing_costs(tracks: Records, guides: Guides, heads: Records, t: float) -> NDArray[np.float64]:
    """A row per track. Negative for pairs worth making, so that assignment forces no bad pair."""
    costs = np.zeros((len(guides), len(heads)))
    for row in range(len(guides)):
        for column in range(len(heads)):
            head = heads[column]
            distance2 = (head.x - guides[row, 0]) ** 2 + (head.y - guides[row, 1]) ** 2
            costs[row, column] = min(_cost(tracks[row], head, distance2, t) - _NO_MATCH, 0.0)
    return costs


@step
def _measure(track: Record, head: Record, t: float, period: float) -> None:
    elapsed = min(max(t - track.t, 0.0), period)
    track.seen_for += elapsed
    track.period = period
    correct(track, t, head.x, head.y, _CLEAR_VARIANCE if head.clear else _UNCLEAR_VARIANCE)
    track.height += (0.4 if head.clear else 0.2) * (head.height - track.height)
    if head.clear:
        track.clear_at = max(track.clear_at, t)
        # Standing up shows within a second; a minute of crouching changes little.
        rate = 2.0 if track.height > track.stature else 0.5 * (track.height > track.stature - 0.15)
        track.stature += min(rate * elapsed, 1.0) * (track.height - track.stature)


@step
def _start(track: Record, head: Record, t: float, period: float) -> None:
    track.id, track.t, track.born, track.clear_at = 0, t, t, t
    track.period, track.seen_for = period, min(period, TRIAL_SECONDS / 3)
    track.x, track.y, track.vx, track.vy = head.x, head.y, 0.0, 0.0
    track.position_variance, track.covariance = _CLEAR_VARIANCE, 0.0
    track.velocity_variance = _FIRST_VELOCITY_VARIANCE
    track.height = track.stature = head.height


@step
def _is_crowded(tracks: Records, head: Record, t: float) -> bool:
    for index in range(len(tracks)):
        track = tracks[index]
        is_current = t - track.t < 1.5 * track.period
        if is_current and math.hypot(track.x - head.x, track.y - head.y) < _START_CLEARANCE:
            return True
    return False


@kernel
def take_heads(
    tracks: Records,
    tally: NDArray[np.int64],
    heads: Records,
    costs: NDArray[np.float64],
    rows: NDArray[np.int64],
    columns: NDArray[np.int64],
    views: Records,
    sensor: int,
) -> None:
    """Measure the paired tracks, and start one for each other head that could be a player's."""
    t, period = views[sensor].t, views[sensor].period
    taken = np.zeros(len(heads), np.bool_)
    for pair in range(len(rows)):
        if costs[rows[pair], columns[pair]] < 0:
            taken[columns[pair]] = True
            track = tracks[rows[pair]]
            _measure(track, heads[columns[pair]], t, period)
            if track.id == 0 and track.seen_for >= TRIAL_SHARE * TRIAL_SECONDS - 1e-6:
                tally[LAST_ID] += 1
                track.id = tally[LAST_ID]
    for column in range(len(heads)):
        head = heads[column]
        if taken[column] or not head.clear or head.height < START_HEIGHT:
            continue
        if tally[COUNT] < len(tracks) and not _is_crowded(tracks[: tally[COUNT]], head, t):
            _start(tracks[tally[COUNT]], head, t, period)
            tally[COUNT] += 1


@kernel
def report(tracks: Records, tally: NDArray[np.int64], t: float) -> NDArray[np.float64]:
    """Rows of id, x, y, vx, vy, stature and whether measured, for the confirmed tracks at t."""
    rows = np.empty((tally[COUNT], 7))
    count = 0
    for index in range(tally[COUNT]):
        track = tracks[index]
        if track.id and not _is_due(track, t):
            lead, kept = coast(t - track.t)
            row = rows[count]
            row[0], row[1], row[2] = track.id, track.x + track.vx * lead, track.y + track.vy * lead
            row[3], row[4], row[5] = track.vx * kept, track.vy * kept, track.stature
            row[6] = t - track.t < 1.6 * track.period
            count += 1
    return rows[:count]
