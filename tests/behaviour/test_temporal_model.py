from dataclasses import replace

import numpy as np
import pytest

from appliance.behaviour.roles.learning import examples_of, gradients
from appliance.behaviour.roles.offline import Method, recognise
from appliance.behaviour.roles.paper import Bounds
from appliance.behaviour.roles.preparing import cleaned
from appliance.behaviour.roles.scoring import role_changes
from appliance.behaviour.roles.temporal import TemporalModel
from appliance.behaviour.roles.ticks import resample
from appliance.training.games import play_games
from appliance.training.pursuits import pursuits
from appliance.training.styles import PAPER_LIKE, paper_like
from native.roles.network import shipped
from tests.support.roles import clip_of, demo_game, real_pursuit, scored, sure_guesses
from tests.support.scenes import DATA


@pytest.fixture(scope="module")
def games():
    return play_games([PAPER_LIKE] * 20, 3, 60, seed=200).clips


def p_tagger(clip, **settings):
    return recognise(resample(clip), Method(**settings), Bounds(6, 3.3)).p_tagger


def halves_the_errors(clips, **settings):
    paper, ours = (scored(clips, model=model, **settings) for model in ("paper", "temporal"))
    return ours.wrong_settled_frames <= paper.wrong_settled_frames / 2


def test_simulated_play_is_about_as_hard_as_the_papers(games):
    assert 0.75 < scored(games, model="paper").confusion.accuracy < 0.81
    assert 4.5 < 20 * 60 / sum(len(role_changes(clip)[0]) for clip in games) < 6.5


def test_hindsight_and_proximity_each_help(games):
    settings = [{"smooth": True}, {}, {"proximity": False}]
    smoothed, causal, anywhere = (scored(games, **one).wrong for one in settings)
    assert smoothed < causal < anywhere


@pytest.mark.parametrize("players", [3, 5, 8])
def test_it_halves_the_errors_of_runners_that_it_was_not_fitted_on(players):
    styles = [paper_like(players)._replace(plans=1.0)] * 6
    assert halves_the_errors(play_games(styles, players, 30, seed=201).clips)


def test_it_halves_the_errors_on_the_demos_players():
    assert halves_the_errors([demo_game(5, 30, seed=202)])


@pytest.mark.skipif(not DATA, reason="TAGFLOOR_DATA does not name the real data")
@pytest.mark.parametrize("name", ["chases", "herding"])
def test_on_real_pursuit_it_is_no_worse_and_means_what_it_says(name):
    clips = real_pursuit(name)
    assert scored(clips, taggers=None).wrong <= scored(clips, model="paper", smooth=False).wrong
    assert sure_guesses(clips, taggers=None).mean() >= 0.8


@pytest.mark.parametrize(("players", "taggers", "most"), [(20, 1, 0.2), (8, 2, 0.17)])
def test_it_finds_the_taggers_in_a_crowd(players, taggers, most):
    clips = play_games([paper_like(players)] * 3, players, 30, 206, taggers).clips
    assert scored(clips, taggers=taggers).wrong_when_settled < most


@pytest.mark.parametrize("taggers", [0, 1, 2])
def test_it_infers_how_many_taggers_there_are(taggers):
    clips = pursuits("passing", 3, 8, 30, 207)
    if taggers:
        clips = play_games([paper_like(8)] * 3, 8, 30, 207, taggers).clips
    for clip in clips:
        guess = recognise(resample(clip), Method(taggers=None), Bounds(7, 6)).is_tagger
        assert np.median(guess.reshape(-1, 8).sum(axis=1)) == taggers


@pytest.mark.parametrize("taggers", [1, 2])
def test_the_gradient_is_that_of_the_loss(taggers):
    (example,) = examples_of(play_games([paper_like(5)], 5, 6, 208, taggers).clips[0])
    network = shipped("evidence")
    network = network._replace(output=network.output / 4)
    slope = gradients(network, example)[1][2]
    size = np.linalg.norm(slope)
    up, down = (
        gradients(network._replace(output=network.output + step * slope / size), example)[0]
        for step in (1e-3, -1e-3)
    )
    # With several taggers, whom the role can pass to is held fixed.
    assert (up - down) / 2e-3 == pytest.approx(size, rel=0.01 if taggers == 1 else 0.2)


