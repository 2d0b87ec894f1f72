"""Each sound as a few struck notes."""

from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from appliance.model.scene import MomentKind, PauseCause

RATE = 48_000

Cue = Literal[
    MomentKind, PauseCause, "count", "go", "beat", "mode", "round_over", "swap", "closing"
]
Samples = NDArray[np.float32]

# Loudness, seconds between notes, seconds in which each dies away, and the notes as MIDI numbers.
# Most lie above 500 Hz, where a projector's small speaker carries over running feet.
_TUNES: dict[Cue, tuple[float, float, float, tuple[int, ...]]] = {
    "tag": (1.0, 0.09, 0.16, (88, 81)),
    "rescue": (0.8, 0.07, 0.14, (72, 76, 79, 84)),
    "power_up": (0.6, 0.045, 0.08, (79, 83, 86, 91)),
    "spark": (0.6, 0.08, 0.12, (84, 91)),
    "point": (0.45, 0.06, 0.07, (86, 93)),
    "goal": (1.0, 0.1, 0.2, (72, 79, 84, 84, 91)),
    "cheer": (0.8, 0.08, 0.18, (74, 78, 83, 86)),
    "count": (0.6, 0.0, 0.09, (72,)),
    "go": (0.9, 0.0, 0.25, (79, 84)),
    "beat": (0.4, 0.0, 0.04, (60,)),
    "mode": (0.6, 0.1, 0.08, (76, 76)),
    "staff": (1.0, 0.28, 0.3, (79, 76, 72)),
    "crowded": (1.0, 0.17, 0.1, (74, 74, 74, 77)),
    "someone_down": (1.0, 0.36, 0.3, (86, 80, 86, 80, 86, 80)),
    "swap": (1.0, 0.2, 0.2, (87, 82, 75, 75, 82, 87)),
    "round_over": (0.9, 0.16, 0.22, (72, 76, 79, 84, 79, 84)),
    "closing": (0.7, 0.45, 0.4, (78, 73, 71, 66)),
}
_BEAT, _CALM_BEAT = 0.25, 0.35  # seconds
# No rest is longer than a beat, or it would be taken for the music's stop.
_MELODY = (
    72, 76, 79, 76, 81, 79, 76, 0, 77, 81, 84, 81, 79, 76, 74, 0,
    72, 76, 79, 84, 83, 79, 81, 0, 77, 76, 74, 79, 76, 74, 72, 0,
    79, 79, 81, 79, 84, 0, 79, 76, 77, 77, 79, 77, 81, 0, 77, 74,
    76, 79, 84, 79, 81, 77, 74, 0, 79, 77, 74, 71, 72, 76, 72, 0,
)  # fmt: skip
_BASS = (
    60, 67, 60, 67, 65, 69, 67, 62, 60, 67, 67, 65, 65, 67, 60, 67,
    60, 67, 60, 67, 65, 69, 65, 69, 60, 67, 65, 69, 67, 62, 60, 67,
)  # fmt: skip
_OVERTONES = ((1, 1.0), (2, 0.35), (4, 0.15))  # multiples of the pitch, and their strengths


@cache
def synthesise(cue: Cue, is_calm: bool) -> Samples:
    """A cue's samples, from -1 to 1. A calm one is quieter and purer, and starts softly."""
    return _struck(*_TUNES[cue], is_calm)


@cache
def music(is_calm: bool) -> Samples:
    """A loop, so whatever still rings at its end is added to its start."""
    beat = _CALM_BEAT if is_calm else _BEAT
    length = len(_MELODY) * round(beat * RATE)
    loop = np.zeros(length, np.float32)
    for loudness, gap, decay, notes in ((0.45, beat, 0.2, _MELODY), (0.25, 2 * beat, 0.3, _BASS)):
        voice = _struck(loudness, gap, decay, notes, is_calm)
        loop += voice[:length]
        loop[: len(voice) - length] += voice[length:]
    return loop


def _struck(
    loudness: float, gap: float, decay: float, notes: tuple[int, ...], is_calm: bool
) -> Samples:
    """A note of 0 is a rest."""
    t = np.arange(round(5 * decay * RATE), dtype=np.float32) / RATE
    envelope = np.minimum(t / (0.05 if is_calm else 0.004), 1) * (1 - t / t[-1])
    step = round(gap * RATE)
    tune = np.zeros(len(t) + step * (len(notes) - 1), np.float32)
    for note in set(notes) - {0}:
        pitch = 440 * 2 ** ((note - 69) / 12)
        wave = envelope * sum(
            strength * np.sin(2 * np.pi * pitch * multiple * t) * np.exp(-t * multiple / decay)
            for multiple, strength in _OVERTONES[: 1 if is_calm else None]
        )
        for index in np.flatnonzero(np.equal(notes, note)):
            tune[index * step :][: len(t)] += wave
    tune *= loudness * (0.4 if is_calm else 1.0) / np.abs(tune).max()
    return tune
