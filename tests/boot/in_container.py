"""`make test-boot`: one box's life in order, from installing the package to purging it."""

import json
import shutil

import pytest

from appliance.diagnosis.status_text import fault_labels
from tests.boot.box import DISPLAY, ENGINE, GAMES, NODE, PANEL, RELAY, SITE, UNITS, VENUE, XORG
from tests.boot.container import OFFLINE, booted
from tests.boot.playground import RECORDING, render_recording, use_recording, write_site
from tests.boot.roots import PROJECT, copy_clean_root
from tests.support.doubles.processes import codes
from tests.support.doubles.realsense import SDK, RealSenses, floors

CALIBRATION = "/var/lib/tagfloor/calibration.json"
AUTHORITY = "/run/tagfloor-xorg/authority"
START_TIMEOUT_SECONDS = 10
ALL_UNITS = [*UNITS, VENUE, PANEL, RELAY]
PYTHON = "/usr/lib/tagfloor/bin/python"
WITH_SDK_DOUBLE = "Environment=PYTHONPATH=/srv/sdk REALSENSE_DOUBLE=/srv/realsense"
PASSWORD = "open-sesame"
VENUE_TABLES = """
[[pjlink]]
address = "127.0.0.1"
[tuio]
address = "127.0.0.1"
[metrics]
"""


@pytest.fixture(scope="module")
def box(scratch):
    root = scratch / "root"
    copy_clean_root(root, "xvfb", "curl", "openssl", "passwd")
    render_recording(root)
    shutil.copy(PROJECT / "tests/support/doubles/projector.py", root / "srv")
    shutil.copytree(SDK, root / "srv/sdk")
    with booted(root) as box:
        box.use_xvfb()
        box.install()
        box.run("useradd --create-home --groups tagfloor,systemd-journal technician")
        box.run("useradd --create-home visitor")
        yield box


@pytest.fixture(scope="module")
def usb(box, scratch):
    return RealSenses(scratch / "root/srv/realsense")


def realsense_site(**sensors):
    table = '[[sensors]]\nname = "{}"\nmodel = "realsense-d455"\nposition = [2, 2, 5.3]\n{}\n'
    return "[field]\nsize = [4, 4]\n" + "".join(table.format(*one) for one in sensors.items())


def inside(box, unit, script):
    """Runs it with the files, the user and the groups of the unit's process."""
    pid = box.show(unit, "MainPID")
    uid, gid, groups = (
        box.run(f"ps --no-headers -o {column}:80 {pid}") for column in ("uid", "gid", "supgid")
    )
    groups = "--clear-groups" if groups == "-" else f"--groups={groups}"
    identity = f"setpriv --reuid={uid} --regid={gid} {groups}"
    return box.attempt(f"nsenter --target={pid} --mount {identity} {script}")


def network_sockets(box, unit):
    held = box.run(f"ls -l /proc/{box.show(unit, 'MainPID')}/fd")
    inodes = box.run("cat /proc/net/tcp* /proc/net/udp* | awk '{print $10}'").split()
    return [inode for inode in inodes if f"socket:[{inode}]" in held]


def assert_is_hardened(box, unit):
    most = 20 if unit in (RELAY, NODE, PANEL) else 15  # tenths of exposure; they have a network
    print(box.run(f"systemd-analyze security --threshold={most} {unit}").splitlines()[-1])
    process = box.run(f"cat /proc/{box.show(unit, 'MainPID')}/status")
    assert "Uid:\t0\t" not in process
    assert f"CapBnd:\t{'0' * 16}" in process
    assert "Seccomp:\t2" in process


def wait_for_frames(box, name):
    def used(status):
        return status.get("sensors", {}).get(name, {}).get("used", 0)

    before = used(box.status())
    box.wait(box.status, lambda status: used(status) > before + 10)


def test_with_no_site_file_the_services_come_up_and_say_so(box):
    box.wait_until_active(*ALL_UNITS)
    assert box.wait_for_fault("site-missing")["verdict"] == "down"
    for unit in (ENGINE, DISPLAY):
        box.wait(lambda unit=unit: box.journal("TAGFLOOR_CODE=site-missing", f"-u {unit}"))
    assert [box.show(unit, "NRestarts") for unit in ALL_UNITS] == ["0"] * len(ALL_UNITS)
    assert box.run("systemctl is-enabled tagfloor.target") == "enabled"


