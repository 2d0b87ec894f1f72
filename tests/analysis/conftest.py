import pytest

from appliance.analysis.activity.training import train
from tests.support.handball import match_play


@pytest.fixture(scope="session")
def models():
    play = match_play(0, 400, rate=5)
    return {kind: train(kind, [play], 1.0) for kind in ("svm", "dst", "invariant")}
