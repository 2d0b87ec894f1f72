"""The panel in Chromium at a phone's size, with the real engine. `make test-browser` runs it."""

import json
import signal
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from appliance.model.modes import MODES
from appliance.panel.page import LANGUAGES
from tests.support.doubles.panel import PLAYERS, Playground, ask, free_port, record_rounds
from tests.support.doubles.processes import TAGFLOOR, started, stop, wait_for

SCREENSHOTS = Path("build/screenshots")
PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
MARKUP = "<img src=x onerror=alert(1)>"
LESSON = f"""
[[lessons]]
name = "{MARKUP}"
games = [{{mode = "gather", minutes = 20}}, {{mode = "freeze", minutes = 20}}]
"""
PATIENCE = 90_000  # milliseconds, only ever spent on a failure


def launch(driver):
    quiet = ["--disable-background-networking", "--no-proxy-server"]
    return driver.chromium.launch(executable_path="/usr/bin/chromium", args=quiet)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver, pytest.MonkeyPatch.context() as patch:
        patch.setattr(expect, "_timeout", PATIENCE)
        yield launch(driver)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    record_rounds(folder := tmp_path_factory.mktemp("recording"))
    return folder


@pytest.fixture
def floor(tmp_path, recording):
    with Playground(tmp_path, recording, LESSON) as floor:
        floor.start_engine()
        floor.start_panel()
        yield floor


@pytest.fixture
def phone(browser):
    """Opens a link on a new phone. No page may fail, or ask anything of another host."""
    contexts, errors = [], []

    def open_link(link, **options):
        contexts.append(browser.new_context(**PHONE, device_scale_factor=2, **options))
        page, own = contexts[-1].new_page(), link.partition("/pair/")[0]
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", errors.append)
        page.on("request", lambda one: one.url.startswith(own) or errors.append(one.url))
        page.on("console", lambda one: "Security Policy" in one.text and errors.append(one.text))
        page.goto(link)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not errors


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def ordered(page, act):
    """An order expires if the machine stalls, and a teacher would then give it again."""
    for _ in range(5):
        expect(page.locator("#offline")).to_be_hidden()
        with page.expect_event("requestfinished", lambda one: one.method == "POST") as finished:
            act()
        answer = finished.value.response()
        if answer.ok:
            return answer.json()
        assert answer.status == 503 or "too late" in answer.text(), answer.text()
    raise AssertionError("the engine never answered in time")


def tap(page, name):
    return ordered(page, button(page, name).tap)


def shoot(page, name):
    """Nothing may stick out sideways, and all that can be tapped is large enough."""
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=SCREENSHOTS / f"panel-{name}-{scheme}.png")
    misfits = page.evaluate(
        """[...document.querySelectorAll("main, footer, button, select, label:has(input)")]
        .filter((one) => one.offsetWidth)
        .filter((one) => one.scrollWidth > one.clientWidth + 6 || one.offsetHeight < 44
          || one.offsetWidth < 44 || one.getBoundingClientRect().right > innerWidth)
        .map((one) => one.outerHTML)"""
    )
    assert not misfits


def test_a_code_pairs_one_phone_and_revoking_shuts_it_out(floor, phone):
    link = floor.command("pair", "--name", "Gym")
    page = phone(link)
    expect(button(page, "Pause")).to_be_in_viewport(ratio=1)
    expect(page.locator("#map > g")).to_have_count(PLAYERS)
    assert page.url == f"{floor.url}/" and page.evaluate("document.cookie") == ""
    shoot(page, "now")
    second = phone(link, locale="de")
    expect(second.get_by_role("heading")).to_contain_text("schon benutzt")
    shoot(second, "unpaired")
    floor.command("revoke", "gym")
    expect(page.get_by_role("heading", name="This phone is not paired")).to_be_visible()


def test_two_phones_pause_and_pick_games_in_step(floor, phone):
    one, other = (phone(floor.command("pair")) for _ in range(2))
    assert tap(one, "Pause")["pause_cause"] == "staff"
    expect(other.locator("#state")).to_have_text("Paused")
    shoot(other, "paused")
    assert tap(other, "Resume")["pause_cause"] is None
    expect(button(one, "Pause")).to_be_visible()
    for name, title in reversed(MODES.items()):
        button(one, "Games").tap()
        expect(button(one, title).locator("svg")).to_be_visible()
        assert tap(one, title)["mode"] == name
        expect(other.get_by_role("heading", level=1)).to_have_text(title)
    button(one, "Games").tap()
    shoot(one, "games")


