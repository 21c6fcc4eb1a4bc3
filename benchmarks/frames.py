"""Seeded frames to time. The target is `y`, with about 20% events."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import ndtr

Maker = Callable[[np.random.Generator, int], object]


def words(rng: np.random.Generator, rows: int, levels: int, dtype: str = "str") -> pd.Series:
    """Text of so many levels."""
    names = pd.Series([f"level {code}" for code in range(levels)]).astype(dtype)
    return names.take(rng.integers(0, levels, rows)).reset_index(drop=True)


def frame(
    rows: int, numbers: int, texts: int = 0, seed: int = 0, hard: bool = False
) -> pd.DataFrame:
    """Normal, lognormal and uniform numbers, a quarter of them predictive, and text.

    The `hard` mix has heavy tails, counts, zeros, a large offset and gaps instead.
    """
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=rows)
    columns: dict[str, object] = {}
    for place in range(numbers):
        x = rng.normal(size=rows) + (risk * rng.uniform(0.1, 0.8) if place % 4 == 0 else 0)
        plain = x, np.exp(x), rng.uniform(18, 90, rows), 600 + 50 * x
        columns[f"n{place}"] = _harder(rng, x, place) if hard else plain[place // 4 % 4]
    for place, levels in enumerate(np.geomspace(3, 300, texts).astype(int)):
        columns[f"t{place}"] = words(rng, rows, min(levels, rows // 20))
    return pd.DataFrame(columns).assign(y=(risk + rng.normal(size=rows) > 1.2).astype(int))


def _harder(rng: np.random.Generator, x: np.ndarray, place: int) -> np.ndarray:
    makers = (
        lambda: x,
        lambda: ndtr(-x) ** -0.7,
        lambda: rng.poisson(3 * np.exp(x / 4)),
        lambda: np.where(x < 0.25, 0, rng.exponential(size=len(x))),
        lambda: 1.7e12 + x,
    )
    values = makers[place % 5]()
    return np.where(rng.random(len(x)) < 0.1, np.nan, values) if place % 4 == 1 else values


COLUMN_KINDS: dict[str, Maker] = {
    "normal": lambda rng, rows: rng.normal(size=rows),
    "heavy-tailed": lambda rng, rows: rng.pareto(0.8, rows),
    "small integers": lambda rng, rows: rng.poisson(3, rows),
    "prices": lambda rng, rows: rng.gamma(2, 3, rows).round(1),
    "mostly zero": lambda rng, rows: rng.exponential(size=rows) * (rng.random(rows) < 0.1),
    "a tenth missing": lambda rng, rows: np.where(
        rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)
    ),
    "a large offset": lambda rng, rows: 1.7e12 + rng.normal(size=rows),
    "sorted": lambda rng, rows: np.sort(rng.normal(size=rows)),
    "float32": lambda rng, rows: rng.normal(size=rows).astype("float32"),
    "nullable": lambda rng, rows: pd.array(rng.integers(0, 10**5, rows), "Int64").shift(rows // 20),
    "Arrow floats": lambda rng, rows: pd.array(rng.normal(size=rows), "float64[pyarrow]"),
    "flags": lambda rng, rows: rng.random(rows) < 0.3,
    "dates": lambda rng, rows: np.datetime64("2020", "s") + rng.integers(0, 10**8, rows),
    "str": lambda rng, rows: words(rng, rows, 30),
    "object": lambda rng, rows: words(rng, rows, 30, "object"),
    "object, each cell its own": lambda rng, rows: words(rng, rows, 30, "object") + "s",
    "category": lambda rng, rows: words(rng, rows, 300, "category"),
}