def test_with_a_wrong_site_file_they_stay_up(box):
    box.write(SITE, "[field]\nsize = 'wide'\n")
    box.run("systemctl restart tagfloor.target")
    box.wait_until_active(*ALL_UNITS)
    assert box.wait_for_fault("site-wrong", "size")["verdict"] == "down"


def test_units_are_valid_and_hardened(box):
    done = box.attempt(
        f"systemd-analyze verify --recursive-errors=no tagfloor.target {NODE} {' '.join(ALL_UNITS)}"
    )
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    for unit in ALL_UNITS:
        assert_is_hardened(box, unit)


def test_package_holds_nothing_of_the_build_machine(box):
    search = f"grep -rlF -e {PROJECT} -e /pip-wheel- /usr/lib/tagfloor /usr/bin/tagfloor"
    assert box.attempt(search).returncode == 1
    assert not box.run("find /usr/lib/tagfloor -name pip.conf -o -name direct_url.json")


def test_package_carries_the_licences_of_what_it_bundles(box):
    told = box.run("cat /usr/share/doc/tagfloor/copyright")
    assert all(one in told for one in ("SIL OPEN FONT LICENSE", "pyrealsense2", "numba", "pandas"))


def test_a_cold_compile_outlasts_the_start_timeout(box):
    box.run(f"systemctl stop {ENGINE}; rm -r /var/cache/tagfloor {SITE}")
    with_serials = r"""sed -E 's/^name = (.*)/&\nserial = \1/'"""
    box.run(f"{with_serials} /usr/share/tagfloor/site.example.toml >{SITE}", "technician")
    box.override(ENGINE, "hurry", f"TimeoutStartSec={START_TIMEOUT_SECONDS}")
    box.run(f"systemctl start --no-block {ENGINE}")
    # However quick the host, the compiler is held up for longer than the timeout.
    cgroup = f"--cgroup {box.show(ENGINE, 'ControlGroup')}"
    compiler = box.wait(lambda: box.attempt(f"pgrep {cgroup} -f '[s]pawn_main'").stdout.strip())
    box.run(f"kill -STOP {compiler}; sleep {START_TIMEOUT_SECONDS + 1}; kill -CONT {compiler}")
    box.wait(lambda: box.show(ENGINE, "ActiveState"), "activating".__ne__, seconds=400)
    assert (box.show(ENGINE, "ActiveState"), box.show(ENGINE, "NRestarts")) == ("active", "0")
    box.drop_override(ENGINE, "hurry")


def test_real_libfreenect_starts_inside_the_hardened_unit(box):
    box.wait_for_fault("sensor-absent", "found no Kinect")  # said only after a search of USB
    (entry, *_) = box.wait(
        lambda: box.journal("TAGFLOOR_CODE=sensor-absent", "TAGFLOOR_SENSOR=south-west")
    )
    assert entry["_SYSTEMD_UNIT"] == ENGINE

    # The same check fails in a unit that is too tight for libusb.
    box.override(ENGINE, "tight", "RestrictAddressFamilies=", "RestrictAddressFamilies=AF_UNIX")
    box.run(f"systemctl restart {ENGINE}")
    assert "sensor-absent" not in codes(box.wait_for_fault("sensor-open-failed"))
    box.drop_override(ENGINE, "tight")


def test_the_realsense_sdk_streams_inside_the_hardened_unit(box, usb):
    box.write(SITE, realsense_site(live='serial = "111"', played='serial = "222"'))
    box.run(f"systemctl restart {ENGINE}")
    box.wait_for_fault("sensor-absent", "found no RealSense")  # the SDK as it is, on no camera
    usb.plug("222", floors(5300, 60))
    usb.play_back("222")
    box.override(ENGINE, "sdk", WITH_SDK_DOUBLE)
    box.run(f"systemctl restart {ENGINE}")
    wait_for_frames(box, "played")
    box.wait_for_fault("sensor-absent", "found 222")
    usb.set("222", fault="unplugged")
    usb.plug("111", floors(5300))
    for fault, code in (("stalled", "sensor-no-frames"), ("unplugged", "sensor-absent")):
        wait_for_frames(box, "live")
        usb.set("111", fault=fault)
        box.wait(lambda code=code: f"{code} (live)" in fault_labels(box.status()))
        usb.set("111", fault=None)
    wait_for_frames(box, "live")
    assert box.show(ENGINE, "NRestarts") == "0"
    box.drop_override(ENGINE, "sdk")


