"""Every fault, with its cause and remedy: for the journal, `status`, the floor and `faults`."""

from dataclasses import dataclass
from enum import Flag
from functools import partial
from typing import Literal, NamedTuple, cast

from appliance.model.errors import UserError

Severity = Literal["down", "degraded", "note"]
SEVERITIES: tuple[Severity, ...] = ("down", "degraded", "note")  # the worst first

FaultCode = Literal[
    "engine-down", "engine-stuck", "engine-denied", "starting", "library-missing", "opengl-missing",
    "no-permission", "site-missing", "site-wrong", "not-named", "field-masked",
    "calibration-damaged", "no-sensors", "display-down", "display-no-screen", "no-projector",
    "sensor-absent", "sensor-ambiguous", "sensor-unreadable", "sensor-open-failed",
    "sensor-wrong-model", "sensor-usb2", "usb-no-driver",
    "node-down", "node-refused", "node-unknown", "node-slow", "node-version", "relay-down",
    "sensor-refused", "sensor-unplugged", "sensor-no-frames", "sensor-damaged", "sensor-frozen",
    "sensor-empty", "sensor-hung", "sensor-crashed", "sensor-moved", "screen-changed",
    "projector-missing", "projector-dark",
    "play-broken-down", "usb-no-power", "usb-crowded", "usb-slow", "usb-claimed", "gyro-unplugged",
    "gyro-several", "gyro-not-a-dongle", "gyro-in-use", "gyro-no-permission", "gyro-no-answer",
    "hours-ignored", "override-damaged", "venue-down", "projector-silent", "projector-password",
    "projector-garbled", "projector-stuck", "projector-error", "tuio-unsent", "metrics-unwritten",
    "augmenta-unsent", "osc-unsent",
    "panel-down", "panel-port", "panel-certificate",
    "tick-late", "disk-full", "log-failed", "not-calibrated", "no-sound", "projector-warning",
    "erasure-pending", "date-wrong", "game-dropped",
]  # fmt: skip

DRAWING_PACKAGES = "libgl1 libegl1 libgl1-mesa-dri libfontconfig1 libxrender1"


class Shown(Flag):
    """A fault is kept off the floor if it could not be read there, or is of no use to players."""

    WHEN_OPEN = 0  # in `status` while the playground is open, as every fault is
    WHEN_CLOSED = 1  # and while it is closed, when the projector is off on purpose
    FLOOR = 2
    EVERYWHERE = WHEN_CLOSED | FLOOR


class Advice(NamedTuple):
    severity: Severity
    cause: str  # short enough for the floor
    remedy: str
    shown: Shown = Shown.EVERYWHERE


_down, _degraded, _note = (partial(Advice, severity) for severity in SEVERITIES)

