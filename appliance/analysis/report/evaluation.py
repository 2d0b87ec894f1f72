"""The experiments of section 6 of the tag paper, on clips with assigned roles."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from appliance.behaviour.roles.offline import Method, probabilities
from appliance.behaviour.roles.paper import Bounds, PaperModel, Variant
from appliance.behaviour.roles.recent import Median, centring
from appliance.behaviour.roles.scoring import Score, Scorer, likeliest, total, usual_taggers
from appliance.behaviour.roles.ticks import Resampled
from appliance.model.clips import Clip
from native.arrays import Floats

FALL_OFFS = (-0.01, -0.02, -0.05, -0.1, -0.2, -0.5, -1.0)
THRESHOLDS = tuple(n / 20 for n in range(1, 20))
OFFSETS = np.linspace(-2, 2, 81)  # seconds from a tag

# The two thresholds for `pairwise` are those that the paper reports.
METHODS = {
    "pairwise, above 0.8": Method("pairwise"),
    "pairwise, above 0.3": Method("pairwise", threshold=0.3),
    "paper, above 0.5": Method("paper", threshold=0.5),
    "paper": Method("paper"),
    "paper, with proximity": Method("paper", proximity=True),
    "temporal, no proximity": Method(proximity=False),
    "temporal": Method(),
    "temporal, smoothed": Method(smooth=True),
}
COMPARED = ("paper", "temporal")


class RoleEvaluation:
    def __init__(self) -> None:
        self.sessions: list[str] = []
        # Each clip's, by a method's name, by ("cues" or "a", value), or by (name, threshold).
        self.scores: dict[Hashable, list[Score]] = defaultdict(list)
        self.taggers: set[int] = set()
        self.tags = 0
        self._around = {name: np.zeros((2, len(OFFSETS))) for name in COMPARED}
        self._counted = np.zeros((2, len(OFFSETS)))

    def total(self, key: Hashable) -> Score:
        return total(self.scores[key])

    def around_tag(self, name: str) -> Floats:
        """The mean probabilities of the new tagger and of the former, at each of OFFSETS."""
        return self._around[name] / np.where(self._counted, self._counted, np.nan)

    def add(
        self, clip: Clip, resampled: Resampled, bounds: Bounds, tags: list[tuple[float, int, int]]
    ) -> None:
        """Each tag is a time, and the players who became and ceased to be the tagger."""
        (ticks, rows, _), scorer, taggers = resampled, Scorer(clip), usual_taggers(clip)
        self.sessions.append(clip.name)
        self.taggers.add(taggers)

        def mark(key: Hashable, p_tagger: Floats, cut: float | None = None) -> None:
            guess = likeliest(ticks, p_tagger, taggers) if cut is None else p_tagger > cut
            self.scores[key].append(scorer.score(guess[rows]))

        found: dict[Method, Floats] = {}
        for name, method in METHODS.items():
            uncut = method._replace(threshold=None)
            if uncut not in found:
                found[uncut] = probabilities(
                    ticks, uncut, bounds, np.full(len(ticks.times), taggers)
                )
            mark(name, found[uncut], method.cut)
        for name in COMPARED:
            for threshold in THRESHOLDS:
                mark((name, threshold), found[METHODS[name]], threshold)
        self._add_tags(clip, tags, {name: found[METHODS[name]][rows] for name in COMPARED})

        slots, later = len(clip.ids), centring(ticks)
        seen = PaperModel(slots, bounds).observe(ticks, taggers)
        for cues in ("boundary", "intention"):
            mark(
                ("cues", cues),
                Median(slots).advance(ticks, seen.probability(Variant(cues=cues)))[later],
            )
        for a in FALL_OFFS:
            mark(("a", a), Median(slots).advance(ticks, seen.probability(Variant(a)))[later])

    def _add_tags(
        self, clip: Clip, tags: list[tuple[float, int, int]], p_tagger: dict[str, Floats]
    ) -> None:
        self.tags += len(tags)
        table = np.reshape(tags, (-1, 3))
        for side in range(2):
            for player in np.unique(table[:, 1 + side]):
                rows = clip.player_rows[int(player)]
                t, when = clip.t[rows], table[table[:, 1 + side] == player, :1] + OFFSETS
                is_there = (when >= t[0]) & (when <= t[-1])
                self._counted[side] += is_there.sum(axis=0)
                for name, values in p_tagger.items():
                    self._around[name][side] += (np.interp(when, t, values[rows]) * is_there).sum(0)
