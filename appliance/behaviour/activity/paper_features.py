"""The group paper's five features of each player: its equations 1 to 4."""

from collections.abc import Sequence

import numpy as np

from appliance.behaviour.activity.play import SLACK, Labels, Play
from native.arrays import Floats


def paper_features(play: Play, window: float) -> Floats:
    """By instant and seat: x, y, the signs of the way back, and the distance over the window."""
    places = _seated(play)
    back = places[play.at(play.times - window)] - places
    distances = np.linalg.norm(back, axis=2, keepdims=True)
    return np.concatenate([places, np.sign(back), distances], axis=2)


def labelled_features(plays: Sequence[Play], window: float) -> tuple[Floats, Labels]:
    """The features and the label of every instant that has a label."""
    features = np.concatenate([paper_features(play, window)[play.labels != ""] for play in plays])
    return features, np.concatenate([play.labels[play.labels != ""] for play in plays])


def first_settled(play: Play, window: float) -> int:
    """The first instant with a whole window behind it."""
    return int(np.searchsorted(play.times, play.times[0] + window - SLACK))


def _seated(play: Play) -> Floats:
    """Someone unseen stays where they were, or with the group until they are first seen."""
    rows, seated = np.full((len(play.times), play.size), -1), np.flatnonzero(play.seats >= 0)
    rows[play.instants[seated], play.seats[seated]] = seated
    rows = np.maximum.accumulate(rows)
    opening = play.cut(0, 1)
    centre = opening.places[~opening.sightings["rival"]].mean(axis=0)
    places: Floats = np.where(rows[..., None] >= 0, play.places[rows], centre)
    return places
