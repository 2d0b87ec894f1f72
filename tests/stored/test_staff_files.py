"""The files in which staff's orders are kept, as earlier releases wrote them."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

from appliance.hours.override import read_override
from appliance.panel.pairings import Pairings
from appliance.storage.game_log.retention import Ledger
from appliance.storage.game_log.saved_controls import NAME, load_controls

HERE = Path(__file__).parent


def test_an_override_in_format_1():
    override = read_override(HERE / "override-format-1.json")
    assert override.is_open
    assert override.given == datetime(2027, 1, 2, 12, 22, 30, 779783, UTC)
    assert override.until == datetime(2027, 1, 9, 17, tzinfo=UTC)
    assert override.holds(datetime(2027, 1, 5, tzinfo=UTC))


def test_standing_orders_in_format_1(tmp_path):
    shutil.copy(HERE / "staff-format-1.json", tmp_path / NAME)
    orders = load_controls(tmp_path)
    assert (orders.paused, orders.mode, orders.site_mode) == (True, "freeze", "classic")


def test_standing_orders_in_format_1_with_settings_and_a_lesson(tmp_path):
    shutil.copy(HERE / "staff-format-1-lesson.json", tmp_path / NAME)
    orders = load_controls(tmp_path)
    assert orders.settings == {
        "volume": (0.4, 0.7),
        "calm": (True, False),
        "language": ("nl", "en"),
    }
    assert (orders.lesson.name, orders.lesson.step.mode) == ("20-minutes", "freeze")
    assert orders.session.seconds == 1800


def test_a_token_in_format_1():
    token = Pairings(HERE / "pairings-1").find("0" * 32)
    assert (token.kind, token.name, token.expires) == ("token", "till", None)


def test_a_retention_ledger_in_format_1():
    ledger = Ledger.model_validate_json((HERE / "retention-format-1.json").read_text())
    assert (ledger.in_force.keep_days, ledger.asked.keep_days, list(ledger.ages)) == (90, 30, [1])
