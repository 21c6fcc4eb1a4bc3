"""Count columns in the very bins of another report."""

from collections.abc import Hashable
from functools import partial

from msgspec.structs import replace

from pdsplit.binning.bins import Bins
from pdsplit.binning.merging import with_unseen
from pdsplit.binning.methods import DEFAULT_RECIPE
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.counting import jobs
from pdsplit.counting.column import Column
from pdsplit.counting.passes import Task, ask
from pdsplit.measures.sums import Sums


def fixed_task(name: Hashable, bins: Bins) -> Task:
    """Gives the column's sums in these bins."""
    return Task([name], ask([name], partial(jobs.later_sums, name, bins)))


def recipe_to_judge(bins: Bins) -> Recipe:
    """How the column is counted for its verdict: read in the same way, in the default bins."""
    if isinstance(bins, Ranges):
        special = tuple(map(bins.scale.value, bins.specials))
        return replace(DEFAULT_RECIPE, view="cleaned", special=special)
    as_typed = bins.calendar or bins.numbers or bins.spelling.rule == "codes"
    return replace(DEFAULT_RECIPE, view=bins.view if as_typed else "cleaned")


def in_fixed_bins(judged: Column, bins: Bins, sums: Sums) -> Column:
    """The column that was counted for its verdict, shown in the fixed bins."""
    if judged.binned is None:
        return judged
    if isinstance(bins, Ranges) and isinstance(now := judged.binned.bins, Ranges):
        bins = replace(bins, bounds=now.bounds, doubles=now.doubles)
    return replace(judged.rebinned(with_unseen(bins, sums)), key=None)
