"""Ways of playing tag, for simulated games."""

from typing import NamedTuple

import numpy as np


class Style(NamedTuple):
    """The defaults resemble the tag paper's adults. Metres, seconds and radians."""

    width: float = 6.0
    depth: float = 3.3
    reach: float = 0.7  # between heads at a tag
    speed: float = 2.4  # a runner's best
    agility: float = 7.0  # the most acceleration
    lag: float = 0.1  # how old the positions are that players act on
    waver: float = 0.72  # the spread of a heading about the one intended
    reaction: float = 1.0  # until a new tagger sets off
    notices: float = 0.4  # the share of that time after which the others know of a tag
    persists: float = 0.0  # 1 if the former tagger chases on meanwhile, and 0 if they slow down
    freezes: float = 0.55  # 1 if a new tagger stops meanwhile, and 0 if they run on
    pace: float = 0.96  # the tagger's speed, as a share of a runner's
    lead: float = 0.1  # how far ahead of the prey the tagger aims
    hangs_back: float = 0.0  # within this distance the tagger eases off, and only follows
    whim: float = 0.8  # 0 always takes the nearest prey
    patience: float = 1.0  # between choices of prey
    pauses: float = 0.12  # the share of the time that a tagger dawdles
    halts: float = 0.0  # the share of the time that anyone stops for a moment
    wary: float = 2.8  # the distance within which runners flee
    circling: float = 2.0  # how much they run round the tagger, and not away
    walls: float = 0.7  # how much they avoid being cornered
    feints: float = 0.08  # a second
    roaming: float = 0.08  # their pace when safe
    laps: float = 0.0  # 1 if, when safe, they run round the field and not about it
    plans: float = 0.0  # 1 if runners weigh where each direction would leave them
    jitter: float = 0.01  # the tracker's noise


PAPER_LIKE = Style()

_VARIED = {
    "width": (6.0, 10.0),
    "depth": (3.3, 7.0),
    "reach": (0.5, 1.1),
    "speed": (1.0, 4.0),
    "agility": (4.0, 14.0),
    "lag": (0.0, 0.3),
    "waver": (0.05, 0.7),
    "reaction": (0.4, 1.15),
    "notices": (0.2, 1.0),
    "persists": (0.0, 1.0),
    "freezes": (0.0, 1.0),
    "pace": (0.85, 1.3),
    "lead": (-0.2, 0.6),
    "whim": (0.0, 1.0),
    "patience": (0.2, 3.0),
    "pauses": (0.0, 0.25),
    "wary": (1.2, 5.0),
    "circling": (0.0, 1.6),
    "walls": (0.2, 1.6),
    "feints": (0.0, 0.5),
    "roaming": (0.0, 0.7),
    "laps": (0.0, 1.0),
    "jitter": (0.0, 0.03),
}


def varied_styles(count: int, seed: int) -> list[Style]:
    """Each trait is drawn on its own. None of them plans."""
    rng = np.random.default_rng(seed)
    return [
        Style(**{trait: rng.uniform(*span) for trait, span in _VARIED.items()})
        for _ in range(count)
    ]


def following_styles(count: int, seed: int) -> list[Style]:
    """Runners keep their own course, and the tagger stays on their heels but never tags."""
    rng = np.random.default_rng([seed, 1])
    return [
        style._replace(
            reach=0.0,
            hangs_back=rng.uniform(0.5, 2.5),
            lead=rng.uniform(-0.5, 0.1),
            halts=rng.uniform(0.0, 0.4),
            agility=rng.uniform(6.0, 40.0),
            wary=rng.uniform(0.3, 1.5),
            roaming=rng.uniform(0.5, 1.0),
        )
        for style in varied_styles(count, seed)
    ]


def paper_like(players: int) -> Style:
    """More than three get the field of the paper's larger games."""
    return PAPER_LIKE if players <= 3 else PAPER_LIKE._replace(width=7.0, depth=6.0)
