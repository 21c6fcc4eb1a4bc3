"""What a reader without Python needs to know, for the exports."""

from pdsplit.render.text import ranked_measures
from pdsplit.results.result import Result

_ANY_TARGET = {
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
    "empty_cell": "A class with no rows in a bin counts as one row there, but as at most 1% of "
    "that class and at most the other class's share of the bin.",
    "rate": "The share of a bin's rows that are events, with an exact 95% interval.",
}


def conventions(result: Result) -> dict[str, str]:
    """Each term that the report uses, and its meaning."""
    sample = result.sample
    terms = {name: score.meaning for name, score in ranked_measures(result).items()} | _ANY_TARGET
    if sample.target.binary:
        terms = {"event": f"{sample.target}.", **terms, **_TWO_CLASSES}
    if sample.design.weights is not None:
        terms["weight"] = f"Measures are weighted by {sample.design.weights}; rows are not."
    if any(feature.fitted for feature in result.features):
        terms["fitted bins"] = (
            "Some bins were fitted to the target. Signal, q and the verdict are those of the "
            "default bins, because fitting flatters noise."
        )
    return terms
