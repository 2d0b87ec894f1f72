"""`make test-vm`: what needs a kernel of its own. One box, in order."""

import json
import time

import cv2
import numpy as np
import pytest

from appliance.display.floor import palette
from appliance.display.sound.tones import RATE
from tests.boot.box import DISPLAY, ENGINE, GAMES, SITE, UNITS, XORG
from tests.boot.container import booted
from tests.boot.playground import render_recording, use_recording, write_site
from tests.boot.roots import BUILD, copy_clean_root
from tests.boot.vm import SCREEN, VirtualMachine
from tests.support.display.hearing import likeness

GADGET_SERIAL = "A00000000000099B"
OUTPUT = "/sys/class/drm/card0-Virtual-1"


@pytest.fixture(scope="module")
def box(scratch):
    root = scratch / "root"
    copy_clean_root(root, "linux-image-amd64", "zstd", "qemu-guest-agent")
    render_recording(root)
    with booted(root) as bench:
        # The kernels are compiled here, for any processor: emulated, that takes far too long.
        bench.override(ENGINE, "any-cpu", "Environment=NUMBA_CPU_NAME=generic")
        use_recording(bench)
        bench.install()
        write_site(bench)
        bench.wait(bench.status, lambda status: status["players"], seconds=400)
        bench.run("systemctl stop 'tagfloor*'; tagfloor logs erase --all --yes")
    box = VirtualMachine(root, scratch)
    box.power_on()
    try:
        box.wait_for_shell()
        yield box
    finally:
        box.cut_power()


def count_circles(picture):
    """Patches of the tagger's or a player's colour that are larger than a badge."""
    count = 0
    for colour in (palette.FLAME, *palette.PLAYERS):
        exact = 255 * np.array(colour[::-1])
        _, _, patches, _ = cv2.connectedComponentsWithStats(
            cv2.inRange(picture, exact - 5, exact + 5)
        )
        count += np.count_nonzero(patches[1:, cv2.CC_STAT_AREA] > 8000)
    return count


def wait_for_circles(box, name):
    box.wait_for_play()
    box.wait(lambda: count_circles(box.screendump(BUILD / f"{name}.png")), lambda count: count >= 2)


def in_cgroup_of(box, unit, script):
    """As root, so that only the unit's limits can refuse it."""
    cgroup = f"/sys/fs/cgroup{box.show(unit, 'ControlGroup')}"
    return box.attempt(f"echo $$ >{cgroup}/cgroup.procs && {script}")


def plug_in(box, port, vendor, product):
    box.run(
        f"mkdir /sys/kernel/config/usb_gadget/{port}; cd /sys/kernel/config/usb_gadget/{port}; "
        f"echo 0x{vendor} >idVendor; echo 0x{product} >idProduct; "
        f"mkdir strings/0x409; echo {GADGET_SERIAL} >strings/0x409/serialnumber; "
        "mkdir configs/c.1 functions/acm.0; ln -s functions/acm.0 configs/c.1; "
        f"echo dummy_udc.{port} >UDC"
    )


def test_power_on_leads_to_circles_on_the_floor(box):
    wait_for_circles(box, "floor")
    assert [box.show(unit, "NRestarts") for unit in UNITS] == ["0"] * 3
    assert box.run("ps --no-headers -o user:20 -C Xorg") == "tagfloor-display"
    assert "Authorization required" in box.attempt("DISPLAY=:0 setxkbmap -query").stderr


def test_keys_on_usb_reach_the_game(box):
    box.wait_for_play()
    display, mode = box.show(DISPLAY, "MainPID"), box.status()["mode"]
    box.press("b")
    box.wait(box.status, lambda status: status["pause_cause"] == "staff")
    box.screendump(BUILD / "paused.png")
    box.press("esc")
    box.wait(box.status, lambda status: status["pause_cause"] is None)
    box.press("pgdn")
    box.wait(box.status, lambda status: status["mode"] != mode)
    box.run(f"tagfloor game mode {mode}")
    assert box.show(DISPLAY, "MainPID") == display


def test_a_tag_sounds_through_the_card_and_again_after_the_card_is_replugged(box):
    def wait_for_tag():
        start = len(box.sound())
        # The emulator's sound has gaps, so it is a poorer likeness than a real card's would be.
        box.wait(
            lambda: likeness(box.sound()[start:][-30 * RATE :], "tag"), lambda best: best > 0.7
        )

    wait_for_tag()
    display, card = box.show(DISPLAY, "MainPID"), box.run("realpath /sys/class/sound/card0/device")
    box.run(f"echo 1 >{card}/remove")
    box.wait_for_fault("no-sound")
    box.run("echo 1 >/sys/bus/pci/rescan")
    box.wait_for_play()
    wait_for_tag()
    assert box.show(DISPLAY, "MainPID") == display


