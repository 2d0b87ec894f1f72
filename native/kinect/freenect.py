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

from native.kinect.disparity import CODES, DepthTable, clamped, nominal_millimetres

SONAME = "libfreenect.so.0.5"  # by this name, `fakenect` can stand in for it
NO_SERIAL = "0" * 16  # what later models report; their audio device holds the true one

Codes = NDArray[np.uint16]
OnFrame = Callable[[Codes, int, int], None]
"""Given the codes, valid during the call; the camera's 32-bit clock; and the packets missing."""

_CAMERA_IDS = ((0x045E, 0x02AE), (0x045E, 0x02BF))
_CAMERA_ONLY = 2
_MEDIUM_RESOLUTION, _DEPTH_11BIT, _DEPTH_11BIT_PACKED = 1, 0, 2
_LOG_WARNING, _LOG_SPEW = 2, 6
_INTERRUPTED = -10
_SERIAL_SECONDS = 1.0  # libusb waits this long for a string
_PUMP_TIME = (c_long * 2)(0, 100_000)  # a timeval; made once, as USB wakes us 500 times a second
_DESCRIPTOR = struct.Struct("8xHH4xBx")  # of a USB device: vendor, product, index of its serial

# The only sign of missing data is in the log, just before the frame.
_PACKET_COUNT = re.compile(rb"(\d+)/(\d+) packets arrived")
_WRONG_LENGTH = b"data bytes, but got"
_AFTERTHOUGHT = b"or it is not disabled"  # three such lines follow the true cause of a failed open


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
        self._missing = 0
        self.complaint = ""  # the library's latest warning or error
        if hasattr(self._libusb, "libusb_init"):  # fakenect has none
            self._check(self._libusb.libusb_init(byref(self._bus)))
        self._check(library.freenect_init(byref(self._context), self._bus))
        self._on_log = _LogCallback(self._hear)  # C holds no reference to a callback
        library.freenect_set_log_callback(self._context, self._on_log)
        library.freenect_set_log_level(self._context, _LOG_SPEW)
        library.freenect_select_subdevices(self._context, _CAMERA_ONLY)

    def serials(self, on_wait: Callable[[float], None] = lambda _: None) -> list[str]:
        """For the camera at each position, its serial or NO_SERIAL.

        Each camera that does not answer costs a second, so `on_wait` is told how long each step may
        take. The library's own list is needed only for later models. It leaves out cameras that it
        cannot read, which makes its open-by-serial open the wrong one; libusb shows the gaps.
        """
        count = self._check(self._library.freenect_num_devices(self._context))
        if self.is_replay:
            return [NO_SERIAL] * count
        on_wait(count * _SERIAL_SECONDS)
        asked = _ask_each_camera(self._libusb, self._bus)
        listed = answers = [answer for answer in asked if answer]
        if NO_SERIAL in answers:
            on_wait(2 * count * _SERIAL_SECONDS)  # it asks the audio devices too
            listed = self._listed_serials()
        on_wait(0.0)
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

    def optics(self) -> tuple[DepthTable, float]:
        """The open camera's own table, and its focal length in pixels or else 0."""
        if self.is_replay:
            return nominal_millimetres(), 0.0
        self._library.freenect_copy_registration.restype = _Registration
        registration = self._library.freenect_copy_registration(self._device)
        table = clamped(np.array(registration.millimetres.contents, np.uint16))
        *_, reference_distance, pixel_size = registration.zero_plane
        self._library.freenect_destroy_registration(byref(registration))
        # The pixels are those of a picture twice as wide.
        return table, reference_distance / (2 * pixel_size) if pixel_size else 0.0

    def start(self, on_frame: OnFrame) -> None:
        """Succeeds even when USB refuses the stream. Only frames prove that it runs."""
        library = self._library
        library.freenect_find_depth_mode.restype = _Mode
        form = _DEPTH_11BIT if self.is_replay else _DEPTH_11BIT_PACKED
        mode = library.freenect_find_depth_mode(_MEDIUM_RESOLUTION, form)
        codes = np.zeros((mode.height, mode.width), np.uint16)
        # Packets land straight in a packed frame, so a missing one leaves "no reading" there.
        packed = np.full(mode.bytes + 4, 0xFF, np.uint8)
        buffer = codes if self.is_replay else packed

        def deliver(_device: int, _pixels: int, ticks: int) -> None:
            missing, self._missing = self._missing, 0
            if buffer is packed:
                _unpack(packed, codes.reshape(-1), bool(missing))
                packed.fill(0xFF)
            on_frame(codes, ticks, missing)

        self._on_depth = _DepthCallback(deliver)
        self._check(library.freenect_set_depth_mode(self._device, mode))
        self._check(library.freenect_set_depth_buffer(self._device, c_void_p(buffer.ctypes.data)))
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
        if level <= _LOG_WARNING and _AFTERTHOUGHT not in text:
            self.complaint = text.decode(errors="replace").strip()
        self._missing += _WRONG_LENGTH in text
        if count := _PACKET_COUNT.search(text):
            self._missing += int(count[2]) - int(count[1])


def _unpack(packed: NDArray[np.uint8], codes: Codes, has_gaps: bool) -> None:
    """Eight codes lie in eleven bytes, the high bits first."""
    for place in range(8):
        byte, bit = divmod(11 * place, 8)
        words = np.ndarray(len(codes) // 8, ">u4", packed.data, byte, (11,))
        codes[place::8] = words >> (21 - bit) & CODES - 1
    if has_gaps:  # a code at the edge of a gap has only some of its bits
        is_blank = codes == CODES - 1
        codes[1:][is_blank[:-1]] = codes[:-1][is_blank[1:]] = CODES - 1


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
