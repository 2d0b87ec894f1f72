from dataclasses import replace

import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from appliance.analysis.activity.boosting import booster, forest_of
from appliance.analysis.activity.training import train
from appliance.behaviour.activity import invariant, svm
from appliance.behaviour.activity.from_clips import play_of
from appliance.behaviour.activity.labelling import check_fit, classify, label
from appliance.behaviour.activity.paper_features import paper_features
from appliance.model.clips import Clip
from appliance.model.errors import UserError
from native.activity.forest import forest_scores
from tests.support.handball import match, match_play, shuffled

KINDS = ["svm", "dst", "invariant"]
CLIP = match(100, 120, rate=5)
PLAY = play_of(CLIP)


def accuracy(model, play):
    return np.mean(label(model, play) == play.labels)


def test_the_papers_features():
    t, xy = np.arange(4.0), np.array([[0.0, 5], [3, 5], [3, 1], [3, 5]])
    features = paper_features(play_of(Clip("", ("1",), t, np.zeros(4, int), xy)), 2.0)
    assert features[:, 0].tolist() == [
        [0, 5, 0, 0, 0],
        [3, 5, -1, 0, 3],
        [3, 1, -1, 1, 5],
        [3, 5, 0, 0, 0],
    ]


def test_the_svm_is_scikit_learns(models):
    play = match_play(0, 400, rate=5)
    rows = scale(paper_features(play, 1.0).reshape(len(play.times), -1))
    theirs = OneVsRestClassifier(SVC(C=10)).fit(rows, play.labels).decision_function(rows)
    assert svm.margins(models["svm"], play) == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_forest_is_scikit_learns(classes):
    rows = np.random.default_rng(0).normal(size=(300, 6)).astype(np.float32).astype(float)
    labels, columns = (2 * abs(rows[:, 1] + rows[:, 4])).astype(int) % classes, np.array([1, 3, 4])
    fitted = booster(5, 4000).fit(rows[:, columns], labels)
    odds = np.exp(forest_scores(rows, *forest_of(fitted, columns)))
    theirs = fitted.predict_proba(rows[:, columns])
    assert odds / odds.sum(axis=1, keepdims=True) == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_each_model_labels_another_match_at_any_rate_and_with_gaps(models, kind):
    gappy = CLIP.take(np.random.default_rng(0).random(len(CLIP.t)) > 0.1)
    for play in (PLAY, play_of(gappy), match_play(100, 120, rate=30)):
        check_fit(models[kind], [play])
        assert accuracy(models[kind], play) > 0.65
    cuts = [PLAY.cut(*span) for span in PLAY.segments()[:-1]]
    assert np.mean(classify(models[kind], cuts) == [cut.labels[0] for cut in cuts]) > 0.7


@pytest.mark.parametrize("kind", KINDS)
def test_labels_do_not_depend_on_the_future(models, kind):
    whole = label(models[kind], PLAY)
    for end in (1, 2, 77, 301):
        assert (label(models[kind], play_of(CLIP.take(CLIP.frame < end))) == whole[:end]).all()


def test_invariant_is_unchanged_when_players_are_shuffled_at_every_instant(models):
    model, mixed = models["invariant"], play_of(shuffled(CLIP))
    assert np.array_equal(invariant.beliefs(model, mixed), invariant.beliefs(model, PLAY))
    assert accuracy(models["svm"], mixed) < accuracy(models["svm"], PLAY) - 0.1
    retrained = train("invariant", [play_of(shuffled(match(0, 400, rate=5)))], 9.0)
    assert np.array_equal(retrained.leaves, model.leaves)


@pytest.mark.parametrize("players", [4, 11])
def test_only_invariant_takes_another_number_of_players(models, players):
    play = match_play(100, 120, rate=5, players=players)
    check_fit(models["invariant"], [play])
    assert accuracy(models["invariant"], play) > 0.7
    with pytest.raises(UserError, match=rf"has {players} players.*exactly 7"):
        check_fit(models["svm"], [play])


def test_a_substitute_takes_the_seat_that_was_left():
    player = np.where((CLIP.player == 2) & (CLIP.t >= 60), 7, CLIP.player)
    changed = replace(CLIP, ids=(*CLIP.ids, "8"), player=player)
    ours, plain = paper_features(play_of(changed), 1.0), paper_features(PLAY, 1.0)
    assert np.array_equal(ours[PLAY.times > 63], plain[PLAY.times > 63])


def test_tracks_in_another_unit_are_refused(models):
    with pytest.raises(UserError, match="far outside"):
        check_fit(models["invariant"], [play_of(replace(CLIP, xy=100 * CLIP.xy))])


def test_invariant_uses_the_other_team_and_tells_left_from_right():
    def flanked(seed):
        """The activity is the side that the rivals are on, which a mirror would swap."""
        clip = match(seed, 100, rate=5, players=3, rivals=True)
        is_left = clip.t // 7 % 2 == 0
        clip.xy[:, 1] += np.where(is_left, 6, -6) * (clip.team == "red")
        return replace(clip, activity=np.where(is_left, "left", "right").astype(object))

    model, clip = train("invariant", [play_of(flanked(0))], 1.0), flanked(100)
    assert accuracy(model, play_of(clip)) > 0.9
    with pytest.raises(UserError, match="two teams"):
        check_fit(model, [play_of(clip.take(clip.team == "blue"))])
