"""Scores on the real frames in TAGFLOOR_DATA, through the commands that users run."""

import csv
import io
import math

import numpy as np
import pytest
from click.testing import CliRunner

from appliance.cli import main
from appliance.site.camera import Camera
from appliance.storage.images.png import read_depth
from appliance.storage.recordings.reader import Recording
from tests.support.scenes import DATA

needs_data = pytest.mark.skipif(DATA is None, reason="TAGFLOOR_DATA does not name the real data")

MATCH_PIXELS = 30  # the labels are good to about 15


def tagfloor(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def groups(with_background):
    """Counts of the labelled heads, those found, and detections that match no label."""
    folder = DATA / "groups"
    options = ["--background", folder / "empty.png"] if with_background else []
    found = table(tagfloor("detect", *sorted(folder.glob("*.png")), *options).stdout)
    labels = table((folder / "heads.csv").read_text())
    heads = [label for label in labels if label["kind"] == "head"]
    unmatched, false = list(labels), 0
    for head in found:
        for label in unmatched:
            distance = math.dist(*([float(one["u"]), float(one["v"])] for one in (head, label)))
            if head["file"].endswith(label["file"]) and distance < MATCH_PIXELS:
                unmatched.remove(label)
                break
        else:
            false += 1
    return len(heads), sum(label not in unmatched for label in heads), false


def walker(out):
    """The ids that were given, and for each frame the error in metres, or None with no track."""
    folder = DATA / "walker"
    assert tagfloor("track", folder, "--out", out).exit_code == 0
    rows, recording = table(out.read_text()), Recording(folder)
    places = {float(row["t"]): (float(row["x"]), float(row["y"])) for row in rows}
    camera = Camera.of(recording.site.sensors[0], recording.shapes[0])
    rays, errors = camera.rays(), []
    for label in table((folder / "heads.csv").read_text()):
        u, v = round(float(label["u"])), round(float(label["v"]))
        around = read_depth(folder / "overhead" / label["file"])[v - 8 : v + 9, u - 8 : u + 9]
        head = camera.position + rays[v, u] * np.median(around[around > 0]) / 1000
        place = places.get(float(label["file"].removesuffix(".png")))
        errors.append(place and math.dist(place, head[:2]))
    return {row["id"] for row in rows}, errors


def classroom(out):
    """Counts of the labelled heads, those with a track within 0.4 m, and the tracks."""
    folder = DATA / "classroom"
    assert tagfloor("track", folder, "--out", out).exit_code == 0
    rows, labels = table(out.read_text()), table((folder / "heads.csv").read_text())
    tracked, heads = (
        np.array([[float(row[key]) for key in "txy"] for row in one]) for one in (rows, labels)
    )
    gaps = heads[:, None] - tracked
    is_near = (abs(gaps[..., 0]) < 0.01) & (np.hypot(gaps[..., 1], gaps[..., 2]) < 0.4)
    return len(heads), int(is_near.any(axis=1).sum()), len({row["id"] for row in rows})