FAULTS: dict[FaultCode, Advice] = {
    "engine-down": _down(
        "The engine is not running.",
        "Run `sudo systemctl start tagfloor.target`; `journalctl -u tagfloor-engine` says "
        "why it stopped.",
    ),
    "engine-stuck": _down(
        "The engine does not answer.",
        "Its watchdog will restart it. If this recurs, send `tagfloor doctor --bundle` to support.",
    ),
    "engine-denied": _down(
        "This user may not ask the engine.",
        "Use sudo, or join the group tagfloor and log in again.",
    ),
    "starting": _down(
        "The game is getting ready.",
        "Wait. The first start after an upgrade compiles, which can take minutes.",
        Shown.FLOOR,
    ),
    "library-missing": _down(
        "A camera's library did not load.",
        "For Kinects, run `sudo apt install libfreenect0.5`. RealSense cameras need the extra "
        "`realsense`, which the package has on x86-64. Then start tagfloor again.",
    ),
    "opengl-missing": _down(
        "A library for drawing did not load.", f"Run `sudo apt install {DRAWING_PACKAGES}`."
    ),
    "no-permission": _down(
        "The engine may not use a device or a folder.",
        "For a folder, run `sudo chown -R tagfloor:tagfloor` on it. For a camera, check the udev "
        "rules and replug it.",
    ),
    "site-missing": _down(
        "There is no site file.", "Write one. It is taken up as soon as it is saved."
    ),
    "site-wrong": _down(
        "The site file has a mistake.", "Correct it. It is taken up as soon as it is saved."
    ),
    "not-named": _down(
        "It is not yet known which camera hangs where.",
        "Run `tagfloor setup`, or give each sensor its `serial` in the site file.",
    ),
    "field-masked": _down(
        "Masks hide nearly all of the field.",
        "Correct `[[masks]]` in the site file. They mark where nobody is looked for.",
    ),
    "calibration-damaged": _down(
        "The calibration cannot be read.",
        "Run `tagfloor calibrate restore`, or `tagfloor setup --afresh`.",
    ),
    "no-sensors": _down("No sensor sees the field.", "Put right the fault of each sensor."),
    "display-down": _down(
        "The display is not drawing.",
        "Run `sudo systemctl restart tagfloor-display`; `journalctl -u tagfloor-display -u "
        "tagfloor-xorg` says why it stopped.",
        Shown.WHEN_OPEN,
    ),
    "display-no-screen": _down(
        "The display has no screen to draw on.",
        "Run `systemctl status tagfloor-xorg`. If that runs, look for a local change to DISPLAY, "
        "which must be :0, in `systemctl cat tagfloor-display`.",
        Shown.WHEN_OPEN,
    ),
    "no-projector": _down(
        "No projector is connected.",
        "Switch the projector on, and check its cable. If that has moved to another output, give "
        "the projector its `connector` in the site file.",
        Shown.WHEN_OPEN,
    ),
    "sensor-absent": _degraded(
        "The sensor is not on USB.", "Check its cable, its serial and any 12 V supply."
    ),
    "sensor-ambiguous": _degraded(
        "Several cameras could be this sensor.", "Give it its own serial in the site file."
    ),
    "sensor-unreadable": _degraded(
        "The sensor may be a camera whose serial cannot be read.",
        "Check the udev rules for each of its USB devices, or replug it.",
    ),
    "sensor-wrong-model": _degraded(
        "The sensor is another kind of camera than the site file says.",
        "Correct its `model` in the site file, and run `tagfloor setup`.",
    ),
    "sensor-usb2": _degraded(
        "The sensor needs USB 3, and is connected by USB 2.",
        "Use a USB 3 port and a USB 3 cable of 3 m at most, and push the plug in quickly.",
    ),
    "sensor-open-failed": _degraded(
        "The sensor would not open.",
        "Stop any other program that uses it, or replug it. `tagfloor doctor` checks its "
        "USB bandwidth.",
    ),
    "sensor-refused": _degraded(
        "USB refused the sensor's stream.", "Move it to a USB controller of its own."
    ),
    "sensor-unplugged": _degraded("The sensor left USB.", "Check its cable and any 12 V supply."),
    "sensor-no-frames": _degraded("The sensor sends no frames.", "Replug it."),
    "sensor-damaged": _degraded(
        "The sensor's frames arrive with parts missing.",
        "Try a shorter cable or another USB controller.",
    ),
    "sensor-frozen": _degraded("The sensor's picture does not change.", "Replug it."),
    "sensor-empty": _degraded(
        "The sensor's picture has no readings.", "Uncover it, and keep sunlight out of its view."
    ),
    "sensor-hung": _degraded("The sensor stopped answering.", "Replug it, if this recurs."),
    "sensor-crashed": _degraded("The sensor's capture process died.", "Replug it, if this recurs."),
    "node-down": _degraded(
        "The sensor's node does not answer.",
        "Check the node's power and its network cable. There, `journalctl -u tagfloor-node` says "
        "what it sees.",
    ),
    "node-refused": _degraded(
        "The sensor's node is silent, and the ticket of some node is being refused.",
        "If this node has power and a network, run `tagfloor node enrol` on the box, and "
        "`tagfloor node join` on the node with the new ticket.",
    ),
    "node-unknown": _degraded(
        "The sensor's node is not enrolled, or was revoked.",
        "Correct its `node` in the site file, or run `tagfloor node enrol`.",
    ),
    "node-slow": _degraded(
        "Few of the sensor's frames arrive in time from its node.",
        "Connect the node by gigabit cable, and check that neither computer is overloaded.",
    ),
    "node-version": _degraded(
        "The sensor's node runs another version of tagfloor.", "Install the box's version on it."
    ),
    "relay-down": _degraded(
        "The relay, which receives the nodes' frames, does not work.",
        "Run `sudo systemctl restart tagfloor-relay`; `journalctl -u tagfloor-relay` says why it "
        "stopped.",
    ),
    "sensor-moved": _degraded(
        "The sensor has moved since it was calibrated.",
        "Fasten it, and run `tagfloor setup --sensor NAME`.",
    ),
    "screen-changed": _degraded(
        "The picture's resolution is not the one that was calibrated.",
        "Set it back, or run `tagfloor calibrate projector`.",
        Shown.FLOOR,
    ),
    "projector-missing": _degraded(
        "A projector is not connected.",
        "Switch it on, and check its cable. If that has moved to another output, give each "
        "projector its `connector` in the site file.",
        Shown.FLOOR,
    ),
    "projector-dark": _degraded(
        "A projector shows no picture.",
        "Switch it on, and check its lamp. It must take the resolution of its `viewport`.",
        Shown.FLOOR,
    ),
    "usb-no-power": _degraded(
        "A Kinect's motor is on USB, but its camera is not.", "Check its 12 V supply."
    ),
    "usb-crowded": _degraded(
        "A Kinect lacks USB bandwidth.",
        "Give each Kinect a USB controller of its own, with no shared hub or extender.",
    ),
    "usb-slow": _degraded(
        "A camera's USB link is too slow for it.", "Try another port, cable or extender."
    ),
    "usb-no-driver": _degraded(
        "The kernel's video driver has not taken a RealSense.",
        "Run `sudo modprobe uvcvideo`, and replug it.",
    ),
    "usb-claimed": _degraded(
        "The kernel's webcam driver holds a Kinect.",
        "Blacklist gspca_kinect, as the package does, and reboot.",
    ),
    "gyro-unplugged": _degraded(
        "The gyroscopes' dongle is not plugged in.", "Plug it in, or check its cable."
    ),
    "gyro-several": _degraded(
        "More than one 3-Space dongle is plugged in.", "Unplug the others, or name the port."
    ),
    "gyro-not-a-dongle": _degraded(
        "The port is not a 3-Space dongle's.", "Leave it out, and the dongle is found."
    ),
    "gyro-in-use": _degraded(
        "Another program holds the dongle.", "Stop it, and try again. It is most likely the engine."
    ),
    "gyro-no-permission": _degraded(
        "This user may not open the dongle.", "Join the group that owns its port."
    ),
    "gyro-no-answer": _degraded(
        "The dongle does not answer.", "Replug it, and check for firmware 2.x."
    ),
    "hours-ignored": _degraded(
        "The date is implausible, so the playground stays open.",
        "Set it with `sudo timedatectl set-time`, and check the clock's battery.",
    ),
    "override-damaged": _degraded(
        "The override of the opening hours cannot be read, and is ignored.",
        "Give it again, or run `tagfloor hours auto`.",
    ),
    "venue-down": _degraded(
        "Projector power, show control and metrics are not running.",
        "Run `sudo systemctl restart tagfloor-venue`; `journalctl -u tagfloor-venue` says why "
        "it stopped.",
        Shown.WHEN_CLOSED,
    ),
    "projector-silent": _degraded(
        "The projector does not answer on the network.",
        "Check its mains, its network cable and its address. In its menu, switch on PJLink and "
        "networking in standby.",
        Shown.WHEN_CLOSED,
    ),
    "projector-password": _degraded(
        "The projector wants another password.",
        "Put its PJLink password in `/etc/credstore/tagfloor-pjlink`, and restart tagfloor-venue.",
        Shown.WHEN_CLOSED,
    ),
    "projector-garbled": _degraded(
        "The projector's answer is not PJLink.",
        "Check that the address and the port are the projector's.",
        Shown.WHEN_CLOSED,
    ),
    "projector-stuck": _degraded(
        "The projector does not switch on or off when told to.",
        "Look at its lights, and try its remote control.",
        Shown.WHEN_CLOSED,
    ),
    "projector-error": _degraded(
        "The projector reports a failure.",
        "See its manual for the part that is named.",
        Shown.WHEN_CLOSED,
    ),
    "tuio-unsent": _degraded(
        "TUIO cannot be sent.",
        "Check the address in the site file, and the box's network.",
        Shown.WHEN_CLOSED,
    ),
    "augmenta-unsent": _degraded(
        "Augmenta's positions cannot be sent.",
        "Check the address in the site file, and the box's network.",
        Shown.WHEN_CLOSED,
    ),
    "osc-unsent": _degraded(
        "OSC events cannot be sent.",
        "Check the address in the site file, and the box's network.",
        Shown.WHEN_CLOSED,
    ),
    "metrics-unwritten": _degraded(
        "The metrics file cannot be written.",
        "Leave `metrics.file` out, or let tagfloor-venue write to its folder.",
        Shown.WHEN_CLOSED,
    ),
    "panel-down": _degraded(
        "The panel for phones is not running.",
        "Run `sudo systemctl restart tagfloor-panel`; `journalctl -u tagfloor-panel` says why "
        "it stopped.",
        Shown.WHEN_CLOSED,
    ),
    "panel-port": _degraded(
        "The panel cannot open its port.",
        "Choose a free `panel.port`, and check that `panel.listen` is an address of the box.",
        Shown.WHEN_CLOSED,
    ),
    "panel-certificate": _degraded(
        "The panel's certificate cannot be used, so the panel stays shut.",
        "Put the certificate and its key, as PEM with no passphrase, in "
        "`/etc/credstore/tagfloor-panel`, and restart tagfloor-panel.",
        Shown.WHEN_CLOSED,
    ),
    "tick-late": _degraded(
        "The computer is not keeping up with the game.",
        "Stop other programs, and check the box's cooling.",
    ),
    "disk-full": _degraded(
        "The disk is full, so games are not logged.",
        "Make room, as with `tagfloor logs erase`. Logging resumes by itself.",
    ),
    "log-failed": _degraded(
        "The game log and the usage figures cannot be written.",
        "Check the disk, and that the folder belongs to the user tagfloor. Do not restart first: "
        "recent play waits in memory, and logging resumes by itself.",
    ),
    "game-dropped": _degraded(
        "A game failed or was too slow, so tag is played in its place.",
        "Correct its settings, or tell its maker. A restart of the engine tries it again.",
        Shown.WHEN_CLOSED,
    ),
    "play-broken-down": _note(
        "Play has broken down, and steering has not mended it.",
        "Have a look at the group: explain that circles tag, or try another mode.",
        Shown.WHEN_CLOSED,
    ),
    "not-calibrated": _note(
        "The playground is not fully calibrated.",
        "Run `tagfloor setup`. It goes on with what is left.",
        Shown.WHEN_CLOSED,
    ),
    "no-sound": _note(
        "Sound cannot be played.",
        "Connect speakers or an HDMI projector that has some, or switch sound off in the site "
        "file.",
        Shown.WHEN_OPEN,
    ),
    "projector-warning": _note(
        "The projector asks for maintenance.",
        "See its manual for the part that is named.",
        Shown.WHEN_CLOSED,
    ),
    "erasure-pending": _note(
        "A change of the date or of a limit is about to erase game logs.",
        "If the date and `[log]` are right, wait, or confirm with `tagfloor logs prune`. If "
        "not, correct them.",
        Shown.WHEN_CLOSED,
    ),
    "date-wrong": _note(
        "The date is implausible, so games are logged without one.",
        "Set it with `sudo timedatectl set-time`, and check the clock's battery.",
        Shown.WHEN_CLOSED,
    ),
}


