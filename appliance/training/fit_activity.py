"""`python -m appliance.training.fit_activity` trains the playground's model, on simulation."""

import numpy as np

from appliance.analysis.activity.training import train
from appliance.behaviour.activity.from_clips import play_of
from appliance.site.schema import PlayField
from appliance.storage.models.activity import SHIPPED, save_model
from appliance.training.playtime import playtime_clip
from native.activity.models import Model

_GAMES, _SECONDS = 100, 70.0  # seeds from 100 up are left for measuring
_COUNTS = (2, 2, 3, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20)
_LEAST_ROOM = 1.5  # square metres each, or standing would be huddling


def train_playground_model(games: int = _GAMES, seconds: float = _SECONDS) -> Model:
    plays = []
    for seed in range(games):
        rng, count = np.random.default_rng(seed), _COUNTS[seed % len(_COUNTS)]
        area = max(np.exp(rng.uniform(np.log(12), np.log(180))), _LEAST_ROOM * count)
        width = float(np.sqrt(area * rng.uniform(1.0, 2.0)))
        field = PlayField(size=(width, float(area / width)))
        plays.append(play_of(playtime_clip(field, count, seed, seconds)))
    return train("invariant", plays, window=1.0, anywhere=True)


if __name__ == "__main__":
    save_model(SHIPPED, train_playground_model())
    print(f"Wrote {SHIPPED}: {SHIPPED.stat().st_size // 1000} kB")
