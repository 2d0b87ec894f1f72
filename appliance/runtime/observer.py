"""Role recognition and group activity, beside the game that they watch."""

from typing import Any

from appliance.behaviour.activity.live import LiveActivity
from appliance.behaviour.breakdown import PlayWatch
from appliance.errors import UserError
from appliance.events import Event
from appliance.faults import Fault
from appliance.insight import Insight
from appliance.scene import Scene
from appliance.site import Site
from appliance.storage.activity_model import load_live_model


class Observer:
    def __init__(self, site: Site) -> None:
        self._watch = PlayWatch(site.field)
        self.faults: list[Fault] = []
        try:
            self._activity = LiveActivity(load_live_model(site.game.activity_model), site.field)
        except UserError as error:
            self._activity = LiveActivity(load_live_model(None), site.field)
            detail = f"game.activity_model: {error} Then reload; until then the shipped one is used"
            self.faults = [Fault("site-wrong", detail, is_survived=True)]

    @property
    def insight(self) -> Insight:
        return Insight(self._activity.activity, tuple(self._watch.breakdowns))

    def watch_roles(self, scene: Scene, events: list[Event]) -> list[Event]:
        return self._watch.step(scene, events, self._activity.activity)

    def label_activity(self, scene: Scene) -> list[Event]:
        return self._activity.step(scene)

    def status(self, t: float) -> dict[str, Any]:
        activity, breakdowns = self.insight
        return {
            "activity": activity,
            "breakdowns": [
                {"kind": kind, "player": player, "seconds": round(t - since, 1)}
                for kind, player, since in breakdowns
            ],
        }
