"""The perceptron."""

import math
from collections import OrderedDict

from torch import nn

from ..dataset import Schema
from ..training.layers import Standardise, Temperature

HIDDEN_UNITS = 100


def build(name: str, schema: Schema) -> nn.Sequential:
    layers = OrderedDict[str, nn.Module](
        pixels=Standardise(schema),
        flatten=nn.Flatten(),
        hidden=nn.Linear(math.prod(schema.shape), HIDDEN_UNITS),
        activation=nn.Identity() if name == "classic" else nn.ReLU(),
        output=nn.Linear(HIDDEN_UNITS, len(schema.classes)),
        temperature=Temperature(),
    )
    network = nn.Sequential(layers)
    if name == "classic":
        for parameter in network.parameters():
            nn.init.normal_(parameter)
    return network
