"""Live labels on simulated playtime, beside the truth."""

from dataclasses import dataclass

import numpy as np

from appliance.behaviour.activity.live import LiveActivity
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.models.activity import load_live_model
from appliance.system.clock import TICK_SECONDS
from appliance.training.plain_tag import PlainTag
from appliance.training.playtime import Playtime
from tests.support.scenes import Stage


@dataclass
class Watched:
    truth: np.ndarray
    labels: np.ndarray
    events: list

    @property
    def hits(self):
        """For each tick that has a true activity."""
        return (self.labels == self.truth)[self.truth != ""]


def watched(scenes, field=REFERENCE_SITE.field):
    live, rows, events = LiveActivity(load_live_model(None), field), [], []
    for scene, truth in scenes:
        events += live.step(scene)
        rows.append((truth, live.activity or ""))
    return Watched(*np.array(rows).T, events)


def perceived_scenes(players, seed, seconds):
    """As `playtime_scenes`, but through simulated Kinects and the tracker."""
    crowd, game = Playtime(REFERENCE_SITE.field, players, seed), PlainTag(REFERENCE_SITE, seed)
    stage = Stage(crowd, seed)
    tracker = stage.tracker()
    for t in np.arange(0, seconds, TICK_SECONDS):
        for frame in stage.rig.frames_until(t):
            tracker.update(frame)
        game.step(t, tracker.tracks(t))
        crowd.watch(game.scene)
        yield game.scene, crowd.activity
