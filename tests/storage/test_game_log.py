import errno
import json
import os
import shutil
import threading
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from appliance.model.events import Event
from appliance.model.scene import Scene
from appliance.site.schema import LogSettings
from appliance.storage.game_log import writer
from appliance.storage.game_log.reader import logged_games
from tests.support.doubles.processes import wait_for
from tests.support.game_logs import CIRCLES, OPENING, TAG, log_game, open_log

NOW = datetime(2030, 6, 1, tzinfo=UTC)


def numbers(folder):
    return [game.number for game in logged_games(folder)]


def set_date(monkeypatch, date):
    monkeypatch.setattr("appliance.system.clock.datetime", SimpleNamespace(now=lambda _: date))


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
        assert synced[game.parent] == {game.name, "retention.json"}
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
    monkeypatch.setattr(writer, "_HELD_TICKS", 5)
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
    monkeypatch.setattr(writer, "time", clock)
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


def test_rows_wait_for_a_full_disk_through_a_change_of_the_site(tmp_path, monkeypatch):
    with open_log(tmp_path) as log, monkeypatch.context() as patch:
        break_disk(patch, "little room")
        log.add(Scene(0.0, CIRCLES), [*OPENING, TAG], 7)
        log.stop_game()
        log.site = log.site.model_copy(update={"log": LogSettings(tracks=True)})
        log.add(Scene(1.0, CIRCLES), OPENING, 8)
        wait_for(lambda: log._queue.empty() and log.faults)
    found = [game.overview() for game in logged_games(tmp_path)]
    assert [(game["tags"], game["tracks"]) for game in found] == [(1, False), (0, True)]
