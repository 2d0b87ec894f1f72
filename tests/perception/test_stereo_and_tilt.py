"""Stereo cameras and steep rigs. `make bench ONLY=rigs` installs whole rooms of them."""

import numpy as np
import pytest

from appliance.model.frames import Frame
from appliance.perception.detector import Detector, clear_heads
from appliance.perception.floor import find_floor, sensor_above_floor
from appliance.simulation.sensor import Room
from appliance.site.camera import Camera
from appliance.site.schema import PlayField, Sensor, Site
from tests.perception.test_hard_scenes import assert_each_keeps_one_track
from tests.support.halls import SimulatedHall
from tests.support.installer import changed
from tests.support.scenes import Scripted, Stage, tag_stage

NOISY = Room(noise=0.25 / 0.15)


def stereo_site(size, *poses):
    sensors = [
        Sensor(name=name, model="realsense-d455", position=position, rotation=rotation)
        for name, (position, rotation) in zip(("south", "north"), poses, strict=False)
    ]
    return Site(field=PlayField(size=size), sensors=sensors)


ABOVE = stereo_site((5, 4), ((2.5, 2, 5.3), (0, 0, 0)))
FACING = stereo_site((5, 4), ((2.5, 0, 3.2), (45, 0, 0)), ((2.5, 4, 3.2), (45, 0, 180)))


@pytest.mark.parametrize("height", [3.0, 5.3])
def test_simulated_stereo_noise_is_smooth_and_grows_with_the_square_of_distance(height):
    site = stereo_site((5, 4), ((2.5, 2, height), (0, 0, 0)))
    frames = (
        np.array(
            tag_stage(
                0, 0, site=site, rig_options={"room": Room(interference=0, empty_frames=30)}
            ).rig.empty_room(0)
        )
        / 1000
    )
    assert not frames[..., :24].any()
    noise = (frames - frames.mean(axis=0))[..., 24:]
    assert noise.std() == pytest.approx(height**2 * 0.15 / (430 * 0.095), rel=0.2)
    assert np.mean(noise[..., 4:] * noise[..., :-4]) / noise.var() == pytest.approx(0.85, abs=0.08)


def test_people_who_hide_each_other_from_facing_cameras_keep_one_track_each():
    def weave(t, people):
        sway = np.sin(1.6 * t + np.array([0, 2, 4])) * 0.9
        people["position"] = np.c_[2.5 + sway, [1.4, 2.0, 2.6]]

    stage = Stage(Scripted([1.2, 1.8, 1.4], weave), 0, FACING, 2.5, rig_options={"room": NOISY})
    assert_each_keeps_one_track(stage)


def test_each_axis_has_its_own_focal_length():
    def stand(t, people):
        people["position"] = (4.0, 3.0)

    site = changed(ABOVE, sensors=(changed(ABOVE.sensors[0], focal=(400.0, 470.0)),))
    stage = Stage(Scripted([1.7], stand), site=site)
    [frame] = stage.rig.frames_until(1 / 60)
    [head] = clear_heads(Detector(stage.rig.cameras, [None]).detect(Frame(0, 0.0, frame.depth)))
    assert (head["x"], head["y"]) == pytest.approx((4.0, 3.0), abs=0.06)


@pytest.mark.parametrize("model", ["kinect-v1", "realsense-d455"])
def test_the_floor_is_told_from_a_wall_at_65_degrees(model):
    sensor = Sensor(name="a", model=model, position=(2, 0, 2.6), rotation=(65, 3, 0))
    wall = Room(boxes=(((-9, 6, 0), (13, 7, 4)),))
    site = Site(field=PlayField(size=(4, 4)), sensors=(sensor,))
    depth = tag_stage(0, 0, site=site, rig_options={"room": wall}).rig.empty_room(0)[0]
    guess, untold = (changed(sensor, rotation=one) for one in ((55, -4, 0), (0, 0, 0)))
    for fitted in (find_floor(depth, guess).sensor, sensor_above_floor(depth, untold)):
        assert fitted.position[2] == pytest.approx(2.6, abs=0.08)
        assert Camera.of(fitted).axes[2] == pytest.approx(Camera.of(sensor).axes[2], abs=0.03)


def test_a_noisy_floor_is_no_person_but_one_who_stays_is(tmp_path, monkeypatch):
    hall = SimulatedHall(tmp_path, 1, ABOVE, NOISY, is_plan=True)
    hall.tagfloor("calibrate", "background")
    assert hall.t < 10
    monkeypatch.setattr("appliance.commissioning.empty_room.PATIENCE_SECONDS", 4)
    hall.crowd = Scripted([1.7], lambda t, people: people["position"].fill(2.0))
    assert "someone is in view" in hall.tagfloor("calibrate", "background", status=None)


def test_facing_cameras_are_named_and_lined_up_by_walking(tmp_path):
    hall = SimulatedHall(tmp_path, 2, FACING, is_plan=True)
    hall.tagfloor("calibrate", "names")
    assert [sensor.serial for sensor in hall.site.sensors] == hall.serials
    hall.tagfloor("calibrate", "background")
    hall.tagfloor("calibrate", "sensors", "--seconds", 20)
    assert hall.seam_errors().max() < 0.05