def test_a_lesson_is_started_skipped_stopped_and_summed_up(floor, phone):
    page = phone(floor.command("pair"))
    button(page, "Lessons").tap()
    expect(page.get_by_role("button", name="45 minutes")).to_be_visible()
    shoot(page, "lessons")
    ordered(page, page.get_by_role("button", name=MARKUP).tap)
    expect(page.locator("#lesson-name")).to_have_text(MARKUP)
    expect(page.locator("#lesson-next")).to_have_text("Next: Freeze tag")
    floor.when(lambda now: now["lesson"]["state"] == "playing" and now["phase"] == "playing")
    expect(page.get_by_role("timer")).to_contain_text("19:")
    shoot(page, "lesson")
    button(page, "Stop").tap()
    shoot(page, "question")
    button(page, "No").tap()
    tap(page, "Skip")
    floor.when(lambda now: now["lesson"]["state"] == "resting" or now["lesson"]["step"] == 2)
    last = ordered(page, lambda: (button(page, "Stop").tap(), button(page, "Yes").tap()))
    metres = last["last_lesson"]["metres_run"]
    expect(page.locator("#distance")).to_have_text(f"{metres} m")
    assert page.locator("img").count() == 0
    shoot(page, "summary")
    tap(page, "Back to free play")
    floor.when(lambda now: now["phase"] == "playing")


def test_a_class_in_groups_is_told_the_rule_and_who_waits(floor, phone):
    floor.site.write_text(floor.site.read_text() + "[game]\nplayer_limit = 2\n")
    floor.engine.terminate()
    floor.engine.wait(60)
    floor.start_engine()
    floor.when(lambda now: now["panel"] and now["panel"]["url"])
    page = phone(floor.command("pair"))
    expect(page.locator("#groups")).to_have_text("Children with a letter wait beyond the line.")
    button(page, "Lessons").tap()
    ordered(page, page.get_by_role("button", name=MARKUP).tap)
    expect(page.locator("#rule")).to_contain_text("Fetch the star")
    shoot(page, "groups")
    turn = {"group": "B", "next_group": "A", "is_beginning": False, "seconds_left": 65}
    assert floor.status()["turn"].keys() == turn.keys()
    show_only(page, floor.status() | {"pause_cause": None, "turn": turn})
    expect(page.locator("#groups")).to_have_text("Group B plays. Group A is next, in 1:05.")


def show_only(page, status):
    event = json.dumps({"data": json.dumps(status | {"clock": 0})})
    page.add_init_script(
        f"""window.EventSource = class {{
          constructor() {{ setInterval(() => this.onmessage({event}), 100) }}
          close() {{}}
        }}"""
    )
    page.reload()


def test_someone_on_the_map_gets_help_or_becomes_a_spectator(floor, phone):
    def tap_a_circle():
        box = page.locator("#map .face").first.bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        return page.locator("#person").is_visible()

    page = phone(floor.command("pair"))
    expect(page.locator("#people button")).to_have_count(PLAYERS)
    wait_for(tap_a_circle)
    name = page.inner_text("#person-name")
    for switch, key, value in (
        ("Extra help", "has_help", True),
        ("Spectator", "part", "spectator"),
    ):
        for count in (1, 0):
            ordered(page, page.get_by_role("switch", name=switch).tap)
            floor.when(
                lambda now, key=key, value=value, count=count: (
                    sum(one[key] == value for one in now["circles"] + now["bystanders"]) == count
                )
            )
            expect(page.locator(f'#people [aria-label*="{switch}"]')).to_have_count(count)
            if count:
                expect(page.locator(f'[aria-label*="{switch}"]')).to_have_count(1)
                assert page.get_attribute(f'[aria-label*="{switch}"]', "aria-label").startswith(
                    name
                )
                shoot(page, key)
    button(page, "Done").tap()
    expect(page.locator("#person")).to_be_hidden()


def test_settings_are_set_by_keyboard_and_outlast_a_restart(floor, phone):
    def press(key):
        return ordered(page, lambda: page.keyboard.press(key))["settings"]

    def tab_to(control):
        wait_for(lambda: page.keyboard.press("Tab") or control.evaluate("e => e.matches(':focus')"))

    page, written = phone(floor.command("pair")), floor.site.read_bytes()
    tab_to(button(page, "Settings"))
    page.keyboard.press("Enter")
    tab_to(page.get_by_role("slider", name="Volume"))
    assert press("ArrowLeft")["volume"] == 0.65
    tab_to(page.get_by_role("switch", name="Calm mode"))
    assert press("Space")["calm"]
    tab_to(button(page, "Shorter"))
    assert press("Enter")["round_seconds"] == 60
    expect(page.locator("#round")).to_have_text("1:00")
    tab_to(button(page, "Longer"))
    assert press("Enter")["round_seconds"] == 90
    for code in reversed(LANGUAGES):
        ordered(page, lambda code=code: page.select_option("#language", code))
        expect(page.locator("html")).to_have_attribute("lang", code)
        for tab in ("now", "games", "settings"):
            page.tap(f'nav [data-tab="{tab}"]')
            shoot(page, f"{tab}-{code}")
    chosen = ordered(page, lambda: page.select_option("#language", "nl"))["settings"]

    stop_engine(floor)
    expect(page.locator("#fault-code")).to_have_text("engine-down")
    expect(page.locator("#fault-words")).to_contain_text("Het spel is gestopt")
    button(page, "Pauze").tap()
    expect(page.locator("#refused")).to_be_visible()
    page.tap('nav [data-tab="now"]')
    shoot(page, "engine-down")
    floor.start_engine()
    expect(page.locator("#map > g")).to_have_count(PLAYERS)
    assert (floor.status()["settings"], floor.status()["pause_cause"]) == (chosen, None)
    assert floor.site.read_bytes() == written


