"""The panel's pairing code on the floor, when staff hold down a key that pauses."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

from appliance.display.floor.draw_list import DrawList
from appliance.display.floor.icons import QR
from appliance.display.floor.palette import WHITE
from appliance.display.floor.picture import find_stage
from appliance.display.keys import PAUSE_KEYS
from appliance.display.page import SOFT
from appliance.display.screen import Window
from appliance.ipc.subscriber import Subscriber
from appliance.site.schema import Site

HOLD_SECONDS = 3.0  # far longer than a press in alarm

_SILENCE_SECONDS = 1.5
_SIDE = 1.3  # metres, which fit the view of a phone at chest height


class PairingCode:
    def __init__(self, engine: Subscriber) -> None:
        self._engine = engine
        self._pressed_at, self._heard_at = math.inf, -math.inf
        self._rows: Sequence[str] = ()

    def listen_to(self, window: Window) -> None:
        """After the other keys' handler, which still gets every press."""
        from pyglet.window import key

        def on_key_press(symbol: int, _: int) -> None:
            self._engine.ask_for_pairing(False)
            if symbol in [getattr(key, name) for name in PAUSE_KEYS]:
                self._pressed_at = time.monotonic()

        def on_key_release(*_: int) -> None:
            self._pressed_at = math.inf

        on_key_release()
        window.push_handlers(on_key_press=on_key_press, on_key_release=on_key_release)

    def follow(self, messages: Mapping[str, Any], now: float) -> None:
        if now - self._pressed_at >= HOLD_SECONDS:
            self._pressed_at = math.inf
            self._engine.ask_for_pairing(True)
        if "qr" in messages:
            self._rows, self._heard_at = messages["qr"], now
        scene = messages.get("scene")
        if self._rows and scene and scene.phase in ("countdown", "playing"):
            self._engine.ask_for_pairing(False)  # play was resumed from elsewhere

    def draw_list(self, site: Site, now: float) -> DrawList | None:
        """In place of the floor's picture, whose circles would spoil it."""
        if not self._rows or now - self._heard_at > _SILENCE_SECONDS:
            return None
        middle, axis = find_stage(site)
        draw_list = DrawList()
        sign = draw_list.part(middle, axis / abs(axis) * min(2 * abs(axis), 1.0))
        sign.icon(QR + " ".join(self._rows), 0, _SIDE, WHITE)
        sign.icon("pause", -_SIDE, 0.6, SOFT)
        sign.icon("fa:mobile-screen-button", _SIDE, 0.7, SOFT)
        return draw_list
