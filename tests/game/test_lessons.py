"""Lessons, the rotation and timed sessions, with children who stand where they are put."""

from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.faults.table import Fault
from appliance.game.host import Host
from appliance.game.programme import FORGOTTEN_SECONDS
from appliance.game.turns import LATE_SECONDS
from appliance.model.lessons import Step, length_of
from appliance.model.modes import MODES
from appliance.model.scene import Choices, Turn
from appliance.model.tracks import Track
from appliance.site.game import UNSTEERED, GameSettings
from appliance.site.lessons import lessons_on_offer
from appliance.site.schema import REFERENCE_SITE

TICK = 0.25
SHORT = Step("classic", 30, 20), Step("paint", 40, 20), Step("statues", 30)


class Gym:
    """Children who must wait vanish at the line, and come back under a new id when called."""

    def __init__(self, children=4, steps=SHORT, **game):
        update = {"game": GameSettings(**game), "steering": UNSTEERED}
        self.host = Host(REFERENCE_SITE.model_copy(update=update), 0)
        self.programme, self.children, self.speed = self.host.programme, children, 0.0
        self.t, self.events, self.scenes = 0.0, [], []
        self._groups, self._returns, self._gone = {}, Counter(), set()
        if steps:
            self.programme.start_lesson("test", steps)

    def play(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.t += TICK
            self.events += self.host.step(self.t, self._tracks())
            self.scenes.append(scene := self.host.scene)
            if not scene.turn:
                self._groups = {}
            elif not self._groups:
                self._groups = dict.fromkeys(range(self.children), scene.turn.group)
                self._groups |= {one.id % 100: one.waits_with for one in scene.bystanders}
        return self.host.scene

    def _tracks(self):
        turn = self.scenes and self.scenes[-1].turn
        for child in range(self.children):
            x, y = 0.7 + 0.8 * (child % 8), 0.7 + 0.9 * (child // 8)
            waits = turn and self._groups.get(child, turn.group) != turn.group
            if child in self._gone and not waits:
                self._gone.remove(child)
                self._returns[child] += 1
            if child not in self._gone:
                number = child + 100 * self._returns[child]
                yield Track(number, x, 0.0 if waits else y, self.speed, 0.0, 1.4, True)
            if waits:
                self._gone.add(child)

    def spells(self):
        """Each stretch of play, as its mode and its seconds."""
        runs = groupby(self.scenes, lambda scene: scene.phase == "playing" and scene.mode)
        return [(mode, round(TICK * len(list(run)))) for mode, run in runs if mode]

    def causes(self, kind):
        return [event.cause for event in self.events if event.kind == kind]


def test_the_shipped_lessons_last_as_named_and_go_from_warm_up_to_cool_down():
    for name, plan in lessons_on_offer(()).items():
        assert f"{length_of(plan.steps) / 60:g}-minutes" == name
        assert (plan.steps[0].mode, plan.steps[-1].mode) == ("gather", "statues")


@pytest.mark.parametrize(("name", "children"), [("45-minutes", 26), ("20-minutes", 45)])
def test_a_class_that_takes_turns_ends_on_time_with_equal_shares_of_each_game(name, children):
    steps = lessons_on_offer(())[name].steps
    gym = Gym(children, steps)
    assert gym.play(length_of(steps)).rest is None
    assert gym.play(20).rest.kind == "done"
    for step in steps:
        scenes = [one for one in gym.scenes if (one.mode, one.phase) == (step.mode, "playing")]
        ticks = Counter(circle.id % 100 for scene in scenes for circle in scene.circles)
        assert len(ticks) == children
        assert max(ticks.values()) < 1.1 * min(ticks.values()), step


def test_a_lesson_names_each_game_before_it_and_cheers_each_ending():
    gym = Gym()
    gym.play(10 + length_of(SHORT) + 10)
    rests = [rest for rest, _ in groupby(scene.rest for scene in gym.scenes) if rest]
    assert [(one.kind, one.next_mode, one.played) for one in rests] == [
        ("lesson", "classic", 0),
        ("next", "paint", 1),
        ("next", "statues", 2),
        ("done", None, 0),
    ]
    assert gym.spells() == [("classic", 27), ("paint", 34), ("statues", 24)]
    assert gym.causes("round_ended") == ["time_up"] * 3
    assert len(gym.causes("result")) == 2
    assert {one.mode for one in gym.scenes if one.score and one.score.ending} == {
        "paint",
        "statues",
    }
    assert gym.programme.last_lesson.is_complete


def test_rounds_are_fitted_so_that_none_is_cut_short():
    gym = Gym(steps=(Step("freeze", 130),))
    gym.play(150)
    assert [seconds for _, seconds in gym.spells()] == [pytest.approx(38, abs=1)] * 3


def test_the_clock_waits_for_the_class_and_stops_in_a_pause_but_not_in_a_rest():
    gym = Gym(children=1)
    lesson = gym.programme.lesson
    assert (gym.play(60).rest.kind, lesson.seconds_left) == ("lesson", length_of(SHORT))
    gym.children = 4
    gym.play(20)
    gym.host.pauses.is_held = True
    gym.play(1)
    left = lesson.seconds_left
    assert (gym.play(60).phase, lesson.seconds_left) == ("paused", left)
    gym.host.pauses.resume()
    gym.children = 0
    assert (gym.play(60).phase, lesson.seconds_left) == ("idle", pytest.approx(left, abs=4))
    gym.children = 4
    assert gym.play(lesson.step_left + 1).rest.kind == "next"
    gym.children = 0
    assert (gym.play(60).mode, lesson.step_left) == ("paint", pytest.approx(40, abs=TICK))


@pytest.mark.parametrize("is_paused", [False, True])
def test_a_forgotten_lesson_is_not_left_for_the_next_class(is_paused):
    gym = Gym(mode="freeze")
    gym.play(20)
    gym.children, gym.host.pauses.is_held = 0, is_paused
    assert gym.play(FORGOTTEN_SECONDS - 10).mode == "classic"
    scene = gym.play(20)
    assert (scene.mode, scene.rest, gym.programme.last_lesson.is_complete) == (
        "freeze",
        None,
        False,
    )


def test_skipping_shows_the_next_game_briefly_and_skipping_again_starts_it():
    gym = Gym()
    gym.play(20)
    gym.programme.skip()
    assert (gym.play(1).rest.next_mode, gym.causes("round_ended")) == ("paint", ["stopped"])
    assert gym.play(10).mode == "paint"
    gym.programme.skip()
    gym.programme.skip()
    assert (gym.play(1).mode, gym.programme.lesson.step_left) == ("statues", pytest.approx(29))


def test_after_a_cool_down_nobody_is_chased_until_the_class_has_gone():
    gym = Gym(steps=SHORT[2:])
    assert gym.play(200).rest.kind == "done"
    gym.children = 0
    assert (gym.play(25).phase, gym.host.mode) == ("idle", "classic")


def test_the_totals_are_of_the_whole_group_and_of_play_alone():
    gym = Gym(steps=SHORT[:1], helpers=False)
    gym.speed = 1.5
    rest = gym.play(60).rest
    assert (60 * rest.minutes, rest.metres) == pytest.approx((27, 4 * 27 * 1.5), rel=0.02)


def test_closing_time_ends_a_lesson_and_a_session():
    gym = Gym()
    gym.programme.start_session(600)
    gym.play(20)
    gym.host.is_closing = True
    assert gym.play(35).phase == "closed"
    gym.host.is_closing = False
    assert (gym.play(10).phase, gym.programme.lesson, gym.programme.session) == (
        "playing",
        None,
        None,
    )


def test_a_rotation_moves_on_with_time_and_when_the_visitors_leave():
    gym = Gym(steps=(), rotation=("gather", "freeze", "ball"), rotation_minutes=1)
    gym.play(4 * 75 - 20)
    assert list(gym.causes("mode")) == ["gather", "freeze", "ball", "gather"]
    gym.children = 0
    assert gym.play(600).mode == "freeze"
    gym.children, gym.host.mode = 4, "classic"
    assert [gym.play(seconds).mode for seconds in (70, 10)] == ["classic", "gather"]


@pytest.mark.parametrize(("sessions_only", "between"), [(True, "resting"), (False, "playing")])
def test_a_session_stops_play_when_its_time_is_up(sessions_only, between):
    gym = Gym(steps=(), sessions_only=sessions_only)
    assert gym.play(10).phase == between
    gym.programme.start_session(60)
    assert gym.play(20).seconds_left == pytest.approx(40)
    gym.host.pauses.is_held = True
    gym.play(100)
    gym.host.pauses.resume()
    assert gym.play(39).phase == "playing"
    assert (gym.play(2).rest.kind, gym.play(200).phase) == ("time_up", "resting")
    gym.children = 0
    gym.play(25)
    gym.children = 4
    assert gym.play(10).phase == between


def test_groups_share_a_session_equally():
    gym = Gym(26, steps=(), sessions_only=True)
    gym.play(5)
    gym.programme.start_session(300)
    gym.play(320)
    first, *others = (seconds for _, seconds in gym.spells())
    assert others in ([pytest.approx(first, abs=1)] * count for count in (1, 3))


@pytest.mark.parametrize("mode", ["rounds", "freeze", "paint"])
def test_staffs_round_length_acts_on_the_round_that_is_on(mode):
    gym = Gym(steps=(), mode=mode)
    gym.play(20)
    gym.programme.choices = Choices(round_seconds=25)
    gym.play(20)
    assert gym.spells()[0] == (mode, 25)


ACTS = {
    "skip": lambda gym: gym.programme.skip(),
    "pause": lambda gym: setattr(gym.host.pauses, "is_held", True),
    "resume": lambda gym: gym.host.pauses.resume(),
    "session": lambda gym: gym.programme.start_session(45),
    "short rounds": lambda gym: setattr(gym.programme, "choices", Choices(round_seconds=10)),
    "none": lambda gym: setattr(gym, "children", 0),
    "few": lambda gym: setattr(gym, "children", 2),
    "many": lambda gym: setattr(gym, "children", 7),
}


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(list(MODES)), min_size=1, max_size=3),
    st.lists(st.tuples(st.sampled_from(list(ACTS)), st.integers(0, 15)), max_size=8),
)
def test_whatever_staff_and_children_do_a_lesson_ends_and_its_rounds_pair_up(modes, acts):
    steps = (*(Step(mode, 30, 10) for mode in modes[1:]), Step(modes[0], 30))
    gym = Gym(steps=steps, player_limit=4)
    for act, seconds in acts:
        ACTS[act](gym)
        gym.play(seconds)
    gym.host.pauses.resume()
    gym.children = 3
    gym.play(length_of(steps) + LATE_SECONDS + 40)  # a whole group may have gone
    assert gym.programme.lesson is None
    assert all((one.seconds_left or 0) >= 0 for one in gym.scenes)
    assert not any(one.rest and one.phase in ("countdown", "playing") for one in gym.scenes)
    kinds = [one.kind for one in gym.events if one.kind in ("round_started", "round_ended")]
    assert kinds[::2] == ["round_started"] * len(kinds[::2])
    assert kinds[1::2] == ["round_ended"] * len(kinds[1::2])


