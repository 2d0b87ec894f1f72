import math
import shutil

import pytest

from appliance.diagnosis.doctor import Doctor
from appliance.ipc.status import read_status
from appliance.model.errors import UserError
from appliance.model.frames import Intrinsics
from appliance.runtime.inputs import LiveFeed
from appliance.site.schema import PlayField
from appliance.storage.site.calibration_file import KEPT_VERSIONS, load_calibrated, save_calibration
from appliance.storage.site.site_file import site_text
from tests.support.doubles import processes
from tests.support.halls import TWO_SENSORS, SimulatedHall, tagfloor
from tests.support.installer import changed


def calibrate(hall, *arguments, status=0):
    return tagfloor("calibrate", *arguments, "--site", hall.site_file, status=status)


def measured(site):
    return site.sensors, site.projectors, site.field, site.calibration.sensors


def test_the_previous_calibration_comes_back_and_that_can_be_undone(hall):
    first = measured(hall.site)
    hall.bump(0, (3, 0, 0))
    assert hall.tagfloor("calibrate", "background", "--sensor", "south-west")["steps_left"] == [
        "sensors"
    ]
    second = measured(hall.site)
    for wanted in (first, second):
        calibrate(hall, "restore")
        assert measured(LiveFeed().load_site(hall.site_file)) == wanted
    changes = [one["change"] for one in calibrate(hall, "history", "--json")["calibrations"]]
    assert changes[:5] == ["names", "background", "sensors", "projector", "background"]
    calibrate(hall, "restore", 4)
    assert measured(hall.site) == first


def test_one_file_moves_a_site_to_a_new_box(hall, tmp_path):
    calibrate(hall, "backup", tmp_path / "hall.zip")
    site_file = tmp_path / "new/gym.toml"
    site_file.parent.mkdir()
    site_file.write_text("# mine")
    tagfloor("calibrate", "restore", "--from", tmp_path / "hall.zip", "--site", site_file)
    assert measured(LiveFeed().load_site(site_file)) == measured(hall.site)
    assert (tmp_path / "new/gym.toml.1").read_text() == "# mine"


def test_a_damaged_backup_changes_nothing(hall, tmp_path):
    whole, before = (
        hall.site_file.with_name("handover").joinpath("backup.zip").read_bytes(),
        hall.site,
    )
    middle = len(whole) // 2
    for data in (b"", whole[:middle], whole[:middle] + bytes(50) + whole[middle + 50 :]):
        (tmp_path / "bad.zip").write_bytes(data)
        assert "bad.zip" in calibrate(hall, "restore", "--from", tmp_path / "bad.zip", status=2)
        assert hall.site == before


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": 1, "sensors": {"a": {"background": "../x"}}}']
)
def test_a_damaged_calibration_is_named_and_can_be_replaced(hall, text):
    hall.site_file.with_name("calibration.json").write_text(text)
    with pytest.raises(UserError, match=r"calibration\.json.*calibrate restore"):
        load_calibrated(hall.site_file)
    calibrate(hall, "restore")
    assert hall.site.steps_left() == ["projector"]  # all that the history holds


def test_a_lost_background_stops_play_rather_than_going_without(hall):
    shutil.rmtree(hall.site_file.with_name("backgrounds"))
    with pytest.raises(UserError, match="calibration cannot be read"):
        LiveFeed().load_site(hall.site_file)
    nowhere = hall.site_file.with_name("none")
    findings = Doctor(hall.site_file, nowhere, nowhere, read_status(nowhere)).findings(pytest.fail)
    found = next(finding for name, finding in findings if name == "calibration")
    assert [fault.code for fault in found.faults] == ["calibration-damaged"]


def test_a_calibration_that_is_not_finite_is_never_saved(hall):
    site = hall.site
    known = site.calibration.sensors["south-west"]
    broken = changed(known, pose=changed(known.pose, position=(math.nan, 1.0, 5.0)))
    with pytest.raises(UserError):
        save_calibration(
            site.folder, changed(site.calibration, sensors={"south-west": broken}), "x"
        )
    assert hall.site == site


def test_history_is_bounded_and_takes_its_backgrounds_with_it(hall):
    site = hall.site
    for _ in range(KEPT_VERSIONS + 1):
        assert list((site.folder / "backgrounds").iterdir())
        save_calibration(site.folder, changed(site.calibration, sensors={}), "emptied")
    assert len(list((site.folder / "calibrations").iterdir())) == KEPT_VERSIONS
    assert not list((site.folder / "backgrounds").iterdir())


def test_restore_skips_the_half_done_and_a_backup_is_never_of_a_damaged_background(hall, tmp_path):
    before = measured(hall.site)
    for turn in (3, -3):
        hall.bump(0, (turn, 0, 0))
        hall.tagfloor("calibrate", "background", "--sensor", "south-west")
    calibrate(hall, "restore")
    assert measured(hall.site) == before
    name = hall.site.calibration.sensors["south-west"].background
    (hall.site.folder / "backgrounds" / name).write_bytes(b"cut")
    assert "is damaged" in calibrate(hall, "backup", tmp_path / "hall.zip", status=2)


