import math
import re

import numpy as np
import pandas as pd
import pytest

from pdsplit import datasets

IN_PYTHON = {"−": "-", "×": "*", "÷": "/", "²": "**2", " log₂": "*log2", "ln": "log"}


def test_the_textbooks_working():
    working = str(datasets.buy_computer().split.explain("age"))
    for line in (
        "−5/14 log₂(5/14) − 9/14 log₂(9/14) = 0.9403",
        "0.2467/1.5774 = 0.1564",
        "0.4592 − 0.3429 = 0.1163",
        "(4/4) ÷ (9/14) = 1.5556",
        "ln((4/9) ÷ 0.0100*) = 3.7942",
        "empty-cell rule applied in 1 bin",
        "the sum = 2.0358",
    ):
        assert line in working


@pytest.mark.parametrize("feature", ["age", "income", "student"])
def test_every_line_is_true_arithmetic(feature):
    steps = datasets.buy_computer().split.explain(feature).steps
    lines = [line for step in steps for _, line in step.lines]
    sums = [line.split(" = ") for line in lines if " = " in line and "sum" not in line]
    assert len(sums) > 15
    for work, result in sums:
        code = re.sub(r"\{(.*?)/(.*?)\}", r"((\1)/(\2))", work.replace("*", ""))
        for sign, python in IN_PYTHON.items():
            code = code.replace(sign, python)
        shown = float(result.replace("−", "-"))
        assert eval(code, vars(math).copy()) == pytest.approx(shown, abs=5e-4)


@pytest.mark.parametrize("classes", [2, 19])
def test_it_stays_short(classes, rng):
    frame = pd.DataFrame(
        {"x": pd.Categorical(np.arange(9000) % 500), "y": rng.integers(0, classes, 9000)}
    )
    working = str(frame.split.explain("x"))
    assert "494 more bins" in working
    assert len(working) < 4500
