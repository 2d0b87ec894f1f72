"""`tagfloor run`, `tagfloor display` and `tagfloor venue`."""

import math
import random
from pathlib import Path

import click

from appliance.cli.options import (
    FOLDER,
    Seconds,
    json_option,
    logs_option,
    service_option,
    socket_option,
    watched_site_option,
)
from appliance.cli.output import ENGINE_SUMMARY, print_figures
from appliance.model.errors import UserError
from appliance.system.paths import INSTALLED_SITE
from appliance.system.systemd import supervised


@click.command(epilog="Example: tagfloor run --site site.toml")
@watched_site_option
@click.option("--recording", type=FOLDER, help="Play this recording or dump, not the cameras.")
@click.option("--loop", is_flag=True, help="Start the recording again when it ends.")
@click.option("--seconds", type=Seconds(), help="Stop after this long.")
@click.option("--seed", type=click.IntRange(min=0), help="For the game's draws.  [default: random]")
@logs_option
@socket_option
@service_option
@json_option
def run(
    site_file: Path | None,
    recording: Path | None,
    loop: bool,
    seconds: float | None,
    seed: int | None,
    logs: Path,
    socket: Path,
    service: bool,
    as_json: bool,
) -> None:
    """Run the engine: the cameras, tracking, the game and its log.

    A camera that fails is tried again, and play goes on where the others see. A recording is played
    with its own site file, unless --site is given.
    """
    if loop and not recording:
        raise UserError("--loop repeats a recording. Give --recording too.")
    with supervised("tagfloor-engine", service) as systemd:
        from appliance.runtime.inputs import Feed, LiveFeed, RecordedFeed
        from appliance.runtime.service import EngineOptions, run_engine
        from appliance.storage.recordings.reader import SITE

        feed: Feed = RecordedFeed(recording, loop, not site_file) if recording else LiveFeed(socket)
        site_file = site_file or (recording / SITE if recording else INSTALLED_SITE)
        seed = random.getrandbits(31) if seed is None else seed
        options = EngineOptions(feed, site_file, socket, logs, seed, seconds or math.inf)
        figures = run_engine(options, systemd)
    if figures:
        print_figures(figures, as_json, ENGINE_SUMMARY)


@click.command(epilog="Example: tagfloor display --site site.toml")
@watched_site_option
@click.option("--window", is_flag=True, help="Draw in a window, not on the whole screen.")
@socket_option
@service_option
def display(site_file: Path | None, window: bool, socket: Path, service: bool) -> None:
    """Draw the engine's circles on the projectors.

    It waits for the engine, and carries on when the engine restarts.
    """
    with supervised("tagfloor-display", service) as systemd:
        from appliance.display.service import Display

        size = (1280, 720) if window else None
        Display(site_file or INSTALLED_SITE, socket, size, systemd).run()


@click.command(epilog="Example: tagfloor venue --site site.toml")
@watched_site_option
@socket_option
@service_option
def venue(site_file: Path | None, socket: Path, service: bool) -> None:
    """Switch the projectors, send TUIO, Augmenta and OSC, and write metrics, as the site file asks.

    It waits for the engine, and carries on when the engine restarts.
    """
    with supervised("tagfloor-venue", service) as systemd:
        from appliance.venue.service import run_venue

        run_venue(site_file or INSTALLED_SITE, socket, systemd)
