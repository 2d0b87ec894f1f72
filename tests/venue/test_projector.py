"""PJLink against a double on loopback."""

import asyncio
from collections import Counter

import pytest

from appliance.site.venue import ProjectorPower
from appliance.venue.projector import ProjectorLink
from tests.support.doubles.projector import COOLING, OFF, ON, projector_double


@pytest.fixture
def double():
    with projector_double() as double:
        yield double


@pytest.fixture
def credentials(tmp_path, monkeypatch):
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    return tmp_path


def connect(double, seconds=10):
    return ProjectorLink(ProjectorPower(address=double.address, name="north"), seconds)


def poll(projector, wanted, *times):
    """Its power and its faults afterwards."""
    for now in times or [0]:
        asyncio.run(projector.poll(wanted, now))
    return projector.health.power, [fault.code for fault in projector.faults]


def test_it_warms_and_cools_in_peace_and_is_switched_once_it_can_be(double):
    projector = connect(double)
    assert poll(projector, None) == ("off", [])
    assert poll(projector, True, 0, 10, 20) == ("warming", [])
    assert poll(projector, False, 30) == ("warming", [])
    double.settle()
    assert poll(projector, False, 40) == ("cooling", [])
    assert poll(projector, True, 50, 60) == ("cooling", [])
    double.settle()
    assert poll(projector, True, 70) == ("warming", [])
    double.settle()
    assert poll(projector, True, 80, 9000) == ("on", [])
    assert double.orders == [ON, OFF, ON]

    double.power = OFF  # its own mains failed
    assert poll(projector, True, 9015) == ("warming", [])


@pytest.mark.parametrize(
    ("files", "outcome"),
    [
        ({"tagfloor-pjlink": "sesame"}, ("warming", [])),
        ({"tagfloor-pjlink": "sesame\r\n"}, ("warming", [])),
        ({"tagfloor-pjlink": "barley", "tagfloor-pjlink-north": "sesame\n"}, ("warming", [])),
        ({"tagfloor-pjlink": "barley"}, (None, ["projector-password"])),
        ({}, (None, ["projector-password"])),
    ],
)
def test_passwords(double, credentials, caplog, files, outcome):
    caplog.set_level("DEBUG")
    double.password = "sesame"
    for name, text in files.items():
        (credentials / name).write_bytes(text.encode())
    projector = connect(double)
    assert poll(projector, True, 0, 2) == outcome
    assert not any(word in f"{caplog.text}{projector.faults}" for word in ("sesame", "barley"))


def test_lamp_hours_and_troubles(double):
    double.answers = {"LAMP": "1200 1 30 0", "ERST": "200010"}
    projector = connect(double)
    assert poll(projector, False) == ("off", ["projector-error", "projector-warning"])
    assert [fault.detail for fault in projector.faults] == ["fan", "filter"]
    double.answers = {"LAMP": "ERR1", "ERST": "000000"}
    assert poll(projector, False, 300) == ("off", [])
    assert projector.health.lamp_hours == [1200, 30]
    double.answers = dict.fromkeys(["POWR", "LAMP", "ERST"], "ERR4")
    assert poll(projector, False, 315) == (None, ["projector-error"])


@pytest.mark.parametrize("answers", [{}, dict.fromkeys(["POWR", "LAMP", "ERST"], "ERR3")])
def test_one_that_never_gets_there_is_reported_in_the_end(double, answers):
    double.power = COOLING
    double.answers |= answers
    projector = connect(double)
    assert poll(projector, True, 1000, 1200)[1] == []
    assert poll(projector, True, 1400)[1] == ["projector-stuck"]


@pytest.mark.parametrize(
    ("greeting", "answers", "code"),
    [
        (b"", {}, "projector-silent"),
        (b"HTTP/1.1 400 Bad Request\r\n", {}, "projector-garbled"),
        (bytes(range(256)), {}, "projector-garbled"),
        (b"x" * 200_000, {}, "projector-garbled"),
        (None, {"POWR": "7"}, "projector-garbled"),
        (None, {"ERST": "\x1b[2J"}, "projector-garbled"),
    ],
    ids=range(6),
)
def test_silence_and_garbage_are_faults_that_pass(double, greeting, answers, code):
    good, double.greeting = double.answers, greeting
    double.answers = good | answers
    projector = connect(double, 0.3 if greeting == b"" else 10)
    assert poll(projector, False) == (None, [])
    assert poll(projector, False) == (None, [code])
    double.greeting, double.answers = None, good
    assert poll(projector, False) == ("off", [])


def test_an_absent_one():
    with projector_double() as double:
        projector = connect(double)
    assert poll(projector, True, 0, 2) == (None, ["projector-silent"])


@pytest.mark.parametrize("quirk", [{"padding": "\0\0"}, {"declines_in_standby": True}], ids=str)
def test_one_that_bends_the_protocol_is_switched_all_the_same(double, quirk):
    vars(double).update(quirk, is_instant=True)
    projector = connect(double)
    assert poll(projector, True) == ("on", [])
    assert poll(projector, False, 10, 1000)[1] == []
    assert double.power == OFF


@pytest.mark.parametrize("lamp", ["many 1", f"{'9' * 400} 1", "12"], ids=range(3))
def test_a_bad_lamp_answer_hides_neither_the_power_nor_a_failure(double, lamp):
    double.answers = {"LAMP": lamp, "ERST": "200000"}
    assert poll(connect(double), False) == ("off", ["projector-error"])


def test_lamp_and_errors_are_asked_for_every_five_minutes(double):
    poll(connect(double), False, *range(0, 600, 15))
    assert Counter(double.asked) == {"POWR": 40, "LAMP": 2, "ERST": 2}
