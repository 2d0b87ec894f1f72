"""A review in progress: the original tracks, the list of edits, and the two files that it saves."""

import hashlib
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from appliance.analysis.review.edits import Edit, edited, finished
from appliance.model.clips import Clip
from appliance.model.errors import UserError
from appliance.storage.files.atomic import replace_file
from appliance.storage.files.folders import file_stamp
from appliance.storage.files.text import read_text
from appliance.storage.tables.frames import frame_of, write_frame


class _Saved(BaseModel):
    format: Literal[1] = 1
    tracks: str  # a digest of the rows that the edits apply to
    edits: list[Edit]


class Workspace:
    """The list of edits is the record, and the reviewed tracks are made from it."""

    def __init__(self, originals: Sequence[Clip], out: Path) -> None:
        self.originals, self.clips, self.out = originals, list(originals), out
        self._path = out.with_suffix(".edits.json")
        self._stamp, self._digest = file_stamp(self._path), _digest(originals)
        self.edits: list[Edit] = []
        self._undone: list[Edit] = []
        self._exported: list[Edit] | None = []
        if self._path.exists():
            self._resume()
        elif out.exists():
            raise UserError(
                f"{out} exists without {self._path.name}, and is left as it is. "
                "Move it, or choose another --out."
            )

    def add(self, edit: Edit) -> None:
        self._apply(edit)
        self._undone.clear()

    def undo(self) -> Edit:
        if not self.edits:
            raise UserError("There is nothing to undo.")
        *kept, last = self.edits
        own = (edit for edit in kept if edit.session == last.session)
        self._save(kept, last.session, reduce(edited, own, self.originals[last.session]))
        self._undone.append(last)
        return last

    def redo(self) -> Edit:
        if not self._undone:
            raise UserError("There is nothing to redo.")
        self._apply(self._undone[-1])
        return self._undone.pop()

    def export(self) -> None:
        """Writes the reviewed tracks, unless they are up to date."""
        edits, clips = self.edits, list(self.clips)
        if edits != self._exported:
            write_frame(self.out, frame_of([finished(clip) for clip in clips]))
            self._exported = edits

    def _edited(self, edit: Edit) -> Clip:
        if not 0 <= edit.session < len(self.clips):
            raise UserError(f"There is no session {edit.session}.")
        return edited(self.clips[edit.session], edit)

    def _apply(self, edit: Edit) -> None:
        self._save([*self.edits, edit], edit.session, self._edited(edit))

    def _save(self, edits: list[Edit], session: int, clip: Clip) -> None:
        if file_stamp(self._path) != self._stamp:
            raise UserError(f"Something else changed {self._path}. Start the review again.")
        saved = _Saved(tracks=self._digest, edits=edits).model_dump_json(indent=1)
        try:
            replace_file(self._path, saved.encode())
        except OSError as error:
            raise UserError(f"The edit was not made. {self._path}: {error.strerror}.") from None
        self.clips[session] = clip  # first, since `export` reads the edits first, in its own thread
        self.edits, self._stamp = edits, file_stamp(self._path)

    def _resume(self) -> None:
        remedy = "It is left as it is. Move it and the reviewed tracks away, or give --out."
        try:
            saved = _Saved.model_validate_json(read_text(self._path, 64 << 20))
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
            raise UserError(
                f"{self._path} is damaged, or of a later format ({cause}). {remedy}"
            ) from None
        if saved.tracks != self._digest:
            raise UserError(f"{self._path} holds edits of other tracks than these. {remedy}")
        for number, edit in enumerate(saved.edits, 1):
            try:
                self.clips[edit.session] = self._edited(edit)
            except UserError:
                raise UserError(
                    f"edit {number} in {self._path} does not fit these tracks. {remedy}"
                ) from None
        self.edits = saved.edits
        # A review that was killed may have left the tracks an edit behind.
        self._exported = None
        self.export()


def _digest(clips: Sequence[Clip]) -> str:
    digest = hashlib.sha256()
    for clip in clips:
        for part in (repr(clip.ids).encode(), clip.t, clip.player.astype("<i8"), clip.xy):
            digest.update(part if isinstance(part, bytes) else part.tobytes())
    return digest.hexdigest()
