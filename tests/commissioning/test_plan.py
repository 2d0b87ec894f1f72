import math

import cv2
import numpy as np
import pytest

from appliance.commissioning.lit_field import fit_field
from appliance.site.camera import Camera
from appliance.site.schema import REFERENCE_SITE, PlayField, Projector
from appliance.storage.site.site_file import load_site, site_text
from tests.support.halls import tagfloor
from tests.support.installer import changed

PAPER = changed(
    REFERENCE_SITE,
    sensors=tuple(
        changed(sensor, position=(x, y, 5.3))
        for sensor, (y, x) in zip(
            REFERENCE_SITE.sensors, [(1, 1.5), (1, 5.5), (5, 1.5), (5, 5.5)], strict=True
        )
    ),
    projectors=(Projector(corners=((0.5, 4.65), (6.5, 4.65), (6.5, 1.35), (0.5, 1.35))),),
)


def planned(tmp_path, site, *options):
    (tmp_path / "site.toml").write_text(site_text(site))
    return tagfloor("plan", "--site", tmp_path / "site.toml", *options)


@pytest.mark.parametrize(
    ("field", "ceiling"), [("7x6", 5.3), ("3,5 X 9", 4), ("12x9", 8), ("2x2", 3)]
)
def test_a_proposal_sees_every_head_and_overlaps_at_every_seam(tmp_path, field, ceiling):
    out = tmp_path / "site.toml"
    options = ["--field", field, "--ceiling", ceiling, "--throw-ratio", 0.6, "--out", out, "--json"]
    layout, site = tagfloor("plan", *options), load_site(out)
    assert all(seam["adult_overlap"] >= 0.4 for seam in layout["seams"])
    assert layout["lit_field"] == list(site.field.size)
    assert layout["usb_buses"]["least"] == len(site.sensors)
    # By the cameras' own projection, which the planner does not use.
    heads = np.random.default_rng(0).uniform((0, 0, 1.0), (*site.field.size, 1.9), (3000, 3))
    pixels = np.array([Camera.of(sensor).project(heads) for sensor in site.sensors])
    assert ((pixels >= -0.5) & (pixels <= (632, 480))).all(axis=2).any(axis=0).all()
    assert max(sensor.position[2] for sensor in site.sensors) <= min(ceiling, 5.3)


@pytest.mark.parametrize(
    ("camera", "field", "ceiling", "most"),
    [
        ("realsense-d455", "7x6", 5.3, 2),
        ("realsense-d455", "5x4", 3.2, 3),
        ("realsense-d455", "12x9", 7, 6),
        ("kinect-v1", "5x4", 3.2, 6),
    ],
)
def test_wide_or_tilted_cameras_make_a_small_rig(camera, field, ceiling, most):
    layout = tagfloor("plan", "--camera", camera, "--field", field, "--ceiling", ceiling, "--json")
    assert len(layout["sensors"]) <= most
    assert {one["model"] for one in layout["sensors"]} == {camera}
    assert [seen["blind"] for seen in layout["coverage"].values()] == [[], []]
    assert {seam["verdict"] for seam in layout["seams"]} == {"good"}


def heads_in_view(site, heads):
    """For each camera and head, by the camera's own projection."""
    seen = []
    for camera in map(Camera.of, site.sensors):
        depths = (heads - camera.position) @ camera.axes[:, 2]
        seen.append((camera.clearance(heads) > 0) & (depths < camera.model.head_range))
    return np.array(seen)


def rays(start, ends):
    return start + np.linspace(0, 1, 200)[:, None, None] * (ends - start)


def test_cameras_see_round_a_hoop_and_a_beam(tmp_path):
    boxes = np.array([[(-1, 2, 3.05), (0.9, 3.8, 4)], [(3.4, -2, 4.4), (3.6, 8, 5.3)]])
    options = ["--camera", "realsense-d455", "--room", "11x10", "--ceiling", 5.3, "--json"]
    options += ["--obstacle", "-1,2,0.9,3.8,3.05,4", "--obstacle", "3.6 8 3.4 -2 4.4"]
    layout = tagfloor("plan", *options, "--out", tmp_path / "site.toml")
    site = load_site(tmp_path / "site.toml")
    assert site.field.size == (7, 6)
    assert layout["walls"]["verdict"] == "good"
    heads = np.random.default_rng(0).uniform((0, 0, 1.0), (7, 6, 1.9), (1500, 3))
    seen = heads_in_view(site, heads)
    for number, sensor in enumerate(site.sensors):
        points = rays(np.array(sensor.position), heads)
        for low, high in boxes:
            seen[number] &= ~((points > low) & (points < high)).all(axis=2).any(axis=0)
    assert seen.any(axis=0).all()


