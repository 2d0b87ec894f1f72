"""The little of ALSA that playing takes. Its calls may block, so only a sound thread makes them."""

import ctypes
import re
from contextlib import suppress
from ctypes import byref, c_char_p, c_long, c_ulong, c_void_p
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DEVICES = Path("/sys/class/sound")

_PLAYBACK, _NONBLOCK, _S16_LE, _INTERLEAVED, _CHANNELS = 0, 1, 2, 3, 2
_BUFFER_MICROSECONDS = 80_000
_OUTPUT_CONTROLS = {b"Master", b"PCM", b"Speaker", b"Headphone", b"Front", b"Line Out", b"IEC958"}
# ALSA would print each failed attempt. The fault says it once.
_IGNORE_MESSAGE = ctypes.CFUNCTYPE(None)(lambda: None)


@cache
def library() -> ctypes.CDLL:
    """Raises OSError if it is not installed."""
    alsa = ctypes.CDLL("libasound.so.2")
    alsa.snd_strerror.restype = alsa.snd_mixer_selem_get_name.restype = c_char_p
    alsa.snd_mixer_first_elem.restype = alsa.snd_mixer_elem_next.restype = c_void_p
    alsa.snd_pcm_writei.restype = c_long
    alsa.snd_lib_error_set_handler(_IGNORE_MESSAGE)
    return alsa


def outputs() -> list[str]:
    """Every socket of every card, each HDMI one too, as ALSA names them."""
    found = (re.fullmatch(r"pcmC(\d+)D(\d+)p", path.name) for path in sorted(DEVICES.glob("pcm*")))
    return [f"plughw:{match[1]},{match[2]}" for match in found if match]


class Stream:
    """Whatever goes wrong raises OSError."""

    def __init__(self, device: str, rate: int) -> None:
        self._alsa, self._pcm = library(), c_void_p()
        _check(self._alsa.snd_pcm_open(byref(self._pcm), device.encode(), _PLAYBACK, _NONBLOCK))
        layout = (_S16_LE, _INTERLEAVED, _CHANNELS, rate, 1, _BUFFER_MICROSECONDS)
        try:
            _check(self._alsa.snd_pcm_nonblock(self._pcm, 0))
            _check(self._alsa.snd_pcm_set_params(self._pcm, *layout))
        except OSError:
            self.close()
            raise

    def write(self, samples: NDArray[np.int16]) -> None:
        frames = np.repeat(samples, _CHANNELS)
        data = c_void_p(frames.ctypes.data)
        if (written := self._alsa.snd_pcm_writei(self._pcm, data, c_ulong(len(samples)))) < 0:
            _check(self._alsa.snd_pcm_recover(self._pcm, written, 1))  # as after an underrun

    def close(self) -> None:
        self._alsa.snd_pcm_close(self._pcm)


def unmute(device: str) -> None:
    """The kernel starts a card muted, and the box has no desktop that would turn it up."""
    if not (card := re.fullmatch(r"(?:plug)?(hw:[^,]+).*", device)):
        return
    alsa, mixer = library(), c_void_p()
    _check(alsa.snd_mixer_open(byref(mixer), 0))
    with suppress(OSError):  # a card without a mixer plays as it is
        _check(alsa.snd_mixer_attach(mixer, card[1].encode()))
        _check(alsa.snd_mixer_selem_register(mixer, None, None))
        _check(alsa.snd_mixer_load(mixer))
        control = c_void_p(alsa.snd_mixer_first_elem(mixer))
        while control:
            if alsa.snd_mixer_selem_get_name(control) in _OUTPUT_CONTROLS:
                alsa.snd_mixer_selem_set_playback_switch_all(control, 1)
                alsa.snd_mixer_selem_set_playback_dB_all(control, c_long(0), -1)
            control = c_void_p(alsa.snd_mixer_elem_next(control))
    alsa.snd_mixer_close(mixer)


def _check(result: int) -> None:
    if result < 0:
        raise OSError(library().snd_strerror(result).decode())
