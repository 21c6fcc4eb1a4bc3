"""The calculation of every measure, with this data's numbers.

A formula is plain text in which `{a/b}` is a fraction. It never holds users' text, which
stays in each line's label.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from pdsplit._utils.arrays import Floats
from pdsplit._utils.messages import amount, plural
from pdsplit.binning.binned import Binned, private_levels
from pdsplit.binning.codes import RARE
from pdsplit.counting.design import Target
from pdsplit.measures import chance, scores
from pdsplit.render import pages, text

SHOWN_BINS = 6
SHOWN_CLASSES = 4
_FRACTION = re.compile(r"\{(.*?)/(.*?)\}")


_UNROUNDED = "Each step uses unrounded values, so a last digit may differ by one."


class Step(NamedTuple):
    """One measure: its rule, then lines of (label, formula), then a remark."""

    title: str
    rule: str
    lines: list[tuple[str, str]]
    remark: str = ""


class Explanation:
    """The working. A notebook typesets it, and `print` gives plain text."""

    def __init__(self, name: Hashable, binned: Binned, target: Target, fitted: bool) -> None:
        working = _Working(name, binned, target)
        self.title = f"{name}, against {target}"
        self.counts = working.count_cells()
        self.steps = working.steps()
        if fitted:
            self.steps.pop()  # chance is judged on the default bins, not on these

    def __repr__(self) -> str:
        parts = [f"{self.title}\n\n1. Counts\n{text.aligned(self.counts)}"]
        for number, step in enumerate(self.steps, 2):
            labels = [text.shorten(label, 24) for label, _ in step.lines]
            room = max(map(text.width, labels))
            lines = [
                f"   {label}{' ' * (room - text.width(label))}  {_plain(formula)}".rstrip()
                for label, (_, formula) in zip(labels, step.lines, strict=True)
            ]
            remark = [f"   {step.remark}"] if step.remark else []
            title = f"{number}. {step.title}: {_plain(step.rule)}"
            parts.append("\n".join([title, *lines, *remark]))
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        return self.html()

    def html(self) -> str:
        """The working, typeset."""
        return pages.part("working", self, _FRACTION.split, file="working.html")


def _plain(formula: str) -> str:
    def side(term: str) -> str:
        return f"({term})" if re.search(" [-+−×] |/", term) else term

    return _FRACTION.sub(lambda parts: f"{side(parts[1])}/{side(parts[2])}", formula)


def _value(number: float | Floats) -> str:
    value = float(number)
    digits = f"{value:.3g}" if 1e-12 < abs(value) < 0.001 else text.number(value, 4)
    return digits.replace("-", "−", 1) if value < 0 else digits


def _factor(number: float) -> str:
    return f"({_value(number)})" if number < 0 else _value(number)


def _over(top: float | Floats, bottom: float | Floats) -> str:
    return f"{{{amount(float(top))}/{amount(float(bottom))}}}"


class _Working:
    """Writes out each step. The results come from `measures`, so they match the report's."""

    def __init__(self, name: Hashable, binned: Binned, target: Target) -> None:
        self.name, self.target = str(name), target
        codes = np.flatnonzero(binned.sums.sizes)
        self.counts = counts = binned.sums[codes].counts
        largest = np.argsort(-counts.by_bin, kind="stable")
        whole = len(codes) <= 2 * SHOWN_BINS
        self.shown: list[int] = sorted(largest[: None if whole else SHOWN_BINS].tolist())
        self.hidden = np.setdiff1d(largest, self.shown)
        labels = list(binned.bins.labels)
        for code in np.flatnonzero(private_levels(binned)).tolist():
            labels[code] = RARE
        self.label: Callable[[int], str] = lambda row: labels[codes[row]]

    def count_cells(self) -> text.Cells:
        counts = self.counts
        classes = np.sort(np.argsort(-counts.by_class, kind="stable")[: 2 * SHOWN_CLASSES])
        more = ["…"] if len(classes) < len(counts.by_class) else []
        named = [(self.label(row), counts.cells[row]) for row in self.shown]
        if len(self.hidden):
            named.append((self._rest, counts.cells[self.hidden].sum(axis=0)))
        rows = [
            [label, *map(amount, cells[classes]), *more, amount(cells.sum())]
            for label, cells in (*named, ("all", counts.by_class))
        ]
        names = (str(self.target.classes[which]) for which in classes)
        return text.Cells([self.name, *names, *more, "all"], rows, 1)

    def steps(self) -> list[Step]:
        two_classes = [self._lift(), self._woe(), self._iv()] if self.target.binary else []
        any_target = [self._entropy(), self._gain(), *self._ratio(), *self._gini()]
        return [*any_target, *two_classes, self._beyond_chance()]

    @property
    def _rest(self) -> str:
        return f"({plural(len(self.hidden), 'more bin')})"

    def _per_bin(self, formula: Callable[[int], str]) -> list[tuple[str, str]]:
        lines = [(self.label(row), formula(row)) for row in self.shown]
        return [*lines, (self._rest, "…")] if len(self.hidden) else lines

    def _weighted(self, values: Floats) -> str:
        """The bins' values, weighted by rows."""
        terms = [
            f"{_over(self.counts.by_bin[row], self.counts.total)} × {_value(values[row])}"
            for row in self.shown
        ]
        return _joined(terms, " + ", len(values))

    def _entropy(self) -> Step:
        counts = self.counts
        lines = [("all", _entropy_of(counts.by_class))]
        lines += self._per_bin(lambda row: _entropy_of(counts.cells[row]))
        return Step("Entropy", "H = −Σ p log₂ p, in bits, over the classes' shares", lines)

    def _gain(self) -> Step:
        counts = self.counts
        before, within = scores.entropy(counts.class_shares), scores.entropy(counts.rates)
        after = _value(counts.bin_shares @ within)
        lines = [
            ("within bins", f"{self._weighted(within)} = {after}"),
            ("gain", f"{_value(before)} − {after} = {_value(scores.info_gain(counts))}"),
        ]
        rule = "the entropy of all rows − the bins' entropy, weighted by rows"
        return Step("Information gain", rule, lines, _UNROUNDED)

    def _ratio(self) -> list[Step]:
        counts = self.counts
        quotient = f"{{{_value(scores.info_gain(counts))}/{_value(scores.split_info(counts))}}}"
        result = _value(scores.gain_ratio(counts))
        line = f"{quotient} = {result}" if counts.bins > 1 else f"{result}, with one bin"
        split = [("split", _entropy_of(counts.by_bin))]
        return [
            Step("Split information", "the entropy of the bins' sizes", split),
            Step("Gain ratio", "{gain/split information}", [("ratio", line)]),
        ]

    def _gini(self) -> list[Step]:
        counts = self.counts
        lines = [("all", _gini_of(counts.by_class))]
        lines += self._per_bin(lambda row: _gini_of(counts.cells[row]))
        before, after = _value(scores.gini(counts.class_shares)), _value(scores.gini_split(counts))
        gain = [
            ("Gini split", f"{self._weighted(scores.gini(counts.rates))} = {after}"),
            ("gain", f"{before} − {after} = {_value(scores.gini_gain(counts))}"),
        ]
        rule = "the impurity of all rows − the bins' impurity, weighted by rows"
        return [Step("Gini impurity", "G = 1 − Σ p²", lines), Step("Gini gain", rule, gain)]

    def _lift(self) -> Step:
        counts = self.counts
        best = int(counts.rates[:, 1].argmax())
        highest = _over(counts.cells[best, 1], counts.by_bin[best])
        rates = f"({highest}) ÷ ({_over(counts.by_class[1], counts.total)})"
        line = self.label(best), f"{rates} = {_value(scores.lift(counts))}"
        return Step("Lift", "the highest event rate of a bin ÷ the overall rate", [line])

    def _woe(self) -> Step:
        counts = self.counts
        shares, woe = scores.woe_shares(counts), scores.woe(counts)

        def share(row: int, which: int) -> str:
            if cell := counts.cells[row, which]:
                return f"({_over(cell, counts.by_class[which])})"
            return f"{_value(shares[row, which])}*"

        def line(row: int) -> str:
            return f"ln({share(row, 1)} ÷ {share(row, 0)}) = {_value(woe[row])}"

        remark = ""
        if empty := int(scores.has_empty_cell(counts).sum()):
            remark = (
                f"* The empty-cell rule applied in {plural(empty, 'bin')}: a class with no rows "
                "there counts as one row, but at most 1% of that class, and at most the other "
                "class's share."
            )
        rule = "WoE = ln(share of events ÷ share of non-events)"
        return Step("Weight of evidence", rule, self._per_bin(line), remark)

    def _iv(self) -> Step:
        counts = self.counts
        shares, woe, parts = scores.woe_shares(counts), scores.woe(counts), scores.bin_iv(counts)

        def part(row: int) -> str:
            gap = f"{_value(shares[row, 1])} − {_value(shares[row, 0])}"
            return f"({gap}) × {_factor(woe[row])} = {_value(parts[row])}"

        lines = self._per_bin(part)
        if len(self.hidden):
            lines[-1] = self._rest, f"… = {_value(parts[self.hidden].sum())}"
        lines.append(("IV", f"the sum = {_value(scores.iv(counts))}"))
        rule = "IV = Σ (share of events − share of non-events) × WoE"
        return Step("Information value", rule, lines)

    def _beyond_chance(self) -> Step:
        gain, by_chance = scores.info_gain(self.counts), chance.chance_gain(self.counts)
        line = f"{_value(gain)} − {_value(by_chance)} = {_value(gain - by_chance)}"
        rule = "the gain − the mean gain with the target shuffled"
        return Step("Gain beyond chance", rule, [("net gain", line)])


def _joined(terms: Sequence[str], sign: str, count: int) -> str:
    """The first few terms of a sum of `count`."""
    return sign.join(terms if count <= SHOWN_CLASSES else [*terms[: SHOWN_CLASSES - 1], "…"])


def _fractions(sizes: Floats) -> tuple[list[str], int]:
    """The first shares that are not zero, and how many there are in all."""
    present = sizes[sizes > 0]
    return [_over(size, sizes.sum()) for size in present[:SHOWN_CLASSES]], len(present)


def _entropy_of(sizes: Floats) -> str:
    shares, count = _fractions(sizes)
    terms = _joined([f"{share} log₂({share})" for share in shares], " − ", count)
    return f"−{terms} = {_value(scores.entropy(sizes / sizes.sum()))}"


def _gini_of(sizes: Floats) -> str:
    shares, count = _fractions(sizes)
    terms = _joined([f"({share})²" for share in shares], " − ", count)
    return f"1 − {terms} = {_value(scores.gini(sizes / sizes.sum()))}"
