"""Hours, dates and addresses as they may be mistyped: each is refused, or can be used."""

import socket
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import ValidationError

from appliance.hours.override import LONGEST_OVERRIDE, new_override
from appliance.hours.schedule import opening_at
from appliance.model.errors import UserError
from appliance.site.hours import DAY, OpeningHours, dates, spans
from appliance.site.venue import host_and_port
from tests.support.bad_input.damage import altered
from tests.support.bad_input.typing_slips import mistyped

INSTANTS = st.datetimes(datetime(2026, 1, 1), datetime(2046, 1, 1), timezones=st.just(UTC))
# Among them are clocks that change at midnight, and by half an hour.
ZONES = st.sampled_from(
    ["Europe/Amsterdam", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati"]
)
TIMES = st.builds(
    "{}{}{}".format,
    st.integers(0, 25),
    st.sampled_from(["", ":00", ".30", "h", "h15", "45", ":60"]),
    st.sampled_from(["", "", "am", " p.m."]),
)
SPANS = st.lists(st.builds("{}-{}".format, TIMES, TIMES), min_size=1, max_size=2).map(", ".join)
TYPED_SPANS = SPANS | mistyped("8:30-12:00, 13:00-15:30", "9am to 5 p.m.", "20:00-02:00", "closed")
TYPED_DATES = st.dates().map(str) | mistyped("2027-04-27", "2027/7/17 to 2027/8/29")
SCHOOL = {
    "timezone": "Europe/Amsterdam",
    "weekdays": "8:30-15:30",
    "sunday": ["00:00-02:30", "20:00-04:00"],
    "closed": ["2027-04-27", "2027-07-17 to 2027-08-29"],
}


def read(parse, typed):
    """None if it is refused, which must be in our words and not in Python's."""
    try:
        return parse(typed)
    except ValueError as error:
        assert type(error) is ValueError
        assert str(error).startswith(('"', "the times overlap", "a port is", "not a host's"))
        return None


@given(TYPED_SPANS)
def test_a_days_times_are_in_order_and_at_most_a_day_long(typed):
    minutes = [minute for span in read(spans, (typed,)) or () for minute in span]
    assert minutes == sorted(minutes)
    for start, end in zip(minutes[::2], minutes[1::2], strict=True):
        assert 0 <= start < DAY and start < end <= start + DAY


@given(TYPED_DATES)
def test_dates_are_in_order_and_read_the_same_when_written_plainly(typed):
    if found := read(dates, typed):
        assert found[0] <= found[1]
        assert dates("{} to {}".format(*found)) == found


@given(
    altered(SCHOOL)
    | st.fixed_dictionaries({"timezone": ZONES, "daily": SPANS, "closed": st.lists(TYPED_DATES)})
    | st.fixed_dictionaries({"timezone": mistyped("Europe/Amsterdam", "UTC"), "daily": SPANS}),
    INSTANTS,
)
def test_hours_that_are_taken_change_just_when_they_say(table, now):
    try:
        hours = OpeningHours.model_validate(table)
    except ValidationError:
        return
    assert OpeningHours.model_validate(hours.to_json()) == hours
    opening = opening_at(now, hours, None)
    if opening.until:
        change = opening.until.astimezone(UTC)
        assert change > now
        assert opening_at(change - timedelta(microseconds=1), hours, None) == opening
        assert opening_at(change, hours, None).is_open != opening.is_open


@given(
    st.tuples(mistyped("1h30m", "1.5 hours", "2d", "999999d"), st.none())
    | st.tuples(st.none(), TIMES | mistyped("18:00", "2027-03-01 8:30", "9999-12-31 24:00")),
    INSTANTS | st.just(datetime(2027, 2, 25, tzinfo=UTC)),
    ZONES.map(ZoneInfo) | st.none(),
)
@example((None, "\udce9"), datetime(2027, 1, 1, tzinfo=UTC), None)  # Latin-1 on the command line
def test_an_override_holds_from_now_until_an_end_within_its_limit(typed, now, zone):
    try:
        override = new_override(True, *typed, now, zone)
    except UserError as error:
        causes = ("not a length of time", "--for", "--until", "that is over", "an override lasts")
        assert any(cause in str(error) for cause in causes)
    else:
        assert override.holds(now)
        assert not override.holds(now + LONGEST_OVERRIDE)


@given(mistyped("192.168.001.020:4352", "beamer.local", "[::1]:99", "fe80::1%eth0"))
@example("fe80::1%" + "e" * 70)
@example("fe80::1%a..b")
def test_an_address_can_be_given_to_the_resolver(typed):
    if found := read(lambda text: host_and_port(text, 7), typed):
        assert found[0].isprintable() and 0 < found[1] < 65536
        with suppress(socket.gaierror):  # with this flag no name is looked up
            socket.getaddrinfo(*found, flags=socket.AI_NUMERICHOST)


@pytest.mark.parametrize("typed", ["192.168.1_0.20", "192.168.+1.20", "192.168. 1.20"])
def test_a_slip_in_an_address_is_not_taken_for_a_number(typed):
    assert read(lambda text: host_and_port(text, 7), typed) is None
