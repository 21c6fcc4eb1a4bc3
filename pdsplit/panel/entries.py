"""What is typed into the panel's box of edges or groups."""

import json
import math
import re
from itertools import chain
from typing import Any

from pdsplit.binning.bins import Bins
from pdsplit.binning.ranges import Ranges
from pdsplit.reading.numbers import parse_number

_TYPED_LEVELS = 200
_THOUSANDS = re.compile(r"[-$€£]*[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")
_EITHER = re.compile(r"-?[1-9][0-9]{0,2}(,[1-9][0-9]{2})+(\.[0-9]+)?")
_LEVEL = re.compile(r'\s*("(?:[^"\\]|\\.)*"|[^|;]*?)\s*([|;]|$)')


def as_entry(bins: Bins) -> str:
    """Bins as they would be typed: `10, 20` or `a | b; c`."""
    if isinstance(bins, Ranges):
        return ", ".join(map(bins.scale.label, bins.edges))
    if len(bins.codes) > _TYPED_LEVELS:
        return ""
    return "; ".join(" | ".join(map(_typed, group)) for group in bins.members() if len(group) > 1)


def _typed(level: str) -> str:
    plain = level and level == level.strip() and not set(level) & set('|;"')
    return level if plain else json.dumps(level, ensure_ascii=False)


def read_entry(entry: str, bins: Bins) -> list[Any] | None:
    """The `bins` argument that an entry stands for. `rebin` makes the remaining checks."""
    if not entry.strip():
        return None
    found = _edges(entry, bins) if isinstance(bins, Ranges) else _groups(entry)
    if not found:
        example = "edges such as 10, 20" if bins.ordered else "groups such as a | b; c | d"
        raise ValueError(f"Type {example}. An empty box restores the method's own bins.")
    return found


def _groups(entry: str) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for level, after in _LEVEL.findall(entry):
        if level:
            groups[-1].append(json.loads(level) if level[0] == level[-1] == '"' else level)
        if after == ";":
            groups.append([])
    return [group for group in groups if group]


def _edges(entry: str, bins: Ranges) -> list[Any]:
    if bins.scale.form != "number":
        return [word.strip() for word in re.split("[,;]", entry) if word.strip()]
    words = [word for word in re.split(r",?[\s;]+", entry.strip()) if word]
    if len(words) == 1 and _EITHER.fullmatch(word := words[0]):
        raise ValueError(
            f"{word} could be one edge or several. Type {word.replace(',', '')}, "
            f"or {word.replace(',', ', ')}."
        )
    pieces = ([word] if _THOUSANDS.fullmatch(word) else word.split(",") for word in words)
    edges: list[Any] = []
    for word in filter(None, chain.from_iterable(pieces)):
        point = bins.scale.point(parse_number(word, ".") if _THOUSANDS.fullmatch(word) else word)
        if not math.isinf(point):  # the outer bins are open anyway
            edges.append(word if math.isnan(point) else bins.scale.value(point))
    return edges