def test_a_nodes_frames_pass_through_both_hardened_units(box, usb):
    assert not network_sockets(box, RELAY)
    assert box.show(NODE, "ActiveState") == "inactive"
    enrol = "tagfloor node enrol north --address 127.0.0.1"
    assert "Use sudo" in box.attempt(enrol, "technician").stderr
    box.run(f"cd /root; {enrol}")
    assert "it is a box" in box.attempt("tagfloor node join /root/north.ticket").stderr
    # One container has to be both computers, so this ticket lies where it stops no service.
    ticket = "--ticket /var/lib/tagfloor-node/beside.json"
    box.run(f"tagfloor node join /root/north.ticket {ticket}")
    box.override(NODE, "sdk", WITH_SDK_DOUBLE)
    command = f"ExecStart=/usr/bin/tagfloor node --service {ticket}"
    box.override(NODE, "beside", "ExecStart=", command, "[Unit]", "ConditionPathExists=")
    box.write(SITE, realsense_site(far='node = "north"'))
    box.run(f"systemctl restart {ENGINE}")
    box.wait_for_fault("node-down")
    box.run(f"systemctl start {NODE}")
    wait_for_frames(box, "far")
    assert_is_hardened(box, NODE)
    assert box.show(ENGINE, "PrivateNetwork") == "yes"
    box.run("tagfloor record from-node --seconds 1; ls from-node/far/*.png", "technician")
    assert "Permission denied" in inside(box, RELAY, f"ls {GAMES}").stderr
    assert inside(box, RELAY, "find /run/tagfloor -type s").stdout.split() == [
        "/run/tagfloor/relay/relay.sock"
    ]
    for path in ("relay/nodes.json", "node/beside.json"):
        assert "denied" in box.attempt(f"cat /var/lib/tagfloor-{path}", "technician").stderr
    assert "denied" in box.attempt("ls /run/tagfloor/relay", "visitor").stderr

    engine = box.show(ENGINE, "MainPID")
    for unit, signal in ((RELAY, "SIGKILL"), (RELAY, "SIGSTOP"), (NODE, "SIGKILL")):
        box.kill(unit, signal)
        wait_for_frames(box, "far")
    assert box.show(ENGINE, "MainPID") == engine
    box.run("tagfloor node revoke north")
    box.wait_for_fault("node-unknown")
    box.wait(lambda: not network_sockets(box, RELAY))
    box.run(f"systemctl stop {NODE}")
    box.drop_override(NODE, "beside")


def test_a_computer_that_has_joined_runs_the_node_alone(box):
    box.run(f"rm {SITE}; tagfloor node join /root/north.ticket")
    box.wait_until_active(NODE)
    box.wait(lambda: {box.show(unit, "ActiveState") for unit in ALL_UNITS} == {"inactive"})
    assert "is a node" in box.attempt("tagfloor status", "technician").stderr
    box.wait(lambda: "cannot be reached" in box.run(f"journalctl --boot --unit {NODE} --lines 3"))
    assert "libGL" not in box.run(f"cat /proc/{box.show(NODE, 'MainPID')}/maps")
    box.run("tagfloor node leave")
    box.wait_until_active(*ALL_UNITS)
    assert box.show(NODE, "ActiveState") == "inactive"


def test_a_recording_is_played_and_drawn(box):
    write_site(box, "technician")
    use_recording(box)
    box.run(f"systemctl restart {ENGINE}; systemctl reload {DISPLAY}")
    assert box.wait_for_play()["display"]["size"] == [640, 480]


def test_reloading_refuses_a_bad_edit_and_takes_a_good_one(box):
    before = [box.show(unit, "MainPID") for unit in UNITS]
    box.run(f"echo 'colour = 3' >>{SITE}; systemctl reload tagfloor.target")
    status = box.wait_for_fault("site-wrong", "colour")
    assert (status["verdict"], status["playing"]) == ("degraded", True)
    box.wait(lambda: box.journal("TAGFLOOR_CODE=site-wrong", f"_PID={before[1]}"))
    write_site(box)
    box.run("systemctl reload tagfloor.target")
    box.wait_for_play()
    assert [box.show(unit, "MainPID") for unit in UNITS] == before


