"""The rounds of any game: the countdown, the end of a round and the break after it."""

import math
from typing import Literal

from appliance.game.protocol import Game
from appliance.model.events import Event

_GATHERING_SECONDS = 1.0  # so that roles are drawn from all who come in together


def equal_parts(seconds: float, usual: float, gap: float, multiple: int = 1) -> int:
    """Into how many parts of about the usual length a time divides, with a gap between them."""
    return multiple * max(round((seconds + gap) / (usual + gap) / multiple), 1)


class Rounds:
    def __init__(self, game: Game, mode: str, countdown: float) -> None:
        self._game, self._mode, self._countdown = game, mode, countdown
        self._times = game.reset(mode)
        self.phase: Literal["idle", "countdown", "playing", "round_over"] = "idle"
        self._until = self._draw_at = self._held_at = -math.inf
        self._played, self._is_round_on = 0.0, False
        self.chosen_length: float | None = None  # by staff, for a round that has an end
        self.available: float | None = None  # seconds from now, into which whole rounds must fit

    @property
    def lead_in(self) -> float:
        """Seconds from the end of a break to play."""
        return self._times.explaining + self._countdown

    @property
    def gap(self) -> float:
        """Seconds between two rounds."""
        return self._times.rest + self.lead_in

    @property
    def round_left(self) -> float | None:
        length = self._length
        is_on = self._played or self.phase == "playing"
        return max(length - self._played, 0.0) if length is not None and is_on else None

    @property
    def _length(self) -> float | None:
        usual = self._times.play and (self.chosen_length or self._times.play)
        if self.available is None:
            return usual or None
        seconds, gap = self.available + self._played, self.gap
        parts = equal_parts(seconds, usual, gap) if usual else 1
        return seconds if parts == 1 else (seconds + gap) / parts - gap

    def seconds_left(self, t: float) -> float | None:
        is_waiting = self.phase in ("countdown", "round_over")
        return max(self._until - t, 0.0) if is_waiting else self.round_left

    def hold(self, t: float, dt: float) -> None:
        """Replaces `step` during a pause, so that play goes on after a whole countdown."""
        if self.phase == "playing":
            self._held_at = t
        if self.phase in ("countdown", "playing"):
            self._count_down(t)
        else:
            self._until += dt

    def step(self, t: float, dt: float, players: int) -> list[Event]:
        if self.phase == "round_over" and t < self._until:
            return []
        if self.phase in ("idle", "round_over") and players >= 2:
            self._count_down(t + self._times.explaining)
            self._played, self._draw_at = 0.0, t + _GATHERING_SECONDS
        events = self._game.cast(t, players if t >= self._draw_at else 0)
        if players < 2 and not self._game.is_cast:
            events += self._end_round(t, "too_few_players")
            self.phase = "idle"
        elif self.phase == "playing":
            events += self._play(t, dt)
        elif t >= self._until and self._game.is_cast:
            self.phase = "playing"
            self._game.start(t)
            resumed = Event(t, "round_resumed", "countdown", since=self._held_at)
            events.append(resumed if self._is_round_on else Event(t, "round_started", "countdown"))
            self._is_round_on = True
        return events

    def stop(self, t: float, cause: str, rest: float = 0.0) -> list[Event]:
        """Ends the round for the host's own reasons."""
        self.phase, self._until = "round_over" if rest else "idle", t + rest
        return self._end_round(t, cause)

    def _count_down(self, t: float) -> None:
        self.phase, self._until = "countdown", t + self._countdown

    def _play(self, t: float, dt: float) -> list[Event]:
        self._played += dt
        events, ending = self._game.play(t, dt)
        if self.round_left == 0:
            ending = "time_up"
        if ending:
            events += self._end_round(t, ending)
            self.phase, self._until = "round_over", t + self._times.rest
        return events

    def _end_round(self, t: float, cause: str) -> list[Event]:
        was_on, self._is_round_on, self._played = self._is_round_on, False, 0.0
        self._game.reset(self._mode)
        return [Event(t, "round_ended", cause)] if was_on else []
