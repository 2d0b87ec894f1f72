import json
import os
import socket
import subprocess

import cv2
import pytest

from appliance.cli import main
from appliance.model.errors import UserError
from appliance.simulation.playground import followed_paths
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.site.site_file import load_site, site_text
from tests.support.display.hearing import captured, file_device, likeness
from tests.support.display.studio import site_with
from tests.support.doubles.processes import TAGFLOOR, started, wait_for
from tests.support.doubles.screen import x_server
from tests.support.real import table, tagfloor


def demo(folder, *options):
    """Without a display."""
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [TAGFLOOR, "demo", "--json", *map(str, options)]
    return json.loads(subprocess.check_output(command, cwd=folder, env=environment))


def shows_both_roles(picture):
    blue, _, red = picture.astype(int).transpose(2, 0, 1)
    return (blue - red > 150).sum() > 500 and (red - blue > 150).sum() > 500


def test_without_a_display_it_saves_pictures_a_video_and_a_log_that_repeats(tmp_path):
    for _ in range(2):
        figures = demo(tmp_path, "--seconds", 5, "--players", 10, "--seed", 3)
    assert (figures["ticks"], figures["players"], figures["missed"]) == (100, 10, 0)
    out = tmp_path / "demo-out"
    assert shows_both_roles(cv2.imread(out / "floor.png"))
    assert cv2.VideoCapture(out / "demo.mp4").get(cv2.CAP_PROP_FRAME_COUNT) == 100
    first, second = sorted(out.glob("game-*"))
    assert (first / "tracks.csv").read_text() == (second / "tracks.csv").read_text()
    last = table((first / "tracks.csv").read_text())[-10:]
    assert sorted(row["role"] for row in last) == ["runner"] * 9 + ["tagger"]
    events = table((first / "events.csv").read_text())
    assert sum(event["kind"] == "tag" for event in events) == figures["tags"] > 0
    about = json.loads((first / "game.json").read_text())
    assert (about["source"], about["seed"], about["site"]["field"]["size"]) == (
        "simulation",
        3,
        [7, 6],
    )


def test_a_lesson_opens_with_its_first_game_and_is_not_kept_for_the_next_demo(tmp_path):
    demo(tmp_path, "--seconds", 0.5, "--players", 2, "--lesson", "20-minutes")
    events = table((tmp_path / "demo-out/game-000001/events.csv").read_text())
    assert [event["cause"] for event in events if event["kind"] == "mode"] == ["gather"]
    assert not (tmp_path / "demo-out/staff.json").exists()
    assert "only 20-minutes, 45-minutes" in tagfloor("demo", "--lesson", "maths").stderr


def test_its_recording_has_every_frame_and_gives_the_same_players(tmp_path):
    figures = demo(tmp_path, "--seconds", 2, "--players", 3, "--record", "frames")
    assert len(list(tmp_path.glob("frames/*/*.png"))) == figures["frames"] > 200
    assert json.loads((tmp_path / "frames/recording.json").read_text())["source"] == "simulation"
    logged = table((tmp_path / "demo-out/game-000001/tracks.csv").read_text())[-3:]
    tagfloor("track", tmp_path / "frames", "--out", tmp_path / "tracks.csv")
    tracked = table((tmp_path / "tracks.csv").read_text())[-3:]
    xs = [sorted(float(row["x"]) for row in rows) for rows in (logged, tracked)]
    assert xs[0] == pytest.approx(xs[1], abs=0.1)
    assert "empty" in tagfloor("demo", "--record", tmp_path / "frames").stderr


@pytest.mark.parametrize("players", [0, 1])
def test_with_nobody_or_one_the_floor_shows_a_spark(tmp_path, players):
    assert demo(tmp_path, "--seconds", 1, "--players", players)["players"] == players
    assert (cv2.imread(tmp_path / "demo-out/floor.png") > (0, 180, 230)).all(axis=2).any()


def test_with_a_display_it_plays_in_a_window_with_sound_and_keys(tmp_path):
    site, sound = tmp_path / "site.toml", tmp_path / "sound.raw"
    site.write_text(site_text(site_with(sound_device=file_device(sound))))
    command = [TAGFLOOR, "demo", "--seconds", 300, "--site", site, "--json"]
    with x_server((1280, 600)) as screen, started(command, screen.environment) as process:
        wait_for(lambda: shows_both_roles(screen.picture()[:, :640]), 200)
        before = len(captured(sound))
        screen.press("space")
        wait_for(lambda: likeness(captured(sound)[before:], "staff") > 0.6)
        screen.press("Escape")
        figures, messages = process.communicate(timeout=60)
    assert json.loads(figures)["frames"] > 0 and "staff ordered: toggle" in messages


@pytest.mark.parametrize(
    ("option", "value", "limit"),
    [("--players", 101, "100"), ("--seconds", 1e9, "86400"), ("--seconds", "nan", "number")],
)
def test_an_option_past_its_limit_is_refused(option, value, limit):
    refusal = tagfloor("demo", option, value)
    assert (refusal.exit_code, limit in refusal.stderr) == (2, True)


def test_an_address_that_the_panel_cannot_have_is_refused_with_the_cause():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        in_use = f"127.0.0.1:{taken.getsockname()[1]}"
        for address, cause in ((in_use, "in use"), ("127.0.0.1:99999", "1 to 65535")):
            refusal = tagfloor("demo", "--panel", address)
            assert (refusal.exit_code, cause in refusal.stderr) == (2, True)


def test_a_file_to_follow_is_limited_by_those_who_are_there_at_once(tmp_path):
    def paths(seconds_each):
        rows = (f"{n + t}.5,{n},1,1\n" for n in range(150) for t in (0, seconds_each))
        (file := tmp_path / "tracks.csv").write_text("t,id,x,y\n" + "".join(rows))
        return followed_paths(file, REFERENCE_SITE.field, 100)

    assert len(paths(99)) == 150
    with pytest.raises(UserError, match="101 players at once"):
        paths(100)


@pytest.mark.parametrize("command", main.commands)
def test_each_commands_help_has_an_example(command):
    assert f"tagfloor {command}" in tagfloor(command, "--help").stdout.partition("Example:")[2]


def test_another_camera_gets_a_rig_that_suits_it(tmp_path):
    options = "--players", 3, "--seconds", 1, "--out", tmp_path, "--record", tmp_path / "frames"
    figures = demo(tmp_path, "--camera", "realsense-d455", *options)
    site = load_site(tmp_path / "frames" / "site.toml")
    assert [sensor.model for sensor in site.sensors] == ["realsense-d455"] * 2
    assert figures["players"] == 3
