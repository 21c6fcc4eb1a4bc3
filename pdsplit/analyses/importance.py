"""What a model that sees all the features would lose without each one."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Codes, Floats, Values
from pdsplit._utils.checks import require_extra
from pdsplit._utils.names import index_of
from pdsplit._utils.progress import track
from pdsplit.analyses.axes import axes_of
from pdsplit.analyses.findings import Findings
from pdsplit.binning.bins import Ranges
from pdsplit.measures.scores import entropy
from pdsplit.reading.points import points_of
from pdsplit.results.result import FeatureResult
from pdsplit.sources import FrameSource
from pdsplit.sources.study import Study

MOST_FEATURES, MOST_ROWS, MOST_CLASSES = 200, 100_000, 50
_FOLDS = 3
_FEW_ROWS = 20_000  # below this every row is held out in turn; above, one fold is enough
_MODEL_LEVELS, _LEVEL_ROWS = 250, 300


def importance(
    study: Study, features: Sequence[FeatureResult], signal: Mapping[Hashable, float], seed: int
) -> Findings:
    """The rise in held-out log loss as each feature is shuffled, over the target's entropy."""
    require_extra("sklearn.ensemble", "sklearn", "importance")
    sample = study.sample
    notes = []
    if not features or len(sample.target.classes) > MOST_CLASSES or sample.rows < 10 * _FOLDS:
        raise ValueError(
            f"importance needs a usable feature, at least {10 * _FOLDS} rows, and at most "
            f"{MOST_CLASSES} classes. With more classes, pick one with positive=."
        )
    if len(features) > MOST_FEATURES:
        notes.append(f"Only the first {MOST_FEATURES} features were used. Choose with features=.")
        features = features[:MOST_FEATURES]
    if sample.rows > MOST_ROWS:
        notes.append(
            f"The model saw a seeded sample of about {MOST_ROWS:,} of the {sample.rows:,} rows."
        )
    names = [feature.name for feature in features]
    study.check_unchanged(names)

    drawn = study.drawn(names, MOST_ROWS, seed)
    assert isinstance(drawn.source, FrameSource)
    batch = drawn.source.values([*names, *drawn.sample.design.columns])
    rows = drawn.sample.design.rows(batch)
    x = np.column_stack([_model_input(feature, batch[feature.name]) for feature in features])
    levels = [not feature.require_bins().bins.ordered for feature in features]
    weights = rows.mass
    weights = np.ones(len(x)) if weights is None else weights / weights.mean()
    from threadpoolctl import threadpool_limits  # comes with scikit-learn

    rng = np.random.default_rng(seed)
    # On few rows the model's threads gain nothing, and on a busy machine they stall for minutes.
    with threadpool_limits(1 if len(x) < _FEW_ROWS else None, "openmp"):
        rise, error = _held_out_losses(x, rows.classes, weights, levels, rng)

    bits = entropy(np.divide(sample.class_sizes, sum(sample.class_sizes)))
    data = {
        "importance": rise / bits,
        "error": error / bits,
        "signal": list(map(signal.get, names)),
    }
    table = pd.DataFrame(data, index_of(names, "feature"))
    table = table.sort_values("importance", ascending=False, kind="stable")
    return Findings(table, notes=notes)


def _model_input(feature: FeatureResult, values: Values) -> Floats:
    """Numbers as they are, with words below them all; levels as codes."""
    bins = feature.require_bins().bins
    if not isinstance(bins, Ranges):
        # Trees memorise rare levels, and then stop early before learning the rest.
        levels = min(max(len(values) // _LEVEL_ROWS, 12), _MODEL_LEVELS)
        return axes_of([feature], 1, levels)[0].codes(values).astype(float)
    codes, largest = bins.assign(values).astype(float), float(np.finfo(np.float32).max)
    numbers = points_of(values, bins.scale).numbers.astype(float).clip(-largest, largest)
    return np.where((codes >= bins.first_level) & (codes < bins.missing), -largest * codes, numbers)


def _held_out_losses(
    x: Floats, y: Codes, weights: Floats, levels: list[bool], rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each feature's mean rise in loss over held-out rows, in bits, and its standard error."""
    order = np.lexsort((rng.random(len(y)), y))  # dealt out in this order, folds are stratified
    folds = [order[fold::_FOLDS] for fold in range(_FOLDS if len(y) < _FEW_ROWS else 1)]
    rises = [np.empty((x.shape[1], len(test))) for test in folds]
    steps = [(fold, feature) for fold in range(len(folds)) for feature in range(x.shape[1])]
    for fold, feature in track(steps, len(steps), "Shuffling features"):
        test = folds[fold]
        if feature == 0:
            train = np.setdiff1d(order, test)
            model, held_out = _fit(x[train], y[train], weights[train], levels, rng), x[test]
            usual = _losses(model, held_out, y[test])
        held_out[:, feature] = rng.permutation(held_out[:, feature])
        rises[fold][feature] = _losses(model, held_out, y[test]) - usual
        held_out[:, feature] = x[test, feature]
    rise, share = np.hstack(rises), weights[np.concatenate(folds)]
    share = share / share.sum()
    mean = rise @ share
    return mean, np.sqrt((rise - mean[:, None]) ** 2 @ share**2)


def _fit(x: Floats, y: Codes, weights: Floats, levels: list[bool], rng: np.random.Generator) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    sizes = np.bincount(y)
    stops = bool(sizes[sizes > 0].min() >= 10)  # early stopping sets aside some of each class
    model = HistGradientBoostingClassifier(
        max_iter=200 if stops else 50,
        max_leaf_nodes=16,
        min_samples_leaf=min(20, max(len(y) // 20, 2)),
        l2_regularization=1.0,
        early_stopping=stops,
        validation_fraction=0.15,
        categorical_features=levels,
        random_state=int(rng.integers(2**31)),
    )
    x[0, np.isnan(x).all(axis=0)] = 0  # the model refuses a column with no values
    return model.fit(x, y, sample_weight=None if (weights == 1).all() else weights)


def _losses(model: Any, x: Floats, y: Codes) -> Floats:
    chances = model.predict_proba(x)[:, : len(model.classes_)]
    losses: Floats = -np.log2((chances * (model.classes_ == y[:, None])).sum(axis=1).clip(1e-6))
    return losses
