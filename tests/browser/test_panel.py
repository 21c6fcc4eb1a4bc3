import re

import nbformat
import pytest
from playwright.sync_api import expect

from pdsplit import datasets
from tests.helpers import odd_names_frame
from tests.jupyter import command

expect.set_options(timeout=30_000)

REPORT = "import pdsplit\nreport = pdsplit.datasets.loans(3000).split.report('default')\nreport"


@pytest.fixture(scope="module")
def report():
    return datasets.loans(3000).split.report("default")


def rows(scope, side=0):
    return scope.locator(".pdsplit-side").nth(side).locator(".pick_marks > *")


def click_row(scope, name, side=0):
    row = rows(scope, side).and_(scope.locator(f'[aria-label^="{name}"]'))
    row.wait_for(state="attached")
    row.click(force=True)  # a line has no height, so Playwright would think it hidden


def heading(scope):
    return scope.locator(".pdsplit-detail .pdsplit-summary > b").first


def expect_order(scope, names):
    for place, name in enumerate(names):
        expect(rows(scope).nth(place)).to_have_attribute("aria-label", re.compile(f"^{name}:"))


def enter_edges(scope, edges):
    scope.get_by_label("Edges").fill(edges)
    scope.get_by_label("Edges").press("Enter")


@pytest.mark.parametrize("app", ["lab", "notebook"])
def test_rank_click_and_edit(lab, report, app):
    page = lab.run(REPORT, app=app)
    expect_order(page, report.table.index)
    expect(page.locator(".pdsplit-static")).to_be_hidden()
    expect(heading(page)).to_have_text("recovery_fee")

    click_row(page, "credit_score")
    expect(heading(page)).to_have_text("credit_score")
    expect(rows(page, 1).last).to_have_attribute("aria-label", re.compile("^-999"))
    page.keyboard.press("ArrowDown")
    expect(heading(page)).to_have_text(report.table.index[2])

    page.get_by_label("Rank by").select_option(label="IV")
    by_iv = report.table.drop("loan_id").sort_values("iv", ascending=False).index[:3]
    assert by_iv.tolist() != report.table.index[:3].tolist()
    expect_order(page, by_iv)
    click_row(page, "age")
    expect(heading(page)).to_have_text("age")

    enter_edges(page, "30, 45")
    iv = f"IV {report.rebin('age', [30, 45]).table.loc['age', 'iv']:.3f}"
    assert iv != f"IV {report.table.loc['age', 'iv']:.3f}"
    expect(page.locator(".pdsplit-detail")).to_contain_text(iv)
    expect(page.locator(".pdsplit-code")).to_have_text('report.rebin("age", [30, 45])')

    enter_edges(page, "30, old")
    expect(page.locator(".pdsplit-error")).to_contain_text('must be numbers, not "old"')
    expect(page.locator(".pdsplit-detail")).to_contain_text(iv)


def test_search_tabs_and_drilling_down(lab, report):
    page = lab.run(REPORT)
    page.get_by_label("Find").fill("HOM")
    expect(rows(page)).to_have_count(1)
    page.get_by_role("button", name="Working").click()
    expect(page.locator(".pdsplit-steps")).to_contain_text("Gain ratio")
    page.get_by_role("button", name="Bins").click()
    click_row(page, "Rent", side=1)
    page.get_by_role("button", name="Rank within Rent").click()
    summary = page.locator(".pdsplit-panel .pdsplit-summary").first
    expect(summary).to_contain_text(f"{report['home'].table.loc['Rent', 'rows']:,} rows")
    page.get_by_role("button", name="All rows").click()
    expect(summary).to_contain_text("3,000 rows")


def test_two_panels_stay_independent(lab):
    page = lab.run(REPORT, "report", height=2000)
    panels = page.locator(".pdsplit-panel")
    expect(panels).to_have_count(2)
    click_row(panels.nth(1), "age")
    expect(heading(panels.nth(1))).to_have_text("age")
    enter_edges(panels.nth(1), "40")
    expect(panels.nth(1).locator(".pdsplit-code")).to_be_visible()
    expect(heading(panels.nth(0))).to_have_text("recovery_fee")
    expect(panels.nth(0).locator(".pdsplit-code")).to_have_count(0)


def test_a_reopened_notebook_shows_the_ranking(lab):
    name = lab.write(REPORT)
    page = lab.open(name)
    command(page, "notebook:run-all-cells")
    expect(heading(page)).to_be_visible()
    command(page, "docmanager:save")
    lab.close()
    assert (
        "pdsplit-static"
        in nbformat.read(lab.folder / name, 4).cells[0].outputs[0].data["text/html"]
    )
    assert (lab.folder / name).stat().st_size < 100_000

    page = lab.open(name)
    expect(page.locator(".pdsplit-static table")).to_contain_text("credit_score")
    expect(page.locator(".pdsplit-static img")).to_have_js_property("naturalWidth", 480)
    expect(page.get_by_text("Error displaying widget")).to_be_hidden()


def test_altair_charts_draw_offline(lab):
    page = lab.run(f"{REPORT}.chart()", "report['age'].chart()")
    expect(page.locator(".vega-embed canvas")).to_have_count(2)


def test_the_exported_page_keeps_text_as_text(lab, tmp_path):
    odd_names_frame().split.report().to_html(tmp_path / "report.html")
    page = lab.page()
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("section svg")).to_have_count(9)
    expect(page.locator("section").nth(5).locator("b")).to_have_text("</script><b>")
    expect(page.locator("section svg").first).to_contain_text("</script><b>x")
    expect(page.locator("script")).to_have_count(0)


def test_the_analysis_tabs(lab):
    page = lab.run(REPORT.replace("3000", ""))
    for tab, words in {
        "Redundancy": "is repeated by",
        "Interactions": "rate_type (down)",
        "Importance": "diamond",
        "Stability": "the other way",
    }.items():
        page.get_by_role("button", name=tab).click()
        expect(page.locator(".pdsplit-panel")).to_contain_text(words)
    click_row(page, "amount", side=2)
    expect(page.locator(".pdsplit-panel")).to_contain_text("amount: WoE by bin")
