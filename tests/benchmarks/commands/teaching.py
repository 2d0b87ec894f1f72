"""Every action of the panel, from its request to its answer, in a room and in a large hall."""

import time
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

from appliance.panel.pairings import Pairings
from appliance.site.schema import REFERENCE_SITE
from tests.benchmarks.commands.installing import stretched
from tests.benchmarks.commands.playing import HALL, SEED
from tests.support.doubles.panel import ask, free_port
from tests.support.doubles.processes import TAGFLOOR, started, status_when
from tests.support.scenes import record, tag_stage

_ROUNDS = 5
_ORDERS = {
    **{"spectator": "id", "player": "id", "help": "id", "no_help": "id"},
    **{"pause": None, "toggle": None, "resume": None, "next": None, "mode": "classic"},
    **{"round_seconds": 90, "volume": 0.5, "calm": False, "language": "nl"},
    **{"lesson": "20-minutes", "skip": None, "stop": None},
    **{"session": 600, "extend_session": 60, "end_session": None, "open": 600, "auto": None},
}


def rows(folder):
    room, hall = _delays(folder / "room", REFERENCE_SITE, 8), _delays(folder / "hall", HALL, 80)
    for action in room:
        medians = (f"{1000 * median(one[action]):.0f} ms" for one in (room, hall))
        yield f"The panel's `{action}`: 4 recorded sensors, 8 players; 40 and 80", *medians


def _is_ready(now):
    return now.get("circles") and now["panel"] and now["panel"]["url"]


def _delays(folder, site, players):
    game = record(tag_stage(players, SEED, 1.0, site), folder)
    recording, port = stretched(game, 120, period=0.2), free_port()
    with (recording / "site.toml").open("a") as file:
        file.write(f'[panel]\nlisten = "127.0.0.1"\nport = {port}\n')
    socket, pairings, delays = folder / "engine.sock", folder / "pairings", defaultdict(list)
    token = {"Authorization": f"Bearer {Pairings(pairings).add('token', 'till', None)}"}

    def timed(action, path, order=None):
        time.sleep(0.11)  # at every part of a tick, and within the rate limit
        began = time.monotonic()
        answer = ask(port, path, token, order)
        delays[action].append(time.monotonic() - began)
        assert answer.status == 200, (action, answer)

    with ExitStack() as stack:
        run = ["run", "--recording", recording, "--logs", folder / "games"]
        for command in (run, ["panel", "--pairings", pairings]):
            stack.enter_context(started([TAGFLOOR, *command, "--socket", socket]))
        for _ in range(_ROUNDS):
            circles = status_when(socket, _is_ready, 90)["circles"]
            timed("page", "/")
            timed("status", "/api/status")
            for kind, value in _ORDERS.items():
                value = circles[0]["id"] if value == "id" else value
                timed(kind, "/api/commands", {"kind": kind, "value": value})
    return delays
