"""Running the command, and waiting for things on a machine that may be busy."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from appliance.ipc.frame_subscription import subscribe_to_frames
from appliance.ipc.status import read_status

TAGFLOOR = Path(sys.executable).with_name("tagfloor")


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@contextmanager
def started(command, environment=None):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), env=environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def running_engine(bus, folder):
    """`tagfloor run` on the bus, from when all four cameras stream. Its socket is engine.sock."""
    socket = folder / "engine.sock"
    options = ["--site", bus.site_file, "--socket", socket, "--logs", folder / "games", "--json"]
    with started([TAGFLOOR, "run", *options], bus.environment) as engine:
        # The first run compiles its kernels.
        wait_for(lambda: bus.cameras["streaming"].all() or engine.poll() is not None, 300)
        assert engine.poll() is None, engine.stderr.read()
        subscribe_to_frames(socket).close()  # answered from within a tick
        yield engine


def stop(process):
    """Its figures and its messages."""
    process.terminate()
    figures, messages = process.communicate(timeout=60)
    assert process.returncode == 0, messages
    return json.loads(figures), messages


def tagfloor(*arguments, environment=None, status=0):
    """Runs the command to its end, which must have this exit status, if one is given."""
    with started([TAGFLOOR, *arguments], environment) as process:
        output, messages = process.communicate(timeout=300)
    assert status in (None, process.returncode), output + messages
    assert "Traceback" not in messages
    return output, messages


def status_when(socket, condition, seconds=30):
    """The first status that meets the condition."""
    return wait_for(lambda: condition(status := read_status(socket)) and status, seconds)


def codes(status):
    """Without the fault that a busy machine may add, or the notes on a bare test site."""
    return {fault["code"] for fault in status["faults"]} - {
        "tick-late",
        "not-calibrated",
        "no-sound",
    }
