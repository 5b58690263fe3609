"""Neural networks as scikit-learn estimators. They need PyTorch."""

from harken.data.extras import require_extra

require_extra("deep", "torch")
