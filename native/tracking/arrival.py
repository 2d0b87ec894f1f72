"""Whether a track on trial is a person's. People arrive by moving, and things are put down.

An obvious head need move only a few centimetres. Anything else, and whatever has stood still, must
also leave a gap in the depth picture where it was, and a top like no head's must walk some way
alone. Near someone else, a track must keep looking like a head, or it is taken for their hand or
load. A thing keeps its unconfirmed track, so that no player's track moves onto it.
"""

import math

from native.arrays import Depth, Record, Records
from native.compiling import leaf
from native.detection.foreground import Background
from native.detection.head_score import CLEAR, OBVIOUS, SURE
from native.detection.heads import CROWN
from native.detection.patch import probe
from native.detection.views import clearance

_SETTLING_SECONDS = 0.04
_RESTING_SECONDS = 1.0  # on trial, after which it has not simply walked in
_PLAUSIBLE = CLEAR - 2

# How far it must move, in metres. A passer-by hides part of a thing, which shifts its middle.
_SHIFT, _ERRORS, _DOUBTFUL_SHIFT = 0.03, 3.0, 0.1
_WALK, _WALK_SECONDS = 0.38, 0.4  # with a top like no head's
_FORGETTING_SECONDS = 3.0  # so that what only drifts gets nowhere

_COMPANY = 1.05  # within which it may be someone's hand, or what they carry or push
_IN_ARMS, _TOO_CLOSE, _CARRIER_HEIGHT, _CARRIER_SECONDS, _GROWN = 0.55, 0.31, 1.8, 0.65, 1.5
_PUSHED, _STRAIGHT_AHEAD = 0.47, 0.9  # a wheelchair is at least this far before its helper
_PACE_SECONDS = 0.15
_STROLL, _AHEAD = 0.25, 0.4  # m/s, and the cosine of the angle from the way that someone goes
_WALKER_HEIGHT, _WALKER_BOB = 0.85, 0.2  # the height is above a gym ball
_SMALL, _ABOVE_BALLOONS, _CERTAIN = 1.3, OBVIOUS + 1.8, OBVIOUS + 2.8

# Evidence is the score above CLEAR, summed over seconds. A limb passes for a head only briefly.
_ENOUGH, _PLENTY, _PROOF, _DISPROOF = 0.35, 1.5, 5.0, -0.3
_DOUBT_IN_ARMS, _LEAST = 4.0, -1.0
_FORGIVING = 2.0  # for each second in which it moves by itself
NOWHERE = -1  # the sensor of an origin that none has seen filled


@leaf
def is_resting(track: Record, t: float) -> bool:
    return bool(track.id == 0 and t - track.born > _RESTING_SECONDS)


@leaf
def is_alone(tracks: Records, x: float, y: float) -> bool:
    """Whether nobody is near, whether confirmed or on trial. A track just there does not count."""
    for index in range(len(tracks)):
        other = tracks[index]
        is_near = 0 < (other.x - x) ** 2 + (other.y - y) ** 2 < _COMPANY**2
        if is_near and (other.id > 0 or (not other.id and other.usual_score > SURE)):
            return False
    return True


@leaf
def set_origin(track: Record, head: Record) -> None:
    """Movement counts from here."""
    track.origin_x, track.origin_y, track.origin_height = head.x, head.y, head.height
    track.origin_t, track.was_away = track.t, False
    track.origin_sensor, track.watched_by, track.has_left = head.sensor, NOWHERE, False


@leaf
def watch_origins(
    tracks: Records, views: Records, sensor: int, depth: Depth, background: Background
) -> None:
    """A top's place may jump about, but only what has really moved leaves a gap where it was."""
    for index in range(len(tracks)):
        track, view = tracks[index], views[sensor]
        if track.id:
            continue
        if track.watched_by == NOWHERE:
            track.watched[0], track.watched[1] = track.x, track.y
            track.watched[2] = track.height - CROWN
            _, passing = probe(view, depth, background, track.watched)
            if passing < 3 and clearance(view, track.x, track.y, track.watched[2]) > 0:
                track.watched_by = sensor
        elif track.watched_by == sensor:
            ending, passing = probe(view, depth, background, track.watched)
            # Whoever follows a newcomer fills the gap again.
            is_new = not is_resting(track, track.t)
            track.has_left = (ending == 0 and passing > 2) or (track.has_left and is_new)


