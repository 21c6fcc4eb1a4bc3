"""Every pair of a hundred columns."""

from itertools import combinations

import pandas as pd
from sklearn.metrics import mutual_info_score

from benchmarks import frames
from benchmarks.timing import compare


def pairs() -> None:
    """Redundancy and interactions on a finished report, beside the usual tools."""
    frame = frames.frame(100_000, 100)
    features, report = frame.drop(columns="y"), frame.split.report("y")
    deciles = [pd.qcut(x, 10, labels=False).to_numpy() for _, x in features.items()]
    calls = {
        "redundancy": report.redundancy,
        "interactions": report.interactions,
        "pandas, Spearman": lambda: features.corr("spearman"),
        "mutual_info_score, on deciles": lambda: [
            mutual_info_score(*pair) for pair in combinations(deciles, 2)
        ],
    }
    compare("pairs: 100,000 rows, 100 features", calls)
