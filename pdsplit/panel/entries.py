"""What is typed into the panel's box of edges or groups, and the Python that does the same."""

import math
import re
from typing import Any

from pdsplit.binning.bins import Bins, Ranges

_THOUSANDS = re.compile(r"0[0-9]+")
_TYPED_LEVELS = 200


def as_entry(bins: Bins) -> str:
    """Bins as they would be typed: `10, 20` or `a | b; c`."""
    if isinstance(bins, Ranges):
        return ", ".join(map(bins.scale.label, bins.edges))
    if len(bins.codes) > _TYPED_LEVELS:
        return ""
    return "; ".join(" | ".join(group) for group in bins.members() if len(group) > 1)


def read_entry(entry: str, bins: Bins) -> list[Any]:
    """The `bins` argument that an entry stands for. `rebin` makes the remaining checks."""
    if not isinstance(bins, Ranges):
        groups = ([level.strip() for level in group.split("|")] for group in entry.split(";"))
        return [levels for group in groups if (levels := [level for level in group if level])]
    words = [word.strip() for word in re.split("[,;]", entry) if word.strip()]
    if bins.scale.form != "number":
        return list(words)
    words = [part for word in words for part in word.split()]
    if any(_THOUSANDS.fullmatch(word) for word in words):
        raise ValueError("Commas separate the edges, so type 1000 rather than 1,000.")
    points = map(bins.scale.point, words)
    return [
        word if point != point else bins.scale.value(point)
        for word, point in zip(words, points, strict=True)
        if not math.isinf(point)  # the outer bins are open anyway
    ]


def as_call(method: str, /, *arguments: Any, **options: Any) -> str:
    """A method call as Python."""
    listed = [*map(_literal, arguments), *(f"{key}={_literal(options[key])}" for key in options)]
    return f".{method}({', '.join(listed)})"


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    code = repr(value)
    return f'"{code[1:-1]}"' if code[0] == "'" and '"' not in code else code
