"""The shortlist, and derived columns."""

import numpy as np
import pandas as pd
import pytest

import pdsplit
from pdsplit.sklearn import FeatureScreener


def event(rng, log_odds):
    return rng.random(len(log_odds)) < 1 / (1 + np.exp(-np.asarray(log_odds, float)))


def noise(rng, rows):
    days = pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 2000, (rows,)), "D")
    words = rng.choice([f"w{each}" for each in range(80)], (rows, 6))
    return pd.DataFrame(
        {f"n{each}": rng.lognormal(size=rows) for each in range(6)}
        | {
            "opened": days,
            "seen": rng.permutation(days),
            "town": rng.choice([f"town{each}" for each in range(40)], rows),
            "review": list(map(" ".join, words)),
            "tags": [list(each[: 1 + row % 3]) for row, each in enumerate(words[::-1].tolist())],
        }
    )


def test_of_two_copies_it_takes_one(rng):
    a, b = rng.normal(size=(2, 5000))
    frame = noise(rng, 5000).assign(a=a, copy=np.exp(a), b=b, y=event(rng, a + a**2 / 3 + b / 2))
    assert frame.split.report().shortlist().index.tolist() in (["a", "b"], ["copy", "b"])
    screener = FeatureScreener(shortlist=True).fit(frame.drop(columns="y"), frame["y"])
    assert len(screener.get_feature_names_out()) == 2


def test_the_shares_are_those_of_the_entropy():
    frame = pd.DataFrame({"a": ["p", "q"] * 2000, "b": ["r", "r", "s", "s"] * 1000})
    table = frame.split.report(frame["a"] + frame["b"]).shortlist(features=["a", "b"])
    assert table["adds"].tolist() == pytest.approx([0.5, 0.5], abs=0.01)
    assert table["total"].tolist() == pytest.approx([0.5, 1], abs=0.01)


@pytest.mark.parametrize("target", ["event", "amount", "classes"])
def test_a_feature_that_is_useless_alone_can_enter(rng, target):
    wanted, error = rng.normal(size=(2, 4000))
    amount = wanted + rng.normal(size=4000)
    y = {
        "event": amount > 0,
        "amount": amount,
        "classes": np.array(list("bac"))[np.digitize(amount, [-1, 1])],
    }
    frame = noise(rng, 4000).assign(seen=wanted + error, error=error, y=y[target])
    report = frame.split.report("y")
    assert report.table.loc["error", "verdict"] == "noise"
    assert report.shortlist().index.tolist()[:2] == ["seen", "error"]


def test_many_levels_weights_and_a_source(rng, tmp_path):
    code, x = rng.integers(0, 300, 9000), rng.normal(size=9000)
    frame = pd.DataFrame(
        {"code": code.astype(str).astype(object) + "x", "x": x, "n": rng.random(9000)}
    )
    frame = frame.assign(w=rng.lognormal(0, 0.5, 9000), y=event(rng, 3 * (code % 2) + x / 2 - 2))
    frame.to_parquet(tmp_path / "rows.parquet")
    found = frame.split.report(weights="w").shortlist()
    assert found.index.tolist() == ["code", "x"]
    on_disk = pdsplit.report(str(tmp_path / "rows.parquet"), weights="w").shortlist()
    pd.testing.assert_frame_equal(pd.DataFrame(on_disk), pd.DataFrame(found))


@pytest.mark.parametrize("call", ["shortlist", "derived"])
@pytest.mark.parametrize("classes", [2, 4])
def test_noise_is_rarely_taken_for_real(call, classes):
    def finds(seed):
        rng = np.random.default_rng(seed)
        y = rng.choice(list("abcd")[:classes], 400, p=[0.2 / (classes - 1)] * (classes - 1) + [0.8])
        return len(getattr(noise(rng, 400).split.report(y), call)()) > 0

    assert sum(map(finds, range(30))) <= 3


def planted(kind, rng, rows=4000):
    frame = noise(rng, rows)
    odd = rng.random(rows) < 0.1
    if kind == "ratio":
        frame = frame.assign(income=rng.lognormal(10, 1, rows).round())
        frame["debt"] = (frame["income"] * rng.lognormal(-1, 0.3, rows)).round()
        return frame, 4 * np.log(frame["debt"] / frame["income"]) + 3, "debt / income"
    if kind == "ratio of unrelated columns":
        frame = frame.assign(income=rng.lognormal(10, 0.5, rows), debt=rng.lognormal(9, 0.6, rows))
        return frame, 2 * np.log(frame["debt"] / frame["income"]) + frame["n0"] / 2, "debt / income"
    if kind.startswith("gap"):
        frame["closed"] = frame["opened"] + pd.to_timedelta(gap := rng.integers(0, 60, rows), "D")
        if kind == "gap as text":
            frame[["opened", "closed"]] = frame[["opened", "closed"]].apply(
                lambda each: each.dt.strftime("%d/%m/%Y")
            )
        return frame, gap / 15 - 3, "days from opened to closed"
    if kind == "word":
        frame["review"] += np.where(odd, ". Broken!", "")
        return frame, 3 * odd - 2, "review has broken"
    tag = 'c++ "x"), __import__("os"'
    tags = [[*each, *[tag] * int(has)] for each, has in zip(frame["tags"], odd, strict=True)]
    frame["tags"] = tags if kind == "list" else list(map(" | ".join, tags))
    return frame, 3 * odd - 2, f"tags has {tag}"


