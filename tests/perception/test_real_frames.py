import shutil

import pytest

from tests.support import real

pytestmark = real.needs_data


@pytest.mark.parametrize("with_background", [True, False])
def test_every_head_in_the_stills_and_no_other(with_background):
    heads, found, false = real.groups(with_background)
    assert (found, false) == (heads, 0)
    assert heads > 10


def test_the_walker_is_one_track_from_its_fifth_frame(tmp_path):
    ids, errors = real.walker(tmp_path / "tracks.csv")
    assert len(ids) == 1
    assert sum(error is None or error >= 0.1 for error in errors[4:]) <= 1


def test_five_people_among_desks_are_found_and_no_furniture(tmp_path):
    heads, found, tracks = real.classroom(tmp_path / "tracks.csv")
    assert found >= 0.9 * heads > 0
    assert 5 <= tracks <= 8


def test_furniture_does_not_hold_up_the_background(tmp_path):
    folder = shutil.copytree(real.DATA / "classroom", tmp_path / "classroom")
    result = real.tagfloor("calibrate", "background", "--from", folder)
    assert result.exit_code == 0, result.output
