"""`make test-boot`: the package `tagfloor-node` in a root of its own, with this tree as its box."""

import shutil

import pytest

from appliance.site.schema import PlayField, Sensor, Site
from tests.boot.box import NODE
from tests.boot.container import booted
from tests.boot.roots import copy_clean_root
from tests.support.doubles.nodes import Computers
from tests.support.doubles.processes import status_when
from tests.support.doubles.realsense import SDK, RealSenses, floors

_SENSORS = tuple(
    Sensor(name=model, model=model, node="north", serial=serial, position=(x, 2, 5.3))
    for x, model, serial in ((1, "realsense-d455", "111"), (3, "kinect-v1", "A00000000000012B"))
)


@pytest.fixture(scope="module")
def node(scratch):
    copy_clean_root(scratch / "root")
    shutil.copytree(SDK, scratch / "root/srv/sdk")
    with booted(scratch / "root") as node:
        assert "nodes.md" in node.install("--node")
        yield node


def test_it_has_no_x_and_no_analysis_but_has_its_licences(node):
    held = node.run("dpkg-query --show; ls /usr/lib/tagfloor/lib/*/site-packages")
    assert not [one for one in ("xserver", "libgl1", "pandas", "numba", "pyglet") if one in held]
    told = node.run("cat /usr/share/doc/tagfloor-node/copyright")
    assert "Eclipse Public License" in told and "pandas" not in told


def test_the_boxs_commands_say_where_to_run_them(node):
    for command in ("demo", "plan --field 7x6 --ceiling 5", "doctor", "run"):
        said = node.attempt(f"tagfloor {command}").stderr
        assert "on the box" in said and "Traceback" not in said, said


def test_it_runs_both_drivers_and_sends_frames(node, scratch):
    RealSenses(scratch / "root/srv/realsense").plug("111", floors(5300))
    node.override(NODE, "sdk", "Environment=PYTHONPATH=/srv/sdk REALSENSE_DOUBLE=/srv/realsense")
    (scratch / "box").mkdir()
    site = Site(field=PlayField(size=(4, 4)), sensors=_SENSORS)
    with Computers(scratch / "box", site, inside=lambda _: node.in_its_network) as box:
        shutil.copy(box.folder / "north.ticket", scratch / "root/root")
        node.run("tagfloor node join /root/north.ticket")
        for name in ("engine", "relay"):
            box.start(name)
        status = box.until(300, **{"kinect-v1": "absent"})
        assert "found no Kinect" in str(status["faults"])
        status_when(box.socket, lambda now: now["sensors"]["realsense-d455"]["used"] > 30)
