"""The driver and the double, each against the worked examples, and the decoder against damage."""

import math
import random

import pytest

from appliance.devices.yei.heading import chest_heading
from appliance.devices.yei.protocol import (
    DONGLE,
    SLOTS,
    Decoder,
    Opcode,
    bare_request,
    endless_timing,
    read,
    request,
)
from tests.support.doubles.dongle import Sensor, about, firmware_with, streaming, worn

unhex = bytes.fromhex

# The requests are those of the makers' own software. The replies follow their manual.
EXAMPLES = [
    ("F7 D0 03 D3", "12 00 0A 02"),
    ("F7 B7 B7", "00 08"),
    ("F8 03 56 59", "00 03 00"),
    ("F7 DD 00 00 00 57 34", ""),
    ("F7 DB 00 00 00 57 32", ""),
    ("F7 DC DC", "00 00 00 57"),
    ("F9 B0 01 B1", "00 00 0F 42 40 B0 FE 00"),
    ("F9 55 55", "00 00 0F 42 40 55 FE 00"),
    ("F9 D1 03 12 00 0A 02 F2", "00 00 0F 42 40 D1 FE 00"),
    ("FA 03 50 06 26 CA FF FF FF FF FF 44", "00 00 0F 42 40 50 03 00"),
    ("FA 03 52 00 00 4E 20 FF FF FF FF 00 00 00 00 BF", "00 00 0F 42 40 52 03 00"),
    ("FA 03 55 58", "00 00 0F 42 40 55 03 00"),
    ("FA 03 60 63", "00 00 0F 42 40 60 03 00"),
    ("FA 03 74 01 78", "00 00 0F 42 40 74 03 00"),
    ("FA 03 26 29", "00 00 0F 42 40 26 03 0C 00 00 00 00 3F C0 00 00 00 00 00 00"),
    ("FA 03 CA CD", "00 00 0F 42 40 CA 03 01 57"),
    ("FA 03 C9 CC", "00 00 0F 42 40 C9 03 04 40 78 00 00"),
    ("F9 D6 D6", "00 00 0F 42 40 D6 FE 01 C8"),
    ("FA 05 CA CF", "01 00 0F 42 40 CA 05 00"),
    ("F9 C1 12 34 07", "00 00 0F 42 40 C1 FE 00"),
]
READING = unhex("00000000 3F3504F3 00000000 3F3504F3 00000000 3FC00000 00000000 57")
CHECKED_FRAME = unhex("00 00 0F 90 60 FF 2C 03 1D") + READING


def test_the_double_answers_the_worked_examples():
    firmware = firmware_with({3: Sensor(0x12000A02)})
    for sent, answered in EXAMPLES:
        assert firmware.receive(unhex(sent)) == unhex(answered), sent
    firmware = firmware_with({1: Sensor(1, (0, 0, 0, 1))})
    assert firmware.receive(unhex("F8 01 00 01")) == unhex("00 01 10" + 12 * "00" + "3F800000")
    assert firmware.receive(unhex("F8 00 EC EC")) == unhex("01 00")


def test_the_double_streams_the_worked_frame():
    firmware = firmware_with({3: Sensor(0x12000A02, about("y", 90))}, micros=1_020_000)
    firmware.receive(unhex("".join(sent for sent, _ in EXAMPLES[:12])))
    assert firmware.stream(1.0) == unhex("00 00 0F 90 60 FF 03 1D") + READING
    firmware.receive(unhex("F7 DB 00 00 00 5F 3A"))
    assert firmware.stream(2.0) == CHECKED_FRAME


@pytest.mark.parametrize(
    ("row", "built"),
    [
        (1, bare_request(Opcode.PAIRED, b"\x03")),
        (4, bare_request(Opcode.SET_WIRED_HEADER, unhex("00000057"))),
        (5, bare_request(Opcode.SET_WIRELESS_HEADER, unhex("00000057"))),
        (6, bare_request(Opcode.WIRELESS_HEADER)),
        (7, request(DONGLE, Opcode.SET_FLUSH, b"\x01")),
        (8, request(DONGLE, Opcode.START)),
        (9, request(DONGLE, Opcode.SET_PAIRED, unhex("03 12000A02"))),
        (10, request(3, Opcode.SET_SLOTS, SLOTS)),
        (11, request(3, Opcode.SET_TIMING, endless_timing(0.02, 0.0))),
        (12, request(3, Opcode.START)),
        (14, request(3, Opcode.SET_AXES, b"\x01")),
        (16, request(3, Opcode.BATTERY)),
    ],
)
def test_requests_are_the_worked_examples(row, built):
    assert built == unhex(EXAMPLES[row - 1][0])


