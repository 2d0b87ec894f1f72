"""The class that a game with a score is written against. docs/writing-games.md describes it."""

import cmath
import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from appliance.game.scored.player import Contestant
from appliance.model.scene import TEAMS, Area, Shape, Team, Tiles

_TRIES, _MOST_POINTS = 10, 999_999


class Scored(NamedTuple):
    side: Team | None
    player: Contestant | None
    points: int  # that the side then had


class Rules:
    """Each round has a new instance. It is made again if the lit area changes."""

    has_teams: ClassVar[bool] = False
    largest_radius: ClassVar[float] = math.inf  # of the players' circles
    # They explain a game for which the display has no pictures. The hint is by language.
    icon: ClassVar[str] = "fa:puzzle-piece"
    hint: ClassVar[Mapping[str, str]] = {}

    @dataclass
    class Settings:
        """A game's own keys, which the site file can set."""

    def __init__(self, area: Area, rng: random.Random, settings: Any) -> None:
        self.area = area  # well clear of the walls
        self.random, self.settings, self.language = rng, settings, "en"
        self.players: Sequence[Contestant] = ()  # never empty in `start` and `play`
        self.t = self.seconds = 0.0  # of play in this round, so far and in all
        self.progress: float | None = None  # toward a shared goal; at 1 the round ends
        self.has_music = False
        self.points: dict[Team | None, int] = dict.fromkeys(TEAMS if self.has_teams else [None], 0)
        self.pending_scores: list[Scored] = []  # since the host last looked
        self.pending_cheers: list[tuple[complex, bool]] = []

    def start(self) -> None:
        """Sets the round up."""

    def play(self, dt: float) -> None:
        """A tick of so many seconds."""

    def draw(self) -> Iterable[Shape | Tiles]:
        return ()

    def tick(self, dt: float, is_first: bool) -> Iterable[Shape | Tiles]:
        """What the host calls."""
        if is_first:
            self.start()
        self.t += dt
        self.play(dt)
        return self.draw()

    def score(self, who: Contestant | Team | None = None, points: int = 1) -> None:
        """For a player's side, for a team, or for the whole group. No score falls below 0."""
        player, side = (who, who.team) if isinstance(who, Contestant) else (None, who)
        if side not in self.points:
            raise ValueError(f"there is no side {side!r} to score for")
        self.points[side] = min(max(self.points[side] + int(points), 0), _MOST_POINTS)
        self.pending_scores.append(Scored(side, player, self.points[side]))

    def cheer(self, at: complex, loudly: bool = False) -> None:
        """Confetti and a sound."""
        self.pending_cheers.append((complex(at), loudly))

    def inside(self, at: complex) -> complex:
        """The nearest place in the area."""
        x, y, width, depth = self.area
        return complex(min(max(at.real, x), x + width), min(max(at.imag, y), y + depth))

    def free_place(
        self, near: Contestant | None = None, distance: float = 2.0, avoid: Iterable[complex] = ()
    ) -> complex:
        """A place in the area with room round it, about so far from `near` if that is given."""
        taken, uniform = [*avoid, *(one.at for one in self.players)], self.random.uniform
        places = (
            self.inside(near.at + cmath.rect(distance, uniform(0, math.tau)))
            if near
            else complex(*self.area.at(uniform(0, 1), uniform(0, 1)))
            for _ in range(_TRIES)
        )
        return max(places, key=lambda at: min(abs(at - other) for other in taken))
