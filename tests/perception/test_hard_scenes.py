"""Situations that a playground meets every day, on simulated sensors."""

import numpy as np
import pytest

from appliance.perception.tracker import Tracker
from appliance.simulation.bodies import capsule
from appliance.simulation.sensor import Room
from appliance.site.schema import PlayField, Sensor, Site
from tests.support.scenes import Scripted, Stage, stepping_in, tag_stage, through
from tests.support.scoring import Score

CHILD, ADULT = 1.1, 1.9
SETTLING_ROUNDS = 30  # everyone has a track within a second of moving


def assert_each_keeps_one_track(stage, tracker=None, within=0.15, measured=0.9):
    """Nobody else gets a track, and nobody loses or swaps theirs."""
    tracker = tracker or stage.tracker()
    owners, errors, seen = {}, [], []
    for beat, (frames, people) in enumerate(stage.rounds()):
        for frame in frames:
            tracker.update(frame)
        tracks = tracker.tracks(frame.t)
        if beat < SETTLING_ROUNDS:
            continue
        assert len(tracks) == len(people), f"at {frame.t:.2f} s: {np.round(tracks, 2).tolist()}"
        for person in people:
            distances = [np.hypot(*(person["position"] - track[1:3])) for track in tracks]
            track = tracks[int(np.argmin(distances))]
            assert owners.setdefault(person["id"], track.id) == track.id, f"at {frame.t:.2f} s"
            errors.append(min(distances))
            seen.append(track.measured)
    assert np.quantile(errors, 0.97) < within
    assert np.mean(seen) >= measured


def lap(t, people):
    """Round the middle of the field, over all four seams, evenly spaced."""
    angles = 1.3 * t + np.linspace(0, 2 * np.pi, len(people), endpoint=False)
    people["position"] = np.c_[3.5 + 2.2 * np.cos(angles), 3 + 1.9 * np.sin(angles)]


@pytest.mark.parametrize("place", [(1.8, 1.6), (3.5, 3.0), (5.9, 3.9)])
def test_a_child_pressed_against_an_adult_is_a_player_too(place):
    def circle_the_adult(t, people):
        people["position"] = place + np.array([[0, 0], [np.cos(1.5 * t), np.sin(1.5 * t)]]) * 0.4
        people["position"] += stepping_in(t)

    stage = Stage(Scripted([ADULT, CHILD], circle_the_adult), seconds=4.5)
    assert_each_keeps_one_track(stage, within=0.3, measured=0.8)


@pytest.mark.parametrize("spread", [0.0, 0.8, 1.57])
def test_arms_are_not_players_however_they_are_held(spread):
    def wave(t, people):
        lap(0.5 * t, people)
        people["arm_lift"], people["arm_spread"] = min(t, 3.0), spread

    assert_each_keeps_one_track(Stage(Scripted([CHILD, 1.5, ADULT], wave), seconds=4.5))


@pytest.mark.parametrize("place", [(2.3, 2.0), (3.5, 3.0)])
def test_everyone_leaves_a_huddle_as_themselves(place):
    def huddle(t, people):
        (radius,) = through(t, (0, 1.5), (1.5, 0.39), (3, 0.39), (4, 1.5))
        angles = np.arange(6) * np.pi / 3 + 0.3 * t
        people["position"] = place + radius * np.c_[np.cos(angles), np.sin(angles)]

    assert_each_keeps_one_track(
        Stage(Scripted([1.2, 1.8, 1.4, 1.4, 1.6, 1.3], huddle), seconds=4.5)
    )


def test_instant_reversals_at_five_metres_a_second():
    def dodge(t, people):
        sweep = 5 * abs(t % 1.2 - 0.6)
        people["position"] = [[2 + sweep, 2.0], [5 - sweep, 2.6], [1.0, 1.5 + sweep]]

    assert_each_keeps_one_track(Stage(Scripted([1.4, 1.4, 1.7], dodge), seconds=4), within=0.2)


@pytest.mark.parametrize("stature", [CHILD, ADULT])
def test_a_sprinter_stays_one_head_along_and_across_the_seams(stature):
    def sprint(t, people):
        route = [(0, 1, 3), (1, 6, 3), (1.7, 3.5, 1), (2.5, 3.5, 5), (3, 3.5, 3), (4, 3.5, 3)]
        people["position"] = through(t, *route)

    assert_each_keeps_one_track(Stage(Scripted([stature], sprint), seconds=4), measured=0.98)


