import re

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
    expect(page.locator(".pdsplit-panel .pdsplit-code")).to_have_text(
        'report.rebin("age", [30, 45])'
    )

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
    page.get_by_role("button", name="Rank within Rent").dblclick()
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


@pytest.mark.parametrize("ending", ["", ".panel()"])
def test_a_reopened_notebook_shows_what_was_on_screen(lab, ending):
    name = lab.write(REPORT + ending)
    page = lab.open(name)
    command(page, "notebook:run-all-cells")
    click_row(page, "age")
    expect(heading(page)).to_have_text("age")
    enter_edges(page, "40")
    expect(page.locator(".pdsplit-static .pdsplit-code")).to_have_count(1)
    command(page, "docmanager:save")
    lab.close()
    assert (lab.folder / name).stat().st_size < 100_000

    page = lab.open(name)
    static = page.locator(".pdsplit-static")
    expect(static.locator(".pdsplit-code")).to_have_text('report.rebin("age", [40])')
    expect(static.get_by_alt_text("The bins of age")).to_be_visible()
    expect(page.get_by_text("Error displaying widget")).to_be_hidden()


def test_after_a_restart_the_static_report_shows(lab):
    page = lab.run(REPORT)
    expect(heading(page)).to_be_visible()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.locator(".pdsplit-static")).to_be_visible()
    expect(page.locator(".pdsplit-panel")).to_be_hidden()


def test_a_click_opens_its_row_even_if_an_entry_reorders_the_list(lab, report):
    page = lab.run(REPORT)
    click_row(page, "credit_score")
    expect(heading(page)).to_have_text("credit_score")
    page.get_by_label("Edges").fill("1")
    name = report.table.index[3]
    rows(page).nth(3).click(force=True, delay=700)
    expect(heading(page)).to_have_text(name)
    expect(page.locator(".pdsplit-panel .pdsplit-code")).to_contain_text('"credit_score", [1]')


def test_an_arrow_key_moves_one_row_across_pages(lab):
    frame = "pd.DataFrame({f'c{at:02}': range(50) for at in range(30)}) % 2"
    page = lab.run(f"import pandas as pd, pdsplit\n({frame}).split.report([0, 0, 1, 1, 1] * 10)")
    page.get_by_role("button", name="Table").click()
    for _ in range(23):
        page.keyboard.press("ArrowDown")
    expect(heading(page)).to_have_text("c23")


def test_long_work_reports_back_and_leaves_no_bar(lab):
    slow = "import pdsplit.panel.background as b; b._WAIT = pdsplit._utils.progress.PATIENCE = 0\n"
    page = lab.run(f"import pdsplit\n{slow}{REPORT}")
    page.get_by_role("button", name="Importance").click()
    expect(page.locator(".pdsplit-panel")).to_contain_text("diamond")
    expect(page.locator(".jp-OutputArea").first).not_to_contain_text("Reading columns")


def test_altair_charts_draw_offline(lab):
    page = lab.run(f"{REPORT}.chart()", "report['age'].chart() | report.chart()")
    expect(page.locator(".vega-embed canvas")).to_have_count(2)


def test_the_exported_page_keeps_text_as_text(lab, tmp_path):
    odd_names_frame().split.report().to_html(tmp_path / "report.html")
    page = lab.page()
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("section")).to_have_count(9)
    page.get_by_role("link", name="</script><b>").click()
    expect(page.locator("section").nth(5)).to_be_in_viewport()
    expect(page.locator("section").nth(5).locator("b")).to_have_text("</script><b>")
    expect(page.locator("section table").first).to_contain_text("</script><b>x")
    expect(page.locator("script")).to_have_count(0)


def test_the_analysis_tabs(lab):
    page = lab.run(REPORT.replace("3000", ""))
    for tab, words in {
        "Redundancy": "is repeated by",
        "Interactions": "rate_type (down)",
        "Importance": "diamond",
        "Shortlist": "added, and in all",
        "Derived": "its sources",
        "Stability": "the other way",
    }.items():
        page.get_by_role("button", name=tab).click()
        expect(page.locator(".pdsplit-panel")).to_contain_text(words)
    click_row(page, "amount", side=2)
    expect(page.locator(".pdsplit-panel")).to_contain_text("amount: WoE by bin")
