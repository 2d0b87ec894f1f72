from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from appliance.ipc.server import Server

UNTIMED = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}

settings.register_profile("seeded", derandomize=True, max_examples=100, **UNTIMED)
settings.register_profile("fuzz", derandomize=False, max_examples=5000, **UNTIMED)
settings.load_profile("seeded")


@pytest.fixture
def server(tmp_path):
    with closing(Server(tmp_path / "engine.sock")) as server:
        yield server