def test_legs_at_the_edge_of_one_view_do_not_lower_a_head_that_another_sees():
    def stroll(t, people):
        people["position"] = np.add([(3.3, 1.1), (3.3, 2.0), (3.3, 4.0), (3.3, 4.9)], (-0.5 * t, 0))

    stage, shares = Stage(Scripted([1.2, 1.5, 1.7, 1.85], stroll), seconds=2.5), []
    tracker = stage.tracker()
    for frames, _ in stage.rounds():
        for frame in frames:
            tracker.update(frame)
            shares += [track.height / track.stature for track in tracker.tracks(frame.t)]
    assert len(tracker.tracks(frame.t)) == 4
    assert min(shares) > 0.9


@pytest.mark.parametrize("seconds_to_drop", [0.01, 0.6])
@pytest.mark.parametrize(("pose", "depth"), [("crouch", 0.7), ("crouch", 1.0), ("lying", 1.0)])
def test_going_down_keeps_the_track(pose, depth, seconds_to_drop):
    def go_down(t, people):
        people["position"] = np.add([[2.0, 2.0], [5.0, 4.5], [3.5, 3.0]], stepping_in(t))
        people[pose] = through(t, (1, 0), (1 + seconds_to_drop, depth), (4.5, depth), (5.2, 0))

    stage = Stage(Scripted([CHILD, ADULT, 1.4], go_down), seconds=6)
    assert_each_keeps_one_track(stage, within=0.3)


def test_getting_up_away_from_where_the_head_lay_keeps_the_id():
    def fall_and_rise(t, people):
        people["facing"], people["lying"] = 0.0, through(t, (1, 0), (1.7, 1), (3, 1), (3.8, 0))
        people["position"] = through(
            t, (0, 1, 2), (1, 1.5, 2), (1.7, 2.6, 2), (3, 2.6, 2), (3.8, 1.5, 2)
        )

    stage = Stage(Scripted([1.4], fall_and_rise), seconds=5)
    tracker, ids = stage.tracker(), set()
    for frame in stage.rig.frames_until(stage.seconds):
        tracker.update(frame)
        ids |= {track.id for track in tracker.tracks(frame.t)}
    [track] = tracker.tracks(frame.t)
    assert (ids, track.x) == ({1}, pytest.approx(1.5, abs=0.1))


@pytest.mark.parametrize("darkness", [0.6, 1.0])
def test_hair_that_gives_no_reading(darkness):
    def dark_haired(t, people):
        lap(t, people)
        people["dark_hair"] = darkness

    stage = Stage(Scripted([CHILD, 1.5, ADULT], dark_haired), seconds=4)
    assert_each_keeps_one_track(stage, within=0.2)


@pytest.mark.parametrize(
    "room", [Room(interference=0.2), Room(dark_floor=1.0), Room(dark_floor=0.5)], ids=str
)
def test_holes_in_the_picture(room):
    crowd = Scripted([CHILD, 1.3, 1.5, ADULT], lap)
    assert_each_keeps_one_track(Stage(crowd, seconds=4, rig_options={"room": room}))


@pytest.mark.parametrize("knows_the_room", [True, False])
def test_walls_and_furniture_are_not_players(knows_the_room):
    wall, cabinet = ((-0.4, -1, 0), (-0.2, 7, 3)), ((6.3, 1, 0), (6.9, 2, 1.6))
    table, post = ((0.2, 4.8, 0.85), (1.0, 5.8, 0.9)), ((3.4, 2.9, 0), (3.6, 3.1, 1.5))
    room = Room(boxes=(wall, cabinet, table, post))
    stage = Stage(Scripted([CHILD, ADULT], lap), seconds=4, rig_options={"room": room})
    bare_floor = Tracker(stage.rig.cameras, [None] * 4)
    assert_each_keeps_one_track(stage, None if knows_the_room else bare_floor)


def ball(x, y, z, radius):
    return capsule((x, y, z), (x, y, z), radius)


