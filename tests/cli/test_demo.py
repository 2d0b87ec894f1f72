import json
import os
import subprocess

import cv2
import pytest

from appliance.cli import main
from tests.doubles.processes import TAGFLOOR, started, wait_for
from tests.doubles.screen import x_server
from tests.real import table, tagfloor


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


@pytest.mark.parametrize("players", [0, 1])
def test_with_nobody_or_one_the_floor_shows_a_spark(tmp_path, players):
    assert demo(tmp_path, "--seconds", 1, "--players", players)["players"] == players
    assert (cv2.imread(tmp_path / "demo-out/floor.png") > (0, 180, 230)).all(axis=2).any()


def test_with_a_display_it_plays_in_a_window():
    with (
        x_server((1280, 600)) as screen,
        started([TAGFLOOR, "demo", "--seconds", 300, "--json"], screen.environment) as process,
    ):
        wait_for(lambda: shows_both_roles(screen.picture()[:, :640]), 200)
        process.terminate()
        assert json.loads(process.communicate()[0])["frames"] > 0


@pytest.mark.parametrize("command", main.commands)
def test_each_commands_help_has_an_example(command):
    assert f"tagfloor {command}" in tagfloor(command, "--help").stdout.partition("Example:")[2]