def test_socket_logs_and_screen_are_closed_to_others(box):
    assert box.run("stat -c '%a %U %G' /run/tagfloor/engine.sock") == "660 tagfloor tagfloor"
    assert "engine-denied" in box.attempt("tagfloor status", "visitor").stdout
    assert box.run(f"ls {GAMES}", "technician")
    assert "Permission denied" in box.attempt(f"ls {GAMES}", "visitor").stderr
    assert "Permission denied" in inside(box, DISPLAY, f"ls {GAMES}").stderr
    assert inside(box, DISPLAY, "ls /run/tagfloor/engine.sock").returncode == 0
    assert "Read-only" in inside(box, ENGINE, f"touch {SITE}.new").stderr

    connect = "/usr/lib/tagfloor/bin/python -c 'import pyglet; pyglet.display.get_display()'"
    box.run(f"DISPLAY=:0 XAUTHORITY={AUTHORITY} {connect}")
    refused = box.attempt(f"DISPLAY=:0 XAUTHORITY={AUTHORITY} {connect}", "visitor")
    assert "Authorization required" in refused.stderr


def test_a_technicians_calibration_is_readable_by_both_services(box):
    box.run("""mkdir /srv/hall; echo '{"format": 1}' >/srv/hall/calibration.json""")
    box.run(
        f"cp {SITE} /srv/hall; tagfloor calibrate backup /srv/hall.zip --site /srv/hall/site.toml"
    )
    box.run("umask 077; tagfloor calibrate restore --from /srv/hall.zip", "technician")
    for unit in (ENGINE, DISPLAY):
        assert "restored" in inside(box, unit, f"cat {CALIBRATION}").stdout
    box.wait_for_play()


def test_the_venues_unit_has_no_network_until_asked_and_never_a_picture(box):
    box.wait(box.status, lambda status: status["venue"])
    assert not network_sockets(box, VENUE)
    assert "Permission denied" in inside(box, VENUE, f"ls {GAMES}").stderr
    assert inside(box, VENUE, "find /run/tagfloor -type s").stdout.split() == [
        "/run/tagfloor/venue/engine.sock"
    ]
    recording = "record /tmp/frames --seconds 1 --socket /run/tagfloor/venue/engine.sock"
    assert "gave no frames" in inside(box, VENUE, f"tagfloor {recording}").stderr
    assert "Permission denied" in box.attempt("ls /run/tagfloor/venue", "visitor").stderr


def test_the_venues_equipment_follows_opening_and_closing(box):
    def wait_for_projector(power):
        def is_so(status):
            projectors = (status.get("venue") or {}).get("projectors", ())
            return [one["power"] for one in projectors] == [power]

        return box.wait(box.status, is_so)

    box.write("/srv/password", PASSWORD)
    box.run(f"systemd-run --unit projector {PYTHON} /srv/projector.py /srv/password")
    box.run(f"printf %s '{VENUE_TABLES}' >>{SITE}; systemctl reload tagfloor.target")
    box.wait_for_fault("projector-password")
    box.run("install -D -m 600 /srv/password /etc/credstore/tagfloor-pjlink")
    box.run(f"systemctl restart {VENUE}")
    wait_for_projector("on")
    box.wait_for_play()
    assert network_sockets(box, VENUE)

    listening = (
        "import socket; s = socket.socket(type=socket.SOCK_DGRAM); s.bind(('127.0.0.1', 3333))\n"
        "while b'set' not in s.recv(9999): pass"
    )
    box.run(f'timeout 30 {PYTHON} -c "{listening}"')
    metrics = "cat /var/lib/tagfloor-venue/tagfloor.prom"
    box.wait(lambda: "projector_lamp_seconds{" in box.run(metrics, "visitor"))

    box.run("umask 077; tagfloor hours close --for 1h", "technician")
    wait_for_projector("off")
    box.run("systemctl restart tagfloor.target")
    box.wait_until_active(*ALL_UNITS)
    status = wait_for_projector("off")
    assert (status["verdict"], status["playing"]) == ("fine", False)
    box.run("tagfloor hours auto", "technician")
    wait_for_projector("on")
    box.wait_for_play()

    engine = box.show(ENGINE, "MainPID")
    for signal in ("SIGKILL", "SIGSTOP"):
        box.kill(VENUE, signal)
    wait_for_projector("on")
    assert box.show(ENGINE, "MainPID") == engine

    box.attempt("tagfloor doctor --bundle /root/venue.zip")
    box.run(f"{PYTHON} -m zipfile --extract /root/venue.zip /root/venue")
    told = box.run("cat /root/venue/*; journalctl --boot --all --output verbose")
    assert "projector-password" in told
    assert PASSWORD not in told
    write_site(box)
    box.run("systemctl reload tagfloor.target; systemctl stop projector")
    box.wait(lambda: box.attempt(metrics).returncode)


