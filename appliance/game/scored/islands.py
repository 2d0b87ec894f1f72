"""Each island shows a number of dots, and that many children share it before the tide comes in."""

import cmath
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from appliance.game.scored.player import Contestant
from appliance.game.scored.rules import Rules
from appliance.game.scored.shapes import disc, ground, icon, ring
from appliance.model.scene import Shape

_PLOT = 1.8  # metres, the least side of the floor that each island has to itself
_SHORE = 0.3  # by which it may reach beyond the area
_MOST_DOTS = 5  # that a small child can count at a glance
_EBB_SECONDS, _SLOW_SECONDS = 8.0, 4.0  # it is time enough to walk, and longer for a slow child
_SETTLED_SECONDS, _FLOOD_SECONDS = 1.5, 3.0
_RECOUNT_SECONDS = 1.5  # a lost track is back sooner


@dataclass
class _Island:
    at: complex
    dots: int
    children: int = 0

    @property
    def radius(self) -> float:
        return min(0.5 + 0.07 * self.dots, _PLOT / 2)


class Islands(Rules):
    largest_radius = 0.28  # or they would hide the island

    def start(self) -> None:
        size = complex(self.area.width + 2 * _SHORE, self.area.depth + 2 * _SHORE)
        columns, rows = max(int(size.real / _PLOT), 1), max(int(size.imag / _PLOT), 1)
        self._plot = plot = complex(size.real / columns, size.imag / rows)
        first = complex(*self.area.at(0.5, 0.5)) - size / 2 + plot / 2
        self._plots = [
            first + complex(column * plot.real, row * plot.imag)
            for column, row in itertools.product(range(columns), range(rows))
        ]
        self._islands: list[_Island] = []
        self._ashore: set[Contestant] = set()
        self._is_flood, self._turns_at = False, self.t
        self._ebb()

    def play(self, dt: float) -> None:
        if self._is_flood:
            if self.t >= self._turns_at and self.seconds - self.t > self._ebb_seconds - 1:
                self._ebb()
            return
        self._count()
        self._recount()
        if any(island.children < island.dots for island in self._islands):
            self._unsettled_at = self.t
        if self.t >= self._turns_at or self.t - self._unsettled_at >= _SETTLED_SECONDS:
            self._is_flood, self._turns_at = True, self.t + _FLOOD_SECONDS
            for island in self._islands:
                if island.children >= island.dots:
                    self.score(points=island.dots)
                    self.cheer(island.at)
            if self._unsettled_at < self.t:
                self.cheer(complex(*self.area.at(0.5, 0.5)), loudly=True)

    def draw(self) -> Iterator[Shape]:
        yield ground("blue" if self._is_flood else "grey")
        for island in self._islands:
            at, radius = island.at, island.radius
            yield disc(at, radius, "green")
            yield ring(at, radius, "yellow", bright=True)
            if not self._is_flood:  # the water closes round it
                share = (self.t - self._ebbed_at) / (self._turns_at - self._ebbed_at)
                yield ring(at, radius + 0.08, "blue", bright=True, share=share)
            for dot in range(island.dots):
                spot = at + cmath.rect(0.5 * radius, math.tau * dot / island.dots) * 1j
                if dot < island.children:
                    yield icon(spot, 0.34, "star", "yellow", bright=True)
                else:
                    yield disc(spot, 0.13, "white", bright=True)

    @property
    def _ebb_seconds(self) -> float:
        return _EBB_SECONDS + _SLOW_SECONDS * max(one.slowness for one in self.players)

    def _ebb(self) -> None:
        """New islands, with a dot for each child."""
        count, uniform = len(self.players), self.random.uniform
        most = min(max(count // 2, 1), len(self._plots))
        islands = self.random.randint(min(math.ceil(count / _MOST_DOTS), most), most)
        dots = [min(2, count)] * islands
        for _ in range(count - sum(dots)):
            roomy = [n for n in range(islands) if dots[n] < max(_MOST_DOTS, min(dots) + 1)]
            dots[self.random.choice(roomy)] += 1
        self._islands, sides = [], (self._plot.real, self._plot.imag)
        for plot, number in zip(self.random.sample(self._plots, islands), dots, strict=True):
            island = _Island(plot, number)
            across, up = (max(side / 2 - island.radius, 0) for side in sides)
            island.at = self.inside(plot + complex(uniform(-across, across), uniform(-up, up)))
            self._islands.append(island)
        seconds = max(min(self._ebb_seconds, self.seconds - self.t - 1), 1)
        self._is_flood, self._turns_at = False, self.t + seconds
        self._ebbed_at = self._unsettled_at = self._counted_at = self.t

    def _count(self) -> None:
        """It takes a longer step to leave than to come, so that no dot flickers."""
        before, self._ashore = self._ashore, set()
        for island in self._islands:
            island.children = 0
        for player in self.players:
            island = min(self._islands, key=lambda one: abs(one.at - player.at) - one.radius)
            margin = player.reach * (1.0 if player in before else 0.5)
            if abs(island.at - player.at) <= island.radius + margin:
                island.children += 1
                self._ashore.add(player)

    def _recount(self) -> None:
        """The dots follow the children who come and go, so that each has a place."""
        spare = sum(island.dots for island in self._islands) - len(self.players)
        if not spare:
            self._counted_at = self.t
        elif self.t - self._counted_at >= _RECOUNT_SECONDS and spare < 0:
            min(self._islands, key=lambda one: one.dots - 10 * (one.children > one.dots)).dots += 1
        elif self.t - self._counted_at >= _RECOUNT_SECONDS:
            max(self._islands, key=lambda one: one.dots - one.children).dots -= 1
            self._islands = [island for island in self._islands if island.dots]
