"""From clips to the finished page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from appliance.analysis.page import Facts, Page, Text
from appliance.analysis.report.evaluation import RoleEvaluation
from appliance.analysis.report.evaluation_section import add_evaluation
from appliance.analysis.report.movement import Movement
from appliance.analysis.report.movement_section import add_movement
from appliance.analysis.report.numbers import (
    Tables,
    evaluation_tables,
    movement_tables,
    play_tables,
)
from appliance.analysis.report.play import GameSummary, summarise_game
from appliance.analysis.report.play_section import add_players, add_timelines
from appliance.analysis.text import DASH, REPLAYED, SIMULATED, clock, percent
from appliance.behaviour.logged_roles import other_games
from appliance.behaviour.roles.offline import Method, Recognised, recognise
from appliance.behaviour.roles.paper import Bounds
from appliance.behaviour.roles.preparing import Prepared
from appliance.behaviour.roles.ticks import resample
from appliance.model.clips import TAGGER, UNKNOWN, Clip
from native.arrays import Flags

_SURE, _LEAST_SURE = (
    0.8,
    0.4,
)  # a probability, and the share of a session's frames that must reach it


class Study:
    """Gathers the figures of many clips for one page, without keeping their tracks."""

    def __init__(self) -> None:
        self._plays: list[GameSummary] = []
        self._movement, self._evaluation = Movement(), RoleEvaluation()
        self._fields: Counter[Bounds] = Counter()
        self._caveats: Counter[str] = Counter()
        self._watched = 0  # sessions in which breakdowns were looked for

    def add(self, prepared: Prepared) -> None:
        clip, bounds, is_field_known = prepared
        self._caveats[SIMULATED] += clip.source == "simulation"
        self._caveats[REPLAYED] += clip.source == "recording"
        self._caveats[_OTHER_GAMES] += bool(other_games(clip.events))
        if not len(clip.t):
            self._caveats[_UNTRACKED] += 1
            self._plays.append(summarise_game(clip, True))
            self._watched += 1
            return
        resampled = resample(clip)
        is_assigned = clip.role is not None and bool(clip.events or (clip.role == TAGGER).any())
        found = (
            recognise(resampled, Method(taggers=None, smooth=True), bounds)
            if not (is_assigned and clip.events)
            else None
        )
        sure = None if found is None else sure_frames(clip, found)
        is_unsure = sure is not None and sure.mean() < _LEAST_SURE
        self._caveats[_UNSURE] += bool(is_unsure)
        if not is_assigned:
            assert found is not None and sure is not None
            role = np.where(sure[clip.frame] & (not is_unsure), found.is_tagger, UNKNOWN)
            clip = replace(clip, role=role.astype(np.int8))
        assert clip.role is not None
        self._caveats[_RECOGNISED] += not is_assigned
        self._caveats[_NO_FIELD] += not is_field_known
        self._fields[bounds] += len(clip.t)
        self._plays.append(play := summarise_game(clip, is_assigned, not is_unsure))
        self._watched += bool(is_assigned and not is_unsure)
        self._movement.add(resampled.ticks, clip.role[resampled.origins], bounds)
        if is_assigned and (clip.role == TAGGER).any():
            index = {name: number for number, name in enumerate(clip.ids)}
            tags = [
                (t, index[a], index[b])
                for t, a, b, passes_role in play.tags
                if passes_role and a in index and b in index
            ]
            self._evaluation.add(clip, resampled, bounds, tags)

    def page(self, sources: Sequence[str], is_cleaned: bool) -> Page:
        page = Page("Tag report", f"From {', '.join(sources)}")
        overview = page.section("Overview")
        overview.add(self._facts())
        for caveat, count in (+self._caveats).items():
            some = f"In {count} of {len(self._plays)} sessions: " * (count < len(self._plays))
            overview.add(Text(some + caveat, is_note=True))
        if is_cleaned:
            overview.add(Text(_CLEANED, is_note=True))
        add_timelines(page, self._plays, self._watched > 0)
        add_players(page, self._plays)
        if self._fields:
            commonest = self._fields.most_common(1)[0][0]
            add_movement(page, self._movement, commonest, len(self._fields) == 1)
        if self._evaluation.sessions:
            add_evaluation(page, self._evaluation)
        return page

    def _facts(self) -> Facts:
        plays = self._plays
        seconds, tags = sum(p.seconds for p in plays), sum(len(p.tags) for p in plays)
        facts = [
            (clock(seconds), f"of play, in {len(plays):,} session{'s' * (len(plays) > 1)}"),
            (f"{sum(len(play.players) for play in plays):,}", "players, counted by id"),
            (f"{tags:,}", "tags"),
            (f"{sum(p.tag_seconds for p in plays) / tags:.1f} s" if tags else DASH, "between tags"),
        ]
        if self._watched:
            facts.append((f"{sum(len(play.breakdowns) for play in plays):,}", "breakdowns"))
        if self._evaluation.sessions:
            score = self._evaluation.total("temporal")
            what = f"of frames have the right tagger, where chance is {percent(score.chance)}"
            facts.insert(0, (percent(score.right), what))
        return Facts(facts)

    def tables(self) -> Tables:
        plays = self._plays
        overview: dict[str, Any] = {
            "sessions": len(plays),
            "seconds": sum(play.seconds for play in plays),
            "players": sum(len(play.players) for play in plays),
            "tags": sum(len(play.tags) for play in plays),
            "breakdowns": sum(len(play.breakdowns) for play in plays) if self._watched else None,
        }
        notes = [{"note": note, "sessions": int(n)} for note, n in (+self._caveats).items()]
        tables = {"overview": [overview], "notes": notes} | play_tables(plays)
        if self._fields:
            tables |= movement_tables(self._movement)
        if self._evaluation.sessions:
            score = self._evaluation.total("temporal")
            overview |= {"right_frames": score.right, "right_frames_by_chance": score.chance}
            tables |= evaluation_tables(self._evaluation)
        return tables


def sure_frames(clip: Clip, found: Recognised) -> Flags:
    """Those in which there is a tagger, and each one is likely."""
    chances = np.where(found.is_tagger, found.p_tagger, np.inf)
    least = np.minimum.reduceat(chances, clip.starts[:-1])
    return np.asarray(np.isfinite(least) & (least >= _SURE))


_UNTRACKED = (
    "Positions were not logged, so there are events only. To log them, set [log] tracks = true in "
    "the site file."
)
_OTHER_GAMES = (
    "Games without taggers were played. They count in time and distance, but have no roles, tags "
    "or breakdowns."
)
_RECOGNISED = (
    "No tagger is assigned. The roles and tags shown were recognised from movement by the smoothed "
    "temporal model, and cannot be scored. "
    "Only moments of which it is sure count."
)
_UNSURE = (
    "The role model finds no chase, or is mostly unsure who is chasing. So no role, tag or "
    "breakdown is inferred from movement."
)
_NO_FIELD = (
    "The field is taken to be the box that the players stay in. --field gives its true size."
)
_CLEANED = "Gaps under 3 s were filled in, and positions were median-filtered, as in the tag paper."
