"""Staff's orders, and the files that keep them and let staff in, spoilt."""

import json
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from appliance.game.host import Host
from appliance.hours.override import LONGEST_OVERRIDE
from appliance.hours.tracker import HoursTracker
from appliance.ipc.commands import Command, Kind, Refused
from appliance.ipc.messages import decode, encode
from appliance.model.modes import MODES
from appliance.model.tracks import Track
from appliance.panel.pairings import Pairings
from appliance.site.hours import OpeningHours
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.game_log.saved_controls import NAME
from tests.support.bad_input.damage import spoilt_json
from tests.support.bad_input.typing_slips import mistyped
from tests.support.game_logs import handler_of
from tests.support.real import tagfloor
from tests.support.stored import STORED

OVERRIDE = (STORED / "override-format-1.json").read_bytes()
STANDING = (STORED / "staff-format-1.json").read_bytes()
IN_A_LESSON = (STORED / "staff-format-1-lesson.json").read_bytes()
(TOKEN,) = (STORED / "pairings-1").iterdir()
THIS_BOOT = {"boot": Path("/proc/sys/kernel/random/boot_id").read_text().strip(), "uptime": 5.0}
NOW = datetime(2027, 1, 5, tzinfo=UTC)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("staff")


def override_of(given, until):
    times = {"given": f"{given.isoformat()}-23:59", "until": f"{until.isoformat()}+23:59"}
    return json.dumps(json.loads(OVERRIDE) | times).encode()


@given(spoilt_json(OVERRIDE) | st.builds(override_of, st.datetimes(), st.datetimes()))
@example(override_of(datetime.min, datetime.min))
@example(override_of(datetime.max, datetime.max))
def test_a_spoilt_override_is_reported_or_ends_in_time(folder, data):
    (folder / "override.json").write_bytes(data)
    opening_hours = HoursTracker(folder / "site.toml", lambda: NOW)
    opening_hours.poll(OpeningHours(timezone="UTC", weekdays="9-17"), 0.0, False, False)
    assert all("override.json" in fault.detail for fault in opening_hours.faults)
    if opening_hours.opening.cause == "override":
        assert (
            not opening_hours.faults
            and NOW < opening_hours.opening.until < NOW + 2 * LONGEST_OVERRIDE
        )
    else:
        assert opening_hours.opening.to_json()["until"] == "2027-01-05T09:00:00+00:00"


@given(spoilt_json(STANDING) | spoilt_json(json.dumps(json.loads(STANDING) | THIS_BOOT).encode()))
def test_spoilt_saved_controls_start_a_game_and_none_that_is_cut_short_ends_a_pause(folder, spoilt):
    (folder / NAME).write_bytes(spoilt)
    handler_of(game := Host(REFERENCE_SITE, 0), folder)
    game.step(1.0, [])
    assert game.scene.mode in MODES
    assert game.scene.pause_cause == "staff" or spoilt.rstrip().endswith(b"}")


@given(st.none() | st.text() | mistyped(*MODES) | st.just("x" * 30_000))
def test_what_is_no_mode_changes_nothing_and_gets_a_short_refusal(folder, mode):
    assume(mode not in MODES)
    staff = handler_of(Host(REFERENCE_SITE, 0), folder / "none")
    before = staff.state()
    with pytest.raises(Refused) as refusal:
        staff.handle(Command("mode", mode))
    assert str(refusal.value).isprintable() and len(str(refusal.value)) < 200
    assert staff.state() == before


@given(spoilt_json(IN_A_LESSON))
def test_a_spoilt_lesson_or_setting_never_stops_the_game(folder, spoilt):
    (folder / NAME).write_bytes(spoilt)
    staff = handler_of(game := Host(REFERENCE_SITE, 0), folder)
    staff.handle(Command("resume"))
    for tick in range(30):
        game.step(tick / 4, [Track(n, 2.0 * n, 3.0, 0.0, 0.0, 1.4, True) for n in (1, 2)])
    staff.finish()
    assert decode(encode("scene", game.scene))[1].mode in MODES
    json.dumps(staff.status(), allow_nan=False)


VALUES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@given(st.lists(st.builds(Command, st.sampled_from(get_args(Kind)), VALUES), max_size=6))
def test_any_command_is_carried_out_or_changes_nothing_and_gets_a_short_refusal(commands):
    staff = handler_of(game := Host(REFERENCE_SITE, 0), None)
    for tick, command in enumerate(commands):
        game.step(tick / 4, [Track(n, 1.0 + n, 3.0, 0.0, 0.0, 1.4, True) for n in (0, 1)])
        before = staff.state()
        try:
            staff.handle(command)
        except Refused as refusal:
            cause = str(refusal)
            assert cause.isprintable() and len(cause) < 200 and staff.state() == before


@given(spoilt_json(TOKEN.read_bytes()))
def test_a_spoilt_pairing_can_be_listed_and_revoked_and_stops_no_other(data):
    with TemporaryDirectory() as name:
        Path(name, TOKEN.name).write_bytes(data)
        pairings = Pairings(Path(name))
        assert pairings.find(pairings.add("phone", "coach", 60)).name == "coach"
        assert "coach" in tagfloor("panel", "list", "--pairings", name).stdout
        pairings.revoke(pairings.listed())
        assert not pairings.find("0" * 32)
