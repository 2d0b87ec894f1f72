"""The engine's game, orders and log, with scripted tracks in place of perception."""

import json
import re
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from appliance.diagnosis.status_text import game_rows
from appliance.ipc.commands import Command, Refused
from appliance.ipc.server import Server
from appliance.model.errors import UserError
from appliance.model.modes import MODES
from appliance.model.tracks import Track
from appliance.runtime.assessor import PlayAssessor
from appliance.runtime.engine import Engine
from appliance.runtime.inputs import Inputs
from appliance.site.game import GameSettings, SteeringSettings
from appliance.site.schema import REFERENCE_SITE, LogSettings, PlayField, Projector
from appliance.storage.game_log.export import export_games
from appliance.storage.game_log.reader import logged_games
from appliance.storage.game_log.writer import GameLog
from appliance.storage.models.activity import load_live_model, save_model
from appliance.storage.models.roles import RoleModel
from appliance.storage.site.site_file import load_site, site_text
from appliance.storage.tables.tracks import read_clips
from appliance.system.clock import MonotonicClock, VirtualClock
from appliance.training.pursuits import pursuits
from native.roles.network import shipped
from tests.support.doubles.processes import tagfloor
from tests.support.floor import APART
from tests.support.real import table
from tests.support.roles import scenes_of


def standing(t):
    return [Track(number, *place, 0.0, 0.0, 1.4, True) for number, place in enumerate(APART[:4], 1)]


@contextmanager
def opened(folder, tracks=standing, clock=None, source="camera", changes=(), **game):
    site = REFERENCE_SITE.model_copy(
        update={"game": GameSettings(**game), "log": LogSettings(tracks=True), **dict(changes)}
    )
    frames = SimpleNamespace(frames_until=lambda _: [])
    inputs = Inputs(
        SimpleNamespace(tracks=tracks),
        frames,
        clock or VirtualClock(),
        is_demo=source == "simulation",
    )
    with (
        closing(Server(folder / "engine.sock")) as server,
        closing(GameLog(folder / "games", site, source)) as log,
    ):
        engine = Engine(site, 0, inputs, server, log)
        server.handle = engine.handle
        yield engine


def play(engine, seconds):
    end = engine.counts()["ticks"] + round(20 * seconds)
    engine.run(lambda _: engine.counts()["ticks"] >= end)
    return {**engine.counts(), **engine.play_status()}


def logged(folder):
    return [
        (row["kind"], row["cause"]) for row in logged_games(folder / "games")[-1].rows("events.csv")
    ]


def test_the_command_pauses_resumes_and_changes_the_mode(tmp_path):
    def game(*words, status=0):
        return tagfloor("game", *words, "--socket", tmp_path / "engine.sock", status=status)

    assert "`tagfloor status` says why" in game("pause", status=2)[1]
    with opened(tmp_path, clock=MonotonicClock()) as engine:
        done = threading.Event()
        ticking = threading.Thread(target=engine.run, args=[lambda _: done.is_set()])
        ticking.start()
        try:
            assert "paused by staff" in game("pause")[0]
            assert json.loads(game("mode", "Freeze", "--json")[0])["mode"] == "freeze"
            assert "'freeze', 'rounds'" in game("mode", "frieze", status=2)[1]
            assert game("resume")[0] == "Mode freeze, not paused.\n"
            assert game("next")[0] == "Mode rounds, not paused.\n"
        finally:
            done.set()
            ticking.join()
    orders = [one for one in logged(tmp_path) if one[0] in ("mode", "paused", "resumed")]
    assert orders[1:4] == [("paused", "staff"), ("mode", "freeze"), ("resumed", "staff")]


def test_keys_go_round_the_modes_and_never_undo_a_pause_that_began_by_itself(tmp_path):
    def one_down(t):
        return [*standing(t), Track(9, 3.0, 3.0, 0.0, 0.0, 1.4, True, 0.2)]

    with opened(tmp_path, one_down) as engine:
        modes = [engine.handle(Command("next"))["mode"] for _ in MODES]
        assert (set(modes), modes[-1]) == (set(MODES), "classic")
        with pytest.raises(Refused, match="no mode"):
            engine.handle(Command("mode", "x"))
        assert "lies still" in game_rows(play(engine, 4))[0][1]
        assert [engine.handle(Command("toggle"))["pause_cause"] for _ in range(2)] == [
            "staff",
            None,
        ]


