"""What is played, and for how long: staff's game, a lesson, the rotation or a timed session."""

from collections.abc import Sequence
from typing import Literal

from appliance.game.attendance import Person
from appliance.model.lessons import Lesson, Session, Step, length_of
from appliance.model.scene import Choices, Phase, Rest
from appliance.site.game import SHORTEST_REST, GameSettings

FORGOTTEN_SECONDS = 1800.0  # with its clock stopped, after which a lesson or a session ends
SUMMARY_SECONDS = 3600.0  # without play, after which the last lesson's totals are dropped

_INTRODUCTION_SECONDS = 10.0  # for the rest of the class to walk on
_GOODBYE_SECONDS, _LONGEST_GOODBYE = 20.0, 300.0  # on an empty field, and with people on it


class Programme:
    """It outlasts a host, so that a reload of the site file does not end a lesson."""

    def __init__(self, settings: GameSettings) -> None:
        self._settings, self.choices = settings, Choices()
        self.free_mode = settings.first_mode  # outside lessons
        self.lesson: Lesson | None = None
        self.last_lesson: Lesson | None = None
        self.session: Session | None = None
        self._rotation: Lesson | None = None  # this game, and the one after it
        self._ended: Literal["lesson", "session"] | None = None  # while the floor says goodbye
        self._stood = self._empty = 0.0  # seconds

    @property
    def mode(self) -> str:
        lesson = self.last_lesson if self._ended == "lesson" else self.lesson
        return lesson.step.mode if lesson else self.free_mode

    @property
    def game_left(self) -> float | None:
        """Seconds until this game must end."""
        return min((one.left for one in (self._plan, self.session) if one), default=None)

    @property
    def rest(self) -> Rest | None:
        """Why no game is played just now, if none is."""
        plan, last = self._plan, self.last_lesson
        if self._ended == "lesson" and last:
            return Rest("done", minutes=last.seconds_played / 60, metres=round(last.metres_run))
        if self._ended:
            return Rest("time_up")
        if self._is_between_sessions:
            return Rest("no_session")
        if not plan or plan.state == "playing":
            return None
        steps = len(plan.steps) if self.lesson else 0
        if plan.state == "waiting":
            return Rest("lesson", plan.step.mode, 0, steps, length_of(plan.steps) / 60)
        return Rest("next", plan.next_mode, plan.index + 1, steps)

    @property
    def rest_left(self) -> float | None:
        plan = self._plan
        return plan.left if plan and plan.state != "playing" else None

    def set_up(self, settings: GameSettings, mode: str | None) -> None:
        mode = mode or settings.first_mode
        if (settings, mode) != (self._settings, self.free_mode):
            self._settings, self.free_mode, self._rotation = settings, mode, None

    def choose(self, mode: str) -> None:
        """Free play in this mode. A rotation goes on from there."""
        self.stop_lesson()
        self.free_mode, self._rotation, self._ended = mode, None, None

    def resume(self) -> None:
        self._ended = None

    def start_lesson(self, name: str, steps: tuple[Step, ...]) -> None:
        self.lesson, self.last_lesson = Lesson(name, steps, left=_INTRODUCTION_SECONDS), None
        self._rotation, self._ended, self._stood = None, None, 0.0

    def skip(self) -> None:
        """The floor still says what comes next, unless it has been saying so."""
        if self.lesson and self.lesson.state == "playing":
            self.lesson.left = 0.0
            self._end_step(self.lesson)
            if self.lesson:
                self.lesson.left = SHORTEST_REST
        elif self.lesson:
            self._start_step(self.lesson)

    def stop_lesson(self) -> None:
        lesson, self.lesson = self.lesson, None
        if lesson and lesson.seconds_played:
            self.last_lesson = lesson
            self._say_goodbye("lesson")

    def start_session(self, seconds: float) -> None:
        self.session, self._ended, self._stood = Session(seconds, seconds), None, 0.0

    def end_session(self) -> None:
        self.session = self._rotation = None
        self._say_goodbye("session")
        self.stop_lesson()

    def close(self) -> None:
        """Nothing is left over for whoever comes next."""
        self.end_session()
        self._ended = None

    def advance(self, dt: float, phase: Phase, people: int) -> None:
        """Counts a tick that was spent in that phase, with so many on the field."""
        plan, is_held = self._plan, phase in ("paused", "closing", "closed")
        is_waiting = phase == "idle" or bool(plan and plan.state == "waiting" and people < 2)
        if plan and not (is_held or is_waiting):
            plan.left = max(plan.left - dt, 0.0)
            if not plan.left and plan.state != "playing":
                self._start_step(plan)
        if self.session and not is_held:
            self.session.left = max(self.session.left - dt, 0.0)
            if not self.session.left and self.rest:
                self.end_session()
        is_still = is_held or (is_waiting and not self.session) or bool(self._ended)
        self._stood, self._empty = (self._stood + dt) * is_still, (self._empty + dt) * (not people)
        if self._stood >= FORGOTTEN_SECONDS and (self.lesson or self.session):
            self.close()
        if self._empty >= _GOODBYE_SECONDS or self._stood >= _LONGEST_GOODBYE:
            self._ended = None
        if self._empty >= SUMMARY_SECONDS:
            self.last_lesson = None
        self._plan_rotation()

    def count(self, dt: float, players: Sequence[Person]) -> None:
        """Adds a tick of play to the lesson's totals, which are never those of one child."""
        if self.lesson and len(players) >= 2:
            self.lesson.seconds_played += dt
            self.lesson.metres_run += dt * sum(one.ground_speed for one in players)

    def end_game(self, within: float) -> bool:
        """Ends it if it has no more than that left, and gives the remainder to the rest."""
        if self.session and not self.session.left:
            self.end_session()
        elif (plan := self._plan) and plan.left <= within:
            self._end_step(plan)
        else:
            return False
        return True

    def rotate(self) -> None:
        """The visitors have gone, so the next ones get the rotation's next game, and all of it."""
        if self._rotation:
            self._start_step(self._rotation)

    @property
    def _plan(self) -> Lesson | None:
        return self.lesson or self._rotation

    @property
    def _is_between_sessions(self) -> bool:
        return self._settings.sessions_only and not (self.session or self.lesson)

    def _say_goodbye(self, to: Literal["lesson", "session"]) -> None:
        self._ended, self._stood, self._empty = to, 0.0, 0.0

    def _start_step(self, plan: Lesson) -> None:
        plan.index += plan.state != "waiting"
        plan.state, plan.left = "playing", plan.step.seconds
        if plan is self._rotation:
            self.free_mode, self._rotation = plan.step.mode, None

    def _end_step(self, plan: Lesson) -> None:
        if plan.next_mode:
            plan.state, plan.left = "resting", plan.left + plan.step.rest_seconds
        else:
            plan.left = 0.0
            self.stop_lesson()

    def _plan_rotation(self) -> None:
        modes, mode = self._settings.rotation, self.free_mode
        if not modes or self.lesson or self._ended or self._is_between_sessions:
            self._rotation = None
        elif not self._rotation:
            following = modes[(modes.index(mode) + 1) % len(modes) if mode in modes else 0]
            seconds = 60.0 * self._settings.rotation_minutes
            rest = max(self._settings.break_seconds, SHORTEST_REST)
            steps = Step(mode, seconds, rest), Step(following, seconds)
            self._rotation = Lesson("", steps, state="playing", left=seconds)
