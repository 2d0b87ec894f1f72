"""Putting a calibration back, with its backgrounds. Nothing is written until all is found sound."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from appliance.model.errors import UserError
from appliance.site.calibration import Calibration, calibrated
from appliance.site.schema import Site
from appliance.storage.files.atomic import replace_file
from appliance.storage.files.text import read_start
from appliance.storage.site.calibration_file import (
    BACKGROUNDS,
    NAME,
    background_name,
    backgrounds_of,
    calibration_bytes,
    calibration_folder,
    description,
    history,
    read_calibration,
    save_calibration,
)
from appliance.storage.site.site_file import load_site

MOST_BYTES = 64 << 20  # of all backgrounds together; 64 Kinects' take about 10 MB

_RESTORED = "restored from"


def restore_earlier(site_file: Path, number: int | None) -> None:
    """Restores that number, or else the newest sound calibration, a finished one if any."""
    folder = calibration_folder(site_file)
    files = history(folder)
    if number is not None:
        if number not in files:
            raise UserError(
                f"there is no calibration {number}. `tagfloor calibrate history` lists them."
            )
        return _restore(site_file, files[number], folder, f"number {number}")
    newest = list(reversed(files))
    is_undo = description(folder / NAME)["change"].startswith(_RESTORED)
    if not is_undo:
        with suppress(UserError):  # without a good site file, none is known to be finished
            site = load_site(site_file)
            newest.sort(key=lambda one: not _is_finished(site, files[one]))
    for candidate in newest:
        with suppress(UserError):
            return _restore(site_file, files[candidate], folder, f"number {candidate}")
    raise UserError(f"{folder} holds no earlier calibration. Give a backup with --from.")


def _is_finished(site: Site, file: Path) -> bool:
    try:
        return not calibrated(site, read_calibration(file)).steps_left()
    except UserError:
        return False


def restore_recorded(site_file: Path, recording: Path) -> None:
    if not (recording / NAME).exists():
        raise UserError(
            f"{recording} has no {NAME}. Run `tagfloor calibrate sensors --from` on it."
        )
    known = read_calibration(recording / NAME).sensors
    if any(sensor.name not in known for sensor in load_site(site_file).sensors):
        raise UserError(f"{recording} lacks sensors of {site_file}. Give a recording of this site.")
    _restore(site_file, recording / NAME, recording, recording.name)


def _restore(site_file: Path, file: Path, folder: Path, origin: str) -> None:
    calibration = read_calibration(file)
    install(site_file, calibration, stored_backgrounds(calibration, folder), origin)


def install(
    site_file: Path, calibration: Calibration, backgrounds: dict[str, bytes], origin: str
) -> None:
    folder = calibration_folder(site_file)
    _write_backgrounds(folder, backgrounds)
    save_calibration(folder, calibration, f"{_RESTORED} {origin}")


def copy_calibration(source: Path, target: Path) -> None:
    """Copies the current calibration and its backgrounds, if there is one."""
    if (source / NAME).exists():
        calibration = read_calibration(source / NAME)
        _write_backgrounds(target, stored_backgrounds(calibration, source))
        replace_file(target / NAME, calibration_bytes(calibration))


def _write_backgrounds(folder: Path, backgrounds: dict[str, bytes]) -> None:
    for name, data in backgrounds.items():
        replace_file(folder / BACKGROUNDS / name, data)


def stored_backgrounds(calibration: Calibration, folder: Path) -> dict[str, bytes]:
    def read(name: str, size: int) -> bytes:
        try:
            return read_start(folder / name, size)
        except FileNotFoundError:
            raise UserError(f"{folder / name} is missing. Try another copy.") from None

    return sound_backgrounds(calibration, read, folder)


def sound_backgrounds(
    calibration: Calibration, read: Callable[[str, int], bytes], source: Path
) -> dict[str, bytes]:
    """`read` gives a part by its name, up to a number of bytes."""
    backgrounds, room = {}, MOST_BYTES
    for name in sorted(backgrounds_of(calibration)):
        backgrounds[name] = data = read(f"{BACKGROUNDS}/{name}", room + 1)
        if (room := room - len(data)) < 0:
            raise UserError(
                f"the backgrounds of {source} are over {MOST_BYTES >> 20} MB, their limit."
            )
        if background_name(data) != name:
            raise UserError(f"the background {name} of {source} is damaged. Try another copy.")
    return backgrounds
