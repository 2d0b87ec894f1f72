"""Fits the temporal model on simulated games, and rewrites `behaviour/roles/fitted.py`.

Run `python -m tests.benchmarks.tune_roles` after a change to the cues or the filter.
"""

from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from appliance.behaviour.roles import fitted
from appliance.behaviour.roles.scoring import settled
from appliance.behaviour.roles.temporal import FITTED, Parameters, TemporalModel
from appliance.behaviour.roles.ticks import resample
from appliance.clips import TAGGER
from appliance.simulation.games import play_games
from appliance.simulation.styles import PAPER_LIKE, varied_styles
from native.roles_cues import CUES
from tests.roles import end_to_end

GAMES = {2: 20, 3: 50, 5: 40, 8: 30, 14: 6}  # of 40 s, by the number of players
UNSETTLED = 0.25  # what a frame just after a tag counts
# Chances are kept above these, so that play unlike the simulator's can always be followed.
LEAST = {"unseen_tag": 0.01, "doubt": 0.003, "blur": 0.12}
SHRINK = 1.0


def training_sets():
    for players, games in GAMES.items():
        styles = varied_styles(games, players) + [PAPER_LIKE] * (games // 8)
        # In some, nobody is ever tagged, so that a meeting alone proves nothing.
        styles[::6] = [style._replace(reach=0.0) for style in styles[::6]]
        clip = end_to_end(play_games(styles, players, 40, seed=1).clips)
        ticks = resample(clip).ticks
        evidence = TemporalModel(len(clip.ids)).observe(ticks)
        weight = np.where(settled(clip), 1.0, UNSETTLED)
        yield ticks, evidence, np.flatnonzero(clip.role == TAGGER), weight, len(clip.ids)


def unpack(vector):
    weights, rates = np.split(vector, [3 * len(CUES)])
    dynamics = {
        name: LEAST.get(name, 0.0) + float(np.exp(rate))
        for name, rate in zip(FITTED.dynamics, rates, strict=True)
    }
    return Parameters(weights.reshape(-1, 3), dynamics)


def residuals(vector, sets):
    """Their squares sum to the log loss on the true tagger, and a pull toward small weights."""
    parameters = unpack(vector)
    chasing, tagging, reversing = parameters.weights.T
    parts = [SHRINK * np.concatenate([chasing, 2 * (tagging - chasing), 2 * reversing])]
    parts.append(2 * vector[3 * len(CUES) :])
    for ticks, evidence, taggers, weight, slots in sets:
        p_tagger = TemporalModel(slots, parameters).believe(ticks, evidence, 1).p_tagger[taggers]
        parts.append(np.sqrt(-weight * np.log(0.002 + 0.997 * p_tagger))[::2])
    return np.concatenate(parts)


def source(parameters):
    weights = (
        f'    "{cue}": {tuple(row.round(2).tolist())},\n'
        for cue, row in zip(CUES, parameters.weights, strict=True)
    )
    dynamics = (f'    "{name}": {round(value, 3)},\n' for name, value in parameters.dynamics.items())
    return (
        '"""Written by `python -m tests.benchmarks.tune_roles`, from simulated games alone."""\n\n'
        "# Log likelihood ratios for a second of each cue: chasing, tagging and reversing.\n"
        f"WEIGHTS = {{\n{''.join(weights)}}}\nDYNAMICS = {{\n{''.join(dynamics)}}}\n"
    )


if __name__ == "__main__":
    rates = [max(rate - LEAST.get(name, 0), 1e-3) for name, rate in FITTED.dynamics.items()]
    start = np.append(FITTED.weights, np.log(rates))
    fit = least_squares(residuals, start, args=[list(training_sets())], max_nfev=12, verbose=2)
    Path(fitted.__file__).write_text(source(unpack(fit.x)))