def test_a_check_finds_what_a_hoop_hides(tmp_path):
    layout = planned(tmp_path, REFERENCE_SITE, "--obstacle", "1.3,1.1,2.3,2.1,3.15,3.2", "--json")
    # Halfway from the sensor above it to a child's head, so the shadow is twice its size.
    (blind,) = layout["coverage"]["child"]["blind"]
    assert blind["nearest"] == "south-west"
    assert [*blind["x"], *blind["y"]] == pytest.approx([0.78, 2.82, 0.58, 2.62], abs=0.06)


def test_no_camera_hangs_in_a_beam_and_a_check_finds_one_that_does(tmp_path):
    out = tmp_path / "proposed.toml"
    options = [
        "--field",
        "12x9",
        "--ceiling",
        7,
        "--throw-ratio",
        0.45,
        "--resolution",
        "1920x1200",
    ]
    assert tagfloor("plan", *options, "--out", out, "--json")["in_beam"] == []
    site = load_site(out)
    (projector,) = site.projectors
    lens, corners = np.array(projector.position), np.array(projector.corners)
    for x, y, z in (sensor.position for sensor in site.sensors):
        shadow = lens[:2] + ((x, y) - lens[:2]) * lens[2] / (lens[2] - z)
        assert ((shadow < corners.min(axis=0)) | (shadow > corners.max(axis=0))).any()
    moved = changed(site.sensors[0], position=(6.5, 4.5, 5.3))
    text = planned(tmp_path, changed(site, sensors=(moved, *site.sensors[1:])))
    assert f"IN A PROJECTOR'S BEAM: {moved.name}\n" in text


def test_a_gyms_quote(tmp_path):
    out = tmp_path / "proposed.toml"
    options = ["--camera", "realsense-d455", "--field", "12x9", "--ceiling", 7, "--out", out]
    lights = ["--lumens", 6000, "--lux", 200]
    quote = tagfloor(
        "plan", *options, "--throw-ratio", 0.49, "--lens-offset", 50, *lights, "--json"
    )
    site = load_site(out)
    for projector in site.projectors:
        corners = np.array(projector.corners)
        width = np.linalg.norm(corners[1] - corners[0])
        assert projector.position[2] / width == pytest.approx(0.49, abs=0.005)
        assert projector.position[:2] == pytest.approx(corners[2:].mean(axis=0), abs=0.02)
    area = width**2 * 9 / 16
    assert len(site.projectors) * area < 12 * 9 / 0.7
    assert quote["light"]["contrast"] == pytest.approx(1 + 6000 / area / 200, abs=0.1)
    mounts = {sensor.name: sensor.position for sensor in site.sensors}
    for computer in quote["computers"]:
        for name in computer["cables"]:
            assert math.dist(mounts.pop(name), computer["position"]) < 3
    assert not mounts
    parts = {one["part"]: one["count"] for one in quote["parts"]}
    assert parts["RealSense D455 or D456"] == len(site.sensors)
    assert parts["node computer"] == len(quote["computers"]) - 1 <= 3
    poles = sum(count for part, count in parts.items() if part.startswith("drop pole"))
    assert poles == len(site.sensors) + len(site.projectors) + len(quote["computers"])
    assert tagfloor("plan", "--site", out, "--ceiling", 7, *lights, "--json") == quote
    out.write_text(out.read_text().replace("# node", "node"))
    assert tagfloor("plan", "--site", out, "--json")["computers"] == quote["computers"]
    assert quote["out_of_reach"] == []
    out.write_text(out.read_text().replace("node-3", "node-2"))
    assert "TOO FAR FROM THEIR COMPUTER" in tagfloor("plan", "--site", out)
    assert "TOO DIM" in tagfloor("plan", "--site", out, *lights)
    bright = ["--lumens", quote["light"]["least_lumens"], "--lux", 200]
    assert "TOO DIM" not in tagfloor("plan", "--site", out, *bright)


