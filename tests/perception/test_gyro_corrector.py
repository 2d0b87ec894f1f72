import math
from functools import cache

import numpy as np
import pytest

from appliance.model.tracks import Track
from appliance.perception.gyro.corrector import IdentityCorrector
from appliance.system.clock import TICK_SECONDS
from tests.support.gyroscopes import RUNNING, Wear
from tests.support.worn import WARM_UP, Filmed, Game, Score, corrected, filmed_tag

EVERYONE = {sensor: sensor + 1 for sensor in range(8)}


@cache
def film():
    return filmed_tag(8, 50, 240.0)


@cache
def calm_game(seed=0, sensors=8):
    return Game(film(), seed, sensors=sensors, swaps_from=math.inf)


def play(ticks):
    corrector, corrections = IdentityCorrector(), []
    for t, tracks, samples in ticks:
        shown, made = corrector.update(t, tracks, samples)
        assert [one[1:] for one in shown] == [one[1:] for one in tracks]
        assert len({one.id for one in shown}) == len(shown)
        corrections += made
    return corrector, corrections, [one.id for one in shown]


def renamed(tracks, names):
    return [one._replace(id=names.get(one.id, one.id)) for one in tracks]


def test_the_simulated_wear_is_as_stated():
    people, errors = film().people, [[] for _ in EVERYONE]
    game = Game(film(), 0, Wear(drift=0.0))
    for tick, samples in enumerate(game.samples):
        for sensor, _, heading in samples:
            vx, vy = people["velocity"][tick, sensor]
            if math.hypot(vx, vy) > RUNNING:
                errors[sensor].append(np.exp(1j * (heading - math.atan2(vy, vx))))
    resultant = sum(abs(sum(one)) for one in errors) / sum(map(len, errors))
    assert resultant == pytest.approx(0.65, abs=0.06)
    assert sum(map(len, game.samples)) / people.size == pytest.approx(0.9, abs=0.02)


def test_without_samples_tracks_pass_through():
    corrector = IdentityCorrector()
    for t, tracks, _ in calm_game().ticks():
        assert corrector.update(t, tracks, []) == (tracks, [])


def test_sensors_find_their_wearers_among_players_with_none_and_follow_drift():
    game = Game(film(), 0, Wear(drift=math.radians(30) / 60), sensors=5, swaps_from=math.inf)
    corrector, corrections, _ = play(game.ticks())
    assert (corrector.players(), corrections) == ({n: n + 1 for n in range(5)}, [])


def test_forced_swaps_are_undone():
    score = Score()
    for game in (Game(film(), seed) for seed in range(4)):
        score.add(game, corrected(game))
    assert len(score.delays) > 25
    assert score.undone >= 0.9
    assert score.wrong == 0


def test_the_score_tells_a_wrong_exchange_from_a_right_one():
    game = Game(film(), 0, swap_every=math.inf)
    [(tick, pair)] = game.swaps.items()
    bystanders = sorted(set(range(8)) - set(pair))[:2]
    right, wrong = (Score().add(game, [(tick + 20, *one)]) for one in (pair, bystanders))
    assert (right.delays, right.wrong, wrong.delays, wrong.wrong) == ([1.0], 0, [math.inf], 1)


def test_a_correction_names_the_two_and_reaches_back_to_their_meeting():
    game = Game(film(), 1, swap_every=math.inf)
    [(tick, pair)] = game.swaps.items()
    _, [correction], ids = play(game.ticks())
    assert {correction.player, correction.other} == {track + 1 for track in pair}
    assert correction.since <= tick * TICK_SECONDS < correction.t
    meeting = film().people["position"][round(correction.since / TICK_SECONDS) : tick + 1, pair]
    assert np.linalg.norm(meeting[:, 0] - meeting[:, 1], axis=1).max() < 1.3
    assert ids == list(game.bodies[-1] + 1)


def test_a_swap_with_a_player_who_wears_nothing_is_undone():
    game = Game(film(), 1, swap_every=math.inf)
    [pair] = game.swaps.values()
    ticks = ((t, on, [s for s in heard if s.sensor != pair[0]]) for t, on, heard in game.ticks())
    assert play(ticks)[2] == list(game.bodies[-1] + 1)


