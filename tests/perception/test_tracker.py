import numpy as np
import pytest
from numba.core import event

from appliance.model.frames import Frame
from appliance.perception.background import learn_background
from appliance.perception.floor import sensor_above_floor
from appliance.perception.tracker import Tracker
from appliance.simulation.sensor import Room
from appliance.site.schema import PlayField, Sensor, Site
from tests.support.scenes import Scripted, Stage, stepping_in, tag_stage

ONE_SENSOR = Site(field=PlayField(size=(4, 3)), sensors=(Sensor(name="a", position=(2, 1.5, 5.3)),))


def history(is_there, seconds, every=1):
    """The time and the tracks at each frame, for someone who strolls and is sometimes unseen."""

    def stroll(t, people):
        people["position"] = (1 + 0.5 * t, 1.2)
        return np.array([is_there(t)])

    stage = Stage(Scripted([1.6], stroll), site=ONE_SENSOR, seconds=seconds)
    tracker, found = stage.tracker(), []
    for [frame], _ in list(stage.rounds())[::every]:
        tracker.update(frame)
        found.append((frame.t, tracker.tracks(frame.t)))
    return found


@pytest.mark.parametrize("every", [1, 2, 3, 6])
def test_a_walker_is_confirmed_within_a_quarter_second_or_three_frames(every):
    found = history(lambda t: t > 1, 2.5, every)
    first_seen = next(t for t, _ in found if t > 1)
    t, [track] = next((t, tracks) for t, tracks in found if tracks)
    assert 0.06 < t - first_seen <= max(0.25, 2.01 * every / 30)
    assert found[-1][1][0][:5] == pytest.approx((1, 1 + 0.5 * found[-1][0], 1.2, 0.5, 0), abs=0.35)
    assert track.stature == pytest.approx(1.6, abs=0.1)


@pytest.mark.parametrize("is_there", [lambda t: 1 < t < 1.12, lambda t: t % 0.2 < 0.06])
def test_glimpses_are_not_confirmed(is_there):
    assert not any(tracks for _, tracks in history(is_there, 2))


def test_an_unseen_track_coasts_and_says_so_then_ends_after_three_quarters_of_a_second():
    for t, tracks in history(lambda t: t < 1, 2):
        if 0.3 < t < 1:
            assert tracks[0].measured
        elif 1.06 < t < 1.71:
            assert not tracks[0].measured
        elif t > 1.75:
            assert not tracks


@pytest.mark.parametrize(("gap", "last_id"), [(0.6, 1), (1.5, 1), (3.2, 2)])
def test_the_id_survives_only_a_short_gap(gap, last_id):
    [track] = history(lambda t: not 1 < t < 1 + gap, gap + 1.6)[-1][1]
    assert track.id == last_id


def test_a_long_track_that_hands_its_id_on_leaves_nothing_behind():
    def pace(t, people):
        people["position"] = (1.6 + 0.6 * np.sin(t), 1.2)
        return np.array([not 9 < t < 10.2])

    stage = Stage(Scripted([1.6], pace), site=ONE_SENSOR, seconds=11.2)
    tracker = stage.tracker()
    for [frame], _ in stage.rounds():
        tracker.update(frame)
    tracks, counters = tracker._table
    assert tracks[: counters[0]]["id"].tolist() == [1]


def test_play_goes_on_where_the_other_sensors_see():
    def stand(t, people):
        people["position"] = np.add([[1.5, 1.5], [5.5, 4.5]], stepping_in(t))

    stage = Stage(Scripted([1.5, 1.7], stand), seconds=2.5)
    tracker = stage.tracker()
    for frame in stage.rig.frames_until(stage.seconds):
        if frame.sensor != 0 or frame.t < 1:
            tracker.update(frame)
    [track] = tracker.tracks(frame.t)
    assert (track.x, track.measured) == (pytest.approx(5.5, abs=0.1), True)


def test_nothing_compiles_after_start_up():
    stage = tag_stage(12, seed=0, seconds=1.5)
    tracker, frames = stage.tracker(), list(stage.rig.frames_until(1.5))
    with event.install_recorder("numba:compiler_lock") as compiling:
        for frame in frames:
            tracker.update(frame)
        assert tracker.tracks(frame.t)
    assert not compiling.buffer


@pytest.mark.parametrize("shape", [(16, 16), (37, 101), (480, 640)])
def test_pictures_of_noise_stay_within_bounds(shape):
    rng = np.random.default_rng(0)
    cameras = tag_stage(0, 0, shape=shape).rig.cameras
    tracker = Tracker(cameras, [None] * 4)
    for step, top in enumerate([1, 600, 5000, 65536] * 6):
        depth = rng.integers(top, size=shape, dtype=np.uint16) * (rng.random(shape) < step / 20)
        tracker.update(Frame(step % 3, step / 100, depth.astype(np.uint16)))
    assert np.isfinite(tracker.tracks(0.24)).all()
    with pytest.raises(ValueError, match="sensor 0 gave"):
        tracker.update(Frame(0, 1.0, np.zeros((20, 20), np.uint16)))


def stand(t, people):
    people["position"] = np.add((2.6, 1.9), 4 * stepping_in(t / 4))


def stand_dark_haired(t, people):
    stand(t, people)
    people["dark_hair"] = 1.0


def walk_in_and_lie(t, people):
    people["position"], people["lying"] = (1.2 + 2 * min(t, 0.8), 1.9), np.clip(4 * t - 3, 0, 1)


@pytest.mark.parametrize(
    ("script", "dark_floor"), [(stand, 0), (stand, 1), (stand_dark_haired, 0), (walk_in_and_lie, 0)]
)
def test_someone_who_keeps_still_is_not_learnt_into_the_background(script, dark_floor):
    room = Room(dark_floor=dark_floor)
    stage = Stage(Scripted([1.6], script), 0, ONE_SENSOR, rig_options={"room": room})
    frames = list(stage.rig.frames_until(4))
    cameras = stage.rig.cameras
    tracker = Tracker(cameras, [learn_background(cameras[0], [one.depth for one in frames[::5]])])
    for frame in frames:
        tracker.update(frame)
    assert len(tracker.tracks(4)) == 1


def test_the_floor_is_found_beneath_a_table_that_fills_more_of_the_picture():
    sensor = Sensor(name="a", position=(2, 1.5, 3.2), rotation=(12, -7, 0))
    site = Site(field=PlayField(size=(4, 3)), sensors=(sensor,))
    table = Room(boxes=(((0, 0, 0.7), (2.6, 4, 0.8)),))
    rig = tag_stage(0, 0, site=site, rig_options={"room": table}).rig
    fitted = sensor_above_floor(rig.empty_room(0)[0])
    assert fitted.position[2] == pytest.approx(3.2, abs=0.05)
    assert fitted.rotation[:2] == pytest.approx((12, -7), abs=1.5)


def test_a_large_pictures_background_is_as_good_for_being_worked_out_thinned():
    rig = tag_stage(0, 1, site=ONE_SENSOR, shape=(1537, 2049)).rig
    (camera,), pictures = rig.cameras, rig.empty_room(0)[:4]
    assert np.allclose(camera.thinned(2).rays(), camera.rays(2))
    room = learn_background(camera, pictures)
    is_read = (room > 0) & (pictures[0] > 0)
    assert is_read.mean() > 0.8 and np.median(np.abs(room / 1.0 - pictures[0])[is_read]) < 50
