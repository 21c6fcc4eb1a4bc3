"""Settings that the tests, the docstring examples and the notebooks share."""

import os

import pytest
from hypothesis import settings

import pdsplit

os.environ["TQDM_DISABLE"] = "1"  # on a slow machine, a bar would change a notebook's output

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _names_for_examples(doctest_namespace):
    doctest_namespace.update(pdsplit=pdsplit, datasets=pdsplit.datasets)