def test_two_who_never_met_are_swapped_back_as_in_the_paper():
    gaps = np.linalg.norm(film().people["position"][:, 0] - film().people["position"][:, 1], axis=1)
    first = round(WARM_UP / TICK_SECONDS)
    tick = next(n for n in range(first, len(gaps)) if gaps[n - 60 : n + 60].min() > 2)
    when = tick * TICK_SECONDS
    ticks = (
        (t, renamed(tracks, {1: 2, 2: 1} if t >= when else {}), samples)
        for t, tracks, samples in calm_game().ticks()
    )
    _, [correction], ids = play(ticks)
    assert correction.since <= when < correction.t < when + 15
    assert ids == list(range(1, 9))


def test_a_track_that_restarts_is_found_again_under_its_new_id():
    ticks = (
        (t, renamed(tracks, {3: 30} if t > 100 else {}), samples)
        for t, tracks, samples in calm_game().ticks()
    )
    corrector, corrections, _ = play(ticks)
    assert (corrector.players(), corrections) == (EVERYONE | {2: 30}, [])


def test_corrected_ids_outlast_the_sensors_and_the_partners_track():
    game = Game(film(), 1, swap_every=math.inf)
    [(gone, _)] = game.swaps.values()
    ticks = (
        (t, [one for one in tracks if t < 200 or one.id != gone + 1], samples if t < 150 else [])
        for t, tracks, samples in game.ticks()
    )
    corrector, _, ids = play(ticks)
    assert (corrector.players(), ids) == ({}, list(np.delete(game.bodies[-1], gone) + 1))


def test_corrected_ids_stay_apart_when_a_hidden_partner_gets_their_track_back():
    game = Game(film(), 1, swap_every=math.inf)
    [(gone, _)] = game.swaps.values()
    ticks = (
        (
            t,
            [one for one in tracks if not 200 < t < 202 or one.id != gone + 1],
            [] if t > 150 else s,
        )
        for t, tracks, s in game.ticks()
    )
    assert play(ticks)[2] == list(game.bodies[-1] + 1)


def test_a_sensor_that_restarts_learns_its_new_offset():
    def restarted(one):
        return one._replace(heading=one.heading + 2.5) if one.sensor == 0 and one.t > 100 else one

    ticks = (
        (t, tracks, [restarted(one) for one in samples if one.sensor or not 100 <= t < 103])
        for t, tracks, samples in calm_game().ticks()
    )
    corrector, corrections, _ = play(ticks)
    assert (corrector.players(), corrections) == (EVERYONE, [])


@pytest.mark.parametrize("seed", range(3))
def test_sensors_left_on_a_bench_let_go_and_swap_nobody(seed):
    spectator = Track(99, 3.5, 3.0, 0.0, 0.0, 1.8, True)
    ticks = (
        (
            t,
            [*tracks, spectator],
            [one._replace(heading=1.0) if t > 80 + 20 * one.sensor else one for one in samples],
        )
        for t, tracks, samples in calm_game(seed, sensors=5).ticks()
    )
    corrector, corrections, _ = play(ticks)
    assert (corrector.players(), corrections) == ({}, [])


def test_two_who_stop_to_trade_straps_keep_their_ids():
    people = film().people.copy()
    trading = slice(round(100 / TICK_SECONDS), round(108 / TICK_SECONDS))
    people["position"][trading, :2], people["velocity"][trading, :2] = [(1, 1), (1.5, 1)], 0
    game = Game(Filmed(people), 0, swaps_from=math.inf)
    people = people.copy()
    people["id"][trading.stop :, :2] = 2, 1
    game.samples = Game(Filmed(people), 0, swaps_from=math.inf).samples
    corrector, corrections, _ = play(game.ticks())
    assert (corrector.players(), corrections) == (EVERYONE | {0: 2, 1: 1}, [])


def test_a_hall_full_of_spectators_passes_through():
    crowd = [Track(100 + n, 20.0 + 2 * n, 0.0, 0.0, 0.0, 1.7, True) for n in range(60)]
    ticks = ((t, tracks + crowd, samples) for t, tracks, samples in calm_game().ticks())
    corrector, _, ids = play(ticks)
    assert (corrector.players(), ids[8:]) == (EVERYONE, [one.id for one in crowd])
