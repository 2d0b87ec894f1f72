"""The installer's and the technician's commands.

Usual are four sensors over 7 x 6 m, a minute's recording, 30 pictures and 8 gyroscopes.
"""

import shutil
import time
from contextlib import closing, contextmanager
from itertools import cycle

from appliance.commissioning.camera_search import propose_sensors
from appliance.commissioning.room import Room
from appliance.model.scene import Guide
from appliance.model.sensors import KINECT_V1, MODELS
from appliance.site.schema import REFERENCE_SITE, PlayField, Site
from appliance.storage.site.calibration_file import KEPT_VERSIONS, load_calibrated, save_calibration
from appliance.storage.site.site_file import load_site
from tests.benchmarks.commands.cost import cost, second_cost
from tests.benchmarks.streams import never_alike
from tests.support.doubles.dongle import Sensor, Socket, firmware_with
from tests.support.doubles.processes import TAGFLOOR, running_engine, started, status_when
from tests.support.doubles.screen import x_server
from tests.support.doubles.usb import SERIALS, SITE, Bus
from tests.support.halls import SimulatedHall, tagfloor
from tests.support.scenes import Scripted, Stage, record, tag_stage

SEED = 2000

_LARGE_FIELD = PlayField(size=(17.0, 18.0))
LARGE_SITE = Site(field=_LARGE_FIELD, sensors=propose_sensors(Room(_LARGE_FIELD, 5.3), KINECT_V1))
_SITES = f"4 and {len(LARGE_SITE.sensors)} sensors"


def rows(folder):
    for job in (planning, tracking, walking, standing, keeping, watching, recording, pairing):
        (folder / job.__name__).mkdir()
        yield from job(folder / job.__name__)
        shutil.rmtree(folder / job.__name__)


def stretched(short, seconds, period=KINECT_V1.period):
    """Links to its frames, played forth and back so that nobody jumps."""
    long = short.with_name(f"{short.name}-{seconds}")
    long.mkdir()
    shutil.copy(short / "site.toml", long)
    for sensor in load_site(short / "site.toml").sensors:
        files = sorted((short / sensor.name).iterdir(), key=lambda file: float(file.stem))
        frames, start = cycle(files + files[::-1]), float(files[0].stem)
        (long / sensor.name).mkdir()
        for number in range(round(seconds / period)):
            (long / sensor.name / f"{start + number * period:.4f}.png").hardlink_to(next(frames))
    return long


def empty_room(folder, site):
    nobody = Scripted([1.7], lambda t, people: [False])
    return record(Stage(nobody, SEED, site, 0.1), folder / str(len(site.sensors)))


def planning(folder):
    options = ["--ceiling", 5.3, "--throw-ratio", 0.3, "--picture", folder / "plan.png"]
    costs = [cost("plan", "--field", size, *options) for size in ("7x6", "21x20")]
    yield "`plan` with a picture, of 42 and 420 m²", *costs
    for camera in MODELS:
        rooms = [
            ["--camera", camera, "--field", field, "--ceiling", ceiling, "--throw-ratio", 0.49]
            for field, ceiling in (("5x4", 3.2), ("7x6", 5.3), ("12x9", 7))
        ]
        counts = [len(tagfloor("plan", *room, "--json")["sensors"]) for room in rooms]
        costs = [cost("plan", *room, *options[-2:]) for room in rooms[::2]]
        yield f"`plan` of a low room and a gym; three rooms take {counts} of {camera}", *costs


