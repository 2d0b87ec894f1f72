"""The manual's picture of the panel, from a simulated class. Its argument is the file."""

import io
import os
import sys

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.panel.in_browser import PHONE, button, launch, ordered, tap
from tests.support.doubles.panel import free_port
from tests.support.doubles.processes import TAGFLOOR, started

_GAP = 24

os.environ.pop("DISPLAY", None)
command = [TAGFLOOR, "demo", "--players", 20, "--panel", f"127.0.0.1:{free_port()}"]
with started(command) as demo, sync_playwright() as driver:
    page, shots = launch(driver).new_page(**PHONE, device_scale_factor=1.5), []
    page.goto(demo.stdout.readline().strip())
    button(page, "Lessons").tap()
    ordered(page, page.get_by_role("button", name="45 minutes").tap)
    while "Classic" not in page.inner_text("#playing"):
        tap(page, "Skip")
        page.wait_for_timeout(1000)
    expect(page.locator("#state")).to_have_text("Playing", timeout=90_000)
    page.wait_for_timeout(4000)
    for tab, scheme in (("Now", "light"), ("Games", "light"), ("Settings", "dark")):
        page.emulate_media(color_scheme=scheme)
        button(page, tab).tap()
        page.wait_for_timeout(1000)
        shots.append(Image.open(io.BytesIO(page.screenshot())))

width, height = shots[0].size
sheet = Image.new("RGB", (len(shots) * (width + _GAP) + _GAP, height + 2 * _GAP), "#8890ad")
for number, shot in enumerate(shots):
    sheet.paste(shot, (_GAP + number * (width + _GAP), _GAP))
sheet.quantize(method=Image.Quantize.FASTOCTREE).save(sys.argv[1], optimize=True)
