"""A perceptron with one hidden layer of 100 units: 784-100-10 on MNIST."""

from typing import ClassVar, Literal

from pydantic import Field

from ..network_settings import NetworkSettings
from ..stage import Model


class Mlp(NetworkSettings):
    """The multilayer perceptron."""

    network: Literal["relu", "classic"] | None = Field(
        None, description="relu, or classic: no hidden activation, and weights that start from N(0, 1)."
    )

    presets: ClassVar = {
        "quick": {
            "network": "relu",
            "epochs": 3,
            "lr": 0.2,
            "batch_size": 256,
            "optimizer": "sgd",
            "augment": 0,
        },
        "standard": {
            "network": "relu",
            "epochs": 12,
            "lr": 0.2,
            "batch_size": 256,
            "optimizer": "sgd",
            "augment": 0.5,
        },
        "best": {
            "network": "relu",
            "epochs": 40,
            "lr": 0.2,
            "batch_size": 256,
            "optimizer": "sgd",
            "augment": 0.5,
        },
        "classic": {
            "network": "classic",
            "epochs": 20,
            "lr": 0.003,
            "batch_size": 128,
            "optimizer": "adam",
            "augment": 0,
        },
    }


MODEL = Model("mlp", "Multilayer perceptron", __name__, Mlp, ("seed", "train.threads"), on_worker=True)
