"""What a game from another package is written against. See docs/writing-games.md."""

from appliance.game.scored.player import Contestant as Player
from appliance.game.scored.rules import Rules as Game
from appliance.game.scored.shapes import box, disc, ground, icon, line, ring, text
from appliance.model.scene import TEAMS, Area, Shape, Tiles, honeycomb

__all__ = [
    "TEAMS",
    "Area",
    "Game",
    "Player",
    "Shape",
    "Tiles",
    "box",
    "disc",
    "ground",
    "honeycomb",
    "icon",
    "line",
    "ring",
    "text",
]
