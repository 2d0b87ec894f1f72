"""The venue's tables, as people type them."""

import re
from datetime import date
from pathlib import Path

import pytest

from appliance.model.errors import UserError
from appliance.site.schema import REFERENCE_SITE
from appliance.site.venue import host_and_port
from appliance.storage.site.site_file import load_site, site_text

MONDAY = date(2027, 3, 22)


@pytest.fixture
def load(tmp_path):
    def load(tables):
        (tmp_path / "site.toml").write_text(f"{site_text(REFERENCE_SITE)}\n{tables}\n")
        return load_site(tmp_path / "site.toml")

    return load


def in_hours(spans):
    return [minutes / 60 for span in spans for minutes in span]


@pytest.mark.parametrize(
    ("typed", "hours"),
    [
        ('"8:30-15:30"', [8.5, 15.5]),
        ('" 08.30 \N{EN DASH} 15.30 "', [8.5, 15.5]),
        ('"8h30-15h"', [8.5, 15]),
        ('"0830-1530"', [8.5, 15.5]),
        ('"08:30:00-15:30:00"', [8.5, 15.5]),
        ('"9-17"', [9, 17]),
        ('"9\N{NON-BREAKING HYPHEN}12 AND 13-17,"', [9, 12, 13, 17]),
        ('"8:30 AM to 3:30 p.m."', [8.5, 15.5]),
        ('"9-5pm"', [9, 17]),
        ('"1-5pm"', [13, 17]),
        ('"12am-noon"', [0, 12]),
        ('"8:30-12:00, 13:00-15:30"', [8.5, 12, 13, 15.5]),
        ('["8:30-12", "13-15:30"]', [8.5, 12, 13, 15.5]),
        ('"20:00-02:00"', [20, 26]),
        ('"10am-2am"', [10, 26]),
        ('"20:00-2:00"', [20, 26]),
        ('"8pm-8am"', [20, 32]),
        ('"05:00-22:00"', [5, 22]),
        ('"5-9am"', [5, 9]),
        ('"6pm-12am"', [18, 24]),
        ('"6pm-12"', [18, 24]),
        ('"9:00-00:00"', [9, 24]),
        ('"6pm-midnight"', [18, 24]),
        ('"00:00-24:00"', [0, 24]),
        ('"Closed"', []),
        ("[]", []),
    ],
)
def test_times_are_read_as_they_were_meant(load, typed, hours):
    assert in_hours(load(f"[hours]\nmonday = {typed}").hours.spans_on(MONDAY)) == hours


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('monday = "8:30-3:30"', "that day or the next"),
        ('monday = "7pm-9"', "that day or the next"),
        ('monday = "8:30-12:00, 1:00-3:00"', "night or the afternoon"),
        ('monday = "8:30-12:00, 13:00-3:30"', "that day or the next"),
        ('monday = "17:00-09:00"', "that day or the next"),
        ('monday = "1:30-15:00"', "night or the afternoon"),
        ('monday = "1-12pm"', "night or the afternoon"),
        ('monday = "9-12am"', "noon or midnight"),
        ('monday = "9am-12:30am"', "noon or midnight"),
        ('monday = "12am-3pm"', "noon or midnight"),
        ('monday = "6pm-12pm"', "next noon"),
        ('monday = "17:00-15:00"', "next noon"),
        ('monday = "10-2am"', "morning or the evening"),
        ('monday = "8-13, 12-15"', "overlap"),
        ('monday = "8.5-15"', "not a time of day"),
        ('monday = "8:30-25:00"', "not a time of day"),
        ('monday = "9:00-9:00"', "takes no time"),
        ('monday = ["8:30", "15:30"]', "not from one time to another"),
        ("monday = true", "not from one time to another"),
        ('Monday = "9-17"', "Did you mean monday?"),
        ('closed = ["01/02/2027"]', "year first"),
        ('closed = ["2027-02-30"]', "no calendar has"),
        ('closed = ["2027-12-24 to 2027-01-02"]', "ends before it starts"),
        ("closed = [[2027-12-24, 2028-01-02]]", "year first"),
        ('timezone = "amsterdam"', "Europe/Amsterdam"),
        ('timezone = "../passwd"', "no such time zone"),
        ('timezone = "EST"', "when its clocks change"),
    ],
)
def test_what_is_wrong_or_could_mean_two_things_is_refused(load, line, cause):
    with pytest.raises(UserError, match=cause):
        load(f"[hours]\n{line}")


def test_a_date_beats_a_day_which_beats_its_group(load):
    site = load("""
        [hours]
        daily = "10-11"
        weekdays = "9-17"
        tuesday = "closed"
        wednesday = "9-12"
        closed = [2027-03-25, "2027/3/28 - 2027/3/29"]
    """)
    week = [in_hours(site.hours.spans_on(MONDAY.replace(day=day))) for day in range(22, 31)]
    assert week == [[9, 17], [], [9, 12], [], [9, 17], [10, 11], [], [], []]


def test_with_only_closed_dates_other_days_are_open(load):
    hours = load("[hours]\nclosed = 2027-03-23").hours
    assert [in_hours(hours.spans_on(MONDAY.replace(day=day))) for day in (22, 23)] == [[0, 24], []]


def test_the_examples_tables_load_and_survive_being_written(tmp_path):
    example = (Path(__file__).parents[2] / "deploy/site.example.toml").read_text()
    (path := tmp_path / "site.toml").write_text(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", example))
    site = load_site(path)
    assert all([site.hours, site.pjlink, site.tuio, site.metrics])
    path.write_text(site_text(site))
    assert load_site(path) == site


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("beamer.local", ("beamer.local", 7)),
        (" 192.168.001.020:4352", ("192.168.1.20", 4352)),
        ("::1", ("::1", 7)),
        ("[::1]:99", ("::1", 99)),
    ],
)
def test_addresses(typed, meant):
    assert host_and_port(typed, 7) == meant


@pytest.mark.parametrize("typed", ["", "3333", "192.168.1", "a..b", "http://a", "a:0", "a:70000"])
def test_wrong_addresses(load, typed):
    with pytest.raises(UserError, match=r"tuio\.address"):
        load(f'[tuio]\naddress = "{typed}"')


@pytest.mark.parametrize(
    "tables",
    [
        '[[pjlink]]\naddress = "beamer"\npassword = "sesame"',
        '[[pjlink]]\naddress = "beamer"\nwachtwoord = "sesame"',
        '[[pjlink]]\naddress = "admin:sesame@beamer"',
        '[pjlink]\naddress = "beamer"\npassword = "sesame"',
        '[[projector]]\npassword = "sesame"',
        '[[projectors]]\npassword = "sesame"',
    ],
)
def test_a_password_in_the_site_file_is_refused_and_not_repeated(load, tables):
    with pytest.raises(UserError) as refusal:
        load(tables)
    assert "sesame" not in str(refusal.value)
