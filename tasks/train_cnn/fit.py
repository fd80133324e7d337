"""Trains the convolutional network."""

from functools import partial

from ..dataset import load_schema
from ..job import Job
from ..model import Fitted, save_model
from ..training.fit import fit
from ..training.scoring import weights_of
from .network import build


def run(job: Job) -> None:
    name, schema = job.settings["cnn.network"], load_schema(job.inputs["stack"])
    network = fit(job, "cnn", partial(build, name, schema))
    save_model(job.out, Fitted(schema, weights_of(network), {"network": name}))
