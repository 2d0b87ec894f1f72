"""Carrying out staff's commands."""

import logging
import reprlib
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import cast

from appliance.game.host import Host
from appliance.hours.override import LONGEST_OVERRIDE
from appliance.hours.tracker import HoursTracker
from appliance.ipc.commands import NO_PLAY, Command, Refused, Value
from appliance.ipc.status import Controls, LessonOffer, SettingsStatus, Status
from appliance.model.errors import UserError
from appliance.model.modes import MODES
from appliance.model.scene import Choices
from appliance.runtime import play_status
from appliance.runtime.controls_store import ControlsStore
from appliance.site.choices import SETTINGS, site_setting, with_choice
from appliance.site.lessons import LessonPlan, find_lesson, lesson_key, lessons_on_offer
from appliance.site.schema import Site
from appliance.system.terminal import duration

_SHORTEST_SECONDS, _LONGEST_SESSION = 10.0, 4 * 3600.0
_CLOSED = "the playground is closed. `tagfloor hours open` opens it"

logger = logging.getLogger(__name__)


class CommandHandler:
    """Applies and stores commands, also while there is no play."""

    def __init__(self, logs: Path | None, hours: HoursTracker | None = None) -> None:
        self._store, self._hours = ControlsStore(logs), hours
        self._programme = self._store.programme
        self._host: Host | None = None
        self._offers: list[LessonOffer] = []

    @property
    def choices(self) -> Choices:
        return self._programme.choices

    def use(self, site: Site) -> None:
        self._store.use(site)
        self._offers = list(map(play_status.lesson_offer, self._lessons.values()))

    def follow(self, host: Host | None) -> None:
        """None stands for a time without play."""
        self._host = host
        self._store.follow(host.pauses if host else None)
        if host:
            host.programme = self._programme
            self.use(host.site)

    def poll(self) -> None:
        """Call it each tick."""
        if not self._host and self._is_closed:
            self._programme.close()
        self._store.poll()

    def handle(self, command: Command) -> Controls:
        try:
            self._carry_out(command)
        except UserError as error:
            raise Refused(str(error).removesuffix(".")) from None
        if self._host:
            self._host.pauses.unattended = 0.0
        logger.info("staff ordered: %s", _in_words(command))
        self._store.keep()
        return self.state()

    def state(self) -> Controls:
        site, pauses, chosen = (
            self._store.site,
            self._host and self._host.pauses,
            asdict(self.choices),
        )
        settings = {
            name: site_setting(site, name) if chosen[name] is None else chosen[name]
            for name in SETTINGS
        }
        programme = self._programme
        lesson, last, session = programme.lesson, programme.last_lesson, programme.session
        return {
            "mode": self._host.mode if self._host else programme.mode,
            "pause_cause": pauses.cause if pauses else None,
            "player_limit": pauses.player_limit if pauses else site.player_limit,
            "settings": cast(SettingsStatus, settings),
            "lesson": play_status.lesson_status(lesson) if lesson else None,
            "last_lesson": play_status.lesson_summary(last) if last else None,
            "session": play_status.session_status(session) if session else None,
            "opening": self._hours.opening.to_json() if self._hours else None,
        }

    def status(self) -> Status:
        return cast(Status, self.state()) | {"lessons": self._offers}

    def finish(self) -> None:
        """Waits until the commands so far are stored."""
        self._store.finish()

    def _carry_out(self, command: Command) -> None:
        (kind, value), programme = command, self._programme
        dropped = self._host.dropped if self._host else {}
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
                modes = [one for one in MODES if one == programme.free_mode or one not in dropped]
                programme.choose(_after(programme.free_mode, modes) or modes[0])
            case "mode" if isinstance(value, str) and value in dropped:
                raise Refused(f"that game was dropped. {dropped[value].detail}")
            case "mode" if value not in MODES:
                raise Refused(f"there is no mode {reprlib.repr(value)}, only {', '.join(MODES)}")
            case "mode":
                programme.choose(str(value))
            case "lesson":
                self._start_lesson(find_lesson(self._store.site.lessons, value))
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
                programme.choices = with_choice(programme.choices, kind, value)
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
            raise Refused(_CLOSED if self._is_closed else NO_PLAY)
        return self._host

    @property
    def _lessons(self) -> dict[str, LessonPlan]:
        return lessons_on_offer(self._store.site.lessons)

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
        elif lesson.state == "waiting" and (
            other := _after(lesson_key(lesson.name), self._lessons)
        ):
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
        hours.override(None if kind == "auto" else kind == "open", seconds)


def _in_words(command: Command) -> str:
    """A command that takes no value may come with any, which must not forge a line."""
    value = "" if command.value is None else reprlib.repr(command.value).strip("'")
    return f"{command.kind} {value}".strip()


def _after(name: str, names: Iterable[str]) -> str | None:
    rest = iter(names)
    return next(rest, None) if name in rest else None


def _seconds(value: Value, most: float) -> float:
    if isinstance(value, bool | str | None) or not _SHORTEST_SECONDS <= value <= most:
        wanted = f"{_SHORTEST_SECONDS:g} to {most:.0f} seconds"
        raise Refused(f"{reprlib.repr(value)} is not a length of {wanted}")
    return float(value)
