"""Which columns predict the target, how, and which only seem to.

Importing pdsplit adds `df.split` to every pandas frame.
"""

from pdsplit import accessor as accessor
from pdsplit import datasets
from pdsplit.api import (
    entropy,
    explain,
    gain_ratio,
    gini,
    gini_gain,
    info_gain,
    iv,
    lift,
    report,
    tree,
    woe,
)
from pdsplit.render.working import Explanation
from pdsplit.report.analysis import Analysis
from pdsplit.report.feature import Feature
from pdsplit.report.measure import Measure
from pdsplit.report.report import Report, load
from pdsplit.report.scorecard import Scorecard
from pdsplit.report.tree import Node

__version__ = "0.1.0"

__all__ = [
    "Analysis",
    "Explanation",
    "Feature",
    "Measure",
    "Node",
    "Report",
    "Scorecard",
    "datasets",
    "entropy",
    "explain",
    "gain_ratio",
    "gini",
    "gini_gain",
    "info_gain",
    "iv",
    "lift",
    "load",
    "report",
    "tree",
    "woe",
]
