"""From stored tracks to plays: whose activity is meant, and who sits where in the fixed order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from appliance.behaviour.activity.play import LONGEST_PERIOD, Labels, Play, class_names
from appliance.behaviour.units import require_known_units
from appliance.model.clips import TAGGER, Clip
from appliance.model.errors import UserError
from native.activity.motion import MOST_PLAYERS, SIGHTING
from native.arrays import Flags, Indices

_SEAT_KEPT_SECONDS = 1.0  # after its owner was last seen
_NO_LABEL = ("", "na", "n/a", "#n/a", "nan")


def play_of(clip: Clip, teams: Sequence[str] = ()) -> Play:
    """A play to learn from. Its group is among `teams`, or else the first that has labels."""
    return _play(clip, _candidates(clip, teams)[0])


def plays_of(clips: Sequence[Clip], teams: Sequence[str], source: str) -> list[Play]:
    """Plays to learn from, once their units are beyond doubt."""
    plays = [play_of(clip, teams) for clip in clips]
    check_seconds(plays)
    require_known_units(clips, source)
    return plays


def unlabelled_play_of(clip: Clip, teams: Sequence[str], learnt_teams: Sequence[str]) -> Play:
    """A play to label. Without `teams`, the group is the one that the model learnt from."""
    known = [] if teams else _among(clip, learnt_teams)
    team, *others = known if len(known) == 1 else _candidates(clip, teams)
    if others and not teams:
        raise UserError(
            f"{named(clip.name)} has the teams {team!r} and {others[0]!r}. "
            "Say whose activity to label, with --team."
        )
    return _play(replace(clip, activity=None), team)


def check_seconds(plays: Sequence[Play]) -> None:
    steps = np.concatenate([np.diff(play.times) for play in plays])
    if len(steps) and (step := np.median(steps)) > LONGEST_PERIOD:
        raise UserError(
            f"The tracks' instants are {step:g} s apart, and the limit is {LONGEST_PERIOD:g} s. "
            "Give t in seconds. `tagfloor import --fps` converts it."
        )


def _play(clip: Clip, team: str) -> Play:
    """Instants at which none of the group was seen are left out."""
    is_seen = np.logical_or.reduceat(_members(clip, team), clip.starts[:-1])
    clip = clip if is_seen.all() else clip.take(is_seen[clip.frame])
    if (most := np.diff(clip.starts).max()) > MOST_PLAYERS:
        raise UserError(
            f"{named(clip.name)} has {most} players at once, and the limit is {MOST_PLAYERS}. "
            "If it holds several clips, tell them apart by a session column."
        )
    members = _members(clip, team)
    group = clip if members.all() else clip.take(members)
    size, seats = _usual_size(group), np.full(len(clip.t), -1)
    seats[members] = _seats(group, size)
    is_tagger = np.zeros(len(clip.t), bool) if clip.role is None else clip.role == TAGGER
    order = np.lexsort((is_tagger, ~members, *clip.xy.T[::-1], clip.frame))
    sightings = np.zeros(len(clip.t), SIGHTING)
    sightings["x"], sightings["y"] = clip.xy[order].T
    sightings["rival"], sightings["tagger"] = ~members[order], is_tagger[order]
    labels = _labels(group)
    columns = clip.times, labels, clip.starts, sightings, seats[order]
    return Play(clip.name, team, size, *columns, clip.source == "simulation")


def named(session: str) -> str:
    return f"Session {session!r}" if session else "The file"


def _members(clip: Clip, team: str) -> Flags:
    return np.ones(len(clip.t), bool) if clip.team is None else np.asarray(clip.team == team)


def _among(clip: Clip, teams: Sequence[str]) -> list[str]:
    present = {} if clip.team is None else {team.casefold(): team for team in set(clip.team)}
    return [present[team.casefold()] for team in teams if team.casefold() in present]


def _candidates(clip: Clip, teams: Sequence[str]) -> list[str]:
    if clip.team is None:
        if teams:
            raise UserError("The tracks have no team column. Add one, or leave out --team.")
        return [""]
    sizes = Counter(clip.team.tolist())
    if teams:
        if found := _among(clip, teams):
            return found
        raise UserError(
            f"{named(clip.name)} has no team {' or '.join(map(repr, teams))}. "
            f"Give --team one of: {', '.join(map(repr, sorted(sizes)[:10]))}."
        )
    labelled = set() if clip.activity is None else set(clip.team[is_filled(clip.activity)])
    choices = sorted(labelled or sizes, key=lambda team: (not team, team))
    # A ball or a referee may have a "team" of its own.
    return [team for team in choices if 2 * sizes[team] > max(map(sizes.__getitem__, choices))]


def is_filled(activities: Labels) -> Flags:
    return ~np.isin(activities, [one for one in set(activities) if one.casefold() in _NO_LABEL])


def _labels(group: Clip) -> Labels:
    """One row of an instant is enough to label it."""
    labels = np.full(len(group.times), "", object)
    if group.activity is not None:
        filled = is_filled(group.activity)
        labels[group.frame[filled]] = group.activity[filled]
        if len(odd := np.flatnonzero(filled & (labels[group.frame] != group.activity))):
            raise UserError(
                f"{named(group.name)} has both {group.activity[odd[0]]!r} and "
                f"{labels[group.frame[odd[0]]]!r} at t = {group.t[odd[0]]}. Give the group one "
                "activity at a time, or tell two groups apart by a team column."
            )
    return labels


def _usual_size(group: Clip) -> int:
    """The group's size, counted by instant, and by second for players whose times differ."""
    seconds = (group.t - group.t[0]).astype(np.int64)
    seen = np.unique(seconds * len(group.ids) + group.player) // len(group.ids)
    by_second = np.quantile(np.unique(seen, return_counts=True)[1], 0.5, method="lower")
    by_instant = np.quantile(np.diff(group.starts), 0.9, method="lower")
    return int(min(max(by_second, by_instant), MOST_PLAYERS))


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


def renamed(plays: Sequence[Play], names: Mapping[str, str]) -> list[Play]:
    """A class renamed to "" is dropped: its instants stay, as the past of those that follow."""
    known = class_names(plays)
    spelt = {name.casefold(): name for name in known}
    if unknown := [name for name in names if name.casefold() not in spelt]:
        raise UserError(
            f"No instant has the activity {unknown[0]!r}. "
            f"Choose among: {', '.join(known[:50]) or 'none, since nothing is labelled'}."
        )
    new = {spelt[old.casefold()]: name for old, name in names.items()}
    return [
        replace(play, labels=np.array([new.get(one, one) for one in play.labels], object))
        for play in plays
    ]
