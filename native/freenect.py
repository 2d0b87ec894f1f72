"""libfreenect 0.5 through ctypes: one camera's raw depth, and nothing else.

The library takes no locks, and any call that reaches a camera can hang for ever. Use it from one
thread, in a process that can be killed.
"""

import ctypes
import re
import struct
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_int, c_long, c_uint16, c_uint32, c_void_p

import numpy as np
from numpy.typing import NDArray

from native.disparity import CODES, Table, clamped, nominal_millimetres

SONAME = "libfreenect.so.0.5"  # by this name, `fakenect` can stand in for it
NO_SERIAL = "0" * 16  # what later models report; their audio device holds the true one

Codes = NDArray[np.uint16]
OnFrame = Callable[[Codes, int, bool], None]
"""Given the codes, valid during the call; the camera's 32-bit clock; and whether they are whole."""

_CAMERA_IDS = ((0x045E, 0x02AE), (0x045E, 0x02BF))
_CAMERA_ONLY = 2
_MEDIUM_RESOLUTION, _DEPTH_11BIT = 1, 0
_LOG_WARNING, _LOG_SPEW = 2, 6
_INTERRUPTED = -10
_PUMP_TIME = (c_long * 2)(0, 100_000)  # a timeval; made once, as USB wakes us 500 times a second
_DESCRIPTOR = struct.Struct("8xHH4xBx")  # of a USB device: vendor, product, index of its serial

# Missing data leaves old pixels in a frame. The only sign is in the log, just before the frame.
_PACKET_COUNT = re.compile(rb"(\d+)/(\d+) packets arrived")
_WRONG_LENGTH = b"data bytes, but got"


class _Mode(ctypes.Structure):
    _fields_ = (
        ("reserved", c_uint32),
        ("resolution", c_int),
        ("format", c_int),
        ("bytes", c_int),
        ("width", ctypes.c_int16),
        ("height", ctypes.c_int16),
        ("bits_rate_and_validity", ctypes.c_int8 * 4),
    )


class _Registration(ctypes.Structure):
    _fields_ = (
        ("colour_alignment", c_int * 29),
        ("padding", c_uint16 * 3),
        ("zero_plane", ctypes.c_float * 4),
        ("const_shift", ctypes.c_double),
        ("millimetres", POINTER(c_uint16 * CODES)),
        ("colour_tables", c_void_p * 2),
    )


class _Attributes(ctypes.Structure):
    _fields_ = (("next", c_void_p), ("serial", c_char_p))


_LogCallback = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p)
_DepthCallback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_uint32)


class FreenectError(Exception):
    """A call failed. The text is the library's own."""


def load_library() -> ctypes.CDLL:
    return ctypes.CDLL(SONAME, ctypes.RTLD_GLOBAL)


