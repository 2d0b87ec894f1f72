"""A simulated class through a whole lesson, judged by what each body really did."""

from collections import defaultdict
from time import process_time
from typing import NamedTuple

import numpy as np

from appliance.game.host import Host
from appliance.model.lessons import Lesson
from appliance.simulation.players import MIXED_AGES, Players
from appliance.site.lessons import lessons_on_offer
from appliance.site.schema import REFERENCE_SITE
from appliance.system.clock import TICK_SECONDS
from tests.support.scenes import true_tracks

_IN_VIEW = 0.3  # metres beyond the line
_IDS = 1000  # a child's ids are this far apart


class Taught(NamedTuple):
    lesson: Lesson
    seconds: float  # from the order to the end
    played: dict  # by mode, each child's seconds in play
    metres: float  # that the players truly ran
    work: list  # the processor's seconds in each tick of the host

    @property
    def totals(self):
        return sum(self.played.values())


def taught(name, children, seed):
    """Whoever waits is out of the sensors' sight, and comes back under a new id."""
    site, plan = REFERENCE_SITE, lessons_on_offer(())[name]
    host, crowd = Host(site, seed), Players(site.field, children, seed, MIXED_AGES)
    host.programme.start_lesson(plan.name, plan.steps)
    played = defaultdict(lambda: np.zeros(children))
    unseen, t, metres, work = np.zeros(children, int), 0.0, 0.0, []
    while host.programme.lesson:
        t += TICK_SECONDS
        people, tracks = crowd.at(t), []
        for row, track in enumerate(true_tracks(people)):
            if site.field.contains(track.x, track.y, _IN_VIEW):
                tracks.append(track._replace(id=row + _IDS * int(unseen[row])))
            else:
                unseen[row] += 1
        started = process_time()
        host.step(t, tracks)
        work.append(process_time() - started)
        crowd.watch(scene := host.scene)
        if scene.phase == "playing":
            rows = [one.id % _IDS for one in scene.circles]
            played[scene.mode][rows] += TICK_SECONDS
            metres += TICK_SECONDS * np.hypot(*people["velocity"][rows].T).sum()
    return Taught(host.programme.last_lesson, t, dict(played), metres, work)
