"""The parts of steering, each behind its switch in the site file."""

import random

from appliance.game.roster import Roster
from appliance.game.tag.steering.arrows import Arrows
from appliance.game.tag.steering.circles import Circles
from appliance.game.tag.steering.notice import Notice
from appliance.game.tag.steering.power_ups import PowerUps
from appliance.game.tag.steering.rewards import Stories
from appliance.game.tag.steering.stats import follow_form
from appliance.game.tag.steering.tempo import Tempo
from appliance.game.tag.taggers import Taggers
from appliance.model.assessment import Insight
from appliance.model.events import Event
from appliance.site.schema import Site

LONGEST_SPELL_SECONDS = 30.0


class Steering:
    def __init__(self, site: Site, roster: Roster, taggers: Taggers, rng: random.Random) -> None:
        self._switches, self._roster, self._taggers = site.steering, roster, taggers
        self._circles, self._stories = Circles(site), Stories()
        self.arrows, self.power_ups, self.pace = Arrows(), PowerUps(site.field, rng), Tempo()
        self.notice = Notice()

    def step(self, t: float, dt: float, played: list[Event], insight: Insight) -> list[Event]:
        """A tick of play, in which `played` happened."""
        switches, players, events = self._switches, self._roster.everyone, []
        follow_form(t, dt, players, {runner for _, runner in self.arrows.shown})
        if switches.handover:
            for tagger in self._roster.having("tagger"):
                if tagger.spell >= LONGEST_SPELL_SECONDS:
                    events += self._taggers.relieve(t, tagger, "long_spell")
        if switches.pace:
            events += self.pace.step(t, dt, players, insight)
        if switches.arrows:
            events += self.arrows.step(t, players, insight)
        if switches.power_ups:
            events += self.power_ups.step(t, dt, players, insight, self.pace.level)
        if switches.stories:
            events += self._stories.step(t, dt, players, played)
        if switches.notice:
            events += self.notice.step(t, dt, insight.breakdowns)
        if switches.circles:
            events += self._circles.balance(t, players, insight)
        self._circles.resize(dt, players, self.pace.level)
        return events

    def rest(self, t: float, dt: float) -> None:
        """A tick without play."""
        self.notice.step(t, dt, ())
        for part in (self.arrows, self.power_ups, self.pace, self._circles):
            part.clear()
        self._stories.rest(dt, self._roster.everyone)
        self._circles.resize(dt, self._roster.everyone, 0.0)
