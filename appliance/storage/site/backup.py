"""One zip file that holds a site: its site file, its calibration and the backgrounds."""

import zlib
from contextlib import suppress
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from appliance.model.errors import UserError
from appliance.site.calibration import Calibration
from appliance.site.name import name_in, site_name
from appliance.storage.files.atomic import copy_file, replace_file, replacing
from appliance.storage.files.text import read_text
from appliance.storage.site.calibration_file import (
    BACKGROUNDS,
    NAME,
    calibration_bytes,
    calibration_folder,
    load_calibrated,
    parse_calibration,
    read_calibration,
)
from appliance.storage.site.restore import (
    MOST_BYTES,
    install,
    sound_backgrounds,
    stored_backgrounds,
)
from appliance.storage.site.site_file import (
    MOST_SITE_BYTES,
    changed_keys,
    parse_site,
    with_rig,
)

_SITE = "site.toml"
_MOST_PACKED_BYTES = MOST_BYTES + (4 << 20)  # with the site file and the calibration
_UNPACKING_ERRORS = (BadZipFile, KeyError, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def write_backup(site_file: Path, out: Path) -> Path | None:
    """Returns where a different backup of that name was put."""
    calibration = load_calibrated(site_file).calibration
    backgrounds = stored_backgrounds(calibration, calibration_folder(site_file))
    parts = {_SITE: site_file.read_bytes(), NAME: calibration_bytes(calibration)}
    parts |= {f"{BACKGROUNDS}/{name}": data for name, data in backgrounds.items()}
    is_same, sums = False, {name: zlib.crc32(data) for name, data in parts.items()}
    with suppress(FileNotFoundError, BadZipFile), ZipFile(out) as earlier:
        is_same = sums == {part.filename: part.CRC for part in earlier.infolist()}
    kept = _keep_copy(out) if out.is_file() and out.stat().st_size and not is_same else None
    with replacing(out) as file, ZipFile(file, "w", ZIP_DEFLATED) as backup:
        for name, data in parts.items():
            backup.writestr(name, data)
    return kept


def other_site(site_file: Path, path: Path) -> str | None:
    """What shows that a backup is of another site, if anything does."""
    text, calibration, _ = _read_backup(path)
    own, its = site_name(site_file), name_in(text)
    if own and its:
        is_same = own.casefold() == its.casefold()
        return None if is_same else f'{path} is a backup of "{its}", and this site is "{own}".'
    here, there = (
        {sensor.serial for sensor in one.sensors.values() if sensor.serial}
        for one in (_stored_calibration(calibration_folder(site_file)), calibration)
    )
    if here and there and not here & there:
        return f"{path} has none of this site's cameras, so it may be a backup of another site."
    return None


def restore_backup(
    site_file: Path, path: Path, everything: bool = False
) -> tuple[list[str], Path | None]:
    """Returns what changes, and where the old site file went. A bad backup changes nothing."""
    text, calibration, backgrounds = _read_backup(path)
    source, before = f"the site file in {path}", ""
    if site_file.exists():
        before = site_file.read_text("utf-8-sig", "replace")
        if not everything:
            text = with_rig(read_text(site_file, MOST_SITE_BYTES), str(site_file), text, source)
            source = f"{site_file}, with the backup's rig,"
    parse_site(text, source)
    changes, kept = changed_keys(before, text), None
    changes += _changed_calibration(calibration_folder(site_file), calibration)
    if text.splitlines() != before.splitlines():
        kept = _keep_copy(site_file) if site_file.exists() else None
        replace_file(site_file, text.encode())
    install(site_file, calibration, backgrounds, path.name)
    return changes, kept


def _stored_calibration(folder: Path) -> Calibration:
    with suppress(UserError):
        return read_calibration(folder / NAME)
    return Calibration()


def _changed_calibration(folder: Path, new: Calibration) -> list[str]:
    old = _stored_calibration(folder)
    names = {**old.sensors, **new.sensors}
    parts = [f"sensor {name}" for name in names if old.sensors.get(name) != new.sensors.get(name)]
    parts += ["the picture"] * (old.picture != new.picture)
    return [f"The calibration of {part} becomes the backup's." for part in parts]


def _keep_copy(path: Path) -> Path:
    kept = next(one for n in count(1) if not (one := Path(f"{path}.{n}")).exists())
    copy_file(path, kept)
    return kept


def _read_backup(path: Path) -> tuple[str, Calibration, dict[str, bytes]]:
    if path.stat().st_size > _MOST_PACKED_BYTES:
        raise UserError(f"{path} is over {_MOST_PACKED_BYTES >> 20} MB, the limit for a backup.")
    with path.open("rb") as file:
        try:
            return _unpack(ZipFile(file), path)
        except _UNPACKING_ERRORS as error:
            raise UserError(
                f"{path} is not a whole backup: {error}. "
                "Give a file from `tagfloor calibrate backup`."
            ) from None


def _unpack(backup: ZipFile, path: Path) -> tuple[str, Calibration, dict[str, bytes]]:
    # Packed again by hand, its parts may lie in a folder.
    inner = min((one for one in backup.namelist() if Path(one).name == NAME), key=len, default=NAME)

    def read(name: str, size: int) -> bytes:
        part = backup.getinfo(inner.removesuffix(NAME) + name)
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others unpack with no limit
            raise BadZipFile("it is not packed as a plain zip file")
        with backup.open(part) as content:
            return content.read(size)

    site = read(_SITE, MOST_SITE_BYTES + 1)
    if len(site) > MOST_SITE_BYTES:
        raise BadZipFile(f"its site file is over {MOST_SITE_BYTES >> 20} MB")
    calibration = parse_calibration(read(NAME, MOST_BYTES), str(path))
    return site.decode("utf-8-sig"), calibration, sound_backgrounds(calibration, read, path)
