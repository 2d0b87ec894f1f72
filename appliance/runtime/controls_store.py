"""Keeping what staff chose through a restart."""

import copy
import logging
import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from appliance.game.pauses import LONGEST_PAUSE_SECONDS, Pauses
from appliance.game.programme import FORGOTTEN_SECONDS, SUMMARY_SECONDS, Programme
from appliance.model.errors import UserError
from appliance.model.modes import MODES
from appliance.model.scene import Choices
from appliance.site.choices import SETTINGS, site_setting, with_choice
from appliance.site.schema import REFERENCE_SITE, Site
from appliance.storage.game_log.saved_controls import (
    SavedControls,
    SavedSetting,
    age_of,
    dated,
    load_controls,
    save_controls,
)

_RETRY_SECONDS = 2.0
_PROGRESS_SECONDS = 10.0  # the most of a lesson or a session that a power cut repeats

logger = logging.getLogger(__name__)


class ControlsStore:
    """It outlives each game, so a full disk cannot end a pause."""

    def __init__(self, logs: Path | None) -> None:
        """Without a folder, as in a demo, nothing is written."""
        self._logs = logs
        self._saved = saved = load_controls(logs) if logs else SavedControls()
        self._writer = ThreadPoolExecutor(1, "saved controls")  # a slow disk must not delay a pause
        self._retry_at = math.inf
        self._pauses: Pauses | None = None
        self.site: Site = REFERENCE_SITE  # until `use` is called
        self.programme = programme = Programme(self.site.game)
        programme.last_lesson = saved.last_lesson
        lesson, programme.session = copy.deepcopy((saved.lesson, saved.session))
        if lesson and all(step.mode in MODES for step in lesson.steps):
            programme.lesson = lesson
        if self._age() >= FORGOTTEN_SECONDS:
            programme.close()
        self._kept = self._progress()

    def use(self, site: Site) -> None:
        """Whatever the site file has changed since staff chose it goes by the site file."""
        self.site, saved, programme = site, self._saved, self.programme
        is_chosen = saved.mode in MODES and saved.site_mode == site.game.first_mode
        programme.set_up(site.game, saved.mode if is_chosen else None)
        programme.choices = Choices()
        for name, (value, then) in saved.settings.items():
            if name in SETTINGS and then == site_setting(site, name):
                with suppress(UserError):  # such as a language of a later release
                    programme.choices = with_choice(programme.choices, name, value)
        self._kept = self._progress()
        held = {name for name, value in asdict(programme.choices).items() if value is not None}
        if held != saved.settings.keys() or (saved.mode and not is_chosen):
            self.keep()  # or the choice would return if the site file were changed back

    def follow(self, pauses: Pauses | None) -> None:
        """A new game starts as the last was left. None stands for a time without play."""
        self._pauses, saved, age = pauses, self._saved, self._age()
        if pauses and age < LONGEST_PAUSE_SECONDS:
            pauses.restore(saved.paused, saved.someone_down, age)
        if pauses and pauses.cause:
            logger.info("play stays paused, as it was left (%s)", pauses.cause)
        if age >= SUMMARY_SECONDS:
            self.programme.last_lesson = None

    def poll(self) -> None:
        """Call it each tick, since pauses and lessons also move on by themselves."""
        pauses, kept = self._pauses, (self._saved.paused, self._saved.someone_down)
        is_stale = pauses and (pauses.is_held, pauses.is_someone_down) != kept
        if is_stale or self._progress() != self._kept:
            self.keep()
        elif time.monotonic() >= self._retry_at:
            self._retry_at = math.inf
            self._writer.submit(self._save, is_retry=True)

    def keep(self) -> None:
        programme, saved, self._kept = self.programme, self._saved, self._progress()
        if pauses := self._pauses:
            paused, someone_down, age = pauses.is_held, pauses.is_someone_down, pauses.unattended
        else:  # an order at night must not renew the evening's pause
            age = self._age()
            is_recent = age < LONGEST_PAUSE_SECONDS
            paused, someone_down = saved.paused and is_recent, saved.someone_down and is_recent
        controls = SavedControls(
            paused=paused,
            someone_down=someone_down,
            mode=programme.free_mode,
            site_mode=self.site.game.first_mode,
            settings={
                name: SavedSetting(value, site_setting(self.site, name))
                for name, value in asdict(programme.choices).items()
                if value is not None
            },
            lesson=copy.copy(programme.lesson),
            last_lesson=programme.last_lesson,
            session=copy.copy(programme.session),
        )
        self._saved = dated(controls, age)
        self._writer.submit(self._save)

    def finish(self) -> None:
        """Waits until all that was kept is on the disk."""
        self._writer.submit(lambda: None).result()

    def _age(self) -> float:
        return age_of(self._saved, self._logs) if self._logs else 0.0

    def _progress(self) -> object:
        """What changes without a command, and is then stored again."""
        programme = self.programme
        lesson, session = programme.lesson, programme.session
        return (
            programme.free_mode,
            programme.last_lesson,
            lesson and (lesson.state, lesson.groups, lesson.seconds_left // _PROGRESS_SECONDS),
            session and session.left // _PROGRESS_SECONDS,
        )

    def _save(self, is_retry: bool = False) -> None:
        try:
            if self._logs:
                save_controls(self._logs, self._saved)
        except OSError as error:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            if not is_retry:
                logger.warning("the order will be stored once the disk works: %s", error)
