"""The JSON format of a saved report. `docs/format.md` describes it.

Files outlive the code: a change to what is written needs a new VERSION, and `parse` must
still read the older ones. Version 1 only lacks keys that have defaults.
"""

import dataclasses
import datetime as dt
import hashlib
import json
import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pdsplit.reading.scales import DateScale, DurationScale, NumberScale
from pdsplit.reading.spelling import Spelling
from pdsplit.scoring import Scores
from pdsplit.study import Study
from pdsplit.tally.bins import NO_WORDS, Bins, Groups, Intervals
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.design import Design
from pdsplit.tally.sums import Tally, layer_names
from pdsplit.tally.target import Target

FORMAT, VERSION = "pdsplit report", 2
_SCALES = {scale.form: scale for scale in (NumberScale, DateScale, DurationScale)}
_TAGGED: dict[str, Any] = {
    "tuple": lambda items: tuple(map(_from_value, items)),
    "float": float,
    "timestamp": pd.Timestamp,
    "timedelta": pd.Timedelta,
    "date": dt.date.fromisoformat,
}


def dump(study: Study, columns: Mapping[Hashable, Column], scores: Scores) -> bytes:
    """A report's parts as the bytes of a file."""
    target = study.target
    report = {
        "target": {
            "name": _to_value(target.name),
            "classes": list(map(_to_value, target.classes)),
            "class_sizes": study.class_sizes,
            "numeric": target.numeric,
            "class_of": target.class_of,
            "bins": _to_bins(target.bins),
        },
        "rows": study.rows,
        "weights": _to_value(study.design.weights),
        "counts": _to_value(study.design.counts),
        "notes": study.notes,
        "features": [
            _to_column(column) | {"scores": {key: _to_value(scores[key][place]) for key in scores}}
            for place, column in enumerate(columns.values())
        ],
    }
    if study.unlabelled:
        report["unlabelled"] = study.unlabelled
    if within := study.design.within:
        report["within"] = [
            {"name": _to_value(name), "bins": _to_bins(bins), "slot": slot}
            for name, bins, slot in within
        ]
    whole = {"format": FORMAT, "version": VERSION, "sha256": _digest(report), "report": report}
    return f"{_laid_out(whole, '')}\n".encode(errors="backslashreplace")


def parse(content: bytes, path: str) -> tuple[Study, dict[Hashable, Column], Scores]:
    """A report's parts from the bytes of a file, or an error that says what is wrong with it."""
    damaged = f"{path} is damaged or was edited: save the report again with to_json."
    try:
        whole = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{damaged} It is not valid JSON ({error}).") from None
    if not isinstance(whole, dict) or whole.get("format") != FORMAT:
        raise ValueError(f"{path} is not a pdsplit report. load opens what to_json wrote.")
    version = whole.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"{path} has format version {version}, and this pdsplit reads up to {VERSION}. "
            "Upgrade pdsplit."
        )
    if version not in range(1, VERSION + 1) or whole.get("sha256") != _digest(whole.get("report")):
        raise ValueError(f"{damaged} Its version or checksum does not match.")
    try:
        return _from_report(whole["report"])
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise ValueError(f"{damaged} ({error!r})") from None


def _from_report(report: dict[str, Any]) -> tuple[Study, dict[Hashable, Column], Scores]:
    saved, features = report["target"], report["features"]
    classes = list(map(_from_value, saved["classes"]))
    bins = _from_bins(saved["bins"])
    target = Target(_from_value(saved["name"]), bins, saved["class_of"], classes, saved["numeric"])
    within = tuple(
        (_from_value(each["name"]), _from_bins(each["bins"]), each["slot"])
        for each in report.get("within", ())
    )
    weights, counts = _from_value(report["weights"]), _from_value(report["counts"])
    design = Design(target, weights, counts, within=within)
    facts = report["rows"], saved["class_sizes"], report["notes"], report.get("unlabelled", 0.0)
    study = Study(None, design, *facts)
    scores = {
        key: np.array([_from_value(feature["scores"][key]) for feature in features], float)
        for key in features[0]["scores"]
    }
    return study, {column.name: column for column in map(_from_column, features)}, scores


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


