"""Orders from staff, by `tagfloor game` or a key."""

import logging
import math
import reprlib
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from appliance.game.host import Host
from appliance.game.pauses import LONGEST_PAUSE_SECONDS
from appliance.model.modes import MODES
from appliance.storage.game_log.saved_controls import (
    SavedControls,
    age_of,
    dated,
    load_controls,
    save_controls,
)

_RETRY_SECONDS = 2.0

logger = logging.getLogger(__name__)


class CommandHandler:
    """It outlives the games that it follows, so that a full disk cannot end a pause."""

    def __init__(self, logs: Path) -> None:
        self._logs, self._controls = logs, load_controls(logs)
        self._writer = ThreadPoolExecutor(1, "staff orders")  # a slow disk must not delay a pause
        self._retry_at = math.inf

    def follow(self, host: Host) -> None:
        """A new game starts as the last was left."""
        self._host, self._site_mode, saved = host, host.mode, self._controls
        if saved.mode in MODES and saved.site_mode == host.mode:
            host.mode = saved.mode
        if (age := age_of(saved, self._logs)) < LONGEST_PAUSE_SECONDS:
            host.pauses.restore(saved.paused, saved.someone_down, age)
        if host.pauses.cause:
            logger.info("play stays paused, as it was left (%s)", host.pauses.cause)

    def poll(self) -> None:
        """Call it each tick, since pauses also begin and end by themselves."""
        pauses, kept = self._host.pauses, self._controls
        if (pauses.is_held, pauses.is_someone_down) != (kept.paused, kept.someone_down):
            self._keep()
        elif time.monotonic() >= self._retry_at:
            self._retry_at = math.inf
            self._writer.submit(self._save, is_retry=True)

    def handle(self, order: str) -> dict[str, Any]:
        host, names = self._host, list(MODES)
        match order.split(" ", 1):
            # A press in alarm must not undo a pause that began by itself a moment before.
            case ["toggle"]:
                return self.handle("resume" if host.pauses.is_held else "pause")
            case ["pause"]:
                host.pauses.is_held = True
            case ["resume"]:
                host.pauses.resume()
            case ["next"]:
                host.mode = names[(names.index(host.mode) + 1) % len(names)]
            case ["mode", name] if name in MODES:
                host.mode = name
            case ["mode", name]:
                return {
                    "refused": f"there is no mode {reprlib.repr(name)}, only {', '.join(MODES)}"
                }
            case _:
                return {"refused": f"{reprlib.repr(order)} is not an order"}
        host.pauses.unattended = 0.0
        logger.info("staff ordered: %s", f"mode {host.mode}" if order == "next" else order)
        self._keep()
        return self.state()

    def state(self) -> dict[str, Any]:
        mode, pauses = self._host.mode, self._host.pauses
        return {"mode": mode, "pause_cause": pauses.cause, "player_limit": pauses.player_limit}

    def finish(self) -> None:
        """Waits until the orders so far are stored."""
        self._writer.submit(int).result()

    def _keep(self) -> None:
        pauses = self._host.pauses
        controls = SavedControls(
            paused=pauses.is_held,
            someone_down=pauses.is_someone_down,
            mode=self._host.mode,
            site_mode=self._site_mode,
        )
        self._controls = dated(controls, pauses.unattended)
        self._writer.submit(self._save)

    def _save(self, is_retry: bool = False) -> None:
        try:
            save_controls(self._logs, self._controls)
        except OSError as error:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            if not is_retry:
                logger.warning("the order will be stored once the disk works: %s", error)
