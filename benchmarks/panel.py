"""The panel in real JupyterLab, timed in the browser. It needs Chromium on PATH."""

import statistics
from pathlib import Path

from tests import jupyter

SHAPES = {"1,000,000 rows": "1_000_000, 40, 10", "2,000 features": "2000, 2000"}

# Resolves with the milliseconds from `start` to the first frame in which `done` holds, or 20 s.
_CLOCK = """async (index) => {{
    const began = performance.now();
    {start};
    do await new Promise(requestAnimationFrame);
    while (!({done}) && performance.now() < began + 20_000);
    return performance.now() - began;
}}"""
_PAINT = _CLOCK.format(
    start="jupyterapp.commands.execute('notebook:run-cell-and-select-next')",
    done="document.querySelectorAll('.pdsplit-picture svg').length >= 2 * index",
)
_CLICK = _CLOCK.format(
    start="""const [ranking, bins] = document.querySelectorAll('.pdsplit-picture');
        const old = bins.firstChild, row = ranking.querySelectorAll('.pick_marks > *')[index];
        for (const name of ['pointerdown', 'pointerup'])
            row.dispatchEvent(new PointerEvent(name, {bubbles: true}))""",
    done="bins.firstChild !== old",
)


def panel() -> None:
    """First paint, a later panel, a click, and what a stored report adds to the notebook."""
    if not jupyter.BROWSER:
        print("panel: skipped, as there is no Chromium on PATH")
        return
    with jupyter.jupyter() as lab:
        for title, shape in SHAPES.items():
            prepare = (
                f"import sys; sys.path.append({str(Path(__file__).parents[1])!r})\n"
                "import pdsplit; from benchmarks.frames import frame\n"
                f"reports = [frame({shape}, seed=seed).split.report('y') for seed in range(4)]\n"
                "[report.table for report in reports]; print('ready')"
            )
            name = lab.write(prepare, *(f"reports[{seed}]" for seed in range(4)), "")
            page = lab.open(name)
            jupyter.command(page, "notebook:run-cell-and-select-next")
            page.locator(".jp-OutputArea-output", has_text="ready").wait_for()
            paints = []
            for shown in range(1, 5):
                page.wait_for_timeout(1000)
                paints.append(page.evaluate(_PAINT, shown))
            page.locator(".pdsplit-picture").first.scroll_into_view_if_needed()
            clicks = []
            for row in range(1, 12):
                page.wait_for_timeout(300)
                clicks.append(page.evaluate(_CLICK, row))
            jupyter.command(page, "docmanager:save")
            stored = (lab.folder / name).stat().st_size / 4
            lab.close()
            later, click = statistics.median(paints[1:]), statistics.median(clicks)
            print(f"panel: {title}")
            print(f"  first paint {paints[0]:,.0f} ms; later panels, median {later:,.0f} ms")
            print(f"  click, median {click:,.0f} ms, slowest {max(clicks):,.0f} ms")
            print(f"  stored {stored / 1000:,.0f} KB a report")
