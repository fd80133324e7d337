"""How a network is trained. The presets' values are in each model's declaration."""

import math
from dataclasses import dataclass

# Large images get smaller batches, so that a step's time and memory stay bounded.
_MOST_VALUES_PER_BATCH = 2**21


@dataclass(frozen=True)
class Recipe:
    epochs: float
    lr: float
    batch_size: int
    optimizer: str
    smoothing: float
    augment: float
    skip_easy: bool
    seed: int

    def batch_for(self, count: int, values_per_image: int) -> int:
        """Smaller for a small set, but never one image, which batch norm cannot standardise."""
        most = min(max(16, count // 8), max(8, _MOST_VALUES_PER_BATCH // values_per_image))
        return min(self.batch_size, count, most)

    def fewest_steps(self, count: int) -> float:
        """Learning takes steps however few the images are, so the epochs of a small set are stretched."""
        return 5 + math.sqrt(self.epochs) * min(100, 12 * count**0.25)
