"""`tagfloor demo`."""

import os
from pathlib import Path

import click

from appliance.cli.options import (
    FILE,
    NEW_FOLDER,
    FiniteRange,
    ModeName,
    json_option,
    require_nodes,
)
from appliance.cli.output import ENGINE_SUMMARY, print_figures, progress, tell
from appliance.cli.panel import show_link
from appliance.diagnosis.status_text import link_text
from appliance.model.errors import UserError
from appliance.model.sensors import MODELS

_DEFAULT_OUT = Path("demo-out")
_MOST_PLAYERS = 100
_PANEL_SECONDS, _UNSET = 3600.0, click.core.ParameterSource.DEFAULT
_SECONDS = FiniteRange(0, 24 * 3600, min_open=True)


@click.command(epilog="Example: tagfloor demo --players 12 --seconds 20 --out demo-out")
@click.option("--players", type=click.IntRange(0, _MOST_PLAYERS), default=8, help="How many play.")
@click.option(
    "--seconds", type=_SECONDS, metavar="SECONDS", default=30.0, help="How long they play."
)
@click.option("--seed", type=click.IntRange(min=0), default=1, help="Chooses who they are.")
@click.option(
    "--slow",
    type=click.IntRange(min=0),
    default=0,
    help="How many of them move at 0.6 m/s at most.",
)
@click.option(
    "--mode",
    type=ModeName(),
    metavar="NAME",
    help="What they play, from `game list`, if not the site's mode.",
)
@click.option(
    "--lesson", metavar="NAME", help="Play this lesson, to its end unless --seconds says."
)
@click.option("--turns", is_flag=True, help="Keep to the field's player limit, by taking turns.")
@click.option("--site", "site_file", type=FILE, help="A site to use in place of the 7 x 6 m rig.")
@click.option(
    "--camera",
    type=click.Choice(list(MODELS)),
    help="The sensors' model. Without --site, they hang where `plan` would put them.",
)
@click.option("--follow", type=FILE, help="A tracks file, whose first session the bodies follow.")
@click.option("--out", type=NEW_FOLDER, help="Save pictures, a video and the game log here.")
@click.option(
    "--record", type=NEW_FOLDER, help="Also save the sensors' frames here, as a recording."
)
@click.option("--tuio", metavar="HOST[:PORT]", help="Send the players there as TUIO cursors.")
@click.option("--augmenta", metavar="HOST[:PORT]", help="Send them there as Augmenta OSC v2.")
@click.option("--osc", metavar="HOST[:PORT]", help="Send the game's events there as OSC.")
@click.option("--panel", metavar="HOST[:PORT]", help="Serve the panel for phones there.")
@click.option(
    "--nodes",
    type=click.IntRange(min=1),
    metavar="N",
    help="Put the sensors behind this many real nodes on loopback, in real time.",
)
@json_option
def demo(
    players: int,
    seconds: float,
    seed: int,
    slow: int,
    mode: str | None,
    lesson: str | None,
    turns: bool,
    site_file: Path | None,
    camera: str | None,
    follow: Path | None,
    out: Path | None,
    record: Path | None,
    tuio: str | None,
    augmenta: str | None,
    osc: str | None,
    panel: str | None,
    nodes: int | None,
    as_json: bool,
) -> None:
    """Play a game with simulated players and sensors.

    It opens a window and runs in real time, with sound. Space pauses, Right changes the mode and
    Escape ends it. With --out or --record, or without a display, it runs on a virtual clock and
    saves what it saw, by default in demo-out. With --tuio, --augmenta, --osc or --panel it keeps to
    real time without a display too. With --panel it prints a pairing link, and runs for an hour.
    """
    if slow > players:
        raise UserError(f"--slow {slow} is more than the {players} who play. Raise --players.")
    if follow and (slow or turns):
        raise UserError("with --follow the file says how bodies move, so drop --slow and --turns.")
    if panel and record:
        raise UserError("--record needs a virtual clock, and --panel the real one. Give one.")
    if panel and click.get_current_context().get_parameter_source("seconds") is _UNSET:
        seconds = _PANEL_SECONDS
    from appliance.demo.show_control import show_control
    from appliance.demo.site import demo_site, lesson_seconds
    from appliance.simulation.playground import followed_paths
    from appliance.site.schema import LogSettings
    from appliance.storage.site.site_file import load_site

    if nodes:
        require_nodes()
        if record:
            raise UserError("--record needs a virtual clock, and --nodes the real one. Give one.")
    site = demo_site(load_site(site_file) if site_file else None, camera)
    limit = site.game.player_limit or (site.field.player_limit if turns else None)
    chosen = {"mode": mode, "rotation": ()} if mode else {}
    game = site.game.model_copy(update={**chosen, "player_limit": limit, "sessions_only": False})
    if lesson is not None:
        whole = lesson_seconds(site, lesson)
        source = click.get_current_context().get_parameter_source("seconds")
        seconds = whole if source is click.core.ParameterSource.DEFAULT else seconds
    site = site.model_copy(update={"log": LogSettings(tracks=True), "game": game})
    paths = followed_paths(follow, site.field, _MOST_PLAYERS) if follow else None
    has_display = bool(os.environ.get("DISPLAY"))
    if not out and (record or not (has_display or tuio or augmenta or osc or panel)):
        out = _DEFAULT_OUT
    served = None
    if panel:
        from appliance.demo.panel import DemoPanel

        served = DemoPanel(panel, show_link)
    with show_control(site.field.size, tuio, augmenta, osc) as relay:
        tell("Starting. A first run also compiles, for about half a minute.")
        from appliance.demo.film import film_demo
        from appliance.demo.live import live_demo
        from appliance.simulation.playground import Playground

        playground = Playground(site, seed, players, paths, slow, lesson)
        with progress("Playing", seconds) as on_progress:
            if out and not (nodes or panel):
                figures = film_demo(playground, seconds, out, record, relay, on_progress)
            else:
                has_window = has_display and not out
                figures = live_demo(
                    playground, seconds, has_window, relay, on_progress, nodes or 0, out, served
                )
    if out:
        tell(f"Saved floor.png, demo.png, demo.mp4 and the game log in {out}")
    if record:
        tell(f"Saved a recording in {record}, for `tagfloor track` or `tagfloor run --recording`")
    for name, sensor in figures["sensors"].items():
        if link := sensor["link"]:
            tell(f"{name}: {link_text(link)}")
    print_figures({"input": "simulated", **figures}, as_json, f"Simulated: {ENGINE_SUMMARY}")
