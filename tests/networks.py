"""Trains the networks straight from arrays, with no store."""

from importlib import import_module

import mnist
import stacked
from digitflow.flows.settings import Settings, nest
from digitflow.tasks.job import Job

MODELS = ("mlp", "cnn")


def digits(folder, count):
    """A stack of MNIST's first images."""
    images, labels = mnist.load()
    return stacked.write(folder, train=(images[:count], labels[:count]))


def train(model, stack, out, preset="quick", seed=0, job=None, **section):
    """On one CPU thread unless told otherwise. `job` has further fields of the `Job`, which is returned."""
    values = {"preset": preset, "seed": seed, "train.threads": 1, f"{model}.device": "cpu"}
    values |= {f"{model}.{name}": value for name, value in section.items()}
    out.mkdir(parents=True)
    job = Job(out, Settings(**nest(values)).resolved(), {"stack": stack}, **(job or {}))
    import_module(f"digitflow.tasks.train_{model}.fit").run(job)
    return job


def logits(model, job, images):
    scorer = import_module(f"digitflow.tasks.train_{model}.predict").load(job.out)[model]
    return scorer(images if images.ndim == 4 else images[..., None])


def accuracy(model, job, images=None, labels=None):
    """By default on the last thousand of MNIST's training images, which `digits` never reaches."""
    if images is None:
        images, labels = (array[-1000:] for array in mnist.load())
    return (logits(model, job, images).argmax(1) == labels).mean()


def files(job):
    return {path.name: path.read_bytes() for path in job.out.iterdir()}
