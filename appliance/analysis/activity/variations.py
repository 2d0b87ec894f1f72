"""Other ways that a play might have gone, so that trees learn more than the few that they see."""

from dataclasses import replace

import numpy as np

from appliance.behaviour.activity.play import Play
from native.arrays import Floats

Mirror = tuple[int, int]
"""The sign of x and of y."""

# In units of the group's radius, so that they suit any sport.
_BEND, _BEND_LENGTH = 0.1, 5.0
_BEND_SECONDS, _WAVES = 20.0, 3
_UNSEEN_SECONDS, _FEWEST_SEEN = 15.0, 3
_BY_AXIS = np.eye(2).repeat(_WAVES, axis=0)  # sums the waves of x, and those of y
_BATCH = 20_000  # rows, which bounds the memory


def mirrored(play: Play, mirror: Mirror, centre: Floats) -> Play:
    return _moved(play, centre + (play.places - centre) * mirror)


def bent(play: Play, radius: float, rng: np.random.Generator) -> Play:
    """The play on a floor that slowly ripples, so that whoever stood still hardly moves."""
    lengths = np.array([_BEND_LENGTH * radius] * 2 + [_BEND_SECONDS])
    waves = rng.normal(size=(3, 2 * _WAVES)) * (2 * np.pi / lengths[:, None])
    phases, places = rng.uniform(0, 2 * np.pi, 2 * _WAVES), play.places.copy()
    for first in range(0, len(places), _BATCH):
        rows = slice(first, first + _BATCH)
        spacetime = np.column_stack([places[rows], play.times[play.instants[rows]] - play.times[0]])
        ripples = np.sin(spacetime @ waves + phases)
        places[rows] += _BEND * radius * np.sqrt(2 / _WAVES) * (ripples @ _BY_AXIS)
    return _moved(play, places)


def impaired(play: Play, rng: np.random.Generator) -> Play:
    """The play without roles, and with one member unseen, another every few seconds."""
    is_kept, spot = np.ones(len(play.sightings), bool), 0j
    spots, members = play.places @ [1, 1j], np.flatnonzero(~play.sightings["rival"])
    groups = np.split(members, np.searchsorted(members, play.starts[1:-1]))
    for rows, is_new in zip(groups, play.every(_UNSEEN_SECONDS), strict=True):
        unseen = rng.choice(rows) if is_new else rows[np.abs(spots[rows] - spot).argmin()]
        spot, is_kept[unseen] = spots[unseen], len(rows) <= _FEWEST_SEEN
    sightings = play.sightings[is_kept]
    sightings["tagger"] = False
    starts = np.append(0, np.cumsum(is_kept))[play.starts]
    return replace(play, starts=starts, sightings=sightings, seats=play.seats[is_kept])


def group_radius(play: Play) -> float:
    """How far a member usually is from the group's centre."""
    members = ~play.sightings["rival"]
    instants, places = play.instants[members], play.places[members]
    centres = np.column_stack([np.bincount(instants, axis) for axis in places.T])
    offsets = places - (centres / np.bincount(instants)[:, None])[instants]
    return max(float(np.median(np.hypot(*offsets.T))), 0.1)


def _moved(play: Play, places: Floats) -> Play:
    sightings = play.sightings.copy()
    sightings["x"], sightings["y"] = places.T
    return replace(play, sightings=sightings)
