"""One zip file that holds a site: its site file, its calibration and the backgrounds."""

import shutil
import zlib
from contextlib import suppress
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from appliance.calibration import Calibration
from appliance.errors import UserError
from appliance.storage.atomic import replace_file, replacing
from appliance.storage.calibration_file import (
    BACKGROUNDS,
    NAME,
    calibration_bytes,
    calibration_folder,
    load_calibrated,
    parse_calibration,
)
from appliance.storage.restoring import MOST_BYTES, install, sound_backgrounds, stored_backgrounds
from appliance.storage.site_file import MOST_SITE_BYTES, parse_site

_SITE = "site.toml"
_MOST_PACKED_BYTES = MOST_BYTES + (4 << 20)  # with the site file and the calibration


def write_backup(site_file: Path, out: Path) -> Path | None:
    """Returns where a different backup of that name was put."""
    calibration = load_calibrated(site_file).calibration
    backgrounds = stored_backgrounds(calibration, calibration_folder(site_file))
    parts = {_SITE: site_file.read_bytes(), NAME: calibration_bytes(calibration)}
    parts |= {f"{BACKGROUNDS}/{name}": data for name, data in backgrounds.items()}
    kept = None
    with suppress(FileNotFoundError, BadZipFile), ZipFile(out) as earlier:
        sums = {name: zlib.crc32(data) for name, data in parts.items()}
        if sums != {part.filename: part.CRC for part in earlier.infolist()}:
            kept = _keep_copy(out)
    with replacing(out) as file, ZipFile(file, "w", ZIP_DEFLATED) as backup:
        for name, data in parts.items():
            backup.writestr(name, data)
    return kept


def restore_backup(site_file: Path, path: Path) -> Path | None:
    """Nothing is written until all is found sound. Returns where another site file was put."""
    site, calibration, backgrounds = _read_backup(path)
    kept = None
    if site_file.exists() and site_file.read_bytes() != site:
        kept = _keep_copy(site_file)
    replace_file(site_file, site)
    install(site_file, calibration, backgrounds, path.name)
    return kept


def _keep_copy(path: Path) -> Path:
    kept = next(one for n in count(1) if not (one := Path(f"{path}.{n}")).exists())
    with replacing(kept) as copy, path.open("rb") as original:
        shutil.copyfileobj(original, copy)
    return kept


def _read_backup(path: Path) -> tuple[bytes, Calibration, dict[str, bytes]]:
    if path.stat().st_size > _MOST_PACKED_BYTES:
        raise UserError(f"{path} is over {_MOST_PACKED_BYTES >> 20} MB, the limit for a backup.")
    with path.open("rb") as file:
        try:
            return _unpack(ZipFile(file), path)
        except (
            BadZipFile,
            KeyError,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            ValueError,
        ) as error:
            raise UserError(
                f"{path} is not a whole backup: {error}. "
                "Give a file from `tagfloor calibrate backup`."
            ) from None


def _unpack(backup: ZipFile, path: Path) -> tuple[bytes, Calibration, dict[str, bytes]]:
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
    parse_site(site.decode("utf-8-sig"), f"the site file in {path}")
    calibration = parse_calibration(read(NAME, MOST_BYTES), str(path))
    return site, calibration, sound_backgrounds(calibration, read, path)
