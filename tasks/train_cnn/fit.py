"""Trains the convolutional network."""

from functools import partial

from ..dataset import load_schema
from ..job import Job
from ..model import Fitted, save_model
from ..training.fit import fit
from ..training.layers import Ensemble
from ..training.scoring import weights_of
from .network import build


def run(job: Job) -> None:
    name, schema = job.settings["cnn.network"], load_schema(job.inputs["stack"])
    members = fit(job, "cnn", partial(build, name, schema), job.settings["cnn.members"])
    save_model(
        job.out, Fitted(schema, weights_of(Ensemble(members)), {"network": name, "members": len(members)})
    )
