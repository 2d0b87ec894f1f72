import subprocess
import sys

import numpy as np
import pytest

from appliance.behaviour.activity.live import SHORTEST_SECONDS, LiveActivity
from appliance.model.errors import UserError
from appliance.model.scene import Circle, Scene
from appliance.site.schema import REFERENCE_SITE, PlayField
from appliance.storage.models.activity import load_live_model
from appliance.training.fit_activity import train_playground_model
from appliance.training.playtime import ACTIVITIES, playtime_scenes
from tests.support.playtime import perceived_scenes, watched

APART = [(1, 1), (5, 2), (3, 5), (6, 5)]


def still(t, places):
    circles = (Circle(n, *at, 0, 0, 0.45, "runner", 0, True) for n, at in enumerate(places))
    return Scene(t, tuple(circles))


@pytest.mark.parametrize(("players", "size"), [(2, (5.0, 4.0)), (8, (7.0, 6.0)), (20, (14.0, 9.0))])
def test_the_shipped_model_follows_playtime_without_flicker(players, size):
    field = PlayField(size=size)
    scenes = list(playtime_scenes(field, players, 100, 60))
    rng = np.random.default_rng(0)
    mostly_shed = [one for one in scenes if rng.random() < 0.3]
    for ticks, least in ((scenes, 0.8), (mostly_shed, 0.75)):
        seen = watched(ticks, field)
        assert seen.hits.mean() > least
        assert {event.kind for event in seen.events} == {"activity"}
        assert len({event.cause for event in seen.events}) >= 3
        assert np.diff([event.t for event in seen.events]).min() >= SHORTEST_SECONDS - 1e-9


def test_it_follows_tracks_from_perception():
    seen = watched(perceived_scenes(5, 100, 16))
    assert len(set(seen.truth) - {""}) > 1
    assert seen.hits.mean() > 0.8


def test_there_is_no_activity_while_too_few_play():
    live, seen = LiveActivity(load_live_model(None), REFERENCE_SITE.field), []
    huddle = [(3, 3), (3.4, 3), (3, 3.45), (3.5, 3.5)]
    stages = [(APART[:1], 2), (APART, 3), ([], 0.5), (APART, 1), (APART[:1], 2), (huddle, 3)]
    ticks, causes = iter(np.arange(0, 20, 0.05)), []
    for places, seconds in stages:
        for _ in range(round(20 * seconds)):
            causes += [event.cause for event in live.step(still(next(ticks), places))]
        seen.append(live.activity)
    assert seen == [None, "standing", "standing", "standing", None, "huddling"]
    assert causes == ["standing", "huddling"]


def test_a_model_of_another_field_is_refused(models):
    LiveActivity(models["invariant"], PlayField(size=(40.0, 20.0)))
    with pytest.raises(UserError, match="the field is 7 x 6 m"):
        LiveActivity(models["invariant"], REFERENCE_SITE.field)


def test_the_shipped_model_can_be_trained_again():
    for model in (train_playground_model(games=4, seconds=40), load_live_model(None)):
        assert {*model.classes} == {*ACTIVITIES, "other"}


def test_live_labelling_imports_nothing_of_the_analysis_extra():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['sklearn', 'pandas', 'matplotlib']))\n"
        "from appliance.behaviour.activity.live import load_activity_kernels\n"
        "from appliance.storage.models.activity import load_live_model\n"
        "load_activity_kernels(load_live_model(None))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