def test_it_halves_the_errors_with_two_taggers():
    assert halves_the_errors(play_games([paper_like(6)] * 6, 6, 30, 203, 2).clips, taggers=2)


@pytest.mark.parametrize("damage", ["5 Hz", "dropped rows", "unsynchronised", "joiner", "new ids"])
def test_it_copes_with_untidy_tracks(games, damage):
    def damaged(clip):
        t, player, keep = clip.t, clip.player, np.ones(len(clip.t), bool)
        if damage == "5 Hz":
            keep = clip.frame % 4 == 0
        elif damage == "dropped rows":
            keep = np.random.default_rng(1).random(len(t)) > 0.2
        elif damage == "unsynchronised":
            t = t + 0.013 * player
        elif damage == "joiner":
            keep = (player > 0) | (clip.role == 1) | (t % 20 > 8)
        else:
            player = player + 3 * ((t + 5 * player) // 15)
        return clip_of(
            np.column_stack([t, player, clip.xy, clip.role])[keep].tolist(), field=(6, 3.3)
        )

    assert scored(map(damaged, games[:4])).confusion.accuracy > 0.88


@pytest.mark.parametrize("model", ["temporal", "paper", "pairwise"])
def test_a_live_model_knows_nothing_of_later_rows(games, model):
    clip = games[0].take(np.random.default_rng(2).random(len(games[0].t)) > 0.1)
    early = clip.t < 21.3
    whole, part = (
        p_tagger(one, model=model, smooth=False, taggers=None if model == "temporal" else 1)
        for one in (clip, clip.take(early))
    )
    assert part == pytest.approx(whole[early], abs=1e-5)


def test_probabilities_sum_to_the_number_of_taggers(games):
    for settings in ({}, {"smooth": True}, {"taggers": 2}):
        found = p_tagger(games[0], **settings).reshape(-1, 3)
        assert found.sum(axis=1) == pytest.approx(settings.get("taggers", 1))


def test_touching_alone_does_not_pass_the_role():
    def lap(t):
        return 3 + 1.2 * np.cos(t), 1.6 + 1.2 * np.sin(t)

    # The chaser is within a circle's reach for a second in every five, and chases on.
    times = np.arange(0, 30, 0.05)
    rows = [(t, 1, *lap(1.5 * t - 0.9 + 0.5 * np.cos(1.2 * t)), 1) for t in times]
    clip = clip_of([*rows, *((t, 2, *lap(1.5 * t), 0) for t in times)], field=(6, 3.3))
    assert scored([clip]).wrong < 0.05


def test_the_clean_up_fills_short_gaps_and_takes_out_spikes():
    line = clip_of([(k / 20, n, k / 20, n, n) for k in range(200) for n in (0, 1)])
    short, long = (line.t > 1) & (line.t < 3.5), (line.t > 5) & (line.t < 8.5) & (line.player == 1)
    spiked = line.xy + np.outer(line.t == 4, [0, 9])
    clean = cleaned(replace(line, xy=spiked).take(~short & ~long))
    assert clean.t == pytest.approx(line.t[~long])
    assert clean.xy == pytest.approx(line.xy[~long])
    assert clean.role.tolist() == line.role[~long].tolist()


def test_hindsight_in_blocks_is_that_of_the_whole(monkeypatch):
    ticks = resample(play_games([PAPER_LIKE], 3, 30, 205).clips[0]).ticks
    whole = TemporalModel(3).with_hindsight(ticks)
    monkeypatch.setattr("appliance.behaviour.roles.temporal._SMOOTHED_ROWS", 100)
    assert TemporalModel(3).with_hindsight(ticks) == pytest.approx(whole, abs=1e-5)
