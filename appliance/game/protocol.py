"""What a game must do. The host does the rest: who plays, pauses, closing, rounds and the log."""

import random
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

from appliance.faults.table import Fault
from appliance.game.player import Player
from appliance.game.roster import Roster
from appliance.model.assessment import PlayAssessment
from appliance.model.events import Event
from appliance.model.scene import Phase, Scene
from appliance.model.tracks import Correction
from appliance.site.schema import Site


class RoundTimes(NamedTuple):
    play: float | None = None  # seconds, or None for a round without an end
    rest: float = 4.0  # between rounds
    explaining: float = 0.0  # added to the countdown of a new round


class Game(Protocol):
    """A game's rules. A tick calls `follow`, then the round's methods, `steer` and `draw`."""

    player_type: ClassVar[type[Player]]

    def __init__(self, site: Site, roster: Roster[Any], rng: random.Random) -> None: ...

    def reset(self, mode: str) -> RoundTimes:
        """Clears the round's state, before a first round in this mode and after each round."""

    def follow(self, t: float, corrections: Sequence[Correction]) -> list[Event]:
        """The roster has just been brought up to date, with these ids exchanged."""

    def cast(self, t: float, players: int) -> list[Event]:
        """Hand out roles or teams for so many. They count as 0 while they are still gathering."""

    @property
    def is_cast(self) -> bool:
        """A round starts only when this holds, and goes on with one player for as long."""

    def start(self, t: float) -> None:
        """A countdown has ended."""

    def play(self, t: float, dt: float) -> tuple[list[Event], str | None]:
        """A tick of a round. Also returns why the round ends early, if it does."""

    def steer(
        self, t: float, dt: float, phase: Phase, events: list[Event], assessment: PlayAssessment
    ) -> list[Event]:
        """React to this tick's events, in any phase."""

    def draw(self, scene: Scene, events: list[Event]) -> Scene:
        """The host's scene with the game's own shapes put in."""

    @property
    def faults(self) -> list[Fault]:
        """What staff should be told."""
