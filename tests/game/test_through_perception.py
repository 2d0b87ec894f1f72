import numpy as np
import pytest

from appliance.game.host import Host
from tests.support.play import DEEP, Observed
from tests.support.scenes import Scripted, Stage, stepping_in, tag_stage, through


def test_tags_are_fair_and_prediction_keeps_circles_under_runners():
    game = Observed(tag_stage(8, seed=51, seconds=25))
    registered, gaps = game.contacts()
    assert len(registered) >= 5
    assert all(registered)
    assert max(gaps) < DEEP
    predicted, plain = game.circle_errors(delay=0.1)
    assert np.mean(predicted) < 0.07 < np.mean(plain) / 2


@pytest.mark.parametrize(("pose", "stature", "pauses"), [("lying", 1.9, 1), ("crouch", 1.0, 0)])
def test_an_adult_who_lies_pauses_play_and_a_small_child_who_sits_does_not(pose, stature, pauses):
    def go_down(t, people):
        people["position"] = np.add((2.0, 2.0), stepping_in(t))
        people[pose] = through(t, (0.4, 0), (0.8, 1), (4.2, 1), (4.7, 0))

    stage = Stage(Scripted([stature], go_down))
    tracker, game, kinds = stage.tracker(), Host(stage.site, 0), []
    for t in np.arange(0, 5, 0.05):
        for frame in stage.rig.frames_until(t):
            tracker.update(frame)
        kinds += [event.kind for event in game.step(t, tracker.tracks(t))]
    assert kinds == ["game_started", "joined", "mode", *["paused", "resumed"] * pauses]
