"""Analyses the training images, and fits and calibrates the classifier on their leading components."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..blocks import blocks
from ..calibration import fit_temperature
from ..dataset import load_schema, load_split
from ..job import Job, Progress
from ..model import Fitted, save_model
from . import complete, leading
from .basis import Analysis
from .quadratic import fit_quadratic

MOST_FEATURES = 3072
"""Past 32×32 colour images the covariance matrix takes too long, so only leading components are found."""

_FEWEST_COMPONENTS = 50
_FOLDS = 5
_CALIBRATION_IMAGES = 5000


def run(job: Job) -> None:
    schema, train = load_schema(job.inputs["stack"]), load_split(job.inputs["stack"], "train")
    wanted, standardise = job.settings["pca.components"], job.settings["pca.standardise"]
    classes = len(schema.classes)
    rows = train.images.reshape(len(train.images), -1)

    started = time.perf_counter()
    method = complete if rows.shape[1] <= MOST_FEATURES else leading
    analysis = method.analyse(rows, max(wanted, _FEWEST_COMPONENTS), job.progress)
    low, high = schema.pixel_range
    standardised = analysis.standardised.components / analysis.standardised.scale
    centred = analysis.centred.components / (high - low)
    basis, axes = (analysis.standardised, standardised) if standardise else (analysis.centred, centred)
    axes = axes[:wanted].astype(np.float32)
    projected = _project(
        rows, basis.mean, np.vstack([_plane(standardised), _plane(centred), axes]), job.progress
    )
    plane, points = projected[:, :4], projected[:, 4:]
    classifier = fit_quadratic(points, train.labels, classes)
    temperature = _calibrate(points, train.labels, classes, job.progress)
    job.facts.update(fit_seconds=time.perf_counter() - started, device="cpu")

    weights = {
        "mean": schema.to_unit(basis.mean).reshape(schema.shape),
        "components": basis.components[:wanted].astype(np.float32).reshape(-1, *schema.shape),
        "axes": axes,
        "origin": basis.mean.astype(np.float32),
        **vars(classifier),
    }
    config = {"components": len(axes), "standardised": standardise, "temperature": temperature}
    save_model(job.out, Fitted(schema, weights, config))
    _write_coordinates(job.out / "coordinates.parquet", plane, train.labels)
    (job.out / "variance.json").write_bytes(json.dumps(_describe(analysis)).encode())


def _plane(axes: np.ndarray) -> np.ndarray:
    """The first two, with zeros for a second that the data lacks."""
    return np.vstack([axes, np.zeros_like(axes[0])])[:2]


def _project(rows: np.ndarray, mean: np.ndarray, axes: np.ndarray, progress: Progress) -> np.ndarray:
    points = np.empty((len(rows), len(axes)), np.float32)
    origin, projection = mean.astype(np.float32), axes.T.astype(np.float32)
    for block in blocks(rows, progress, "projecting"):
        points[block] = (rows[block] - origin) @ projection
    return points


def _calibrate(points: np.ndarray, labels: np.ndarray, classes: int, progress: Progress) -> float:
    """By cross-validation within the training images, since a small class's Gaussian hugs its own points."""
    order = np.random.default_rng(0).permutation(len(labels))
    size = min(_CALIBRATION_IMAGES, -(-len(order) // _FOLDS))
    known = np.bincount(labels, minlength=classes) > 0
    logits, truths = [], []
    for start in range(0, min(len(order), _CALIBRATION_IMAGES), size):
        progress(start, _CALIBRATION_IMAGES, "calibrating")
        held = order[start : start + size]
        classifier = fit_quadratic(np.delete(points, held, axis=0), np.delete(labels, held), classes)
        # An image says nothing about confidence if its class is unknown, or the only one known.
        kin = classifier.counts[labels[held]]
        held = held[(kin > 0) & (kin < classifier.counts.sum())]
        logits.append(classifier.logits(points[held])[:, known])
        truths.append(np.cumsum(known)[labels[held]] - 1)
    return fit_temperature(np.concatenate(logits), np.concatenate(truths))


def _write_coordinates(path: Path, plane: np.ndarray, labels: np.ndarray) -> None:
    axes = dict(zip(("standardised_1", "standardised_2", "centred_1", "centred_2"), plane.T, strict=True))
    pq.write_table(
        pa.table({"index": np.arange(len(labels)), "label": labels, **axes}), path, use_dictionary=False
    )


def _describe(analysis: Analysis) -> dict[str, Any]:
    return {
        "features": len(analysis.variance),
        "constant": int(np.sum(analysis.variance == 0)),
        "complete": len(analysis.variance) <= MOST_FEATURES,
        "standardised": _explained(analysis.standardised.ratios),
        "centred": _explained(analysis.centred.ratios),
    }


def _explained(ratios: np.ndarray) -> dict[str, Any]:
    cumulative = np.minimum(np.cumsum(ratios, dtype=np.float64), 1)
    needed = {percent: int(np.searchsorted(cumulative, percent / 100)) + 1 for percent in (90, 95, 99)}
    return {
        "ratio": ratios.tolist(),
        "cumulative": cumulative.tolist(),
        "components_for": {percent: n if n <= len(ratios) else None for percent, n in needed.items()},
    }
