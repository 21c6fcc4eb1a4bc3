"""The wording that errors, notes and reasons share."""

import difflib
import math
import warnings
from collections.abc import Collection
from contextvars import ContextVar
from inspect import currentframe
from itertools import islice

_LONGEST_QUOTE = 200

muted = ContextVar("muted", default=False)  # unlike a warnings filter, this holds for one thread


class UnknownName(KeyError, ValueError):  # noqa: N818
    """A column, feature, class or level that is not there."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would print the sentence in quotes


def quoted(value: object) -> str:
    """A name as the user would type it."""
    text = str(value)
    text = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
    return f'"{text}"' if isinstance(value, str) else text


def listing(values: Collection[object], most: int = 8) -> str:
    """The first few values, and how many more there are."""
    shown = ", ".join(quoted(value) for value in islice(values, most))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def plural(count: float, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def amount(value: float) -> str:
    """A count, a weight or a mean, with no more digits than help."""
    if math.isnan(value):
        return "-"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def two_digits(value: float) -> float:
    """An estimate, rounded to two significant digits."""
    return float(f"{value:.2g}")


def told_by_digits(high: float, low: float) -> tuple[str, str]:
    """Two amounts, with more digits if they need them to differ."""
    shown = amount(high), amount(low)
    for digits in range(4, 16):
        if shown[0] == shown[1] and not math.isclose(high, low):
            shown = f"{high:,.{digits}g}", f"{low:,.{digits}g}"
    return shown


def percent(share: float) -> str:
    """A share with the digits it needs not to read as 0% or 100%."""
    if 0 < share < 0.095:
        return f"{two_digits(share * 100):g}%"
    return f"{min(share, 0.999):.1%}" if 0.995 <= share < 1 else f"{share:.0%}"


def unknown(what: str, name: object, known: Collection[object]) -> UnknownName:
    """The error for a mistyped name: the nearest real one, or else the choices."""
    spelled = {str(choice).strip().casefold(): choice for choice in islice(known, 20_000)}
    nearest = difflib.get_close_matches(str(name).strip().casefold(), spelled, n=1)
    hint = f"Did you mean {quoted(spelled[nearest[0]])}?" if nearest else ""
    return UnknownName(f"No {what} {quoted(name)}. {hint or f'Choose from {listing(known)}.'}")


def warn(message: str) -> None:
    """Warn, pointing at the user's line rather than at ours."""
    if muted.get():
        return
    frame, level = currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "pdsplit":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