def stop_engine(floor):
    floor.engine.terminate()
    floor.engine.wait(60)


def test_sessions_are_timed_and_the_floor_is_closed_and_opened(floor, phone):
    page = phone(floor.command("pair"))
    till = {"Authorization": f"Bearer {floor.command('token', 'till')}"}
    session = {"kind": "session", "value": 600}
    wait_for(lambda: ask(floor.port, "/api/commands", till, session).status == 200)
    expect(page.locator("#session")).to_contain_text("The session ends in")
    button(page, "Lessons").tap()
    assert tap(page, "+5 min")["session"]["seconds"] == 900
    expect(page.locator("#session")).to_be_visible()
    button(page, "Lessons").tap()
    ordered(page, lambda: (button(page, "End the session").tap(), button(page, "Yes").tap()))
    button(page, "20 min").scroll_into_view_if_needed()
    shoot(page, "sessions")
    assert tap(page, "20 min")["session"]["seconds"] == 1200
    expect(page.locator("#session")).to_be_visible()
    button(page, "Settings").tap()
    ordered(page, lambda: (button(page, "Close for today").tap(), button(page, "Yes").tap()))
    expect(page.locator("#opening")).to_contain_text("Closed until")
    button(page, "Now").tap()
    expect(page.locator("#no-field")).to_be_visible()  # once the last game has wound down
    shoot(page, "closed")
    tap(page, "Open for two hours")
    button(page, "Settings").tap()
    expect(page.locator("#opening")).to_have_text("Open")
    tap(page, "Back to the usual hours")
    floor.when(lambda now: now["opening"]["cause"] == "always")


def test_a_lost_connection_is_shown_and_mends_and_no_order_comes_late(floor, phone):
    page, held = phone(floor.command("pair")), []
    expect(page.locator("#map > g")).to_have_count(PLAYERS)
    page.route("**/api/commands*", lambda route: held.append(route.request))
    wait_for(lambda: button(page, "Pause").tap() or page.wait_for_timeout(200) or held)
    expect(page.locator("#refused")).to_contain_text("No answer")
    time.sleep(1.5)  # and now the network delivers it after all
    late = page.request.post(held[0].url, data=held[0].post_data)
    assert not late.ok
    page.unroute_all(behavior="ignoreErrors")

    floor.panel.send_signal(signal.SIGSTOP)  # silence, as out of the Wi-Fi's range
    expect(page.locator("#offline")).to_be_visible()
    button(page, "Pause").tap()
    shoot(page, "offline")
    floor.panel.send_signal(signal.SIGCONT)
    expect(page.locator("#offline")).to_be_hidden()
    for is_hidden, pages in (("true", 0), ("false", 1)):  # a tab in the background lets go
        page.evaluate(
            f"""const hidden = {{value: {is_hidden}, configurable: true}};
            Object.defineProperty(document, "hidden", hidden);
            document.dispatchEvent(new Event("visibilitychange"))"""
        )
        floor.when(lambda now, pages=pages: now["panel"] and now["panel"]["pages"] == pages)
    floor.panel.terminate()
    assert floor.panel.wait(60) == 0
    expect(page.locator("#offline")).to_be_visible()
    floor.start_panel()
    expect(page.locator("#offline")).to_be_hidden()
    assert floor.status()["pause_cause"] is None


def test_a_fault_stays_text_and_a_press_in_alarm_never_resumes(floor, phone):
    """A recording has no camera to fail and no child to fall, so the status is edited."""
    page = phone(floor.command("pair"))
    fault = {"code": "sensor-absent", "severity": "degraded", "cause": "It is not on USB."}
    status = floor.status() | {"pause_cause": "someone_down", "mode": MARKUP}
    status["faults"] = [fault | {"sensor": MARKUP, "detail": f"found {MARKUP}"}]
    show_only(page, status)
    expect(page.locator("#fault-words")).to_contain_text("A camera has a problem")
    expect(page.locator("#fault-code")).to_have_text(f"sensor-absent ({MARKUP})")
    expect(page.locator("#fault-details")).to_contain_text(f"found {MARKUP}")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    assert page.locator("img").count() == 0
    shoot(page, "fault")
    for name, kind in (("Pause", "pause"), ("Everyone is OK, go on", "resume")):
        with page.expect_request("**/api/commands*") as asked:
            button(page, name).tap()
        assert asked.value.post_data_json["kind"] == kind


def test_the_demo_prints_a_link_for_each_phone(phone, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    address = f"127.0.0.1:{free_port()}"
    with started([TAGFLOOR, "demo", "--players", 3, "--panel", address, "--json"]) as demo:
        links = (line.strip() for line in demo.stdout)
        first = next(links)
        assert first.startswith(f"http://{address}/")
        one, other = phone(first), phone(next(links))
        tap(one, "Pause")
        expect(other.locator("#state")).to_have_text("Paused")
        next(links)
        assert stop(demo)[0]["input"] == "simulated"
    assert not list(tmp_path.iterdir())
