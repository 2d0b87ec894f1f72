"""A network of namespaces round this process's own, which must itself be a private one."""

import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.support.doubles.processes import wait_for

BOX = "10.77.0.1"


def _ip(*commands, inside=()):
    subprocess.run([*inside, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


class Switch(ExitStack):
    def __init__(self, folder, names):
        super().__init__()
        self._folder, self._holders, self._ports = folder, {}, {name: name for name in names}
        assert "default" not in subprocess.check_output(["ip", "route"], text=True)
        _ip("link set lo up", "link add switch type bridge", f"addr add {BOX}/24 dev switch")
        _ip("link set switch up")
        self.callback(_ip, "link delete switch")
        own = Path("/proc/self/ns/net").readlink()
        for number, name in enumerate(names, 2):  # each with the TCP that its unit chooses
            pid = self._holders[name] = self._run("unshare", "--net", "sleep", "infinity").pid
            wait_for(lambda pid=pid: Path(f"/proc/{pid}/ns/net").readlink() != own)
            _ip(f"link add {name} type veth peer eth0 netns {pid}")
            self.callback(_ip, f"link delete {name}")
            _ip(f"link set {name} master switch up")
            address = f"addr add 10.77.0.{number}/24 dev eth0"
            _ip(address, "link set eth0 up", "link set lo up", inside=self.inside(name))
            _ip("route change 10.77.0.0/24 dev eth0 congctl bbr", inside=self.inside(name))

    def inside(self, name):
        holder = self._holders.get(name)
        return ["nsenter", f"--net=/proc/{holder}/ns/net"] if holder else []

    def cut(self, name):
        """Packets vanish, and neither end is told."""
        _ip(f"link set {self._ports[name]} nomaster")

    def mend(self, name):
        _ip(f"link set {self._ports[name]} master switch")

    def bytes_from(self, name):
        rows = Path("/proc/self/net/dev").read_text().splitlines()
        return next(int(row.split()[1]) for row in rows if row.split()[0] == f"{name}:")

    def disturb(self, name, *options):
        """Puts wirefilter, with these options, into the node's cable."""
        near, far, bridge, plug = (
            f"{name}-a",
            f"{name}-b",
            f"{name}-c",
            self._folder / f"{name}-vde",
        )
        _ip(
            *(f"tuntap add {tap} mode tap" for tap in (near, far)), f"link add {bridge} type bridge"
        )
        _ip(*(f"link set {one} master {bridge} up" for one in (name, near)))
        _ip(f"link set {far} master switch up", f"link set {bridge} up")
        self._ports[name] = far
        self._run("vde_switch", "--hub", "--tap", near, "--sock", plug)
        wait_for((plug / "ctl").exists)
        self._run("wirefilter", "-v", f"{plug}:tap://{far}", *options)

    def _run(self, *command):
        quiet = {
            "stdin": subprocess.PIPE,
            **dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL),
        }
        process = self.enter_context(subprocess.Popen(command, **quiet))
        self.callback(process.kill)
        return process
