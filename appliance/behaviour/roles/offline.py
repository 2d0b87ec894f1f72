"""Running a model over a whole clip."""

from typing import NamedTuple

import numpy as np

from appliance.behaviour.roles import paper
from appliance.behaviour.roles.paper import FALL_OFF, Bounds, PaperModel
from appliance.behaviour.roles.recent import centring
from appliance.behaviour.roles.scoring import likeliest
from appliance.behaviour.roles.temporal import FITTED, TemporalModel
from appliance.behaviour.roles.ticks import Resampled, Ticks
from native.arrays import Flags, Floats


class Method(NamedTuple):
    """A role model and its settings, as `tagfloor roles` takes them."""

    model: str = "temporal"
    taggers: int = 1
    threshold: float | None = None  # above which anyone is a tagger, however many that makes
    smooth: bool | None = None  # whether to look ahead; by default only the paper's median does
    cues: str = "both"  # the paper model's; or boundary, or intention
    fall_off: float = FALL_OFF
    proximity: bool = True  # the temporal model's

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
    p_tagger = probabilities(ticks, method, bounds)
    if method.cut is not None:
        return Recognised(p_tagger[rows], p_tagger[rows] > method.cut)
    return Recognised(p_tagger[rows], likeliest(ticks, p_tagger, method.taggers)[rows])


def probabilities(ticks: Ticks, method: Method, bounds: Bounds) -> Floats:
    slots, taggers = int(ticks.slot.max()) + 1, method.taggers
    model: TemporalModel | PaperModel | paper.PairwiseModel
    if method.model == "temporal":
        model = TemporalModel(slots, FITTED if method.proximity else FITTED.without_proximity())
        if method.looks_ahead:
            return model.with_hindsight(ticks, taggers)
    elif method.model == "paper":
        model = PaperModel(slots, bounds, method.fall_off, method.cues)
    else:
        model = paper.PairwiseModel(slots)
    live = np.concatenate([model.advance(block, taggers) for block, _, _ in ticks.blocks()])
    return live[centring(ticks)] if method.looks_ahead else live