@dataclass(frozen=True)
class Fault:
    """One case of a fault in the table."""

    code: FaultCode
    detail: str = ""  # what was seen
    sensor: str | None = None
    since: float | None = None  # on the monotonic clock
    is_survived: bool = False  # play goes on, as after an edit that was refused

    def __post_init__(self) -> None:
        if self.code not in FAULTS:
            raise ValueError(f"{self.code} is not in the table of faults")

    @property
    def advice(self) -> Advice:
        return FAULTS[self.code]

    @property
    def severity(self) -> Severity:
        return "degraded" if self.is_survived else self.advice.severity

    @property
    def label(self) -> str:
        return fault_label(self.code, self.sensor)

    @property
    def journal_fields(self) -> dict[str, str]:
        sensor = {"TAGFLOOR_SENSOR": self.sensor} if self.sensor else {}
        return {"TAGFLOOR_CODE": self.code, **sensor}

    def __str__(self) -> str:
        seen = f" Seen: {self.detail.rstrip('.')}." if self.detail else ""
        return f"{self.label}: {self.advice.cause} {self.advice.remedy}{seen}"


class FaultError(UserError):
    """A fault that stops a command. A service reports it instead, and stays up."""

    def __init__(self, code: FaultCode, detail: str = "") -> None:
        self.fault = Fault(code, detail)
        advice = self.fault.advice
        super().__init__(f"{detail.rstrip('.')}{': ' * bool(detail)}{advice.cause} {advice.remedy}")


def device_code(device: Literal["sensor", "gyro"], cause: str) -> FaultCode:
    prefix = "" if cause.startswith(("node_", "relay_")) else f"{device}-"
    return cast(FaultCode, prefix + cause.replace("_", "-"))


def fault_label(code: str, sensor: str | None) -> str:
    return f"{code} ({sensor})" if sensor else code


def worst_first(faults: list[Fault]) -> list[Fault]:
    return sorted(faults, key=lambda fault: SEVERITIES.index(fault.severity))
