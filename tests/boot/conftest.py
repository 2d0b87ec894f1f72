import tempfile
from pathlib import Path

import pytest

from tests.boot.roots import BUILD

pytest.register_assert_rewrite("tests.boot.box")


@pytest.fixture(scope="module")
def scratch():
    """Not pytest's own folder, which would keep gigabytes for three runs."""
    BUILD.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        yield Path(folder)
