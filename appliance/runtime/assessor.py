"""Role recognition and group activity, beside the game that they watch."""

from functools import cache

from appliance.behaviour.activity.live import LiveActivity, load_activity_kernels
from appliance.behaviour.breakdowns.live import LiveBreakdowns, load_breakdown_kernels
from appliance.faults.table import Fault
from appliance.model.assessment import PlayAssessment
from appliance.model.errors import UserError
from appliance.model.events import Event
from appliance.model.modes import TAG_MODES
from appliance.model.scene import Scene
from appliance.site.schema import Site
from appliance.storage.files.folders import file_stamp
from appliance.storage.models.activity import load_live_model
from appliance.storage.models.breakdown import load_breakdown_weights
from appliance.storage.models.roles import load_role_model


@cache
def load_assessor_kernels() -> None:
    load_breakdown_kernels(load_breakdown_weights())
    load_activity_kernels(load_live_model(None))


class PlayAssessor:
    def __init__(self, site: Site) -> None:
        load_assessor_kernels()
        self._field, self._model_file = site.field, site.game.activity_model
        self._role_faults: list[Fault] = []
        try:
            roles = load_role_model(site.game.role_model).network if site.game.role_model else None
        except UserError as error:
            detail = f"game.role_model: {error} The shipped model stands in until a reload."
            roles, self._role_faults = None, [Fault("site-wrong", detail, is_survived=True)]
        self._breakdowns = LiveBreakdowns(load_breakdown_weights(), roles)
        self._load_model()

    @property
    def assessment(self) -> PlayAssessment:
        return PlayAssessment(self._activity.activity, tuple(self._breakdowns.breakdowns))

    def watch_roles(self, scene: Scene, events: list[Event]) -> list[Event]:
        """Nobody is judged for standing still through a pause, or in a game without taggers."""
        judged = scene if scene.phase == "playing" and scene.mode in TAG_MODES else Scene(scene.t)
        return self._breakdowns.step(judged, events, self._activity.activity)

    def label_activity(self, scene: Scene) -> list[Event]:
        if self._model_stamp() != self._loaded:
            self._load_model()
        return self._activity.step(scene)

    def _model_stamp(self) -> object:
        return self._model_file and file_stamp(self._model_file)

    def _load_model(self) -> None:
        self._loaded = self._model_stamp()
        self.faults = list(self._role_faults)
        try:
            self._activity = LiveActivity(load_live_model(self._model_file), self._field)
        except UserError as error:
            self._activity = LiveActivity(load_live_model(None), self._field)
            remedy = "The shipped model stands in. Reload if you change the key."
            detail = f"game.activity_model: {error} {remedy}"
            self.faults.append(Fault("site-wrong", detail, is_survived=True))
