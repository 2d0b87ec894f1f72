import math
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from appliance.devices.yei.heading import chest_heading
from appliance.devices.yei.protocol import Decoder, read
from appliance.model.headings import MOST_SENSORS
from tests.support.bad_input.damage import damaged
from tests.support.doubles.dongle import Sensor, streaming, worn

SENSORS = {number: Sensor(number + 1, worn(20.0 * number, 10, 5)) for number in range(MOST_SENSORS)}
STAMPS = st.integers(0, 2**32 - 1)


def one_round(micros):
    firmware = streaming(SENSORS)
    firmware.micros = micros % 2**32
    for sensor in SENSORS.values():
        sensor.due = 0.0
    return firmware.stream(0.0)


def decoded(stream, cuts=()):
    decoder, edges = Decoder(), [0, *sorted(cuts), len(stream)]
    return [reply for start, end in pairwise(edges) for reply in decoder.feed(stream[start:end])]


SPOILT = STAMPS.map(one_round).flatmap(damaged) | st.binary(max_size=300)


@given(SPOILT, st.lists(st.integers(0, 600), max_size=20))
def test_any_bytes_in_any_pieces_give_the_same_sound_replies(stream, cuts):
    replies = decoded(stream)
    assert decoded(stream, cuts) == replies
    for reply in replies:
        if reading := read(reply.data):
            assert 0 <= reply.address < MOST_SENSORS
            assert abs(chest_heading(reading.orientation) or 0) <= math.pi


@given(SPOILT, STAMPS)
def test_it_is_back_in_step_after_one_more_frame(noise, micros):
    sound = one_round(micros)
    assert decoded(noise + sound)[-14:] == decoded(sound)[1:]


def test_the_wrap_of_the_dongles_clock_changes_nothing():
    def heard(start):
        return decoded(b"".join(one_round(start + 40_000 * step) for step in range(10)))

    assert [reply.address for reply in heard(0)] == list(SENSORS) * 10
    assert heard(2**32 - 200_000) == heard(2**32 - 200_001) == heard(0)