def tracking(folder):
    game = record(tag_stage(8, SEED, 5.0), folder / "game")
    background = min((empty_room(folder, REFERENCE_SITE) / "south-west").iterdir())
    pictures = [stretched(game, seconds) / "south-west" for seconds in (1, 10)]
    for name, options in (("alone", []), ("with a background", ["--background", background])):
        small, large = (["detect", one, *options] for one in pictures)
        yield f"`detect` {name}, 30 and 300 pictures", second_cost(*small), cost(*large)
    out = ["--out", folder / "tracks.csv"]
    small = second_cost("track", pictures[1].parent, *out)
    large = cost("track", stretched(game, 600), *out)
    yield "`track`, 10 s and 10 min of 4 sensors and 8 players", small, large
    site = REFERENCE_SITE.model_copy(update={"sensors": REFERENCE_SITE.sensors[:1]})
    stages = {
        side: tag_stage(8, SEED, 1.0, site, shape=(side * 3 // 4, side)) for side in (640, 4096)
    }
    costs = [cost("track", record(one, folder / str(side)), *out) for side, one in stages.items()]
    yield "`track`, 1 s of one sensor: 640 and 4096 pixels wide", *costs


def walking(folder):
    hall = SimulatedHall(folder / "walk", SEED)
    hall.installer.read(Guide("Walk"))
    minute = hall.record(60)
    walks = [minute, stretched(minute, 600)]
    costs = [cost("calibrate", "sensors", "--from", one) for one in walks]
    yield "`calibrate sensors --from`, a walk of 1 and 10 min", *costs


def standing(folder):
    """The marks cannot be recorded, so this step runs here, on the hall's virtual clock."""
    hall = SimulatedHall(folder / "hall", SEED)
    hall.commission(status=None)
    frames, spent = hall.frames, []

    def timed_frames(*arguments):
        for frame in frames(*arguments):
            given = time.process_time()
            yield frame
            spent.append(time.process_time() - given)

    hall.frames, costs = timed_frames, []
    for marks in (16, 40):
        spent.clear()
        hall.tagfloor("calibrate", "projector", "--marks", marks)
        costs.append(f"{sum(spent):.1f} s")
    yield "`calibrate projector`, its work during 24 and 48 marks, the most", *costs


def keeping(folder):
    rooms = [stretched(empty_room(folder, site), 3) for site in (REFERENCE_SITE, LARGE_SITE)]
    costs = [cost("calibrate", "background", "--from", room) for room in rooms]
    yield f"`calibrate background --from`, {_SITES}", *costs
    for room, versions in zip(rooms, (2, KEPT_VERSIONS), strict=True):
        calibration = load_calibrated(room / "site.toml").calibration
        for _ in range(versions):
            save_calibration(room, calibration, "background")
    for name, arguments in {
        "history": lambda room: ["history"],
        "restore": lambda room: ["restore"],
        "backup": lambda room: ["backup", room / "hall.zip"],
        "restore --from": lambda room: ["restore", "--from", room / "hall.zip"],
    }.items():
        costs = [cost("calibrate", *arguments(one), "--site", one / "site.toml") for one in rooms]
        yield f"`calibrate {name}`, {_SITES} with 2 and {KEPT_VERSIONS} versions", *costs
    absent = ["--socket", folder / "none"]
    for name, command in {
        "`calibrate report`": ["calibrate", "report"],
        "`doctor` with its trial": ["doctor", "--logs", folder],
    }.items():
        small, large = ([*command, *absent, "--site", room / "site.toml"] for room in rooms)
        yield f"{name}, {_SITES}", second_cost(*small, status=None), cost(*large, status=None)


@contextmanager
def services(recording):
    socket = recording.with_name("engine.sock")
    engine = ["run", "--recording", recording, "--loop", "--logs", recording.with_name("games")]
    display = ["display", "--site", recording / "site.toml"]
    with (
        x_server((800, 450)) as screen,
        started([TAGFLOOR, *engine, "--socket", socket]),
        started([TAGFLOOR, *display, "--socket", socket], screen.environment),
    ):
        status_when(socket, lambda now: now["playing"] and (now["display"] or {}).get("size"), 300)
        yield socket


def watching(folder):
    commands = {
        "`status`": ["status"],
        "`doctor` in play": ["doctor", "--logs", folder],
        "`snapshot`": ["snapshot", folder / "now.png"],
        "`calibrate pattern` for 1 s": ["calibrate", "pattern", "--seconds", 1],
    }
    costs = {name: [] for name in commands}
    for site in (REFERENCE_SITE, LARGE_SITE):
        game = record(tag_stage(8, SEED, 0.1, site), folder / str(len(site.sensors)))
        with services(stretched(game, 1, period=0.2)) as socket:
            for name, command in commands.items():
                status = None if command[0] in ("status", "doctor") else 0
                costs[name].append(cost(*command, "--socket", socket, status=status))
    yield from ((f"{name}, {_SITES}", *costs[name]) for name in commands)


def recording(folder):
    bus, socket = Bus(folder / "usb"), ["--socket", folder / "engine.sock"]
    bus.show_rounds(never_alike(tag_stage(8, SEED, 1.0)))
    (folder / "site.toml").write_text(bus.site_file.read_text().replace("serial", "# serial"))
    serials = [
        f"--serial={one.name}={serial}" for one, serial in zip(SITE.sensors, SERIALS, strict=True)
    ]
    names = ["calibrate", "names", *serials, "--site", folder / "site.toml", *socket]
    yield "`calibrate names --serial`, 4 Kinects", cost(*names, environment=bus.environment), ""
    with running_engine(bus, folder):
        costs = [cost("record", folder / str(one), "--seconds", one, *socket) for one in (3, 30)]
    yield "`record` beside the engine, with its wait of 3 and 30 s", *costs


def pairing(folder):
    commands = {"unpair": ["12000A00"], "pair": ["12000A00"], "list": []}
    costs = {name: [] for name in commands}
    for count in (1, 15):
        with closing(Socket(folder / "dongle")) as socket:
            socket.plug(firmware_with({one: Sensor(0x12000A00 + one) for one in range(count)}))
            for name, serial in commands.items():
                costs[name].append(cost("gyro", name, *serial, "--port", socket.port))
    yield from ((f"`gyro {name}`, 1 and 15 sensors, the most", *costs[name]) for name in commands)
