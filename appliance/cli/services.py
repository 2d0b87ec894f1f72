"""`tagfloor run` and `tagfloor display`."""

import math
import secrets
from contextlib import suppress
from pathlib import Path

import click

from appliance.cli.options import (
    FOLDER,
    INSTALLED_SITE,
    NEW_FOLDER,
    Seconds,
    installed_or_home,
    json_option,
    site_option,
    socket_option,
)
from appliance.cli.output import ENGINE_SUMMARY, print_figures
from appliance.errors import UserError


@click.command(epilog="Example: tagfloor run --site site.toml")
@site_option
@click.option("--recording", type=FOLDER, help="Play this recording or dump, not the Kinects.")
@click.option("--loop", is_flag=True, help="Start the recording again when it ends.")
@click.option("--seconds", type=Seconds(), help="Stop after this long.")
@click.option("--seed", type=click.IntRange(min=0), help="For the game's draws.  [default: random]")
@click.option(
    "--logs",
    type=NEW_FOLDER,
    default=lambda: installed_or_home("/var/lib/tagfloor", "games"),
    show_default="games in /var/lib/tagfloor, or else in ~/.local/state/tagfloor",
    help="Where game logs go.",
)
@socket_option
@json_option
def run(
    site_file: Path | None,
    recording: Path | None,
    loop: bool,
    seconds: float | None,
    seed: int | None,
    logs: Path,
    socket: Path,
    as_json: bool,
) -> None:
    """Run the engine: the Kinects, tracking, the game and its log.

    A Kinect that fails is tried again, and play goes on where the others see. A recording is played
    with its own site file, unless --site is given.
    """
    from appliance.runtime.replay import open_recording
    from appliance.runtime.service import Service
    from appliance.storage.site_file import load_site

    if loop and not recording:
        raise UserError("--loop repeats a recording. Give --recording too.")
    played = open_recording(recording, site_file) if recording else None
    site = played.site if played else load_site(site_file or INSTALLED_SITE)
    seed = secrets.randbits(31) if seed is None else seed
    service = Service(site, socket, logs, seed, seconds or math.inf)
    figures = service.run_recording(played, loop) if played else service.run_kinects()
    print_figures(figures, as_json, ENGINE_SUMMARY)


@click.command(epilog="Example: tagfloor display --site site.toml")
@site_option
@click.option("--window", is_flag=True, help="Draw in a window, not on the whole screen.")
@socket_option
def display(site_file: Path | None, window: bool, socket: Path) -> None:
    """Draw the engine's circles on the projectors.

    It waits for the engine, and carries on when the engine restarts.
    """
    from appliance.display.service import run_display
    from appliance.storage.site_file import load_site

    site = load_site(site_file or INSTALLED_SITE)
    with suppress(KeyboardInterrupt):
        run_display(site, socket, (1280, 720) if window else None)
