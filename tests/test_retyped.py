"""Real data, saved as people save it and read with pandas, gives the clean result or the cause."""

import io

import pandas as pd
import pytest


def some(column, rng, change):
    """Change a third of a column's cells."""
    kept = (rng.random(len(column)) > 1 / 3) | column.isna()
    return column.where(kept, column.map(change, na_action="ignore"))


def texts(change):
    def retype(frame, rng):
        text = frame.select_dtypes(exclude="number")
        # In a column of short codes, case is meant to matter.
        long = [name for name in text if text[name].str.len().max() > 2]
        changed = {name: some(frame[name], rng, change) for name in long}
        return frame.assign(**changed).to_csv(index=False)

    return retype


def numbers(change):
    def retype(frame, rng):
        changed = frame.select_dtypes("number").map(change, na_action="ignore")
        return frame.assign(**changed).to_csv(index=False)

    return retype


def with_empty_rows(frame, rng):
    lines = frame.to_csv(index=False).splitlines()
    empty = "," * (frame.shape[1] - 1)
    return "\n".join([*lines[:50], empty, "", *lines[50:], empty, empty])


RETYPINGS = {
    "upper case": texts(str.upper),
    "spaces": texts(" {}  ".format),
    "question marks": lambda frame, rng: frame.to_csv(index=False, na_rep="?"),
    "n/a": lambda frame, rng: frame.to_csv(index=False, na_rep=" N/A"),
    "currency": numbers("${:,}".format),
    "percent": numbers("{}%".format),
    "decimal commas": numbers(lambda value: str(float(value)).replace(".", ",")),
    "empty rows": with_empty_rows,
    "repeated header": lambda frame, rng: (
        frame[:99].to_csv(index=False) + frame[99:].to_csv(index=False)
    ),
}


@pytest.mark.parametrize("retyping", RETYPINGS)
def test_the_result_is_the_clean_one(data, retyping, rng):
    frame, target = data
    retyped = pd.read_csv(io.StringIO(RETYPINGS[retyping](frame, rng)), low_memory=False)
    clean, found = (
        each.split.report(target).table.drop(columns="reason") for each in (frame, retyped)
    )
    pd.testing.assert_frame_equal(found, clean)


@pytest.mark.parametrize(
    ("retype", "cause"),
    [
        (lambda frame: frame.to_csv(index=False, sep="\t"), "sep="),
        (
            lambda frame: f"Export{',' * (frame.shape[1] - 1)}\n\n{frame.to_csv(index=False)}",
            "header=1",
        ),
    ],
)
def test_a_message_names_the_cause(data, retype, cause):
    frame, target = data
    frame = frame.replace(",", " ", regex=True)
    with pytest.raises(ValueError, match=cause):
        pd.read_csv(io.StringIO(retype(frame))).split.report(target)
