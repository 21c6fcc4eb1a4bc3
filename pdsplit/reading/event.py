"""Which class of a target is the event."""

import math
from typing import Any

import pandas as pd

from pdsplit._utils.messages import UnknownName, listing, quoted
from pdsplit.reading.cells import as_text
from pdsplit.reading.two_classes import NO, YES

_EVENTS = {
    *("true", "t", "yes", "y", "ja", "oui", "si", "sí"),
    *("positive", "pos", "event", "bad", "default", "defaulted", "delinquent", "charged off"),
    *("churn", "churned", "fraud", "spam"),
}
_NON_EVENTS = {"false", "no", "negative", "neg", "control", "healthy", "normal", "benign"}


def find_class(positive: Any, classes: list[Any], labels: list[str], name: str) -> int:
    """The class that `positive=` names."""
    text = str(positive) if isinstance(positive, tuple) else as_text(positive)
    attempts: tuple[tuple[Any, list[Any]], ...] = (
        (text, labels),
        (text.strip().casefold(), [label.casefold() for label in labels]),
        (None if positive is pd.NA else positive, classes),
    )
    for wanted, choices in attempts:
        if wanted in choices:
            return choices.index(wanted)
    raise UnknownName(
        f"positive={quoted(positive)} is not a class of {name}. Choose from {listing(classes, 20)}."
    )


def likely_event(classes: list[Any], sizes: list[float]) -> tuple[int, str | None]:
    """The event among two classes, and the reason if it is not plain from its name."""
    words = [str(value).strip().casefold() for value in classes]
    for event in (0, 1):
        if words[event] in YES and words[1 - event] in {*NO, "-1"}:
            return event, None
    yes, no = [word in _EVENTS for word in words], [word in _NON_EVENTS for word in words]
    if yes[0] != yes[1]:
        return yes.index(True), None
    if no[0] != no[1]:
        return no.index(False), None
    if not math.isclose(sizes[0], sizes[1]):
        return int(sizes[1] < sizes[0]), "the rarer class"
    last = int(words[1] > words[0]) if isinstance(classes[0], str) else 1
    return last, "the last in sorted order"
