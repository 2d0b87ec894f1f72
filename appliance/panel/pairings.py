"""Who is let in: a file for each phone, token and unused code, named by the hash of its secret.

The panel and the technician's commands share the folder, and need no lock.
"""

import hashlib
import math
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from appliance.model.errors import UserError
from appliance.storage.files.atomic import replacing, sync_folder

CODE_SECONDS = 300.0
DAY_SECONDS = 86400.0

_LONGEST_NAME = 60

Kind = Literal["phone", "token", "code"]
_Moment = Annotated[float, Field(ge=0, le=1e11)]  # seconds since 1970


class Pairing(BaseModel, frozen=True):
    format: Literal[1] = 1
    id: str
    kind: Kind
    name: str
    made: _Moment
    expires: _Moment | None

    def holds(self, now: float) -> bool:
        """Setting the date back does not lengthen a code's life."""
        return now < (self.expires or math.inf) and (self.kind != "code" or now >= self.made)


class Pairings:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, kind: Kind, name: str, seconds: float | None) -> str:
        """Returns its secret, which is kept nowhere."""
        if not (name.isprintable() and len(name) <= _LONGEST_NAME):
            raise UserError(f"a name is one line of up to {_LONGEST_NAME} letters.")
        secret, now = secrets.token_hex(16), time.time()
        for file, old in self._stored().items():
            if not old.holds(now):
                file.unlink(missing_ok=True)
        path, expires = self._path(secret), seconds and now + seconds
        pairing = Pairing(id=path.stem[:8], kind=kind, name=name, made=now, expires=expires)
        with replacing(path) as stream:
            os.fchmod(stream.fileno(), 0o644)  # the folder keeps out all but its two users
            stream.write(pairing.model_dump_json(indent=2).encode())
        return secret

    def find(self, secret: str) -> Pairing | None:
        pairing = _read(self._path(secret))
        return pairing if pairing and pairing.holds(time.time()) else None

    def redeem(self, code: str, name: str, seconds: float) -> str | None:
        """Swaps a code for a phone's secret. The phone gets `name` if the code has none."""
        if not ((offer := self.find(code)) and offer.kind == "code"):
            return None
        secret = self.add("phone", offer.name or name, seconds)  # a full disk spends no code
        self.withdraw(code)
        return secret

    def withdraw(self, secret: str) -> None:
        self._path(secret).unlink(missing_ok=True)

    def listed(self) -> list[Pairing]:
        holding = (one for one in self._stored().values() if one.holds(time.time()))
        return sorted(holding, key=lambda one: one.made)

    def revoke(self, pairings: list[Pairing]) -> None:
        for file, stored in self._stored().items():
            if stored in pairings:
                file.unlink(missing_ok=True)
                sync_folder(self._folder)

    def _stored(self) -> dict[Path, Pairing]:
        files = self._folder.iterdir() if self._folder.exists() else ()
        return {file: one for file in files if file.suffix == ".json" and (one := _read(file))}

    def _path(self, secret: str) -> Path:
        return self._folder / f"{hashlib.sha256(secret.encode(errors='replace')).hexdigest()}.json"


def _read(file: Path) -> Pairing | None:
    """A damaged file lets nobody in."""
    with suppress(OSError, ValueError):
        return Pairing.model_validate_json(file.read_bytes())
    return None


def pairing_link(url: str, code: str) -> str:
    return f"{url}/pair/{code}"
