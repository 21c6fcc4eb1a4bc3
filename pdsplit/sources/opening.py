"""Open a source for study: read its target, and choose the classes."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.messages import plural, quoted
from pdsplit.binning.levels import Levels
from pdsplit.counting import jobs
from pdsplit.counting.classes import MOST_CLASSES, choose_target
from pdsplit.counting.column import Column
from pdsplit.counting.design import Design, Target
from pdsplit.counting.passes import Task, ask
from pdsplit.counting.sample import Sample
from pdsplit.counting.target import MOST_TARGET_VALUES, plan_target, with_pooled_tails
from pdsplit.reading.cells import holds_numbers
from pdsplit.reading.spelling import Spelling
from pdsplit.reading.two_classes import plain_word
from pdsplit.sources import source_of
from pdsplit.sources.base import Source
from pdsplit.sources.study import Study


def open_source(data: Any, options: Mapping[str, Any]) -> tuple[Source, Design]:
    """The source, and a design that has its weights and as yet no target."""
    source = source_of(data)
    source.check_shape()
    weights, counts = (
        None if options.get(role) is None else source.column(options[role], role)
        for role in ("weights", "counts")
    )
    return source, Design(weights=weights, counts=counts)


def open_study(
    data: Any, target: Any, options: Mapping[str, Any], one_class: bool = False
) -> Study:
    """Read the target, and choose its classes and its event."""
    source, design = open_source(data, options)
    name = _target_name(source, design, target)
    task = Task([name], plan_target(name, source.dtypes[name]))
    (column,) = source.solve([task], replace(design, lenient=True))
    about_table = source.remarks(name, design)
    try:
        if target is None:
            _check_default(column, one_class)
        if options.get("positive") is None:
            column = with_pooled_tails(column)
        chosen, remarks = choose_target(column, source.dtypes[name], options.get("positive"))
    except ValueError as error:
        raise type(error)(" ".join([str(error), *about_table])) from None

    sums = column.require_bins().sums
    by_code, class_of = sums.sizes, np.array(chosen.class_of[:-1])
    sizes = np.bincount(class_of + 1, sums.cells[:, 0])[1:].tolist()
    _check_classes(chosen, sum(sizes), by_code[-1], one_class)
    if target is None:
        remarks.insert(0, "is the target, because it is the last column")
    if by_code[-1]:
        remarks.append(f"is missing in {plural(by_code[-1], 'row')}, left out")
    notes = [f"{name} {remark}." for remark in (*column.notes, *remarks)] + about_table
    rows = int(by_code @ (class_of >= 0))
    unlabelled = float(1 - rows / by_code.sum())
    sample = Sample(replace(design, target=chosen), rows, sizes, tuple(notes), unlabelled)
    return Study(source, sample)


def _target_name(source: Source, design: Design, given: Any) -> Hashable:
    taken = set(design.columns)
    if given is None:
        if not (names := [name for name in source.dtypes if name not in taken]):
            raise ValueError("The frame has no column for a target.")
        return source.column(names[-1], "target")
    if (name := source.column(given, "target")) in taken:
        raise ValueError(f"{quoted(name)} cannot be both the target and the weights or counts.")
    return name


def _check_classes(target: Target, weight: float, blanks: float, one_class: bool) -> None:
    if len(target.classes) == 1 and not one_class:
        cure = "Use rows that hold at least two."
        if blanks:
            cure = f'If its {plural(blanks, "blank")} mean "no", fill them first, with fillna.'
        raise ValueError(
            f"The target {quoted(target.name)} has one class, {quoted(target.classes[0])}, so "
            f"there is nothing to predict. {cure}"
        )
    if not 1e-100 < weight < 1e100:
        raise ValueError(f"The weights sum to {weight:.0e}. Rescale them to be nearer 1.")


def _check_default(column: Column, one_class: bool) -> None:
    """The last column is taken for the target only if it looks like one."""
    name, binned, values = column.name, column.binned, 0
    if isinstance(name, str) and name.startswith("Unnamed: "):
        raise ValueError(
            "The last column has no name, so it was not taken for the target. Name the target. "
            "If the file has a title above its header, read it again with header= or skiprows=."
        )
    if binned and not binned.bins.ranged:
        values = int(np.count_nonzero(binned.sums.sizes[:-1]))
    if not (1 if one_class else 2) <= values <= MOST_TARGET_VALUES:
        raise ValueError(
            f'Name the target, as in target="...". The last column, {quoted(name)}, is the '
            f"default only if it has 2 to {MOST_TARGET_VALUES} values."
        )


def read_as_before(sample: Sample, source: Source) -> Target:
    """The sample's target for later rows, whose labels may be spelled in other ways."""
    target = sample.target
    if not target.binary:
        return target
    design = replace(sample.design, target=None, lenient=True)
    (found,) = source.solve([Task([target.name], ask([target.name], jobs.values))], design)
    texts, labels = found.seen().texts[:MOST_CLASSES], target.bins.labels
    codes = target.bins.assign(np.array(texts, object)).tolist()
    class_of_word = {
        plain_word(label): which
        for label, which in zip(labels, target.class_of, strict=False)
        if which >= 0
    }
    classes = [
        class_of_word.get(plain_word(text)) if code > target.bins.missing else target.class_of[code]
        for text, code in zip(texts, codes, strict=True)
    ]
    known = {text: which for text, which in zip(texts, classes, strict=True) if which is not None}
    if len(known) == sum(code <= target.bins.missing for code in codes):
        return target
    bins = Levels(Spelling("exact"), list(known), {text: code for code, text in enumerate(known)})
    return replace(
        target,
        bins=replace(bins, numbers=holds_numbers(source.dtypes[target.name])),
        class_of=[*known.values(), -1, -1],
    )
