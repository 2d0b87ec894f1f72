import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from appliance.analysis.activity import by_segment, continuous
from appliance.analysis.activity.by_segment import SegmentExperiment
from appliance.analysis.activity.evaluation import evaluate
from appliance.analysis.activity.training import train
from appliance.behaviour.activity.from_clips import play_of
from appliance.behaviour.activity.labelling import label
from appliance.storage.models.activity import load_live_model
from appliance.training.fit_activity import walkers
from tests.support.handball import match, match_play, stop_and_go, write_tracks
from tests.support.real import needs_data, table, tagfloor
from tests.support.scenes import DATA

SVM = ["--model", "svm", "--window", 1]


@pytest.fixture
def tracks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clips = [match(n, 100, rate=4, players=3, name=f"half {n}") for n in (2, 1)]
    return write_tracks(tmp_path / "match.csv", clips)


def figures(*arguments):
    result = tagfloor("activity", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def refusal(*arguments):
    result = tagfloor("activity", *arguments)
    assert result.exit_code == 2
    return result.stderr


def test_train_and_label_with_merged_and_dropped_classes(tracks, tmp_path):
    classes = ["--merge", "attack=offence, Slow_advance", "--drop", "fast_break"]
    trained = figures("train", tracks, *SVM, *classes, "--out", "m")
    assert set(trained["classes"]) == {"attack", "defence", "returning"}
    figures("label", tracks, "--using", "m", "--out", "labels.csv")
    rows, truth = table((tmp_path / "labels.csv").read_text()), table(tracks.read_text())[::3]
    assert list(rows[0]) == ["session", "t", "activity"]
    assert [(row["session"], row["t"]) for row in rows] == [(r["session"], r["t"]) for r in truth]
    pairs = [(row["activity"], true["activity"]) for row, true in zip(rows, truth, strict=True)]
    assert np.mean([ours == "attack" for ours, true in pairs if true == "offence"]) > 0.9


def test_labels_come_from_a_file(tracks, tmp_path):
    (tmp_path / "spans.csv").write_text("session,start,end,activity\nhalf 2,0,5,a\nhalf 2,5,9,b\n")
    trained = figures("train", tracks, *SVM, "--labels", "spans.csv", "--out", "m")
    assert trained["classes"] == {"a": 20, "b": 17}


def test_the_labelled_team_is_the_group(tracks, tmp_path):
    clip = match(1, 60, rate=4, players=3, rivals=True)
    write_tracks(
        tracks, [replace(clip, activity=np.where(clip.team == "red", clip.activity, "NA"))]
    )
    assert "that of red" in tagfloor("activity", "train", tracks, *SVM, "--out", "m").stderr
    write_tracks(tracks, [clip], ["team"])
    expected = figures("label", tracks, "--using", "m", "--out", "a")
    write_tracks(tracks, [replace(clip, team=np.where(clip.team == "red", "B", "A"))], ["team"])
    assert "--team" in refusal("label", tracks, "--using", "m", "--out", "a")
    assert figures("label", tracks, "--using", "m", "--team", "b", "--out", "a") == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "--drop", "nap", "--out", "m"], "Choose among: defence"),
        (["train", "--merge", "offence", "--out", "m"], "NEW=OLD"),
        (["train", "--merge", "a\x1b=offence", "--out", "m"], "control character"),
        (["train", "--team", "red", "--out", "m"], "no team column"),
        (["train", "--roles", "--out", "m"], "has no roles"),
        (["train", "--model", "dst", "--window", 100, "--out", "m"], "not frames"),
        (["train", "--out", "match.csv"], "left as it is"),
        (["label", "--using", "match.csv", "--out", "a"], "no activity model"),
    ],
)
def test_mistakes(tracks, arguments, message):
    assert message in refusal(arguments[0], tracks, *arguments[1:])


def test_tracks_without_labels_cannot_train(tracks):
    write_tracks(tracks, [match(1, 5)], [])
    assert "No instant has an activity" in refusal("train", tracks, "--out", "m")


def test_evaluate_writes_figures_and_a_page(tracks, tmp_path):
    options = ["--runs", 2, "--jobs", 1, "--min-length", 2, "--min-length", 50, "--figures", "f"]
    result = figures("evaluate", tracks, *SVM, "--model", "dst", *options, "--merge", "<b>=defence")
    assert result["continuous"]["split"] == "session"
    assert result["continuous"]["models"]["svm"]["frames"] == 400
    assert [one["min_seconds"] for one in result["segments"]] == [2]
    assert result["segments"][0]["models"]["dst"]["accuracy"] > 0.5
    page = (tmp_path / "activity.html").read_text()
    assert page.count("<img") == len(list((tmp_path / "f").glob("*.svg"))) == 6
    assert "Too few segments last 50 s" in page
    assert "<b>" not in page


