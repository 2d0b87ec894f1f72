"""Files that earlier releases wrote, from simulated sensors. They are never made anew."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from appliance.model.headings import HeadingSample
from appliance.nodes.enrolment import read_registry, read_ticket
from appliance.storage.recordings.gyro_file import read_samples
from appliance.storage.site.backgrounds import load_backgrounds
from appliance.storage.site.calibration_file import load_calibrated
from appliance.storage.site.site_file import load_site
from tests.support.halls import tagfloor
from tests.support.real import table
from tests.support.stored import with_a_key

HERE = Path(__file__).parent


def test_a_site_file_opens():
    site = load_site(HERE / "site-1.toml")
    west, east = site.sensors
    assert (west.rotation, west.serial, west.focal) == ((0, 5, 90), "A00362A01234567A", 575.8)
    assert (site.field.size, east.position) == ((7, 6), (5.2, 3, 5.3))
    assert site.projectors[1].viewport == (1920, 0, 1920, 1080)
    assert site.projectors[1].corners[0] == (7.1, -0.2)
    assert site.masks[0].corners == ((7.2, 0), (8.5, 1.2))
    assert site.gyroscopes.port == Path("/dev/ttyACM0")
    assert (site.game.mode, site.game.round_seconds, site.game.player_limit) == ("freeze", 120, 12)
    assert (site.display.delay, site.display.turn, site.log.keep_days) == (0.12, 90, 30)
    assert site.hours.timezone == "Europe/Amsterdam"
    assert (site.pjlink[0].address, site.tuio.address) == ("192.168.1.30", "192.168.1.20:3333")
    assert site.metrics


def test_a_recording_with_gyroscopes_is_tracked(tmp_path):
    figures = tagfloor("track", HERE / "recording-1", "--out", tmp_path / "out.csv", "--json")
    assert [figures[key] for key in ("tracks", "frames", "skipped")] == [1, 12, 0]
    rows = table((tmp_path / "out.csv").read_text())
    assert rows[-1]["t"] == "0.7554"
    for row in rows:  # they walked along x at 1 m/s
        place = float(row["x"]), float(row["y"])
        assert place == pytest.approx((1 + float(row["t"]), 1), abs=0.05)
    samples = list(read_samples(HERE / "recording-1"))
    assert (len(samples), samples[-1]) == (20, HeadingSample(3, 0.76, 0.69))


def assert_is_the_calibrated_hall(site_file):
    site = load_calibrated(site_file)
    east = site.sensors[1]
    assert (east.serial, east.position) == ("A00362000000000A", (5.2521, 1.4298, 5.38))
    assert east.rotation == (1.4638, -0.3759, -1.1949)
    assert site.projectors[0].corners[0] == (7.5038, -0.4722)
    assert (site.picture.screen, site.picture.error_cm) == ((1920, 1080), 1.9)
    assert (site.calibration.seams[0].crossings, site.steps_left()) == (15, [])
    assert [mask.corners for mask in site.masks] == [((7.2, 0), (8.5, 1.2))]
    rooms = load_backgrounds(site, [(120, 160)] * 2)
    assert [np.median(room) for room in rooms] == pytest.approx([5322, 5380], abs=100)


def test_a_calibration_opens_and_its_history_is_restored(tmp_path):
    site_file = shutil.copytree(HERE / "calibration-1", tmp_path / "hall") / "site.toml"
    assert_is_the_calibrated_hall(site_file)
    past = tagfloor("calibrate", "history", "--site", site_file, "--json")["calibrations"]
    assert [one["change"] for one in past] == ["names", "background", "sensors", "projector"]
    assert past[-1]["date"] == "2027-01-02T12:23:13+00:00"
    tagfloor("calibrate", "restore", 2, "--site", site_file)
    assert load_calibrated(site_file).steps_left() == ["sensors", "projector"]


def test_a_backup_is_restored(tmp_path):
    site_file = tmp_path / "site.toml"
    tagfloor("calibrate", "restore", "--from", HERE / "backup-1.zip", "--site", site_file)
    assert_is_the_calibrated_hall(site_file)


def test_a_calibration_in_format_2_has_the_optics_and_one_in_format_1_keeps_the_old_default():
    old, new = (load_calibrated(HERE / f"calibration-{n}/site.toml").sensors[1] for n in (1, 2))
    assert (old.centre, new.focal, new.centre) == (None, 144.2, (78.25, 58.5))
    assert old.position == new.position


def test_a_ticket_and_the_enrolled_nodes_open(tmp_path):
    for name in ("ticket-1.json", "nodes-1.json"):
        (tmp_path / name).write_bytes(with_a_key(name))
    ticket, registry = read_ticket(tmp_path / "ticket-1.json"), read_registry(tmp_path / name)
    assert ticket.box.endpoint == registry.nodes[ticket.node].endpoint == "tls/127.0.0.1:7447"
