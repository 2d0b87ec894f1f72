"""Finding a sound in captured audio."""

import numpy as np
from scipy.signal import fftconvolve

from appliance.display.sound.tones import RATE, synthesise


def file_device(path):
    """An ALSA device that writes what it is given."""
    return f"file:'{path}',raw"


def captured(path, header=0):
    """The left channel, from -1 to 1."""
    data = path.read_bytes()[header:] if path.exists() else b""
    return np.frombuffer(data[: len(data) // 4 * 4], np.int16)[::2] / 32768


def likeness(audio, cue):
    """The best normalised correlation with the start of that sound: 1 if it is there alone."""
    sound = synthesise(cue, False)[: RATE // 4].astype(float)
    if len(audio) < len(sound):
        return 0.0
    match = fftconvolve(audio, sound[::-1], "valid")
    energy = fftconvolve(audio**2, np.ones(len(sound)), "valid")
    return (match / np.sqrt(np.maximum(energy, 1e-3) * (sound @ sound))).max()
