"""TUIO, as python-tuio's client receives it."""

import os
import socket
from contextlib import closing

import pytest
from pythonosc.osc_bundle import OscBundle

from appliance.model.scene import Circle, Scene
from appliance.venue.tuio import Cursors, TuioSender, bundles
from tests.support import real
from tests.support.doubles.processes import tagfloor, wait_for
from tests.support.doubles.tuio import tuio_client

FIELD = (8.0, 4.0)


def circle(player, x, y, vx=0.0, vy=0.0):
    return Circle(player, x, y, vx, vy, 0.45, "runner", 0.0, True)


def test_the_demos_players_arrive_where_its_log_has_them_and_leave(tmp_path):
    with tuio_client() as client:
        tagfloor(
            "demo", "--seconds", 1, "--players", 5, "--out", tmp_path, "--tuio", client.address
        )
        wait_for(lambda: len(client.left) == len(client.came) == 5)
    rows = real.table(next(tmp_path.glob("game-*/tracks.csv")).read_text())
    logged = sorted((float(row["x"]), float(row["y"])) for row in rows if row["t"] == rows[-1]["t"])
    heard = sorted((7 * x, 6 * (1 - y)) for x, y, *_ in client.frames[-2].values())
    assert heard == [pytest.approx(place, abs=0.002) for place in logged]


def test_without_a_display_or_a_site_file_the_demo_sends_and_saves_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    with tuio_client() as client:
        tagfloor("demo", "--seconds", 1.5, "--tuio", client.address, environment=environment)
        wait_for(lambda: client.came and sorted(client.left) == client.came)
    assert not list(tmp_path.iterdir())


def test_cursors_run_from_the_top_left_in_sides_of_the_field():
    cursors = Cursors()
    cursors.follow(Scene(1.0, (circle(7, 2, 3),)), FIELD)
    moved = Scene(1.5, (circle(7, 2, 3, 2.4, 1.6), circle(9, 8.2, -0.1)))
    assert cursors.follow(moved, FIELD) == [
        pytest.approx((1, 0.25, 0.25, 0.3, -0.4, 1.0)),
        (2, 1, 1, 0, 0, 0),
    ]


def test_a_crowd_is_split_into_whole_bundles_that_fit_a_packet():
    crowd = Cursors().follow(Scene(0, tuple(circle(n, 1, 1) for n in range(100))), FIELD)
    sets = []
    for packet in bundles("tagfloor@127.0.0.1", crowd, 5):
        assert len(packet) <= 1432
        source, alive, *middle, last = OscBundle(packet)
        assert source.params[0] == "source"
        assert (alive.params, last.params) == (["alive", *range(1, 101)], ["fseq", 5])
        assert all(b",sifffff" in message.dgram for message in middle)
        sets += [message.params[1] for message in middle]
    assert sets == list(range(1, 101))


def test_a_restarted_sender_ends_old_sessions_and_numbers_its_frames_on(monkeypatch):
    heard = []
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(10)
        for start in (50.0, 51.0):
            monkeypatch.setattr("time.monotonic", lambda start=start: start)
            with closing(TuioSender(f"localhost:{receiver.getsockname()[1]}")) as sender:
                sender.connect()
                for tick in range(20):
                    sender.show(Scene(tick, (circle(1, 1, 1),)), FIELD)
            heard += [[one.params for one in OscBundle(receiver.recv(2000))] for _ in range(22)]
    frames = [bundle[-1][1] for bundle in heard]
    assert frames == sorted(set(frames))
    assert heard[22][1] == ["alive"]


def test_after_eight_months_of_uptime_the_frame_number_starts_again_at_1(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: (2**31 - 3.5) / 100)
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(10)
        with closing(TuioSender(f"127.0.0.1:{receiver.getsockname()[1]}")) as sender:
            sender.connect()
            for tick in range(4):
                sender.show(Scene(tick, (circle(1, 1, 1),)), FIELD)
        numbers = [list(OscBundle(receiver.recv(2000)))[-1] for _ in range(5)]
    assert [one.params[1] for one in numbers] == [2**31 - 3, 2**31 - 2, 2**31 - 1, 1, 2]
    assert all(b",si\0" in one.dgram for one in numbers)


def test_a_wrong_address_stops_the_demo():
    refusal = real.tagfloor("demo", "--tuio", "3333")
    assert (refusal.exit_code, "127.0.0.1:3333" in refusal.stderr) == (2, True)
