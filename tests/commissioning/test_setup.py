from dataclasses import replace

import numpy as np
import pytest

from appliance.model.scene import Guide
from appliance.simulation.bodies import body_capsules, capsule
from appliance.simulation.sensor import Room
from appliance.site.camera import Camera
from appliance.site.schema import REFERENCE_SITE, Mask, PlayField, Projector, Sensor
from appliance.storage.site.site_file import site_text
from tests.support.halls import TWO_SENSORS, SimulatedHall, tagfloor
from tests.support.installer import Installer, changed, thrown
from tests.support.scenes import DATA

ONE_SENSOR = changed(TWO_SENSORS, field=PlayField(size=(3.5, 3.0)), sensors=TWO_SENSORS.sensors[:1])
BENCH = Mask(corners=((0, -0.8), (3, -0.3)))


def stored(hall):
    return hall.site_file.with_name("calibration.json").read_bytes()


def prepared(folder, seed=2, site=TWO_SENSORS, **options):
    hall = SimulatedHall(folder, seed, site, **options)
    names = [sensor.name for sensor in site.sensors]
    serials = [
        f"--serial={name}={serial}" for name, serial in zip(names, hall.serials, strict=True)
    ]
    hall.tagfloor("calibrate", "names", *serials)
    return hall


def test_setup_takes_a_careless_site_file_to_circles_on_players(commissioned):
    hall, report = commissioned
    yaws = [abs(one.rotation[2]) for one in hall.guess.sensors]
    assert max(yaws) > 160
    assert report["accepted"]
    assert [sensor["serial"] for sensor in report["sensors"]] == hall.serials
    assert hall.seam_errors().max() < 0.03
    assert hall.circle_errors(4).max() < 0.05
    for truth, fitted in zip(hall.truth.sensors, hall.site.sensors, strict=True):
        assert fitted.position[2] == pytest.approx(truth.position[2], abs=0.05)
        assert fitted.rotation[:2] == pytest.approx(truth.rotation[:2], abs=1)
    assert hall.site_file.read_text() == site_text(hall.guess)
    handover = {path.name for path in hall.site_file.with_name("handover").iterdir()}
    assert handover == {"acceptance.txt", "coverage.png", "backup.zip"}


def test_a_second_run_has_nothing_left_to_do(hall):
    before = stored(hall)
    assert hall.commission()["accepted"]
    assert (stored(hall), hall.guides) == (before, [])


def test_a_replaced_sensor_is_fitted_to_the_others(hall):
    before = hall.site
    hall.bump(2, (1, -2, 11), (0.2, -0.1, 0), is_replaced=True)
    assert hall.commission()["accepted"]
    assert not any(guide.mark for guide in hall.guides)
    after = hall.site
    assert [one == other for one, other in zip(before.sensors, after.sensors, strict=True)] == [
        True,
        True,
        False,
        True,
    ]
    assert after.projectors == before.projectors
    assert hall.seam_errors().max() < 0.03


