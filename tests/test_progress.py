import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(("patience", "shown"), [(0, True), (1e9, False)])
def test_a_bar_shows_only_once_patience_runs_out(patience, shown):
    code = f"import pdsplit; pdsplit._utils.progress.PATIENCE = {patience}; "
    code += "pdsplit.datasets.loans(9999).split.report()"
    env = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    run = subprocess.run(
        [sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True
    )
    assert ("Reading columns" in run.stderr) == shown
