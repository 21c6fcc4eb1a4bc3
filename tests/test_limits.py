"""Each limit, at its real size, in a process whose memory is capped."""

import subprocess
import sys

import pytest

PRELUDE = """
import resource, numpy as np, pandas as pd, pdsplit
held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + 2**30, held + 2**30))
rows = np.arange(2_400_000)
def levels(count, length):
    return np.array([f"k{code}" for code in range(count)], object)[rows[:length] % count]
def report(x, y, **options):
    frame = pd.DataFrame({"x": pd.Series(x, dtype=x.dtype), "y": pd.Series(y, dtype=y.dtype)})
    return frame.split.report("y", **options).table.loc["x", ["verdict", "reason"]].tolist()
try:
    print(CALL)
except ValueError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it caps memory in a way that needs Linux")
@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("report(rows[:200_000], levels(200_000, 200_000))", "the limit is 1,000"),
        ("report(rows[:1_200_000], levels(1_200_000, 1_200_000))", "cannot be the target"),
        ("report(rows, rows % 2, bins=10**9)", "from 1 to 1,000"),
        ("report(levels(1_200_000, 1_200_000), rows[:1_200_000] % 2)", "identifier"),
        ("report(levels(1_200_000, 2_400_000), rows % 2)", "past the limit of 1,000,000 levels"),
        (
            "report(levels(500_000, 1_000_000), levels(1000, 1_000_000))",
            "50,000,000 levels times classes",
        ),
    ],
)
def test_a_limit_refuses_clearly_within_a_gigabyte(call, message):
    run = subprocess.run(
        [sys.executable, "-c", PRELUDE.replace("CALL", call)],
        capture_output=True,
        text=True,
        check=False,
    )
    assert message in run.stdout, run.stderr
