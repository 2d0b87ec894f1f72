import logging
import re
from pathlib import Path
from typing import get_args

from click.testing import CliRunner

from appliance.cli import main
from appliance.devices.driver import SensorCause
from appliance.faults.log import FaultLog
from appliance.faults.table import FAULTS, Fault, FaultCode, device_code
from appliance.model import headings

ROOT = Path(__file__).parents[2]


def test_the_command_explains_every_fault():
    def said(*code, status=0):
        result = CliRunner().invoke(main, ["faults", *code])
        assert result.exit_code == status
        return "".join(result.output.split())

    everything = said()
    for code, advice in FAULTS.items():
        assert (
            "".join(f"{code}({advice.severity}){advice.cause}{advice.remedy}".split()) in everything
        )
    assert "node-down" in said("NODE-") and "disk-full" not in said("node-")
    assert "liststhemall" in said("nonsense", status=2)


def test_the_manual_names_only_real_faults_and_every_family():
    named = set(re.findall(r"`([a-z]+-[a-z0-9-]*)`", (ROOT / "docs/faults.md").read_text()))
    assert all(any(code.startswith(one) for code in FAULTS) for one in named)
    assert [code for code in FAULTS if not code.startswith((*named, "starting"))] == []


def test_the_table_has_just_the_codes_that_can_be_raised():
    """mypy checks the codes that are written out. These are made from a device's causes."""
    assert set(get_args(FaultCode)) == set(FAULTS)
    made = {device_code("sensor", cause) for cause in get_args(SensorCause)}
    made |= {device_code("gyro", cause) for cause in get_args(headings.DongleCause)}
    sources = "".join(path.read_text() for path in (ROOT / "appliance").rglob("*.py"))
    assert made <= set(FAULTS)
    assert all(sources.count(f'"{code}"') > 2 for code in FAULTS.keys() - made)


def test_a_fault_is_dated_and_logged_when_it_comes_and_goes(caplog):
    caplog.set_level(logging.INFO)
    log, fault = FaultLog(), Fault("sensor-absent", "found none", "north")
    assert [log.update([fault], now)[0].since for now in (5, 6, 7)] == [5, 5, 5]
    assert log.update([], 8) == []
    came, went = caplog.records
    assert "12 V" in came.message
    assert "found none" in came.message
    for record in (came, went):
        assert (record.TAGFLOOR_CODE, record.TAGFLOOR_SENSOR) == ("sensor-absent", "north")


def test_a_flapping_fault_is_rationed_and_its_last_state_is_logged_later(caplog):
    caplog.set_level(logging.INFO)
    log = FaultLog()
    for step in range(101):
        log.update([Fault("disk-full")] * (step % 2 == 0), step / 10)
    assert len(caplog.records) == 6
    log.update([Fault("disk-full")], 61)
    assert len(caplog.records) == 7
    assert "The disk is full" in caplog.messages[-1]
