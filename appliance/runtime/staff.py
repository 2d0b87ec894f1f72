"""Orders from staff, by `tagfloor game` or a key."""

import logging
import reprlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from appliance.game.game import Game
from appliance.game.pauses import LONGEST_PAUSE_SECONDS
from appliance.settings.modes import MODES
from appliance.storage.standing_orders import StandingOrders, age_of, load_orders, save_orders

logger = logging.getLogger(__name__)


class Staff:
    def __init__(self, game: Game, logs: Path) -> None:
        self._game, self._logs, self._site_mode = game, logs, game.mode
        self._writer = ThreadPoolExecutor(1, "staff orders")  # a slow disk must not delay a pause
        standing = load_orders(logs)
        if standing.mode in MODES and standing.site_mode == game.mode:
            game.mode = standing.mode
        if standing.paused and (age := age_of(standing, logs)) < LONGEST_PAUSE_SECONDS:
            game.pauses.is_held, game.pauses.unattended = True, age
            logger.info("play stays paused, as staff left it")

    def obey(self, order: str) -> dict[str, Any]:
        game, names = self._game, list(MODES)
        match order.split(" ", 1):
            # A press in alarm must not undo a pause that began by itself a moment before.
            case ["toggle"]:
                return self.obey("resume" if game.pauses.is_held else "pause")
            case ["pause"]:
                game.pauses.is_held = True
            case ["resume"]:
                game.pauses.resume()
            case ["next"]:
                game.mode = names[(names.index(game.mode) + 1) % len(names)]
            case ["mode", name] if name in MODES:
                game.mode = name
            case ["mode", name]:
                return {
                    "refused": f"there is no mode {reprlib.repr(name)}, only {', '.join(MODES)}"
                }
            case _:
                return {"refused": f"{reprlib.repr(order)} is not an order"}
        game.pauses.unattended = 0.0
        logger.info("staff ordered: %s", f"mode {game.mode}" if order == "next" else order)
        orders = StandingOrders(
            paused=game.pauses.is_held, mode=game.mode, site_mode=self._site_mode
        )
        self._writer.submit(self._keep, orders)
        return self.state()

    def state(self) -> dict[str, Any]:
        mode, pauses = self._game.mode, self._game.pauses
        return {"mode": mode, "pause_cause": pauses.cause, "player_limit": pauses.player_limit}

    def finish(self) -> None:
        """Waits until the orders so far are stored."""
        self._writer.submit(int).result()

    def _keep(self, orders: StandingOrders) -> None:
        try:
            save_orders(self._logs, orders)
        except OSError as error:
            logger.warning("the order holds only until a restart: %s", error)
