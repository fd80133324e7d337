"""Trains the perceptron, and keeps the weights that it started from for the figures."""

from safetensors.numpy import save
from torch import nn

from ..dataset import load_schema
from ..job import Job
from ..model import Fitted, save_model
from ..training.fit import fit
from ..training.scoring import weights_of
from .network import build


def run(job: Job) -> None:
    name, schema = job.settings["mlp.network"], load_schema(job.inputs["stack"])

    def start() -> nn.Module:
        network = build(name, schema)
        (job.out / "initial.safetensors").write_bytes(save(weights_of(network)))
        return network

    (network,) = fit(job, "mlp", start)
    save_model(job.out, Fitted(schema, weights_of(network), {"network": name}))
