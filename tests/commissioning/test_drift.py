import pytest

from appliance.simulation.sensor import Room
from appliance.site.checks import calibration_faults


def faults_in(hall, seconds, players=5):
    """Every sensor that was named, up to a few seconds after the first."""
    named, first = set(), None
    for t, faults in hall.play(players, 3):
        named |= {fault.sensor for fault in faults}
        first = first or (t if faults else None)
        if t > min(seconds, (first or seconds) + 3):
            break
    return named


@pytest.mark.parametrize(
    ("sensor", "bump"), [(0, (0, 0, 2)), (1, (2, 0, 0)), (2, (0, -2, 0)), (3, (0, 0, -10))]
)
def test_a_bump_is_traced_to_one_sensor_within_a_minute(hall, sensor, bump):
    hall.bump(sensor, bump)
    assert faults_in(hall, 60) == {hall.truth.sensors[sensor].name}


def test_a_tilt_over_a_floor_that_no_longer_reads_shows_at_the_seams(hall):
    hall.room = Room(dark_floor=1.0)
    hall.bump(1, (2, 0, 0))
    assert faults_in(hall, 60) == {"south-east"}


def test_a_crowd_on_new_mats_raises_no_alarm(hall):
    hall.room = Room(boxes=(((-1, -1, 0), (1.8, 7, 0.06)),))
    for sensor in range(4):
        hall.bump(sensor, (0, 0, 0))
    assert faults_in(hall, 15, players=12) == set()


def test_another_resolution_is_a_fault(hall):
    assert calibration_faults(hall.site, (1920, 1080), is_live=True) == []
    (fault,) = calibration_faults(hall.site, (1280, 800), is_live=True)
    assert (fault.code, fault.detail) == ("screen-changed", "1280 x 800, calibrated at 1920 x 1080")
