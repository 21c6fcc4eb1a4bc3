"""The chart of one feature's bins."""

import math
from typing import Any, NamedTuple

import numpy as np

from pdsplit._utils.arrays import Floats
from pdsplit._utils.messages import amount, percent, plural
from pdsplit.binning.binned import Binned
from pdsplit.binning.bins import Levels
from pdsplit.counting.design import Target
from pdsplit.measures import scores
from pdsplit.measures.counts import Counts
from pdsplit.measures.sums import Sums
from pdsplit.render.charts import marks
from pdsplit.render.charts.marks import ROW, WIDTH, Spec, along, captions, layer, pixels
from pdsplit.render.text import number, share, shorten

SHOWN_LEVELS = 30
_OUTCOME_END = 424


class BinsChart(NamedTuple):
    """A chart, and the codes that each of its rows stands for."""

    spec: Spec
    codes: list[list[int]]


def bins_chart(binned: Binned, target: Target) -> BinsChart:
    """A row per bin: its size as a bar, then its event rate, its mean or its mix of classes."""
    labels, codes, sums = bins_in_order(binned, SHOWN_LEVELS)
    counts, names = sums.counts, marks.fit_apart(labels, marks.NAMES - 10)
    left = marks.room_for(labels, marks.NAMES)
    span = left + 116, _OUTCOME_END
    gap = ROW / 2 if codes[0][0] < binned.bins.regular else 0  # sets missing and special bins apart
    rows: list[Spec] = []
    for place, (label, members) in enumerate(zip(labels, codes, strict=True)):
        size, part = sums.sizes.item(place), counts.bin_shares.item(place)
        special = members[0] >= binned.bins.regular
        row = {
            "y": (place + 0.5) * ROW + gap * special,
            "name": names[place],
            "share": part,
            "rows": f"{size:,.0f}" if size < 1e6 else f"{size / 1e6:.3g}M",
            "colour": marks.ORANGE if special else marks.BLUE,
            "tip": marks.tip(label, f"{plural(size, 'row')}, {share(part)} of all"),
        }
        rows.append(row)
    height = rows[-1]["y"] + ROW / 2
    length = along("share", (0, counts.bin_shares.max()), (left, left + 50), None)
    sizes = {"y": pixels("y"), "x": length, "x2": {"datum": 0}}
    layers = [
        marks.column_of_text("name", left - 8, "right"),
        layer("rule", sizes, color=marks.GREY, opacity=0.6, strokeWidth=ROW - 8),
        marks.column_of_text("rows", left + 98, "right", opacity=0.75),
        captions((left, -12, "rows")),
    ]
    bottom = 22.0
    means = sums.means
    if target.binary:
        layers += _event_rates(rows, span, counts)
    elif means is not None and np.isfinite(means).any() and not np.isinf(means).any():
        layers += _means(rows, span, sums)
    else:
        mix, key_height = _class_mix(rows, span, counts, target, height + 34)
        layers, bottom = layers + mix, bottom + key_height + 6
    return BinsChart(marks.chart(rows, layers, height, bottom=bottom), codes)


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


def _event_rates(rows: list[Spec], span: tuple[float, float], counts: Counts) -> list[Spec]:
    low, high = scores.rate_interval(counts)
    overall = float(counts.class_shares[1])
    found = np.array([counts.rates[:, 1], low, high, scores.bin_lift(counts), scores.woe(counts)])
    for row, (rate, least, most, lift, woe) in zip(rows, found.T.tolist(), strict=True):
        if row["share"]:
            row |= {"value": rate, "low": least, "high": most, "text": share(rate)}
            interval = f"95% interval {share(least)} to {share(most)}"
            row["tip"] += f"\nevent rate {share(rate)} ({interval})"
            row["tip"] += f"\nlift {number(lift, 2)} · WoE {number(woe)}"
    # The wide interval of a tiny bin may run off the end, rather than squash the others.
    top = float(counts.rates[:, 1].max())
    end = min(float(high[counts.by_bin > 0].max()), 1.5 * top)
    title = f"event rate; dashed is {percent(overall)} overall"
    return _dots(rows, span, (0, end), overall, title, {"format": "~%", "tickCount": 3})


def _means(rows: list[Spec], span: tuple[float, float], sums: Sums) -> list[Spec]:
    means, sizes = sums.means, sums.counts.by_bin
    assert means is not None
    for row, mean in zip(rows, means.tolist(), strict=True):
        if not math.isnan(mean):
            row |= {"value": mean, "low": mean, "high": mean, "text": amount(mean)}
            row["tip"] += f"\nmean {amount(mean)}"
    means, sizes = means[~np.isnan(means)], sizes[~np.isnan(means)]
    overall, margin = float(means @ sizes / sizes.sum()), float(np.ptp(means)) / 12 or 1
    axis = {"format": "~s" if abs(means).max() >= 1e4 else ",~f", "tickCount": 3}
    title = f"mean; dashed is {amount(overall)} overall"
    return _dots(
        rows, span, (float(means.min()) - margin, float(means.max()) + margin), overall, title, axis
    )


def _dots(
    rows: list[Spec],
    span: tuple[float, float],
    domain: tuple[float, float],
    overall: float,
    title: str,
    axis: Spec,
) -> list[Spec]:
    for row in rows:
        for field in ("value", "low", "high"):
            row.setdefault(field, None)
        row.setdefault("text", "")
    common = {"y": pixels("y"), "color": marks.colour()}
    interval = {"x": along("low", domain, span, axis), "x2": {"field": "high"}}
    plot = [
        layer("rule", common | interval, strokeWidth=3, opacity=0.45),
        marks.reference(overall),
        layer("circle", common | {"x": along("value", domain, span, axis)}, size=70, opacity=1),
    ]
    values = marks.column_of_text("text", WIDTH - 2, "right")
    return [{"layer": plot}, values, captions((span[0], -12, title))]


def _class_mix(
    rows: list[Spec], span: tuple[float, float], counts: Counts, target: Target, key_top: float
) -> tuple[list[Spec], float]:
    """Stacked shares, and the height of their legend."""
    key, shares = class_colours(counts, target)
    pieces = []
    for row, parts, rates in zip(rows, shares, counts.rates, strict=True):
        ends = parts.cumsum().tolist()
        for end, part, (_, fill) in zip(ends, parts.tolist(), key, strict=True):
            if part:
                pieces.append({"y": row["y"], "start": end - part, "end": end, "colour": fill})
        for which in np.argsort(-rates, kind="stable")[:5]:
            if rates[which]:
                row["tip"] += f"\n{share(rates[which])} {shorten(target.classes[which], 60)}"
    x = along("start", (0, 1), (span[0], WIDTH - 16), {"format": "%", "tickCount": 2})
    encoding = {"y": pixels("y"), "x": x, "x2": {"field": "end"}, "color": marks.colour()}
    legend, height = marks.legend(key, key_top)
    bars = layer("rule", encoding, pieces, strokeWidth=ROW - 8)
    return [bars, captions((span[0], -12, "share of each class")), *legend], height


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
