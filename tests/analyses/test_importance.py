import numpy as np
import pandas as pd
import pytest

from pdsplit import datasets
from pdsplit.analyses import importance
from tests.helpers import mixed_frame


def test_a_model_finds_what_signal_misses():
    found = datasets.loans(5000).split.report().importance()
    assert not {"loan_id", "recovery_fee"} & set(found.index)
    assert found.index[0] == "credit_score"
    clear = found["importance"] > 3 * found["error"]
    assert clear["income"]
    assert found["importance"][["term", "rate_type"]].min() > abs(found["importance"]["region"])
    assert not clear[["region", "postcode"]].any()
    assert found.loc["term", "signal"] < 0.001


@pytest.mark.parametrize("target", ["y", "text", "normal"])
def test_it_is_seeded_for_any_target(target):
    report = mixed_frame(200).split.report(
        target, weights=np.linspace(1, 2, 200), counts=[1, 2] * 100
    )
    pd.testing.assert_frame_equal(report.importance(), report.importance())
    assert np.isfinite(report.importance(seed=1)).all(axis=None)


def test_it_says_when_it_samples(monkeypatch):
    monkeypatch.setattr(importance, "MOST_ROWS", 300)
    with pytest.warns(UserWarning, match="seeded sample of about 300 of the 1,000 rows"):
        datasets.loans(1000).split.report().importance()


@pytest.mark.filterwarnings("ignore:The model saw a seeded sample")
def test_a_pair_that_matters_only_together_on_many_rows():
    found = datasets.loans(300_000).split.report().importance()
    assert found["importance"][["term", "rate_type"]].min() > 0.01
    assert found.loc["postcode", "importance"] < 0.01
