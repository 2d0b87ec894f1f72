"""Reading a file up to a limit, since any file may turn out to be huge."""

from pathlib import Path

from appliance.model.errors import UserError


def read_start(path: Path, most_bytes: int) -> bytes:
    with path.open("rb") as file:
        return file.read(most_bytes)


def read_text(path: Path, most_bytes: int) -> str:
    data = read_start(path, most_bytes + 1)
    if len(data) > most_bytes:
        raise UserError(f"{path} is over {most_bytes >> 20} MB, the limit for this kind of file.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{path} is not UTF-8 text (line {line}). Save it as UTF-8: a table as plain CSV, and "
            "not as a workbook or an archive."
        ) from None
