"""Noticing tracks that may not be in seconds and metres, of which a model would make nonsense."""

from collections.abc import Collection, Sequence

import numpy as np

from appliance.model.clips import Clip
from appliance.model.errors import UserError
from native.arrays import Floats

_FEWEST_STEPS = 20  # with fewer, there is no telling
_FASTEST = 15.0  # m/s as a mean, which no player keeps up
_USUAL_SPEEDS, _LARGEST_FIELD = (0.8, 3.0), 120.0  # whole seconds are believed within these
_UNIX_TIME = 1e8
_NARROWEST = 1.25  # metres, in which people could not move about
_SPRINT, _SPRINTING_SHARE, _FEWEST_SPRINTS = 11.5, 0.005, 5  # m/s, which only champions reach
_MOST_PATHS = 2000  # whose speeds are looked at
_OFF_PITCH = 0.08
# A pitch's sides, the share of each that the tracks must span, and the remedy.
_PITCHES = (
    ((100, 100), 0.75, "`--scale 1.05x0.68` for per cents of a pitch of 105 x 68 m"),
    ((120, 53.3), 0.8, "`--unit yd` for yards"),
    ((120, 80), 0.9, "`--unit yd` for yards"),
)


def strides(clips: Sequence[Clip]) -> tuple[Floats, Floats]:
    """The seconds and metres from each row to the same player's next."""
    steps, moves = [], []
    for clip in clips:
        rows = np.concatenate(clip.player_rows)
        same = np.diff(clip.player[rows]) == 0
        steps.append(np.diff(clip.t[rows])[same])
        moves.append(np.hypot(*np.diff(clip.xy[rows], axis=0).T)[same])
    return np.concatenate(steps), np.concatenate(moves)


def require_known_units(clips: Sequence[Clip], source: str, excused: Collection[str] = ()) -> None:
    """A log's units are known, and so are those of a file that states them. No speed is excused."""
    clips = [clip for clip in clips if len(clip.t)]
    is_known = all(clip.source or clip.events or clip.has_stated_units for clip in clips)
    for name, doubt in (doubts(clips, source) if clips else {}).items():
        if name not in excused and (name == "speed" or not is_known):
            raise UserError(doubt)


def doubts(clips: Sequence[Clip], source: str) -> dict[str, str]:
    """What is in doubt, of "t", "xy", "scale" and "speed", with the option that settles it."""
    steps, moves = strides(clips)
    if len(steps) < _FEWEST_STEPS:
        return {}
    t, xy = np.concatenate([one.times for one in clips]), np.vstack([one.xy for one in clips])
    low, high = np.percentile(xy, [0.5, 99.5], axis=0)
    speed, side = np.minimum(moves / steps, 10 * _FASTEST).mean(), (high - low).max()
    is_usual = _USUAL_SPEEDS[0] < speed < _USUAL_SPEEDS[1] and side < _LARGEST_FIELD
    is_unix = t[0] > _UNIX_TIME and np.median(steps) < 10
    found = {}
    if (t % 1 == 0).all() and not (is_usual or is_unix):
        found["t"] = (
            f"t in {source} has only whole numbers, which may be frames. Give t in seconds with "
            "`tagfloor import --fps N`, where N is 1000 for milliseconds and 1 for seconds."
        )
    if speed > _FASTEST:
        found["speed"] = (
            f"the players in {source} move at over {speed:.0f} m/s. Give x and y in metres, and t "
            "in seconds, with `tagfloor import --unit` and `--fps`."
        )
    elif moves.any() and (side < _NARROWEST or np.abs([low, high]).max() < 1.1):
        found["xy"] = (
            f"everyone in {source} stays within {side:.2g} of each other, so x and y may not be in "
            "metres. Use `tagfloor import`: with `--unit deg` for longitude and latitude, "
            "`--scale 28x15` for shares of such a field, or `--unit m` if they are metres."
        )
    elif "t" not in found and (sign := _other_scale(clips, low, high)):
        found["scale"] = (
            f"x and y in {source} may not be in metres, since {sign}, or `--unit m` if they are "
            "metres."
        )
    return found


def _other_scale(clips: Sequence[Clip], low: Floats, high: Floats) -> str | None:
    paths = [(clip, rows) for clip in clips for rows in clip.player_rows if len(rows) > 2]
    sample = paths[:: 1 + len(paths) // _MOST_PATHS]
    speeds = np.concatenate(
        [[], *(_held_speeds(one.t[rows], *one.xy[rows].T) for one, rows in sample)]
    )
    sprints = np.count_nonzero(speeds > _SPRINT)
    if sprints >= max(_FEWEST_SPRINTS, _SPRINTING_SHARE * len(speeds)):
        return (
            f"players often run at over {_SPRINT} m/s. Use `tagfloor import`: with `--unit ft` for "
            "feet, `--drop-id` for a ball"
        )
    for (length, width), filled, remedy in _PITCHES:
        sides = np.array((length, width) if high[0] >= high[1] else (width, length))
        is_inside = (low > -_OFF_PITCH * sides) & (high < (1 + _OFF_PITCH) * sides)
        if (is_inside & (high - low > filled * sides)).all():
            return f"they fill {length} by {width}. Use `tagfloor import`: with {remedy}"
    return None


def _held_speeds(t: Floats, x: Floats, y: Floats) -> Floats:
    """Speeds that last for two half seconds, and so are no jump of the tracker's."""
    starts = t[t + 1 <= t[-1]]
    starts = starts[np.unique(starts // 1, return_index=True)[1]]
    times = starts[:, None] + (0.0, 0.5, 1.0)
    moves = np.hypot(*(np.diff(np.interp(times, t, axis)) for axis in (x, y)))
    is_seen = np.interp(times[:, 2], t, np.arange(len(t))) - np.searchsorted(t, starts) >= 2
    return np.asarray(2 * moves.min(axis=1)[is_seen])
