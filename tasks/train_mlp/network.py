"""The perceptron."""

import math
from collections import OrderedDict
from dataclasses import replace

from torch import nn

from ..dataset import Schema
from ..training.layers import Standardise, Temperature

HIDDEN_UNITS = 100

_TUNED_PIXELS = 784


def build(name: str, schema: Schema) -> nn.Sequential:
    if name == "classic":  # The textbook takes pixels on the 0..1 scale, as they are.
        schema = replace(schema, mean=(0.0,) * schema.shape[2], std=(1.0,) * schema.shape[2])
    # A unit sums its pixels, so those of a larger image are scaled down. One learning rate then suits all.
    excess = math.sqrt(max(1, math.prod(schema.shape) / _TUNED_PIXELS))
    layers = OrderedDict[str, nn.Module](
        pixels=Standardise(replace(schema, std=tuple(std * excess for std in schema.std))),
        flatten=nn.Flatten(),
        hidden=nn.Linear(math.prod(schema.shape), HIDDEN_UNITS),
        activation=nn.Identity() if name == "classic" else nn.ReLU(),
        output=nn.Linear(HIDDEN_UNITS, len(schema.classes)),
        temperature=Temperature(),
    )
    network = nn.Sequential(layers)
    if name == "classic":
        nn.init.normal_(network.get_parameter("hidden.weight"))
    return network
