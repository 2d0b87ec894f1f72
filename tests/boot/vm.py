"""A disk image in QEMU, with a screen, a speaker, a keyboard, a power switch and no network."""

import base64
import json
import secrets
import socket
import subprocess
import time
from contextlib import suppress

import cv2

from appliance.display.sound.tones import RATE
from tests.boot.box import Box
from tests.support.display.hearing import captured
from tests.support.doubles.processes import wait_for

SCREEN = (800, 600)


class VirtualMachine(Box):
    patience = 600

    def __init__(self, root, folder):
        self._root, self._folder = root, folder
        subprocess.run(["mke2fs", "-qt", "ext4", "-d", root, folder / "disk", "4G"], check=True)

    def power_on(self):
        self._qemu = subprocess.Popen(
            [
                *("qemu-system-x86_64", "-accel", "tcg,thread=multi", "-smp", "2", "-m", "4096"),
                *("-cpu", "Nehalem"),  # llvmpipe crashes on the emulator's newest instructions
                *("-nic", "none", "-display", "none", "-vga", "none"),
                *("-device", "virtio-vga,xres={},yres={}".format(*SCREEN)),
                *("-device", "qemu-xhci", "-device", "usb-kbd"),
                *("-audiodev", f"wav,id=speaker,path=sound.wav,out.frequency={RATE}"),
                *("-device", "intel-hda", "-device", "hda-output,audiodev=speaker"),
                *("-kernel", self._root / "vmlinuz", "-initrd", self._root / "initrd.img"),
                *("-append", "root=/dev/vda rw console=ttyS0 quiet", "-serial", "file:serial.log"),
                *("-drive", "file=disk,format=raw,if=virtio,cache=unsafe"),
                *("-qmp", "unix:monitor,server,nowait"),
                *("-chardev", "socket,id=agent,path=agent,server=on,wait=off"),
                *("-device", "virtio-serial"),
                *("-device", "virtserialport,chardev=agent,name=org.qemu.guest_agent.0"),
            ],
            cwd=self._folder,
            stdin=subprocess.DEVNULL,
        )

    def wait_for_shell(self):
        def answers():
            assert self._qemu.poll() is None, "QEMU ended"
            time.sleep(1)
            with suppress(OSError):
                return self._ask("agent", ("guest-ping", {}), seconds=3) == {}

        wait_for(answers, self.patience)

    def cut_power(self):
        """What the guest has not yet sent to its disk is lost."""
        self._qemu.kill()
        self._qemu.wait()

    def execute(self, script):
        order = {"path": "/bin/sh", "arg": ["-c", script], "capture-output": True}
        process = self._ask("agent", ("guest-exec", order))

        def ended():
            time.sleep(0.05)
            state = self._ask("agent", ("guest-exec-status", process))
            return state["exited"] and state

        state = wait_for(ended, self.patience)
        output = [base64.b64decode(state.get(key, "")).decode() for key in ("out-data", "err-data")]
        return subprocess.CompletedProcess(script, state.get("exitcode", -1), *output)

    def screendump(self, path):
        self._monitor("screendump", filename=str(path), format="png")
        return cv2.imread(str(path))

    def sound(self):
        """What its speaker has played since power-on."""
        return captured(self._folder / "sound.wav", header=44)

    def press(self, *keys):
        self._monitor("send-key", keys=[{"type": "qcode", "data": key} for key in keys])

    def _monitor(self, command, **arguments):
        self._ask("monitor", ("qmp_capabilities", {}), (command, arguments))

    def _ask(self, name, *commands, seconds=120):
        """The answer to the last. Greetings, events and answers that came too late are skipped."""
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(seconds)
            link.connect(str(self._folder / name))
            for command, arguments in commands:
                tag = secrets.token_hex()
                order = {"execute": command, "arguments": arguments, "id": tag}
                link.sendall(json.dumps(order).encode() + b"\n")
            with link.makefile() as lines:
                answer = json.loads(next(line for line in lines if tag in line))
        assert "return" in answer, answer
        return answer["return"]