class Freenect:
    def __init__(self) -> None:
        self._library = library = load_library()
        self._libusb = ctypes.CDLL(None)  # whichever one libfreenect is linked to
        self._bus, self._context, self._device = c_void_p(), c_void_p(), c_void_p()
        self._is_whole = True
        self.complaint = ""  # the library's latest warning or error
        if hasattr(self._libusb, "libusb_init"):  # fakenect has none
            self._check(self._libusb.libusb_init(byref(self._bus)))
        self._check(library.freenect_init(byref(self._context), self._bus))
        self._on_log = _LogCallback(self._hear)  # C holds no reference to a callback
        library.freenect_set_log_callback(self._context, self._on_log)
        library.freenect_set_log_level(self._context, _LOG_SPEW)
        library.freenect_select_subdevices(self._context, _CAMERA_ONLY)

    def serials(self) -> list[str]:
        """For the camera at each position, its serial or NO_SERIAL.

        The library's list leaves out cameras that it cannot read, and its open-by-serial takes
        the shortened list for the whole, so it opens the wrong camera. libusb shows the gaps.
        """
        listed = self._listed_serials()
        count = self._check(self._library.freenect_num_devices(self._context))
        if len(listed) == count:
            return listed
        asked = _ask_each_camera(self._libusb, self._bus) if self._bus else [None] * count
        answers = [answer for answer in asked if answer]
        if len(answers) != len(listed) or any(
            answer not in (serial, NO_SERIAL)
            for answer, serial in zip(answers, listed, strict=True)
        ):
            return [NO_SERIAL] * count
        return [listed.pop(0) if answer else NO_SERIAL for answer in asked]

    @property
    def is_replay(self) -> bool:
        """fakenect has one camera, with no serial and no table."""
        return not hasattr(self._library, "freenect_list_device_attributes")

    def open(self, position: int) -> None:
        """The position is among all cameras, and changes whenever one is plugged in or out."""
        self._check(
            self._library.freenect_open_device(self._context, byref(self._device), position)
        )

    def millimetres(self) -> Table:
        """The open camera's own table."""
        if self.is_replay:
            return nominal_millimetres()
        self._library.freenect_copy_registration.restype = _Registration
        registration = self._library.freenect_copy_registration(self._device)
        table = clamped(np.array(registration.millimetres.contents, np.uint16))
        self._library.freenect_destroy_registration(byref(registration))
        return table

    def start(self, on_frame: OnFrame) -> None:
        """Succeeds even when USB refuses the stream. Only frames prove that it runs."""
        library = self._library
        library.freenect_find_depth_mode.restype = _Mode
        mode = library.freenect_find_depth_mode(_MEDIUM_RESOLUTION, _DEPTH_11BIT)
        codes = np.zeros((mode.height, mode.width), np.uint16)

        def deliver(_device: int, _pixels: int, ticks: int) -> None:
            is_whole, self._is_whole = self._is_whole, True
            on_frame(codes, ticks, is_whole)

        self._on_depth = _DepthCallback(deliver)
        self._check(library.freenect_set_depth_mode(self._device, mode))
        self._check(library.freenect_set_depth_buffer(self._device, c_void_p(codes.ctypes.data)))
        library.freenect_set_depth_callback(self._device, self._on_depth)
        self._check(library.freenect_start_depth(self._device))

    def pump(self) -> bool:
        """Handle USB for up to 0.1 s; it queues only 32 ms. False once the camera has gone."""
        result: int = self._library.freenect_process_events_timeout(self._context, _PUMP_TIME)
        return result >= 0 or result == _INTERRUPTED

    def close(self) -> None:
        if self._device:  # also set by an open that failed partway
            self._library.freenect_close_device(self._device)
        self._library.freenect_shutdown(self._context)
        if self._bus:
            self._libusb.libusb_exit(self._bus)

    def _listed_serials(self) -> list[str]:
        if self.is_replay:
            return []
        first = c_void_p()
        self._check(self._library.freenect_list_device_attributes(self._context, byref(first)))
        serials, address = [], first.value
        while address:
            node = _Attributes.from_address(address)
            serials.append(node.serial.decode(errors="replace"))
            address = node.next
        self._library.freenect_free_device_attributes(first)
        return serials

    def _check(self, result: int) -> int:
        if result < 0:
            raise FreenectError(self.complaint or f"libfreenect gave error {result}")
        return result

    def _hear(self, _context: int, level: int, text: bytes) -> None:
        if level <= _LOG_WARNING:
            self.complaint = text.decode(errors="replace").strip()
        if _WRONG_LENGTH in text or (
            (count := _PACKET_COUNT.search(text)) and count[1] != count[2]
        ):
            self._is_whole = False


def _ask_each_camera(libusb: ctypes.CDLL, bus: c_void_p) -> list[str | None]:
    """The serial that each camera gives, if any, in libfreenect's order. No stream is touched."""
    devices, answers = POINTER(c_void_p)(), []
    for position in range(libusb.libusb_get_device_list(bus, byref(devices))):
        device, handle = c_void_p(devices[position]), c_void_p()
        descriptor, text = (ctypes.create_string_buffer(256) for _ in range(2))
        libusb.libusb_get_device_descriptor(device, descriptor)
        vendor, product, index = _DESCRIPTOR.unpack_from(descriptor)
        if (vendor, product) in _CAMERA_IDS:
            if libusb.libusb_open(device, byref(handle)) == 0:
                libusb.libusb_get_string_descriptor_ascii(handle, index, text, len(text))
                libusb.libusb_close(handle)
            answers.append(text.value.decode(errors="replace") or None)
    libusb.libusb_free_device_list(devices, 1)
    return answers
