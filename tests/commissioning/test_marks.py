import numpy as np
import pytest

from appliance.commissioning.acceptance import acceptance
from appliance.model.errors import UserError
from appliance.site.calibration import calibrated
from appliance.site.schema import Projector
from tests.support.installer import changed
from tests.support.overlaps import by_marks_alone, disagreement

OUTPUTS = {"DP-1": (1920, 0, 1920, 1080), "HDMI-1": (0, 0, 1920, 1080)}


def test_marks_in_the_overlap_bring_neighbours_within_2_cm():
    def errors(**options):
        return np.array([disagreement(*by_marks_alone(seed, **options)[:2]) for seed in range(5)])

    assert errors().max() < 0.02 < errors(is_matched=False).max()


def test_a_careful_installer_is_done_sooner_and_a_careless_one_is_not_accepted():
    def is_refused(site):
        return any("Overlapping" in one for one in acceptance(site, [])["failures"])

    (careful, _, few), (careless, _, many) = (by_marks_alone(1, sway) for sway in (0.005, 0.04))
    assert (few, many) == (48, 120)
    assert is_refused(careless) and not is_refused(careful)


def test_calibration_binds_the_connectors_and_the_site_file_can_move_them():
    site = by_marks_alone(1, 0.005, outputs=OUTPUTS)[0]
    assert [one.connector for one in site.projectors] == ["HDMI-1", "DP-1"]
    named = [changed(one, connector=f"DP-{n}") for n, one in enumerate(site.planned.projectors, 2)]
    moved = calibrated(changed(site.planned, projectors=tuple(named)), site.calibration)
    assert [one.connector for one in moved.projectors] == ["DP-2", "DP-3"]
    assert [one.corners for one in moved.projectors] == [one.corners for one in site.projectors]
    assert "projector" not in moved.steps_left()


def test_a_monitor_is_not_taken_for_a_projector():
    with pytest.raises(UserError, match="screens on DP-1 and HDMI-1 and eDP-1"):
        by_marks_alone(1, outputs=OUTPUTS | {"eDP-1": (3840, 0, 1366, 768)})


def test_a_lone_projectors_cable_can_move_though_the_site_file_had_no_table():
    site = by_marks_alone(1, 0.005, outputs=OUTPUTS)[0]
    measured = changed(site.projectors[0], viewport=None)
    lone = changed(site.calibration, picture=changed(site.picture, projectors=(measured,)))
    table = Projector(corners=((0, 6), (7, 6), (7, 0), (0, 0)), connector="DP-3")
    moved = calibrated(changed(site.planned, projectors=(table,)), lone)
    assert moved.projectors == (changed(measured, connector="DP-3"),)
    assert moved.picture
