"""A convolutional network."""

from typing import ClassVar, Literal

from pydantic import Field

from ..network_settings import NetworkSettings
from ..stage import Model


class Cnn(NetworkSettings):
    """The convolutional network."""

    network: Literal["small", "medium", "large", "classic"] | None = Field(
        None, description="small, medium or large; or classic, the three-block network of the tutorials."
    )

    presets: ClassVar = {
        "quick": {
            "network": "small",
            "epochs": 0.6,
            "lr": 0.1,
            "batch_size": 256,
            "optimizer": "muon",
            "augment": 0,
        },
        "standard": {
            "network": "medium",
            "epochs": 4,
            "lr": 0.1,
            "batch_size": 256,
            "optimizer": "muon",
            "augment": 1,
        },
        "best": {
            "network": "large",
            "epochs": 14,
            "lr": 0.05,
            "batch_size": 256,
            "optimizer": "muon",
            "augment": 1,
        },
        "classic": {
            "network": "classic",
            "epochs": 40,
            "lr": 0.001,
            "batch_size": 128,
            "optimizer": "adam",
            "augment": 0,
        },
    }


MODEL = Model("cnn", "Convolutional network", __name__, Cnn, ("seed", "train.threads"), on_worker=True)
