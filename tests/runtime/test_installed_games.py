"""Games from other packages: the manual's example, and games that go wrong."""

import gc
import json
import os
import re
import subprocess
import sys
import weakref
from importlib.metadata import EntryPoint
from pathlib import Path
from types import SimpleNamespace

import pytest

from appliance.game.host import Host
from appliance.ipc.commands import Command, Refused
from appliance.ipc.messages import decode, encode
from appliance.model import modes
from appliance.runtime import installed_games
from appliance.runtime.commands import CommandHandler
from appliance.site.game import GameSettings
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.site.site_file import site_text
from tagfloor import games
from tests.support.doubles.processes import TAGFLOOR
from tests.support.floor import APART, Floor
from tests.support.real import table

MANUAL = (Path(__file__).parents[2] / "docs/writing-games.md").read_text()


def block(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.S)[1]


def test_the_manuals_example_is_installed_as_on_a_box_and_played(tmp_path):
    assert (block("toml") + block("python")).count("\n") < 60
    (tmp_path / "src/treasure").mkdir(parents=True)
    (tmp_path / "src/treasure/__init__.py").write_text(block("python"))
    (tmp_path / "pyproject.toml").write_text(block("toml"))
    site = (
        site_text(REFERENCE_SITE) + "[game]\ncountdown = 1\n[game.settings.treasure]\npoints = 7\n"
    )
    (tmp_path / "site.toml").write_text(site)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "games"), "DISPLAY": ""}

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment)

    python = sys.executable
    run(python, "-m", "uv", "build", "--wheel", "--offline", "--no-cache", "--python", python)
    run(python, "-m", "zipfile", "-e", "dist/treasure-1.0-py3-none-any.whl", "games")
    listed = {one["name"]: one for one in json.loads(run(TAGFLOOR, "game", "list", "--json"))}
    assert list(listed) == [*modes.BUILT_IN, "treasure"]
    assert listed["treasure"]["package"] == "treasure"
    assert [name for name, one in listed.items() if one["has_taggers"]] == list(modes.TAG_MODES)
    options = "--mode treasure --players 4 --seconds 7 --site site.toml --out out"
    run(TAGFLOOR, "demo", *options.split())
    events = table((tmp_path / "out/game-000001/events.csv").read_text())
    assert [one["cause"] for one in events if one["kind"] == "mode"] == ["treasure"]
    scores = [int(one["other"]) for one in events if one["kind"] == "score"]
    assert scores[0] == 7 and len(scores) > 1


def test_the_api_for_games_brings_no_pandas():
    code = "import sys, tagfloor.games; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def install(monkeypatch):
    """Returns a floor on which three stand, in the mode of that game."""

    def floor_with(game, **settings):
        monkeypatch.setitem(globals(), "GAME", game)
        monkeypatch.setitem(modes.INSTALLED, "mine", EntryPoint("mine", f"{__name__}:GAME", ""))
        monkeypatch.setitem(modes.MODES, "mine", "Mine")
        installed_games._imported.cache_clear()
        floor, chosen = Floor(), GameSettings(mode="mine", countdown=1, settings=settings)
        site = floor.host.site.model_copy(update={"game": chosen})
        floor.host = Host(site, 0, installed_games.installed_games(chosen))
        for number, place in enumerate(APART[:3], 1):
            floor.put(number, *place)
        return floor

    yield floor_with
    installed_games._imported.cache_clear()


def game(**members):
    return type("Mine", (games.Game,), members)


def drawing(*shapes):
    return game(draw=lambda _: shapes)


def assert_tag_goes_on(floor, cause):
    for _ in range(160):
        floor.play()
        decode(encode("scene", floor.scene))
    assert (floor.scene.mode, floor.scene.phase) == ("classic", "playing")
    assert floor.tagger in (1, 2, 3)
    (fault,) = floor.host.faults
    assert fault.code == "game-dropped" and fault.detail.startswith("mine: ")
    assert cause in fault.detail
    assert len(floor.of_kind("round_started")) == len(floor.of_kind("round_ended")) + 1


