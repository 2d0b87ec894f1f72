import errno
import json
import os
import shutil
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from appliance.events import Event
from appliance.scene import Scene
from appliance.storage import game_log, retention
from appliance.storage.logged_games import logged_games
from tests.doubles.processes import wait_for
from tests.games import CIRCLES, OPENING, TAG, log_game, open_log

NOW = datetime(2030, 6, 1, tzinfo=UTC)


def numbers(folder):
    return [game.number for game in logged_games(folder)]


def set_date(monkeypatch, date):
    monkeypatch.setattr(retention, "datetime", SimpleNamespace(now=lambda _: date))


def days_ago(days):
    return {"started": (NOW - timedelta(days=days)).isoformat()}


def test_by_default_a_game_leaves_events_and_totals_but_no_positions(tmp_path):
    folder = log_game(tmp_path)
    assert {file.name for file in folder.iterdir()} == {"game.json", "events.csv", "totals.json"}
    assert json.loads((folder / "totals.json").read_text()) == {
        **{"format": 1, "seconds": 3.0, "players": 2, "most_players": 2, "tags": 3},
        **{"sparks": 0, "corrections": 0, "ended": "engine_stopped"},
    }


def test_a_label_from_a_sites_own_model_cannot_tear_the_log_or_become_a_formula(tmp_path):
    with open_log(tmp_path) as log:
        log.add(Scene(0.0, CIRCLES), [*OPENING, Event(0, "activity", '=run, "fast"\n'), TAG], 7)
    causes = [row["cause"] for row in logged_games(tmp_path)[0].rows("events.csv")]
    assert causes[3:5] == ["_run_fast_", "circles_touched"]


def test_all_but_the_last_second_is_synced_with_its_folder_entries(tmp_path, monkeypatch):
    synced = {}  # what a power cut would leave of each file and folder

    def fsync(descriptor):
        path = Path(f"/proc/self/fd/{descriptor}").resolve()
        synced[path] = {one.name for one in path.iterdir()} if path.is_dir() else path.read_text()

    monkeypatch.setattr(os, "fsync", fsync)
    game = tmp_path / "games/game-000001"
    with open_log(game.parent, tracks=True) as log:
        for tick in range(61):
            log.add(Scene(tick / 20, CIRCLES), [TAG] if tick else OPENING, 7)
            if tick >= 20:
                row = f"\n{(tick - 20) / 20},"
                for name in ("events.csv", "tracks.csv"):
                    wait_for(lambda name=name, row=row: row in synced.get(game / name, ""), 10)
        assert synced[tmp_path] == {"games"}
        assert synced[game.parent] == {game.name}
        assert synced[game] == {"game.json", "events.csv", "tracks.csv"}


def test_a_log_cut_at_any_byte_is_read_up_to_its_last_whole_line(tmp_path):
    folder = log_game(tmp_path)
    (folder / "totals.json").unlink()
    whole = (folder / "events.csv").read_bytes()
    for length in range(len(whole)):
        for filling in (b"", bytes(50) + b"\n"):
            (folder / "events.csv").write_bytes(whole[:length] + filling)
            totals = logged_games(tmp_path)[0].totals()
            assert totals["tags"] == whole[:length].count(b"circles_touched,2,1,\n")
            assert totals["ended"] is None


def break_disk(patch, how):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def tear(descriptor, data, offset):
        return pwrite(descriptor, data[:7], offset) if len(data) > 20 else full()

    pwrite = os.pwrite
    match how:
        case "little room":
            patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
        case "failed sync":
            patch.setattr(os, "fsync", full)
        case "torn write":
            patch.setattr(os, "pwrite", tear)


def tags(folder):
    return [game.totals()["tags"] for game in logged_games(folder)]


@pytest.mark.parametrize("how", ["little room", "failed sync", "torn write"])
def test_a_full_disk_is_a_fault_and_loses_no_row(tmp_path, monkeypatch, how):
    set_date(monkeypatch, NOW)
    with open_log(tmp_path, tracks=True) as log:
        log.add(Scene(0.0, CIRCLES), OPENING, 7)
        wait_for(lambda: numbers(tmp_path))
        with monkeypatch.context() as patch:
            break_disk(patch, how)
            ending = [Event(0, "game_ended", "last_player")]
            for t, events in enumerate([[TAG]] * 9 + [ending, OPENING, [TAG], [TAG]], 1):
                log.add(Scene(float(t), CIRCLES), events, 7)
            wait_for(lambda: log._queue.empty() and log.faults)
            assert [fault.code for fault in log.faults] == ["disk-full"]
        log.add(Scene(71.0, CIRCLES), [TAG], 7)
    assert tags(tmp_path) == [9, 3] and not log.faults
    first, second = logged_games(tmp_path)
    assert [float(row["t"]) for row in first.rows("tracks.csv")] == sorted([*range(11)] * 2)
    assert second.started < NOW


