"""Names for the array types that every layer passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Codes: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

# One column of one batch: a NumPy array or a pandas extension array.
Values: TypeAlias = Any


def ratio(top: Any, bottom: Any) -> Floats:
    """Divide, where a zero `bottom` counts as 1."""
    quotient: Floats = top / (bottom + (bottom == 0))
    return quotient