def test_someone_who_stays_in_view_is_noticed_and_nothing_is_stored(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.commissioning.empty_room.PATIENCE_SECONDS", 5)
    hall = prepared(tmp_path)
    before, hall.show = stored(hall), lambda guide: None
    assert "someone is in view" in hall.tagfloor("calibrate", "background", status=2)
    assert stored(hall) == before


def test_a_post_that_looks_like_a_person_can_be_masked(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.commissioning.empty_room.PATIENCE_SECONDS", 5)
    hall = prepared(tmp_path, site=ONE_SENSOR)
    hall.site_file.write_text(site_text(hall.truth))
    post = [
        capsule((2.5, 2, 1.2), (2.5, 2, 1.5), 0.09),
        capsule((2.3, 2, 1.25), (2.7, 2, 1.25), 0.07),
    ]
    hall.capsules = lambda t: np.vstack(post)
    assert "near (2.5, " in hall.tagfloor("calibrate", "background", status=2)
    masks = (Mask(corners=((3, 2.4), (2, 1.6))),)
    hall.site_file.write_text(site_text(changed(hall.truth, masks=masks)))
    assert hall.tagfloor("calibrate", "background")["steps_left"] == ["projector"]


def test_a_mask_stays_over_its_bench_when_the_field_is_moved(tmp_path):
    hall = prepared(tmp_path, site=ONE_SENSOR)
    hall.site_file.write_text(site_text(changed(hall.guess, masks=(BENCH,))))
    hall.tagfloor("calibrate", "background")
    seats = np.array([(x, y, 0) for x in np.linspace(0.02, 2.98, 9) for y in (-0.78, -0.32)])
    before = Camera.of(hall.site.sensors[0])
    for _ in range(2):
        hall.tagfloor("calibrate", "projector", "--marks", 6)
        after, masks = Camera.of(hall.site.sensors[0]), hall.site.masks

        def is_masked(places, after=after, masks=masks):
            moved = (places - before.position) @ before.axes @ after.axes.T + after.position
            return [any(mask.covers(x, y) for mask in masks) for x, y, _ in moved]

        assert not all(is_masked(seats, masks=[BENCH]))
        assert all(is_masked(seats))
        assert not any(is_masked(np.add(seats, (0, 0.62, 0))))
    later = Mask(corners=((0, 0), (1, 1)))
    hall.site_file.write_text(site_text(changed(hall.guess, masks=(BENCH, later))))
    assert hall.site.masks == (*masks, later)


def test_with_no_floor_the_walk_gives_height_and_tilt(tmp_path):
    hall = prepared(tmp_path, room=Room(dark_floor=1.0))
    hall.bump(0, (4, -3, 0))
    assert hall.tagfloor("calibrate", "background")["sensors"][0]["floor_error_cm"] is None
    hall.tagfloor("calibrate", "sensors", "--seconds", 40)
    assert hall.site.sensors[0].rotation[:2] == pytest.approx(
        hall.truth.sensors[0].rotation[:2], abs=1.5
    )
    assert hall.seam_errors().max() < 0.05


def test_the_walk_leaves_the_rig_square_with_the_tape_measure(tmp_path):
    hall = prepared(tmp_path, 2000, REFERENCE_SITE)
    hall.tagfloor("calibrate", "background")
    hall.tagfloor("calibrate", "sensors")
    for fitted, true in zip(hall.site.sensors, hall.truth.sensors, strict=True):
        assert fitted.rotation[2] == pytest.approx(true.rotation[2], abs=4)
        assert fitted.position == pytest.approx(true.position, abs=0.5)


def test_a_walk_that_never_crosses_a_seam_names_it_and_changes_nothing(hall):
    before, hall.show = stored(hall), lambda guide: None
    south = changed(hall.truth, field=PlayField(size=(7, 2.4)))
    hall.crowd = Installer(south, [], 0)
    hall.crowd.read(Guide("Walk"))
    message = hall.tagfloor("calibrate", "sensors", "--seconds", 8, status=2)
    assert "Walk to and fro under north-west" in message
    assert stored(hall) == before


def test_two_walkers_are_refused(tmp_path):
    hall = prepared(tmp_path)
    hall.tagfloor("calibrate", "background")
    other, alone = Installer(hall.truth, [], 9), hall.capsules
    other.read(Guide("Walk"))
    hall.capsules = lambda t: np.vstack([alone(t), body_capsules(other.at(t))])
    assert "Walk alone" in hall.tagfloor("calibrate", "sensors", "--seconds", 10, status=2)


def test_mixed_up_kinects_are_refused(hall):
    hall.serials[0], hall.serials[3] = hall.serials[3], hall.serials[0]
    before = stored(hall)
    message = hall.tagfloor("calibrate", "sensors", "--seconds", 15, status=2)
    assert "tagfloor calibrate names" in message
    assert stored(hall) == before


def test_a_step_says_which_comes_before_it(tmp_path):
    hall = prepared(tmp_path)
    for step in ("sensors", "projector"):
        assert "calibrate background" in hall.tagfloor("calibrate", step, status=2)


def test_two_small_pictures_cut_the_field_to_what_they_light(tmp_path):
    rng = np.random.default_rng(3)
    halves = [[(x, 2.6), (x + 3.6, 2.6), (x + 3.6, 0.3), (x, 0.3)] for x in (0.2, 3.2)]
    projectors = tuple(
        Projector(corners=half, viewport=(1920 * number, 0, 1920, 1080))
        for number, half in enumerate(halves)
    )
    pictures = [
        thrown(rng, half, is_mirrored)
        for half, is_mirrored in zip(halves, (False, True), strict=True)
    ]
    hall = prepared(tmp_path, site=changed(TWO_SENSORS, projectors=projectors), pictures=pictures)
    width, depth = hall.commission()["field"]
    assert 5.8 < width < 7
    assert 1.7 < depth < 2.6
    for number, (left, right) in enumerate([(0.15, 2.5), (4, width - 0.15)]):
        area = (left, 0.15), (right, depth - 0.15)
        assert hall.circle_errors(3, number, area).max() < 0.05


def test_stopping_short_of_a_mark_gets_it_shown_again(hall):
    read = hall.installer.read

    def misread(guide):
        is_off = guide.advice.startswith("Mark 7 ")
        read(
            replace(guide, mark=replace(guide.mark, across=guide.mark.across + 0.1))
            if is_off
            else guide
        )

    hall.installer.read = misread
    hall.tagfloor("calibrate", "projector", "--marks", 8)
    assert any(guide.advice.startswith("Once more") for guide in hall.guides)
    assert hall.circle_errors(3).max() < 0.05


def test_marks_that_are_not_stood_on_never_replace_a_good_picture(hall):
    before = stored(hall)
    hall.installer._pictures = [[(1, 2.0), (6, 2.1), (6, 2.0), (1, 1.9)]]
    assert "on one line" in hall.tagfloor("calibrate", "projector", status=2)
    assert stored(hall) == before


def test_a_recording_that_is_never_empty_is_calibrated_in_its_own_folder(tmp_path):
    hall = SimulatedHall(tmp_path / "walk", 4, TWO_SENSORS)
    hall.installer.read(Guide("Walk about between south-west and south-east"))
    folder = hall.record(20, rate=10)
    assert tagfloor("calibrate", "sensors", "--from", folder, "--json")["steps_left"] == [
        "projector"
    ]
    assert hall.seam_errors().max() < 0.04
    tagfloor("track", folder, "--out", tmp_path / "tracks.csv")
    rows = (tmp_path / "tracks.csv").read_text().splitlines()[1:]
    assert {row.split(",")[1] for row in rows} == {"1"}


@pytest.mark.skipif(not DATA, reason="TAGFLOOR_DATA does not name the real data")
def test_the_real_floor_is_found_between_its_walls_and_real_people_are_noticed(tmp_path):
    sensor = Sensor(name="a", position=(1.5, 1.0, 2.8))
    (tmp_path / "site.toml").write_text(site_text(changed(ONE_SENSOR, sensors=(sensor,))))
    (tmp_path / "a").mkdir()
    for picture in sorted((DATA / "groups").glob("*.png"), key=lambda path: path.stem == "empty"):
        (tmp_path / "a/0.png").write_bytes(picture.read_bytes())
        found = tagfloor("calibrate", "background", "--from", tmp_path, "--json", status=None)
        assert ("someone is in view" in found) == (picture.stem != "empty")
    assert found["sensors"][0]["position"][2] == pytest.approx(2.54, abs=0.02)


def test_a_walk_that_joins_two_halves_at_one_place_does_not_replace_good_poses(hall):
    before, hall.show = stored(hall), lambda guide: None
    rows = [
        (0.3, 0.6),
        (6.7, 0.6),
        (6.7, 1.9),
        (0.3, 1.9),
        (0.3, 4.1),
        (6.7, 4.1),
        (6.7, 5.4),
        (0.3, 5.4),
    ]
    hall.installer.read(Guide("Walk"))
    hall.installer._route = list(np.array((rows + rows[::-1]) * 2))
    hall.installer._place = np.array(rows[0])
    assert "Cross more between" in hall.tagfloor("calibrate", "sensors", "--seconds", 25, status=2)
    assert stored(hall) == before


def test_a_bumped_sensor_is_measured_again_when_it_is_named(hall):
    before, out = hall.site, hall.site_file.with_name("again")
    hall.bump(1, (0, 0, 3))
    assert hall.tagfloor("setup", "--yes", "--sensor", "south-east", "--out", out)["accepted"]
    is_kept = [one == other for one, other in zip(before.sensors, hall.site.sensors, strict=True)]
    assert is_kept == [True, False, True, True]
    assert hall.seam_errors().max() < 0.03


@pytest.mark.parametrize(("site", "number"), [(TWO_SENSORS, 1), (REFERENCE_SITE, 2)])
def test_a_mirrored_sensor_is_named_and_nothing_is_stored(tmp_path, site, number):
    hall = SimulatedHall(tmp_path, 3, site)
    hall.tagfloor("calibrate", "names")
    capture = hall.units[number].capture
    hall.units[number].capture = lambda bodies: capture(bodies)[:, ::-1].copy()
    hall.tagfloor("calibrate", "background")
    before = hall.site
    refusal = hall.tagfloor("calibrate", "sensors", "--seconds", 30, status=2)
    assert f"sensor {site.sensors[number].name} seem mirrored" in refusal
    assert hall.site == before
