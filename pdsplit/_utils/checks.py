"""Refuse a bad option, and say what would do."""

import math
from collections.abc import Collection, Iterable, Mapping
from importlib import import_module
from numbers import Integral, Real
from typing import Any

from pdsplit._utils.messages import listing, quoted, unknown


def require_choice(parameter: str, value: object, allowed: Iterable[object]) -> None:
    """Refuse an option's value unless it is one of the few allowed."""
    choices = list(allowed)
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise ValueError(f"{parameter} must be one of {listing(choices, 20)}, not {quoted(value)}.")


def require_whole(parameter: str, value: object, most: float = math.inf) -> None:
    """Refuse an option's value unless it is a whole number from 0 to `most`."""
    if not isinstance(value, Integral) or not 0 <= int(value) <= most:
        span = "of 0 or more" if most == math.inf else f"from 0 to {most}"
        raise ValueError(f"{parameter} must be a whole number {span}, not {quoted(value)}.")


def require_share(parameter: str, value: object) -> None:
    """Refuse an option's value unless it is from 0 to 1."""
    if not (isinstance(value, float | Real) and 0 <= float(value) <= 1):
        raise ValueError(f"{parameter} must be from 0 to 1, not {quoted(value)}.")


def require_extra(module: str, extra: str, call: str) -> Any:
    """Import an optional library, or say how to get it."""
    try:
        return import_module(module)
    except ImportError as error:
        install = f'In a clone of pdsplit, run: pip install ".[{extra}]"'
        raise ImportError(f"{call} needs {module}. {install}") from error


def check_names(options: Mapping[str, Any], allowed: Collection[str]) -> None:
    """Refuse a mistyped keyword, with the nearest real one."""
    for option in options:
        if option not in allowed:
            raise TypeError(str(unknown("option", option, sorted(allowed))))