def test_the_worked_frame_is_decoded_a_byte_at_a_time():
    decoder = Decoder()
    [reply] = [reply for byte in CHECKED_FRAME for reply in decoder.feed(bytes([byte]))]
    orientation, battery = read(reply.data)
    assert (reply.address, reply.command, battery) == (3, Opcode.STREAMED, 87)
    assert orientation == pytest.approx((0, 0.70711, 0, 0.70711), abs=1e-5)


@pytest.mark.parametrize("first", [0.0, 0.5, math.nan, math.inf])
def test_a_frame_with_a_good_checksum_and_no_rotation_in_it_is_dropped(first):
    frame = streaming({0: Sensor(1, (first, 0, 0, 0))}).stream(0.0)
    assert not any(read(reply.data) for reply in Decoder().feed(frame))


def damaged(rng, stream):
    """The stream after one mishap, and the span of it that was hit."""
    start, size = rng.randrange(len(stream)), rng.choice([1, 1, 2, 5, 29, 38, 90])
    elsewhere = rng.randrange(len(stream))
    hit, put = rng.choice(
        [
            (size, b""),
            (size, rng.randbytes(size)),
            (size, bytes(size)),
            (size, b"\xff" * size),
            (0, rng.randbytes(size)),
            (0, stream[elsewhere : elsewhere + min(size, 29)]),
            (1, bytes([stream[start] ^ 1 << rng.randrange(8)])),
        ]
    )
    return stream[:start] + put + stream[start + hit :], start, start + max(hit, 1)


def test_any_damage_costs_at_most_two_further_frames_and_invents_next_to_nothing():
    trials, slipped = 5000, 0
    for seed in range(trials):
        rng = random.Random(seed)
        sensors = {
            n: Sensor(n + 1, worn(*(rng.uniform(-180, 180) for _ in "1234"))) for n in range(15)
        }
        firmware = streaming(sensors)
        firmware.micros = rng.choice([0, rng.getrandbits(32)])
        whole, size = firmware.stream(0.0), len(CHECKED_FRAME)
        stream, start, end = damaged(rng, whole)
        decoder, cut = Decoder(), rng.randrange(len(stream))
        replies = decoder.feed(stream[:cut]) + decoder.feed(stream[cut:])
        got = {(reply.address, reply.data) for reply in replies if read(reply.data)}
        sent = {(number, sensor.frame()) for number, sensor in sensors.items()}
        untouched = {one for one in sent if not start // size <= one[0] <= (end - 1) // size}
        assert len(untouched - got) <= 2, seed
        for address, data in got - sent:
            # A sum misses a zero that moves, and does not cover the address at all.
            assert bytes([sum(data) % 256, address, len(data)]) + data in stream, seed
            slipped += data[:16] not in {data[:16] for _, data in sent}  # the quaternion
    assert slipped <= trials / 256


def test_noise_gives_no_reading():
    assert not any(
        read(reply.data) for reply in Decoder().feed(random.Random(0).randbytes(200_000))
    )


@pytest.mark.parametrize("in_strap", [0, 37, 90, 180, 270])
@pytest.mark.parametrize(("lean", "sideways"), [(0, 0), (70, 0), (-30, 0), (0, 40), (45, 25)])
def test_heading_is_the_same_whichever_way_up_and_while_leaning(in_strap, lean, sideways):
    for left in (-170, -90, 0, 30, 135):
        heading = chest_heading(worn(left, lean, sideways, in_strap))
        assert math.degrees(heading) == pytest.approx(left, abs=1e-6)


def test_a_sensor_that_lies_flat_has_no_heading():
    assert chest_heading(about("y", 90)) is None
