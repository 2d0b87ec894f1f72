import importlib.util
import os
import runpy
import shutil
from pathlib import Path

import numba
import pytest

from native import compiling
from native.compiling import NotCompiled, cached_only


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives a small kernel as a new process would find it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    source = tmp_path / "doubling.py"
    source.write_text("from native.compiling import kernel\n@kernel\ndef twice(x): return 2 * x\n")

    def load():
        spec = importlib.util.spec_from_file_location("doubling", source)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(importlib.sys.modules, "doubling", module)
        spec.loader.exec_module(module)
        return module.twice

    return load


def zero_the_middle(data):
    third = len(data) // 3
    return data[:third] + bytes(third) + data[2 * third :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-40], zero_the_middle])
def test_a_damaged_cache_is_noticed_and_heals(load, tmp_path, suffix, damage):
    assert load()(2) == 4
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    twice = load()
    with pytest.raises(NotCompiled), cached_only():
        twice(3)
    assert twice(3) == 6
    with cached_only():
        assert load()(4) == 8


def test_a_kernel_runs_when_the_disk_has_no_room_for_it(load, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    twice = load()
    monkeypatch.setattr(os, "replace", full)
    assert twice(2) == 4


def test_an_edit_in_any_subfolder_gives_the_kernels_a_new_name(tmp_path):
    copy = shutil.copytree(Path(compiling.__file__).parent, tmp_path / "native")
    before = runpy.run_path(copy / "compiling.py")["_SOURCES"]
    with (copy / "tracking/kalman.py").open("a") as step:
        step.write("_AGILITY = 1.0\n")
    assert runpy.run_path(copy / "compiling.py")["_SOURCES"] != before
