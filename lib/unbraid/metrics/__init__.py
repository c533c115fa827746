"""Disentanglement scores on plain arrays, each with an interval and a shuffled-factor floor."""

from importlib import import_module
from typing import Any

from unbraid.metrics.protocol import Protocol

# Raised whenever a change alters a score, so that stored scores are computed again.
METRICS_VERSION = 2

# Imported on first use, so that checking a run's settings does not wait for scikit-learn.
_HOMES = {
    "METRICS": "table",
    "score": "table",
    "completeness": "forest",
    "disentanglement": "forest",
    "factor_association": "information",
    "factor_entropy": "information",
    "modularity": "information",
    "mutual_information": "information",
    "mutual_information_gap": "information",
}
__all__ = ["METRICS_VERSION", "Protocol", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'unbraid.metrics' has no attribute {name!r}")
    return getattr(import_module(f"unbraid.metrics.{_HOMES[name]}"), name)
