"""Staff's orders from a presenter or a keyboard."""

import logging
import queue
import threading
import time
from contextlib import suppress
from pathlib import Path

from appliance.display.screen import Window
from appliance.faults.log import RateLimiter
from appliance.ipc.packets import give_order

# By pyglet's names. A presenter's start button sends F5 and Escape by turns.
_KEYS = {
    "toggle": ("B", "PERIOD", "SPACE", "F5", "ESCAPE"),
    "pause": ("PAGEUP", "LEFT", "UP"),
    "next": ("PAGEDOWN", "RIGHT", "DOWN"),
    "resume": ("RETURN", "NUM_ENTER"),
}

logger = logging.getLogger(__name__)


class Keys:
    """A thread sends the orders, so that drawing never waits for the engine."""

    def __init__(self, socket: Path) -> None:
        self._socket, self._limiter = socket, RateLimiter()
        self._orders: queue.Queue[tuple[str, float]] = queue.Queue(maxsize=8)
        threading.Thread(target=self._send, name="keys", daemon=True).start()

    def listen_to(self, window: Window, closes_at_escape: bool = False) -> None:
        from pyglet.window import key  # not before the window is open, or it picks a platform

        orders = {getattr(key, name): order for order, names in _KEYS.items() for name in names}

        def on_key_press(symbol: int, modifiers: int) -> bool:
            if closes_at_escape and symbol == key.ESCAPE:
                return False  # which leaves it to pyglet
            # With these, some presenters repeat a press as another program's shortcut.
            if symbol in orders and not modifiers & (key.MOD_CTRL | key.MOD_ALT | key.MOD_WINDOWS):
                with suppress(queue.Full):
                    self._orders.put_nowait((orders[symbol], time.monotonic()))
            return True

        window.push_handlers(on_key_press=on_key_press)

    def _send(self) -> None:
        while True:
            order, pressed_at = self._orders.get()
            try:
                refusal = give_order(self._socket, order, pressed_at).get("refused")
            except OSError as error:
                refusal = f"the engine does not answer ({error})"
            if refusal and self._limiter.take(time.monotonic()):
                logger.warning("the key for %s did nothing: %s", order, refusal)
