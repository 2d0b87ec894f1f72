"""Windows: full screen, on a desktop, or with no screen at all."""

import ctypes
import os
import time
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np
import pyglet

from appliance.faults.table import DRAWING_PACKAGES
from appliance.model.errors import UserError
from native.arrays import Picture

Window = Any

_USUAL_RATE = 60


def open_window(size: tuple[int, int] | None, headless: bool = False) -> Window:
    """With no size it covers every screen. A process's windows are all headless, or none is."""
    if not (headless or os.getenv("DISPLAY")):
        raise UserError("there is no screen to draw on: DISPLAY names no X server.")
    pyglet.options.headless = headless
    pyglet.options.shadow_window = pyglet.options.debug_gl = False
    try:
        depths = {"red_size": 8, "green_size": 8, "blue_size": 8}  # or EGL gives 5, 6 and 5
        config = pyglet.gl.Config(double_buffer=True, major_version=3, minor_version=3, **depths)
        if size:
            return pyglet.window.Window(*size, caption="tagfloor", config=config)
        return _cover_screens(config)
    except Exception as error:  # pyglet has no common class for its failures
        if type(error).__name__ == "NoSuchDisplayException":  # its module needs X's libraries
            raise UserError(f"no X server answers at DISPLAY={os.getenv('DISPLAY')}.") from None
        raise UserError(
            f"cannot draw with OpenGL 3.3: {str(error).rstrip('.')}. "
            f"On Debian: apt install {DRAWING_PACKAGES}"
        ) from None


def _cover_screens(config: Any) -> Window:
    display = pyglet.display.get_display()
    width, height = _root_size(display)
    if [(one.width, one.height) for one in display.get_screens()] == [(width, height)]:
        window = pyglet.window.Window(fullscreen=True, caption="tagfloor", config=config)
    else:
        window = pyglet.window.Window(width, height, style="borderless", config=config)
        window.set_location(0, 0)
    window.set_mouse_visible(False)
    window.activate()  # there is no window manager to give it the keyboard
    return window


def desktop_size(window: Window) -> tuple[int, int]:
    """The size of all screens. pyglet's list of them would probe each cable, and stall."""
    return _root_size(window.display)


def _root_size(server: Any) -> tuple[int, int]:
    from pyglet.libs.x11 import xlib

    display, root = server._display, xlib.XWindowAttributes()
    xlib.XGetWindowAttributes(display, xlib.XDefaultRootWindow(display), ctypes.byref(root))
    return root.width, root.height


def screen_frames(window: Window, on_shown: Callable[[], None] = lambda: None) -> Iterator[float]:
    """Yields the time for each picture, and shows what was drawn, until the window is closed."""
    # Vertical sync sets the pace where there is any. Elsewhere this keeps the loop from spinning.
    shortest = 0.9 / (getattr(window.screen.get_mode(), "rate", 0) or _USUAL_RATE)
    while not window.has_exit:
        now = time.monotonic()
        window.clear()
        yield now
        window.flip()
        on_shown()
        window.dispatch_events()
        time.sleep(max(0.0, now + shortest - time.monotonic()))


def grab(window: Window) -> Picture:
    width, height = window.get_framebuffer_size()
    pixels = np.empty((height, width, 4), np.uint8)
    gl = pyglet.gl
    gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    return np.asarray(cv2.flip(cv2.cvtColor(pixels, cv2.COLOR_RGBA2BGR), 0), np.uint8)
