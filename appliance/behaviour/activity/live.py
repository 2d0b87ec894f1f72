"""What the players on the field are doing, tick by tick."""

import math
from dataclasses import replace

import numpy as np

from appliance.behaviour.activity.invariant import ANYWHERE, ActivityFilter, FeatureExtractor
from appliance.behaviour.activity.labelling import learnt_area
from appliance.model.errors import UserError
from appliance.model.events import Event
from appliance.model.scene import Circle, Scene
from appliance.site.schema import REFERENCE_SITE, PlayField
from native.activity.models import Invariant
from native.activity.motion import MOST_PLAYERS, SIGHTING

FEWEST_PLAYERS = 2
SHORTEST_SECONDS = 1.0  # for which a label stands

_WATCHING_SECONDS = 0.5  # after a break, since speeds take time to see
_LEADING_SECONDS = 0.15  # for which a new label must be the likeliest
_ALONE_SECONDS = 1.0  # so that a track lost for a moment does not end the activity
_SURROUNDINGS = 3.0  # metres beyond the field, where `track` may also have seen people


class LiveActivity:
    """Labels the group's activity in play. It refuses a model from quite another field."""

    activity: str | None  # None when too few play
    _leader: str | None

    def __init__(self, model: Invariant, field: PlayField) -> None:
        is_on_field = all(field.contains(x, y, _SURROUNDINGS) for x, y in model.area)
        if not is_on_field and not np.array_equal(model.area, ANYWHERE):
            raise UserError(
                f"{learnt_area(model)}, and the field is {field.size[0]:g} x {field.size[1]:g} m. "
                "Train on this field's tracks, or with --anywhere."
            )
        self._model, self._names = model, model.classes.tolist()
        self._t = self._company_at = -math.inf
        self._forget()

    def step(self, scene: Scene) -> list[Event]:
        """An event whenever there is a new label. Ticks may be skipped."""
        t = scene.t
        if t <= self._t:
            return []
        self._t = t
        if len(scene.circles) < FEWEST_PLAYERS:
            if self._leader is not None and t - self._company_at >= _ALONE_SECONDS:
                self._forget()
            return []
        if t - self._company_at >= _ALONE_SECONDS:
            self._held_until = t + _WATCHING_SECONDS
        self._company_at = t
        if (leader := self._likeliest(scene)) != self._leader:
            self._leader, self._leading_at = leader, t
        is_settled = t >= max(self._held_until, self._leading_at + _LEADING_SECONDS)
        if leader == self.activity or not is_settled:
            return []
        self.activity, self._held_until = leader, t + SHORTEST_SECONDS
        return [Event(t, "activity", leader)]

    def _forget(self) -> None:
        self.activity = self._leader = None
        self._extractor, self._filter = FeatureExtractor(), ActivityFilter(self._model)
        self._leading_at = self._held_until = 0.0

    def _likeliest(self, scene: Scene) -> str:
        circles, times = scene.circles[:MOST_PLAYERS], np.array([scene.t], float)
        seen = sorted((one.x, one.y, False, one.role == "tagger") for one in circles)
        starts, sightings = np.array([0, len(seen)]), np.array(seen, SIGHTING)
        rows = self._extractor.rows(times, starts, sightings, np.ones(1, bool))
        return str(self._names[self._filter.beliefs(times, rows).argmax()])


def load_activity_kernels(model: Invariant) -> None:
    """Runs every kernel that a tick needs. Any model will do."""
    circles = tuple(Circle(n, n, 0.0, 0.0, 0.0, 0.5, "runner", 0.0, True) for n in (1, 2))
    LiveActivity(replace(model, area=ANYWHERE), REFERENCE_SITE.field).step(Scene(0.0, circles))
