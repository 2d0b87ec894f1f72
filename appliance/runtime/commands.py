"""Carrying out staff's commands, and keeping what they chose through a restart."""

import copy
import logging
import math
import reprlib
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import cast

from appliance.game.host import Host
from appliance.game.pauses import LONGEST_PAUSE_SECONDS
from appliance.game.programme import FORGOTTEN_SECONDS, SUMMARY_SECONDS, Programme
from appliance.hours.override import LONGEST_OVERRIDE
from appliance.hours.tracker import HoursTracker
from appliance.ipc.commands import Command, Refused, Value
from appliance.ipc.status import Controls, SettingsStatus, Status
from appliance.model.errors import UserError
from appliance.model.modes import MODES
from appliance.model.scene import Choices
from appliance.runtime import play_status
from appliance.site.choices import SETTINGS, checked_setting, site_setting
from appliance.site.lessons import LessonPlan, lessons_on_offer
from appliance.site.schema import REFERENCE_SITE, Site
from appliance.storage.game_log.saved_controls import (
    SavedControls,
    SavedSetting,
    age_of,
    dated,
    load_controls,
    save_controls,
)
from appliance.system.terminal import duration

_RETRY_SECONDS = 2.0
_PROGRESS_SECONDS = 10.0  # the most of a lesson or a session that a power cut repeats
_SHORTEST_SECONDS, _LONGEST_SESSION = 10.0, 4 * 3600.0
_CLOSED = "the playground is closed. `tagfloor hours open` opens it"
_NO_PLAY = "there is no play just now. `tagfloor status` says why"

logger = logging.getLogger(__name__)


