"""What a reader without Python needs to know, for the exports."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pdsplit.results import Report

_ANY_TARGET = {
    "signal": "The share of the target's entropy that a feature explains, after taking away the "
    "gain that it would get if the target were shuffled. Features are ranked by it.",
    "info_gain": "Information gain: the bits of the target's entropy that the bins remove.",
    "gain_ratio": "Information gain over the entropy of the bins' own sizes.",
    "gini_gain": "The target's Gini impurity that the bins remove.",
    "bins": "A range [left, right) holds its left edge and not its right one. Missing values "
    "and special values have their own bins.",
    "q_value": "The chance of so strong a result if the target were shuffled, adjusted for the "
    "number of features (Benjamini-Hochberg). Below 0.05 counts as real.",
    "keep, weak": "Real, and big enough to use; real, but small.",
    "unproven, noise": "Looks big, but chance could explain it; no more than chance.",
    "suspect": "So strong that it probably leaks the outcome.",
    "identifier, constant, unusable": "Nearly a value per row; one bin; cannot be binned. An "
    "identifier's values are not in this file.",
}
_TWO_CLASSES = {
    "woe": "Weight of evidence: ln(the bin's share of events / its share of non-events). Above "
    "0, events are more likely than overall.",
    "iv": "Information value: the sum over bins of (event share - non-event share) x WoE.",
    "empty_cell": "A class with no rows in a bin counts as one row there, but as at most 1% of "
    "that class and at most the other class's share of the bin.",
    "lift": "A bin's event rate over the overall rate. A feature's lift is its highest bin's.",
    "rate": "The share of a bin's rows that are events, with an exact 95% interval.",
}


def conventions(report: "Report") -> dict[str, str]:
    """Each term that the report uses, and its meaning."""
    study, terms = report._study, dict(_ANY_TARGET)
    if study.target.binary:
        terms = {"event": f"{study.target}.", **terms, **_TWO_CLASSES}
    if study.design.weights is not None:
        terms["weight"] = f"Measures are weighted by {study.design.weights}; rows are not."
    if any(column.blind for column in report._columns.values()):
        terms["fitted bins"] = (
            "Some bins were fitted to the target. Signal, q and the verdict are those of the "
            "default bins, because fitting flatters noise."
        )
    return terms
