"""Averages each class's training images, and finds the temperatures that turn distances into confidences."""

import time

import numpy as np

from ..blocks import blocks
from ..calibration import fit_temperature
from ..dataset import Schema, Split, load_schema, load_split
from ..job import Job, Progress
from ..model import Fitted, save_model
from .distances import DISTANCES

_CALIBRATION_IMAGES = 4000


def run(job: Job) -> None:
    schema, train = load_schema(job.inputs["stack"]), load_split(job.inputs["stack"], "train")
    started = time.perf_counter()
    counts = np.bincount(train.labels, minlength=len(schema.classes))
    means = _average(train, schema, counts, job.progress)
    temperatures = _calibrate(train, schema, means.reshape(len(means), -1), counts, job.progress)
    job.facts.update(fit_seconds=time.perf_counter() - started, device="cpu")
    save_model(job.out, Fitted(schema, {"means": means, "counts": counts}, {"temperatures": temperatures}))


def _average(train: Split, schema: Schema, counts: np.ndarray, progress: Progress) -> np.ndarray:
    sums = np.zeros((len(counts), *schema.shape))
    for block in blocks(train.images, progress, "averaging"):
        images, labels = train.images[block], train.labels[block]
        for label in np.unique(labels):
            sums[label] += images[labels == label].sum(axis=0, dtype=np.float64)
    means = schema.to_unit(sums / np.maximum(counts, 1)[:, None, None, None])
    means[counts == 0] = 0
    return means


def _calibrate(
    train: Split, schema: Schema, means: np.ndarray, counts: np.ndarray, progress: Progress
) -> dict[str, float]:
    """Judges each image by the mean of the other n - 1 in its class, which is n / (n - 1) times as far."""
    usable = np.flatnonzero(counts[train.labels] > 1)
    if len(usable) == 0:
        return dict.fromkeys(DISTANCES, 1.0)
    chosen = np.sort(np.random.default_rng(0).permutation(usable)[:_CALIBRATION_IMAGES])
    images, sizes = train.images[chosen].reshape(len(chosen), -1), counts[train.labels[chosen]]
    known = np.flatnonzero(counts)
    labels, means = np.searchsorted(known, train.labels[chosen]), means[known]
    temperatures = {}
    for name, distance in DISTANCES.items():
        pieces = blocks(images, progress, "calibrating")
        distances = np.concatenate([distance(schema.to_unit(images[block]), means) for block in pieces])
        distances[np.arange(len(labels)), labels] *= sizes / (sizes - 1)
        temperatures[name] = fit_temperature(-distances, labels)
    return temperatures
