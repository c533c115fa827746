"""The most memory that this process has held."""

import resource
import sys


def peak_gigabytes() -> float:
    """Resident memory, of this process or of the largest that it has waited for."""
    peaks = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return max(each.ru_maxrss for each in peaks) * (1 if sys.platform == "darwin" else 1024) / 1e9
