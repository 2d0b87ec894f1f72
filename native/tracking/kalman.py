"""A constant-velocity Kalman filter on real timestamps. Both axes share one covariance."""

import math

from native.arrays import Record
from native.compiling import leaf

_AGILITY = 9.0  # (m/s)² of velocity variance gained per second
_STEADY_SECONDS = 0.1  # an unseen runner is taken to keep going this long, and then to slow down
_SLOWING_SECONDS = 0.1


@leaf
def is_measured(track: Record, t: float) -> bool:
    """Or else it has missed a frame, and coasts."""
    return bool(t - track.t < 1.6 * track.period)


@leaf
def coast(elapsed: float) -> tuple[float, float]:
    """The seconds' worth of its velocity that an unseen track covers, and the share it keeps."""
    if elapsed <= _STEADY_SECONDS:
        return elapsed, 1.0
    kept = math.exp((_STEADY_SECONDS - elapsed) / _SLOWING_SECONDS)
    return _STEADY_SECONDS + _SLOWING_SECONDS * (1 - kept), kept


@leaf
def predicted_covariance(track: Record, t: float) -> tuple[float, float, float]:
    """Position, cross and velocity terms."""
    dt = max(t - track.t, 0.0)
    return (
        track.position_variance
        + dt * (2 * track.covariance + dt * (track.velocity_variance + dt * _AGILITY / 3)),
        track.covariance + dt * (track.velocity_variance + dt * _AGILITY / 2),
        track.velocity_variance + dt * _AGILITY,
    )


@leaf
def correct(track: Record, t: float, x: float, y: float, variance: float) -> None:
    """Take a measurement. One from just before the track's own time is moved up to it."""
    lead, kept = coast(t - track.t)
    miss_x, miss_y = x - track.x - track.vx * lead, y - track.y - track.vy * lead
    position, cross, velocity = predicted_covariance(track, t)
    position_gain, velocity_gain = position / (position + variance), cross / (position + variance)
    track.x += track.vx * max(lead, 0.0) + position_gain * miss_x
    track.y += track.vy * max(lead, 0.0) + position_gain * miss_y
    track.vx = track.vx * kept + velocity_gain * miss_x
    track.vy = track.vy * kept + velocity_gain * miss_y
    track.position_variance = position * (1 - position_gain)
    track.covariance = cross * (1 - position_gain)
    track.velocity_variance = velocity - velocity_gain * cross
    track.t = max(track.t, t)