@leaf
def _seems_carried(tracks: Records, track: Record) -> bool:
    """A rucksack, or a ball in someone's arms, looks much like a child's head beside them."""
    for index in range(len(tracks)):
        other = tracks[index]
        dx, dy = track.x - other.x, track.y - other.y
        if not (0 < dx * dx + dy * dy < _IN_ARMS**2 and other.id >= 0):
            continue
        is_higher, score = other.height > track.height - 0.06, track.usual_score
        if other.usual_score <= (CLEAR if is_higher else max(score + 2, SURE)):
            continue
        # The pace of whichever has only just come into view is erratic.
        is_new = track.seen_for < 2 * _PACE_SECONDS and other.born < track.born - _PACE_SECONDS
        is_emerging = not other.id and (
            other.usual_score < OBVIOUS + 1 or other.born > track.born + _PACE_SECONDS
        )
        pace_x, pace_y = (other.pace_x, other.pace_y) if is_new else (track.pace_x, track.pace_y)
        distance, speed = math.hypot(dx, dy), math.hypot(pace_x, pace_y)
        lead = (dx * pace_x + dy * pace_y) / (distance * speed + 1e-9)
        reach = _PUSHED if lead > _STRAIGHT_AHEAD else _IN_ARMS
        apart = math.hypot(pace_x - other.pace_x, pace_y - other.pace_y)
        is_along = is_emerging or apart < _STROLL + speed / 2
        if distance < _TOO_CLOSE or (
            speed > _STROLL and lead > _AHEAD and distance < reach and is_along
        ):
            return True
    return False


@leaf
def _is_coming_into_view(views: Records, track: Record) -> bool:
    """Whoever holds it may then be just behind, and out of sight."""
    share = _IN_ARMS / (math.hypot(track.pace_x, track.pace_y) + 1e-9)
    dx, dy, height = (
        share * track.pace_x,
        share * track.pace_y,
        min(track.height + _IN_ARMS, _CARRIER_HEIGHT),
    )
    sees_behind = sees_ahead = False
    for index in range(len(views)):
        sees_behind |= clearance(views[index], track.x - dx, track.y - dy, height) > -0.03
        sees_ahead |= clearance(views[index], track.x + dx, track.y + dy, track.height) > 0
    return sees_ahead and not sees_behind


@leaf
def weigh(tracks: Records, track: Record, score: float, elapsed: float) -> None:
    share = min(elapsed / min(track.t - track.born + 1e-6, _PACE_SECONDS), 1.0)
    track.pace_x += share * (track.vx - track.pace_x)
    track.pace_y += share * (track.vy - track.pace_y)
    gain = (score - CLEAR) * elapsed
    track.is_carried = not track.id and _seems_carried(tracks, track)
    if track.id:
        track.evidence += gain * (track.evidence < _PROOF)
    elif track.is_carried:
        track.evidence = max(track.evidence - _DOUBT_IN_ARMS * elapsed, _LEAST)
    else:
        is_free = track.evidence < 0 and math.hypot(track.pace_x, track.pace_y) > _STROLL
        evidence = track.evidence + gain + _FORGIVING * elapsed * is_free
        track.evidence = min(max(evidence, min(track.evidence, 0.0)), _PLENTY)


