"""scikit-learn transformers that take raw frames. They need the `sklearn` extra."""

from pdsplit._utils.checks import require_extra

require_extra("sklearn", "sklearn", "pdsplit.sklearn")

from pdsplit.sklearn.encoder import WoEEncoder  # noqa: E402
from pdsplit.sklearn.screener import FeatureScreener  # noqa: E402

__all__ = ["FeatureScreener", "WoEEncoder"]