def test_circles_come_back_after_x_is_killed(box):
    engine = box.show(ENGINE, "MainPID")
    box.kill(XORG, "SIGKILL")
    wait_for_circles(box, "after-x-killed")
    assert box.show(ENGINE, "MainPID") == engine


def test_a_keyboard_reaches_a_console_and_comes_back(box):
    for number in (2, 7):
        box.press("ctrl", "alt", f"f{number}")
        box.wait(lambda: box.run("cat /sys/class/tty/tty0/active"), f"tty{number}".__eq__, 60)
    wait_for_circles(box, "after-console")


def test_a_projector_that_appears_late_is_used(box):
    hotplug = "udevadm trigger --settle --action=change /sys/class/drm/card0"
    x_server = box.show(XORG, "MainPID")
    box.run(hotplug)
    assert box.show(XORG, "MainPID") == x_server  # nothing new, so play is left alone

    box.run(f"echo off >{OUTPUT}/status; systemctl restart {XORG}")
    box.wait_for_fault("no-projector")
    assert box.run(f"cat {OUTPUT}/enabled") == "disabled"
    x_server = box.show(XORG, "MainPID")
    box.run(f"echo detect >{OUTPUT}/status; {hotplug}")
    box.wait_for_successor(XORG, x_server)
    wait_for_circles(box, "late-projector")
    assert tuple(box.status()["display"]["size"]) == SCREEN


def test_devices_plugged_in_after_boot_are_reached_and_no_others(box):
    box.run(f"printf '\\n[gyroscopes]\\nenabled = true\\n' >>{SITE}")
    box.drop_override(ENGINE, "recording")
    box.run(f"systemctl restart {ENGINE}")
    box.wait_for_fault("sensor-absent", "found no Kinect")
    box.wait_for_fault("gyro-unplugged")

    box.run("modprobe dummy_hcd num=2; modprobe libcomposite")
    plug_in(box, 0, "2476", "1020")
    # A gadget answers no command. The engine says these only once it has opened the device.
    box.wait_for_fault("gyro-no-answer")
    plug_in(box, 1, "045e", "02ae")
    box.wait_for_fault("sensor-absent", f"found {GADGET_SERIAL}")

    assert "ID_MM_DEVICE_IGNORE=1" in box.run("udevadm info /dev/ttyACM0")
    assert "gspca_kinect" not in box.run("lsmod")
    kinect = box.run("dirname $(grep -l 02ae /sys/bus/usb/devices/*/idProduct)")
    assert box.run(f"cat {kinect}/power/control") == "on"
    node = box.run(f"udevadm info --root --query=name {kinect}")
    assert box.run(f"stat -c '%a %G' {node}") == "660 tagfloor"

    assert in_cgroup_of(box, ENGINE, f"true <{node}").returncode == 0
    refused = [(ENGINE, "/dev/dri/card0"), (DISPLAY, node), *((one, "/dev/vda") for one in UNITS)]
    for unit, device in refused:
        assert "not permitted" in in_cgroup_of(box, unit, f"true <{device}").stderr


def test_memory_caps_are_enforced(box):
    write_site(box)
    use_recording(box)
    for unit in UNITS:
        box.wait_until_active(unit)
        in_cgroup_of(box, unit, "dd if=/dev/zero of=/dev/null bs=3G count=1")
        assert f"oom_memcg=/system.slice/{unit}" in box.run("dmesg")
    wait_for_circles(box, "after-memory")


def logged(box):
    """Each line of the logs, with its file's name."""
    return set(box.run(f"grep -r --include='*.csv' '' {GAMES}").splitlines())


def test_ten_power_cuts_lose_nothing_older_than_a_second(box):
    kept = f"sha256sum {SITE} /var/cache/tagfloor/*/*"
    sums = box.run(f"sync; {kept}")
    # Each cut in play is followed by one while the box boots and repairs its disk.
    for seconds_into_boot in (10, 15, 20, 30, 40):
        box.wait(box.status, lambda status: status["players"] >= 2)
        lines = logged(box)
        time.sleep(1)
        box.cut_power()
        box.power_on()
        time.sleep(seconds_into_boot)
        box.cut_power()
        box.power_on()
        box.wait_for_shell()
        assert lines <= logged(box)
        assert box.run(kept) == sums

    wait_for_circles(box, "after-power-cuts")
    assert len(json.loads(box.run("tagfloor logs list --json"))) > 5
    box.run("tagfloor logs export /tmp/all")
    assert len(box.run("journalctl --list-boots --quiet").splitlines()) > 2
