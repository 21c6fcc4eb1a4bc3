"""Run the named benchmarks, or all of them."""

import argparse
import os
import platform

import numpy as np
import pandas as pd

from benchmarks import analyses, modelling, next_steps, panel, power, report, sources

BENCHMARKS = {
    each.__name__: each
    for each in (
        report.tall,
        report.wide,
        report.very_wide,
        report.wide_calls,
        report.small,
        report.kinds,
        report.options,
        report.scaling,
        report.calls,
        power.power,
        panel.panel,
        modelling.optimal,
        modelling.quality,
        modelling.auc,
        modelling.points,
        next_steps.shortlists,
        next_steps.next_steps,
        analyses.pairs,
        sources.parquet,
        sources.identifier,
        sources.engines,
    )
}

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="name", help=", ".join(BENCHMARKS))
names = parser.parse_args().names or list(BENCHMARKS)
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")

versions = f"Python {platform.python_version()}, NumPy {np.__version__}, pandas {pd.__version__}"
print(f"{os.cpu_count()} cores, {versions}")
for name in names:
    BENCHMARKS[name]()
