import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("PDSPLIT_REFERENCE_DATA")
    if not folder:
        pytest.skip("PDSPLIT_REFERENCE_DATA does not name a folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def read(reference_data):
    return lambda name, **options: pd.read_csv(reference_data / f"{name}.csv", **options)
