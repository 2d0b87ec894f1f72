"""Two teams push balls with their circles, each into the goal of its own colour.

A ball is one child's at a time, so nobody races for it. At a push it passes to whoever is near the
place where it will stop. It bounces off an opponent who stands in its way.
"""

import cmath
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from appliance.game.scored.player import Contestant
from appliance.game.scored.rules import Rules
from appliance.game.scored.shapes import box, disc, icon, line
from appliance.model.scene import TEAMS, Shape, Team

_RADIUS, _PLAYERS_A_BALL, _ROOM_A_BALL = 0.28, 5, 5.0  # the last in square metres
_SOFTEST, _HARDEST = 2.2, 3.0  # m/s after a push, so that a slow child's counts too
_FRICTION, _STOPPED = 1.4, 0.25  # of its speed each second, and m/s
_PARTING = 8.0  # m/s²
_BANK = 0.6  # metres from the area's sides, where a child can still get behind it
_GOAL_SHARE, _GOAL_DEPTH = 0.55, 0.6
_ROLLING_SECONDS, _SERVING_SECONDS, _FETCHING_SECONDS = 0.6, 1.0, 6.0
_STANDING = 0.7  # m/s
_WAITING, _LONGEST_WAIT = 0.1, 20.0  # each second without the ball counts as so many metres nearer
_TEAMWORK = 0.7  # and so does being of the pusher's team
_BOOSTING = 2.0  # and each unit of a weaker team's boost


@dataclass
class _Ball:
    """Its place is from the middle of the court, with the goals on the real axis."""

    at: complex
    owner: Contestant
    since: float
    velocity: complex = 0
    pusher: Contestant | None = None


class Ball(Rules):
    has_teams = True

    def start(self) -> None:
        _, _, width, depth = self.area
        self._middle, self._along = complex(*self.area.at(0.5, 0.5)), 1 if width >= depth else 1j
        self._half = complex(max(width, depth) - _GOAL_DEPTH, min(width, depth) - _BANK) / 2
        self._balls: list[_Ball] = []
        self._had_at: dict[Contestant, float] = {}
        self._serve_at, self._served = self.t, self.random.choice(TEAMS)

    def play(self, dt: float) -> None:
        room = self.area.width * self.area.depth
        wanted = min(len(self.players) / _PLAYERS_A_BALL, room / _ROOM_A_BALL)
        if len(self._balls) < wanted and self.t >= self._serve_at:
            self._serve()
        for one, other in itertools.permutations(self._balls, 2):
            if 0 < abs(gap := one.at - other.at) < 3 * _RADIUS:  # they make way for each other
                one.velocity += gap / abs(gap) * _PARTING * dt
        for ball in list(self._balls):
            age, owner = self.t - ball.since, ball.owner
            if owner not in self.players or age >= _FETCHING_SECONDS * (1 + owner.slowness):
                self._pass(ball, owner)
            elif age >= _ROLLING_SECONDS and owner.reaches(self._on_floor(ball.at), _RADIUS):
                self._push(ball)
            elif ball.velocity:
                self._block(ball)
            if team := self._roll(ball, dt):
                self.score(ball.pusher if ball.pusher and ball.pusher.team == team else team)
                self.cheer(self._on_floor(ball.at), loudly=True)
                self._balls.remove(ball)
                self._serve_at = self.t + _SERVING_SECONDS

    def draw(self) -> Iterator[Shape]:
        mouth = 1j * _GOAL_SHARE * self._half.imag
        size = (_GOAL_DEPTH + 2 * mouth) * self._along
        for team, side in zip(TEAMS, (-1, 1), strict=True):
            front, back = side * self._half.real, side * (self._half.real + _GOAL_DEPTH)
            middle = self._on_floor((front + back) / 2)
            yield box(middle, abs(size.real), abs(size.imag), team)
            yield icon(middle, 0.45, "fa:flag", "white", bright=True)
            for ends in (
                (back + mouth, back - mouth),
                *((front + y, back + y) for y in (mouth, -mouth)),
            ):
                yield line(self._on_floor(ends[0]), self._on_floor(ends[1]), 0.08, team, True)
        for ball in self._balls:
            yield disc(self._on_floor(ball.at), _RADIUS, "white", bright=True, owner=ball.owner)

    def _on_floor(self, at: complex) -> complex:
        return self._middle + at * self._along

    def _on_court(self, at: complex) -> complex:
        return (at - self._middle) / self._along

    def _serve(self) -> None:
        """For the teams in turn, in the half that is farther from their goal."""
        self._served, self._serve_at = TEAMS[self._served == TEAMS[0]], self.t + _SERVING_SECONDS
        far, uniform = (
            self._half.real * (1 if self._served == TEAMS[0] else -1),
            self.random.uniform,
        )
        places = [
            complex(far * uniform(0, 0.4), self._half.imag * uniform(-0.9, 0.9)) for _ in range(6)
        ]
        taken = [self._on_court(one.at) for one in self.players] + [b.at for b in self._balls]
        at = max(places, key=lambda at: min(abs(at - other) for other in taken))
        self._balls.append(ball := _Ball(at, self.players[0], self.t))
        self._pass(ball, None, self._served)

    def _push(self, ball: _Ball) -> None:
        way = cmath.rect(1, cmath.phase(ball.at - self._on_court(ball.owner.at)))
        speed = 1.5 * (ball.owner.velocity / self._along / way).real
        ball.velocity, ball.pusher = way * min(max(speed, _SOFTEST), _HARDEST), ball.owner
        self._pass(ball, None)

    def _block(self, ball: _Ball) -> None:
        for player in self.players:
            way = cmath.rect(1, cmath.phase(ball.at - self._on_court(player.at)))
            is_opponent = ball.pusher and ball.pusher.team != player.team
            is_hit = player.reaches(self._on_floor(ball.at)) and (ball.velocity / way).real < 0
            if is_opponent and is_hit and player.speed < _STANDING:
                ball.velocity, ball.pusher = way * abs(ball.velocity), player
                self._pass(ball, None)
                return

    def _pass(self, ball: _Ball, but: Contestant | None, team: Team | None = None) -> None:
        stop = self._on_floor(ball.at + ball.velocity / _FRICTION)
        busy = {but, *(other.owner for other in self._balls if other is not ball)}

        def claim(player: Contestant) -> tuple[bool, bool, float]:
            waited = min(self.t - self._had_at.setdefault(player, self.t), _LONGEST_WAIT)
            is_mate = bool(ball.pusher and ball.pusher.team == player.team)
            nearness = _WAITING * waited + _TEAMWORK * is_mate - abs(player.at - stop)
            return player not in busy, player.team == team, nearness + _BOOSTING * player.boost

        ball.owner, ball.since = max(self.players, key=claim), self.t
        self._had_at[ball.owner] = self.t

    def _roll(self, ball: _Ball, dt: float) -> Team | None:
        """Returns whose goal it has entered, if any."""
        at, velocity = ball.at + ball.velocity * dt, ball.velocity
        if abs(at.real) >= self._half.real and abs(at.imag) < _GOAL_SHARE * self._half.imag:
            return TEAMS[at.real > 0]
        if abs(at.real) >= self._half.real:
            velocity = -velocity.conjugate()
        if abs(at.imag) >= self._half.imag:
            velocity = velocity.conjugate()
        ball.at += velocity * dt
        ball.velocity = velocity * math.exp(-_FRICTION * dt) * (abs(velocity) > _STOPPED)
        return None
