"""Our times beside a peer's."""

from collections.abc import Sequence
from statistics import median


def versus(ours: Sequence[float], theirs: Sequence[float]) -> dict[str, float]:
    return {
        "seconds": median(ours),
        "spread": max(ours) - min(ours),
        "peer_seconds": median(theirs),
        "peer_spread": max(theirs) - min(theirs),
        "times_faster": median(theirs) / median(ours),
    }
