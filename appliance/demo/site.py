"""The site that a demo simulates."""

from appliance.commissioning.camera_search import propose_sensors
from appliance.commissioning.room import Room
from appliance.model.lessons import length_of
from appliance.model.sensors import MODELS
from appliance.site.lessons import find_lesson
from appliance.site.schema import REFERENCE_SITE, Site

_AROUND_A_LESSON = 25.0  # seconds, for its introduction and its totals


def demo_site(own: Site | None, model: str | None) -> Site:
    """Another model takes the places of the user's own sensors, or gets a rig that suits it."""
    site = own or REFERENCE_SITE
    if all(model in (None, sensor.model) for sensor in site.sensors):
        return site
    assert model
    if own:
        other = {"model": model, "focal": None, "centre": None}
        sensors = tuple(sensor.model_copy(update=other) for sensor in site.sensors)
    else:
        sensors = propose_sensors(Room(site.field, site.sensors[0].position[2]), MODELS[model])
    return site.model_copy(update={"sensors": sensors})


def lesson_seconds(site: Site, name: str) -> float:
    return length_of(find_lesson(site.lessons, name).steps) + _AROUND_A_LESSON