def test_another_game_in_mid_round_ends_the_round_and_its_music():
    gym = Gym(steps=(), mode="statues")
    assert gym.play(7).has_music
    gym.host.mode = "paint"
    gym.play(1)
    assert (gym.causes("round_ended"), gym.causes("music")) == (["stopped"], ["on", "off"])
    assert len(gym.causes("result")) == 1


def test_a_round_that_closing_time_cuts_short_ends_with_its_result():
    gym = Gym(steps=(), mode="paint")
    gym.play(10)
    gym.host.is_closing = True
    gym.play(35)
    kinds = [one.kind for one in gym.events if one.kind.endswith(("ended", "result"))]
    assert kinds == ["round_ended", "result", "game_ended"]


def test_a_lesson_waits_for_a_group_that_is_late_after_a_rest():
    gym = Gym(26, steps=(Step("classic", 70, 20), Step("freeze", 120)))
    assert any((rest := gym.play(TICK).rest) and rest.kind == "next" for _ in range(600))
    called, gym.children = gym.play(1).turn, 0
    assert (gym.play(60).phase, gym.host.scene.turn) == ("idle", called)
    gym.children = 26
    assert (gym.play(20).phase, gym.host.scene.turn) == ("playing", Turn(called.group, 2))


def test_tag_is_announced_and_played_in_place_of_a_game_that_was_dropped():
    host = Host(REFERENCE_SITE, 0, {"paint": Fault("game-dropped")})
    host.programme.start_lesson("test", SHORT[1:])
    host.step(0.0, [])
    assert (host.scene.rest.next_mode, host.scene.mode) == ("classic", "classic")


def test_another_game_in_mid_swap_leaves_the_groups_their_time_to_swap():
    gym = Gym(26, steps=(), round_seconds=10)
    assert any(gym.play(TICK).phase == "round_over" for _ in range(100))
    gym.host.mode = "ball"
    scene = gym.play(1)
    assert (scene.phase, scene.seconds_left, scene.turn) == ("round_over", 14, Turn(1, 2, True))
    assert (gym.play(21).phase, gym.host.scene.turn) == ("playing", Turn(1, 2))


def test_after_a_restart_in_a_lesson_the_waiting_group_still_gets_its_turn():
    gym = Gym(26, steps=(Step("classic", 240),))
    gym.play(30)
    gym.host = Host(gym.host.site, 1)
    gym.host.programme = gym.programme
    assert gym.play(1).turn == Turn(0, 2, True)
    gym.play(240)
    scenes = [one for one in gym.scenes if one.phase == "playing"]
    ticks = Counter(circle.id % 100 for scene in scenes for circle in scene.circles)
    assert len(ticks) == 26 and max(ticks.values()) < 1.25 * min(ticks.values())
