import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays, floating_dtypes, integer_dtypes

from pdsplit.sources import frame as frame_source
from tests.helpers import assert_same_report, mixed_frame, rows_of, rows_under

SIZES = pytest.mark.parametrize("rows", [150, 20_000])


@pytest.mark.parametrize("name", mixed_frame(1).columns[:-1])
def test_a_method_its_column_and_its_bin_table_agree(name):
    frame = mixed_frame(700)
    report = frame.split.report()
    row, bins = report.table.loc[name], report[name].table
    for measure in ("info_gain", "gain_ratio", "gini_gain", "lift", "iv"):
        assert getattr(frame.split, measure)(name) == pytest.approx(row[measure])
    assert frame.split.entropy(name) == pytest.approx(row["split_info"])
    assert (bins["iv"].sum(), bins["lift"].max()) == pytest.approx((row["iv"], row["lift"]))
    assert frame.split.woe(name).to_dict() == bins["woe"].to_dict()


@SIZES
def test_row_order_changes_nothing(rows):
    frame = mixed_frame(rows)
    for other in (frame.sample(frac=1, random_state=1), frame.sort_values("heavy")):
        assert_same_report(other.split.report(), frame.split.report())


@pytest.mark.parametrize(
    ("rows", "batch", "threads"), [(150, 7, 1), (20_000, 1500, 3), (20_000, 9999, 2)]
)
def test_batches_and_threads_change_nothing(rows, batch, threads, monkeypatch):
    frame = mixed_frame(rows).sort_values("heavy")
    whole = frame.split.report()
    monkeypatch.setattr(frame_source, "BATCH_ROWS", batch)
    monkeypatch.setattr(frame_source, "THREADED_ROWS", 0)
    monkeypatch.setattr("pdsplit._utils.threads.THREADS", threads)
    assert_same_report(frame.split.report(), whole)


@SIZES
@pytest.mark.parametrize("target", ["y", "normal", "text"])
def test_counts_equal_repeated_rows(rows, target, rng):
    frame, repeats = mixed_frame(rows), rng.integers(0, 4, rows)
    repeated = frame.loc[frame.index.repeat(repeats)]
    assert_same_report(
        frame.split.report(target, counts=repeats),
        repeated.split.report(target, unit=None, time=None),
    )


@pytest.mark.parametrize("scale", [1e-6, 7.3, 1e9])
def test_the_scale_of_weights_changes_nothing(scale, rng):
    frame, weights = mixed_frame(900), rng.lognormal(size=900)
    scaled, plain = (frame.split.report(weights=weights * by).table for by in (scale, 1))
    pd.testing.assert_frame_equal(scaled, plain)


def test_equal_weights_are_no_weights():
    frame = mixed_frame(900)
    pd.testing.assert_frame_equal(
        frame.split.report(weights=[0.3] * 900).table, frame.split.report().table
    )


@SIZES
@pytest.mark.parametrize("method", ["quantile", "width"])
@pytest.mark.parametrize(
    "name", ["normal", "heavy", "zeros", "offset", "gaps", "endless", "single", "small"]
)
def test_labels_reproduce_counts(name, method, rows):
    x = mixed_frame(rows)[name]
    sizes = rows_of(x, method=method)
    assert sizes == {label: rows_under(label, x) for label in sizes}


@given(
    arrays(
        floating_dtypes(endianness="=", sizes=(32, 64))
        | integer_dtypes(endianness="=", sizes=(8, 32)),
        st.integers(2, 60),
    ),
    st.integers(1, 12),
)
def test_labels_reproduce_counts_for_any_numbers(x, bins):
    sizes, column = rows_of(x, bins=bins), pd.Series(x)
    apart = [float(label) for label in sizes if label[0] not in "[("]
    for label, size in sizes.items():
        assert size == rows_under(
            label, column[~column.isin(np.array(apart, x.dtype))] if "," in label else column
        )
    assert sum(sizes.values()) == len(x)


@SIZES
def test_the_frame_is_untouched(rows):
    frame = mixed_frame(rows).assign(weight=1.5)
    before = frame.copy(deep=True)
    frame.split.report("y", weights="weight", special=[0]).rebin("normal", 3)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("rows", [12, 200, 5000])
@pytest.mark.parametrize("options", [{}, {"bins": 4}, {"method": "width"}, {"special": [0]}])
def test_a_column_is_binned_alike_alone_and_in_a_stack(rows, options, rng):
    frame = mixed_frame(rows).select_dtypes("number").assign(empty=np.nan, same=3)
    frame["ties"], frame["huge"] = rng.zipf(1.5, rows), 2**60 + rng.integers(0, 50, rows)
    together = frame.split.report("y", **options)
    for name in together:
        alone = frame.split.report("y", features=[name], **options)
        pd.testing.assert_frame_equal(alone[name].table, together[name].table)
