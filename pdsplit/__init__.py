"""Which columns predict the target, how, and which only seem to.

Importing pdsplit adds `df.split` to every pandas frame.
"""

from pdsplit import accessor as accessor
from pdsplit import datasets
from pdsplit.api import entropy, gain_ratio, gini, gini_gain, info_gain, iv, lift, report, woe
from pdsplit.feature import Feature
from pdsplit.measure import Measure
from pdsplit.results import Report

__version__ = "0.1.0"

__all__ = [
    "Feature",
    "Measure",
    "Report",
    "datasets",
    "entropy",
    "gain_ratio",
    "gini",
    "gini_gain",
    "info_gain",
    "iv",
    "lift",
    "report",
    "woe",
]