WRONG = {
    "ZeroDivisionError": game(play=lambda self, dt: 1 / (self.t < 0.5)),
    "KeyError": game(start=lambda self: {}["gems"]),
    "SystemExit": game(play=lambda *_: sys.exit(3)),
    "no side 'blue'": game(play=lambda self, _: self.score("blue")),
    "complex()": game(play=lambda self, _: self.cheer((1, 2))),
    "not a finite": game(play=lambda self, _: setattr(self, "progress", float("nan"))),
    "NoneType": game(draw=lambda _: None),
    "finite number": drawing(games.disc(complex("nan"), 1, "blue")),
    "'red'": drawing(games.disc(1, 1, "red")),
    "under 0 m": drawing(games.ring(1, -1, "blue")),
    "one line": drawing(games.text(1, 1, "two\nlines", "blue")),
    "'a disc'": drawing("a disc"),
    "over 200 shapes": game(draw=lambda _: iter(lambda: games.disc(1, 1, "blue"), None)),
    "too small": drawing(games.Tiles(games.Area(0, 0, 5, 5), 1e-4, ())),
    "1 colours": drawing(games.Tiles(games.Area(0, 0, 5, 5), 1, ("blue",))),
    "spoilt `points`": game(play=lambda self, dt: self.points.update({None: dt})),
    "only by `score`": game(start=lambda self: setattr(self, "points", 0)),
    "icon has no name": game(icon=""),
    "no subclass": dict,
    "by language": game(hint="Run!"),
}


@pytest.mark.parametrize("cause", WRONG)
def test_a_game_that_goes_wrong_is_dropped_with_the_cause(install, cause):
    assert_tag_goes_on(install(WRONG[cause]), cause)


def test_a_game_that_did_not_load_keeps_no_engine_alive(install):
    def engine(tracker):
        installed_games.installed_games(GameSettings())

    install(dict)
    engine(tracker := set())
    kept = weakref.ref(tracker)
    del tracker
    gc.collect()
    assert kept() is None


def test_a_circle_that_was_hollow_is_whole_again_in_the_next_round(install):
    def play(self, _):
        if self.t > 1:
            self.players[0].is_hollow, self.progress = True, 1

    floor = install(game(play=play))
    while len(floor.of_kind("round_started")) < 2:
        floor.play(0.2)
    floor.play(0.2)
    assert not any(one.is_hollow for one in floor.host.game.round.players)


def test_a_game_that_never_returns_is_interrupted(install, monkeypatch):
    def play(*_):
        while True:
            try:  # noqa: SIM105
                sum(range(1000))
            except Exception:
                pass

    floor = install(game(play=play))
    monkeypatch.setattr(installed_games, "_LONGEST_CALL", 0.1)
    assert_tag_goes_on(floor, "did not return")
    assert floor.causes("game_dropped") == ["mine"]


@pytest.mark.parametrize(
    ("working", "waiting", "is_dropped"), [(0.0019, 0, False), (0.02, 0, True), (0, 0.2, True)]
)
def test_a_game_is_held_to_its_budget(install, monkeypatch, working, waiting, is_dropped):
    clock = SimpleNamespace(used=0.0, passed=0.0)
    monkeypatch.setattr(installed_games, "thread_time", lambda: clock.used)
    monkeypatch.setattr(installed_games, "perf_counter", lambda: clock.passed)

    def play(*_):
        clock.used, clock.passed = clock.used + working, clock.passed + working + waiting

    floor = install(game(play=play))
    if is_dropped:
        assert_tag_goes_on(floor, "over 2 ms a tick")
    else:
        floor.play(20)
        assert (floor.scene.mode, floor.host.faults) == ("mine", [])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"pionts": 2}, "no key pionts. Its keys are: seconds, points"),
        ({"points": 1.5}, ".points: "),
    ],
)
def test_wrong_settings_are_named(install, table, cause):
    exec(block("python"), example := {"__name__": __name__})
    assert_tag_goes_on(install(example["Treasure"], mine=table), cause)


def test_settings_for_a_game_that_is_not_there_are_named(install):
    (fault,) = install(game(), mien={"points": 1}).host.faults
    assert "mien" in fault.detail


def test_staff_cannot_choose_a_dropped_game_and_next_passes_over_it(install):
    handler = CommandHandler(None)
    handler.follow(install(dict).host)
    assert handler.state()["mode"] == "classic"
    with pytest.raises(Refused, match="no subclass"):
        handler.handle(Command("mode", "mine"))
    handler.handle(Command("mode", list(modes.BUILT_IN)[-1]))
    assert handler.handle(Command("next"))["mode"] == "classic"
    assert handler.handle(Command("next"))["mode"] == "several"
