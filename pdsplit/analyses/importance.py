"""What a model that sees all the features would lose without each one."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Codes, Floats, Values
from pdsplit._utils.checks import require_extra
from pdsplit._utils.names import index_of
from pdsplit._utils.progress import track
from pdsplit.analyses.axes import axes_of
from pdsplit.analyses.findings import Findings
from pdsplit.analyses.interactions import Pair, interactions
from pdsplit.binning.ranges import Ranges
from pdsplit.counting.design import Batch
from pdsplit.measures.chance import ALPHA
from pdsplit.measures.scores import entropy
from pdsplit.reading.points import points_of
from pdsplit.results.result import FeatureResult
from pdsplit.sources.study import Study

MOST_FEATURES, MOST_ROWS, MOST_CLASSES = 200, 100_000, 50
_FOLDS = 3
_HINTED_PAIRS = 5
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
    names, pairs = [feature.name for feature in features], _real_pairs(study, features)

    drawn = study.drawn(names, MOST_ROWS, seed)
    batch = drawn.in_memory.values([*names, *drawn.sample.design.columns])
    rows = drawn.sample.design.rows(batch)
    x = _Inputs.of(features, batch, pairs)
    weights = rows.mass
    weights = np.ones(len(rows.classes)) if weights is None else weights / weights.mean()
    from threadpoolctl import threadpool_limits  # comes with scikit-learn

    rng = np.random.default_rng(seed)
    # On few rows the model's threads gain nothing, and on a busy machine they stall for minutes.
    with threadpool_limits(1 if len(weights) < _FEW_ROWS else None, "openmp"):
        rise, error = _held_out_losses(x, rows.classes, weights, drawn.units(), rng)

    bits = entropy(sample.class_shares)
    data = {
        "importance": rise / bits,
        "error": error / bits,
        "signal": list(map(signal.get, names)),
    }
    table = pd.DataFrame(data, index_of(names, "feature"))
    table = table.sort_values("importance", ascending=False, kind="stable")
    return Findings(table, notes=notes)


def _real_pairs(study: Study, features: Sequence[FeatureResult]) -> list[Pair]:
    """Greedy trees never begin on two features that matter only together, so they get a hint."""
    found = interactions(study, features, _HINTED_PAIRS)
    return [found.details[row] for row in np.flatnonzero(found.table["q_value"] < ALPHA).tolist()]


class _Inputs(NamedTuple):
    """What the model sees: the features, and for some pairs of them the combination of groups."""

    values: Floats  # [row, feature]
    levels: list[bool]
    pairs: Codes  # [pair, side]: the places of its features
    parts: Floats  # [row, pair, side]: what each adds to the combination's code

    @classmethod
    def of(cls, features: Sequence[FeatureResult], batch: Batch, pairs: list[Pair]) -> "_Inputs":
        values = np.column_stack([_model_input(each, batch[each.name]) for each in features])
        place = {each.name: at for at, each in enumerate(features)}
        places, parts = np.zeros((len(pairs), 2), int), np.zeros((len(values), len(pairs), 2))
        for at, (down, across, *_) in enumerate(pairs):
            places[at] = place[down.name], place[across.name]
            parts[:, at, 0] = down.codes(batch[down.name]) * float(across.size)
            parts[:, at, 1] = across.codes(batch[across.name])
        levels = [not each.require_bins().bins.ordered for each in features] + [True] * len(pairs)
        return cls(values, levels, places, parts)

    def matrix(self, rows: Codes) -> Floats:
        return np.hstack([self.values[rows], self.parts[rows].sum(axis=-1)])

    def take_from(self, matrix: Floats, rows: Codes, feature: int, others: Codes) -> None:
        """In the matrix of some rows, give one feature the values that other rows have."""
        matrix[:, feature] = self.values[others, feature]
        parts = np.where(self.pairs == feature, self.parts[others], self.parts[rows])
        matrix[:, self.values.shape[1] :] = parts.sum(axis=-1)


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
    x: _Inputs, y: Codes, weights: Floats, units: Codes | None, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each feature's mean rise in loss over held-out rows, in bits, and its standard error."""
    order = np.lexsort((rng.random(len(y)), y))  # dealt out in this order, folds are stratified
    fold_of = order.argsort() % _FOLDS
    if units is not None and units.max() >= _FOLDS:  # or the model would only recognise them
        fold_of = rng.permutation(units.max() + 1)[units] % _FOLDS
    folds = [order[fold_of[order] == fold] for fold in range(_FOLDS if len(y) < _FEW_ROWS else 1)]
    rises = [np.empty((x.values.shape[1], len(test))) for test in folds]
    steps = [(fold, feature) for fold in range(len(folds)) for feature in range(x.values.shape[1])]
    for fold, feature in track(steps, len(steps), "Fitting a model, and shuffling features"):
        test = folds[fold]
        if feature == 0:
            train = np.setdiff1d(order, test)
            model = _fit(x.matrix(train), y[train], weights[train], x.levels, rng)
            held_out = x.matrix(test)
            usual = _losses(model, held_out, y[test])
        x.take_from(held_out, test, feature, rng.permutation(test))
        rises[fold][feature] = _losses(model, held_out, y[test]) - usual
        x.take_from(held_out, test, feature, test)
    rise, share = np.hstack(rises), weights[np.concatenate(folds)]
    share = share / share.sum()
    mean = rise @ share
    errors = (rise - mean[:, None]) * share
    if units is not None:
        errors = np.array([np.bincount(units[np.concatenate(folds)], own) for own in errors])
    return mean, np.sqrt((errors**2).sum(axis=1))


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
    return -np.log2((chances * (model.classes_ == y[:, None])).sum(axis=1).clip(1e-6))
