"""A convolutional network."""

from typing import ClassVar, Literal

from pydantic import Field

from ..network_settings import NetworkSettings, preset_table
from ..stage import Model


class Cnn(NetworkSettings):
    """The convolutional network."""

    network: Literal["small", "medium", "large", "classic"] | None = Field(
        None, description="small, medium or large; or classic, the three-block network of the tutorials."
    )

    presets: ClassVar = preset_table(
        # network, epochs, optimizer, lr, batch_size, smoothing, augment, skip_easy
        quick=("small", 0.7, "muon", 0.16, 128, 0.2, 0, True),
        standard=("medium", 5, "muon", 0.13, 128, 0.1, 0.7, True),
        best=("large", 20, "muon", 0.09, 128, 0.1, 1, True),
        classic=("classic", 40, "adam", 0.001, 128, 0, 0, False),
    )


MODEL = Model("cnn", "Convolutional network", __name__, Cnn, ("seed", "train.threads"), on_worker=True)
