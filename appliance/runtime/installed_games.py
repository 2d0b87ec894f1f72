"""Games from other packages: loading them, timing them, and checking what they draw."""

import cmath
import dataclasses
import itertools
import logging
import math
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from time import perf_counter, thread_time
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from appliance.faults.table import Fault
from appliance.game.protocol import Game
from appliance.game.scored.game import dropped, hosted
from appliance.game.scored.rules import Rules
from appliance.model.modes import INSTALLED, MISNAMED
from appliance.model.scene import TEAMS, Hint, Shape, Tiles, honeycomb
from appliance.site.game import GameSettings

BUDGET, _SLACK = 0.002, 0.25  # seconds in a tick, and by which a game may run over that in all
_WAITING_SHARE = 0.1  # at which waiting counts, since other programs may be the cause
_LONGEST_CALL = 2.0  # seconds, well within the engine's watchdog
_MOST_SHAPES, _MOST_TILES, _MOST_LETTERS, _FARTHEST = 200, 1000, 80, 100.0

_DRAWN = TypeAdapter(
    list[Shape | Tiles], config=ConfigDict(revalidate_instances="always", allow_inf_nan=False)
)

logger = logging.getLogger(__name__)

T = TypeVar("T")


class _Interrupted(BaseException):
    """No `except Exception` in a game can swallow it."""


def installed_games(settings: GameSettings) -> dict[str, type[Game] | Fault]:
    """Each by its mode, or why it cannot be played."""
    tables, games = settings.settings or {}, dict[str, type[Game] | Fault]()
    for mode in MISNAMED:
        games[f"{mode!r}"] = dropped(mode, ValueError("the name is taken, or not a small word"))
    for mode in tables.keys() - INSTALLED.keys():
        games[f"{mode!r}"] = dropped(mode, LookupError("it has settings, but no package has it"))
    for mode in INSTALLED:
        if isinstance(rules := _imported(mode), Fault):
            games[mode] = rules
            continue
        try:
            games[mode] = hosted(_guarded(rules), _settings(rules, mode, tables.get(mode, {})))
        except (Exception, SystemExit) as error:
            games[mode] = dropped(mode, error)
    return games


@cache
def _imported(mode: str) -> type[Rules] | Fault:
    """A failure is kept too, so that no reload waits for it again."""
    try:
        with _time_limit():
            rules = INSTALLED[mode].load()
        if not (isinstance(rules, type) and issubclass(rules, Rules)):
            raise TypeError(f"{INSTALLED[mode].value} is no subclass of tagfloor.games.Game")
        if not isinstance(rules.hint, dict):
            raise TypeError('its hint must be by language, as in {"en": "Find the gems"}')
        for words in (rules.icon, *rules.hint.values()):
            _check_words(TypeAdapter(Hint).validate_python({"icon": "", "words": words}).words)
        if not rules.icon:
            raise ValueError("its icon has no name")
        if not rules.largest_radius > 0:
            raise ValueError("its largest_radius must be over 0")
    except (Exception, SystemExit) as error:
        logger.exception("the game %s did not load", mode)
        return dropped(mode, error)
    return rules


def _settings(rules: type[Rules], mode: str, table: dict[str, Any]) -> object:
    keys = [field.name for field in dataclasses.fields(rules.Settings)]
    if unknown := sorted(table.keys() - keys):
        known = ", ".join(keys) or "none"
        raise ValueError(f"game.settings.{mode} has no key {unknown[0]}. Its keys are: {known}")
    try:
        return TypeAdapter(rules.Settings).validate_python(table)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, ("game.settings", mode, *first["loc"])))
        raise ValueError(f"{key}: {first['msg']}") from None


def _guarded(rules: Any) -> type[Rules]:
    overrun = 0.0

    def timed(call: Callable[[], T]) -> T:
        nonlocal overrun
        started, used = perf_counter(), thread_time()
        with _time_limit():
            result = call()
        overrun += max(thread_time() - used, _WAITING_SHARE * (perf_counter() - started))
        return result

    class Guarded(rules):  # type: ignore[misc]
        def __init__(self, *given: Any) -> None:
            timed(lambda: rules.__init__(self, *given))

        def tick(self, dt: float, is_first: bool) -> list[Shape | Tiles]:
            nonlocal overrun
            drawn = timed(lambda: _checked(self, rules.tick(self, dt, is_first)))
            if (overrun := max(overrun - BUDGET, 0.0)) > _SLACK:
                raise TimeoutError(f"it takes over {1000 * BUDGET:.0f} ms a tick")
            return drawn

    return Guarded


@contextmanager
def _time_limit() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise _Interrupted

    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, _LONGEST_CALL, _LONGEST_CALL / 4)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _Interrupted:
        raise TimeoutError(f"it did not return within {_LONGEST_CALL:g} s") from None
    finally:
        signal.signal(signal.SIGALRM, before)


def _checked(round_: Rules, drawn: Iterable[Shape | Tiles]) -> list[Shape | Tiles]:
    """Whatever the display could not take stops the game, and not the display."""
    shapes = list(itertools.islice(drawn, _MOST_SHAPES + 1))
    if len(shapes) > _MOST_SHAPES:
        raise ValueError(f"it draws over {_MOST_SHAPES} shapes")
    try:
        shapes = _DRAWN.validate_python(shapes)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"it draws {first['input']!r:.60}: {first['msg']}") from None
    for shape in shapes:
        if isinstance(shape, Tiles):
            _check_tiles(shape)
        else:
            _check_shape(shape)
    if not math.isfinite(round_.progress or 0) or not all(
        cmath.isfinite(at) for at, _ in round_.pending_cheers
    ):
        raise ValueError("its progress, or the place of a cheer, is not a finite number")
    sides = TEAMS if type(round_).has_teams else (None,)
    points = round_.points if isinstance(round_.points, dict) else {}
    if tuple(points) != sides or any(type(one) is not int for one in points.values()):
        raise ValueError("it has spoilt `points`. Change them only by `score`")
    return shapes


def _check_shape(shape: Shape) -> None:
    _check_words(shape.name)
    if shape.size < 0 or max(map(abs, (shape.x, shape.y, shape.size, *shape.extent))) > _FARTHEST:
        raise ValueError(f"it draws a {shape.kind} of under 0 m, or beyond {_FARTHEST:g} m")
    if shape.kind == "icon" and not shape.name:
        raise ValueError("it draws an icon without a name")


def _check_tiles(tiles: Tiles) -> None:
    sides = [max(side, tiles.size) for side in (tiles.area.width, tiles.area.depth)]
    if tiles.size <= 0 or math.prod(sides) > _MOST_TILES * tiles.size**2:
        raise ValueError(f"its tiles are too small, since there may be about {_MOST_TILES}")
    if (count := len(honeycomb(tiles.area, tiles.size))) != len(tiles.colours):
        raise ValueError(f"it gives {len(tiles.colours)} colours for {count} tiles")


def _check_words(words: str) -> None:
    if len(words) > _MOST_LETTERS or not words.isprintable():
        raise ValueError(f"{words!r:.40} is not one line of up to {_MOST_LETTERS} characters")
