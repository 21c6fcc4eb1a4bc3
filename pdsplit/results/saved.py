"""The JSON format of a saved report. `docs/format.md` describes it.

A file holds the fields of a `Result` and of its parts, under their own names. Files outlive the
code: once a version is released, renaming a field needs a new one, and a reader for the old.
"""

import datetime as dt
import hashlib
import json
import math
from collections.abc import Callable, Hashable
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from msgspec import Struct

from pdsplit.results import version_2
from pdsplit.results.card import Card
from pdsplit.results.result import Result

VERSION = 3
_FORMATS: dict[str, type[Result | Card]] = {"pdsplit report": Result, "pdsplit scorecard": Card}
_TIMES = {"timestamp": dt.datetime, "timedelta": dt.timedelta, "date": dt.date}
_TAGGED: dict[str, Callable[[Any], Any]] = {
    "float": lambda text: np.nan if text == "nan" else float(text),
    "timestamp": pd.Timestamp,
    "timedelta": pd.Timedelta,
    "date": dt.date.fromisoformat,
    "tuple": lambda items: tuple(map(_untagged, items)),
}


def dump(result: Result | Card) -> bytes:
    """A result or a scorecard as the bytes of a file."""
    report = _plain(result)
    (name,) = (name for name, kind in _FORMATS.items() if isinstance(result, kind))
    whole = {"format": name, "version": VERSION, "sha256": _digest(report), "report": report}
    return f"{_laid_out(whole, '')}\n".encode(errors="backslashreplace")


def parse(content: bytes, path: str) -> Result | Card:
    """A result from the bytes of a file, or an error that says what is wrong with it."""
    damaged = f"{path} is damaged or was edited: save the report again with to_json."
    foreign = f"{path} is not a pdsplit report. load opens what to_json wrote."
    if content.startswith((b"<", b"PK")):  # a page or a workbook
        raise ValueError(foreign)
    try:
        whole = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{damaged} It is not valid JSON ({error}).") from None
    if not isinstance(whole, dict) or str(whole.get("format")) not in _FORMATS:
        raise ValueError(foreign)
    version = whole.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"{path} has format version {version}, and this pdsplit reads up to {VERSION}. "
            "Upgrade pdsplit."
        )
    if version == 1:
        raise ValueError(f"{path} has format version 1. Load and save it with pdsplit 0.1.0 first.")
    if version not in (2, VERSION) or whole.get("sha256") != _digest(whole.get("report")):
        raise ValueError(f"{damaged} Its version or checksum does not match.")
    try:
        report = _untagged(whole["report"])
        if version == 2:
            return version_2.result_of(report)
        return msgspec.convert(
            report, _FORMATS[whole["format"]], dec_hook=_array_or_name, str_keys=True
        )
    except (LookupError, TypeError, ValueError, AttributeError, msgspec.ValidationError) as error:
        raise ValueError(f"{damaged} ({error!r})") from None


def _digest(report: Any) -> str:
    canonical = json.dumps(report, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def _laid_out(value: Any, indent: str) -> str:
    """JSON with a line per key, where lists of plain values stay on one line."""
    inner = f"{indent}  "
    if isinstance(value, dict) and not (len(value) <= 1 and value.keys() <= _TAGGED.keys()):
        lines = (f"{inner}{_laid_out(key, '')}: {_laid_out(value[key], inner)}" for key in value)
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict) and len(value[0]) > 1:
        return "[\n" + ",\n".join(inner + _laid_out(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _plain(value: Any) -> Any:
    """Any value as JSON. What that has no word for is tagged, or else kept as text."""
    if isinstance(value, Struct):
        tag = {"type": value.__struct_config__.tag}
        fields = (tag | msgspec.structs.asdict(value)).items()
        return {key: _plain(each) for key, each in fields if each is not None or key == "name"}
    if isinstance(value, np.ndarray):
        whole = (abs(value) < 2**53).all() and not (value % 1).any()
        return value.astype(int).tolist() if whole else _plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    for name, kind in _TIMES.items():
        if isinstance(value, kind):
            return {name: str(value)}
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _untagged(saved: Any) -> Any:
    if isinstance(saved, list):
        return list(map(_untagged, saved))
    if not isinstance(saved, dict):
        return saved
    for tag, content in saved.items() if len(saved) == 1 else ():
        if tag in _TAGGED and not isinstance(content, int):  # a level of that name has a code
            return _TAGGED[tag](content)
    return {key: _untagged(each) for key, each in saved.items()}


def _array_or_name(kind: Any, saved: Any) -> Any:
    if kind is not Hashable:
        return np.array(saved, float)
    return tuple(_array_or_name(kind, each) for each in saved) if isinstance(saved, list) else saved
