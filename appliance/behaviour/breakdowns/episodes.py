"""The breakdowns of a stored game: as they were logged, or as the live detector would find them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.behaviour.breakdowns.classifier import Weights
from appliance.behaviour.breakdowns.detector import (
    PLAYER_KINDS,
    Assigned,
    BreakdownDetector,
    activity_code,
)
from appliance.behaviour.logged_roles import Episode
from appliance.behaviour.roles.ticks import resample
from appliance.model.clips import FROZEN, RUNNER, TAGGER, Clip
from native.arrays import Floats, Indices


def logged_breakdowns(clip: Clip) -> list[Episode]:
    episodes: list[Episode] = []
    lasting: dict[tuple[str, int | None], int] = {}
    for t, kind, cause, player, *_ in clip.events:
        if kind == "breakdown_began":
            lasting[cause, player] = len(episodes)
            who = None if player is None else str(player)
            episodes.append(Episode(cause, who, t, clip.events[-1].t))
        elif kind == "breakdown_ended" and (cause, player) in lasting:
            number = lasting.pop((cause, player))
            episodes[number] = episodes[number]._replace(end=t)
    return episodes


def logged_activities(clip: Clip) -> list[Episode]:
    changes = [event for event in clip.events if event.kind == "activity"]
    ends = [event.t for event in (*changes[1:], *clip.events[-1:])]
    return [Episode(one.cause, None, one.t, end) for one, end in zip(changes, ends, strict=False)]


def find_breakdowns(clip: Clip, weights: Weights) -> list[Episode]:
    """The breakdowns of a clip that has roles, in order of time."""
    assert clip.role is not None
    out_of_reach = np.bincount(clip.frame, (clip.role == TAGGER) | (clip.role == FROZEN))
    catch_times = clip.times[1:][np.diff(out_of_reach) > 0] if _has_catches(clip) else np.empty(0)
    playing = clip.take((clip.role == TAGGER) | (clip.role == RUNNER))
    if not len(playing.t) or playing.role is None:
        return []
    ticks, _, origins = resample(playing)
    assigned = Assigned(
        playing.role[origins] == TAGGER,
        np.diff(np.searchsorted(catch_times, ticks.times, side="right"), prepend=0) > 0,
        _activity_codes(clip, ticks.times),
    )
    detector = BreakdownDetector(len(clip.ids), weights)
    verdicts = [
        detector.advance(block, Assigned(assigned[0][rows], assigned[1][span], assigned[2][span]))
        for block, span, rows in ticks.blocks()
    ]
    _, kinds, is_astray = map(np.concatenate, zip(*verdicts, strict=True))
    episodes = [Episode("roles_ignored", None, *run) for _, *run in runs(ticks.times, is_astray)]
    tick = ticks.tick
    for rows in ticks.slot_rows():
        if kinds[rows].any():
            own, player = np.zeros(len(ticks.times), int), clip.ids[ticks.slot[rows[0]]]
            own[tick[rows]] = kinds[rows]
            found = runs(ticks.times, own)
            episodes += [Episode(PLAYER_KINDS[kind], player, *run) for kind, *run in found]
    return sorted(episodes, key=lambda episode: episode.start)


def _has_catches(clip: Clip) -> bool:
    """With one tagger and nobody frozen, the count rises only as a missing row comes back."""
    assert clip.role is not None
    most_taggers = np.bincount(clip.frame, clip.role == TAGGER).max()
    return bool((clip.role == FROZEN).any() or most_taggers > 1)


def _activity_codes(clip: Clip, times: Floats) -> Indices:
    activities = logged_activities(clip)
    codes = np.array([activity_code(None), *(activity_code(one.what) for one in activities)])
    return np.asarray(codes[np.searchsorted([one.start for one in activities], times, "right")])


def runs(times: Floats, values: NDArray[Any]) -> list[tuple[int, float, float]]:
    """Each stretch of one value other than 0."""
    edges = np.flatnonzero(np.diff(values.astype(int), prepend=0, append=0))
    at = times[np.minimum(edges, len(times) - 1)].tolist()
    stretches = zip(values[edges[:-1]].tolist(), at, at[1:], strict=False)
    return [run for run in stretches if run[0]]
