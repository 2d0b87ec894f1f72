"""Plays on each output from a thread of its own, so that no sound card can hold up drawing."""

import math
import threading
import time
from collections import deque
from contextlib import closing

import numpy as np

from appliance.display.sound import alsa
from appliance.display.sound.tones import RATE, Cue, Samples, music, synthesise
from appliance.faults.table import Fault
from appliance.site.display import DisplaySettings

_BLOCK_SECONDS = 0.02
_BLOCK = round(_BLOCK_SECONDS * RATE)
_LATE_SECONDS = 0.5  # a sound that has waited longer would mark the wrong moment
_RETRY_SECONDS = 2.0
_STALL_SECONDS = 3.0


class _Output:
    def __init__(self, device: str) -> None:
        self.waiting: deque[tuple[float, Cue, DisplaySettings]] = deque(maxlen=16)
        self.music: tuple[float, DisplaySettings] | None = None  # when it was last asked for
        self._music_played, self._music_gain = 0, 0.0
        self._device, self._error, self._written_at = device, "", time.monotonic()
        self._stopped = threading.Event()
        threading.Thread(target=self._keep_playing, name="sound", daemon=True).start()

    @property
    def trouble(self) -> str:
        is_stalled = time.monotonic() - self._written_at > _STALL_SECONDS
        return self._error or ("it takes no sound" if is_stalled else "")

    def stop(self) -> None:
        self._stopped.set()

    def _keep_playing(self) -> None:
        while not self._stopped.is_set():
            try:
                with closing(alsa.Stream(self._device, RATE)) as stream:
                    alsa.unmute(self._device)
                    self._feed(stream)
            except OSError as error:
                self._error = str(error)
                self._stopped.wait(_RETRY_SECONDS)

    def _feed(self, stream: alsa.Stream) -> None:
        """Writes silence too, since a sleeping HDMI speaker swallows a sound's start."""
        sounding: list[Samples] = []
        while not self._stopped.is_set():
            started = time.monotonic()
            while self.waiting:
                asked_at, cue, settings = self.waiting.popleft()
                if started - asked_at < _LATE_SECONDS:
                    sounding.append(synthesise(cue, settings.calm) * settings.volume**2)
            block = self._music_block(started)
            for sound in sounding:
                block[: len(sound)] += sound[:_BLOCK]
            sounding = [sound[_BLOCK:] for sound in sounding if len(sound) > _BLOCK]
            stream.write((np.tanh(block) * 32767).astype(np.int16))  # so that a sum cannot clip
            self._error, self._written_at = "", time.monotonic()
            # A card sets the pace. This keeps a device that never blocks from spinning the loop.
            self._stopped.wait(started + _BLOCK_SECONDS / 2 - time.monotonic())

    def _music_block(self, now: float) -> Samples:
        """It goes on where it stopped, and starts and stops without a click."""
        before, (asked_at, settings) = self._music_gain, self.music or (-math.inf, None)
        is_on = settings and now - asked_at < _LATE_SECONDS
        self._music_gain = settings.volume**2 if settings and is_on else 0.0
        if not (settings and (before or self._music_gain)):
            return np.zeros(_BLOCK, np.float32)
        samples = np.arange(_BLOCK) + self._music_played
        self._music_played += _BLOCK
        gains = np.linspace(before, self._music_gain, _BLOCK, dtype=np.float32)
        return gains * music(settings.calm).take(samples, mode="wrap")


class Speakers:
    def __init__(self, owns_cards: bool) -> None:
        """On a desktop the cards are not ours, and sound goes to ALSA's default."""
        self._owns_cards = owns_cards
        self._outputs: dict[str, _Output] = {}

    def review(self, settings: DisplaySettings | None) -> list[Fault]:
        """Follows the settings and the cards that come and go. None stops all sound."""
        devices = []
        if settings and settings.sound:
            usual = alsa.outputs() if self._owns_cards else ["default"]
            devices = [settings.sound_device] if settings.sound_device else usual
        for gone in self._outputs.keys() - devices:
            self._outputs.pop(gone).stop()
        self._outputs = {name: self._outputs.get(name) or _Output(name) for name in devices}
        troubles = {name: output.trouble for name, output in self._outputs.items()}
        if not (settings and settings.sound and all(troubles.values())):
            return []
        seen = "; ".join(f"{name}: {trouble}" for name, trouble in troubles.items())
        return [Fault("no-sound", seen or "no sound card")]

    def play(self, cue: Cue, settings: DisplaySettings) -> None:
        for output in self._outputs.values():
            output.waiting.append((time.monotonic(), cue, settings))

    def play_music(self, is_on: bool, settings: DisplaySettings) -> None:
        """Ask with each scene, since it stops by itself when they no longer come."""
        for output in self._outputs.values():
            output.music = time.monotonic() if is_on else -math.inf, settings
