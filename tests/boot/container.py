"""A root booted under its own systemd, with no network, leaving nothing behind on the host."""

import os
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.boot.box import XORG, Box
from tests.boot.roots import DIST
from tests.support.doubles.processes import wait_for

OFFLINE = "/media/offline"

_CGROUPS = Path("/sys/fs/cgroup")
_ENVIRONMENT = {
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "LANG": "C.UTF-8",
    "DEBIAN_FRONTEND": "noninteractive",
}


class Container(Box):
    def __init__(self, init):
        self._init = init
        self.in_its_network = ["nsenter", f"--target={init}", "--net"]

    def execute(self, script):
        command = ["nsenter", f"--target={self._init}", "--all", "sh", "-c", script]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, env=_ENVIRONMENT, timeout=600, **options)

    def install(self, options=""):
        return self.run(f"{OFFLINE}/install {options} --yes")

    def use_xvfb(self):
        """A container has no terminal and no graphics card. The rest of the unit stands."""
        xvfb = "ExecStart=/usr/libexec/tagfloor/run-x /usr/bin/Xvfb -screen 0 640x480x24"
        cleared = ("ExecStartPre=", "ExecStart=", "StandardInput=null", "TTYPath=")
        self.override(XORG, "xvfb", *cleared, xvfb)


@contextmanager
def booted(root):
    with ExitStack() as stack:
        joining = "".join(f"echo $$ >{one}/cgroup.procs; " for one in _own_cgroups(stack))
        # nspawn keeps its locks and mounts in /run.
        prelude = f'set -e; {joining}mount -t tmpfs tmpfs /run; exec "$@"'
        nspawn = subprocess.Popen(
            [
                *("unshare", "--mount", "sh", "-c", prelude, "-"),
                *("systemd-nspawn", f"--directory={root}", "--boot", "--machine=playground"),
                *("--register=no", "--keep-unit", "--private-network", "--link-journal=no"),
                *("--resolv-conf=off", "--timezone=off", "--console=read-only"),
                f"--bind-ro={DIST / 'offline'}:{OFFLINE}",
            ],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        stack.callback(nspawn.wait, 120)
        stack.callback(nspawn.terminate)  # which powers off in good order
        box = Container(wait_for(lambda: _init_of(nspawn)))
        wait_for(lambda: box.attempt("systemctl is-active multi-user.target").returncode == 0, 120)
        yield box


def _init_of(nspawn):
    assert nspawn.poll() is None, "systemd-nspawn failed"
    time.sleep(0.1)
    command = ["pgrep", "--exact", f"--parent={nspawn.pid}", "systemd"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def _own_cgroups(stack):
    hybrid = [path for path in (_CGROUPS / "systemd", _CGROUPS / "unified") if path.is_dir()]
    for hierarchy in hybrid or [_CGROUPS]:
        cgroup = hierarchy / f"tagfloor-test-{os.getpid()}"
        cgroup.mkdir()
        removal = ["find", cgroup, "-depth", "-type", "d", "-delete"]
        stack.callback(subprocess.run, removal, check=True)
        yield cgroup
