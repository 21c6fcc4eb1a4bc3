"""What a reader without Python needs to know, for the exports."""

from pdsplit.render.text import ranked_measures
from pdsplit.results.result import Result

_ANY_TARGET = {
    "bins": "A range [left, right) holds its left edge and not its right one. Missing values "
    "and special values have their own bins, unless a label lists them. (rare) holds every level "
    "that no other bin does.",
    "trend": "How the target moves along a feature's values, where that is beyond chance.",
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
    "empty_cell": "A class with no rows in a bin counts as one row there, but as at most 1% of "
    "that class and at most the other class's share of the bin.",
    "rate": "The share of a bin's rows that are events, with an exact 95% interval.",
}
_CHECKED = {
    "psi": "How far a feature's rows moved between its bins. From 0.1 on, that is a shift.",
    "auc": "How well the report's WoE ranks the rows, on each side. Chance gives 0.5.",
    "stable, shifted, faded, reversed": "No large change; its rows moved; its effect weakened; "
    "its effect runs the other way.",
}


def conventions(result: Result, checked: bool) -> dict[str, str]:
    """Each term that the report uses, and its meaning. `checked` adds those for other data."""
    sample = result.sample
    terms = {name: score.meaning for name, score in ranked_measures(result).items()} | _ANY_TARGET
    if sample.target.binary:
        terms = {"event": f"{sample.target}.", **terms, **_TWO_CLASSES}
    else:
        terms = {"classes": f"{', '.join(map(str, sample.target.classes))}.", **terms}
    if checked:
        terms |= _CHECKED
    if sample.design.weights is not None:
        terms["weight"] = f"Measures are weighted by {sample.design.weights}; rows are not."
    if any(feature.fitted for feature in result.features):
        terms["fitted bins"] = (
            "Some bins were fitted to the target. Signal, q and the verdict are those of the "
            "default bins, because fitting flatters noise."
        )
    return terms
