"""Staff's orders, and the two files that keep them, spoilt."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from appliance.game.host import Host
from appliance.hours.override import LONGEST_OVERRIDE
from appliance.hours.tracker import HoursTracker
from appliance.ipc.commands import Command, Refused
from appliance.model.modes import MODES
from appliance.site.hours import OpeningHours
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.game_log.saved_controls import NAME
from tests.support.bad_input.damage import spoilt_json
from tests.support.bad_input.typing_slips import mistyped
from tests.support.game_logs import handler_of
from tests.support.stored import STORED

OVERRIDE = (STORED / "override-format-1.json").read_bytes()
STANDING = (STORED / "staff-format-1.json").read_bytes()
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
