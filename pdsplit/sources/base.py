"""What every source of rows offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import pandas as pd

from pdsplit._utils.messages import UnknownName, unknown
from pdsplit.counting.design import Batch, Design
from pdsplit.counting.passes import Task
from pdsplit.sources import misread

STACK_CELLS = 1 << 19  # of the ordered columns that are counted together


class Source(ABC):
    """Named columns, read in batches. `dtypes` says how pandas would hold each column."""

    dtypes: dict[Hashable, Any]
    in_memory = False

    @abstractmethod
    def total(self, job: Callable[[Batch], Any], columns: Sequence[Hashable]) -> Any:
        """One pass: the sum of a job's summaries over every batch."""

    @abstractmethod
    def solve(self, tasks: Sequence[Task], design: Design) -> list[Any]:
        """What each task's plan finds."""

    @abstractmethod
    def draw(
        self, columns: Sequence[Hashable], design: Design, share: float, seed: int
    ) -> pd.DataFrame:
        """A seeded share of the rows that count, each repeated as often as `counts` says."""

    @property
    @abstractmethod
    def stack_width(self) -> int:
        """How many ordered columns to count together."""

    def column(self, given: Any, role: str) -> Hashable:
        """The name of the one column that plays a role, such as the target."""
        if not isinstance(given, Hashable):
            raise TypeError(f"{role} must be a column's name, not a {type(given).__name__}.")
        if given not in self.dtypes:
            raise self.no_column(given)
        return given

    def index_columns(self) -> list[Hashable]:
        """Make columns of whatever else may name units or time, and return their names."""
        return []

    def no_column(self, name: object) -> ValueError:
        """The error for a column that is not there."""
        cause = misread.inside_a_name(name, self.dtypes)
        return UnknownName(cause) if cause else unknown("column", name, self.dtypes)

    def check_shape(self) -> None:
        """Refuse a table that has plainly been read wrongly."""
        if not self.dtypes:
            raise ValueError("The frame is empty: it has no columns.")
        if cause := misread.one_column(self.dtypes):
            raise ValueError(cause)

    def remarks(self, target: Hashable, design: Design) -> list[str]:
        """Notes on the table as a whole."""
        return []
