"""Fitting the temporal model's network to labelled tracks, by gradient descent through its filter.

The loss is that of the live probabilities, so they come to mean what they say.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from appliance.behaviour.roles.scoring import settled
from appliance.behaviour.roles.temporal import HABITS, Evidence, Observer, TemporalModel
from appliance.behaviour.roles.ticks import Ticks, resample
from appliance.model.clips import TAGGER, Clip
from appliance.model.errors import UserError
from native.arrays import Floats, Indices
from native.roles.filter import score_gradients
from native.roles.network import Matrix, Network, shipped

_PIECE_TICKS = 600
_STEPS, _ROWS_A_STEP, _MOST_ROWS = 100, 10_000, 1_000_000  # of a fit to a user's tracks
_UNSETTLED = 0.3  # what a frame just after a tag counts
_FLOOR = 0.002  # under the true tagger's probability, so that a wrong label does little harm


class Example(NamedTuple):
    ticks: Ticks
    evidence: Evidence
    taggers: Indices  # for each tick
    weight: Floats  # for each row, and 0 but for the taggers


def examples_of(clip: Clip, share: float = 1.0) -> Iterator[Example]:
    """The pieces of a clip that have a tagger and another player, or about a `share` of them."""
    assert clip.role is not None
    ticks, _, origins = resample(clip)
    is_tagger, observer = clip.role[origins] == TAGGER, Observer(len(clip.ids))
    weight = is_tagger * np.where(settled(clip), 1.0, _UNSETTLED)[clip.frame[origins]]
    rng = np.random.default_rng(len(clip.t))
    for piece, _, rows in ticks.blocks(_PIECE_TICKS):
        steps, _, _, cues = observer.observe(piece)
        taggers = np.add.reduceat(is_tagger[rows], piece.starts[:-1], dtype=np.intp)
        if rng.random() < share and ((taggers > 0) & (taggers < np.diff(piece.starts))).any():
            evidence = Evidence(np.append(np.inf, steps[1:]), np.empty(0), np.empty(0), cues)
            piece = piece._replace(slot=np.unique(piece.slot, return_inverse=True)[1])
            yield Example(piece, evidence, np.maximum(taggers, 1), weight[rows])


def gradients(network: Network, example: Example) -> tuple[float, list[Matrix]]:
    """The example's log loss, and its gradient in each of the network's arrays."""
    ticks, evidence, taggers, weight = example
    slots = int(ticks.slot.max()) + 1
    belief = TemporalModel(slots, network).believe(ticks, evidence, taggers)
    chance = belief.p_tagger + _FLOOR
    seen = evidence.steps, *ticks[1:], *belief, HABITS, taggers
    outer = score_gradients(slots, *seen, -weight / chance).astype(np.float32)
    units = network.units(evidence.cues)
    inner = (outer @ network.output.T) * (units > 0)
    slopes = [evidence.cues.T @ inner, inner.sum(axis=0), units.T @ outer, outer.sum(axis=0)]
    return float(-weight @ np.log(chance)), slopes


def descend(
    start: Network,
    examples: Sequence[Example],
    steps: int,
    batch: int,
    rate: float,
    decay: float,
    on_step: Callable[[int, float], None] = lambda *_: None,
) -> Network:
    """AdamW. `decay` draws the weights back toward `start`. `on_step` gets each step's loss."""
    rng, arrays = np.random.default_rng(0), [array.copy() for array in start]
    means, squares = ([np.zeros_like(array) for array in start] for _ in range(2))
    for step in range(1, steps + 1):
        chosen = [examples[n] for n in rng.choice(len(examples), batch)]
        losses, slopes = zip(*(gradients(Network(*arrays), one) for one in chosen), strict=True)
        # One piece in which the filter went astray must not outweigh the rest.
        sizes = np.array([np.linalg.norm(one[0]) + np.linalg.norm(one[2]) for one in slopes])
        shares = np.minimum(1, 3 * np.median(sizes) / (sizes + 1e-9)).astype(np.float32)
        pace = rate * min(step / 10, 1, 1.5 * (1.01 - step / steps))
        for n, array in enumerate(arrays):
            slope = np.tensordot(shares, [one[n] for one in slopes], 1)
            means[n] += 0.1 * (slope - means[n])
            squares[n] += 0.01 * (slope**2 - squares[n])
            spread = np.sqrt(squares[n] / (1 - 0.99**step)) + 1e-6
            array -= pace * (means[n] / spread + decay * (array - start[n]))
        on_step(step, sum(losses) / sum(one.weight.sum() for one in chosen))
    return Network(*arrays)


def fit_to(clips: Sequence[Clip], source: str) -> Network:
    """The shipped network, moved toward these labelled clips."""
    labelled = [clip for clip in clips if clip.role is not None]
    share = _MOST_ROWS / max(sum(len(clip.t) for clip in labelled), 1)
    examples = [one for clip in labelled for one in examples_of(clip, share)]
    if not examples:
        raise UserError(
            f"{source} has no instant with a tagger and another player. Give it a role column, "
            "or mark the taggers with `tagfloor review`."
        )
    rows = np.mean([len(one.weight) for one in examples])
    batch = int(np.clip(_ROWS_A_STEP / rows, 2, 16))
    return descend(shipped("evidence"), examples, _STEPS, batch, rate=0.004, decay=3.0)
