"""Tracks in which the ids of close players were exchanged on purpose."""

from dataclasses import replace

import numpy as np


def with_swaps(clip, count, seed):
    """At random moments of nearest approach within 0.7 m, over a second apart. Also their times."""
    rng, meetings = np.random.default_rng(seed), []
    places = np.full((len(clip.times), len(clip.ids)), np.nan, complex)
    places[clip.frame, clip.player] = clip.xy @ [1, 1j]
    gaps = np.abs(places[:, :, None] - places[:, None, :])
    is_nearest = (gaps[1:-1] < 0.7) & (gaps[1:-1] < gaps[:-2]) & (gaps[1:-1] < gaps[2:])
    for frame, one, other in rng.permutation(np.argwhere(is_nearest)):
        t = clip.times[frame + 1]
        if len(meetings) < count and all(abs(t - when) > 1 for when, *_ in meetings):
            meetings.append((t, one, other))
    assert len(meetings) == count
    player = clip.player.copy()
    for t, one, other in sorted(meetings, reverse=True):
        rows = (clip.t >= t) & np.isin(player, (one, other))
        player[rows] = one + other - player[rows]
    swapped = replace(clip, player=player).take(np.lexsort((player, clip.t)))
    return swapped, sorted(t for t, *_ in meetings)
