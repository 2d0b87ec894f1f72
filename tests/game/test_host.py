"""A game that is not tag gets rounds, pauses and a log from the host."""

from dataclasses import replace

from appliance.game.host import GAMES
from appliance.game.player import Player
from appliance.game.protocol import RoundTimes
from appliance.model.scene import Area, Circle
from tests.support.floor import Floor, in_play


class Counting:
    """It is over when everyone has been counted ten times."""

    player_type, is_cast, faults = Player, True, ()

    def __init__(self, site, roster, rng):
        self._roster, self.count = roster, 0

    def reset(self, mode):
        self.count = 0
        return RoundTimes(rest=2.0)

    def follow(self, *_):
        return []

    cast = start = steer = follow

    def play(self, t, dt):
        self.count += 1
        return [], "counted" if self.count == 10 else None

    def draw(self, scene, events):
        tracks = (player.track for player in self._roster.everyone)
        return replace(scene, circles=tuple(Circle(*t[:5], 0.3, "runner", 0, True) for t in tracks))


def test_staff_can_switch_to_another_game_and_back(monkeypatch):
    monkeypatch.setitem(GAMES, "counting", Counting)
    floor = in_play()
    floor.host.mode, floor.host.pauses.is_held = "counting", True
    assert floor.play(5) is None and floor.host.game.count == 0
    assert (floor.scene.phase, floor.having("runner")) == ("paused", [1, 2, 3])
    floor.host.pauses.resume()
    floor.play(4)
    assert (floor.scene.phase, floor.causes("round_ended")) == (
        "round_over",
        ["stopped", "counted"],
    )
    floor.host.mode = "classic"
    assert floor.play(4) in (1, 2, 3)
    assert len(floor.of_kind("joined")) - len(floor.of_kind("left")) == 3


def test_whatever_is_placed_keeps_to_the_lit_part_of_the_field():
    floor, east = Floor(steering=["power_ups"]), Area(4.0, 0.0, 3.0, 6.0)
    floor.play()
    floor.host.area = east
    floor.play()
    places = {floor.scene.spark}
    floor.put(1, 5, 1)
    floor.put(2, 6, 5)
    for _ in range(120):
        floor.play(1)
        places |= {(one.x, one.y) for one in floor.scene.power_ups}
    assert len(places) > 5
    assert all(east.contains(*place, -0.5) for place in places)
    assert floor.scene.area == east
