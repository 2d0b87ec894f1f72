"""`tagfloor review` in Chromium, on a simulated recording. `make test-browser` runs it."""

import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from appliance.simulation.paths import Followers
from appliance.storage.tables.frames import frame_of, write_frame
from appliance.storage.tables.tracks import read_clips
from appliance.training.games import play_games
from appliance.training.styles import paper_like
from tests.cli.test_roles_and_report import run
from tests.support.scenes import Stage, record
from tests.support.swaps import with_swaps

SCREENSHOTS = Path("build/screenshots")
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path="/usr/bin/chromium")
        yield browser.new_page(viewport={"width": 1280, "height": 800})


@contextmanager
def reviewing(*arguments):
    command = [sys.executable, "-m", "appliance.cli", "review", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
    assert process.returncode == 0


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        expect(page.locator("body")).to_have_attribute("aria-busy", "false", timeout=20_000)


@pytest.fixture
def tracks(tmp_path):
    clip = play_games([paper_like(3)], 3, 10, 1000).clips[0]
    write_frame(tmp_path / "a.csv", frame_of([replace(clip, ids=(MARKUP, "b", "c"), role=None)]))
    return tmp_path / "a.csv"


def test_mending_ten_swaps_gives_the_tracks_that_were_there_before(page, tmp_path):
    paths = play_games([paper_like(8)], 8, 24, 1000).clips[0].paths()
    record(Stage(Followers(paths, 1000), 1000, seconds=24), tmp_path / "recording")
    run("track", tmp_path / "recording", "--out", tmp_path / "true.csv")
    (true,) = read_clips(tmp_path / "true.csv")
    swapped, times = with_swaps(true, 10, 1001)
    write_frame(tracks := tmp_path / "tracks.csv", frame_of([swapped]))
    original, asked, mended = tracks.read_bytes(), [], []
    page.on("request", lambda request: asked.append(request.url))
    with reviewing(tracks, "--recording", tmp_path / "recording") as link:
        page.goto(link)
        for _ in range(30):
            press(page, "n")
            t, kind = re.match(r"(.*?) s: .*?([a-z]+)$", page.inner_text("[aria-current]")).groups()
            is_swap = kind == "swapped" and np.isclose(times, float(t), atol=0.006).any()
            mended.append(is_swap)
            if is_swap:
                press(page, "s")
            if sum(mended) == len(times):
                break
        press(page, "z")
        page.wait_for_timeout(1500)
        page.screenshot(path=SCREENSHOTS / "review.png")
        press(page, "b")
        shades = "[...field.getContext('2d').getImageData(0, 0, field.width, field.height).data]"
        greys = f"{shades}.filter((v, n, a) => n % 4 == 0 && v > 70 && v == a[n + 2]).length"
        assert page.evaluate(greys) > 2000, "bodies show in the height map"
        assert all(url.startswith(link) for url in asked)
    print(f"Swaps among the first 20 doubtful moments: {sum(mended[:20])}")
    assert sum(mended[:20]) >= 9
    (reviewed,) = read_clips(tmp_path / "tracks.reviewed.csv")
    assert np.array_equal(reviewed.player, true.player) and np.array_equal(reviewed.xy, true.xy)
    assert tracks.read_bytes() == original


def test_every_edit_can_be_made_by_keyboard_and_undone(page, tracks):
    with reviewing(tracks) as link:
        page.goto(link)
        press(page, "s")
        expect(page.locator("#message")).to_have_text("Select two tracks for that.")
        press(page, "1", "1", "ArrowUp", "m", "ArrowUp", "t", "m", "ArrowUp", "a")
        page.keyboard.type("stand still")
        press(page, "Enter", "x", "2")
        expect(page.locator("#saved")).to_contain_text("3 edits")
        page.keyboard.press("Escape")
        press(page, "1", "1", "1", "d", "z", "b", "z", "1", "1", "1")
        expect(page.locator("#selection")).to_contain_text(MARKUP)
        press(page, "z")
        page.keyboard.press(" ")
        expect(page.locator("#clock")).to_contain_text("4.")
        page.screenshot(path=SCREENSHOTS / "labels.png")
        assert page.locator("img").count() == 0
    (saved,) = read_clips(tracks.with_suffix(".reviewed.csv"), True)
    assert saved.ids == ("b", "c", MARKUP)
    is_tagger = saved.role == 1
    assert {*saved.player[is_tagger]} == {1} and saved.t[is_tagger][[0, -1]].tolist() == [1, 2]
    assert saved.t[saved.activity == "stand still"][[0, -1]].tolist() == [2, 3]


def test_only_its_own_page_is_answered(tracks):
    def status(url, data=None, **headers):
        try:
            return build_opener(ProxyHandler({})).open(Request(url, data, headers)).status
        except HTTPError as error:
            return error.code

    with reviewing(tracks) as link:
        assert link.startswith("http://127.0.0.1:") and status(link) == 200
        assert status(f"{link[:-2]}/sessions/0") == 403
        assert status(link, Host="other.invalid") == 403
        assert status(f"{link}undo", b"", Origin="http://other.invalid") == 403
        assert status(f"{link}edit", b" " * 20_000) == 413
        assert status(f"{link}edit", b"{}") == status(f"{link}sessions/7") == 400
    assert not tracks.with_suffix(".reviewed.csv").exists()
