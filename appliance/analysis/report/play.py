"""What happened in a game: its tags, who was the tagger when, and how far each player ran."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from appliance.behaviour.episodes import (
    Episode,
    find_breakdowns,
    logged_activities,
    logged_breakdowns,
    runs,
)
from appliance.behaviour.roles.scoring import role_changes
from appliance.behaviour.roles.ticks import Indices
from appliance.clips import FROZEN, TAGGER, UNKNOWN, Clip
from native.roles_motion import FORGET_SECONDS

_HANDOVER_SECONDS = 0.5  # between one player's losing the role and another's gaining it
_STRIDE_SECONDS = 0.2  # over shorter steps, a tracker's noise would add to the distance run


class Tag(NamedTuple):
    t: float
    tagged: str
    tagger: str


class Player(NamedTuple):
    id: str
    seconds: float
    seconds_as_tagger: float
    tags_made: int
    times_tagged: int
    metres: float | None  # None without tracks


class Play(NamedTuple):
    name: str
    start: float
    end: float
    players: list[Player]
    tags: list[Tag]
    spells: list[Episode]  # each is "present", "tagger" or "frozen"
    breakdowns: list[Episode]
    activities: list[Episode]


def play_of(clip: Clip, has_assigned_roles: bool) -> Play:
    """A log's own events are believed before anything worked out from its tracks."""
    spells = _tracked_spells(clip) if len(clip.t) else _logged_spells(clip)
    logged = [Tag(e.t, str(e.player), str(e.other)) for e in clip.events if e.kind == "tag"]
    tags = logged if clip.events else _tracked_tags(clip)
    breakdowns = logged_breakdowns(clip)
    if not breakdowns and has_assigned_roles and len(clip.t):
        breakdowns = find_breakdowns(clip)
    seconds: dict[tuple[str, str | None], float] = defaultdict(float)
    for what, player, start, end in spells:
        seconds[what, player] += end - start
    made, taken = Counter(tag.tagger for tag in tags), Counter(tag.tagged for tag in tags)
    metres = {n: _metres(clip, rows) for n, rows in zip(clip.ids, clip.player_rows, strict=True)}
    players = [
        Player(n, seconds["present", n], seconds["tagger", n], made[n], taken[n], metres.get(n))
        for n in clip.ids or dict.fromkeys(str(spell.player) for spell in spells)
    ]
    times = [*clip.t[:1], *clip.t[-1:], *(event.t for event in clip.events)]
    activities = logged_activities(clip)
    return Play(clip.name, min(times), max(times), players, tags, spells, breakdowns, activities)


def _tracked_tags(clip: Clip) -> list[Tag]:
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
            tags.append(Tag(float(clip.t[row]), tagged, tagger))
    return tags


def _tracked_spells(clip: Clip) -> list[Episode]:
    spells, names = [], {TAGGER: "tagger", FROZEN: "frozen"}
    for player, rows in zip(clip.ids, clip.player_rows, strict=True):
        for stay in np.split(rows, np.flatnonzero(np.diff(clip.t[rows]) > FORGET_SECONDS) + 1):
            spells.append(Episode("present", player, *clip.t[stay[[0, -1]]].tolist()))
            if clip.role is not None:
                known = stay[clip.role[stay] != UNKNOWN]
                held = runs(clip.t[known], clip.role[known])
                spells += [Episode(names[role], player, start, end) for role, start, end in held]
    return spells


def _logged_spells(clip: Clip) -> list[Episode]:
    spells: list[Episode] = []
    since: dict[tuple[str, int | None], float] = {}

    def end(what: str, player: int | None, t: float) -> None:
        if (what, player) in since:
            spells.append(Episode(what, str(player), since.pop((what, player)), t))

    for t, kind, _, player, other, _ in clip.events:
        if kind == "joined":
            since.setdefault(("present", player), t)
        elif kind in ("tag", "tagger_chosen"):
            end("tagger", other, t)
            since.setdefault(("tagger", player), t)
        if kind in ("left", "tagger_released"):
            end("tagger", player, t)
        if kind == "left":
            end("present", player, t)
    for what, player in list(since):
        end(what, player, clip.events[-1].t)
    return sorted(spells, key=lambda spell: int(spell.player or 0))


def _metres(clip: Clip, rows: Indices) -> float:
    strides = np.floor((clip.t[rows] - clip.t[rows[0]]) / _STRIDE_SECONDS + 1e-6)
    rows = np.append(rows[np.diff(strides, prepend=-1) > 0], rows[-1])
    lengths = np.hypot(*np.diff(clip.xy[rows], axis=0).T)
    return float(lengths[np.diff(clip.t[rows]) <= FORGET_SECONDS].sum())
