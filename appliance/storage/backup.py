"""One zip file that holds a site: its site file, its calibration and the backgrounds."""

import zlib
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from appliance.calibration import Calibration, calibrated
from appliance.errors import UserError
from appliance.storage.atomic import replace_file, replacing
from appliance.storage.calibration_file import (
    BACKGROUNDS,
    NAME,
    background_name,
    backgrounds_of,
    calibration_bytes,
    calibration_folder,
    described_history,
    history,
    load_calibrated,
    parse_calibration,
    read_calibration,
    save_calibration,
)
from appliance.storage.recording import SITE
from appliance.storage.site_file import load_site

_MOST_BYTES = 40 << 20  # for any one part


def write_backup(site_file: Path, out: Path) -> None:
    calibration, folder = load_calibrated(site_file).calibration, calibration_folder(site_file)
    backgrounds = _parts_in(folder, folder / NAME)[1] if backgrounds_of(calibration) else {}
    with replacing(out) as file, ZipFile(file, "w", ZIP_DEFLATED) as backup:
        backup.writestr(SITE, site_file.read_bytes())
        backup.writestr(NAME, calibration_bytes(calibration))
        for name, data in sorted(backgrounds.items()):
            backup.writestr(f"{BACKGROUNDS}/{name}", data)


def restore_backup(site_file: Path, path: Path) -> Path | None:
    """Nothing is written until all is found sound. Returns where another site file was put."""
    try:
        with ZipFile(path) as backup:
            # Packed again by hand, its parts may lie in a folder.
            inner = min(
                (one for one in backup.namelist() if Path(one).name == NAME), key=len, default=NAME
            )

            def read(name: str) -> bytes:
                with backup.open(inner.removesuffix(NAME) + name) as part:
                    return part.read(_MOST_BYTES)

            site, parts = read(SITE), _sound_parts(read, path)
    except (BadZipFile, KeyError, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UserError(
            f"{path} is not a whole backup: {error}. Give a file from `tagfloor calibrate backup`."
        ) from None
    with TemporaryDirectory() as folder:
        (Path(folder) / SITE).write_bytes(site)
        load_site(Path(folder) / SITE)
    kept = None
    if site_file.exists() and site_file.read_bytes() != site:
        kept = next(one for n in range(1, 10**6) if not (one := Path(f"{site_file}.{n}")).exists())
        replace_file(kept, site_file.read_bytes())
    replace_file(site_file, site)
    _install(calibration_folder(site_file), *parts, f"restored from {path.name}")
    return kept


def restore_earlier(site_file: Path, number: int | None) -> None:
    """With no number, the newest that is sound and, if there is one, finished."""
    folder = calibration_folder(site_file)
    files = history(folder)
    if number is not None and number not in files:
        raise UserError(
            f"there is no calibration {number}. `tagfloor calibrate history` lists them."
        )
    newest = list(reversed(files))
    if files and not described_history(folder)[-1]["change"].startswith("restored"):  # an undo
        newest.sort(key=lambda one: not _is_finished(site_file, files[one]))
    for candidate in newest if number is None else [number]:
        try:
            parts = _parts_in(folder, files[candidate])
        except (UserError, FileNotFoundError):
            if number is not None:
                raise
        else:
            return _install(folder, *parts, f"restored from number {candidate}")
    raise UserError(f"{folder} holds no earlier calibration. Give a backup with --from.")


def _is_finished(site_file: Path, file: Path) -> bool:
    try:
        return not calibrated(load_site(site_file), read_calibration(file)).steps_left()
    except UserError:
        return False


def restore_recorded(site_file: Path, recording: Path) -> None:
    if not (recording / NAME).exists():
        raise UserError(
            f"{recording} has no {NAME}. Run `tagfloor calibrate sensors --from` on it."
        )
    calibration, backgrounds = _parts_in(recording, recording / NAME)
    if not {one.name for one in load_site(site_file).sensors} <= set(calibration.sensors):
        raise UserError(f"{recording} lacks sensors of {site_file}. Give a recording of this site.")
    _install(
        calibration_folder(site_file), calibration, backgrounds, f"restored from {recording.name}"
    )


def _parts_in(folder: Path, file: Path) -> tuple[Calibration, dict[str, bytes]]:
    return _sound_parts(lambda name: (file if name == NAME else folder / name).read_bytes(), file)


def _sound_parts(
    read: Callable[[str], bytes], source: Path
) -> tuple[Calibration, dict[str, bytes]]:
    calibration = parse_calibration(read(NAME), str(source))
    backgrounds = {name: read(f"{BACKGROUNDS}/{name}") for name in backgrounds_of(calibration)}
    for name, data in backgrounds.items():
        if background_name(data) != name:
            raise UserError(f"the background {name} of {source} is damaged. Try another copy.")
    return calibration, backgrounds


def _install(
    folder: Path, calibration: Calibration, backgrounds: dict[str, bytes], change: str
) -> None:
    for name, data in backgrounds.items():
        replace_file(folder / BACKGROUNDS / name, data)
    save_calibration(folder, calibration, change)
