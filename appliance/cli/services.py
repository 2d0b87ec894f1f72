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


@click.command(epilog="Example: tagfloor run --recording monday --loop")
@site_option
@click.option("--recording", type=FOLDER, required=True, help="Play this, with its own site file.")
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
    recording: Path,
    loop: bool,
    seconds: float | None,
    seed: int | None,
    logs: Path,
    socket: Path,
    as_json: bool,
) -> None:
    """Run the engine: tracking, the game and its log."""
    from appliance.runtime.service import Service
    from appliance.storage.recording import Recording
    from appliance.storage.site_file import load_site

    played = Recording(recording, load_site(site_file) if site_file else None)
    seed = secrets.randbits(31) if seed is None else seed
    service = Service(played.site, socket, logs, seed, seconds or math.inf)
    print_figures(service.run_recording(played, loop), as_json, ENGINE_SUMMARY)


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
