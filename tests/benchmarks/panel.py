"""The panel beside the engine, on loopback: a tap in Chromium, and fifty open pages."""

import selectors
import socket
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from appliance.ipc.status import read_status
from appliance.ipc.subscriber import Subscriber
from appliance.panel.page import page_routes
from appliance.panel.pairings import Pairings
from tests.benchmarks.service import PLAYERS, _peak_megabytes, _playground
from tests.panel.in_browser import PHONE, launch
from tests.support.doubles.panel import ask, free_port
from tests.support.doubles.processes import TAGFLOOR, running_engine, started, status_when

_TAPS, _PAGES, _STALLED, _SECONDS = 40, 50, 10, 30.0


def rows():
    with ExitStack() as stack:
        folder, port = Path(stack.enter_context(TemporaryDirectory())), free_port()
        bus, engine = _playground(folder), folder / "engine.sock"
        with bus.site_file.open("a") as site:
            site.write(f'[panel]\nlisten = "127.0.0.1"\nport = {port}\n')
        stack.enter_context(running_engine(bus, folder))
        command = [TAGFLOOR, "panel", "--socket", engine, "--pairings", folder / "pairings"]
        panel, pairings = stack.enter_context(started(command)), Pairings(folder / "pairings")
        status_when(engine, lambda now: now["panel"] and now["panel"]["url"], 60)
        links = (f"http://127.0.0.1:{port}/pair/{pairings.add('code', '', 60)}" for _ in range(99))
        quiet = _late_ticks(engine, lambda: time.sleep(_SECONDS))
        pages = [stack.enter_context(_page(next(links), n < _STALLED)) for n in range(_PAGES)]
        counts, before = [], _cpu_seconds(panel.pid)
        busy = _late_ticks(engine, lambda: counts.extend(_read(pages[_STALLED:])))
        share = (_cpu_seconds(panel.pid) - before) / _SECONDS
        for page in pages:
            page.close()
        delays, orders = _taps(next(links), engine), _orders(port, pairings)
        crowd = f"{_PAGES} open pages, {_STALLED} of them stalled"
        return [
            (f"From a tap to the changed scene, {_TAPS} taps", _spread(delays), "", "under 150 ms"),
            ("From an API command to its answer", _spread(orders), ""),
            (f"Late ticks, {PLAYERS} players and {crowd}", busy, f"{quiet} with no page", "none"),
            ("Statuses a second at the slowest other page", f"{min(counts) / _SECONDS:.1f}", ""),
            ("`tagfloor panel` meanwhile", f"{100 * share:.0f} % of a core", ""),
            ("Its peak resident memory", f"{_peak_megabytes(panel.pid):.0f} MB", "under 100 MB"),
        ]


def _page(link, is_stalled):
    """It pairs, loads every file and opens the stream, as a browser does, but draws nothing."""
    port, path = urlsplit(link).port, urlsplit(link).path
    cookie = ask(port, path).headers["set-cookie"].partition(";")[0]
    assert {ask(port, one.path, {"Cookie": cookie}).status for one in page_routes()} == {200}
    stream = socket.socket()
    if is_stalled:
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    stream.connect(("127.0.0.1", port))
    request = f"GET /api/events HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: {cookie}\r\n\r\n"
    stream.sendall(request.encode())
    return stream


def _read(streams):
    """How many statuses each gets, without those that were waiting."""
    counts, start = dict.fromkeys(streams, 0), time.monotonic() + 1
    with selectors.DefaultSelector() as selector:
        for stream in streams:
            selector.register(stream, selectors.EVENT_READ)
        while (now := time.monotonic()) < start + _SECONDS:
            for key, _ in selector.select(1):
                counts[key.fileobj] += key.fileobj.recv(1 << 20).count(b"data: ") * (now > start)
    return counts.values()


def _late_ticks(engine, wait):
    before = read_status(engine)
    wait()
    after = read_status(engine)
    late, missed, ticks = (after[key] - before[key] for key in ("late", "missed", "ticks"))
    return f"{late + missed} of {ticks + missed}"


def _taps(link, engine):
    """From the finger's lifting, by the browser's own time stamp, to the scene's arrival."""
    delays = []
    with sync_playwright() as driver, closing(Subscriber(engine, ["scene"])) as floor:
        page = launch(driver).new_page(**PHONE)
        page.goto(link)
        page.evaluate("void (onpointerup = (e) => lifted = performance.timeOrigin + e.timeStamp)")
        page.locator("#pause span:not(:empty)").wait_for()
        box = page.locator("#pause").bounding_box()
        for number in range(_TAPS):
            page.wait_for_timeout(1500 + number * 50 / _TAPS)  # at every part of a tick
            floor.messages()
            page.touchscreen.tap(box["x"] + 100, box["y"] + 30)
            deadline, is_pause = time.monotonic() + 10, number % 2 == 0
            while not any((one.pause_cause == "staff") == is_pause for _, one in floor.messages()):
                assert time.monotonic() < deadline, "the tap did nothing"
                floor.wait(1)
            delays.append(time.time() - page.evaluate("lifted") / 1000)
    return delays


def _orders(port, pairings):
    token, delays = {"Authorization": f"Bearer {pairings.add('token', 'till', None)}"}, []
    for number in range(_TAPS):
        time.sleep(0.1 + number * 0.05 / _TAPS)
        began = time.monotonic()
        assert ask(port, "/api/commands", token, {"kind": "pause"}).status == 200
        delays.append(time.monotonic() - began)
    return delays


def _cpu_seconds(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / 100


def _spread(seconds):
    return f"{1000 * median(seconds):.0f} ms median, {1000 * max(seconds):.0f} ms at worst"
