import numpy as np
import pandas as pd
import pytest
from pytest import approx


def test_telco_churn(read):
    report = read("telco_churn").split.report("Churn")
    table = report.table
    assert (table.index[0], table["iv"].iloc[0]) == ("Contract", approx(1.239, abs=5e-4))
    assert table["verdict"][["customerID", "gender"]].tolist() == ["identifier", "noise"]
    assert table.loc["TotalCharges", ["kind", "iv"]].tolist() == ["number", approx(0.34, abs=0.01)]
    assert report["TotalCharges"].table.loc["(missing)", "rows"] == 11


def test_hmeq(read):
    report = read("hmeq").split.report("BAD")
    iv = report.table["iv"]
    assert (iv.index[0], iv.iloc[0]) == ("DEBTINC", approx(1.89, abs=0.03))
    assert report["DEBTINC"].table.loc["(missing)", "iv"] > iv.iloc[0] / 2
    assert report["DELINQ"].table.index[:4].tolist() == ["0", "1", "2", "3"]


def test_titanic(read):
    verdicts = read("titanic").split.report("Survived").table["verdict"]
    assert verdicts.index[0] == "Sex"
    assert set(verdicts.index[verdicts == "identifier"]) == {"Name", "PassengerId"}


def test_german_credit(read):
    report = read("german_credit").split.report()
    assert (report.positive, report.table["iv"].iloc[0]) == ("bad", approx(0.666, abs=5e-4))
    assert "checking" in report.table.index[0]


def test_the_wrong_separator_is_named(read):
    with pytest.raises(ValueError, match='one column, whose name holds ";"'):
        read("bank_marketing").split.report("y")


def test_nothing_real_is_suspect(data):
    frame, target = data
    assert "suspect" not in frame.split.report(target).table["verdict"].tolist()


@pytest.mark.parametrize("name", ["vote", "iris", "ionosphere"])
def test_strong_weka_features_are_not_suspect(name, read):
    assert "suspect" not in read(f"weka/{name}").split.report().table["verdict"].tolist()


def test_a_shuffled_target_rarely_keeps_anything(data, rng):
    frame, target = data
    shuffles = (frame.assign(**{target: rng.permutation(frame[target])}) for _ in range(60))
    verdicts = (each.split.report(target).table["verdict"].tolist() for each in shuffles)
    assert sum("keep" in each for each in verdicts) <= 6


def test_random_postcodes_are_noise(data, rng):
    frame, target = data
    codes = pd.DataFrame(np.char.add("PC", rng.integers(0, 500, (len(frame), 100)).astype(str)))
    table = codes.split.report(frame[target]).table
    assert table["verdict"].isin(["noise", "unproven"]).mean() >= 0.95
    assert (table["p_value"] < 0.05).mean() <= 0.12


def test_wekas_scores_for_nominal_features(read):
    measures = ["info_gain", "gain_ratio", "symmetric_uncertainty"]
    nominal = read("weka/scores").query("kind == 'nominal'")
    assert len(nominal) == 91
    for name, expected in nominal.groupby("dataset"):
        table = read(f"weka/{name}").split.report().table
        assert table.loc[expected["feature"], measures].to_numpy() == approx(
            expected[measures].to_numpy(), abs=1e-9
        )