def test_a_check_warns_of_near_walls_flat_views_and_no_margin(tmp_path):
    text = planned(tmp_path, PAPER, "--room", "8x9")
    assert "TOO NEAR TO RUN: 0.5 m" in text
    assert "LITTLE TO SPARE" in text
    assert "TOO FLAT" not in text
    low = changed(PAPER.sensors[0], position=(0, 3, 2.5), rotation=(65, 0, -90))
    assert "TOO FLAT A VIEW" in planned(tmp_path, changed(PAPER, sensors=(low,)))


def test_the_papers_rig_has_a_blind_strip_and_a_small_lit_field(tmp_path):
    layout = planned(tmp_path, PAPER, "--json", "--picture", tmp_path / "map.png")
    assert layout["pictures"] == [{"middle": [3.5, 3.0], "size": [6.0, 3.3], "width_along": "x"}]
    seams = {tuple(seam["sensors"]): seam for seam in layout["seams"]}
    assert len(seams) == 4
    assert seams["south-west", "north-west"]["adult_overlap"] == pytest.approx(-1.08, abs=0.01)
    assert layout["coverage"]["child"]["blind"][0]["y"] == pytest.approx([2.79, 3.21], abs=0.02)
    assert layout["lit_field"] == pytest.approx([6, 3.3], abs=0.06)
    assert layout["player_limit"] == 9
    assert "BLIND STRIP between south-west and north-west: 1.08 m" in planned(tmp_path, PAPER)
    picture = cv2.imread(str(tmp_path / "map.png"))
    child, adult = ((half == (70, 80, 225)).all(axis=2).sum() for half in np.hsplit(picture, 2))
    assert adult > 2 * child > 20_000


def test_the_reference_rig_has_thin_seams(tmp_path):
    layout = planned(tmp_path, REFERENCE_SITE, "--json")
    assert sorted(seam["verdict"] for seam in layout["seams"]) == ["good", "good", "thin", "thin"]


def test_the_papers_projector_is_enough_for_its_own_picture_only():
    def projectors(field):
        options = ["--field", field, "--ceiling", 5.3, "--throw-ratio", 0.88, "--json"]
        return tagfloor("plan", *options)["projectors"]

    assert (projectors("6x3.3"), projectors("6x6"), projectors("7x6")) == (1, 2, 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--field", "7x6"], "--ceiling"),
        (["--field", "7", "--ceiling", 5], "as in 7x6"),
        (["--field", "7x6", "--ceiling", "nan"], "not a number"),
        (["--field", "30x20", "--ceiling", 2.5], "more than 64 sensors"),
        (["--field", "7x6", "--ceiling", 5, "--throw-ratio", 9], "more projectors"),
        (["--field", "7x6", "--ceiling", 5, "--room", "6x7"], "does not fit"),
        (["--field", "2x2", "--ceiling", 5, "--lumens", 4000], "--throw-ratio"),
        (["--field", "7x6", "--ceiling", 5, "--obstacle", "1,1,2,2,0.5"], "with a mask"),
        (["--field", "7x6", "--ceiling", 5, "--obstacle", "1,5 1,5 2,5 2,5 3"], "with a point"),
        (["--field", "3x3", "--ceiling", 5, "--obstacle", "-9,-9,9,9,2.2"], "no rig was found"),
        (["--field", "7x6", "--ceiling", 5, "--out", __file__], "left as it is"),
    ],
)
def test_a_plan_that_cannot_be_made_says_why(options, cause):
    assert cause in tagfloor("plan", *options, status=2)


def test_a_field_moves_into_the_light_and_into_view():
    field, box = PlayField(size=(4, 3)), np.array([(0, 3), (4, 3), (4, 0), (0, 0)], float)
    wide = (box - (2, 1.5)) * 2 + (2, 1.5)
    for picture, view in ((1.02 * box + (0.3, -0.2), wide), (wide, box + np.array([0.33, -0.17]))):
        fit = fit_field(field, [picture], [view])
        assert fit.size == (4, 3)
        assert fit.place(0.33 - 0.17j) == pytest.approx(0, abs=0.04)
    assert fit_field(field, [wide], [wide]).place(1 + 1j) == pytest.approx(1 + 1j)
