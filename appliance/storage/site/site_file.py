"""The site file. A wrong one gets all its errors at once, each with key, value and remedy."""

import difflib
import json
import re
import tomllib
import typing
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from pydantic_core import ErrorDetails
from tomlkit.items import AoT, Table

from appliance.model.errors import UserError
from appliance.site.lessons import lesson_key
from appliance.site.schema import MAX_NODE_SENSORS, Site
from appliance.site.section import Section
from appliance.site.venue import ProjectorPower
from appliance.storage.files.text import read_text

MOST_SITE_BYTES = 1 << 20
RIG_TABLES = ("field", "sensors", "projectors", "masks")

_MOST_ERRORS = 200
_ENDLESS_KEY = re.compile(r"(?:\.[ \t]*+[\w\"'-]++[ \t]*+){101}")  # tomllib's work is its square
# Errors reach the journal, so they do not quote what may be a password in the wrong place.
_SECRET_KEY = re.compile(r"pass|pw|secret|credential|pjlink", re.IGNORECASE)


def load_site(path: Path) -> Site:
    if not path.exists():
        raise UserError(f"there is no site file at {path}. `tagfloor plan` proposes one.")
    return parse_site(read_text(path, MOST_SITE_BYTES), str(path))


def _document(text: str, source: str) -> dict[str, Any]:
    if _ENDLESS_KEY.search(text):
        raise UserError(f"{source} has a key with over 100 dots. Keys have two at most.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{source} is not valid TOML: {error}. "
            "Put text in straight quotes, write decimals with a point, and give each key and "
            "[table] once."
        ) from None


def parse_site(text: str, source: str) -> Site:
    document = _document(text, source)
    problems = _clashes(document)
    try:
        site = Site.model_validate(document)
    except ValidationError as error:
        problems = _problems(document, error.errors()[:_MOST_ERRORS]) + problems
    if problems:
        raise UserError("\n  ".join([f"{source} needs correcting:", *problems[:_MOST_ERRORS]]))
    return site


def site_text(site: Site, leaving_out: set[str] | None = None) -> str:
    return tomlkit.dumps(site.model_dump(mode="json", exclude_defaults=True, exclude=leaving_out))


def with_rig(text: str, source: str, other: str, other_source: str) -> str:
    """A site file with another's rig. Its other tables and their comments stay as they are."""
    own, rig = _document(text, source), _document(other, other_source)
    edited = tomlkit.parse(text)
    for table in RIG_TABLES:
        if table not in rig:
            edited.pop(table, None)
        elif rig[table] != own.get(table):
            # The comments that end a table are about the next one.
            written = tomlkit.dumps({table: edited.get(table, {})})
            comments = re.findall(r"(?m)(?:^[ \t]*(?:#.*)?\r?\n)*\Z", written)
            edited[table] = rig[table]
            if isinstance(new := edited[table], AoT | Table):
                (new[-1] if isinstance(new, AoT) else new).add(tomlkit.ws(comments[0]))
    return tomlkit.dumps(edited)


def changed_keys(before: str, after: str) -> list[str]:
    """A line for each key that differs between two site files. The first may be damaged."""
    old, new = {}, dict(_keys(tomllib.loads(after)))
    with suppress(UserError):
        old = dict(_keys(_document(before, "")))

    def shown(values: dict[str, Any], key: str) -> str:
        return _shown(values[key], key) if key in values else "not set"

    return [
        f"{key}: {shown(old, key)} -> {shown(new, key)}"
        for key in old | new
        if old.get(key) != new.get(key)
    ]