class CommandHandler:
    """Applies and stores commands. It outlives each game, so a full disk cannot end a pause."""

    def __init__(self, logs: Path | None, hours: HoursTracker | None = None) -> None:
        """Without a folder, as in a demo, nothing is stored."""
        self._logs, self._hours = logs, hours
        self._controls = saved = load_controls(logs) if logs else SavedControls()
        self._writer = ThreadPoolExecutor(1, "saved controls")  # a slow disk must not delay a pause
        self._retry_at = math.inf
        self._site: Site = REFERENCE_SITE  # until `use` is called
        self._host: Host | None = None
        self._programme = programme = Programme(self._site.game)
        programme.last_lesson = saved.last_lesson
        lesson, programme.session = copy.deepcopy((saved.lesson, saved.session))
        if lesson and all(step.mode in MODES for step in lesson.steps):
            programme.lesson = lesson
        if self._age() >= FORGOTTEN_SECONDS:
            programme.close()
        self._kept = self._summary()

    @property
    def choices(self) -> Choices:
        return self._programme.choices

    def use(self, site: Site) -> None:
        """Whatever the site file has changed since staff chose it goes by the site file."""
        self._site, saved, programme = site, self._controls, self._programme
        is_chosen = saved.mode in MODES and saved.site_mode == site.game.first_mode
        programme.set_up(site.game, saved.mode if is_chosen else None)
        programme.choices = Choices()
        for name, (value, then) in saved.settings.items():
            if name in SETTINGS and then == site_setting(site, name):
                with suppress(UserError):  # such as a language of a later release
                    self._choose(name, value)
        self._kept = self._summary()

    def follow(self, host: Host | None) -> None:
        """A new game starts as the last was left. None stands for a time without play."""
        self._host, saved = host, self._controls
        if host:
            host.programme = self._programme
            if (age := self._age()) < LONGEST_PAUSE_SECONDS:
                host.pauses.restore(saved.paused, saved.someone_down, age)
            if age >= SUMMARY_SECONDS:
                self._programme.last_lesson = None
            if host.pauses.cause:
                logger.info("play stays paused, as it was left (%s)", host.pauses.cause)
            self.use(host.site)

    def poll(self) -> None:
        """Call it each tick, since pauses and lessons also move on by themselves."""
        if not self._host and self._is_closed:
            self._programme.close()
        if self._summary() != self._kept:
            self._keep()
        elif time.monotonic() >= self._retry_at:
            self._retry_at = math.inf
            self._writer.submit(self._save, is_retry=True)

    def handle(self, command: Command) -> Controls:
        self._carry_out(command)
        if self._host:
            self._host.pauses.unattended = 0.0
        logger.info("staff ordered: %s", _in_words(command))
        self._keep()
        return self.state()

    def state(self) -> Controls:
        site, pauses, chosen = self._site, self._host and self._host.pauses, asdict(self.choices)
        settings = {
            name: site_setting(site, name) if chosen[name] is None else chosen[name]
            for name in SETTINGS
        }
        programme = self._programme
        lesson, last, session = programme.lesson, programme.last_lesson, programme.session
        limit = site.game.player_limit or site.field.player_limit
        return {
            "mode": programme.mode,
            "pause_cause": pauses.cause if pauses else None,
            "player_limit": pauses.player_limit if pauses else limit,
            "settings": cast(SettingsStatus, settings),
            "lesson": play_status.lesson_status(lesson) if lesson else None,
            "last_lesson": play_status.lesson_summary(last) if last else None,
            "session": play_status.session_status(session) if session else None,
            "opening": self._hours.opening.to_json() if self._hours else None,
        }

    def status(self) -> Status:
        lessons = list(map(play_status.lesson_offer, self._lessons.values()))
        return cast(Status, self.state()) | {"lessons": lessons}

    def finish(self) -> None:
        """Waits until the commands so far are stored."""
        if self._host and (self._programme.lesson or self._programme.session):
            self._keep()
        self._writer.submit(lambda: None).result()

    def _carry_out(self, command: Command) -> None:
        (kind, value), programme = command, self._programme
        match kind:
            # A press in alarm must not undo a pause that began by itself a moment before.
            case "toggle":
                self._carry_out(Command("resume" if self._playing.pauses.is_held else "pause"))
            case "pause":
                self._playing.pauses.is_held = True
            case "resume":
                self._playing.pauses.resume()
                programme.resume()
            case "next" if not programme.lesson:
                programme.choose(_after(programme.free_mode, MODES) or next(iter(MODES)))
            case "mode":
                programme.choose(_one_of(MODES, value, "mode"))
            case "lesson":
                name = value.casefold() if isinstance(value, str) else value
                self._start_lesson(self._lessons[_one_of(self._lessons, name, "lesson")])
            case "next_lesson":
                self._next_lesson()
            case "next" | "skip" | "stop" if not programme.lesson:
                raise Refused("no lesson is running")
            case "next" | "skip":
                programme.skip()
            case "stop":
                programme.stop_lesson()
            case "session" | "extend_session" | "end_session":
                self._time_session(command)
            case "round_seconds" | "volume" | "calm" | "language":
                _or_refused(lambda: self._choose(kind, value))
            case "spectator" | "player" | "help" | "no_help":
                self._mark(command)
            case "open" | "close" | "auto":
                self._override(command)

    @property
    def _is_closed(self) -> bool:
        return bool(self._hours and not self._hours.opening.is_open)

    @property
    def _playing(self) -> Host:
        if not self._host:
            raise Refused(_CLOSED if self._is_closed else _NO_PLAY)
        return self._host

    @property
    def _lessons(self) -> dict[str, LessonPlan]:
        return lessons_on_offer(self._site.lessons)

    def _require_open(self) -> None:
        if self._playing.is_closing or self._is_closed:
            raise Refused(_CLOSED)

    def _start_lesson(self, plan: LessonPlan) -> None:
        self._require_open()
        self._programme.start_lesson(plan.name, plan.steps)

    def _next_lesson(self) -> None:
        lesson, name = self._programme.lesson, next(iter(self._lessons))
        if not lesson:
            self._start_lesson(self._lessons[name])
        elif lesson.state == "waiting" and (other := _after(lesson.name.casefold(), self._lessons)):
            self._start_lesson(self._lessons[other])
        else:
            self._programme.stop_lesson()

    def _time_session(self, command: Command) -> None:
        """A till is told at once if it cannot have what it is about to sell."""
        session = self._programme.session
        if session and command.kind == "session":
            raise Refused(f"a session is running, with {duration(session.left)} left")
        if self._programme.lesson and command.kind == "session":
            raise Refused("a lesson is running")
        if not session and command.kind != "session":
            raise Refused("no session is running")
        if command.kind == "end_session":
            self._programme.end_session()
            return
        seconds, left = _seconds(command.value, _LONGEST_SESSION), session.left if session else 0.0
        self._require_open()
        if left + seconds > _LONGEST_SESSION:
            raise Refused(f"a session lasts {duration(_LONGEST_SESSION)} at most")
        if self._hours and (open_for := self._hours.seconds_until_change) < left + seconds:
            raise Refused(f"the playground closes in {duration(open_for)}")
        if session:
            session.seconds, session.left = session.seconds + seconds, left + seconds
        else:
            self._programme.start_session(seconds)

    def _choose(self, name: str, value: Value) -> None:
        checked = None if value is None else checked_setting(name, value)
        self._programme.choices = replace(self.choices, **{name: checked})

    def _mark(self, command: Command) -> None:
        kind, number = command
        attendance = self._playing.attendance
        if type(number) is not int or not (person := attendance.in_view.get(number)):
            raise Refused(f"nobody on the field has the circle {reprlib.repr(number)}")
        if kind in ("help", "no_help"):
            person.has_help = kind == "help"
        else:
            attendance.set_spectator(person, kind == "spectator")

    def _override(self, command: Command) -> None:
        (kind, value), hours = command, self._hours
        if not hours:
            raise Refused("a demo has no opening hours")
        seconds = None if value is None else _seconds(value, LONGEST_OVERRIDE.total_seconds())
        _or_refused(lambda: hours.override(None if kind == "auto" else kind == "open", seconds))

    def _age(self) -> float:
        return age_of(self._controls, self._logs) if self._logs else 0.0

    def _summary(self) -> object:
        """What is stored again whenever it changes."""
        programme, pauses = self._programme, self._host and self._host.pauses
        lesson, session = programme.lesson, programme.session
        return (
            pauses and (pauses.is_held, pauses.is_someone_down),
            programme.free_mode,
            programme.last_lesson,
            lesson and (lesson.state, lesson.seconds_left // _PROGRESS_SECONDS),
            session and session.left // _PROGRESS_SECONDS,
        )

    def _keep(self) -> None:
        programme, saved, self._kept = self._programme, self._controls, self._summary()
        if self._host:
            pauses = self._host.pauses
            paused, someone_down, age = pauses.is_held, pauses.is_someone_down, pauses.unattended
        else:  # an order at night must not renew the evening's pause
            age = self._age()
            is_recent = age < LONGEST_PAUSE_SECONDS
            paused, someone_down = saved.paused and is_recent, saved.someone_down and is_recent
        controls = SavedControls(
            paused=paused,
            someone_down=someone_down,
            mode=programme.free_mode,
            site_mode=self._site.game.first_mode,
            settings={
                name: SavedSetting(value, site_setting(self._site, name))
                for name, value in asdict(self.choices).items()
                if value is not None
            },
            lesson=copy.copy(programme.lesson),
            last_lesson=programme.last_lesson,
            session=copy.copy(programme.session),
        )
        self._controls = dated(controls, age)
        self._writer.submit(self._save)

    def _save(self, is_retry: bool = False) -> None:
        try:
            if self._logs:
                save_controls(self._logs, self._controls)
        except OSError as error:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            if not is_retry:
                logger.warning("the order will be stored once the disk works: %s", error)


def _in_words(command: Command) -> str:
    """A command that takes no value may come with any, which must not forge a line."""
    value = "" if command.value is None else reprlib.repr(command.value).strip("'")
    return f"{command.kind} {value}".strip()


def _or_refused(act: Callable[[], None]) -> None:
    try:
        act()
    except UserError as error:
        raise Refused(str(error).rstrip(".")) from None


def _one_of(names: Iterable[str], value: Value, what: str) -> str:
    if not isinstance(value, str) or value not in names:
        raise Refused(f"there is no {what} {reprlib.repr(value)}, only {', '.join(names)}")
    return value


def _after(name: str, names: Iterable[str]) -> str | None:
    rest = iter(names)
    return next(rest, None) if name in rest else None


def _seconds(value: Value, most: float) -> float:
    if isinstance(value, bool | str | None) or not _SHORTEST_SECONDS <= value <= most:
        wanted = f"{_SHORTEST_SECONDS:g} to {most:.0f} seconds"
        raise Refused(f"{reprlib.repr(value)} is not a length of {wanted}")
    return float(value)
