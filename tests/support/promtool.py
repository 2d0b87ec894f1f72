import shutil
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]


def promtool(*arguments, text=None):
    program = shutil.which("promtool") or shutil.which(PROJECT / "build/promtool")
    if not program:
        pytest.skip("there is no promtool; `make test` fetches it on Debian")
    done = subprocess.run([program, *arguments], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
