"""Two teams push balls with their circles, each into the goal of its own colour."""

import cmath
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from appliance.game.scored.player import Contestant
from appliance.game.scored.rules import Rules
from appliance.game.scored.shapes import box, disc, icon, line
from appliance.model.scene import TEAMS, Shape, Team

_RADIUS, _PLAYERS_A_BALL = 0.28, 6
_SOFTEST, _HARDEST = 1.8, 3.2  # m/s after a push, so that a slow child's counts too
_FRICTION = 1.1  # of its speed, each second
_SLOPE, _BANK = 3.0, 0.6  # m/s² toward the middle within so many metres of a side
_GOAL_SHARE, _GOAL_DEPTH = 0.45, 0.7
_BETWEEN_PUSHES, _SERVING_SECONDS = 0.3, 1.5
_RUSH, _WARNING_SECONDS = 0.8, 0.7  # m/s toward the ball, and how soon they would be on it


@dataclass
class _Ball:
    at: complex
    velocity: complex = 0
    pushed_at: float = -math.inf
    pusher: Contestant | None = None


class Ball(Rules):
    has_teams = True

    def start(self) -> None:
        _, _, width, depth = self.area
        self._middle, self._along = complex(*self.area.at(0.5, 0.5)), 1 if width >= depth else 1j
        self._half = complex(max(width, depth), min(width, depth)) / 2  # along, and across
        self._balls: list[_Ball] = []
        self._touched_at: dict[Contestant, float] = {}
        self._serve_at, self._served = self.t, self.random.choice(TEAMS)

    def play(self, dt: float) -> None:
        wanted = 1 + (len(self.players) - 1) // _PLAYERS_A_BALL
        if len(self._balls) < wanted and self.t >= self._serve_at:
            self._serve()
        for ball in list(self._balls):
            if self.t - ball.pushed_at >= _BETWEEN_PUSHES:
                self._push(ball) or self._dodge(ball)
            if team := self._roll(ball, dt):
                self.score(ball.pusher if ball.pusher and ball.pusher.team == team else team)
                self.cheer(ball.at, loudly=True)
                self._balls.remove(ball)
                self._serve_at = self.t + _SERVING_SECONDS

    def draw(self) -> Iterator[Shape]:
        mouth = _GOAL_SHARE * self._half.imag
        size = (_GOAL_DEPTH + 2j * mouth) * self._along
        for team, end in zip(TEAMS, (-self._half.real, self._half.real), strict=True):
            behind = self._on_floor(end + math.copysign(_GOAL_DEPTH / 2, end))
            yield box(behind, abs(size.real), abs(size.imag), team)
            yield icon(behind, 0.5, "fa:flag", team, bright=True)
            posts = self._on_floor(end + 1j * mouth), self._on_floor(end - 1j * mouth)
            yield line(*posts, 0.09, team, bright=True)
        for ball in self._balls:
            yield disc(ball.at, _RADIUS, "white", bright=True)

    def _on_floor(self, at: complex) -> complex:
        return self._middle + at * self._along

    def _serve(self) -> None:
        """To the teams in turn, beside whoever has waited longest, so nobody races for it."""
        self._served = TEAMS[self._served == TEAMS[0]]
        side = [one for one in self.players if one.team == self._served] or self.players
        player = min(side, key=lambda one: self._touched_at.get(one, -math.inf))
        at = self.free_place(player, player.reach + 0.6, [ball.at for ball in self._balls])
        court = (at - self._middle) / self._along
        limit = self._half.real / 3  # too far out for an easy goal
        at = self._on_floor(complex(min(max(court.real, -limit), limit), court.imag))
        self._balls.append(_Ball(at, pushed_at=self.t))
        self._touched_at[player], self._serve_at = self.t, self.t + _SERVING_SECONDS / 3

    def _push(self, ball: _Ball) -> bool:
        touching = [one for one in self.players if one.reaches(ball.at, _RADIUS)]
        if player := min(touching, key=lambda one: abs(one.at - ball.at), default=None):
            way = cmath.rect(1, cmath.phase(ball.at - player.at))
            speed = 1.3 * (player.velocity / way).real
            ball.velocity, ball.pusher = way * min(max(speed, _SOFTEST), _HARDEST), player
            ball.pushed_at = self._touched_at[player] = self.t
        return bool(player)

    def _dodge(self, ball: _Ball) -> bool:
        """If two run at it from opposite sides, it rolls out from between them."""
        ways = []
        for player in self.players:
            distance, angle = cmath.polar(ball.at - player.at)
            closing = (player.velocity / (way := cmath.rect(1, angle))).real
            if closing > _RUSH and distance - player.radius - _RADIUS < closing * _WARNING_SECONDS:
                ways.append(way)
        for one, other in itertools.combinations(ways, 2):
            if (one / other).real < -0.5:
                aside = 1j * (one - other) / abs(one - other)
                is_inward = ((self._middle - ball.at) / aside).real > 0
                ball.velocity, ball.pushed_at = _HARDEST * (aside if is_inward else -aside), self.t
                return True
        return False

    def _roll(self, ball: _Ball, dt: float) -> Team | None:
        """The sides slope, so that it never lies where a child must go near a wall for it."""
        at, velocity = (ball.at - self._middle) / self._along, ball.velocity / self._along
        at += velocity * dt
        is_in_mouth = abs(at.imag) < _GOAL_SHARE * self._half.imag
        if is_in_mouth and abs(at.real) >= self._half.real:
            return TEAMS[at.real > 0]
        x, along = _banked(at.real, velocity.real, self._half.real, dt * (not is_in_mouth))
        y, across = _banked(at.imag, velocity.imag, self._half.imag, dt)
        ball.at = self._on_floor(complex(x, y))
        ball.velocity = complex(along, across) * self._along * math.exp(-_FRICTION * dt)
        return None


def _banked(place: float, speed: float, half: float, dt: float) -> tuple[float, float]:
    if abs(place) > half:
        return math.copysign(half, place), -math.copysign(speed, place)
    is_on_bank = abs(place) > max(half - _BANK, half / 2)
    return place, speed - is_on_bank * math.copysign(_SLOPE * dt, place)
