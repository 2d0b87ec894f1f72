"""The stored samples, to be spoilt, and what a site must be good for once it is accepted."""

import shutil
import warnings
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from appliance.display.gl.projection import projections
from appliance.model.errors import UserError
from appliance.model.frames import Frame
from appliance.perception.tracker import Tracker
from appliance.site.camera import Camera
from appliance.storage.images.png import read_depth
from tests.support.stored import STORED

FRAMES = sorted((STORED / "recording-1/overhead").iterdir())


@contextmanager
def spoiling(sample=None):
    """A folder to spoil. What follows must do without a NaN, or be refused by a file's name."""
    with TemporaryDirectory() as name, warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        if sample:
            shutil.copytree(STORED / sample, name, dirs_exist_ok=True)
        try:
            yield Path(name)
        except UserError as error:
            assert name in str(error)


@contextmanager
def no_refusal():
    try:
        yield
    except UserError as error:
        raise AssertionError(error) from error


def play_on(site):
    pictures = list(map(read_depth, FRAMES[:4]))
    cameras = [Camera.of(sensor, pictures[0].shape) for sensor in site.sensors]
    tracker = Tracker(cameras, [None] * len(cameras), site)
    for step, picture in enumerate(pictures):
        for sensor in range(len(cameras)):
            tracker.update(Frame(sensor, step / 15, picture))
    assert np.isfinite(tracker.tracks(0.2)).all()
    for projection in projections(site, (3840, 1080)):
        assert np.isfinite(np.linalg.inv(projection.homography)).all()


def sparse(path, size, start=b""):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
    return path
