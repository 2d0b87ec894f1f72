"""Opening and closing on a fake clock."""

import asyncio
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from appliance.hours.override import new_override, override_path, write_override
from appliance.hours.schedule import opening_at
from appliance.hours.tracker import HoursTracker
from appliance.model.errors import UserError
from appliance.site.hours import OpeningHours
from appliance.site.venue import ProjectorPower
from appliance.venue.projector import ProjectorLink
from tests.support.doubles.projector import ON, projector_double

ZONE = "Europe/Amsterdam"  # in 2027 its clocks change on 28 March and 31 October
SCHOOL = OpeningHours(
    timezone=ZONE,
    weekdays="8:30-15:30",
    wednesday="8:30-12:00, 13:00-14:00",
    saturday="20:00-04:00",
    closed=["2027-03-29"],
)


def utc(text):
    return datetime.fromisoformat(f"2027-{text}").replace(tzinfo=UTC)


class Playground:
    def __init__(self, folder, hours, start):
        self._site_file, self.hours = folder / "site.toml", hours
        self.now, self.t, self.is_clock_lost = utc(start), 0.0, False
        self.boot()

    def boot(self):
        self.opening_hours = HoursTracker(
            self._site_file, lambda: None if self.is_clock_lost else self.now
        )

    def override(self, is_open, length=None, end=None):
        override = new_override(is_open, length, end, self.now, self.hours.zone)
        write_override(override_path(self._site_file), override)

    def after(self, seconds, has_guide=False, has_frame_reader=False):
        self.now, self.t = self.now + timedelta(seconds=seconds), self.t + seconds
        self.opening_hours.poll(self.hours, self.t, has_guide, has_frame_reader)
        return self.opening_hours.opening

    def set_clock(self, text):
        self.now = utc(text) - timedelta(seconds=1)
        return self.after(1)


def test_a_week_across_summer_time_and_power_cuts(tmp_path):
    box, changes, lights = Playground(tmp_path, SCHOOL, "03-24 23:59"), [], []
    cuts = [(utc("03-25 07:00"), utc("03-25 08:10")), (utc("03-26 17:30"), utc("03-26 17:45"))]
    was_open = was_lit = False
    with projector_double(is_instant=True) as double:
        projector = ProjectorLink(ProjectorPower(address=double.address))
        while box.now < utc("04-01 00:00"):
            if box.now == utc("03-26 17:00"):
                box.override(True, end="20:00")
            is_open = box.after(60).is_open
            if any(start <= box.now < end for start, end in cuts):
                box.boot()
                is_open, double.power = False, "0"
            elif box.opening_hours.wants_light != (double.power == ON):
                asyncio.run(projector.poll(box.opening_hours.wants_light, box.t))
            changes += [f"{box.now:%a %H:%M}"] * (is_open != was_open)
            lights += [f"{box.now:%a %H:%M}"] * ((double.power == ON) != was_lit)
            was_open, was_lit = is_open, double.power == ON
    # In UTC, worked out by hand: the zone is one hour ahead until Sunday 01:00, and then two.
    assert changes == [
        *("Thu 08:10", "Thu 14:30"),  # the power was off at opening time
        *("Fri 07:30", "Fri 14:30"),
        *("Fri 17:01", "Fri 17:30", "Fri 17:45", "Fri 19:00"),  # an override, through a cut
        *("Sat 19:00", "Sun 02:00"),  # seven hours, though the wall's clock shows eight
        *("Tue 06:30", "Tue 13:30"),  # Monday is a closed date
        *("Wed 06:30", "Wed 10:00", "Wed 11:00", "Wed 12:00"),
    ]
    assert lights[1::2] == changes[1::2]
    assert lights[::2] == [
        *("Thu 08:10", "Fri 07:29", "Fri 17:01", "Fri 17:45"),
        *("Sat 18:59", "Tue 06:29", "Wed 06:29", "Wed 10:59"),
    ]


@pytest.mark.parametrize(
    ("times", "now", "is_open", "until"),
    [
        ("02:30-06:00", "03-28 00:00", False, "03-28 01:30"),  # there is no 02:30
        ("02:30-03:15", "03-28 00:00", False, "04-04 00:30"),
        ("00:00-02:30", "10-31 00:00", True, "10-31 00:30"),  # there are two
        ("00:00-02:30", "10-31 01:10", False, "11-06 23:00"),
        ("00:00-24:00", "10-31 00:00", True, "10-31 23:00"),
    ],
)
def test_times_within_a_change_of_the_clocks(times, now, is_open, until):
    opening = opening_at(utc(now), OpeningHours(timezone=ZONE, sunday=times), None)
    assert (opening.is_open, opening.until.astimezone(UTC)) == (is_open, utc(until))


