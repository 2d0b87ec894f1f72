"""`python -m appliance.training.fit_activity` trains the playground's model, on simulation."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from appliance.analysis.activity.training import train
from appliance.behaviour.activity.from_clips import play_of
from appliance.model.clips import Clip
from appliance.site.schema import PlayField
from appliance.storage.models.activity import SHIPPED, save_model
from appliance.training.playtime import playtime_clip
from appliance.training.pursuits import pursuits
from native.activity.models import Model

_GAMES, _SECONDS = 100, 70.0  # seeds from 100 up are left for measuring
_COUNTS = (2, 2, 3, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20)
_LEAST_ROOM = 1.5  # square metres each, or standing would be huddling


def walkers(count: int, seed: int) -> Iterator[Clip]:
    """People who pass by or stroll about, which is `other`. Some have been given a tagger."""
    rng = np.random.default_rng(seed)
    for players in (2, 3, 5, 8, 14, 30):
        for kind, seconds in (("passing", 14), ("passing", 20), ("strolling", 16)):
            for clip in pursuits(kind, count, players, seconds, seed + seconds):
                xy = clip.xy + rng.normal(0, rng.uniform(0, 0.02), clip.xy.shape)
                role = ((clip.player == 0) & (rng.random() < 0.5)).astype(np.int8)
                # At first no speed is known, and they would pass for people who stand.
                activity = np.where(clip.t < 1, "", "other").astype(object)
                clip = replace(clip, xy=xy, role=role, activity=activity)
                if seconds == 20:  # down a corridor, of which only a stretch is seen
                    xy[:, 0] = (xy[:, 0] + 4 * clip.player) % rng.uniform(12, 20)
                    is_seen = xy[:, 0] < rng.uniform(7, 11)
                    is_seen &= np.bincount(clip.frame, is_seen)[clip.frame] > 1
                    clip = clip.take(is_seen)
                if len(clip.t):
                    yield clip


def train_playground_model(games: int = _GAMES, seconds: float = _SECONDS) -> Model:
    plays = []
    for seed in range(games):
        rng, count = np.random.default_rng(seed), _COUNTS[seed % len(_COUNTS)]
        area = max(np.exp(rng.uniform(np.log(12), np.log(180))), _LEAST_ROOM * count)
        width = float(np.sqrt(area * rng.uniform(1.0, 2.0)))
        field = PlayField(size=(width, float(area / width)))
        plays.append(play_of(playtime_clip(field, count, seed, seconds)))
    plays += map(play_of, walkers(1 + games // 20, seed=1))
    return train("invariant", plays, window=1.0, anywhere=True)


if __name__ == "__main__":
    save_model(SHIPPED, train_playground_model())
    print(f"Wrote {SHIPPED}: {SHIPPED.stat().st_size // 1000} kB")