def _to_value(value: Any) -> Any:
    """A name, a class or a number. What JSON has no word for is tagged, or else kept as text."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, tuple):
        return {"tuple": list(map(_to_value, value))}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    for tag, kind in (("timestamp", dt.datetime), ("timedelta", dt.timedelta), ("date", dt.date)):
        if isinstance(value, kind):
            return {tag: str(value)}
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _from_value(saved: Any) -> Any:
    if not isinstance(saved, dict):
        return saved
    ((tag, content),) = saved.items()
    return np.nan if content == "nan" else _TAGGED[tag](content)


def _to_column(column: Column) -> dict[str, Any]:
    return {
        "name": _to_value(column.name),
        "kind": column.kind,
        "flaw": column.flaw and list(column.flaw),
        "threshold_leak": column.threshold_leak,
        "notes": column.notes,
        "binned": column.binned and _to_binned(column.binned),
        "blind": column.blind and _to_binned(column.blind),
    }


def _from_column(saved: dict[str, Any]) -> Column:
    return Column(
        name=_from_value(saved["name"]),
        kind=saved["kind"],
        binned=saved["binned"] and _from_binned(saved["binned"]),
        blind=saved["blind"] and _from_binned(saved["blind"]),
        flaw=saved["flaw"] and tuple(saved["flaw"]),
        threshold_leak=saved["threshold_leak"],
        notes=saved["notes"],
    )


def _to_binned(binned: Binned) -> dict[str, Any]:
    rows, *others = binned.tally.layers
    tables = [rows.astype(int).tolist()]
    tables += [[list(map(_to_value, row)) for row in layer.tolist()] for layer in others]
    layers = dict(zip(layer_names(len(tables)), tables, strict=True))
    return {"bins": _to_bins(binned.bins), "labels": binned.bins.labels, "tally": layers}


def _from_binned(saved: dict[str, Any]) -> Binned:
    tables = (saved["tally"][name] for name in layer_names(len(saved["tally"])))
    layers = [[list(map(_from_value, row)) for row in table] for table in tables]
    return Binned(_from_bins(saved["bins"]), Tally(np.array(layers, float)))


def _to_bins(bins: Bins) -> dict[str, Any]:
    if isinstance(bins, Groups):
        return {
            "type": "levels",
            "spelling": bins.spelling.rule,
            "kept_blanks": list(bins.spelling.kept),
            "numbers": bins.numbers,
            "spaces": bins.spaces,
            "names": bins.names,
            "apart": bins.apart,
            "spellings": list(bins.slots),
            "slots": list(bins.slots.values()),
        }
    return {
        "type": bins.scale.form,
        "scale": dataclasses.asdict(bins.scale),  # type: ignore[call-overload]
        "written": bins.written,
        "edges": list(map(_to_value, bins.edges)),
        "lone": [[slot, _to_value(value)] for slot, value in bins.lone.items()],
        "specials": list(map(_to_value, bins.specials)),
        "words": _to_bins(bins.words) if bins.words != NO_WORDS else None,
    }


def _from_bins(saved: dict[str, Any]) -> Any:
    if saved["type"] == "levels":
        spelling = Spelling(saved["spelling"], tuple(saved["kept_blanks"]))
        slots = dict(zip(saved["spellings"], saved["slots"], strict=True))
        others = (saved[key] for key in ("apart", "numbers", "spaces"))
        return Groups(spelling, saved["names"], slots, *others)
    return Intervals(
        scale=_SCALES[saved["type"]](**saved["scale"]),
        edges=[float(_from_value(edge)) for edge in saved["edges"]],
        lone={slot: float(_from_value(value)) for slot, value in saved["lone"]},
        specials=[float(_from_value(value)) for value in saved["specials"]],
        words=_from_bins(saved["words"]) if saved["words"] else NO_WORDS,
        written=saved["written"],
    )
