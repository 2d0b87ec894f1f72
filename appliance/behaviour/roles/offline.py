"""Running a model over a whole clip."""

from typing import Any, NamedTuple

import numpy as np

from appliance.behaviour.roles import paper
from appliance.behaviour.roles.counting import count_taggers
from appliance.behaviour.roles.paper import CENTRE_DEGREES, FALL_OFF, Bounds, PaperModel
from appliance.behaviour.roles.recent import centring
from appliance.behaviour.roles.scoring import likeliest
from appliance.behaviour.roles.temporal import TemporalModel
from appliance.behaviour.roles.ticks import Resampled, Ticks
from appliance.model.errors import UserError
from native.arrays import Flags, Floats, Indices
from native.roles.network import Network

MODELS = ("paper", "pairwise", "temporal")

_OWNERS = {
    **dict.fromkeys(("cues", "fall_off", "centre"), ("paper",)),
    "proximity": ("temporal", "paper"),
    "network": ("temporal",),
}


class Method(NamedTuple):
    """A role model and its settings, as `tagfloor roles` takes them."""

    model: str = "temporal"
    taggers: int | None = 1  # None has the temporal model infer it
    threshold: float | None = None  # above which anyone is a tagger, however many that makes
    smooth: bool | None = None  # whether to look ahead; by default only the paper's median does
    cues: str = "both"  # the paper model's; or boundary, or intention
    fall_off: float = FALL_OFF
    centre: float = CENTRE_DEGREES
    proximity: bool | None = None  # by default, only the temporal model has it
    network: Network | None = None  # in place of the shipped one

    @classmethod
    def checked(cls, model: str, **settings: Any) -> "Method":
        """From a user's settings, of which those that are None were not given."""
        if model not in MODELS:
            raise UserError(f"There is no role model {model!r}. Choose among {', '.join(MODELS)}.")
        given = {name: value for name, value in settings.items() if value is not None}
        for name in given:
            if model not in (owners := _OWNERS.get(name, MODELS)):
                option = f"--{name.replace('_', '-').replace('network', 'using')}"
                raise UserError(
                    f"{option} is a setting of the {owners[0]} model. Give --model {owners[0]}."
                )
        if given.get("cues", "both") not in ("both", "boundary", "intention"):
            raise UserError(f"cues is {given['cues']!r}. Choose both, boundary or intention.")
        if given.get("taggers", 1) < 1 or not 0 <= given.get("threshold", 0) <= 1:
            raise UserError("Give at least 1 for taggers, and from 0 to 1 for a threshold.")
        given.setdefault("taggers", None if model == "temporal" else 1)
        return cls(model, **given)

    @property
    def looks_ahead(self) -> bool:
        return self.model != "temporal" if self.smooth is None else self.smooth

    @property
    def cut(self) -> float | None:
        is_default = self.model == "pairwise" and self.threshold is None
        return paper.THRESHOLD if is_default else self.threshold


class Recognised(NamedTuple):
    """A model's guess for each row of a clip."""

    p_tagger: Floats
    is_tagger: Flags


def recognise(resampled: Resampled, method: Method, bounds: Bounds) -> Recognised:
    """Guesses each row's role from positions alone, so no model can read the assigned roles."""
    ticks, rows, _ = resampled
    if method.taggers is None:
        taggers, p_any = count_taggers(ticks, method.looks_ahead)
        p_tagger = probabilities(ticks, method, bounds, np.maximum(taggers, 1)) * p_any[ticks.tick]
    else:
        taggers = np.full(len(ticks.times), method.taggers)
        p_tagger = probabilities(ticks, method, bounds, taggers)
    if method.cut is not None:
        return Recognised(p_tagger[rows], p_tagger[rows] > method.cut)
    return Recognised(p_tagger[rows], likeliest(ticks, p_tagger, taggers)[rows])


def probabilities(ticks: Ticks, method: Method, bounds: Bounds, taggers: Indices) -> Floats:
    """`taggers` is their number in each tick."""
    slots = int(ticks.slot.max()) + 1
    model: TemporalModel | PaperModel | paper.PairwiseModel
    if method.model == "temporal":
        model = TemporalModel(slots, method.network, method.proximity is not False)
        if method.looks_ahead:
            return model.with_hindsight(ticks, taggers)
    elif method.model == "paper":
        variant = paper.Variant(method.fall_off, method.centre, method.cues, bool(method.proximity))
        model = PaperModel(slots, bounds, variant)
    else:
        model = paper.PairwiseModel(slots)
    live = np.concatenate(
        [model.advance(block, taggers[span]) for block, span, _ in ticks.blocks()]
    )
    return live[centring(ticks)] if method.looks_ahead else live
