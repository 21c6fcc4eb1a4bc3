"""Whether the WoE that a report fitted holds in other data, bin by bin."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pdsplit._utils.names import index_of
from pdsplit.analyses.drift import Case
from pdsplit.binning.binned import Binned
from pdsplit.measures import scores
from pdsplit.measures.sums import Sums, in_stacks_by_size, stacked
from pdsplit.results.encoding import label_encoding
from pdsplit.results.result import FeatureResult


class Held(NamedTuple):
    """The AUC of a feature's WoE on each side, and the case that it has faded."""

    auc: float
    auc_other: float
    faded: Case


def held(features: Sequence[FeatureResult], other: Sequence[Sums]) -> dict[int, Held]:
    """By place: both sides, scored by the report's WoE. `other` has a last bin for the unseen."""
    found: dict[int, Held] = {}
    for places, sums in in_stacks_by_size(other):
        before = stacked([features[place].require_bins().sums for place in places]).counts
        after, woe = sums.counts, scores.woe(before)
        was, now = scores.auc_of(woe, before), scores.auc_of(np.pad(woe, [(0, 0), (0, 1)]), after)
        # With no effect, an AUC's variance is at most this for each class of each side.
        rows = np.hstack([before.effective.by_class, after.effective.by_class])
        effects = [features[place].design_effect for place in places]
        p_values = ndtr((now - was) / np.sqrt((1 / (12 * rows)).sum(axis=1) * effects))
        found |= dict(zip(places, map(_held, was.tolist(), now.tolist(), p_values), strict=True))
    return found


def _held(was: float, now: float, p_value: float) -> Held:
    reason = f"Its WoE did not hold: the AUC is {was:.2f}, and {now:.2f} in the other data."
    return Held(was, now, Case(p_value, reason, big=now - 0.5 < (was - 0.5) / 2))


def bins_beside(name: Hashable, binned: Binned, sums: Sums) -> pd.DataFrame:
    """A row per bin, from the sums [side, bin, class]. The last class is the unlabelled rows."""
    sizes = sums.map(lambda table: table.sum(axis=-1).T)
    shown = np.union1d(binned.shown, np.flatnonzero(sizes.rows[:, 1]))
    columns = {}
    for side, suffix in enumerate(("", "_other")):
        columns[f"rows{suffix}"] = sizes.rows[:, side].astype(int)
        columns[f"share{suffix}"] = sizes.counts.within_class[:, side]
        if (counts := sums[side, :, :-1].counts).binary and counts.by_class.all():
            unless_empty = np.where(counts.by_bin > 0, 1, np.nan)
            columns[f"rate{suffix}"] = counts.rates[:, 1] * unless_empty
            columns[f"woe{suffix}"] = scores.woe(counts) * unless_empty
    columns["psi"] = scores.bin_iv(sizes.counts)
    keys = ("rows", "share", "rate", "woe", "psi")
    order = [title for key in keys for title in (key, f"{key}_other") if title in columns]
    labels = index_of(label_encoding(name, binned).outputs[shown], name)
    return pd.DataFrame({title: columns[title][shown] for title in order}, labels)
