"""The parts of steering, each behind its switch in the site file."""

import random
from collections import defaultdict
from collections.abc import Sequence

from appliance.game.roster import Roster
from appliance.game.tag.player import TagPlayer
from appliance.game.tag.steering.arrows import Arrows
from appliance.game.tag.steering.circles import Circles
from appliance.game.tag.steering.power_ups import PowerUps
from appliance.game.tag.steering.rests import give_rests, let_dodge
from appliance.game.tag.steering.rewards import Rewards
from appliance.game.tag.steering.stats import STANDING_SPEED, update_stats
from appliance.game.tag.taggers import Taggers
from appliance.model.assessment import Breakdown, BreakdownKind, PlayAssessment
from appliance.model.events import Event
from appliance.site.schema import Site

LONGEST_SPELL_SECONDS = 14.0
_SHORTEST_SPELL_SECONDS, _MOST_SURPLUS = 4.0, 55.0

_SLACK_ACTIVITIES = ("standing", "huddling")
_PATIENCE_SECONDS, _RISING_SECONDS = 3.0, 5.0

_LASTING_SECONDS, _MENDED_SECONDS = 60.0, 45.0
_FORGETTING = 0.5  # seconds for each second without it


class Steering:
    def __init__(
        self, site: Site, roster: Roster[TagPlayer], taggers: Taggers, rng: random.Random
    ) -> None:
        self._switches, self._roster, self._taggers = site.steering, roster, taggers
        self._circles, self._rewards = Circles(site, roster), Rewards()
        self.arrows, self.power_ups, self.pace = Arrows(), PowerUps(roster, rng), Pace()
        self.staff_alert = StaffAlert()

    def step(
        self, t: float, dt: float, played: list[Event], assessment: PlayAssessment
    ) -> list[Event]:
        """A tick of play, in which `played` happened."""
        switches, players, events = self._switches, self._roster.everyone, []
        update_stats(t, dt, players, {runner for _, runner in self.arrows.shown})
        if switches.handover:
            for tagger in self._taggers.playing:
                if _has_had_enough(t, tagger):
                    events += self._taggers.relieve(t, tagger, "long_spell")
        if switches.rests:
            give_rests(t, players, played, self._roster.crowding)
            let_dodge(t, players)
        if switches.pace:
            events += self.pace.step(t, dt, players, assessment)
        if switches.arrows:
            events += self.arrows.step(t, players, assessment)
        if switches.power_ups:
            events += self.power_ups.step(t, dt, players, assessment, self.pace.level)
        if switches.stories:
            events += self._rewards.step(t, dt, players, played)
        if switches.notice:
            events += self.staff_alert.step(t, dt, assessment.breakdowns)
        if switches.circles:
            events += self._circles.balance(t, players, assessment)
        self._circles.resize(dt, players, self.pace.level)
        return events

    def rest(self, t: float, dt: float, played: list[Event]) -> None:
        """A tick without play, or the one whose tag ended it."""
        if self._switches.rests:
            give_rests(t, self._roster.everyone, played, self._roster.crowding)
        self.staff_alert.step(t, dt, ())
        for part in (self.arrows, self.power_ups, self.pace, self._circles):
            part.clear()
        for player in self._roster.everyone:
            player.stats.busy_until += dt  # only play makes up for tags
        self._rewards.rest(dt, self._roster.everyone)
        self._circles.resize(dt, self._roster.everyone, 0.0)


def _has_had_enough(t: float, tagger: TagPlayer) -> bool:
    """A slow tagger is relieved as soon as they have had more than their share."""
    has_tried = t - tagger.role_since >= _SHORTEST_SPELL_SECONDS
    is_burdened = has_tried and tagger.slowness * tagger.stats.surplus >= _MOST_SURPLUS
    return is_burdened or tagger.seconds_in_role >= LONGEST_SPELL_SECONDS


class Pace:
    """Raises the pace while the group stands about."""

    def __init__(self) -> None:
        self._slack = 0.0  # seconds of standing about, less those of play since

    @property
    def level(self) -> float:
        return max(self._slack - _PATIENCE_SECONDS, 0.0) / _RISING_SECONDS

    def clear(self) -> None:
        self._slack = 0.0

    def step(
        self, t: float, dt: float, players: list[TagPlayer], assessment: PlayAssessment
    ) -> list[Event]:
        """Speeds count too, since a site's own model may have other names for activities."""
        speeds = [one.speed for one in players if one.role != "frozen"]
        cause = "slow" if sum(speeds) < STANDING_SPEED * len(speeds) else None
        if assessment.activity in _SLACK_ACTIVITIES:
            cause = assessment.activity
        before, slack = self.level, self._slack + (dt if cause else -dt)
        self._slack = min(max(slack, 0.0), _PATIENCE_SECONDS + _RISING_SECONDS)
        if cause and self.level and not before:
            return [Event(t, "pace_raised", cause)]
        return [Event(t, "pace_settled", "moving")] if before and not self.level else []


class StaffAlert:
    """Tells staff of lasting breakdowns, timed by kind since one may pass between players."""

    def __init__(self) -> None:
        self.kinds: set[BreakdownKind] = set()
        self._seconds: dict[BreakdownKind, float] = defaultdict(float)

    def step(self, t: float, dt: float, breakdowns: Sequence[Breakdown]) -> list[Event]:
        events, present = [], {one.kind: one.player for one in breakdowns}
        for kind in sorted({*present, *self._seconds}):
            seconds = self._seconds[kind] + dt * (1 if kind in present else -_FORGETTING)
            self._seconds[kind] = min(max(seconds, 0.0), _LASTING_SECONDS)
            if seconds >= _LASTING_SECONDS and kind not in self.kinds:
                self.kinds.add(kind)
                events.append(Event(t, "staff_told", kind, present.get(kind)))
            elif seconds <= _MENDED_SECONDS:
                self.kinds.discard(kind)
        return events
