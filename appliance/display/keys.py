"""Staff's commands from a presenter or a keyboard."""

import logging
import queue
import threading
import time
from contextlib import suppress
from pathlib import Path

from appliance.display.screen import Window
from appliance.faults.log import RateLimiter
from appliance.ipc.commands import Command, Refused, send_command

# By pyglet's names. A presenter's start button sends F5 and Escape by turns.
PAUSE_KEYS = ("PAGEUP", "LEFT", "UP")
_KEYS = {
    Command("toggle"): ("B", "PERIOD", "SPACE", "F5", "ESCAPE"),
    Command("pause"): PAUSE_KEYS,
    Command("next"): ("PAGEDOWN", "RIGHT", "DOWN"),
    Command("resume"): ("RETURN", "NUM_ENTER"),
    Command("next_lesson"): ("L",),
}
# These keys have a second command for a long press, so their first waits until they are let go.
_HELD = {Command("next"): Command("next_lesson")}
_HOLD_SECONDS = 1.0

logger = logging.getLogger(__name__)


class Keys:
    """Turns key presses into commands. A thread sends them, so that drawing never waits."""

    def __init__(self, socket: Path) -> None:
        self._socket, self._limiter = socket, RateLimiter()
        self._commands: queue.Queue[tuple[Command, float]] = queue.Queue(maxsize=8)
        self._pressed: dict[int, tuple[Command, float]] = {}  # keys of `_HELD` that are down
        threading.Thread(target=self._send, name="keys", daemon=True).start()

    def listen_to(self, window: Window, closes_at_escape: bool = False) -> None:
        from pyglet.window import key  # not before the window is open, or it picks a platform

        commands = {getattr(key, name): one for one, names in _KEYS.items() for name in names}
        shortcut_keys = key.MOD_CTRL | key.MOD_ALT | key.MOD_WINDOWS

        def on_key_press(symbol: int, modifiers: int) -> bool:
            if closes_at_escape and symbol == key.ESCAPE:
                return False  # which leaves it to pyglet
            # Some presenters repeat a press as another program's shortcut.
            if symbol in commands and not modifiers & shortcut_keys:
                if commands[symbol] in _HELD:
                    self._pressed[symbol] = commands[symbol], time.monotonic()
                else:
                    self._give(commands[symbol])
            return True

        def on_key_release(symbol: int, _: int) -> None:
            if pressed := self._pressed.pop(symbol, None):
                self._give(pressed[0])

        self._pressed.clear()
        window.push_handlers(on_key_press=on_key_press, on_key_release=on_key_release)

    def poll(self) -> None:
        """Call it each frame, so that a long press acts while the key is still down."""
        for symbol, (command, since) in list(self._pressed.items()):
            if time.monotonic() - since >= _HOLD_SECONDS:
                del self._pressed[symbol]
                self._give(_HELD[command])

    def _give(self, command: Command) -> None:
        with suppress(queue.Full):
            self._commands.put_nowait((command, time.monotonic()))

    def _send(self) -> None:
        while True:
            command, pressed_at = self._commands.get()
            try:
                send_command(self._socket, command, pressed_at)
            except (OSError, Refused) as error:
                if self._limiter.take(time.monotonic()):
                    logger.warning("the key for %s did nothing: %s", command.kind, error)
