"""Merge bins that are already counted: by hand, or because they hold too few events."""

from collections.abc import Hashable, Sequence

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes
from pdsplit._utils.messages import listing, quoted, unknown
from pdsplit.binning.binned import Binned
from pdsplit.binning.bins import Bins
from pdsplit.binning.codes import RARE, UNSEEN, hosts_of
from pdsplit.binning.levels import Levels, group_name
from pdsplit.binning.ranges import Ranges
from pdsplit.measures.sums import Sums
from pdsplit.reading.cells import as_text


def merged_by_label(name: Hashable, binned: Binned, labels: Sequence[object]) -> Binned:
    """Some bins as one. `name` is the feature's, for the errors."""
    bins, code_of = binned.bins, _codes_by_label(binned.bins)
    for label in map(as_text, labels):
        if label not in code_of:
            raise unknown(f"bin of {quoted(name)} is", label, binned.shown_labels)
    codes = sorted({code_of[as_text(label)] for label in labels})
    if len(codes) < 2:
        raise ValueError(f"merge needs two or more different bins of {quoted(name)}.")
    ranges = [code for code in codes if code < bins.regular and bins.ordered]
    if ranges and (between := sorted(set(range(ranges[0], ranges[-1])).difference(ranges))):
        skipped = listing([bins.labels[at] for at in between])
        raise ValueError(f"Only neighbouring ranges can merge. Add {skipped} too.")
    return merged(binned, codes)


def _codes_by_label(bins: Bins) -> dict[str, int]:
    """A bin goes by its label, by its range, and by the label of each bin that has joined it."""
    hosts = _hosts(bins).tolist()
    spans = [bins.span(at, at) for at in range(bins.regular)] if isinstance(bins, Ranges) else []
    namings = spans, replace(bins, joined=()).labels, bins.labels
    return {label: host for labels in namings for label, host in zip(labels, hosts, strict=False)}


def _hosts(bins: Bins) -> Codes:
    return hosts_of(bins.joined, np.arange(bins.missing + 1))


def merged(binned: Binned, codes: Sequence[int]) -> Binned:
    """The bins of these rising codes as one. Any ranges among them are neighbours."""
    old = binned.bins
    bins: Bins
    if isinstance(old, Ranges):
        bins, new_code = _without_edges(old, codes)
    else:
        bins, new_code = _as_one_group(old, codes)
    hosts = new_code[_hosts(old)]
    hosts[np.isin(hosts, new_code[list(codes)])] = new_code[codes[0]]
    joined = np.arange(bins.missing + 1)
    joined[new_code] = hosts
    plain = (joined == np.arange(len(joined))).all()
    bins = replace(bins, joined=() if plain else tuple(joined.tolist()))
    return Binned(bins, binned.sums.merged(hosts, bins.missing + 1))


def _without_edges(bins: Ranges, codes: Sequence[int]) -> tuple[Ranges, Codes]:
    gone = [code for code in codes if code < bins.regular][1:]
    new_code = (~np.isin(np.arange(bins.missing + 1), gone)).cumsum() - 1
    edges = tuple(edge for code, edge in enumerate(bins.edges, 1) if code not in gone)
    singles = {
        int(new_code[code]): value
        for code, value in bins.singles.items()
        if not (gone and code in codes)
    }
    return replace(bins, edges=edges, singles=singles), new_code


def _as_one_group(bins: Levels, codes: Sequence[int]) -> tuple[Levels, Codes]:
    group = [code for code in codes if code < bins.missing]
    if len(group) < 2:
        return bins, np.arange(bins.missing + 1)
    groups = sorted([group, *([code] for code in range(bins.regular) if code not in group)])
    special = [code for code in range(bins.regular, bins.missing) if code not in group]
    grouped, new_code = bins.merged(groups, special)
    names, code = list(grouped.names), new_code[group[0]]
    held = grouped.members()[code]
    if UNSEEN in bins.names:  # `RARE` stands for every unknown level, and here those are unseen
        held = [UNSEEN if level == RARE else level for level in held]
    names[code] = group_name(held)
    return replace(grouped, names=names), new_code


def with_enough_events(binned: Binned, least: int) -> Binned:
    """Each missing or special bin of too few events joins the bin with the nearest rate."""
    while True:
        bins, sums = binned.bins, binned.sums
        used, rates = np.flatnonzero(sums.sizes), sums.counts.rates[:, 1]
        cut = bins.regular if bins.regular > 1 else 0  # fitting has seen to these
        small = used[(sums.rows[used, 1] < least) & (used >= cut)]
        if len(used) < 2 or not len(small):
            return binned
        others = used[used != small[-1]]
        nearest = others[np.abs(rates[others] - rates[small[-1]]).argmin()]
        binned = merged(binned, sorted([int(nearest), int(small[-1])]))


def joined_as_before(binned: Binned, old: Bins) -> Binned:
    """New bins, in which the missing and special ones have joined others as they had in `old`."""
    own_labels = replace(old, joined=()).labels
    for code, host in enumerate(old.joined):
        code_of = _codes_by_label(bins := binned.bins)
        new_host = code_of.get(own_labels[host])
        if new_host is None and host < old.regular:  # the bin that holds its first value
            if isinstance(old, Ranges) and isinstance(bins, Ranges):
                new_host = int(np.searchsorted(bins.edges, [-np.inf, *old.edges][host], "right"))
            elif isinstance(bins, Levels):
                new_host = int(bins.codes_of(old.members()[host][:1])[0])
        guest = code_of.get(own_labels[code])
        if host != code and guest is not None and new_host is not None and guest != new_host:
            binned = merged(binned, sorted([new_host, guest]))
    return binned


def with_unseen(bins: Bins, sums: Sums) -> Binned:
    """Bins counted on other rows. Any in the last of the `sums`, the unseen, get a bin."""
    if not sums.sizes[-1]:
        return Binned(bins, sums[:-1])
    last = bins.missing
    levels = bins if isinstance(bins, Levels) else bins.words
    codes = {text: code + (code == levels.missing) for text, code in levels.codes.items()}
    levels = replace(
        levels,
        names=[*levels.names, UNSEEN],
        codes=codes | {RARE: levels.missing},
        special=levels.special + 1,
        rare=True,
    )
    hosts = [*bins.joined[:-1], last, *(host + (host == last) for host in bins.joined[-1:])]
    wider: Bins = levels if isinstance(bins, Levels) else replace(bins, words=levels)
    wider = replace(wider, joined=tuple(hosts) if bins.joined else ())
    return Binned(wider, sums.merged(np.array([*range(last), last + 1, last]), last + 2))


def members(binned: Binned) -> list[list[str]]:
    """Everything that each listed bin holds: a range, or each level, and what has joined it."""
    bins = binned.bins
    held = [[label] for label in replace(bins, joined=()).labels]
    if isinstance(bins, Ranges):
        held[: bins.regular] = ([bins.span(code, code)] for code in range(bins.regular))
    else:
        held[: bins.regular] = bins.members()
    for code, host in enumerate(bins.joined):
        if host != code:
            held[host] = held[host] + held[code]
    return [held[code] for code in binned.shown.tolist()]
