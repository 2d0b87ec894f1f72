from types import SimpleNamespace

import pytest

from appliance.devices.kinect.driver import TICKS_A_FRAME, _CodeGate
from native.kinect.disparity import nominal_millimetres
from tests.support.doubles.usb import floor_codes


@pytest.mark.parametrize("first", [0, 2**32 - 1, 2**32 - 3 * TICKS_A_FRAME])
def test_a_missing_frame_is_counted_the_same_wherever_the_cameras_counter_wraps(first):
    times = []
    validator = _CodeGate(nominal_millimetres(), SimpleNamespace(send=lambda t, _: times.append(t)))
    for frame in (0, 1, 2, 4, 5):
        validator.take(floor_codes(0, frame), (first + frame * TICKS_A_FRAME) % 2**32, 0)
    assert validator.report()[:2] == (5, 1)
    assert times == sorted(times)