def test_orders_outlast_the_engine_until_the_site_file_names_another_mode(tmp_path):
    def restarted(*orders, **game):
        with opened(tmp_path, **game) as engine:
            for order in orders:
                engine.handle(Command(*order.split()))
            status = play(engine, 4)
        return status["mode"], status["phase"]

    assert restarted("pause", "mode freeze") == restarted() == ("freeze", "paused")
    assert restarted(mode="rounds") == ("rounds", "paused")
    assert restarted("resume") == restarted() == ("classic", "playing")
    (tmp_path / "games/staff.json").write_bytes(bytes(20))
    assert restarted() == ("classic", "paused")


def test_winding_down_waits_for_the_players_and_ends_their_log(tmp_path):
    with opened(tmp_path) as engine:
        play(engine, 5)
        engine.is_closing = True
        assert (play(engine, 29)["phase"], engine.is_closed) == ("closing", False)
        play(engine, 2)
        assert engine.is_closed
        engine.is_closing = False
        assert not engine.is_closed
    assert logged_games(tmp_path / "games")[0].totals()["ended"] == "closed"


def test_a_group_that_stands_about_is_seen_steered_logged_and_in_the_end_reported(tmp_path):
    changes = {"steering": SteeringSettings(circles=False, handover=False)}
    with opened(tmp_path, changes=changes) as engine:
        status = play(engine, 40)
        assert (status["activity"], status["pace"], engine.faults) == ("standing", 1, [])
        assert status["breakdowns"]
        assert "the group is standing\n" in dict(game_rows(status))["play"]
        play(engine, 40)
        assert [(fault.code, bool(fault.detail)) for fault in engine.faults] == [
            ("play-broken-down", True)
        ]
        engine.handle(Command("pause"))
        assert play(engine, 31)["breakdowns"] == engine.faults == []
        engine.handle(Command("resume"))
        assert play(engine, 5)["breakdowns"] == []
    events = logged(tmp_path)
    assert {("activity", "standing"), ("pace_raised", "standing")} <= set(events)
    assert {"breakdown_began", "staff_told", "power_up_placed"} <= {kind for kind, _ in events}


def test_the_frozen_are_logged_as_runners_and_export_beside_a_log_of_the_first_release(tmp_path):
    def closing_in(t):
        return [
            Track(number, 3.5 + side * max(6 - t, 0.2) / 2.5, 3.0, 0.0, 0.0, 1.4, True)
            for number, side in ((1, -1), (2, 1))
        ] + [Track(n, 0.5 + 6 * (n - 3), 0.5, 0.0, 0.0, 1.4, True) for n in (3, 4) if t > 2]

    (old := tmp_path / "games/game-000001").mkdir(parents=True)
    (old / "game.json").write_text('{"format": 1, "site": {"game": {"radius": 0.5}}}')
    (old / "tracks.csv").write_text(
        "t,id,x,y,vx,vy,measured,role\n0.0,1,1.0,2.0,0.0,0.0,1,runner\n"
    )
    with opened(tmp_path, closing_in, mode="freeze") as engine:
        assert "frozen" in {circle["role"] for circle in play(engine, 7)["circles"]}
    export_games(logged_games(tmp_path / "games"), tmp_path / "study")
    rows = table((tmp_path / "study/tracks.csv").read_text())
    assert {row["role"] for row in rows} == {"tagger", "runner"}
    assert [row["radius"] for row in rows[:2]] == ["", "0.450"]
    assert len(read_clips(tmp_path / "study/tracks.csv")) == 2


