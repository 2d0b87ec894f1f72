"""What a command costs as a whole process."""

import os
import subprocess
from tempfile import NamedTemporaryFile

from tests.support.doubles.processes import TAGFLOOR


def cost(*arguments, environment=None, status=0):
    """Seconds, and the peak memory of its largest process."""
    environment = {**(environment or os.environ), "NUMBA_DEBUG_CACHE": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    with NamedTemporaryFile("r") as figures:
        # A child of this process would inherit its peak.
        timed = ["/usr/bin/time", "--quiet", "--format", "%e %M", "--output", figures.name]
        command = [*timed, TAGFLOOR, *map(str, arguments)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        seconds, kilobytes = figures.read().split()
    assert status in (None, done.returncode), done.stderr
    compiled = "; COMPILED" if "[cache] data saved" in done.stdout else ""
    return f"{seconds} s, {int(kilobytes) / 1000:.0f} MB{compiled}"


def second_cost(*arguments, **options):
    """The first run may compile kernels, and the second must not."""
    cost(*arguments, **options)
    return cost(*arguments, **options)
