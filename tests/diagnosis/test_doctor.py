import json
import pwd
import subprocess
import sys
import zipfile
from importlib.metadata import version

import pytest
from click.testing import CliRunner

from appliance.cli import main
from appliance.devices import usb_tree
from appliance.devices.driver import CameraId
from appliance.devices.usb_tree import camera_parts, wiring_faults
from appliance.diagnosis.bundle import write_bundle
from appliance.display import connectors
from appliance.storage.site.site_file import site_text
from tests.support import real
from tests.support.doubles.processes import codes
from tests.support.doubles.usb import SERIALS, SITE


@pytest.fixture
def plug(tmp_path, monkeypatch):
    """Adds a device to a made-up /sys and /dev."""
    monkeypatch.setattr(usb_tree, "DEVICES", tmp_path / "sys")
    monkeypatch.setattr(usb_tree, "NODES", tmp_path / "dev")

    def plug(port, product, serial="", speed=480, configuration=1, vendor="045e"):
        (folder := tmp_path / "sys" / port).mkdir(parents=True)
        bus, number = int(port[0]), len(list(folder.parent.iterdir()))
        facts = {"idVendor": vendor, "idProduct": product, "serial": serial, "speed": speed}
        for name, value in {
            **facts,
            "busnum": bus,
            "devnum": number,
            "bConfigurationValue": configuration,
        }.items():
            (folder / name).write_text(f"{value}\n")
        (node := tmp_path / f"dev/{bus:03}/{number:03}").parent.mkdir(parents=True, exist_ok=True)
        node.touch()
        return folder

    return plug


def doctor(tmp_path, *options):
    places = {"--site": "site.toml", "--logs": "games", "--socket": "engine.sock"}
    paths = [f"{option}={tmp_path / name}" for option, name in places.items()]
    result = CliRunner().invoke(main, ["doctor", *paths, *options], catch_exceptions=False)
    assert result.exit_code == 2  # there is no engine
    return result.stdout


def test_sound_wiring_has_no_fault(plug):
    plug("1-1.1", "02b0")
    plug("1-1.3", "02ae")
    plug("1-2", "02c2")
    plug("1-2.2", "02bf")
    plug("1-3", "0745")
    assert len(camera_parts()) == 4
    assert wiring_faults(camera_parts()) == []


def test_bad_wiring_is_named(plug, tmp_path):
    plug("1-1.3", "02ae", speed=12)
    plug("1-2.3", "02ae", configuration="")
    (interface := plug("1-3.3", "02ae") / "1-3.3:1.0").mkdir()
    (tmp_path / "kinect").mkdir()
    (interface / "driver").symlink_to(tmp_path / "kinect")
    plug("2-1.1", "02b0")
    assert {fault.code: fault.detail for fault in wiring_faults(camera_parts())} == {
        "usb-no-power": "a motor at port 2-1.1",
        "usb-crowded": "the kernel could not configure port 1-2.3",
        "usb-slow": "12 Mbit/s at port 1-1.3",
        "usb-claimed": "port 1-3.3",
    }


@pytest.mark.parametrize(
    ("driver", "ports", "details"),
    [
        ("xhci_hcd", ["1-1.3", "1-2.3", "1-3.3", "1-4.3"], []),
        ("xhci_hcd", ["1-1.1.3", "1-1.2.3"], ["2 Kinects behind the hub at port 1-1"]),
        ("ehci-pci", ["1-1.1.3", "1-1.2.3"], []),
        ("ehci-pci", ["1-1.3", "1-2.3", "1-3.3"], ["3 Kinects on bus 1"]),
    ],
)
def test_bandwidth_is_judged_by_the_kind_of_controller(plug, tmp_path, driver, ports, details):
    for port in ports:
        plug(port, "02ae")
    (root := tmp_path / "pci/usb1").mkdir(parents=True)
    (tmp_path / "pci/driver").symlink_to(tmp_path / driver)
    (tmp_path / "sys/usb1").symlink_to(root)
    assert [fault.detail for fault in wiring_faults(camera_parts())] == details


def test_without_an_engine_the_box_is_checked_and_the_tick_is_tried(plug, tmp_path, monkeypatch):
    (tmp_path / "site.toml").write_text(site_text(SITE))
    plug("1-1.3", "02ae", SERIALS[0])
    plug("2-1.2", "02bf", "0" * 16)
    plug("2-1.1", "02be", SERIALS[1])
    (output := tmp_path / "drm/card0-HDMI-A-1").mkdir(parents=True)
    (output / "status").write_text("disconnected\n")
    monkeypatch.setattr(connectors, "DRM", output.parent)
    monkeypatch.setattr("appliance.diagnosis.doctor.engine_user", lambda: pwd.getpwnam("nobody"))
    monkeypatch.setattr("appliance.diagnosis.trial._SECONDS", 0.5)
    checks = json.loads(doctor(tmp_path, "--json"))["checks"]
    assert [fault["sensor"] for fault in checks["usb"]["faults"]] == ["north-west", "north-east"]
    assert len(checks["permissions"]["faults"]) == 4
    assert codes(checks["display"]) == {"no-projector"}
    assert codes(checks["engine"]) == {"engine-down"}
    assert checks["libraries"]["verdict"] == checks["site file"]["verdict"] == "fine"
    assert [fault["code"] for fault in checks["calibration"]["faults"]] == ["not-calibrated"]
    assert "simulated" in checks["tick"]["text"]
    assert not (tmp_path / "games").exists()


