"""The public data sets in the folder that `PDSPLIT_REFERENCE_DATA` names."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

TARGETS = {
    "german_credit": "creditability",
    "hmeq": "BAD",
    "telco_churn": "Churn",
    "titanic": "Survived",
    "bank_marketing": "y",
    "ames": "Sale_Price",
}


class About(NamedTuple):
    """A table's name, and the columns that name its units."""

    name: str
    unit: str = ""


def folder() -> Path | None:
    """The folder, if there is one."""
    if not (path := os.environ.get("PDSPLIT_REFERENCE_DATA")):
        print("  skipped: PDSPLIT_REFERENCE_DATA does not name the public data sets' folder")
        return None
    return Path(path)


def tables(rows: str) -> Iterator[tuple[About, pd.DataFrame, str]]:
    """Each table whose rows are "independent", "repeated" or "a series", with its target."""
    if not (root := folder()):
        return
    for name, target in TARGETS.items() if rows == "independent" else ():
        separator = ";" if name == "bank_marketing" else ","
        yield About(name), pd.read_csv(root / f"{name}.csv", sep=separator), target
    index = pd.read_csv(root / "r/index.csv", keep_default_na=False)
    for each in index[index["rows"] == rows].itertuples():
        about = About(each.file.removesuffix(".csv"), each.unit)
        yield about, pd.read_csv(root / "r" / each.file), each.target


def with_events() -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    """Each table of two classes and at least 300 rows: its name, its features, and its events."""
    found = [(about.name, frame, target) for about, frame, target in tables("independent")]
    for name in ("diabetes", "ionosphere", "vote") if found else ():
        frame = pd.read_csv(Path(os.environ["PDSPLIT_REFERENCE_DATA"], "weka", f"{name}.csv"))
        found.append((name, frame, frame.columns[-1]))
    for name, frame, target in found:
        if frame[target].nunique() == 2 and len(frame) >= 300:
            # Keys and leaks are dropped for every tool alike.
            verdicts = frame.split.report(target).table["verdict"]
            fair = verdicts.index[~verdicts.isin(["identifier", "suspect", "constant"])]
            event = frame[target] == frame[target].value_counts().idxmin()
            yield name, frame[[each for each in frame if each in fair]], event.astype(int)
