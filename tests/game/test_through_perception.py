import numpy as np

from tests.play import DEEP, Observed
from tests.scenes import tag_stage


def test_tags_are_fair_and_prediction_keeps_circles_under_runners():
    game = Observed(tag_stage(8, seed=51, seconds=25))
    registered, gaps = game.contacts()
    assert len(registered) >= 5
    assert all(registered)
    assert max(gaps) < DEEP
    predicted, plain = game.circle_errors(delay=0.1)
    assert np.mean(predicted) < np.mean(plain) / 2
