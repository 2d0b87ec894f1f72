"""The group paper's first experiment: classifying whole segments, against their least length."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from appliance.analysis.activity.splits import for_training, halved
from appliance.analysis.activity.training import train
from appliance.behaviour.activity.labelling import classify
from appliance.behaviour.activity.paper_features import first_settled
from appliance.behaviour.activity.play import SLACK, Play
from native.arrays import Flags

FEWEST_SEGMENTS = 8
PAPER_LENGTHS = tuple(frames / 100 for frames in range(100, 276, 25))  # in windows


@dataclass(frozen=True)
class AtLength:
    seconds: float
    segments: int
    accuracies: dict[str, list[float]]  # for each kind of model, in each run


@dataclass(frozen=True)
class SegmentExperiment:
    kinds: Sequence[str]
    window: float
    lengths: Sequence[float]
    runs: int
    seed: int

    def run(
        self, plays: Sequence[Play], jobs: int, on_progress: Callable[[float], None]
    ) -> list[AtLength]:
        """Lengths with too few segments to split are left out. Progress is a share."""
        pools = self._pools(plays)
        rng = np.random.default_rng(self.seed)
        tasks = [
            delayed(self._score)(pool, halved([one.labels[0] for one in pool], rng))
            for pool in pools.values()
            for _ in range(self.runs)
        ]
        scores = []
        for score in Parallel(jobs, return_as="generator")(tasks):
            scores.append(score)
            on_progress(len(scores) / len(tasks))
        table = np.reshape(scores, (len(pools), self.runs, len(self.kinds)))
        return [
            AtLength(length, len(pool), dict(zip(self.kinds, runs.T.tolist(), strict=True)))
            for (length, pool), runs in zip(pools.items(), table, strict=True)
        ]

    def _pools(self, plays: Sequence[Play]) -> dict[float, list[Play]]:
        cuts = [play.cut(*span) for play in plays for span in play.segments()]
        cuts = [cut for cut in cuts if first_settled(cut, self.window) < len(cut.times)]
        pools = {}
        for length in sorted(self.lengths):
            pool = [cut for cut in cuts if cut.seconds >= length - SLACK]
            counts = Counter(cut.labels[0] for cut in pool)
            if len(pool) >= FEWEST_SEGMENTS and sum(n > 1 for n in counts.values()) > 1:
                pools[length] = pool
        return pools

    def _score(self, pool: Sequence[Play], is_training: Flags) -> list[float]:
        learnt = list(compress(pool, is_training))
        tested = list(compress(pool, ~is_training))
        truth = [one.labels[0] for one in tested]
        window = self.window
        models = (train(kind, for_training(kind, learnt, window), window) for kind in self.kinds)
        return [float(np.mean(classify(model, tested) == truth)) for model in models]