def test_without_a_zone_it_follows_the_boxs(monkeypatch):
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "America/New_York")  # its clocks change on 14 March
            time.tzset()
            opening = opening_at(utc("03-12 23:00"), OpeningHours(weekdays="9-17"), None)
    finally:
        time.tzset()
    assert opening.until == utc("03-15 13:00")


def test_days_that_join_have_no_closing_between_them():
    for hours, until in (
        (OpeningHours(timezone="UTC", weekdays="00:00-24:00"), utc("03-27 00:00")),
        (OpeningHours(timezone="UTC", daily="00:00-24:00"), None),
        (OpeningHours(timezone="UTC", closed="2027-07-17"), utc("07-17 00:00")),
    ):
        opening = opening_at(utc("03-23 12:00"), hours, None)
        assert (opening.is_open, opening.until) == (True, until)


def test_a_clock_that_is_lost_or_set_while_running(tmp_path):
    box = Playground(tmp_path, SCHOOL, "03-25 02:00")
    assert not box.after(1).is_open
    box.is_clock_lost = True
    assert box.after(1).is_open
    assert [fault.code for fault in box.opening_hours.faults] == ["hours-ignored"]
    box.is_clock_lost = False
    settings = ("03-25 07:30", "03-25 07:29:58", "03-25 14:30", "03-24 09:00")
    assert [box.set_clock(text).is_open for text in settings] == [True, False, False, True]
    assert not box.opening_hours.faults


def test_an_override_given_on_a_clock_that_ran_ahead_does_not_last(tmp_path):
    box = Playground(tmp_path, SCHOOL, "09-01 09:00")
    box.override(False, "1h")
    assert box.set_clock("09-01 08:00").cause == "override"
    assert box.set_clock("03-25 09:00").is_open


def test_a_damaged_override_is_reported_and_the_schedule_holds(tmp_path):
    box = Playground(tmp_path, SCHOOL, "03-25 09:00")
    (tmp_path / "override.json").write_text('{"format": 1, "is_open": fal')
    assert box.after(1).is_open
    assert [fault.code for fault in box.opening_hours.faults] == ["override-damaged"]


def test_an_installer_keeps_it_open_until_a_minute_after_the_guide(tmp_path):
    box = Playground(tmp_path, SCHOOL, "03-25 20:00")
    assert box.after(1, has_frame_reader=True).is_open
    assert not box.after(1).is_open
    assert box.after(1, has_guide=True).cause == "installer"
    assert (box.after(59).is_open, box.opening_hours.wants_light) == (True, True)
    assert (box.after(2).is_open, box.opening_hours.wants_light) == (False, False)


@pytest.mark.parametrize(
    ("is_open", "length", "end", "until"),
    [
        (True, None, None, "03-27 17:00"),
        (False, None, None, "03-28 03:00"),
        (True, "1h 30 min", None, "03-27 16:30"),
        (True, "1.5 hours", None, "03-27 16:30"),
        (True, None, "9pm", "03-27 20:00"),
        (True, None, "midnight", "03-27 23:00"),
        (False, None, "08:30", "03-28 06:30"),
        (False, None, "2027-03-30 8:30", "03-30 06:30"),
        (False, None, "2027-03-30", "03-29 22:00"),
    ],
)
def test_an_overrides_end(is_open, length, end, until):
    override = new_override(is_open, length, end, utc("03-27 15:00"), ZoneInfo(ZONE))
    assert override.until == utc(until)


@pytest.mark.parametrize(
    ("length", "end", "cause"),
    [
        ("2", None, "not a length"),
        ("15d", None, "at most 14 days"),
        ("0m", None, "over already"),
        (None, "9:00", "am or pm"),
        (None, "2027-03-01", "over already"),
        (None, "30/03/2027", "year first"),
        (None, "0001-01-01", "--until"),
        ("1h", "18:00", "not both"),
    ],
)
def test_an_override_with_no_clear_end_is_refused(length, end, cause):
    with pytest.raises(UserError, match=cause):
        new_override(True, length, end, utc("03-27 15:00"), ZoneInfo(ZONE))
