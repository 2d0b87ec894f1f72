"""Other ways that a play might have gone, so that trees learn more than the few that they see."""

from dataclasses import replace

import numpy as np

from appliance.behaviour.activity.play import Floats, Play

Mirror = tuple[int, int]
"""The sign of x and of y."""

# In units of the group's radius, so that they suit any sport.
_BEND, _BEND_LENGTH = 0.1, 5.0
_BEND_SECONDS, _WAVES = 20.0, 3
_PACE = 0.1


def mirrored(play: Play, mirror: Mirror, centre: Floats) -> Play:
    return _moved(play, centre + (play.places - centre) * mirror)


def bent(play: Play, radius: float, rng: np.random.Generator) -> Play:
    """On a floor that slowly ripples. That reads no ids, and whoever stood still nearly does."""
    spacetime = np.column_stack([play.places, play.times[play.instants] - play.times[0]])
    lengths = np.array([_BEND_LENGTH * radius] * 2 + [_BEND_SECONDS])
    waves = rng.normal(size=(3, 2 * _WAVES)) * (2 * np.pi / lengths[:, None])
    ripples = np.sin(spacetime @ waves + rng.uniform(0, 2 * np.pi, 2 * _WAVES))
    shifts = ripples.reshape(-1, 2, _WAVES).sum(axis=2) * np.sqrt(2 / _WAVES)
    return _moved(play, play.places + _BEND * radius * shifts)


def without_roles(play: Play) -> Play:
    sightings = play.sightings.copy()
    sightings["tagger"] = False
    return replace(play, sightings=sightings)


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
