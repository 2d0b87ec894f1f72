"""Getting stored tracks ready for the models: units, the field, and the paper's clean-up."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from appliance.behaviour.logged_roles import with_logged_roles
from appliance.behaviour.roles.paper import Bounds
from appliance.behaviour.roles.ticks import HOLD_SECONDS
from appliance.behaviour.units import require_known_units, strides
from appliance.model.clips import UNKNOWN, Clip
from appliance.model.errors import UserError
from native.arrays import Floats, Indices
from native.roles.motion import FORGET_SECONDS

MOST_PLAYERS = 200
LONGEST_FILLED_GAP = 3.0  # seconds (section 3 of the tag paper)

_MEDIAN_SECONDS = 0.25  # the paper does not give its filter's length
_OFF_FIELD = 1.0  # metres
_SHORTEST_STEP = 0.0009  # seconds, a little under that of 1000 Hz
_MOST_FILLED = 10  # times as many rows as there were


class Prepared(NamedTuple):
    clip: Clip
    bounds: Bounds
    is_field_known: bool


def prepare(
    clips: Sequence[Clip], source: str, field: tuple[float, float] | None, clean: bool
) -> list[Prepared]:
    """The clips of one file. Where nothing gives the field, it is the box that players stay in."""
    tracked = [clip for clip in clips if len(clip.t)]
    box, placed = Bounds(1.0, 1.0), Bounds(*field) if field else None
    if tracked:
        _check(tracked, source)
        xy = np.concatenate([clip.xy for clip in tracked])
        low, high = np.percentile(xy, [0.1, 99.9], axis=0)
        box = Bounds(*np.maximum(high - low, 1.0).tolist(), *low.tolist())
        placed = _placed(field, xy, source) if field else None
    clips = [with_logged_roles(cleaned(clip) if clean else clip) for clip in clips]
    fields = [placed or (Bounds(*clip.field) if clip.field else None) for clip in clips]
    return [Prepared(clip, one or box, bool(one)) for clip, one in zip(clips, fields, strict=True)]


def _placed(field: tuple[float, float], xy: Floats, source: str) -> Bounds:
    """Along each axis, 0 is at whichever of an end or the middle leaves fewest players outside."""
    low, high = np.percentile(xy, [0.1, 99.9], axis=0)
    corner = []
    for size, values, least, most in zip(field, xy.T, low, high, strict=True):
        starts = [0.0, -size / 2, -size, (least + most - size) / 2][: 4 if least < 0 else 1]
        outside = [np.mean(np.abs(values - one - size / 2) > 0.55 * size) for one in starts]
        corner.append(float(starts[np.argmax(np.less(outside, min(outside) + 0.02))]))
    if (
        np.any(
            np.abs(xy - corner - np.divide(field, 2)) > np.divide(field, 2) + _OFF_FIELD, 1
        ).mean()
        > 0.2
    ):
        raise UserError(
            f"the players in {source} keep to x = {low[0]:.1f} to {high[0]:.1f} and y = "
            f"{low[1]:.1f} to {high[1]:.1f}, which is not a field of {field[0]:g} x {field[1]:g} m "
            "with a corner or its middle at 0, 0. Correct --field, or leave it out. "
            "`tagfloor import --origin` shifts tracks."
        )
    return Bounds(*field, *corner)


def _check(clips: Sequence[Clip], source: str) -> None:
    if (most := max(map(_most_at_once, clips))) > MOST_PLAYERS:
        raise UserError(
            f"{source} has {most} players at once, and the limit is {MOST_PLAYERS}. "
            "If it holds several games, tell them apart by a session column."
        )
    require_known_units(clips, source)
    steps, _ = strides(clips)
    if not len(steps):
        raise UserError(f"no id in {source} has two rows, so nobody moves. Check the id column.")
    if (step := np.median(steps)) > FORGET_SECONDS:
        raise UserError(
            f"a player's rows in {source} are {step:g} s apart, too far to see a chase. "
            "Give t in seconds, with a row a second or more. `tagfloor import --fps` converts it."
        )
    if step < _SHORTEST_STEP:
        raise UserError(
            f"a player's rows in {source} are {step:g} s apart, and the limit is 1000 a second. "
            "Give t in seconds, or leave out rows."
        )


def _most_at_once(clip: Clip) -> int:
    """The most players seen within a moment, since they need not share timestamps."""
    stretch = np.cumsum(np.diff(clip.times // HOLD_SECONDS, prepend=np.nan) != 0)[clip.frame]
    return int(np.bincount(np.unique(stretch * len(clip.ids) + clip.player) // len(clip.ids)).max())


def cleaned(clip: Clip) -> Clip:
    """Short gaps are filled in by straight lines, and a running median takes out spikes."""
    if not len(clip.t) or not len(steps := strides([clip])[0]):
        return clip
    step = max(float(np.median(steps)), _SHORTEST_STEP)
    if steps[steps < LONGEST_FILLED_GAP].sum() / step > _MOST_FILLED * max(len(clip.t), 1000):
        raise UserError(
            f"--clean would have to make over {_MOST_FILLED} rows for each that there is, since "
            "the tracks are mostly gaps. Leave it out."
        )
    parts = [_cleaned_path(clip, rows, step) for rows in clip.player_rows if len(rows)]
    t, xy, before, after = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(t, kind="stable")
    filled = replace(clip.take(before[order]), t=t[order], xy=xy[order])
    if clip.role is None:
        return filled
    role = np.where(clip.role[before] == clip.role[after], clip.role[before], UNKNOWN)
    return replace(filled, role=role[order].astype(np.int8))


def _cleaned_path(
    clip: Clip, rows: Indices, step: float
) -> tuple[Floats, Floats, Indices, Indices]:
    """Times and positions, with the rows before and after each."""
    from scipy.ndimage import median_filter  # slow to import, and seldom needed

    seen = clip.t[rows]
    gaps = np.flatnonzero((np.diff(seen) > 1.5 * step) & (np.diff(seen) < LONGEST_FILLED_GAP))
    t = np.sort(np.concatenate([seen, *(_within(clip, seen[n], seen[n + 1], step) for n in gaps)]))
    xy = np.column_stack([np.interp(t, seen, axis) for axis in clip.xy[rows].T])
    size = 2 * int(_MEDIAN_SECONDS / step / 2 + 0.25) + 1
    pieces = np.split(xy, np.flatnonzero(np.diff(t) >= LONGEST_FILLED_GAP) + 1)
    xy = np.concatenate([median_filter(piece, (size, 1), mode="nearest") for piece in pieces])
    return t, xy, rows[np.searchsorted(seen, t, "right") - 1], rows[np.searchsorted(seen, t)]


def _within(clip: Clip, start: float, end: float, step: float) -> Floats:
    """Instants in a gap: those of the other players, or even ones where they have too few."""
    shared = clip.times[np.searchsorted(clip.times, start) + 1 : np.searchsorted(clip.times, end)]
    even = np.linspace(start, end, round((end - start) / step) + 1)[1:-1].round(6)
    if not len(shared):
        return even
    is_missed = np.searchsorted(shared, even - step / 2) == np.searchsorted(shared, even + step / 2)
    return np.concatenate([shared, even[is_missed]])