@pytest.mark.parametrize(
    "kind", ["ratio", "ratio of unrelated columns", "gap", "gap as text", "word", "list", "cell"]
)
def test_what_was_planted_comes_first(rng, kind):
    frame, log_odds, name = planted(kind, rng)
    found = frame.split.report(event(rng, log_odds)).derived()
    assert found["name"][0] == name
    wider = found.add_to(frame)
    for name, code in found[["name", "code"]].to_numpy():
        assert wider[name].equals(eval(code, {"df": frame, "pd": pd}))
    assert found["name"][0] not in frame
    assert found.chart().to_dict()


def test_the_values_of_a_ratio(rng):
    frame, log_odds, name = planted("ratio", rng)
    found = frame.split.report(event(rng, log_odds)).derived(1)
    assert found.add_to(pd.DataFrame({"debt": [1], "income": [4]}))[name].tolist() == [0.25]


def test_the_crabs(read):
    found = read("r/crabs").split.report("sex", features=["FL", "RW", "CL", "CW", "BD"]).derived()
    assert found["name"][0] == "RW / CL"


def test_a_leak_is_marked_and_a_rare_word_is_never_shown(rng):
    frame, y = noise(rng, 1000), rng.random(1000) < 0.1
    frame["review"] += np.where(y, " refunded", "")
    frame.loc[np.flatnonzero(y)[:4], "review"] += " secret"
    report = frame.split.report(y)
    with pytest.warns(UserWarning, match="leaks"):
        found = report.derived()
    assert found[["name", "verdict"]].to_numpy().tolist() == [["review has refunded", "suspect"]]
    assert all("derived()" in reason for reason in report.table.loc[["review", "tags"], "reason"])


def test_lists_in_parquet(rng, tmp_path):
    frame, log_odds, name = planted("list", rng, 1500)
    frame.assign(y=event(rng, log_odds)).to_parquet(tmp_path / "rows.parquet")
    assert pdsplit.report(str(tmp_path / "rows.parquet")).derived()["name"][0] == name


def test_two_columns_of_one_name(rng):
    values = rng.lognormal(size=(2000, 2))
    frame = pd.DataFrame(values, columns=["a", "a"], index=np.arange(2000) % 7)
    y = event(rng, 3 * np.log(values[:, 0] / values[:, 1]))
    found = frame.split.report(y).derived(1)
    assert found.add_to(frame).shape == (2000, 3)


def test_a_word_of_one_level_is_no_new_column(rng):
    places = [f"{side} {word}" for side in ("north", "south") for word in "abcdefghijklmno"]
    place = rng.choice([*places, "far away"], 4000)
    y = rng.random(4000) < np.where(place == "far away", 0.9, 0.2)
    found = pd.DataFrame({"place": place}).split.report(y).derived()
    assert not {"place has far", "place has away"} & set(found["name"])


def test_a_placeholder_is_left_out_of_a_ratio(rng):
    frame, log_odds, name = planted("ratio", rng)
    frame.loc[:99, "debt"] = -9_999_999
    found = frame.split.report(event(rng, log_odds)).derived()
    ratio = found.add_to(pd.DataFrame({**frame[:2], "debt": [-9_999_999, 1], "income": 4}))[name]
    assert ratio.tolist() == pytest.approx([np.nan, 0.25], nan_ok=True)


def test_the_shortlists_chart_has_its_features(rng):
    frame = pd.DataFrame(rng.normal(size=(2000, 3)), columns=["first", "second", "idle"])
    shortlist = frame.split.report(event(rng, 2 * frame["first"] + frame["second"])).shortlist()
    spec = str(shortlist.chart().to_dict(validate=True))
    assert [name for name in frame if f"'{name}'" in spec] == ["first", "second"]


def test_the_strongest_comes_first_though_it_has_one_value_per_unit(rng):
    shop = np.arange(200).repeat(50)
    frame = pd.DataFrame({"shop": shop, "size": rng.normal(size=200)[shop]})
    frame["offer"] = rng.normal(size=10_000)
    sold = 2 * frame["size"] + frame["offer"] + rng.normal(size=10_000)
    report = frame.split.report(sold, features=["size", "offer"], unit="shop")
    assert report.shortlist().index.tolist() == ["size", "offer"]
