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
