"""`make test-upgrade`: a box that has run the real 0.3.0 gets this tree's package."""

import json
import shutil
import subprocess

import pytest

from tests.boot.box import ENGINE, GAMES, SITE
from tests.boot.container import booted
from tests.boot.playground import EMPTY_ROOM, render_empty_room, render_recording, use_recording
from tests.boot.roots import BUILD, PROJECT, copy_clean_root

_RELEASE = "dfc4662"
_STORED = f"{SITE} /var/lib/tagfloor/calibration.json {GAMES}/game-000001/*.csv kept"


def first_release():
    tree = BUILD / _RELEASE
    if not (tree / "dist/offline/Packages").exists():
        tree.mkdir(exist_ok=True)
        files = subprocess.check_output(["git", "-C", PROJECT, "archive", _RELEASE])
        subprocess.run(["tar", "-xC", tree], input=files, check=True)
        subprocess.run(["make", "-C", tree, "offline"], check=True)
    return tree / "dist/offline"


def tagfloor(box, *commands):
    """What the last one prints."""
    return [box.run(f"tagfloor {command}", "technician") for command in commands][-1]


@pytest.fixture(scope="module")
def box(scratch):
    root = scratch / "root"
    copy_clean_root(root, "xvfb", "curl", "openssl", "passwd")
    shutil.copytree(first_release(), root / "srv/old")
    render_recording(root)
    render_empty_room(root)
    for about in root.glob("srv/*/recording.json"):  # their site uses nothing of a later format
        about.write_text(json.dumps(json.loads(about.read_text()) | {"format": 1}))
    with booted(root) as box:
        box.use_xvfb()
        use_recording(box)
        box.run("sh /srv/old/install --yes")
        box.run("useradd --create-home --groups tagfloor technician")
        assert tagfloor(box, "--version").endswith("0.3.0")
        store_one_of_everything(box)
        box.run(f"find {_STORED} -type f | xargs sha256sum >sums", "technician")
        box.install()
        assert not tagfloor(box, "--version").endswith("0.3.0")
        yield box


def store_one_of_everything(box):
    box.run(f"mkdir kept; cp -r {EMPTY_ROOM} empty; cp empty/site.toml {SITE}", "technician")
    tagfloor(box, "calibrate background --from empty", "calibrate restore --from empty")
    box.wait(box.status, lambda status: status["players"] >= 2, seconds=600)
    tagfloor(box, "record kept/recording --seconds 9")
    box.run(f"systemctl restart {ENGINE}")  # which ends the first game
    box.wait(box.status, lambda status: status["players"] >= 2)
    box.write("/srv/spans.csv", "start,end,activity\n0,4,waiting\n4,8,running\n")
    tagfloor(
        box,
        *("game mode freeze", "hours open --for 5h", "calibrate backup kept/backup.zip"),
        *("logs export kept/export 1", "track kept/recording --out kept/tracks.csv"),
        "activity train kept/tracks.csv --labels /srv/spans.csv --out kept/model.npz",
        "activity label kept/tracks.csv --using kept/model.npz --out kept/labels.csv",
    )


def test_play_resumes_by_itself_with_staffs_orders(box):
    box.patience = 600  # for the new kernels
    status = box.wait_for_play()
    assert status["mode"] == "freeze"
    assert json.loads(tagfloor(box, "hours --json"))["override_until"]
    box.run("sha256sum --check --quiet sums", "technician")


def test_all_that_was_stored_opens(box):
    def read(path):
        return box.run(f"cat {path}", "technician")

    assert json.loads(tagfloor(box, "logs list --json"))[0]["game"] == 1
    tagfloor(box, "logs export again 1", "logs summary")
    assert read("again/tracks.csv") == read("kept/export/tracks.csv")
    tagfloor(box, "report kept/export --out report.html", "track kept/recording --out tracks.csv")
    assert len(read("tracks.csv")) > 0.8 * len(read("kept/tracks.csv")) > 1000
    tagfloor(box, "activity label kept/tracks.csv --using kept/model.npz --out labels.csv")
    assert read("labels.csv") == read("kept/labels.csv")
    tagfloor(box, "calibrate history", "calibrate restore --from kept/backup.zip")
    assert '"background"' in read("/var/lib/tagfloor/calibration.json")
    box.wait_for_play()