def test_a_larger_field_needs_the_projector_again_and_a_smaller_one_does_not(hall):
    for size, field, left in (((6, 5), (6, 5), []), ((7.5, 6), (7, 6), ["projector"])):
        hall.site_file.write_text(site_text(changed(hall.guess, field=PlayField(size=size))))
        assert (hall.site.field.size, hall.site.steps_left()) == (field, left)


def test_a_corrected_guess_counts_until_the_sensor_is_aligned(hall):
    aligned = hall.site.sensors[1]
    hall.bump(0, (3, 0, 0))
    hall.tagfloor("calibrate", "background", "--sensor", "south-west")
    moved = tuple(changed(one, position=(9.0, 9.0, 5.0)) for one in hall.guess.sensors)
    hall.site_file.write_text(site_text(changed(hall.guess, sensors=moved)))
    assert hall.site.sensors[0].position == (9, 9, 5)
    assert hall.site.sensors[1] == aligned


def test_a_site_file_with_the_measured_pose_as_in_a_recording_keeps_the_background(hall):
    hall.bump(0, (3, 0, 0))
    hall.tagfloor("calibrate", "background", "--sensor", "south-west")
    hall.site_file.write_text(site_text(changed(hall.guess, sensors=hall.site.sensors)))
    assert hall.site.measured(hall.site.sensors[0]).background


def test_a_backup_brings_back_the_rig_and_only_on_request_the_venues_settings(hall, tmp_path):
    rig, backup = measured(hall.site), tmp_path / "hall.zip"
    hall.site_file.write_text(f"{site_text(hall.guess)}\n[log]\nkeep_days = 7\n")
    calibrate(hall, "backup", backup)
    venue = '# the head asked for this\n[hours]\ndaily = "9-17"  # term time\n'
    smaller = changed(hall.guess, field=PlayField(size=(5, 5)), sensors=hall.guess.sensors[:1])
    hall.site_file.write_text(f"{site_text(smaller)}\n{venue}")
    said = calibrate(hall, "restore", "--from", backup)
    assert "field.size: [5.0, 5.0] -> [7.0, 6.0]" in said and "keep_days" not in said
    assert (measured(hall.site), hall.site.log.keep_days) == (rig, 90)
    assert all(line in hall.site_file.read_text() for line in venue.splitlines())
    assert "log.keep_days: not set -> 7" in calibrate(hall, "restore", "--from", backup, "--all")
    assert (hall.site.hours, hall.site.log.keep_days) == (None, 7)
    tagfloor("calibrate", "restore", "--from", backup, "--site", tmp_path / "new/site.toml")
    assert load_calibrated(tmp_path / "new/site.toml").log.keep_days == 7


def test_a_second_command_is_refused_while_one_calibrates(hall):
    refusals = []

    def interrupt(guide):
        hall.installer.read(guide)
        if not refusals:
            refusals.append(processes.tagfloor(*command, status=2)[1])

    command, hall.show = ("calibrate", "restore", "--site", hall.site_file), interrupt
    hall.tagfloor("calibrate", "background")
    assert "another command is calibrating" in refusals[0]


def test_a_units_own_optics_are_stored_but_never_put_under_a_measured_pose(hall, tmp_path):
    fresh = SimulatedHall(tmp_path / "fresh", 1, TWO_SENSORS)
    fresh.tagfloor("calibrate", "names")
    for one, stored in ((hall, (None, None)), (fresh, (580.0, (314.5, 235.5)))):
        one.intrinsics = lambda one=one: [Intrinsics(580.0, (314.5, 235.5))] * len(one.shapes)
        one.tagfloor("calibrate", "background")
        live = LiveFeed().load_site(one.site_file)
        assert {(sensor.focal, sensor.centre) for sensor in live.sensors} == {stored}


@pytest.mark.parametrize(
    ("here", "there", "serial", "question"),
    [
        ("Gym", "North hall", "", 'a backup of "North hall", and this site is "Gym"'),
        ("north  hall ", "North hall", "9", None),
        ("Gym", None, "", None),
        (None, None, "9", "none of this site's cameras"),
    ],
)
def test_another_sites_backup_is_restored_only_after_a_question(
    hall, tmp_path, here, there, serial, question
):
    text, stored = hall.site_file.read_text(), hall.site_file.with_name("calibration.json")
    hall.site_file.write_text(f'name = "{there}"\n' * bool(there) + text)
    calibrate(hall, "backup", tmp_path / "hall.zip")
    hall.site_file.write_text(f'name = "{here}"\n' * bool(here) + text)
    stored.write_text(before := stored.read_text().replace('"serial": "', f'"serial": "{serial}'))
    restore = ["calibrate", "restore", "--from", tmp_path / "hall.zip", "--site", hall.site_file]
    if question:
        assert question in tagfloor(*restore, status=1)
        assert stored.read_text() == before
    tagfloor(*restore, *["--yes"] * bool(question))
    assert stored.read_text() != before
    assert hall.site.name == (here and " ".join(here.split()))
