"""From stored tracks to plays: whose activity is meant, and who sits where in the fixed order."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from appliance.behaviour.activity.play import Indices, Labels, Play
from appliance.clips import TAGGER, Clip
from appliance.errors import UserError
from native.group_motion import MOST_PLAYERS, SIGHTING

_SEAT_KEPT_SECONDS = 1.0  # after its owner was last seen


def play_of(clip: Clip, teams: Sequence[str] = (), usual_teams: Sequence[str] = ()) -> Play:
    """The group is the first of `teams`, or else of `usual_teams`, that the clip has.

    Instants at which none of the group was seen are left out.
    """
    team = _team(clip, teams, usual_teams)
    clip = clip.take(np.isin(clip.frame, clip.frame[_members(clip, team)]))
    if (most := np.diff(clip.starts).max()) > MOST_PLAYERS:
        raise UserError(
            f"{named(clip.name)} has {most} players at once, and the limit is {MOST_PLAYERS}. "
            "If it holds several clips, tell them apart by a session column."
        )
    members = _members(clip, team)
    group = clip.take(members)
    sightings = np.zeros(len(clip.t), SIGHTING)
    sightings["x"], sightings["y"], sightings["rival"] = *clip.xy.T, ~members
    if clip.role is not None:
        sightings["tagger"] = clip.role == TAGGER
    size, seats = _usual_size(group), np.full(len(clip.t), -1)
    seats[members] = _seats(group, size)
    order = np.lexsort((sightings["tagger"], ~members, *clip.xy.T[::-1], clip.frame))
    return Play(
        clip.name,
        team,
        size,
        clip.times,
        _labels(group),
        clip.starts,
        sightings[order],
        seats[order],
    )


def named(session: str) -> str:
    return f"Session {session!r}" if session else "The file"


def _members(clip: Clip, team: str) -> NDArray[np.bool_]:
    return np.ones(len(clip.t), bool) if clip.team is None else np.asarray(clip.team == team)


def _team(clip: Clip, teams: Sequence[str], usual_teams: Sequence[str]) -> str:
    if clip.team is None:
        if teams:
            raise UserError("The tracks have no team column. Add one, or leave out --team.")
        return ""
    present = sorted(set(clip.team.tolist()))
    for wanted in teams or usual_teams:
        for team in present:
            if team.casefold() == wanted.casefold():
                return str(team)
    labelled = present if clip.activity is None else clip.team[clip.activity != ""].tolist()
    choices = sorted(set(labelled) or present)
    if teams or (usual_teams and len(choices) > 1):
        raise UserError(
            f"{named(clip.name)} has no team {' or '.join(map(repr, teams or usual_teams))}. "
            f"Name the one to label with --team: {', '.join(map(repr, present[:10]))}."
        )
    # A ball or a referee may have a "team" of its own.
    sizes = {team: np.count_nonzero(clip.team == team) for team in choices}
    sides = [team for team in choices if 2 * sizes[team] >= max(sizes.values())]
    return str(min(sides, key=lambda team: (not team, team)))


def _labels(group: Clip) -> Labels:
    """One row of an instant is enough to label it."""
    labels = np.full(len(group.times), "", object)
    if group.activity is not None:
        filled = group.activity != ""
        labels[group.frame[filled]] = group.activity[filled]
        if len(odd := np.flatnonzero(filled & (labels[group.frame] != group.activity))):
            raise UserError(
                f"{named(group.name)} has both {group.activity[odd[0]]!r} and "
                f"{labels[group.frame[odd[0]]]!r} at t = {group.t[odd[0]]}. Give the group one "
                "activity at a time, or tell two groups apart by a team column."
            )
    return labels


def _usual_size(group: Clip) -> int:
    """Counted by instant, and by second for players whose times differ."""
    seconds = (group.t - group.t[0]).astype(np.int64)
    seen = np.unique(seconds * len(group.ids) + group.player) // len(group.ids)
    by_second = np.quantile(np.unique(seen, return_counts=True)[1], 0.5, method="lower")
    return int(max(by_second, np.quantile(np.diff(group.starts), 0.9, method="lower")))


def _seats(group: Clip, size: int) -> Indices:
    """The first players sit in order of id, and a later one takes a seat that has been left."""
    players, first_rows = np.unique(group.player, return_index=True)
    if len(players) == size:
        return np.searchsorted(players, group.player)
    owners = np.sort(players[np.argsort(first_rows)[:size]]).tolist()
    used_at, seats = [float(group.t[0])] * size, []
    for t, rows in zip(group.times.tolist(), pairwise(group.starts.tolist()), strict=True):
        present = group.player[slice(*rows)].tolist()
        for player in sorted(present, key=lambda player: player not in owners):
            oldest = used_at.index(min(used_at))
            if player not in owners and t - used_at[oldest] >= _SEAT_KEPT_SECONDS:
                owners[oldest] = player
            if player in owners:
                used_at[owners.index(player)] = t
        seats += [owners.index(player) if player in owners else -1 for player in present]
    return np.array(seats)