def test_a_sensor_without_a_serial_is_named_beside_the_serials_on_usb(plug, tmp_path, monkeypatch):
    (tmp_path / "site.toml").write_text(site_text(SITE).replace(f'serial = "{SERIALS[1]}"', ""))
    plug("1-1.3", "02ae", SERIALS[1])
    monkeypatch.setattr("appliance.diagnosis.trial.trial", lambda _: {"median_ms": 1, "p99_ms": 1})
    (fault,) = json.loads(doctor(tmp_path, "--json"))["checks"]["site file"]["faults"]
    assert fault["detail"].endswith(f"no serial for south-east. On USB now: {SERIALS[1]}")


def test_realsenses_are_listed_by_the_sdks_serial_and_their_links_are_judged(
    plug, tmp_path, monkeypatch
):
    sensors = [
        one.model_copy(update={"model": "realsense-d455", "serial": serial})
        for one, serial in zip(SITE.sensors, ("111", "222", "333"), strict=False)
    ]
    (tmp_path / "site.toml").write_text(site_text(SITE.model_copy(update={"sensors": (*sensors,)})))
    interface = plug("2-1", "0b5c", "chip", 5000, vendor="8086") / "2-1:1.0"
    (interface / "video4linux/video900").mkdir(parents=True)
    (tmp_path / "uvcvideo").mkdir()
    (interface / "driver").symlink_to(tmp_path / "uvcvideo")
    plug("1-2", "0b07", "chip", vendor="8086")
    listed = [CameraId("realsense-d455", "111"), CameraId("realsense-d435", "222")]
    monkeypatch.setattr("appliance.devices.realsense.attached", lambda: listed)
    monkeypatch.setattr("appliance.diagnosis.trial.trial", lambda _: {"median_ms": 1, "p99_ms": 1})
    checks = json.loads(doctor(tmp_path, "--json"))["checks"]
    assert checks["usb"]["text"] == "2 cameras\nrealsense-d455 111\nrealsense-d435 222"
    assert [(one["code"], one["sensor"]) for one in checks["usb"]["faults"]] == [
        ("usb-slow", None),
        ("usb-no-driver", None),
        ("sensor-wrong-model", "south-east"),
        ("sensor-absent", "north-west"),
    ]
    assert "/dev/video900" in [one["detail"] for one in checks["permissions"]["faults"]]
    assert "Kinect" not in json.dumps(checks)


def test_a_slow_box_and_a_wrong_site_fit_80_columns_and_leak_nothing(tmp_path, monkeypatch):
    (tmp_path / "site.toml").write_text(f'password = "sesame"\n{site_text(SITE)}')
    work = {"median_ms": 40.0, "p99_ms": 60.0}
    monkeypatch.setattr("appliance.diagnosis.trial.trial", lambda _: work)
    text = doctor(tmp_path, "--bundle", tmp_path / "help.zip")
    assert "FAIL site file" in text
    assert "WARN tick" in text
    assert max(map(len, text.splitlines())) <= 80
    with zipfile.ZipFile(tmp_path / "help.zip") as archive:
        assert b"password = ...: unknown key" in archive.read("doctor.json")
        assert not any(b"sesame" in archive.read(name) for name in archive.namelist())


def test_status_imports_nothing_heavy(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "appliance.cli", "status"]
    done = subprocess.run([*command, "--socket", tmp_path / "none"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.partition(":")[0]) == (2, "DOWN")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "numba", "cv2", "pydantic", "scipy", "rich", "systemd"}


def test_a_box_whose_engine_is_dead_still_gives_its_name_and_version(tmp_path, monkeypatch):
    (site := tmp_path / "site.toml").write_text('name = "North hall"\n[field]\nsize = "wrong"')
    monkeypatch.setattr("appliance.cli.health.INSTALLED_SITE", site)
    status = json.loads(real.tagfloor("status", "--json", "--socket", tmp_path / "none").stdout)
    assert (status["name"], status["version"]) == ("North hall", version("tagfloor"))
    write_bundle(tmp_path / "support.zip", {}, status, None)
    with zipfile.ZipFile(tmp_path / "support.zip") as bundle:
        assert json.loads(bundle.read("status.json"))["name"] == "North hall"
