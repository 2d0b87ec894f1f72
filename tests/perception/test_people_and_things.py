"""Every person gets a track, and no thing does. `make bench` runs many more of these."""

import numpy as np
import pytest

from appliance.simulation.things import THINGS, placed
from appliance.site.schema import PlayField, Sensor, Site
from tests.support.scenes import Scripted, Stage, through
from tests.support.situations import RIGS, SITUATIONS, fault_in, tracks_in_an_empty_room

ONE_SENSOR = Site(field=PlayField(size=(4, 3)), sensors=(Sensor(name="a", position=(2, 1.5, 5.3)),))
SMALL = (240, 320)


@pytest.mark.parametrize(
    ("name", "rig"),
    [
        ("brimmed hat", "straight down"),
        ("sombrero", "tilted"),
        ("pushed in a wheelchair", "straight down"),
        ("hands on head", "tilted"),
        ("toddler", "tilted"),
        ("ball on a table", "tilted"),
        ("coat on a post", "tilted"),
        ("stack of cones", "straight down"),
        ("tall cone, carried in", "tilted"),
    ],
)
def test_situations(name, rig):
    assert fault_in(SITUATIONS[name].stage(RIGS[rig], seed=1)) is None


def test_a_wheelchairs_handle_is_not_a_second_player():
    assert fault_in(SITUATIONS["wheelchair"].stage(RIGS["tilted"], seed=3009)) is None


def test_an_empty_cluttered_noisy_room_has_no_track():
    assert tracks_in_an_empty_room(seed=1, seconds=5) == 0


def watched(stage, every=1):
    """The time, the tracks and how many points are foreground, at each frame."""
    tracker = stage.tracker()
    for t in np.arange(0, stage.seconds, every / 30):
        stage.rig.skip_to(t)
        for frame in stage.rig.frames_until(t + 1 / 30):
            tracker.update(frame)
            yield t, tracker.tracks(frame.t), tracker.detector.foreground(0.0).shape[1]


def test_a_child_who_is_there_at_boot_joins_on_moving_and_stays_however_still():
    def wait(t, people):
        people["position"] = through(t, (30, 2, 1), (30.5, 2.4, 1))

    for t, tracks, _ in watched(Stage(Scripted([1.3], wait), 0, ONE_SENSOR, 60, SMALL), every=3):
        if not 30 < t < 30.7:
            assert [track.id for track in tracks] == ([1] if t > 30 else []), t


def test_someone_who_lies_still_never_settles_into_the_background():
    def lie(t, people):
        people["position"], people["lying"] = (
            through(t, (0, 2, 1), (1, 2.8, 1)),
            np.clip(t - 1, 0, 1),
        )

    seen = list(watched(Stage(Scripted([1.8], lie), 0, ONE_SENSOR, 50, SMALL), every=3))
    assert [track.id for track in seen[-1][1]] == [1]
    assert seen[-1][2] > 0.9 * seen[50][2]


def test_a_box_settles_into_the_background_and_leaves_it_when_taken_away():
    box = placed(THINGS["box"](np.random.default_rng(1)), (1.5, 1.5, 0))

    def props(t):
        return box[: None if t < 30 or t > 62 else 0]

    stage = Stage(Scripted([], lambda *_: None), 0, ONE_SENSOR, 64, SMALL, {"props": props})
    seen = list(watched(stage, every=6))
    fresh, settled, back = (seen[5 * t][2] for t in (5, 29, 63))
    assert settled < 0.1 * fresh
    assert back == pytest.approx(fresh, rel=0.2)
    assert not any(tracks for _, tracks, _ in seen)


def test_a_lost_sprinter_does_not_coast_far():
    def vanish(t, people):
        people["position"] = (0.5 + 4 * t, 1.5)
        return np.array([t < 0.5])

    seen = watched(Stage(Scripted([1.5], vanish), 0, ONE_SENSOR, 1.3))
    assert 2.5 < max(track.x for _, tracks, _ in seen for track in tracks) < 3.3
