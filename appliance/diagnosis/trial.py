"""Whether this box holds the tick: the real engine on simulated players, without any device."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.ipc.server import Server
from appliance.ipc.status import Timings
from appliance.runtime.engine import Engine
from appliance.runtime.inputs import Inputs
from appliance.simulation.playground import Playground, commissioned_tracker
from appliance.site.schema import Site
from appliance.storage.game_log.writer import GameLog
from appliance.system.clock import VirtualClock

PLAYERS = 8
_SECONDS, _SEED = 3.0, 1


def trial(site: Site) -> Timings:
    """The work of a tick. The clock is virtual, since making the frames takes far longer."""
    _, rig = Playground(site, _SEED, PLAYERS).populate()
    inputs = Inputs(commissioned_tracker(rig), rig, VirtualClock(), is_demo=True)
    with (
        TemporaryDirectory(prefix="tagfloor-") as name,
        closing(Server(Path(name) / "engine.sock")) as server,
        closing(GameLog(Path(name), site, "simulation")) as log,
    ):
        engine = Engine(site, _SEED, inputs, server, log)
        engine.run(lambda played: played >= _SECONDS)
    return engine.figures()["work"]
