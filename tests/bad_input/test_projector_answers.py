"""Whatever a projector says, the venue's process goes on and can tell the engine of it."""

import asyncio

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from appliance.site.venue import ProjectorPower
from appliance.venue.projector import ProjectorLink
from tests.support.bad_input.damage import damaged
from tests.support.bad_input.typing_slips import mistyped
from tests.support.doubles.projector import projector_double

ANSWERS = st.one_of(
    st.fixed_dictionaries({command: mistyped(*good)})
    for command, good in {
        "POWR": ("1", "OK", "ERR3"),
        "LAMP": ("1200 1 30 0", "ERR1"),
        "ERST": ("200010", "ERR4"),
    }.items()
)
# The double says no more after a greeting of ours, so the first answer is part of it.
GREETINGS = damaged(b"PJLINK 0\r%1POWR=1\r") | damaged(b"PJLINK 1 0123abcd\r")


@pytest.fixture(scope="module")
def double():
    with projector_double() as double:
        yield double


@given(st.tuples(st.none(), ANSWERS) | st.tuples(GREETINGS, st.just({})), st.booleans())
@example((None, {"POWR": "\x1b[2J" * 9000}), True)
@example((None, {"ERST": "\x1b[2J" * 9000}), True)
def test_an_answer_gives_health_or_a_short_and_printable_fault(double, talk, wanted):
    double.greeting, answers = talk
    double.greeting = double.greeting and double.greeting + b"\r\r"
    double.answers = {"LAMP": "1234 1", "ERST": "000000"} | answers
    projector = ProjectorLink(ProjectorPower(address=double.address), 0.5)
    for now in (0, 1000):
        assert asyncio.run(projector.poll(wanted, now)) > 0
    assert all(0 <= hours < 100_000 for hours in projector.health.lamp_hours)
    assert all(one.detail.isprintable() and len(one.detail) < 300 for one in projector.faults)
    is_in_standby = not wanted and answers.get("POWR", "").upper() == "OK"
    assert projector.health.power or projector.faults or is_in_standby
