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
    members: int | None = Field(
        None, ge=1, le=32, description="How many networks are trained, each from its own seed, and averaged."
    )

    presets: ClassVar = preset_table(
        "members",
        # network, epochs, optimizer, lr, batch_size, smoothing, augment, skip_easy, members
        quick=("small", 0.8, "muon", 0.22, 256, 0.2, 0, True, 1),
        standard=("medium", 11, "muon", 0.11, 256, 0.1, 0.8, True, 1),
        best=("large", 25, "muon", 0.09, 256, 0.1, 1, True, 6),
        classic=("classic", 40, "adam", 0.001, 128, 0, 0, False, 1),
    )


MODEL = Model("cnn", "Convolutional network", __name__, Cnn, ("seed", "train.threads"), on_worker=True)
