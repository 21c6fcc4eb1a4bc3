import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.sources.parts import local_spark

TARGETS = {
    "telco_churn": "Churn",
    "hmeq": "BAD",
    "titanic": "Survived",
    "german_credit": "creditability",
    "bank_marketing": "y",
    "ames": "Sale_Price",
}


@pytest.fixture(scope="session")
def require():
    """Skip a test that lacks a program, or fail it where everything should be installed."""

    def require(found, reason):
        if not found:
            (pytest.fail if os.environ.get("PDSPLIT_REQUIRE_ALL") else pytest.skip)(reason)

    return require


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


@pytest.fixture(params=TARGETS)
def data(request, read):
    """A public table, and the name of its target."""
    name = request.param
    return read(name, sep=";" if name == "bank_marketing" else ","), TARGETS[name]


@pytest.fixture(scope="module")
def spark(require, tmp_path_factory):
    require(shutil.which("java"), "Spark needs Java, and none is on PATH")
    with local_spark(tmp_path_factory.mktemp("warehouse")) as session:
        yield session
