"""Files that tagfloor 0.2.0 wrote, of simulated play. A new format adds a sample beside them."""

import csv
import json
import shutil

import pytest

from appliance.analysis.review.workspace import Workspace
from appliance.behaviour.activity.from_clips import play_of
from appliance.behaviour.activity.invariant import beliefs
from appliance.model.events import Event
from appliance.storage.models.activity import load_model
from appliance.storage.models.roles import load_role_model
from appliance.storage.tables.load_clips import load_clips
from native.roles.group_cues import WIDTH
from tests.support.real import tagfloor
from tests.support.stored import EXPORT, LOGS, MODELS, STORED


def rows_of(path):
    return list(csv.reader(path.read_text().splitlines()))


def test_a_game_log_is_listed():
    (game,) = json.loads(tagfloor("logs", "list", "--logs", LOGS, "--json").stdout)
    assert (game["source"], game["seconds"], game["players"]) == ("simulation", 17.8, 3)
    assert (game["tags"], game["ended"], game["started"][:7]) == (4, "engine_stopped", "2027-01")


@pytest.mark.parametrize("folder", [LOGS, EXPORT])
def test_a_game_opens_whole(folder):
    (clip,) = load_clips(folder, with_roles=True)
    assert (clip.ids, clip.field, clip.source) == (("1", "2", "3"), (7, 6), "simulation")
    assert (len(clip.t), clip.t[-1], (clip.role == 1).sum()) == (270, 17.8, 51)
    assert clip.xy[[0, -1]].tolist() == [[1.639, 4.053], [6.458, 3.575]]
    assert len(clip.events) == 28
    assert clip.events[10] == Event(4.0, "tag", "frozen", 2, 1)


def test_a_game_log_gives_the_same_export(tmp_path):
    tagfloor("logs", "export", tmp_path, "--logs", LOGS)
    for file in EXPORT.iterdir():
        assert (tmp_path / file.name).read_text() == file.read_text()


def test_a_tracks_file_opens_whole():
    (clip,) = load_clips(STORED / "tracks-1.csv")
    runner, stander = clip.paths()
    assert (clip.ids, len(runner), len(stander)) == (("1", "2"), 27, 27)
    assert (*runner[1], *stander[0]) == (0.1758, 2.539, 1.009, 0.1547, 1.213, 1.984)


def test_guesses_keep_their_form(tmp_path):
    """Nothing of ours reads them, but users' scripts do. A refitted model may guess otherwise."""
    tagfloor("roles", STORED / "tracks-1.csv", "--out", tmp_path / "guesses.csv")
    old, new = rows_of(STORED / "guesses-1.csv"), rows_of(tmp_path / "guesses.csv")
    assert new[:3] == old[:3]
    assert [row[:3] for row in new] == [row[:3] for row in old]


@pytest.mark.parametrize("kind", ["svm", "dst", "invariant"])
def test_a_model_labels_as_it_did(kind, tmp_path):
    model, out = MODELS / f"{kind}.npz", tmp_path / "labels.csv"
    tagfloor("activity", "label", MODELS / "match.csv", "--using", model, "--out", out)
    assert rows_of(out) == rows_of(MODELS / f"labels-{kind}.csv")


def test_an_invariant_models_features_keep_their_meaning():
    play = play_of(*load_clips(MODELS / "match.csv"))
    found = beliefs(load_model(MODELS / "invariant.npz"), play)
    assert (found[43, 1], found[59, 0]) == pytest.approx((0.7653, 0.9203), abs=1e-3)


def test_a_role_model_opens_whole():
    model = load_role_model(STORED / "role-model-1.npz")
    assert (model.taggers, model.network.hidden.shape) == (1, (WIDTH, 64))


def test_a_reviews_edits_apply_as_they_did(tmp_path):
    shutil.copy(STORED / "review-1.edits.json", tmp_path / "a.edits.json")
    Workspace(load_clips(STORED / "tracks-1.csv"), tmp_path / "a.csv")
    (clip,) = load_clips(tmp_path / "a.csv", with_roles=True)
    assert (clip.ids, {*clip.activity}) == (("1", "2", "3"), {"chasing"})
    assert {*clip.player[clip.role == 1]} == {0}
