"""Labels by a model of any kind, once it is known to fit the tracks."""

from collections.abc import Sequence

import numpy as np

from appliance.behaviour.activity import dst, invariant, svm
from appliance.behaviour.activity.from_clips import check_seconds, named, unlabelled_play_of
from appliance.behaviour.activity.play import Labels, Play
from appliance.behaviour.units import require_known_units
from appliance.model.clips import Clip
from appliance.model.errors import UserError
from native.activity.models import Invariant, Model
from native.arrays import Floats, Indices

_MODULES = {"invariant": invariant, "svm": svm, "dst": dst}


def label(model: Model, play: Play) -> Labels:
    """Labels each instant, from that instant and those before it."""
    return _names(model, _MODULES[model.kind].label(model, play))


def classify(model: Model, segments: Sequence[Play]) -> Labels:
    """Labels each segment as a whole. All are longer than the model's window."""
    return _names(model, _MODULES[model.kind].classify(model, segments))


def plays_for(model: Model, clips: Sequence[Clip], teams: Sequence[str], source: str) -> list[Play]:
    """The clips as plays for this model to label."""
    plays = [unlabelled_play_of(clip, teams, model.teams.tolist()) for clip in clips]
    check_fit(model, plays)
    require_known_units(clips, source)
    return plays


def check_fit(model: Model, plays: Sequence[Play]) -> None:
    check_seconds(plays)
    _check_area(model, np.vstack([play.places for play in plays]))
    if isinstance(model, Invariant):
        if model.uses_rivals and not any(play.sightings["rival"].any() for play in plays):
            raise UserError(
                "The model learnt from two teams, and these tracks have one. Add the other team "
                "and a team column, or train on tracks without it."
            )
    elif odd := [play for play in plays if play.size != len(model.mean)]:
        raise UserError(
            f"{named(odd[0].name)} has {odd[0].size} players, and this {model.kind} model is for "
            f"exactly {len(model.mean)}. Train an invariant model, which takes any number."
        )


def _check_area(model: Model, places: Floats) -> None:
    """Refuses another field or unit, of which a model that knows places would make nonsense."""
    low, high = model.area
    margin = max(float((high - low).max()) / 4, 1.0)
    if ((places < low - margin) | (places > high + margin)).any(axis=1).mean() > 0.5:
        raise UserError(
            f"{learnt_area(model)}, and most of these tracks are far outside that. "
            "Use the same origin and metres, or train on this field."
        )


def learnt_area(model: Model) -> str:
    (west, south), (east, north) = model.area
    return f"The model learnt from x = {west:.1f} to {east:.1f}, y = {south:.1f} to {north:.1f} m"


def _names(model: Model, labels: Indices) -> Labels:
    return model.classes.astype(object)[labels]
