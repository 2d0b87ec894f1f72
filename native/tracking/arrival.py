"""Whether a track on trial is a person's. People arrive by moving, and things are put down."""

import math

from native.arrays import Record, Records
from native.compiling import leaf
from native.detection.head_score import CLEAR

_RESTING_SECONDS = 1.0  # on trial, after which it has not simply walked in
_PLAUSIBLE, _SURE = CLEAR - 1.5, CLEAR + 1.5

# How far it must move, in metres. A passer-by hides part of a thing, which shifts its middle.
_SHIFT, _DOUBTFUL_SHIFT, _RESTING_SHIFT = 0.03, 0.08, 0.13
_WALK, _WALK_SECONDS = 0.38, 0.4  # with a top like no head's
_FORGETTING_SECONDS = 3.0  # so that what only drifts gets nowhere
_JITTER_FACTOR, _USUAL_JITTER = 4.5, 0.006  # what flickers or hops about must go farther

_LOAD_JITTER, _HEAD_JITTER = 0.035, 0.05  # a hand or a load moves less smoothly than a head
_TOO_CLOSE = 0.32  # for two people's heads
_COMPANY, _IN_ARMS = 0.9, 0.55  # within which someone may be pushing it, and carrying it
_WALKER_HEIGHT, _WALKER_BOB = 0.85, 0.2  # the height is above a gym ball


@leaf
def is_resting(track: Record, t: float) -> bool:
    return bool(track.id == 0 and t - track.born > _RESTING_SECONDS)


@leaf
def is_alone(tracks: Records, x: float, y: float) -> bool:
    """Whether nobody is near, whether confirmed or on trial. A track just there does not count."""
    for index in range(len(tracks)):
        other = tracks[index]
        is_near = 0 < (other.x - x) ** 2 + (other.y - y) ** 2 < _COMPANY**2
        if is_near and (other.id > 0 or (not other.id and other.usual_score > CLEAR + 0.5)):
            return False
    return True


@leaf
def set_origin(track: Record, head: Record) -> None:
    """Movement counts from here."""
    track.origin_x, track.origin_y, track.origin_height = head.x, head.y, head.height
    track.origin_t, track.is_grounded, track.was_away = track.t, False, False


@leaf
def note_jitter(track: Record, head: Record, t: float) -> None:
    """How far the head is from where the track's movement leads. Call this before measuring it."""
    elapsed = max(t - track.t, 0.0)
    miss = math.hypot(head.x - track.x - track.vx * elapsed, head.y - track.y - track.vy * elapsed)
    has_velocity = track.t - track.born > track.period / 2
    jitter = max(miss * has_velocity, abs(head.height - track.last_top) / 2)
    track.jitter += (0.4 if jitter > track.jitter else 0.2) * (jitter - track.jitter)


@leaf
def _walk_needed(track: Record, head: Record, alone: bool) -> float:
    """For a doubtful top. It must keep its height and reach toward the floor, as a body does."""
    doubt = min((_SURE - track.usual_score) / (_SURE - _PLAUSIBLE), 1.0)
    is_body = head.height >= _WALKER_HEIGHT and head.is_highest
    is_level = abs(head.height - track.origin_height) < _WALKER_BOB
    if head.cut or not (is_level and (doubt < 1 or (alone and is_body))):
        set_origin(track, head)
    track.is_grounded |= head.is_grounded
    if (
        doubt > 0.5 and alone and not track.is_grounded
    ) or track.t - track.origin_t < doubt * _WALK_SECONDS:
        return math.inf
    return float(_DOUBTFUL_SHIFT + doubt * (_WALK - _DOUBTFUL_SHIFT + 4 * track.jitter))


@leaf
def _is_beside_a_head(tracks: Records, track: Record, reach: float) -> bool:
    """One that is at least as high."""
    for index in range(len(tracks)):
        other = tracks[index]
        is_near = 0 < (other.x - track.x) ** 2 + (other.y - track.y) ** 2 < reach**2
        if is_near and other.usual_score > CLEAR and other.height > track.height - 0.06:
            return True
    return False


@leaf
def has_moved(tracks: Records, track: Record, head: Record, elapsed: float) -> bool:
    """Call this with each head that the track is given. It takes two in a row."""
    alone, needed = is_alone(tracks, track.x, track.y), _SHIFT
    is_doubtful = track.usual_score <= _SURE
    # A ball in someone's arms, or their chair's handle, looks much like a child's head beside them.
    if not alone and _is_beside_a_head(tracks, track, _IN_ARMS):
        is_shaken = track.jitter > (_HEAD_JITTER if track.usual_score > CLEAR else _LOAD_JITTER)
        is_part = is_shaken or _is_beside_a_head(tracks, track, _TOO_CLOSE)
        if is_doubtful and is_part:
            set_origin(track, head)
    if is_doubtful:
        needed = _walk_needed(track, head, alone)
    if is_resting(track, track.t):
        needed = max(needed, _RESTING_SHIFT if alone else 2 * _RESTING_SHIFT)
    needed = max(needed, _JITTER_FACTOR * (track.jitter - _USUAL_JITTER))
    dx, dy = head.x - track.origin_x, head.y - track.origin_y
    track.origin_x += dx * elapsed / _FORGETTING_SECONDS
    track.origin_y += dy * elapsed / _FORGETTING_SECONDS
    was_away, track.was_away = track.was_away, dx * dx + dy * dy > needed**2
    track.has_walked = was_away and track.was_away and alone and needed >= _WALK
    return bool(was_away and track.was_away)


@leaf
def was_put_down(tracks: Records, track: Record, head: Record) -> bool:
    """Whether a confirmed track turns out to be a thing that someone carried. Call it each time."""
    if track.has_walked:
        return False
    if not is_alone(tracks, track.x, track.y):
        set_origin(track, head)
    track.has_walked = math.hypot(head.x - track.origin_x, head.y - track.origin_y) > _WALK
    # A lower top may be someone lying, if it was ever clearly a head.
    is_upright = head.height > 0.8 * track.stature or track.usual_score <= CLEAR
    is_unchanged = abs(head.height - track.origin_height) < _WALKER_BOB and not track.has_walked
    left_for = track.t - max(
        track.origin_t, track.clear_at if track.usual_score > CLEAR else -math.inf
    )
    return bool(is_upright and is_unchanged and left_for > _RESTING_SECONDS)
