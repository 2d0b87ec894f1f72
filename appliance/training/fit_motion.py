"""Fits `TREND_GAINS` in `display/floor/motion.py`, and prints them."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import least_squares

from appliance.display.floor.motion import TREND_LEAD, Trend
from appliance.simulation.players import ATHLETES, MIXED_AGES, Cast, Players
from appliance.simulation.playground import commissioned_tracker
from appliance.simulation.rig import SimulatedRig
from appliance.site.schema import REFERENCE_SITE
from appliance.training.plain_tag import PlainTag

_GAMES = [(seed, ATHLETES) for seed in (1, 2, 3, 4)] + [(5, MIXED_AGES), (6, MIXED_AGES)]
_SECONDS, _PLAYERS, _RATE = 30, 8, 60
_OWN, _SLOWEST = 0.3, 1.0  # metres from a track to its player, and the least speed that counts


def _examples(seed: int, cast: Cast) -> Iterator[list[complex]]:
    """How far prediction by velocity alone misses, and the trend's terms at the time."""
    crowd = Players(REFERENCE_SITE.field, _PLAYERS, seed, cast)
    rig, game = SimulatedRig(REFERENCE_SITE, crowd, seed), PlainTag(REFERENCE_SITE, seed)
    tracker, trends, truth, seen = commissioned_tracker(rig), dict[int, Trend](), [], []
    for step in range(_SECONDS * _RATE):
        for frame in rig.frames_until(t := step / _RATE):
            tracker.update(frame)
            for track in tracker.tracks(frame.t):
                velocity = complex(track.vx, track.vy)
                trends.setdefault(track.id, Trend(frame.t, velocity)).follow(frame.t, velocity)
        truth.append(crowd.at(t)["position"] @ (1, 1j))
        tracks = tracker.tracks(t)
        seen += [(step, track, trends[track.id].changes) for track in tracks]
        if step % 3 == 0:
            game.step(t, tracks)
            crowd.watch(game.scene)
    for step, track, changes in seen:
        place, velocity = complex(track.x, track.y), complex(track.vx, track.vy)
        owner, later = np.abs(truth[step] - place).argmin(), step + round(TREND_LEAD * _RATE)
        if (
            later < len(truth)
            and abs(truth[step][owner] - place) < _OWN
            and abs(velocity) > _SLOWEST
        ):
            yield [truth[later][owner] - place - TREND_LEAD * velocity, *changes]


def main() -> None:
    rows = np.array([row for game in _GAMES for row in _examples(*game)])
    rows = np.vstack([rows.real, rows.imag])
    misses, terms = rows[:, 0], rows[:, 1:]
    start = np.zeros(terms.shape[1])
    fit = least_squares(lambda gains: terms @ gains - misses, start, loss="soft_l1", f_scale=0.03)
    print("TREND_GAINS =", tuple(fit.x.round(3).tolist()))


if __name__ == "__main__":
    main()
