"""How often the verdicts are right, beside the usual tests. `PDSPLIT_SEED` picks other tables."""

import os
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.feature_selection import SelectFdr, f_classif, f_regression
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold

import pdsplit
from benchmarks import public

SEED = int(os.environ.get("PDSPLIT_SEED", 2027))
REAL, FEATURES = 20, 200

# From a hidden normal variable: the feature that is seen, and its effect on the target.
SHAPES = {
    "linear": lambda z: (z, z),
    "skewed": lambda z: (np.exp(1.5 * z), z),
    "U-shaped": lambda z: (z, abs(z)),
    "saw-toothed": lambda z: (z, stats.norm.cdf(z) * 3 % 1),
    "one tail": lambda z: (z, z > 1.28),
    "six levels": lambda z: (
        np.array([3.0, 0, 5, 1, 4, 2])[(stats.norm.cdf(z) * 6).astype(int)],
        z,
    ),
}
STEADY = ("linear", "skewed")


def planted(
    rng: np.random.Generator, shape: str, rows: int, binary: bool
) -> tuple[pd.DataFrame, np.ndarray]:
    """Noise, and first some features whose effects are sized so that a test is in doubt."""
    risk = rng.normal(size=rows)
    # Steady effects are sized for Spearman's test, and the others for chi-squared on deciles.
    needed = (
        (11 if shape in STEADY else 24) * (1.6 if binary else 1) * (1 + 2 * (shape == "one tail"))
    )
    strength = np.sqrt(needed / (rows + needed))
    columns = {}
    for place in range(FEATURES):
        x, effect = SHAPES[shape](rng.normal(size=rows))
        if place < REAL:  # give the rows of higher risk the values with a higher effect
            ranks = (
                (strength * risk + np.sqrt(1 - strength**2) * rng.normal(size=rows))
                .argsort()
                .argsort()
            )
            x = x[np.argsort(effect, kind="stable")][ranks]
        columns[place] = x
    return pd.DataFrame(columns), risk > 0.4 if binary else risk


def rank_test(x: pd.Series, y: pd.Series) -> float:
    """Spearman's test, Kruskal and Wallis's, or chi-squared, as the two columns' kinds ask."""
    filled = x.notna() & y.notna()
    x, y = x[filled], y[filled]
    x_ordered, y_ordered = (each.dtype.kind in "iufb" for each in (x, y))
    if x.nunique() < 2 or y.nunique() < 2:
        return 1.0
    if x_ordered and y_ordered:
        return stats.spearmanr(x, y).pvalue
    if x_ordered or y_ordered:
        values, groups = (x, y) if x_ordered else (y, x)
        return stats.kruskal(*(each * 1.0 for _, each in values.groupby(groups))).pvalue
    return stats.chi2_contingency(pd.crosstab(x, y)).pvalue


