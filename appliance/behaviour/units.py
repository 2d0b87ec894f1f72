"""Noticing tracks that may not be in seconds and metres, of which a model would make nonsense."""

from collections.abc import Sequence

import numpy as np

from appliance.model.clips import Clip
from appliance.model.errors import UserError
from native.arrays import Floats

_FEWEST_STEPS = 20  # with fewer, there is no telling
_FASTEST = 15.0  # m/s as a mean, which no player keeps up
_USUAL_SPEEDS, _LARGEST_FIELD = (0.8, 3.0), 120.0  # whole seconds are believed within these
_UNIX_TIME = 1e8
_NARROWEST = 1.25  # metres, in which people could not move about


def strides(clips: Sequence[Clip]) -> tuple[Floats, Floats]:
    """The seconds and metres from each row to the same player's next."""
    steps, moves = [], []
    for clip in clips:
        rows = np.concatenate(clip.player_rows)
        same = np.diff(clip.player[rows]) == 0
        steps.append(np.diff(clip.t[rows])[same])
        moves.append(np.hypot(*np.diff(clip.xy[rows], axis=0).T)[same])
    return np.concatenate(steps), np.concatenate(moves)


def require_known_units(clips: Sequence[Clip], source: str) -> None:
    """A log's units are known, and so are those of a file that states them. No speed is excused."""
    clips = [clip for clip in clips if len(clip.t)]
    is_known = all(clip.source or clip.events or clip.has_stated_units for clip in clips)
    for name, doubt in (doubts(clips, source) if clips else {}).items():
        if name == "speed" or not is_known:
            raise UserError(doubt)


def doubts(clips: Sequence[Clip], source: str) -> dict[str, str]:
    """What is in doubt, of "t", "xy" and "speed", with the `import` option that settles it."""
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
    return found
