"""OSC events and Augmenta, as a receiver on loopback gets them."""

import socket
from contextlib import closing, suppress

import pytest
from pythonosc.osc_message import OscMessage

from appliance.ipc.messages import VenueCue, venue_socket
from appliance.ipc.server import Server
from appliance.model.events import Event
from appliance.model.scene import Circle, Scene
from appliance.site.schema import REFERENCE_SITE
from appliance.site.venue import AugmentaSettings, OscSettings
from appliance.venue.augmenta import AugmentaSender
from appliance.venue.osc import MESSAGES, EventRelay, OscSender
from appliance.venue.service import Venue
from tests.support import real
from tests.support.doubles.processes import wait_for

FIELD = (8, 4)


class Receiver:
    def __init__(self, port=0):
        self._socket = socket.socket(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self._socket.bind(("127.0.0.1", port))
        self.port = self._socket.getsockname()[1]
        self.address, self.close = f"127.0.0.1:{self.port}", self._socket.close
        self.packets = []

    def heard(self):
        with suppress(BlockingIOError):
            while True:
                self.packets.append(self._socket.recv(2000))
        return [(one.address, *one.params) for one in map(OscMessage, self.packets)]


@pytest.fixture
def desk():
    with closing(Receiver()) as receiver:
        yield receiver


def tag(number):
    return Event(0.0, "tag", "circles_touched", number, 0)


def tags(numbers):
    return [("/tagfloor/tag", number, 0) for number in numbers]


def circle(player, x, y, vx=0, vy=0):
    return Circle(player, x, y, vx, vy, 0.5, "runner", 0.0, True)


def venue_of(tmp_path, relay=None, **tables):
    site = REFERENCE_SITE.model_copy(update=tables)
    return closing(Venue(site, venue_socket(tmp_path / "engine.sock"), relay or EventRelay()))


def tick_until(server, venue, is_done):
    def tick():
        server.poll()
        server.announce([])
        venue.step([])
        return is_done()

    wait_for(tick)


def test_the_demo_sends_each_event_of_its_log_once_and_in_order(tmp_path, desk):
    with closing(Receiver()) as unity:
        sending = "--osc", desk.address, "--augmenta", unity.address
        real.tagfloor("demo", "--seconds", 1.5, "--players", 3, "--out", tmp_path, *sending)
        changes = [one[0] for one in unity.heard()]
    assert changes.count("/object/enter") == changes.count("/object/leave") == 3
    rows = real.table(next(tmp_path.glob("game-*/events.csv")).read_text())
    logged = [
        (f"/tagfloor/{message[0]}", *(row[field] for field in message[1:]))
        for row in rows
        if (message := MESSAGES.get(row["kind"]))
    ]
    assert [tuple(map(str, one)) for one in desk.heard()] == logged
    assert (len(logged) > 5, logged[-1]) == (True, ("/tagfloor/game/end", "engine_stopped"))


def test_no_event_is_lost_or_doubled_by_a_stall_a_reload_or_a_restart(tmp_path, server, desk):
    osc, relay = OscSettings(address=desk.address), EventRelay()
    with venue_of(tmp_path, relay, osc=osc) as venue:
        server.announce([tag(0)])
        tick_until(server, venue, desk.heard)
        for number in range(1, 150):  # far more than its socket holds
            server.announce([tag(number)])
        tick_until(server, venue, lambda: len(desk.heard()) >= 150)
        server.announce([tag(150)])  # unread at the reload
    with venue_of(tmp_path, relay, osc=osc) as venue:
        tick_until(server, venue, lambda: len(desk.heard()) >= 151)
        server.announce([tag(151)])  # unread at the restart, before the last acknowledgement is
    server.announce([tag(152)])
    with venue_of(tmp_path, osc=osc) as venue:
        tick_until(server, venue, lambda: desk.heard()[-1:] == tags([152]))
    assert desk.heard() == tags(range(153))


@pytest.mark.parametrize("last_words", [[], [Event(0.0, "game_ended", "engine_stopped")]])
def test_a_game_ends_once_when_its_engine_stops_or_dies(tmp_path, desk, last_words):
    end = [("/tagfloor/game/end", "engine_stopped")]
    with venue_of(tmp_path, osc=OscSettings(address=desk.address)) as venue:
        for number in (1, 2):
            with closing(Server(tmp_path / "engine.sock")) as server:
                server.announce([tag(number)])
                tick_until(server, venue, lambda n=number: desk.heard()[-1:] == tags([n]))
                server.announce(last_words)
            for _ in range(2):
                venue.step([])
    assert desk.heard() == tags([1]) + end + tags([2]) + end


def test_a_score_has_its_side_its_points_and_perhaps_a_scorer(desk):
    with closing(OscSender(desk.address)) as sender:
        sender.connect()
        for scorer in (0, None):
            sender.send(Event(0.0, "score", "blue", scorer, 3))
    assert desk.heard() == [("/tagfloor/score", "blue", 3, 0), ("/tagfloor/score", "blue", 3, -1)]
    assert all(b",sii\0" in packet for packet in desk.packets)


def test_a_desk_that_is_switched_on_late_gets_the_next_event(desk):
    desk.close()
    with closing(OscSender(desk.address)) as sender:
        sender.connect()
        sender.send(tag(1))
        with closing(Receiver(desk.port)) as late:
            sender.send(tag(2))
            sender.send(Event(0.0, "breakdown_began", "left_out", 2))
            assert late.heard() == tags([2])


def test_augmentas_objects_have_strict_types_and_are_numbered_from_the_oldest(desk):
    with closing(AugmentaSender(desk.address)) as sender:
        sender.connect()
        sender.show(Scene(1, (circle(9, 0, 0), circle(7, 2, 3, 0, -2))), FIELD)
        sender.show(Scene(3, (circle(5, 9, 5), circle(7, 2, 3))), FIELD)
    heard = desk.heard()
    assert [one[:4] for one in heard] == [
        ("/scene", 1, 2, 8), ("/object/enter", 1, 9, 0), ("/object/enter", 1, 7, 1),
        ("/scene", 2, 2, 8), ("/object/leave", 2, 9, 0),
        ("/object/update", 2, 7, 0), ("/object/enter", 2, 5, 1),
        ("/scene", 3, 0, 8), ("/object/leave", 3, 7, 0), ("/object/leave", 3, 5, 1),
    ]  # fmt: skip
    for packet in desk.packets:
        assert (b",iiff\0" if packet.startswith(b"/scene") else b",iiiffffffffffff\0") in packet
    box = 0.25, 0.25, 0.125, 0.25, 0
    assert heard[2][4:] == (0, 0.25, 0.25, 0, 0.5, 270, *box, 1.5)
    assert heard[5][4:] == (2, 0.25, 0.25, 0, 0, 270, *box, 1.5)


def test_the_service_sends_augmentas_scene_for_an_empty_floor_too(tmp_path, server, desk):
    def is_heard():
        server.publish("cue", VenueCue(FIELD, True))
        server.publish("scene", Scene(0.0))
        return desk.heard()

    with venue_of(tmp_path, augmenta=AugmentaSettings(address=desk.address)) as venue:
        tick_until(server, venue, is_heard)
    assert desk.heard()[0][2:] == (0, 8, 4)


@pytest.mark.parametrize("option", ["--osc", "--augmenta"])
def test_a_wrong_address_stops_the_demo(option):
    refusal = real.tagfloor("demo", option, "127.0.0.1:70000")
    assert (refusal.exit_code, f'{option} "127' in refusal.stderr) == (2, True)