def test_the_panels_unit_has_no_port_until_asked_and_can_reach_no_file_of_the_site(box):
    assert not network_sockets(box, PANEL)
    assert "Add [panel]" in box.attempt("tagfloor panel pair", "technician").stderr
    box.write("/var/lib/tagfloor/open-to-all", "")
    for path in (SITE, CALIBRATION, GAMES, "/var/lib/tagfloor/open-to-all", "/var/log/dpkg.log"):
        box.run(f"test -e {path}")
        assert "Permission denied" in inside(box, PANEL, f"cat {path}").stderr
    assert inside(box, PANEL, "find /run/tagfloor -type s").stdout.split() == [
        "/run/tagfloor/panel/engine.sock"
    ]
    recording = "record /tmp/frames --seconds 1 --socket /run/tagfloor/panel/engine.sock"
    assert "gave no frames" in inside(box, PANEL, f"tagfloor {recording}").stderr
    for command in ("tagfloor panel token thief", "tagfloor panel list", "ls /run/tagfloor/panel"):
        assert "Permission denied" in box.attempt(command, "visitor").stderr


def test_a_phone_and_a_till_run_the_floor_through_the_panels_unit(box):
    def curl(arguments):
        answer = f"curl -sS --write-out '\\n%{{http_code}}' -b jar -c jar {arguments}"
        text, _, code = box.attempt(answer, "visitor").stdout.rpartition("\n")
        return int(code), text

    def served(url):
        box.wait(box.status, lambda status: (status.get("panel") or {}).get("url") == url)
        return url

    box.run(f"printf '\\n[panel]\\n' >>{SITE}; systemctl reload tagfloor.target")
    url = served("http://127.0.0.1:8080")
    assert curl(url)[0] == 401
    link = box.run("umask 077; tagfloor panel pair --name gym", "technician")
    assert "<nav>" in curl(f"--location {link}")[1]
    for file in ("catalogue.json", "panel.js", "fa.ttf", "rounded.ttf"):
        assert curl(f"--output file {url}/{file}")[0] == 200
    token = box.run("tagfloor panel token till")
    till = f"-H 'Authorization: Bearer {token}'"
    order = f"""{till} -d '{{"kind": "volume", "value": 0.25}}' {url}/api/commands"""
    box.wait(lambda: curl(order)[0] == 200)
    assert box.status()["settings"]["volume"] == 0.25
    assert url in box.attempt("tagfloor doctor", "technician").stdout
    print(box.run(f"grep VmHWM /proc/{box.show(PANEL, 'MainPID')}/status"))

    engine = box.show(ENGINE, "MainPID")
    for signal in ("SIGKILL", "SIGSTOP"):
        box.kill(PANEL, signal)
        box.wait(lambda: curl(f"{url}/api/status")[0] == 200)
    assert box.show(ENGINE, "MainPID") == engine
    box.run(f"systemctl stop {ENGINE}")
    assert "engine-down" in curl(f"{url}/api/status")[1]
    box.run("tagfloor panel revoke gym", "technician")
    assert (curl(url)[0], curl(f"{till} {url}")[0]) == (401, 200)
    box.run(f"systemctl stop {PANEL}; systemctl start {ENGINE}")
    box.wait_for_fault("panel-down")

    credential = "/etc/credstore/tagfloor-panel"
    box.run(f"install -D -m 600 {SITE} {credential}; systemctl start {PANEL}")
    box.wait_for_fault("panel-certificate")
    assert not network_sockets(box, PANEL)
    box.run(
        f"openssl req -x509 -newkey ed25519 -noenc -subj /CN=box -keyout {credential} "
        "-addext subjectAltName=IP:127.0.0.1 -out /srv/box.pem; "
        f"cat /srv/box.pem >>{credential}; systemctl restart {PANEL}"
    )
    assert curl(f"--cacert /srv/box.pem {till} {served('https://127.0.0.1:8080')}")[0] == 200
    told = box.run("journalctl --boot --all --unit 'tagfloor*'")
    assert "serving the panel" in told and token not in told and link not in told
    write_site(box)
    box.run("systemctl reload tagfloor.target")
    box.wait(lambda: not network_sockets(box, PANEL))
    box.wait_for_play()