@pytest.mark.parametrize("kind", ["svm", "invariant"])
def test_no_frame_of_a_test_segment_reaches_training(monkeypatch, kind):
    play, given, tested = match_play(1, 200, rate=4, players=2), [], []

    def spy(_, plays, window):
        given.append({t for one in plays for t in one.times})
        if kind == "svm":
            assert not any(one.labels[:4].any() for one in plays if len(one.times) > 4)
        return train("svm", plays, window)

    def classify(_, segments):
        tested.append({t for one in segments for t in one.times})
        return np.array([""] * len(segments))

    monkeypatch.setattr(by_segment, "train", spy)
    monkeypatch.setattr(by_segment, "classify", classify)
    monkeypatch.setattr(continuous, "train", spy)
    SegmentExperiment([kind], 1.0, [1.0], 2, 0).run([play], 1, lambda _: None)
    (scored,) = continuous.label_continuously([play], [kind], 1.0, 0, lambda _: None).tested
    tested.append(set(play.times[scored.is_scored]))
    assert given[0] != given[1]
    for learnt, test in zip(given, tested, strict=True):
        assert min(len(learnt), len(test)) > 200
        assert not learnt & test


@needs_data
def test_on_real_play_invariant_makes_a_quarter_fewer_errors_than_svm(tracks):
    options = [*SVM, "--model", "invariant", "--runs", 0]
    models = figures("evaluate", DATA / "team_phases.csv", *options)["continuous"]["models"]
    assert models["svm"]["accuracy"] > 0.78
    assert models["invariant"]["errors"] <= 0.75 * models["svm"]["errors"]


def test_an_evaluation_says_what_is_simulated_and_what_one_label_would_score():
    play = replace(match_play(1, 200, rate=4, players=2), is_simulated=True)
    found = evaluate([play], SegmentExperiment(["svm"], 1.0, [], 0, 0))
    assert "simulated" in found.notes[0]
    (tested,) = found.continuous.tested
    scores = []
    for name in found.figures()["classes"]:
        tested.guesses["svm"][:] = name
        scores.append(found.continuous.figures("svm"))
    assert {one["median_delay_s"] for one in scores} == {None}
    assert max(one["accuracy"] for one in scores) == found.continuous.commonest_share()


def test_a_saved_model_is_scored_on_another_match(tracks, tmp_path):
    figures("train", tracks, *SVM, "--out", "m")
    other = write_tracks(tmp_path / "other.csv", [match(3, 60, rate=4, players=3)])
    figures("label", other, "--using", "m", "--out", "labels.csv")
    found, truth = table((tmp_path / "labels.csv").read_text()), table(other.read_text())[::3]
    pairs = Counter((a["activity"], b["activity"]) for a, b in zip(truth, found, strict=True))
    scored = figures("evaluate", other, "--using", "m")["continuous"]["models"]["svm"]
    assert {(a, b): n for a, row in scored["confusion"].items() for b, n in row.items()} == pairs
    assert "Positions by activity" in (tmp_path / "activity.html").read_text()


def test_each_session_is_left_out_of_its_own_training(monkeypatch):
    plays = [replace(match_play(n).cut(0, 1500), name=str(n)) for n in range(3)]
    learnt = []

    def watched(kind, some, window):
        learnt.append([play.name for play in some])
        return train(kind, some, window)

    monkeypatch.setattr(continuous, "train", watched)
    result = continuous.leave_one_out(plays, ["svm"], 1.0, lambda _: None)
    assert learnt == [["1", "2"], ["0", "2"], ["0", "1"]]
    assert [one["session"] for one in result.session_accuracies()] == ["0", "1", "2"]


def test_invariant_is_steady_and_fair_where_no_instant_tells():
    learnt, tested = play_of(stop_and_go(200, 600, 0.75)), play_of(stop_and_go(201, 900, 0.4))
    result = continuous.label_by(train("invariant", [learnt], 1.0), [tested])
    scored = result.figures("invariant")
    assert scored["changes_a_minute"] <= 2 * result.true_changes_a_minute()
    assert min(scored["recall"].values()) > 0.6


def test_people_who_walk_by_are_not_chasing():
    labels = [label(load_live_model(None), play_of(clip)) for clip in walkers(1, 200)]
    assert np.mean(np.hstack(labels) == "other") > 0.85
