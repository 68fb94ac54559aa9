"""From the credit for each item in each run to an accuracy, its spread and its interval."""

from typing import Any

import numpy as np

RESAMPLES = 2_000


def accuracy(marks: list[np.ndarray], groups: np.ndarray | None = None) -> dict[str, Any]:
    """The 95% interval is a bootstrap over `groups`: one document's items are not independent."""
    runs, mean = [float(run.mean()) for run in marks], np.mean(marks, axis=0)
    groups = np.arange(len(mean)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sums, sizes = np.bincount(groups, mean), np.bincount(groups)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.quantile([sums[d].sum() / sizes[d].sum() for d in draws], [0.025, 0.975])
    return {
        "accuracy": float(np.mean(runs)),
        "low": float(low),
        "high": float(high),
        "spread": float(np.std(runs, ddof=1)) if len(runs) > 1 else None,
        "runs": runs,
    }
