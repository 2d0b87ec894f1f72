"""What happened in a game: its tags, who was the tagger when, and how far each player ran."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from appliance.behaviour.breakdowns.episodes import (
    find_breakdowns,
    logged_activities,
    logged_breakdowns,
    runs,
)
from appliance.behaviour.logged_roles import (
    Episode,
    is_within,
    logged_spells,
    only_tag,
    other_games,
    stoppages,
)
from appliance.behaviour.roles.scoring import role_changes
from appliance.model.clips import FROZEN, RUNNER, TAGGER, UNKNOWN, Clip
from appliance.storage.models.breakdown import load_breakdown_weights
from native.arrays import Flags
from native.roles.motion import FORGET_SECONDS

_HANDOVER_SECONDS = 0.5  # between one player's losing the role and another's gaining it
_REACH, _MEETING_SECONDS = 1.5, 2.0  # an inferred tag needs a meeting so close, so lately
_STRIDE_SECONDS = 0.2  # over shorter steps, a tracker's noise would add to the distance run


class LoggedTag(NamedTuple):
    t: float
    tagged: str
    tagger: str
    passes_role: bool = True  # which one that freezes does not


class PlayerSummary(NamedTuple):
    id: str
    seconds: float
    seconds_as_tagger: float
    tags_made: int
    times_tagged: int
    metres: float | None  # None without tracks


class GameSummary(NamedTuple):
    name: str
    start: float
    end: float
    players: list[PlayerSummary]
    tags: list[LoggedTag]
    spells: list[Episode]  # each is "present", "tagger" or "frozen"
    breakdowns: list[Episode]
    activities: list[Episode]
    stoppages: list[Episode]  # no spell or figure includes these
    other_games: list[Episode]  # their rounds, which have no taggers

    @property
    def tag_seconds(self) -> float:
        return self.seconds - sum(one.end - one.start for one in self.other_games)

    @property
    def seconds(self) -> float:
        return self.end - self.start - sum(one.end - one.start for one in self.stoppages)


def summarise_game(clip: Clip, has_assigned_roles: bool, is_sure: bool = True) -> GameSummary:
    """A log's own events are believed before anything worked out from its tracks.

    Unless the role model `is_sure` of this play, no breakdown is worked out.
    """
    times = [*clip.t[:1], *clip.t[-1:], *(event.t for event in clip.events)]
    start, end, stopped = min(times), max(times), stoppages(clip.events)
    is_stopped = is_within(clip.t, stopped)
    whole = _tracked_spells(clip, is_stopped) if len(clip.t) else logged_spells(clip.events, end)
    spells = [part for spell in whole for part in _in_play(spell, stopped)]
    logged = [
        LoggedTag(t, str(player), str(other), cause != "frozen")
        for t, kind, cause, player, other, _ in clip.events
        if kind == "tag"
    ]
    tags = logged if clip.events else _tracked_tags(clip, has_assigned_roles)
    breakdowns, activities = logged_breakdowns(clip), logged_activities(clip)
    was_watched = breakdowns or activities
    if not was_watched and has_assigned_roles and is_sure and len(only_tag(clip).t):
        breakdowns = find_breakdowns(clip, load_breakdown_weights())
    seconds: dict[tuple[str, str | None], float] = defaultdict(float)
    for spell in spells:
        seconds[spell.what, spell.player] += spell.end - spell.start
    made, taken = Counter(tag.tagger for tag in tags), Counter(tag.tagged for tag in tags)
    metres = dict(zip(clip.ids, _metres(clip, is_stopped), strict=True))
    players = [
        PlayerSummary(
            n, seconds["present", n], seconds["tagger", n], made[n], taken[n], metres.get(n)
        )
        for n in clip.ids or dict.fromkeys(str(spell.player) for spell in whole)
    ]
    stopped = [one._replace(end=min(one.end, end)) for one in stopped if one.start < end]
    others = [
        part
        for one in other_games(clip.events)
        for part in _in_play(one._replace(end=min(one.end, end)), stopped)
    ]
    return GameSummary(
        clip.name, start, end, players, tags, spells, breakdowns, activities, stopped, others
    )


def _in_play(spell: Episode, stopped: list[Episode]) -> Iterator[Episode]:
    start, number = spell.start, bisect_right(stopped, spell.start, key=lambda one: one.end)
    while number < len(stopped) and stopped[number].start < spell.end:
        if start < stopped[number].start:
            yield spell._replace(start=start, end=stopped[number].start)
        start, number = stopped[number].end, number + 1
    if start <= spell.end:
        yield spell._replace(start=start)


def _tracked_tags(clip: Clip, is_assigned: bool) -> list[LoggedTag]:
    """As in the paper, a tag is a change of roles between two players who are both there."""
    if clip.role is None:
        return []
    began, ceased = role_changes(clip)
    firsts = np.searchsorted(clip.t[ceased], clip.t[began] - _HANDOVER_SECONDS)
    ends = np.searchsorted(clip.t[ceased], clip.t[began] + _HANDOVER_SECONDS, "right")
    tags = []
    for row, first, end in zip(began, firsts, ends, strict=True):
        rows = ceased[first:end][clip.player[ceased[first:end]] != clip.player[row]]
        if len(rows):
            gaps = np.hypot(*(clip.xy[rows] - clip.xy[row]).T)
            former = rows[np.lexsort((gaps, np.abs(clip.t[rows] - clip.t[row])))[0]]
            tagged, tagger = clip.ids[clip.player[row]], clip.ids[clip.player[former]]
            if is_assigned or _have_met(clip, row, former):
                tags.append(LoggedTag(float(clip.t[row]), tagged, tagger))
    return tags


def _have_met(clip: Clip, row: int, other: int) -> bool:
    """Whether two rows' players have just been in reach. If not, the model changed its mind."""
    times = clip.t[row] - np.linspace(0, _MEETING_SECONDS, 40)
    paths = []
    for own in (clip.player_rows[clip.player[one]] for one in (row, other)):
        first, end = np.searchsorted(own, np.searchsorted(clip.t, [times[-1], times[0]]))
        near = own[max(first - 1, 0) : end + 1]
        paths.append(np.interp(times, clip.t[near], clip.xy[near] @ [1, 1j]))
    return bool(np.abs(paths[0] - paths[1]).min() < _REACH)


def _tracked_spells(clip: Clip, is_stopped: Flags) -> list[Episode]:
    spells, names = [], {TAGGER: "tagger", FROZEN: "frozen"}
    for player, rows in zip(clip.ids, clip.player_rows, strict=True):
        for stay in np.split(rows, np.flatnonzero(np.diff(clip.t[rows]) > FORGET_SECONDS) + 1):
            spells.append(Episode("present", player, *clip.t[stay[[0, -1]]].tolist()))
            if clip.role is not None:
                known = stay[(clip.role[stay] != UNKNOWN) | is_stopped[stay]]
                held = runs(clip.t[known], np.maximum(clip.role[known], RUNNER))
                spells += [Episode(names[role], player, start, end) for role, start, end in held]
    return spells


def _metres(clip: Clip, is_stopped: Flags) -> Iterator[float]:
    for rows in clip.player_rows:
        strides = np.floor((clip.t[rows] - clip.t[rows[0]]) / _STRIDE_SECONDS + 1e-6)
        rows = np.append(rows[np.diff(strides, prepend=-1) > 0], rows[-1])
        lengths = np.hypot(*np.diff(clip.xy[rows], axis=0).T)
        is_run = (np.diff(clip.t[rows]) <= FORGET_SECONDS) & ~is_stopped[rows[:-1]]
        yield float(lengths[is_run].sum())