def test_after_too_long_a_failure_the_game_goes_on_in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(game_log, "_HELD_TICKS", 5)
    with open_log(tmp_path) as log:
        log.add(Scene(0.0, CIRCLES), [*OPENING, TAG], 7)
        wait_for(lambda: numbers(tmp_path))
        with monkeypatch.context() as patch:
            break_disk(patch, "little room")
            for t in range(1, 20):
                log.add(Scene(float(t), CIRCLES), [TAG], 7)
                wait_for(lambda: log._queue.empty() and log.faults)
    assert tags(tmp_path) == [1, 4]
    after = logged_games(tmp_path)[1]
    assert next(after.rows("events.csv"))["cause"] == "log_resumed"
    assert after.totals()["players"] == 2


def test_a_stalled_disk_is_a_fault_in_real_seconds_and_catches_up_at_once(tmp_path, monkeypatch):
    syncs, freed, clock = [], threading.Event(), SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(os, "fsync", lambda file: syncs.append(file) or freed.wait(60))
    monkeypatch.setattr(game_log, "time", clock)
    with open_log(tmp_path, tracks=True) as log:
        log.add(Scene(0.0, CIRCLES), OPENING, 7)
        wait_for(lambda: syncs)
        for t in range(1, 101):
            log.add(Scene(float(t), CIRCLES), [TAG], 7)
        soon = log.faults
        clock.monotonic = lambda: 31.0
        later = log.faults
        freed.set()
    assert (soon, [fault.code for fault in later], log.faults) == ([], ["log-failed"], [])
    assert tags(tmp_path) == [100]
    assert len(syncs) < 20


def test_a_folder_that_cannot_be_made_is_a_fault_not_an_error(tmp_path):
    (tmp_path / "file").touch()
    with open_log(tmp_path / "file/games") as log:
        log.add(Scene(0.0), [], 7)
    assert [fault.code for fault in log.faults] == ["log-failed"]


def test_a_game_that_is_erased_during_play_stays_erased(tmp_path):
    with open_log(tmp_path) as log:
        log.add(Scene(0.0, CIRCLES), [*OPENING, TAG], 7)
        wait_for(lambda: numbers(tmp_path) and logged_games(tmp_path)[0].count()["tags"])
        logged_games(tmp_path)[0].erase()
        log.add(Scene(2.0, CIRCLES), [Event(0, "left", "walked_off", 2)], 7)
    assert tags(tmp_path) == [0]


def test_old_games_are_pruned_but_never_a_demo_or_anything_else(tmp_path, monkeypatch):
    set_date(monkeypatch, NOW)
    log_game(tmp_path, "simulation", about=days_ago(500))
    for about in ({"started": None}, days_ago(31), {"started": None}, days_ago(29)):
        log_game(tmp_path, about=about)
    (tmp_path / "game-notes").mkdir()
    log_game(tmp_path, "simulation", keep_days=1)
    assert numbers(tmp_path) == [1, 2, 3, 4, 5, 6]
    log_game(tmp_path, keep_days=30)
    assert numbers(tmp_path) == [1, 4, 5, 6, 7]
    assert (tmp_path / "game-notes").exists()


@pytest.mark.parametrize("year", [1970, 2099])
def test_with_an_implausible_date_only_size_prunes(tmp_path, monkeypatch, year):
    set_date(monkeypatch, NOW)
    for _ in range(3):
        (log_game(tmp_path) / "tracks.csv").write_bytes(os.urandom(400_000))
    set_date(monkeypatch, NOW.replace(year=year))
    log_game(tmp_path, keep_days=1, keep_megabytes=1)
    assert numbers(tmp_path) == [2, 3, 4]
    assert logged_games(tmp_path)[-1].about["started"] is None


@pytest.mark.parametrize("jump", [3650, -365])
def test_a_jump_of_the_date_erases_no_game_before_its_time(tmp_path, monkeypatch, jump):
    def prune_at(day, wrong_by=0):
        date = NOW + timedelta(days=day + wrong_by)
        set_date(monkeypatch, date)
        clocks = {"time": date.timestamp, "clock_gettime": lambda _: 86400 * day}
        monkeypatch.setattr(retention, "time", SimpleNamespace(CLOCK_BOOTTIME=0, **clocks))
        retention.prune(tmp_path, 30, 1000)
        return numbers(tmp_path)

    log_game(tmp_path, about=days_ago(0))
    log_game(tmp_path, about=days_ago(-min(jump, 0) - 1), keep_days=3000)
    monkeypatch.setattr(retention, "DATE_WATCH", retention.DateWatch())
    assert prune_at(1, min(jump, 0)) == prune_at(2, jump) == prune_at(3) == prune_at(29) == [1, 2]
    assert prune_at(34) == []