@pytest.mark.parametrize(("source", "phase"), [("camera", "paused"), ("simulation", "playing")])
def test_only_a_demo_plays_on_over_the_fields_limit(tmp_path, source, phase):
    def crowd(t):
        return [Track(n, 0.5 + n % 7, 0.5 + n // 7, 0.0, 0.0, 1.4, True) for n in range(40)]

    with opened(tmp_path, crowd, source=source) as engine:
        assert play(engine, 4)["phase"] == phase


def test_the_shipped_activity_model_stands_in_until_the_sites_own_is_good(tmp_path):
    def causes():
        assert play(engine, 2)["activity"] == "standing"
        return " ".join(f"{fault.severity} {fault.detail}" for fault in engine.faults)

    with opened(tmp_path, activity_model=tmp_path / "own.npz") as engine:
        assert re.match("degraded .*own.npz: No such file", causes())
        (tmp_path / "own.npz").write_text("t,id,x,y\n")
        assert "is no activity model" in causes()
        own = replace(load_live_model(None), classes=np.array([*"abcde"]))
        save_model(tmp_path / "own.npz", own)
        assert (play(engine, 2)["activity"] in "abcde", engine.faults) == (True, [])


def test_a_sites_own_role_model_runs_live_or_is_named_as_wrong(tmp_path):
    with opened(tmp_path, role_model=tmp_path / "own.npz") as engine:
        play(engine, 1)
        assert ["game.role_model" in fault.detail for fault in engine.faults] == [True]
    # This one finds no evidence in anything, so it cannot tell the players apart.
    blind = shipped("evidence")._replace(output=0 * shipped("evidence").output)
    RoleModel(blind, 1).save(tmp_path / "own.npz")
    for model, is_sure in ((None, True), (tmp_path / "own.npz", False)):
        game = REFERENCE_SITE.game.model_copy(update={"role_model": model})
        assessor = PlayAssessor(REFERENCE_SITE.model_copy(update={"game": game}))
        for scene in scenes_of(pursuits("run_down", 1, 2, 2, 200)[0]):
            assessor.watch_roles(scene, [])
        assert assessor.faults == []
        assert (max(assessor._breakdowns.p_tagger.values()) > 0.8) == is_sure


@pytest.mark.parametrize("size", [(1.0, 1.0), (50.0, 50.0)])
def test_the_smallest_and_largest_fields_play(tmp_path, size):
    def pair(t):
        return [
            Track(n, size[0] * x, size[1] / 2, 0, 0, 1.4, True) for n, x in ((1, 0.3), (2, 0.7))
        ]

    with opened(tmp_path, pair, changes={"field": PlayField(size=size)}) as engine:
        assert (play(engine, 15)["phase"], engine.faults) == ("playing", [])


def test_wrong_keys_of_play_are_explained(tmp_path):
    wrong = '[game]\nmode = "frieze"\nactivity_model = "own.npz"\n[steering]\narrows = "no"\n'
    (site := tmp_path / "site.toml").write_text(f"{site_text(REFERENCE_SITE)}\n{wrong}")
    with pytest.raises(UserError) as refusal:
        load_site(site)
    for remedy in ('"several", "freeze"', "does not start with /", "true or false"):
        assert remedy in str(refusal.value)


@pytest.mark.parametrize("order", [1, -1], ids=["upright", "mirrored"])
def test_nobody_plays_outside_the_picture(tmp_path, order):
    west = Projector(corners=[(0, 6), (3, 6), (3, 0), (0, 0)][::order])
    tracks = [Track(number, x, 3.0, 0.0, 0.0, 1.4, True) for number, x in enumerate((1, 3.2, 5))]
    with opened(tmp_path, lambda _: tracks, changes={"projectors": (west,)}) as engine:
        assert [circle["id"] for circle in play(engine, 1)["circles"]] == [0, 1]


def test_a_pause_for_someone_who_lies_outlasts_a_restart_that_loses_their_track(tmp_path):
    def one_down(t):
        return [*standing(t), *[Track(9, 3.0, 3.0, 0.0, 0.0, 1.4, True, 0.2)] * (t < 10)]

    with opened(tmp_path, one_down) as engine:
        assert play(engine, 4)["pause_cause"] == "someone_down"
    with opened(tmp_path) as engine:
        assert play(engine, 70)["pause_cause"] == "someone_down"
        engine.handle(Command("resume"))
    with opened(tmp_path) as engine:
        assert play(engine, 4)["phase"] == "playing"


def test_an_order_that_a_stalled_engine_did_not_answer_never_takes_effect(server, tmp_path):
    server.handle = pytest.fail
    _, message = tagfloor("game", "resume", "--socket", tmp_path / "engine.sock", status=2)
    assert "The order is void" in message
    server.poll()