def _f_test(frame: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    return (f_classif if y.dtype == bool else f_regression)(frame, y)[1]


def _shapes(rng: np.random.Generator) -> None:
    totals = {test: Counter() for test in ("pdsplit", "rank test", "F-test")}
    for shape in SHAPES:
        for rows, binary, _ in np.ndindex(3, 2, 2):
            frame, y = planted(rng, shape, (60, 200, 1000)[rows], bool(binary))
            table = pdsplit.report(frame, y).table
            p_values = {
                "pdsplit": table["p_value"].sort_index().to_numpy(),
                "rank test": np.array([rank_test(x, pd.Series(y)) for _, x in frame.items()]),
                "F-test": _f_test(frame, y),
            }
            for test, p in p_values.items():
                found = stats.false_discovery_control(p) < 0.05
                first = table.index[:REAL] if test == "pdsplit" else p.argsort()[:REAL]
                totals[test].update(
                    {
                        "found": found[:REAL].sum(),
                        "false finds": found[REAL:].sum(),
                        "among the first 20": (first < REAL).sum(),
                        "found, of steady trends": found[:REAL].sum() * (shape in STEADY),
                    }
                )
    print(f"power: of {72 * REAL:,} real features in six shapes, at q < 0.05")
    print(pd.DataFrame(totals).to_string())


def _clear_findings() -> None:
    clear = missed = lost = 0
    for _, frame, target in public.tables("independent"):
        y = frame.pop(target)
        y = y if y.nunique() > 2 else y == y.iloc[0]
        p = stats.false_discovery_control([rank_test(x, y) for _, x in frame.items()])
        names, found = frame.columns[p < 0.01], ("keep", "weak", "suspect")
        ours = pdsplit.report(frame, y).table["verdict"][names].isin(found)
        plain = pdsplit.report(frame, y, unit=None, time=None).table["verdict"][names].isin(found)
        clear += len(names)
        missed += (~ours).sum()
        lost += (plain & ~ours).sum()
    print(f"  of {clear} findings of a rank test at q < 0.01, {missed} are missed")
    print(f"  of those, {lost} are missed because of a unit or a time")


def _dependent_noise(rng: np.random.Generator) -> None:
    print("  noise with p < 0.05, by default and with unit=None, time=None")

    def show(title: str, frame: pd.DataFrame, target: str, noise: np.ndarray) -> None:
        frame = pd.concat([frame, pd.DataFrame(noise, frame.index).add_prefix("noise ")], axis=1)
        tables = (
            pdsplit.report(frame, target, unit=each, time=each).table for each in ("auto", None)
        )
        shares = [(table["p_value"].filter(like="noise ") < 0.05).mean() for table in tables]
        print(f"    {title:<32}{shares[0]:>5.0%}{shares[1]:>6.0%}")

    for about, frame, target in public.tables("repeated"):
        units = frame.groupby(about.unit.split()[: 1 if about.name == "VerbAgg" else None]).ngroup()
        noise = rng.normal(size=(units.max() + 1, 200))[units]
        show(f"per unit, {about.name}", frame, target, noise)
    for about, frame, target in public.tables("a series"):
        noise = rng.normal(size=(len(frame), 200)).cumsum(axis=0)
        show(f"random walks, {about.name}", frame, target, noise)
    for about, frame, target in public.tables("independent"):
        if about.name in ("hmeq", "attrition", "german_credit"):
            rare = np.flatnonzero(frame[target] == frame[target].value_counts().idxmin())
            rows = np.append(np.arange(len(frame)), rng.choice(rare, len(frame) - 2 * len(rare)))
            noise = rng.normal(size=(len(frame), 200))[rows]
            show(f"oversampled, {about.name}", frame.iloc[rows], target, noise)

    group = np.arange(300).repeat(np.ceil(rng.lognormal(1, 2, 300)).astype(int))
    frame = pd.DataFrame({"customer": group, "y": rng.normal(size=300)[group]})
    show("made up, units of any size", frame, "y", rng.normal(size=(300, 200))[group])
    day = np.arange(300).repeat(8)
    walks = rng.normal(size=(300, 201)).cumsum(axis=0)[day]
    frame = pd.DataFrame({"day": pd.to_datetime(day, unit="D"), "y": walks[:, 0]})
    frame["y"] += rng.normal(0, 3, len(day))
    show("made up, 8 rows a day", frame, "y", walks[:, 1:])


def _linear_models() -> None:
    scores = {}
    for about, frame, target in public.tables("independent"):
        frame = frame.dropna(subset=target)
        y = frame.pop(target)
        if y.dtype.kind not in "if" or y.nunique() < 8:
            continue
        frame = frame.drop(columns=pdsplit.report(frame, y).result.with_verdict("suspect"))
        x = pd.get_dummies(frame, prefix_sep="=", dtype=float)
        x = ((x - x.mean()) / x.std()).fillna(0)
        predicted = np.zeros((2, len(y)))
        for train, test in KFold(5, shuffle=True, random_state=SEED).split(x):
            ours = set(pdsplit.report(frame.iloc[train], y.iloc[train]).select(suspects=True))
            theirs = SelectFdr(f_regression).fit(x.iloc[train], y.iloc[train]).get_support()
            choices = [name.split("=")[0] in ours for name in x], theirs
            for own, kept in zip(predicted, choices, strict=True):
                chosen = x.loc[:, kept].assign(constant=0.0)
                model = RidgeCV().fit(chosen.iloc[train], y.iloc[train])
                own[test] = model.predict(chosen.iloc[test])
        scores[about.name] = 1 - ((predicted - y.to_numpy()) ** 2).mean(axis=1) / y.var(ddof=0)
    ours, theirs = np.mean(list(scores.values()), axis=0)
    print(f"  held-out R2 on {len(scores)} tables: select() {ours:.3f}, SelectFdr {theirs:.3f}")


def power() -> None:
    """Real effects found, and noise taken for real."""
    rng = np.random.default_rng(SEED)
    with warnings.catch_warnings(action="ignore"):
        _shapes(rng)
        if public.folder():
            _clear_findings()
            _dependent_noise(rng)
            _linear_models()
