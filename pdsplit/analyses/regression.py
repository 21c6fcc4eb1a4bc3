"""Fit a scorecard's logistic regression."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.checks import require_extra
from pdsplit._utils.messages import listing, warn
from pdsplit.results.card import Card, Scaling
from pdsplit.results.encoding import woe_encoding
from pdsplit.results.result import FeatureResult, Result
from pdsplit.sources.study import Study

_DRAWN_ROWS = 1_000_000


def fit_card(
    study: Study, result: Result, features: Sequence[FeatureResult], scaling: Scaling
) -> Card:
    """Regress the event on the features' WoE. A source that is not in memory gives a sample."""
    require_extra("sklearn", "sklearn", "scorecard")
    from sklearn.linear_model import LogisticRegression

    if not features:
        raise ValueError("A scorecard needs a feature that predicts the target, and none is left.")
    names, notes = [feature.name for feature in features], []
    study.check_unchanged(names)
    most = study.sample.rows if study.source.in_memory else _DRAWN_ROWS
    batch, rows = study.sampled(names, most)
    if study.sample.rows > most:
        notes.append(f"The regression was fitted on a seeded sample of about {most:,} rows.")
    encodings = (woe_encoding(each.name, each.require_bins()) for each in features)
    woe = [each.outputs[each.bins.assign(batch[each.name])] for each in encodings]
    # The penalty is weighed against the number of rows, whatever the scale of their weights.
    used = min(study.sample.rows, most)
    weights = None if rows.mass is None else rows.mass * used / rows.mass.sum()
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    coefficients = model.fit(np.transpose(woe), rows.classes, weights).coef_[0].tolist()
    if wrong := [name for name, each in zip(names, coefficients, strict=True) if each < 0]:
        notes.append(
            f"The coefficient of {listing(wrong, 20)} has the wrong sign, so its riskier bins get "
            "more points. Other features say much the same: leave it out, with features=."
        )
    if leaks := [feature.name for feature in features if feature.verdict == "suspect"]:
        notes.append(f"The card uses a likely leak: {listing(leaks, 20)}.")
    for note in notes:
        warn(note)
    shared = result.shareable(names).by_name
    kept = [replace(shared[name], default=None) for name in names]
    return Card(result.sample, kept, coefficients, float(model.intercept_[0]), scaling, notes)
