"""`df.split`: the functions of `pdsplit.api`, with the frame filled in."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import pandas as pd

from pdsplit import api

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _method(
    function: Callable[Concatenate[Any, Arguments], Result],
) -> Callable[Concatenate["SplitAccessor", Arguments], Result]:
    @wraps(function)
    def method(
        self: "SplitAccessor", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return function(self._frame, *args, **kwargs)

    return method


@pd.api.extensions.register_dataframe_accessor("split")
class SplitAccessor:
    """Which columns predict a target? Start with `df.split.report("target")`."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame

    report = _method(api.report)
    entropy = _method(api.entropy)
    gini = _method(api.gini)
    info_gain = _method(api.info_gain)
    gain_ratio = _method(api.gain_ratio)
    gini_gain = _method(api.gini_gain)
    lift = _method(api.lift)
    iv = _method(api.iv)
    woe = _method(api.woe)
    explain = _method(api.explain)
    tree = _method(api.tree)


class _UnlessColumn:
    """Steps aside for a column named `split`, and unlike pandas 2.2 never caches."""

    def __get__(self, frame: pd.DataFrame | None, owner: type) -> Any:
        if frame is None:
            return SplitAccessor
        if "split" in frame.columns:
            return frame["split"]
        return frame.__dict__.get("split", SplitAccessor(frame))

    def __set__(self, frame: pd.DataFrame, value: Any) -> None:
        if "split" in frame.columns:
            frame["split"] = value
        else:
            frame.__dict__["split"] = value


pd.DataFrame.split = _UnlessColumn()  # type: ignore[attr-defined]
