"""The tag paper's game and no more, for simulations that steering and pauses must not disturb."""

import sys

from appliance.game.host import Host
from appliance.site.game import UNSTEERED, GameSettings
from appliance.site.schema import Site


class PlainTag(Host):
    def __init__(self, site: Site, seed: int) -> None:
        plain = GameSettings(
            radius=site.game.radius, countdown=1, edge=0, player_limit=sys.maxsize, helpers=False
        )
        super().__init__(site.model_copy(update={"game": plain, "steering": UNSTEERED}), seed)