def _keys(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _keys(inner, f"{key}.{name}".lstrip("."))
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for number, inner in enumerate(value, 1):
            yield from _keys(inner, f"{key}[{number}]")
    elif key:
        yield key, value


def _problems(document: dict[str, Any], errors: list[ErrorDetails]) -> list[str]:
    """A line for each wrong key, from its first error."""
    lines: dict[str, str] = {}
    for error in errors:
        key, line = _explain(document, error)
        # A list whose tables are all wrong also counts as too short.
        if not any(known.startswith(f"{key}[") for known in lines):
            lines.setdefault(key, line)
    return list(lines.values())


def _explain(document: dict[str, Any], error: ErrorDetails) -> tuple[str, str]:
    section: type[Section] | None = Site
    value: Any = document
    key, remedy = "", ""
    for part in error["loc"]:
        if section is None:
            break
        if isinstance(part, int):
            key, value = f"{key}[{part + 1}]", value[part]
            continue
        key = f"{key}.{part}".lstrip(".")
        if part not in section.model_fields:
            known = list(section.model_fields)
            close = difflib.get_close_matches(part.lower(), known, n=1)
            hint = f"The keys here are {', '.join(known)}."
            if close:
                hint = f"Did you mean {close[0]}?"
            if part == "name":
                hint = "The site's name goes above the first table."
            if _SECRET_KEY.search(part) and section is ProjectorPower:
                hint = "Remove it: a password is a systemd credential, as the manual shows."
            if isinstance(value[part], dict):
                return key, f"[{key}]: unknown table. {hint}"
            return key, f"{key} = {_shown(value[part], key)}: unknown key. {hint}"
        field = section.model_fields[part]
        remedy = f"Give {field.description}."
        if part not in value:
            return key, f"{key} is missing. {remedy}"
        value, section = value[part], _section_in(field.annotation)
    return key, f"{key} = {_shown(value, key)}: {_cause(error, key)}. {remedy}"


def _section_in(annotation: Any) -> type[Section] | None:
    for candidate in (annotation, *typing.get_args(annotation)):
        if isinstance(candidate, type) and issubclass(candidate, Section):
            return candidate
    return None


def _cause(error: ErrorDetails, key: str) -> str:
    plain = {
        "missing": "too few values",
        "too_short": "too few values",
        "too_long": "too many values",
        "tuple_type": "not a list",
        "model_type": "not a table",
        "string_pattern_mismatch": "it has other characters, or too many",
    }
    message = error["msg"].removeprefix("Value error, ")
    return plain.get(error["type"], message.replace("Input", _shown(error["input"], key), 1))


def _shown(value: object, key: str = "") -> str:
    text = json.dumps(value, default=str, ensure_ascii=False)
    inner_keys = re.findall(r'"([^"]*)": ', text)
    if any(map(_SECRET_KEY.search, [key, *inner_keys])):
        return "..."
    return text if len(text) <= 70 else f"{text[:67]}..."


def _clashes(document: dict[str, Any]) -> list[str]:
    """Finds clashes between tables before validation, so that they show beside other errors."""

    def tables(name: str) -> list[dict[str, Any]]:
        found = document.get(name)
        return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []

    lines = [
        f"sensors.{key} = {value}: used {count} times. Give each sensor its own."
        for key in ("name", "serial")
        for value, count in Counter(_shown(s[key]) for s in tables("sensors") if key in s).items()
        if count > 1
    ]
    lines += [
        f"sensors.node = {value}: used {count} times. A node takes {MAX_NODE_SENSORS} at most."
        for value, count in Counter(
            _shown(s["node"]) for s in tables("sensors") if "node" in s
        ).items()
        if count > MAX_NODE_SENSORS
    ]
    names = [_shown(lesson_key(str(one["name"]))) for one in tables("lessons") if "name" in one]
    lines += [
        f"lessons.name = {name}: used {count} times. Give each lesson its own."
        for name, count in Counter(names).items()
        if count > 1
    ]
    for key in ("name", "address"):
        values = [_shown(one[key]) for one in tables("pjlink") if key in one]
        if len(set(values)) < len(values):
            lines.append(f"pjlink.{key} is used twice. Give each projector its own.")
    if len(projectors := tables("projectors")) > 1:
        lines += [
            f"projectors[{number}].viewport is missing. Give each of several projectors its own."
            for number, projector in enumerate(projectors, 1)
            if "viewport" not in projector
        ]
    if any("connector" in one for one in projectors):
        lines += [
            f"projectors[{number}].connector is missing. Give it for all projectors, or for none."
            for number, projector in enumerate(projectors, 1)
            if "connector" not in projector
        ]
    lines += [
        f"pjlink[{number}].projector = {its}: there is no such [[projectors]] table."
        for number, one in enumerate(tables("pjlink"), 1)
        if isinstance(its := one.get("projector"), int) and its > max(len(projectors), 1)
    ]
    return lines
