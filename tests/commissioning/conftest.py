import shutil

import pytest

from tests.support.halls import SimulatedHall

SEED = 9  # one of its sensors hangs the other way round, and its picture is mirrored


@pytest.fixture(scope="session")
def commissioned(tmp_path_factory):
    hall = SimulatedHall(tmp_path_factory.mktemp("hall"), SEED)
    return hall, hall.commission()


@pytest.fixture
def hall(commissioned, tmp_path):
    """A copy of the commissioned hall, to do with as one likes."""
    shutil.copytree(commissioned[0].site_file.parent, tmp_path / "hall")
    return SimulatedHall(tmp_path / "hall", SEED)
