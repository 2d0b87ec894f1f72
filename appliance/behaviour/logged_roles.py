"""What a game log's events say that its tracks do not: when play was on, and who was frozen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from appliance.model.clips import FROZEN, RUNNER, UNKNOWN, Clip
from appliance.model.events import Event
from appliance.model.modes import TAG_MODES
from native.arrays import Flags, Floats

_AWAY_SECONDS = 10.0  # whoever is back by then is still frozen
_ROUND_EDGES = ("round_started", "round_ended")


class Episode(NamedTuple):
    what: str  # a kind of breakdown, an activity, a role, "present", "stopped" or "other_game"
    player: str | None
    start: float
    end: float


def stoppages(events: Sequence[Event]) -> list[Episode]:
    """Pauses, countdowns and the time between rounds. A log without rounds is all one round."""
    rounds = (event.kind for event in events if event.kind in _ROUND_EDGES)
    is_round_on, is_paused = next(rounds, None) != "round_started", False
    stopped: list[Episode] = []
    was_playing = True
    for t, kind, *_, since in events:
        if kind in ("paused", "resumed"):
            is_paused = kind == "paused"
        elif kind in _ROUND_EDGES:
            is_round_on = kind == "round_started"
        elif kind == "mode" and t > events[0].t:  # staff cut the round short
            is_round_on = False
        elif kind == "round_resumed" and since is not None and was_playing:
            start = max(since, events[0].t)  # the pause may lie before a log that was resumed
            while stopped and stopped[-1].end > start:
                stopped.pop()
            stopped.append(Episode("stopped", None, start, t))
        is_playing = is_round_on and not is_paused
        if was_playing and not is_playing:
            stopped.append(Episode("stopped", None, t, np.inf))
        elif is_playing and not was_playing:
            stopped[-1] = stopped[-1]._replace(end=t)
        was_playing = is_playing
    return stopped


def other_games(events: Sequence[Event]) -> list[Episode]:
    """When a game without taggers was played."""
    modes = [event for event in events if event.kind == "mode"]
    ends = [*(event.t for event in modes[1:]), np.inf]
    return [
        Episode("other_game", None, event.t, end)
        for event, end in zip(modes, ends, strict=False)
        if event.cause not in TAG_MODES
    ]


def only_tag(clip: Clip) -> Clip:
    """Without the rows of games that have no taggers."""
    others = other_games(clip.events)
    return clip.take(~is_within(clip.t, others)) if others else clip


def is_within(times: Floats, episodes: Sequence[Episode]) -> Flags:
    """Marks the times within any of these episodes, which are in order. Ends are outside."""
    edges = [edge for one in episodes for edge in (one.start, one.end)]
    return np.asarray(np.searchsorted(edges, times, "right") % 2 == 1)


def with_logged_roles(clip: Clip) -> Clip:
    """The clip with frozen players marked, and with no role outside play with taggers."""
    if clip.role is None or not clip.events:
        return clip
    role, frozen = clip.role.copy(), defaultdict(list)
    for spell in logged_spells(clip.events, np.inf):
        if spell.what == "frozen":
            frozen[spell.player].append(spell)
    for player, rows in zip(clip.ids, clip.player_rows, strict=True):
        role[rows[is_within(clip.t[rows], frozen[player]) & (role[rows] == RUNNER)]] = FROZEN
    role[is_within(clip.t, stoppages(clip.events))] = UNKNOWN
    role[is_within(clip.t, other_games(clip.events))] = UNKNOWN
    return replace(clip, role=role)


def logged_spells(events: Sequence[Event], end: float) -> list[Episode]:
    """When each player was present, the tagger, and frozen."""
    has_roles = any(event.kind == "role_changed" for event in events)
    players = _Players() if has_roles else _ReplayedPlayers()
    for event in events:
        players.follow(event)
    for player in list(players.joined_at):
        players.leave(player, end)
    return sorted(players.spells, key=lambda spell: int(spell.player or 0))


class _Players:
    def __init__(self) -> None:
        self.spells: list[Episode] = []
        self.joined_at: dict[int | None, float] = {}
        self._roles: dict[int | None, tuple[str, float]] = {}  # other than runner, and since when

    def follow(self, event: Event) -> None:
        if event.kind == "joined":
            self.joined_at.setdefault(event.player, event.t)
        elif event.kind == "left":
            self.leave(event.player, event.t)
        elif event.kind == "role_changed":
            self._become(event.player, event.cause, event.t)

    def leave(self, player: int | None, t: float) -> None:
        self._become(player, "runner", t)
        if player in self.joined_at:
            self.spells.append(Episode("present", str(player), self.joined_at.pop(player), t))

    def _become(self, player: int | None, role: str, t: float) -> None:
        former, since = self._roles.pop(player, ("runner", t))
        if former != "runner":
            self.spells.append(Episode(former, str(player), since, t))
        if role != "runner" and player in self.joined_at:
            self._roles[player] = role, t


class _ReplayedPlayers(_Players):
    """Logs of 0.3.0 and before lack `role_changed`, so their roles follow from the rules."""

    def __init__(self) -> None:
        super().__init__()
        self._left_frozen_at: dict[int | None, float] = {}

    def follow(self, event: Event) -> None:
        t, kind, cause, player, other, since = event
        if kind == "joined":
            self.joined_at.setdefault(player, t)
            if t - self._left_frozen_at.pop(player, -np.inf) < _AWAY_SECONDS:
                self._become(player, "frozen", t)
        elif kind == "left":
            if self._roles.get(player, ("runner", t))[0] == "frozen":
                self._left_frozen_at[player] = t
            self.leave(player, t)
        elif kind == "tag" and cause == "frozen":
            self._become(player, "frozen", t)
        elif kind in ("tag", "tagger_chosen"):
            self._become(other, "runner", t)
            self._become(player, "tagger", t)
        elif kind in ("thawed", "tagger_released"):
            self._become(player, "runner", t)
        elif kind == "identities_swapped":
            self._swap(player, other, t, t if since is None else since)
        elif kind in ("round_ended", "mode"):
            self._left_frozen_at.clear()
            for one in list(self._roles):
                self._become(one, "runner", t)

    def _swap(self, one: int | None, other: int | None, t: float, confused_at: float) -> None:
        """Roles stay with the bodies, unless the tagger's is older than the confusion."""
        held = [self._roles.get(player, ("runner", t)) for player in (one, other)]
        if not any(role == "tagger" and since < confused_at for role, since in held):
            self._become(one, held[1][0], t)
            self._become(other, held[0][0], t)
