import numpy as np
import pytest
from scipy.spatial.distance import pdist

from appliance.simulation.bodies import capsule
from appliance.simulation.paths import Followers, fitted
from appliance.simulation.sensor import Room, SimulatedSensor
from appliance.site.camera import Camera
from appliance.site.schema import REFERENCE_SITE, Sensor
from appliance.storage.images.png import read_depth
from tests.support.real import needs_data
from tests.support.scenes import DATA, SelfRefereed

WALL = np.s_[:, 110:190, 360:600]


def kinect(height, seed=0, rotation=(0, 0, 0)):
    camera = Camera.of(Sensor(name="a", position=(0, 0, height), rotation=rotation))
    return SimulatedSensor(camera, Room(interference=0), np.random.default_rng(seed))


def faults(frames):
    """Step, noise and warp in mm, and the noise's correlation at 1, 2 and 4 pixels."""
    mean = frames.mean(axis=0)
    noise, plane = frames - mean, np.c_[np.argwhere(mean), np.ones(mean.size)]
    warp = mean.ravel() - plane @ np.linalg.lstsq(plane, mean.ravel())[0]
    alike = [(noise[..., n:] * noise[..., :-n]).mean() / noise.var() for n in (1, 2, 4)]
    levels = np.unique(frames)
    return [np.diff(levels)[levels[1:].searchsorted(5200)], noise.std(), warp.std(), *alike]


@needs_data
def test_the_simulated_kinect_errs_like_a_real_one_on_a_wall():
    wall = np.stack([read_depth(path) for path in sorted((DATA / "wall").glob("*.png"))])
    simulated = [
        faults(np.stack([one.capture(np.zeros((0, 8))) for _ in range(20)])[WALL])
        for one in (kinect(5.2, seed) for seed in range(6))
    ]
    assert np.mean(simulated, axis=0) == pytest.approx(faults(wall[WALL]), rel=0.15)


@pytest.mark.parametrize(("yaw", "u", "v"), [(0, 463, 167), (90, 391, 383)])
def test_a_ball_is_drawn_where_the_geometry_says_with_its_shadow(yaw, u, v):
    depth = kinect(5.3, rotation=(0, 0, yaw)).capture(capsule((1, 0.5, 1.3), (1, 0.5, 1.3), 0.11))
    rows, columns = np.nonzero((depth > 0) & (depth < 4500))
    assert (columns.mean(), rows.mean()) == pytest.approx((u, v), abs=2)
    assert len(rows) == pytest.approx(np.pi * (0.11 / 4 * 575.8) ** 2, rel=0.2)
    assert depth[v, columns[rows == v].min() - 1] == 0


def test_players_chase_tag_rest_and_bump_without_passing_through_each_other():
    crowd, people, taggers = SelfRefereed(REFERENCE_SITE, 8, 0), [], set()
    for t in np.arange(0, 60, 0.025):
        people.append(crowd.at(t))
        taggers |= {circle.id for circle in crowd.game.scene.circles if circle.role == "tagger"}
    gaps = [pdist(instant["position"]).min() for instant in people]
    people = np.stack(people)
    assert len(taggers) >= 4
    assert 0.3 < min(gaps) < 0.4
    assert np.linalg.norm(people["velocity"], axis=2).max() > 4
    assert people["crouch"].max() > 0.3


def test_followers_are_fitted_to_the_field_and_come_and_go_with_their_paths():
    paths = [np.array([[10, 0, 0], [14, 20, 10.0]]), np.array([[12, 20, 0], [14, 20, 0.0]])]
    crowd = Followers(fitted(paths, REFERENCE_SITE.field, speed=2), seed=0)
    assert len(crowd.at(0.5)) == 1
    assert crowd.at(1.0)["position"] == pytest.approx(np.array([[3.5, 3], [6.7, 0.3]]))
