"""Disentanglement scores on plain arrays, each with an interval and a shuffled-factor floor."""

from unbraid.metrics.forest import completeness, disentanglement
from unbraid.metrics.information import (
    factor_association,
    factor_entropy,
    modularity,
    mutual_information,
    mutual_information_gap,
)
from unbraid.metrics.protocol import Protocol
from unbraid.metrics.table import METRICS, score

# Raised whenever a change alters a score, so that stored scores are computed again.
METRICS_VERSION = 1

__all__ = [
    "METRICS",
    "METRICS_VERSION",
    "Protocol",
    "completeness",
    "disentanglement",
    "factor_association",
    "factor_entropy",
    "modularity",
    "mutual_information",
    "mutual_information_gap",
    "score",
]
