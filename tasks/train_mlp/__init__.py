"""A perceptron with one hidden layer of 100 units: 784-100-10 on MNIST."""

from typing import ClassVar, Literal

from pydantic import Field

from ..network_settings import NetworkSettings, preset_table
from ..stage import Model


class Mlp(NetworkSettings):
    """The multilayer perceptron."""

    network: Literal["relu", "classic"] | None = Field(
        None, description="relu, or classic: no hidden activation, and weights that start from N(0, 1)."
    )

    presets: ClassVar = preset_table(
        # network, epochs, optimizer, lr, batch_size, smoothing, augment, skip_easy
        quick=("relu", 3, "muon", 0.1, 512, 0, 0, True),
        standard=("relu", 15, "muon", 0.07, 512, 0, 0.55, True),
        best=("relu", 100, "muon", 0.05, 512, 0, 0.75, True),
        classic=("classic", 10, "sgd", 0.02, 128, 0, 0, False),
    )


MODEL = Model("mlp", "Multilayer perceptron", __name__, Mlp, ("seed", "train.threads"), on_worker=True)
