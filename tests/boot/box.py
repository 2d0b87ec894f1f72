"""A booted computer with the appliance on it, as a technician with a shell sees it."""

import json
import shlex
import time

from tests.support.doubles.processes import codes

ENGINE, DISPLAY, XORG = UNITS = [f"tagfloor-{job}.service" for job in ("engine", "display", "xorg")]
VENUE = "tagfloor-venue.service"  # play needs only the others
PANEL = "tagfloor-panel.service"
RELAY, NODE = "tagfloor-relay.service", "tagfloor-node.service"
SITE = "/etc/tagfloor/site.toml"
GAMES = "/var/lib/tagfloor/games"


class Box:
    patience = 120  # seconds; only ever spent on a failure

    def execute(self, script):
        """Runs it as root, and returns a CompletedProcess."""
        raise NotImplementedError

    def attempt(self, script, user=None):
        return self.execute(f"su - {user} -c {shlex.quote(script)}" if user else script)

    def run(self, script, user=None):
        done = self.attempt(f"set -e; {script}", user)
        assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout.strip()

    def write(self, path, text):
        self.run(f"mkdir -p $(dirname {path}); printf %s {shlex.quote(text)} >{path}")

    def override(self, unit, name, *settings):
        lines = "\n".join(["[Service]", *settings, ""])
        self.write(f"/etc/systemd/system/{unit}.d/{name}.conf", lines)
        self.run("systemctl daemon-reload")

    def drop_override(self, unit, name):
        self.run(f"rm /etc/systemd/system/{unit}.d/{name}.conf; systemctl daemon-reload")

    def show(self, unit, setting):
        return self.run(f"systemctl show --value --property {setting} {unit}")

    def journal(self, *matches):
        lines = self.run(f"journalctl --boot --all --output json {' '.join(matches)}")
        return [json.loads(line) for line in lines.splitlines()]

    def status(self):
        done = self.attempt("tagfloor status --json")
        assert done.stdout, done.stderr
        status = json.loads(done.stdout)
        assert done.returncode == ["fine", "degraded", "down"].index(status["verdict"])
        return status

    def wait(self, look, is_wanted=bool, seconds=None):
        deadline = time.monotonic() + (seconds or self.patience)
        while not is_wanted(seen := look()):
            if time.monotonic() > deadline:
                journal = self.run("journalctl --boot --lines 60 --unit 'tagfloor*'")
                raise AssertionError(f"it never happened. Last seen: {seen}\n{journal}")
            time.sleep(self.patience / 200)
        return seen

    def wait_until_active(self, *units):
        for unit in units:
            self.wait(lambda unit=unit: self.show(unit, "ActiveState"), "active".__eq__)

    def wait_for_fault(self, code, detail=""):
        def has_it(status):
            return any(one["code"] == code and detail in one["detail"] for one in status["faults"])

        return self.wait(self.status, has_it)

    def wait_for_play(self):
        """Until there are players, and both ticks and drawn frames go on."""

        def is_playing(status):
            return status["players"] >= 2 and status["display"] and not codes(status)

        def goes_on(status):
            return (
                is_playing(status)
                and status["ticks"] != first["ticks"]
                and status["display"]["frames"] != first["display"]["frames"]
            )

        first = self.wait(self.status, is_playing)
        return self.wait(self.status, goes_on)

    def kill(self, unit, signal):
        """Returns once another process has taken its place and is ready."""
        old = self.show(unit, "MainPID")
        self.run(f"systemctl kill --kill-whom=main --signal={signal} {unit}")
        self.wait_for_successor(unit, old)

    def wait_for_other_process(self, unit, old):
        self.wait(lambda: self.show(unit, "MainPID"), lambda pid: pid not in (old, "0"))

    def wait_for_successor(self, unit, old):
        self.wait_for_other_process(unit, old)
        self.wait_until_active(unit)
