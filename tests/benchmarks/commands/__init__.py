"""Every command as a whole process, on a small input and on ten times the usual size."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.commands import helping, installing, playing, researching, teaching

COLUMNS = "Command and inputs", "Small", "Large"


def rows():
    for job in (helping, playing, teaching, installing, researching):
        with TemporaryDirectory() as folder:
            yield from job.rows(Path(folder))
