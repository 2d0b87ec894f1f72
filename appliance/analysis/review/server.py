"""What the review's page asks for."""

from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from pydantic import ValidationError
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from appliance.analysis.review.doubts import find_doubts
from appliance.analysis.review.edits import DELETED, Edit, finished
from appliance.analysis.review.height_map import HeightMap
from appliance.analysis.review.workspace import Workspace
from appliance.behaviour.breakdowns.episodes import runs
from appliance.model.clips import TAGGER, UNKNOWN, Clip
from appliance.model.errors import UserError
from native.arrays import Floats

_MOST_DOUBTS, _CHUNK_SECONDS, _MARGIN = 2000, 10.0, 0.7


class Review:
    """Handlers that read or change the workspace are coroutines, so they run one at a time."""

    def __init__(self, workspace: Workspace, height_map: HeightMap | None) -> None:
        self._workspace, self._height_map, self._writing = workspace, height_map, Lock()
        found = [
            (one, n) for n, clip in enumerate(workspace.originals) for one in find_doubts(clip)
        ]
        self._doubts = sorted(found, key=lambda pair: -pair[0].score)[:_MOST_DOUBTS]

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/sessions/{session:int}", self._session),
            Route("/sessions/{session:int}/rows/{chunk:int}", self._rows),
            Route("/sessions/{session:int}/heights/{frame:int}", self._heights),
            Route("/edit", self._change, methods=["POST"]),
            Route("/undo", self._change, methods=["POST"]),
            Route("/redo", self._change, methods=["POST"]),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ]

    def export(self) -> None:
        with self._writing:
            self._workspace.export()

    def _clip(self, request: Request) -> Clip:
        if (number := request.path_params["session"]) >= len(self._workspace.clips):
            raise UserError(f"There is no session {number}.")
        clip: Clip = self._workspace.clips[number]
        return clip

    async def _session(self, request: Request) -> Response:
        clip, clips = self._clip(request), self._workspace.clips
        doubts = [
            {"session": n, "kind": kind, "t": t, "ids": _ids(clips[n], rows)}
            for (_, kind, t, rows), n in self._doubts
        ]
        about = {
            "file": self._workspace.out.name,
            "sessions": [one.name for one in clips],
            "edits": len(self._workspace.edits),
            "hasHeights": self._height_map is not None,
            "chunkSeconds": _CHUNK_SECONDS,
            "doubts": doubts,
            "times": clip.times.tolist(),
            "box": np.concatenate(_box(clip)).tolist(),
        }
        return JSONResponse(about | _timeline(finished(clip)))

    async def _rows(self, request: Request) -> Response:
        """Frame, id, x, y and role."""
        clip = self._clip(request)
        rows = (clip.t - clip.t[0]) // _CHUNK_SECONDS == min(request.path_params["chunk"], 1 << 40)
        rows &= clip.player != DELETED
        role = np.full(rows.sum(), UNKNOWN) if clip.role is None else clip.role[rows]
        columns = clip.frame[rows], np.array(clip.ids)[clip.player[rows]], *clip.xy[rows].T, role
        return JSONResponse(list(zip(*(one.tolist() for one in columns), strict=True)))

    def _heights(self, request: Request) -> Response:
        clip, frame = self._clip(request), request.path_params["frame"]
        if not self._height_map or frame >= len(clip.times):
            raise UserError("There is no recording of that moment.")
        return Response(
            self._height_map.png(clip.times[frame], *_box(clip)), media_type="image/png"
        )

    async def _change(self, request: Request) -> Response:
        if request.url.path.endswith("/edit"):
            try:
                edit = Edit.model_validate_json(await request.body())
            except ValidationError as error:
                raise UserError(f"That is no edit: {error.errors()[0]['msg']}.") from None
            self._workspace.add(edit)
        else:
            is_undo = request.url.path.endswith("/undo")
            edit = self._workspace.undo() if is_undo else self._workspace.redo()
        return JSONResponse(edit.model_dump(), background=BackgroundTask(self.export))


def _ids(clip: Clip, rows: tuple[int, ...]) -> list[str]:
    return list(dict.fromkeys(clip.ids[one] for one in clip.player[[*rows]] if one != DELETED))


def _box(clip: Clip) -> tuple[Floats, Floats]:
    low, high = np.percentile(clip.xy[:: 1 + len(clip.t) // 20_000], [0.05, 99.95], axis=0)
    return low - _MARGIN, high + _MARGIN


def _timeline(clip: Clip) -> dict[str, Any]:
    tracks, activities = [], []
    for name, rows in zip(clip.ids, clip.player_rows, strict=True):
        if len(rows):
            t = clip.t[rows]
            stays = np.split(t, np.flatnonzero(np.diff(t) > 1.0) + 1)
            spells = [] if clip.role is None else runs(t, clip.role[rows] == TAGGER)
            spans = {
                "seen": [(one[0], one[-1]) for one in stays],
                "tagger": [s[1:] for s in spells],
            }
            tracks.append({"id": name, **spans})
    if clip.activity is not None and len(clip.t):
        labels = np.maximum.reduceat(clip.activity, clip.starts[:-1])
        names, codes = np.unique(np.append("", labels), return_inverse=True)
        activities = [(start, end, names[n]) for n, start, end in runs(clip.times, codes[1:])]
    return {"tracks": tracks, "activities": activities}
