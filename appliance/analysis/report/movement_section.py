"""The page's section on how taggers and runners move."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter
from scipy.ndimage import gaussian_filter

from appliance.analysis.colours import BLUE, GREY, RED
from appliance.analysis.page import Page, PageSection
from appliance.analysis.report.movement import CELLS, Histogram, Movement
from appliance.analysis.text import percent
from appliance.behaviour.roles.paper import CENTRE_DEGREES, SLOWEST, Bounds
from appliance.model.clips import RUNNER, TAGGER

_ROLES = ((TAGGER, "Taggers", RED), (RUNNER, "Runners", BLUE))
_BLUR = 0.25  # metres


def add_movement(page: Page, movement: Movement, bounds: Bounds, is_one_field: bool) -> None:
    section = page.section(
        "Movement", "Where each role is found, how fast it moves, and whom it heads for."
    )
    _occupancy(section, movement, bounds, is_one_field)
    _histogram(section, movement.speed, "Speed", "m/s", "From one position to that 0.05 s later.")
    _direction(section, movement.direction)
    caption = "From a tagger to each runner, and from a runner to each other runner."
    _histogram(section, movement.to_all, "Distance to all runners", "m", caption)
    caption = "The shortest of those distances, for each player at each instant."
    _histogram(section, movement.to_nearest, "Distance to the nearest runner", "m", caption)


def _occupancy(
    section: PageSection, movement: Movement, bounds: Bounds, is_one_field: bool
) -> None:
    width, depth, left, bottom = bounds
    caption = "Time spent at each place, blurred. 1 is what an even spread would give."
    if not is_one_field:
        caption += " The fields differ in size, and each is scaled to the commonest."
    height = float(np.clip(4.3 * depth / width + 0.8, 2.0, 4.8))
    blur = (0, *(_BLUR * CELLS / np.array([depth, width])))
    maps = gaussian_filter(movement.occupancy, blur)
    maps /= np.maximum(maps.mean(axis=(1, 2), keepdims=True), 1e-9)
    with section.chart("Occupancy by role", caption, height, wide=True) as figure:
        for axes, (role, name, colour) in zip(figure.subplots(1, 2), _ROLES, strict=True):
            image = axes.imshow(
                maps[role],
                origin="lower",
                extent=(left, left + width, bottom, bottom + depth),
                cmap=LinearSegmentedColormap.from_list("", ["white", colour]),
                vmin=0,
                vmax=max(np.percentile(maps[role], 99), 1),  # or one long rest pales all else
                interpolation="bicubic",
            )
            figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.03, 1)), extend="max")
            axes.set(title=name, xlabel="x, m", ylabel="y, m")
            axes.spines[:].set_visible(True)


def _histogram(
    section: PageSection, histogram: Histogram, title: str, unit: str, caption: str
) -> None:
    with section.chart(title, caption) as figure:
        axes, last = figure.subplots(), 4
        for role, name, colour in _ROLES:
            if (mean := histogram.mean(role)) is not None:
                shares, label = histogram.shares(role), f"{name}, mean {mean:.2f} {unit}"
                axes.stairs(shares, histogram.edges, fill=True, color=colour, alpha=0.18)
                axes.stairs(shares, histogram.edges, color=colour, linewidth=1.5, label=label)
                last = max(last, int(np.searchsorted(shares.cumsum(), 0.998 * shares.sum())) + 2)
                axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=9)
        axes.set(xlim=(0, last * histogram.step), xlabel=unit, ylabel="Share of the time")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.locator_params(axis="y", steps=[1, 2, 5, 10], nbins=6)
        axes.grid(axis="y")


def _direction(section: PageSection, histogram: Histogram) -> None:
    centres = histogram.edges[:-1] + histogram.step / 2
    is_toward = np.minimum(centres, 360 - centres) < CENTRE_DEGREES
    tagger, runner = (percent(histogram.shares(r)[is_toward].sum(), 0) for r, _, _ in _ROLES)
    caption = (
        f"0° is straight at the other player. Within the dashed {CENTRE_DEGREES:.0f}° lie {tagger} "
        f"of taggers' headings and {runner} of runners'. Speeds under {SLOWEST} m/s are left out."
    )
    top = max(histogram.shares(TAGGER).max(), histogram.shares(RUNNER).max(), 0.01)
    titles = ("Tagger, to each runner", "Runner, to the tagger")
    with section.chart("Relative direction", caption) as figure:
        both: Any = figure.subplots(1, 2, subplot_kw={"projection": "polar"})
        for axes, (role, _, colour), title in zip(both, _ROLES, titles, strict=True):
            width = np.radians(histogram.step)
            axes.bar(np.radians(centres), histogram.shares(role), width, color=colour, alpha=0.8)
            axes.vlines(np.radians([CENTRE_DEGREES, -CENTRE_DEGREES]), 0, top, GREY, "dashed", lw=1)
            axes.set(title=title, theta_zero_location="N", ylim=(0, top), yticks=[top / 2])
            axes.set_thetagrids([0, 90, 180, 270], ["0°", "90°", "180°", "90°"], fontsize=9)
            axes.tick_params(labelleft=False, pad=0)
