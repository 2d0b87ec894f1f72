"""`tagfloor demo`."""

import os
from contextlib import ExitStack
from pathlib import Path

import click

from appliance.cli.options import FILE, NEW_FOLDER, Seconds, json_option
from appliance.cli.output import ENGINE_SUMMARY, print_figures, progress, tell

_DEFAULT_OUT = Path("demo-out")


@click.command(epilog="Example: tagfloor demo --players 12 --seconds 20 --out demo-out")
@click.option("--players", type=click.IntRange(0, 100), default=8, help="How many play.")
@click.option("--seconds", type=Seconds(), default=30.0, help="How long they play.")
@click.option("--seed", type=click.IntRange(min=0), default=1, help="Chooses who they are.")
@click.option("--site", "site_file", type=FILE, help="A site to use in place of the 7 x 6 m rig.")
@click.option("--follow", type=FILE, help="A tracks file, whose first session the bodies follow.")
@click.option("--out", type=NEW_FOLDER, help="Save pictures, a video and the game log here.")
@click.option("--tuio", metavar="HOST[:PORT]", help="Send the players there as TUIO cursors.")
@json_option
def demo(
    players: int,
    seconds: float,
    seed: int,
    site_file: Path | None,
    follow: Path | None,
    out: Path | None,
    tuio: str | None,
    as_json: bool,
) -> None:
    """Play tag with simulated players and sensors.

    It opens a window and runs in real time. With --out, or without a display, it runs on a
    virtual clock and saves what it saw, by default in demo-out. With --tuio it keeps to real time
    without a display too.
    """
    from appliance.demo.film import film_demo
    from appliance.demo.live import live_demo
    from appliance.demo.playground import Playground
    from appliance.simulation.paths import fitted
    from appliance.site import REFERENCE_SITE, LogSettings
    from appliance.storage.site_file import load_site
    from appliance.storage.tracks_file import read_clips
    from appliance.venue.tuio import tuio_relay

    site = load_site(site_file) if site_file else REFERENCE_SITE
    site = site.model_copy(update={"log": LogSettings(tracks=True)})
    paths = None
    if follow:
        paths = fitted(read_clips(follow)[0].paths(), site.field)
    with ExitStack() as stack:
        relay = None if tuio is None else stack.enter_context(tuio_relay(tuio, site.field.size))
        playground = Playground(site, seed, players, paths, relay=relay)
        tell("Starting. The first run compiles for about half a minute.")
        has_display = bool(os.environ.get("DISPLAY"))
        if out is None and (has_display or relay):
            figures = live_demo(playground, seconds, has_display)
        else:
            out = out or _DEFAULT_OUT
            with progress("Playing", seconds) as on_progress:
                figures = film_demo(playground, seconds, out, on_progress)
            tell(f"Saved floor.png, demo.png, demo.mp4 and the game log in {out}")
    print_figures({"input": "simulated", **figures}, as_json, f"Simulated: {ENGINE_SUMMARY}")
