"""What the chart and the exported page both show of a feature: its rows, and the target in each."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pdsplit._utils.arrays import Floats
from pdsplit._utils.messages import amount
from pdsplit.binning.binned import Binned
from pdsplit.binning.levels import Levels
from pdsplit.counting.design import Target
from pdsplit.measures import scores
from pdsplit.measures.counts import Counts
from pdsplit.measures.sums import Sums
from pdsplit.render.charts import marks
from pdsplit.render.text import share


class Dots(NamedTuple):
    """Each bin's event rate or mean, which is NaN if it has none; its interval; and their axis."""

    title: str
    values: Floats
    low: Floats
    high: Floats
    overall: float
    domain: tuple[float, float]
    style: Callable[[float], str]


def dots_of(sums: Sums) -> Dots | None:
    """The event rates or the means. None says that only the mix of classes can be shown."""
    counts, means = sums.counts, sums.means
    if counts.binary:
        filled, (low, high) = counts.by_bin > 0, scores.rate_interval(counts)
        rates = np.where(filled, counts.rates[:, 1], np.nan)
        # The wide interval of a tiny bin may run off the end, rather than squash the others.
        end = min(float(high[filled].max()), 1.5 * float(np.nanmax(rates)))
        return Dots(
            "event rate", rates, low, high, counts.class_shares.item(1), (0, end or 1), share
        )
    if means is None or not np.isfinite(means).any() or np.isinf(means).any():
        return None
    known = means[~np.isnan(means)]
    overall = float(np.average(known, weights=counts.by_bin[~np.isnan(means)]))
    margin = float(np.ptp(known)) / 12 or 1
    domain = float(known.min()) - margin, float(known.max()) + margin
    return Dots("mean", means, means, means, overall, domain, amount)


def bins_in_order(binned: Binned, most: int) -> tuple[list[str], list[list[int]], Sums]:
    """The labels, codes and sums of the rows to show. Levels past the `most` largest are one."""
    bins, shown = binned.bins, binned.shown
    labels = bins.labels
    pooled = shown[(shown >= bins.first_level) & (shown < bins.missing)]
    rest = pooled[np.argsort(-binned.sums.sizes[pooled], kind="stable")[most:]]
    rest = rest if len(rest) > 1 else rest[:0]
    listed = np.setdiff1d(shown, rest)
    means, counts = binned.sums.means, binned.sums.counts
    # Text has no order of its own, so it goes by outcome. Categories keep theirs.
    unordered = isinstance(bins, Levels) and bins.spelling.rule != "exact" and not bins.order
    if unordered and (counts.binary or means is not None):
        outcome = (counts.rates[:, 1] if means is None else np.fmax(means, -1e308))[listed]
        listed = listed[np.where(listed < bins.regular, -outcome, np.inf).argsort(kind="stable")]
    rows = [(labels[code], [code]) for code in listed.tolist()]
    if len(rest):
        before = sum(codes[0] <= rest.max() or codes[0] < bins.regular for _, codes in rows)
        rows.insert(before, (f"({len(rest):,} other levels)", sorted(rest.tolist())))
    row_of = np.zeros(bins.missing + 1, int)
    for place, (_, codes) in enumerate(rows):
        row_of[codes] = place
    sums = binned.sums.discreet().merged(row_of, len(rows))
    return [label for label, _ in rows], [codes for _, codes in rows], sums


def class_colours(counts: Counts, target: Target) -> tuple[list[tuple[Any, str]], Floats]:
    """A legend of the classes that the feature says most about, and each bin's share of those."""
    telling = np.argsort(-(counts.residuals**2).sum(axis=0), kind="stable")
    telling = telling[counts.by_class[telling] > 0]
    named = np.sort(telling[: len(marks.CLASS_COLOURS)]).tolist()
    key = list(zip((target.classes[which] for which in named), marks.CLASS_COLOURS, strict=False))
    shares = counts.rates[:, named]
    if others := len(telling) - len(named):
        key.append((f"({others:,} more)", marks.GREY))
        shares = np.column_stack([shares, counts.rates[:, telling[len(named) :]].sum(axis=1)])
    return key, shares
