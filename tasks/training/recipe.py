"""How a network is trained. The presets' values are in each model's declaration."""

from dataclasses import dataclass

# A small set is repeated until an epoch has this many steps: learning takes steps, however few the images.
FEWEST_STEPS_PER_EPOCH = 50

# Large images get smaller batches, so that a step's memory stays bounded.
MOST_VALUES_PER_BATCH = 2**22


@dataclass(frozen=True)
class Recipe:
    epochs: float
    lr: float
    batch_size: int
    optimizer: str
    augment: float
    seed: int

    def batch_for(self, count: int, values_per_image: int) -> int:
        """Never one image, which batch norm cannot standardise."""
        return max(2, min(self.batch_size, count, max(8, MOST_VALUES_PER_BATCH // values_per_image)))

    def steps_for(self, count: int, batch_size: int) -> int:
        return max(1, round(self.epochs * max(count / batch_size, FEWEST_STEPS_PER_EPOCH)))
