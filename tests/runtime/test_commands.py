"""How long a pause outlasts the engine that took the order."""

import json
import os
import time

import pytest

from appliance.game.host import Host
from appliance.ipc.commands import Command
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.game_log.saved_controls import NAME, load_controls
from tests.support.game_logs import handler_of

HOUR, YEAR = 3600, 365 * 24 * 3600


def order(staff, *orders):
    for one in orders:
        staff.handle(Command(*one.split()))
    staff.finish()


def pauses_of(game, *hours):
    """At each of these hours of the engine's run."""
    causes = []
    for hour in hours:
        game.step(hour * HOUR, [])
        causes.append(game.scene.pause_cause)
    return causes


@pytest.mark.parametrize(
    ("is_rebooted", "run", "by_the_date", "causes"),
    [
        (False, 17 * HOUR, 17 * HOUR, [None, None, None]),  # closed for the night
        (True, 0, 17 * HOUR, [None, None, None]),  # switched off for the night
        (True, 0, 4 * HOUR, ["staff", "staff", None]),
        (False, 4 * HOUR, 5 * YEAR, ["staff", "staff", None]),  # the date was set meanwhile
        (False, 17 * HOUR, -5 * YEAR, [None, None, None]),
        (True, 0, -5 * YEAR, ["staff", "staff", "staff"]),  # and here the box has lost it
    ],
)
def test_a_pause_lasts_six_hours_in_all(tmp_path, is_rebooted, run, by_the_date, causes):
    order(handler_of(Host(REFERENCE_SITE, 0), tmp_path), "mode freeze", "pause")
    stored = json.loads((path := tmp_path / NAME).read_text())
    stored["uptime"] -= run
    path.write_text(json.dumps(stored | ({"boot": "an earlier one"} if is_rebooted else {})))
    os.utime(path, (0, time.time() - by_the_date))
    handler_of(game := Host(REFERENCE_SITE, 0), tmp_path)
    assert (pauses_of(game, 0, 1.9, 2.1), game.mode) == (causes, "freeze")


def test_pausing_again_gives_six_hours_more(tmp_path):
    staff = handler_of(game := Host(REFERENCE_SITE, 0), tmp_path)
    order(staff, "pause")
    pauses_of(game, 0, 5)
    order(staff, "pause")
    assert pauses_of(game, 10.9, 11.1) == ["staff", None]


def test_a_pause_outlasts_a_new_game_on_a_full_disk_and_is_stored_later(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.runtime.commands._RETRY_SECONDS", 0)
    (tmp_path / "games").touch()  # so that nothing can be stored there
    order(staff := handler_of(Host(REFERENCE_SITE, 0), tmp_path / "games"), "pause")
    staff.follow(game := Host(REFERENCE_SITE, 1))
    assert pauses_of(game, 0) == ["staff"]
    (tmp_path / "games").unlink()
    staff.poll()
    staff.finish()
    assert load_controls(tmp_path / "games").paused
