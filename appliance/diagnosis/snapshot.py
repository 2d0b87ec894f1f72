"""A picture of this moment: the floor as the renderer draws it, beside what the sensors see."""

import time
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from appliance.diagnosis.status_text import fault_labels
from appliance.display.screen import grab, open_window
from appliance.display.sensor_picture import write
from appliance.display.split_screen import SIZE, SplitScreen
from appliance.hours.text import opening_text
from appliance.ipc.frame_subscription import subscribe_to_frames
from appliance.ipc.status import Status, read_status
from appliance.ipc.subscriber import Subscriber
from appliance.model.errors import UserError
from native.arrays import Picture

_PATIENCE_SECONDS = 5.0
_FOOTER_HEIGHT = 36
_FOOTER_COLOURS = {"fine": (150, 220, 150), "degraded": (90, 200, 255), "down": (110, 130, 255)}


def take_snapshot(socket: Path) -> bytes:
    """The picture, as a PNG."""
    status = read_status(socket)
    subscription = subscribe_to_frames(socket) if status["playing"] else None
    if not subscription:
        cause = status["faults"][0]["cause"] if status["faults"] else "The engine just stopped."
        if status["opening"] and not status["opening"]["is_open"]:
            cause = f"It is {opening_text(status['opening'])}."
        raise UserError(f"there is nothing to show. {cause} `tagfloor status` says what to do.")
    with closing(subscription), closing(open_window(SIZE, headless=True)) as window:
        screen = SplitScreen(subscription.rig.site, subscription.rig.source)
        newest = _scene_and_view(socket)
        screen.show_scene(newest["scene"])
        screen.show_view(newest["view"])
        screen.draw_still(newest["scene"].t)
        picture = grab(window)
    return cv2.imencode(".png", _with_footer(picture, status))[1].tobytes()


def _scene_and_view(socket: Path) -> dict[str, Any]:
    newest: dict[str, Any] = {}
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with closing(Subscriber(socket, ["scene", "view"])) as engine:
        while len(newest) < 2:
            if time.monotonic() > deadline:
                raise UserError("the engine had no time to spare for a picture. Try again.")
            time.sleep(0.02)
            newest |= engine.newest()
    return newest


def _with_footer(picture: Picture, status: Status) -> Picture:
    """Circles here are no proof that they reach the floor, so the faults go with them."""
    framed = np.pad(picture, ((0, _FOOTER_HEIGHT), (0, 0), (0, 0)))
    text = "   ".join([status["verdict"].upper(), *fault_labels(status)])
    write(framed, text, (44, len(framed) - 12), _FOOTER_COLOURS[status["verdict"]])
    return framed
