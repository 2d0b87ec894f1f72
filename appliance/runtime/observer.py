"""Role recognition and group activity, beside the game that they watch."""

from typing import Any

from appliance.behaviour.activity.live import LiveActivity, load_activity_kernels
from appliance.behaviour.breakdown import PlayWatch, load_watch_kernels
from appliance.errors import UserError
from appliance.events import Event
from appliance.faults import Fault
from appliance.insight import Insight
from appliance.scene import Scene
from appliance.site import Site
from appliance.storage.activity_model import load_live_model


def load_observer_kernels() -> None:
    load_watch_kernels()
    load_activity_kernels(load_live_model(None))


class Observer:
    def __init__(self, site: Site) -> None:
        load_observer_kernels()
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
        """Nobody is judged for standing still through a pause or a countdown."""
        judged = scene if scene.phase == "playing" else Scene(scene.t)
        return self._watch.step(judged, events, self._activity.activity)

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