def test_a_technician_needs_no_root(box):
    def tagfloor(arguments):
        return box.attempt(f"tagfloor {arguments}", "technician")

    assert json.loads(tagfloor("status --json").stdout)["playing"]
    compiling = (f"track {RECORDING} --out tracks.csv", "demo --seconds 1 --out demo")
    for arguments in (*compiling, "snapshot now.png", "logs export out"):
        assert (done := tagfloor(arguments)).returncode == 0, done.stderr
    assert "Traceback" not in tagfloor("doctor --bundle support.zip").stderr
    box.run("ls tracks.csv demo/floor.png now.png out/* support.zip", "technician")
    game = json.loads(tagfloor("logs list --json").stdout)[0]["game"]
    assert tagfloor(f"logs erase --yes {game}").returncode == 0
    assert game not in [one["game"] for one in json.loads(tagfloor("logs list --json").stdout)]


def test_a_researcher_needs_nothing_but_the_package(box):
    box.write("/srv/spans.csv", "start,end,activity\n0,4,waiting\n4,8,running\n")
    box.run("tagfloor report out --out report.html; grep -q '<img' report.html", "technician")
    training = "activity train tracks.csv --labels /srv/spans.csv --out model.npz"
    box.run(f"tagfloor {training}; test -s model.npz", "technician")


def test_the_box_knows_the_time_zones(box):
    # The box's own zone is the default for the hours, so the system needs them too.
    assert "Europe/Amsterdam" in box.run("timedatectl list-timezones")
    box.write("/srv/draft.toml", box.run(f"cat {SITE}") + '\n[hours]\ntimezone = "Asia/Tokyo"\n')
    assert "Asia/Tokyo" in box.run("tagfloor hours --site /srv/draft.toml", "technician")


@pytest.mark.parametrize("signal", ["SIGKILL", "SIGSTOP"])
@pytest.mark.parametrize(("victim", "other"), [(ENGINE, DISPLAY), (DISPLAY, ENGINE)])
def test_play_comes_back_and_the_other_service_lives_on(box, victim, other, signal):
    survivor = box.show(other, "MainPID")
    box.kill(victim, signal)
    box.wait_for_play()
    assert box.show(other, "MainPID") == survivor


@pytest.mark.parametrize("signal", ["SIGKILL", "SIGSTOP"])
def test_play_comes_back_after_the_x_server(box, signal):
    engine = box.show(ENGINE, "MainPID")
    box.kill(XORG, signal)
    box.wait_for_play()
    assert box.show(ENGINE, "MainPID") == engine


def test_restarts_never_give_up(box):
    for _ in range(8):  # systemd would stop at five in ten seconds
        pid = box.show(ENGINE, "MainPID")
        box.run(f"kill -KILL {pid}")
        box.wait_for_other_process(ENGINE, pid)
    box.wait_for_play()
    assert {box.show(unit, "StartLimitIntervalUSec") for unit in ALL_UNITS} == {"0"}


def test_status_works_with_the_engine_stopped(box):
    box.run(f"systemctl stop {ENGINE}")
    status = box.status()
    assert (status["verdict"], codes(status)) == ("down", {"engine-down"})


def test_upgrade_downgrade_and_purge_keep_the_data(box):
    box.patience = 600  # the kernels are compiled again
    box.write(CALIBRATION, '{"format": 1}')
    box.run(f"sha256sum {SITE} {CALIBRATION} {GAMES}/*/events.csv >/root/sums")
    box.run(f"systemctl start {ENGINE}")
    box.run(
        f"cd /root; dpkg-deb --raw-extract {OFFLINE}/tagfloor_*.deb next; "
        "sed -i 's/^Version: .*/&+next/' next/DEBIAN/control; dpkg-deb -Znone --build next"
    )
    for package, is_next in (("/root/next.deb", True), (f"{OFFLINE}/tagfloor_*.deb", False)):
        old = {unit: box.show(unit, "MainPID") for unit in ALL_UNITS}
        box.run(f"apt-get install --yes --allow-downgrades {package}")
        assert box.run("dpkg-query --show tagfloor").endswith("+next") == is_next
        for unit, pid in old.items():
            box.wait_for_successor(unit, pid)
        box.wait_for_play()
        box.run("sha256sum --check /root/sums")

    box.run("apt-get purge --yes tagfloor; sha256sum --check /root/sums")
    assert (
        box.attempt(
            "pgrep --uid tagfloor,tagfloor-display,tagfloor-venue,tagfloor-panel,tagfloor-relay"
        ).returncode
        == 1
    )
    box.run("test ! -e /usr/lib/tagfloor; test ! -e /var/cache/tagfloor")