def test_balls_and_bags_never_become_players():
    def props(t):
        return np.vstack(
            [
                ball(1 + 1.2 * t, 2.0, 0.11 + 2.3 * abs(np.sin(2 * t)), 0.11),
                ball(2.5, 4.0 + 0.1 * t, 1.5, 0.13),  # a balloon
                ball(4.5, 1 + t, 1.0 + 0.8 * np.sin(t), 0.25),
                ball(6 - t, 3.6, 0.37, 0.37),  # a gym ball
                capsule((3.2, 2.8, 0.2), (3.8, 2.8, 0.2), 0.2),
                capsule((0.6, 0.8, 0.2), (0.6, 0.8, 0.8), 0.17),  # a kit bag on end
            ]
        )

    stage = Stage(Scripted([1.3, 1.7], lap), seconds=4, rig_options={"props": props})
    assert_each_keeps_one_track(stage)


@pytest.mark.parametrize(("ahead", "height", "lift"), [(0.35, 1.15, 0.9), (0.1, 2.1, 2.9)])
def test_a_carried_ball_is_not_a_second_player(ahead, height, lift):
    def carry(t, people):
        people["position"], people["facing"], people["arm_lift"] = (1 + t, 2.2), 0.0, lift * (t > 1)

    def props(t):
        return ball(1 + t + ahead, 2.2, height if t > 1 else -1, 0.11)

    stage = Stage(Scripted([1.75], carry), seconds=5, rig_options={"props": props})
    assert_each_keeps_one_track(stage, within=0.2)


@pytest.mark.parametrize(("stature", "seed"), [(1.4, 11), (1.5, 12), (1.6, 13), (1.75, 14)])
def test_a_ball_cradled_between_two_arms_is_not_a_child(stature, seed):
    def carry(t, people):
        people["position"], people["facing"], people["arm_lift"] = (1 + 0.6 * t, 2.2), 0.0, 1.57

    def props(t):
        return ball(1.4 + 0.6 * t, 2.2, 0.855 * stature, 0.11)

    assert_each_keeps_one_track(
        Stage(Scripted([stature], carry), seed, seconds=3, rig_options={"props": props})
    )


def test_a_bag_does_not_inherit_the_track_of_someone_who_vanished_over_it():
    def vanish(t, people):
        people["position"] = through(t, (0, 1.2, 2), (0.8, 2, 2))
        return np.array([t < 1])

    bag = capsule((1.8, 2.0, 0.18), (2.1, 2.0, 0.18), 0.18)
    stage = Stage(Scripted([1.3], vanish), seconds=2, rig_options={"props": lambda _: bag})
    tracker, counts = stage.tracker(), []
    for frames, _ in stage.rounds():
        for frame in frames:
            tracker.update(frame)
        counts.append(len(tracker.tracks(frame.t)))
    assert (max(counts), counts[-1]) == (1, 0)


@pytest.mark.parametrize(
    ("position", "rotation", "shape"),
    [
        ((2, 2, 2.4), (0, 0, 0), (480, 640)),
        ((2, 0.6, 4.0), (30, 0, 0), (480, 640)),
        ((3, 2, 3.5), (0, 20, 140), (240, 320)),
        ((2, 2, 5.3), (0, 0, 90), (121, 163)),
        ((2, 2, 6.0), (0, 0, 0), (960, 1280)),
    ],
)
def test_other_heights_tilts_and_image_sizes(position, rotation, shape):
    if rotation[2] == 140:  # leaning along -x, then turned: put it where that faces the players
        position = (2 + 0.7 * np.cos(np.radians(140)), 2 + 0.7 * np.sin(np.radians(140)), 3.5)
    sensor = Sensor(name="only", position=tuple(map(float, position)), rotation=rotation)
    site = Site(field=PlayField(size=(4, 4)), sensors=(sensor,))

    def turn(t, people):
        people["position"] = 2 + 0.25 * np.outer([1, -1], [np.cos(2 * t), np.sin(2 * t)])

    assert_each_keeps_one_track(Stage(Scripted([CHILD, 1.45], turn), 0, site, 3, shape))


def test_a_crowded_game_is_tracked():
    stage, score = tag_stage(20, seed=50, seconds=12), Score()
    score.new_scene()
    tracker = stage.tracker()
    for frames, people in stage.rounds():
        for frame in frames:
            tracker.update(frame)
        score.add(people, tracker.tracks(frame.t))
    figures = score.figures()
    assert figures["mota"] > 0.975
    assert figures["switches"] <= 2
    assert figures["rms_cm"] < 4