@leaf
def _walk_needed(track: Record, head: Record, alone: bool) -> float:
    """For a doubtful top. It must keep its height, as a body does."""
    doubt = min((SURE - track.usual_score) / (SURE - _PLAUSIBLE), 1.0)
    is_body = head.height >= _WALKER_HEIGHT and head.is_highest and head.is_broad
    is_level = abs(head.height - track.origin_height) < _WALKER_BOB
    is_part = doubt > 0.5 and alone and not head.is_highest
    if head.cut or is_part or not (is_level and (doubt < 1 or (alone and is_body))):
        set_origin(track, head)
    if track.t - track.origin_t < doubt * _WALK_SECONDS:
        return math.inf
    return float(_DOUBTFUL_SHIFT + doubt * (_WALK - _DOUBTFUL_SHIFT))


@leaf
def has_arrived(
    tracks: Records, views: Records, track: Record, head: Record, elapsed: float
) -> bool:
    """Call this with each head that the track is given. It takes two in a row."""
    alone, is_sure = is_alone(tracks, track.x, track.y), track.usual_score > SURE
    needed = max(_SHIFT, _ERRORS * head.error) if is_sure else _walk_needed(track, head, alone)
    # Being carried, settling onto its top and flying up or down are not walking.
    is_falling = abs(head.height - track.height) > _WALKER_BOB / 2
    is_falling |= head.height < min(track.stature - _WALKER_BOB, _WALKER_HEIGHT) and not is_resting(
        track, track.t
    )
    if track.evidence <= _LEAST / 2 or track.t - track.born < _SETTLING_SECONDS or is_falling:
        set_origin(track, head)
    track.is_grounded |= head.is_grounded and (alone or is_sure)
    dx, dy = head.x - track.origin_x, head.y - track.origin_y
    track.origin_x += dx * elapsed / _FORGETTING_SECONDS
    track.origin_y += dy * elapsed / _FORGETTING_SECONDS
    if not track.has_left and head.sensor != track.origin_sensor:  # two never quite agree
        return False
    is_brisk = math.hypot(track.pace_x, track.pace_y) > _STROLL / 2  # a thing's place only creeps
    is_newcomer = track.usual_score > OBVIOUS and is_brisk and not is_resting(track, track.t)
    is_real = track.has_left or is_newcomer
    was_away, track.was_away = track.was_away, is_real and dx * dx + dy * dy > needed**2
    track.has_walked = was_away and track.was_away and alone and needed >= _WALK
    # A ball may look like a head, but has no body beneath. From above, a body may not show.
    is_steady = abs(head.height - track.origin_height) < _WALKER_BOB / 2 and track.evidence > 1
    is_small = max(track.stature, head.height) < _SMALL
    least = SURE if is_small else _ABOVE_BALLOONS if alone else _CERTAIN
    has_body = track.is_grounded or (is_steady and track.usual_score > least)
    if not (was_away and track.was_away and has_body) or track.is_carried:
        return False
    is_grown = track.usual_score > OBVIOUS and track.height > _GROWN
    if not is_grown and track.seen_for < _CARRIER_SECONDS and _is_coming_into_view(views, track):
        return False
    return looks_human(track) or (alone and track.evidence >= 0)


@leaf
def looks_human(track: Record) -> bool:
    return bool(track.evidence > _ENOUGH and track.usual_score > CLEAR)


@leaf
def is_mistaken(tracks: Records, track: Record, head: Record) -> bool:
    """Whether a confirmed track turns out to be a limb, or a thing that has been put down."""
    if track.has_walked:
        return False
    if not is_alone(tracks, track.x, track.y):
        set_origin(track, head)
        return bool(track.evidence < _DISPROOF)
    track.has_walked = math.hypot(head.x - track.origin_x, head.y - track.origin_y) > _WALK
    # A lower top may be someone lying, if it was ever clearly a head.
    is_upright = head.height > 0.8 * track.stature or track.usual_score <= CLEAR
    is_unchanged = abs(head.height - track.origin_height) < _WALKER_BOB and not track.has_walked
    left_for = track.t - max(
        track.origin_t, track.clear_at if track.usual_score > CLEAR else -math.inf
    )
    return bool(is_upright and is_unchanged and left_for > _RESTING_SECONDS)
