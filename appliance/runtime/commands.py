"""Carrying out staff's commands, and keeping what they chose through a restart."""

import logging
import math
import reprlib
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from appliance.game.host import Host
from appliance.game.pauses import LONGEST_PAUSE_SECONDS
from appliance.ipc.commands import Command, Refused
from appliance.ipc.status import Controls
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
    """Applies and stores commands. It outlives each game, so a full disk cannot end a pause."""

    def __init__(self, logs: Path) -> None:
        self._logs, self._controls = logs, load_controls(logs)
        self._writer = ThreadPoolExecutor(1, "saved controls")  # a slow disk must not delay a pause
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

    def handle(self, command: Command) -> Controls:
        host, names = self._host, list(MODES)
        match command.kind:
            # A press in alarm must not undo a pause that began by itself a moment before.
            case "toggle":
                return self.handle(Command("resume" if host.pauses.is_held else "pause"))
            case "pause":
                host.pauses.is_held = True
            case "resume":
                host.pauses.resume()
            case "next":
                following = names[(names.index(host.mode) + 1) % len(names)]
                return self.handle(Command("mode", following))
            case "mode":
                if command.value not in MODES:
                    wanted = reprlib.repr(command.value)
                    raise Refused(f"there is no mode {wanted}, only {', '.join(MODES)}")
                host.mode = command.value
        host.pauses.unattended = 0.0
        logger.info("staff ordered: %s", f"mode {host.mode}" if command.value else command.kind)
        self._keep()
        return self.state()

    def state(self) -> Controls:
        mode, pauses = self._host.mode, self._host.pauses
        return {"mode": mode, "pause_cause": pauses.cause, "player_limit": pauses.player_limit}

    def finish(self) -> None:
        """Waits until the commands so far are stored."""
        self._writer.submit(lambda: None).result()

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
