"""Fits the temporal model on simulated games, and rewrites `behaviour/roles/fitted.py`.

Run `python -m appliance.training.fit_roles` after a change to the cues or the filter.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from appliance.behaviour.roles import fitted
from appliance.behaviour.roles.scoring import settled
from appliance.behaviour.roles.temporal import FITTED, Evidence, Parameters, TemporalModel
from appliance.behaviour.roles.ticks import Ticks, resample
from appliance.model.clips import TAGGER
from appliance.training.games import end_to_end, play_games
from appliance.training.styles import PAPER_LIKE, following_styles, varied_styles
from native.arrays import Floats, Indices
from native.roles.cues import CUES

GAMES = {2: 30, 3: 50, 5: 25, 8: 16, 16: 5}  # of 40 s, by the number of players
UNSETTLED = 0.25  # what a frame just after a tag counts
# Floors that keep tagging a brief phase, and let the filter follow play unlike the simulator's.
LEAST = {"blur": 0.08, "miss": 1.5, "notice": 1.5, "react": 1.5, "unseen_tag": 0.015}
# Weights are drawn toward plain pursuit and flight, which hold in any game.
PLAIN = {
    "aims_at_anyone": 2,
    "heads_for_anyone": 2,
    "approaches": 1,
    "near_flee": 2,
    "near_aim_back": -3,
}
PRIOR, SHRINK = np.array([PLAIN.get(cue, 0.0) for cue in CUES]), 4.0

_TrainingSet = tuple[Ticks, Evidence, Indices, Floats, int]


def training_sets() -> Iterator[_TrainingSet]:
    for players, games in GAMES.items():
        styles = varied_styles(games, players) + [PAPER_LIKE] * (games // 8)
        styles += following_styles(games // (1 if players == 2 else 5), players + 20)
        clip = end_to_end(play_games(styles, players, 40, seed=1).clips)
        ticks = resample(clip).ticks
        evidence = TemporalModel(len(clip.ids)).observe(ticks)
        weight = np.where(settled(clip), 1.0, UNSETTLED)
        yield ticks, evidence, np.flatnonzero(clip.role == TAGGER), weight, len(clip.ids)


def unpack(vector: Floats) -> tuple[Floats, dict[str, float]]:
    weights, rates = np.split(vector, [FITTED.weights.size])
    dynamics = {
        name: LEAST.get(name, 0.0) + float(np.exp(rate))
        for name, rate in zip(fitted.DYNAMICS, rates, strict=True)
    }
    return weights.reshape(FITTED.weights.shape), dynamics


def residuals(vector: Floats, sets: list[_TrainingSet]) -> Floats:
    """Their squares sum to the log loss on the true tagger, and a pull toward PRIOR."""
    parameters = Parameters.of(*unpack(vector))
    chasing, tagging, *reversal = parameters.weights.T
    parts = [SHRINK * np.concatenate([chasing - PRIOR, tagging - chasing, *reversal])]
    parts.append(4 * vector[FITTED.weights.size :])
    for ticks, evidence, taggers, weight, slots in sets:
        p_tagger = TemporalModel(slots, parameters).believe(ticks, evidence, 1).p_tagger[taggers]
        parts.append(np.sqrt(-weight * np.log(0.002 + 0.997 * p_tagger))[::2])
    return np.concatenate(parts)


def source(table: Floats, rates: dict[str, float]) -> str:
    weights = (
        f'    "{cue}": {tuple((row.round(2) + 0.0).tolist())},\n'
        for cue, row in zip(CUES, table, strict=True)
    )
    dynamics = (f'    "{name}": {round(value, 3)},\n' for name, value in rates.items())
    return (
        '"""Written by `python -m appliance.training.fit_roles`, from simulated games alone."""\n\n'
        "# Log likelihood ratios for a second of each cue: chasing, tagging, tagged, reversing.\n"
        f"WEIGHTS = {{\n{''.join(weights)}}}\nDYNAMICS = {{\n{''.join(dynamics)}}}\n"
    )


if __name__ == "__main__":
    rates = [max(rate - LEAST.get(name, 0), 1e-3) for name, rate in fitted.DYNAMICS.items()]
    start = np.append(FITTED.weights, np.log(rates))
    fit = least_squares(
        residuals, start, args=[list(training_sets())], x_scale="jac", max_nfev=20, verbose=2
    )
    Path(fitted.__file__).write_text(source(*unpack(fit.x)))
