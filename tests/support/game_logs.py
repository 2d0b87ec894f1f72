"""Made-up game logs."""

import json
from contextlib import closing

from appliance.model.events import Event
from appliance.model.scene import Circle, Scene
from appliance.runtime.commands import CommandHandler
from appliance.site.schema import REFERENCE_SITE, LogSettings
from appliance.storage.game_log.reader import logged_games
from appliance.storage.game_log.writer import GameLog

CIRCLES = (
    Circle(1, 1.0, 2.0, 0.0, -0.5, 0.45, "tagger", 0.0, True),
    Circle(2, 3.0, 4.0, 0.0, 0.0, 0.45, "runner", 0.0, True),
)
OPENING = [
    Event(0, "game_started", "first_player"),
    Event(0, "joined", "entered", 1),
    Event(0, "joined", "entered", 2),
]
TAG = Event(0, "tag", "circles_touched", 2, 1)


def open_log(folder, source="camera", **settings):
    site = REFERENCE_SITE.model_copy(update={"log": LogSettings(**settings)})
    return closing(GameLog(folder, site, source))


def log_game(folder, source="camera", seconds=3, about=None, **settings):
    """Two players, and a tag at each full second."""
    with open_log(folder, source, **settings) as log:
        for t in range(seconds + 1):
            log.add(Scene(100.0 + t, CIRCLES), [TAG] if t else OPENING, 7)
    game = logged_games(folder)[-1]
    if about:
        (game.folder / "game.json").write_text(json.dumps(game.about | about))
    return game.folder


def handler_of(game, folder):
    (staff := CommandHandler(folder)).follow(game)
    return staff


def written_game(logs, number, started, rows, source="kinect"):
    """A game in Amsterdam with these rows of events, as a power cut leaves it."""
    (folder := logs / f"game-{number:06d}").mkdir()
    site = {"hours": {"timezone": "Europe/Amsterdam"}}
    about = {"format": 1, "started": started, "source": source, "site": site}
    (folder / "game.json").write_text(json.dumps(about))
    (folder / "events.csv").write_text(f"{','.join(Event._fields)}\n{rows}")
    return folder
