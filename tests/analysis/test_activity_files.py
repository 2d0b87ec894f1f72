from dataclasses import replace

import numpy as np
import pytest

from appliance.behaviour.activity.labelling import label
from appliance.model.errors import UserError
from appliance.storage.models.activity import SHIPPED, load_live_model, load_model, save_model
from appliance.storage.tables.labels import with_labels, write_labels
from tests.support.handball import match, match_play

CLIP = match(0, 6, rate=1, players=1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


@pytest.mark.parametrize("kind", ["svm", "dst", "invariant"])
def test_a_reloaded_model_gives_the_same_labels(models, kind, path):
    play = match_play(0, 400, rate=5)
    save_model(path, models[kind])
    assert (label(load_model(path), play) == label(models[kind], play)).all()


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda _: b"t,id,x,y\n",
        lambda data: data[:-100],
        lambda data: data[:9000] + bytes(8) + data[9008:],
    ],
)
def test_a_damaged_file_is_refused(path, damage):
    path.write_bytes(damage(SHIPPED.read_bytes()))
    with pytest.raises(UserError, match="is damaged"):
        load_model(path)


@pytest.mark.parametrize(
    ("kind", "name", "change", "message"),
    [
        ("invariant", "format", lambda old: old + 1, "another format"),
        ("invariant", "features", lambda old: old + 5000, "does not exist"),
        ("invariant", "features", lambda old: old.astype(float), "wrong type"),
        ("invariant", "leaves", lambda old: old[:-1], "wrong shape"),
        ("invariant", "leaves", lambda old: old * np.nan, "impossible"),
        ("invariant", "classes", lambda old: old[:2], "wrong shape"),
        ("invariant", "classes", lambda old: old.astype(object), "damaged"),
        ("invariant", "kind", lambda _: "svm", "is unknown"),
        ("svm", "scale", lambda old: 0 * old, "not positive"),
        ("dst", "switch_odds", lambda old: old[..., :-1, :], "wrong shape"),
        ("dst", "motion_noises", lambda old: -old, "not positive"),
        ("dst", "step", lambda _: 1e-9, "too many steps"),
    ],
)
def test_wrong_arrays_are_refused(models, path, kind, name, change, message):
    save_model(path, models[kind])
    with np.load(path) as arrays:
        changed = {**arrays, name: change(arrays[name])}
    np.savez(path, **changed)
    with pytest.raises(UserError, match=message):
        load_model(path)


def test_only_an_invariant_model_of_one_team_runs_live(models, path):
    with pytest.raises(UserError, match="No such file"):
        load_live_model(path)
    two_teams = replace(models["invariant"], uses_rivals=True)
    for model, message in ((models["svm"], "offline"), (two_teams, "two teams")):
        save_model(path, model)
        with pytest.raises(UserError, match=message):
            load_live_model(path)


def labelled(tmp_path, text, clips=(CLIP,)):
    (tmp_path / "labels.csv").write_text(text)
    return [clip.activity.tolist() for clip in with_labels(clips, tmp_path / "labels.csv")]


@pytest.mark.parametrize(
    "text",
    [
        "start,end,activity\n0,2,run\n2,3,rest\n4.5,9,run\n",
        "\ufeffMonday\r\nActivity;Start;End\r\nrest;2;3\r\n;;\r\nrun;0;2\r\n Run ;4,5;9\r\n",
    ],
)
def test_spans_label_instants(tmp_path, text):
    assert labelled(tmp_path, text) == [["run", "run", "rest", "rest", "", "run"]]


def test_spans_belong_to_their_sessions(tmp_path):
    clips = [replace(CLIP, name=name) for name in "ab"]
    text = "session,start,end,activity\nb,0,9,run\na,0,9,rest\n"
    assert labelled(tmp_path, text, clips) == [["rest"] * 6, ["run"] * 6]
    with pytest.raises(UserError, match="session column"):
        labelled(tmp_path, "start,end,activity\n0,9,run\n", clips)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,9,run\n1,2,run\n3,4,rest", "line 4 overlaps line 2"),
        ("3,1,run", "line 2 ends before"),
        ("0,,run", "line 2: end is ''"),
        ("0:01,0:03,run", "line 2: end is '0:03'"),
        ("100,200,run", "No span"),
    ],
)
def test_wrong_spans_are_refused(tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        labelled(tmp_path, f"start,end,activity\n{rows}\n")


def test_written_names_stay_text(tmp_path):
    write_labels(tmp_path / "a.csv", [("=A1", np.arange(3.0), ["-1", "-A1", "a,b"])])
    rows = (tmp_path / "a.csv").read_text().splitlines()[1:]
    assert rows == ["'=A1,0.0,-1", "'=A1,1.0,'-A1", '\'=A1,2.0,"a,b"']
