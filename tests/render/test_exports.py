import pickle
import zipfile

import altair as alt
import numpy as np
import openpyxl
import pandas as pd
import pytest

from pdsplit import datasets
from pdsplit.render import files
from tests.helpers import ODD_NAMES, mixed_frame, odd_names_frame, report_of


def test_the_workbook_holds_the_tables(tmp_path):
    report = datasets.loans(800).split.report()
    report.to_excel(tmp_path / "report.xlsx")
    sheets = pd.read_excel(tmp_path / "report.xlsx", sheet_name=None, index_col=0)
    pd.testing.assert_frame_equal(sheets["Ranking"], report.table, check_dtype=False)
    assert sheets["Bins"].loc["income", "woe"].tolist() == pytest.approx(
        report["income"].table["woe"].tolist()
    )


def test_text_is_no_formula_in_the_workbook(tmp_path):
    odd_names_frame().split.report().to_excel(tmp_path / "report.xlsx")
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert [cell.value for cell in book["Ranking"]["A"][1:]] == list(map(str, ODD_NAMES))
    assert "=1+1" in [cell.value for cell in book["Bins"]["B"]]
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]


def test_no_export_holds_an_identifiers_values(tmp_path):
    loans = datasets.loans(300).assign(
        account_no=[f"{7_712_000 + row}" for row in range(299)] + ["SECRET"]
    )
    report = loans.split.report("default")
    report.to_html(tmp_path / "report.html")
    report.to_excel(tmp_path / "report.xlsx")
    with zipfile.ZipFile(tmp_path / "report.xlsx") as book:
        texts = [
            book.read("xl/sharedStrings.xml").decode(),
            (tmp_path / "report.html").read_text("utf-8"),
        ]
    for text in texts:
        assert "loan_id" in text
        assert not [value for value in ("L0000", "7712", "SECRET") if value in text]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "report.html"
    path.write_text("old")

    def full_disk(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(files.os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        datasets.weather().split.report().to_html(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("target", ["y", "text", "normal"])
def test_charts_are_valid_altair(target):
    report = mixed_frame(300).split.report(target)
    for chart in (
        report.chart("gain_ratio"),
        report["typed"].chart(),
        report["text" if target == "y" else "y"].chart(),
    ):
        assert isinstance(chart, alt.LayerChart)
        assert chart.properties(title="Mine").to_dict(validate=True)["title"] == "Mine"


def test_levels_past_thirty_are_summed(rng):
    x = np.char.add("L", rng.integers(0, 100, 5000).astype(str))
    spec = pd.DataFrame({"x": x}).split.report(np.arange(5000) % 2)["x"].chart().to_dict()
    rows = next(values for values in spec["datasets"].values() if "share" in values[0])
    assert (len(rows), rows[-1]["name"]) == (31, "(70 other levels)")
    assert sum(row["share"] for row in rows) == pytest.approx(1)


def test_charts_combine_restyle_and_pickle():
    report = datasets.loans(500).split.report()
    age, home = report["age"].chart(), report["home"].chart()
    for chart in (
        (age | home) & report.chart(),
        age.interactive(),
        pickle.loads(pickle.dumps(age)),
    ):
        bundle, sizes = chart.configure_axis(grid=False)._repr_mimebundle_()
        assert "age, against default" in str(bundle)
        assert sizes["image/png"]["height"] > 200


def test_no_two_labels_read_the_same():
    levels = [f"One_and_Half_Story_{each}_All_Ages" for each in ("Finished", "Unfinished", "PUD")]
    rows = report_of(levels * 20)["x"].chart().to_dict()["datasets"].values()
    assert len({row["name"] for each in rows for row in each if "name" in row}) == 3


def test_text_is_no_markup_in_the_workbook(tmp_path):
    markup = "<r><t>bold & broken</t></r>"
    frame = pd.DataFrame({markup: [markup, "plain"] * 10, "y": [0, 1] * 10})
    frame.split.report("y").to_excel(tmp_path / "report.xlsx")
    bins = pd.read_excel(tmp_path / "report.xlsx", sheet_name="Bins")
    assert bins[["feature", "bin"]].to_numpy().tolist() == [[markup, markup], [markup, "plain"]]


def test_the_page_gives_each_bins_mix_of_classes(tmp_path):
    x = ["left"] * 40 + ["right"] * 40
    y = ["cat"] * 30 + ["<dog>"] * 30 + ["eel"] * 20
    report_of(x, y).to_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "cat 75%, &lt;dog&gt; 25%" in page
    assert "&lt;dog&gt; 50%, eel 50%" in page


def test_the_workbook_lists_what_has_joined_a_bin(tmp_path):
    report = report_of([1, 2, 3, 4, None] * 20, bins=[3]).merge("x", ["(missing)", "[3, inf)"])
    report.to_excel(tmp_path / "report.xlsx")
    members = pd.read_excel(tmp_path / "report.xlsx", sheet_name="Members")
    assert members["holds"].tolist() == ["[3, inf)", "(missing)"]


@pytest.mark.parametrize(("path", "message"), [(".", "is a folder"), ("new/a.html", "Create it")])
def test_a_path_that_cannot_be_written(path, message, tmp_path):
    with pytest.raises(OSError, match=message):
        datasets.weather().split.report().to_html(tmp_path / path)
