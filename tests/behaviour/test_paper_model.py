import numpy as np
import pytest

from appliance.behaviour.roles.offline import Method, recognise
from appliance.behaviour.roles.paper import Bounds, boundary_response, posterior, tagging_intention
from appliance.behaviour.roles.scoring import Confusion, Scorer, settled
from appliance.behaviour.roles.ticks import resample
from tests.support.roles import clip_of

FIELD = Bounds(6.0, 4.0)


def scripted(*paths, seconds=2.0, rate=20):
    """Each path gives x and y for a time. The first player is the tagger."""
    times = np.arange(round(seconds * rate)) / rate
    return clip_of([(t, n, *path(t), n == 0) for t in times for n, path in enumerate(paths)])


def p_tagger(clip, **settings):
    found = recognise(resample(clip), Method("paper")._replace(**settings), FIELD)
    return found.p_tagger.reshape(-1, len(clip.ids))


def test_boundary_response_is_one_in_the_centre_and_none_at_the_border():
    places = np.array([(3, 2), (1.5, 2), (3, 3.5), (6, 1), (2, 0), (-1, 2)], float)
    assert boundary_response(places, FIELD) == pytest.approx([1, 0.5, 0.25, 0, 0, 0])


def test_tagging_intention_is_equation_3_unless_a_player_barely_moves():
    degrees, speeds = np.array([0.0, 60, 90, 180, 0]), np.array([1, 1, 0.2, 1, 0.19])
    expected = [0.997527, 0.5, 0.047426, 6.144e-6, 0.5]
    assert tagging_intention(degrees, speeds) == pytest.approx(expected, rel=1e-4)


def test_the_posterior_is_equation_1():
    # 1/3 * 0.8 * 0.9 against 2/3 * 0.2 * 0.1
    assert posterior(np.array([1 / 3]), 0.8, 0.9) == pytest.approx(18 / 19)


@pytest.mark.parametrize("rate", [10, 20, 30, 100])
def test_a_scene_worked_out_by_the_equations(rate):
    # At 1 s the first is at B = 0.5, and 30 degrees off the second: I = 1 / (1 + e^-3).
    clip = scripted(
        lambda t: (3 + 0.5 * (t - 1), 1),
        lambda t: (3 + 0.5 * (t - 1) + np.sqrt(3), 2),
        lambda t: (0.75, 2),
        rate=rate,
    )
    first, _, still = p_tagger(clip)[rate]
    assert first == pytest.approx(0.952574 / (0.952574 + 2 * 0.047426))
    assert still == pytest.approx(0.25 / (0.25 + 2 * 0.75))
    assert p_tagger(clip, cues="boundary")[rate, 0] == pytest.approx(1 / 3)
    assert p_tagger(clip, cues="intention")[rate, 2] == pytest.approx(1 / 3)


@pytest.mark.parametrize(("frames", "passes"), [(3, False), (4, True)])
def test_the_median_is_of_seven_frames_and_three_late_when_live(frames, passes):
    clip = scripted(
        lambda t: (3, 2) if 20 <= round(t * 20) < 20 + frames else (0, 2), lambda t: (1, 1)
    )
    centred, live = (p_tagger(clip, cues="boundary", smooth=s)[:, 0] for s in (True, False))
    assert np.flatnonzero(centred).tolist() == [20, 21, 22, 23] * passes
    assert np.flatnonzero(live).tolist() == [23, 24, 25, 26] * passes


def test_a_threshold_finds_any_number_of_taggers():
    clip = scripted(lambda t: (2 + t / 4, 2), lambda t: (4 - t / 4, 2), lambda t: (0.2, 0.2))
    guess = recognise(resample(clip), Method("paper", threshold=0.5), FIELD).is_tagger
    assert guess[60:63].tolist() == [True, True, False]


def test_pairwise_needs_a_near_runner_who_flees():
    def chase(gap, flight):
        clip = scripted(lambda t: (t, 1), lambda t: (gap + 1 + flight * (t - 1), 1))
        return p_tagger(clip, model="pairwise")[20].tolist()

    assert chase(1, 1) == pytest.approx([1, 0])
    assert chase(2.5, 1) == pytest.approx([np.sqrt(0.5), 0])
    assert chase(5, 1) == chase(1, 0) == [0, 0]


def test_the_papers_table_2_gives_its_table_1():
    counts = [45_191, 22_191, 22_984, 114_585]
    guess, truth = np.repeat([[True, True, False, False], [True, False, True, False]], counts, 1)
    table = Confusion.of(guess, truth)
    rates = [table.accuracy, *table.tagger.values(), *table.runner.values()]
    assert [round(100 * rate, 2) for rate in rates] == [77.96, 67.07, 66.29, 83.29, 83.78]


@pytest.mark.parametrize(("players", "random", "runners"), [(3, 5 / 9, 2 / 3), (5, 17 / 25, 0.8)])
def test_baselines_follow_the_player_count(players, random, runners):
    clip = scripted(*[lambda t: (1, 1)] * players)
    baselines = Scorer(clip).score(clip.role == 1).baselines
    assert list(baselines.values()) == pytest.approx([random, runners, 1 - runners])


def test_the_time_to_react_is_left_out_after_each_tag():
    clip = clip_of([(k / 20, n, n, 0, n == (k >= 20)) for k in range(60) for n in (0, 1)])
    assert np.flatnonzero(~settled(clip)).tolist() == list(range(20, 44))
    score = Scorer(clip).score(clip.player == 0)
    assert (score.wrong, score.wrong_when_settled) == (40 / 60, 16 / 36)
