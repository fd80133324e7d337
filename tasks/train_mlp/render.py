"""Draws the hidden units' weights, what training added to them, and how they vote for each class."""

import math
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load_file

from ..dataset import Split, load_split
from ..figures.curves import training_curves
from ..figures.examples import examples_of, some_of, spread
from ..figures.names import fit_names
from ..figures.plates import Plate, save_plates
from ..figures.sheet import GAP, beside, columns_for, sheet, tile_width
from ..figures.tiles import picture, signed, signed_legend
from ..job import Folder, Job
from ..model import Fitted, load_model
from .predict import hidden_activations

_MOST_ROWS = 12
_MOST_TILES = 48
_VOTERS = 3
_SIDE = 122
_EXAMPLE_PIXELS = 4_000_000

_NOISE = 0.25
"""Weights whose neighbours correlate less than this look like static."""


@dataclass(frozen=True)
class _Survey:
    """The network on some training images of each class. The arrays have a row for each class."""

    names: list[str]
    ideals: np.ndarray

    outgoing: np.ndarray
    """Each unit's weight in the class's score, less what all classes share, which softmax ignores."""

    activity: np.ndarray
    """Each unit's mean output, after its bias and activation."""

    firing: np.ndarray
    """The share of the images on which each unit is not shut off."""

    deviation: np.ndarray
    """How much each pixel varies, over all the classes."""


def run(job: Job) -> None:
    folder = job.inputs["model"]
    model = load_model(folder)
    survey = _survey(folder, model, load_split(job.inputs["stack"], "train"))
    raw = model.weights["hidden.weight"].reshape(-1, *model.schema.shape)
    added = raw - load_file(folder / "initial.safetensors")["hidden.weight"].reshape(raw.shape)
    noisy = neighbour_correlation(raw) < _NOISE <= neighbour_correlation(added)
    table = votes(survey.outgoing, survey.activity)
    order = np.argsort(-np.abs(table).sum(axis=0), kind="stable")
    plates = [
        *_weights(raw[order], added[order], noisy),
        _voters(survey, table, added if noisy else raw, noisy),
        _evidence(survey, raw, noisy),
        training_curves(folder),
    ]
    save_plates(job, plates)


def neighbour_correlation(tiles: np.ndarray) -> float:
    """Near 0 for noise and near 1 for smooth shapes."""
    tiles = tiles - tiles.mean()
    products = np.concatenate(
        [(tiles[:, 1:] * tiles[:, :-1]).ravel(), (tiles[:, :, 1:] * tiles[:, :, :-1]).ravel()]
    )
    return float(products.mean() / tiles.var()) if products.any() else 0.0


def votes(outgoing: np.ndarray, activity: np.ndarray) -> np.ndarray:
    """Each unit's part in how much higher a class scores on its own images than on the other classes'.

    The sign is the weight's: a unit that speaks against a class helps it by falling silent.
    """
    elsewhere = (activity.sum(axis=0) - activity) / max(len(activity) - 1, 1)
    return np.sign(outgoing) * np.maximum(outgoing * (activity - elsewhere), 0)


def _survey(folder: Folder, model: Fitted, train: Split) -> _Survey:
    classes = np.unique(train.labels)
    each = math.ceil(_EXAMPLE_PIXELS / math.prod(model.schema.shape) / len(classes))
    examples = [train.images[examples_of(train.labels, label, each)] for label in classes]
    together = np.concatenate(examples)
    by_class = np.split(hidden_activations(folder, together), np.cumsum(list(map(len, examples[:-1]))))
    outgoing = model.weights["output.weight"][classes]
    return _Survey(
        [model.schema.classes[label] for label in classes],
        np.stack([model.schema.to_unit(images.mean(axis=0)) for images in examples]),
        outgoing - outgoing.mean(axis=0),
        np.stack([part.mean(axis=0) for part in by_class]),
        np.stack([(part != 0).mean(axis=0) for part in by_class]),
        model.schema.to_unit(together).std(axis=0),
    )


def _weights(raw: np.ndarray, added: np.ndarray, noisy: bool) -> list[Plate]:
    smooth, smooth_added = neighbour_correlation(raw), neighbour_correlation(added)
    remark = ""
    if noisy:
        remark = " These are the shapes that the noise hides."
    elif smooth_added < smooth:
        remark = (
            " They are grainier because training also wiped out the random start, which shows here reversed."
        )
    return [
        Plate(
            "weights.png",
            sheet(signed(raw), 10),
            "The hidden units' weights",
            f"A tile for each of the {len(raw)} units, the most influential first, with its weight for each "
            f"pixel. {signed_legend(raw.shape[-1])} Neighbouring weights correlate at {smooth:z.2f}, where 0 "
            "is noise and 1 is a smooth shape."
            + (" This noise is the random start, which training never wiped out." if noisy else ""),
            f"{len(raw)} small images of weights" + (", which look like noise." if noisy else "."),
            main=True,
        ),
        Plate(
            "learned.png",
            sheet(signed(added), 10),
            "What training added",
            "The same units, trained minus initial, on a colour scale of their own. "
            f"Neighbours correlate at {smooth_added:z.2f}.{remark}",
            f"{len(raw)} small images of the change in the weights.",
            main=noisy,
        ),
    ]


def _voters(survey: _Survey, table: np.ndarray, units: np.ndarray, noisy: bool) -> Plate:
    shown, tiles = spread(np.arange(len(table)), _MOST_ROWS), signed(units)
    nobody = picture(np.ones_like(units[0]))
    names, key = fit_names([survey.names[row] for row in shown], _SIDE, lines=1)
    parts = [sheet([picture(ideal) for ideal in survey.ideals[shown]], 1, names, "Class", _SIDE)]
    for heading, sign in (("Units that vote for it", 1), ("Units that vote against it", -1)):
        cells = [
            (tiles[unit], f"{row[unit]:+.2f}") if sign * row[unit] >= 0.005 else (nobody, "")
            for row in table[shown]
            for unit in np.argsort(-sign * row, kind="stable")[:_VOTERS]
        ]
        voters, strengths = zip(*cells, strict=True)
        parts.append(sheet(voters, _VOTERS, strengths, heading, _VOTERS * (_SIDE + GAP) - GAP))
    return Plate(
        "votes.png",
        beside(parts),
        "Which units decide each class",
        "A unit that votes for a class is more active on its images and raises its score; one that votes "
        "against is more active on other images and lowers it. The number is how far the unit moves that "
        "score between the two, measured on training images through both layers and their biases."
        + (" The tiles show what training added." if noisy else "")
        + some_of(len(shown), len(table)),
        f"For each of {len(shown)} classes, the weights of the {_VOTERS} strongest units for and against it.",
        key=key,
    )


def _evidence(survey: _Survey, units: np.ndarray, noisy: bool) -> Plate:
    """The mean gradient of each class's score on its images, for a change of one deviation in each pixel.

    Without that scale, the untrained weights of pixels that never change would drown the rest.
    """
    shown = spread(np.arange(len(survey.names)), _MOST_TILES)
    gradients = np.tensordot((survey.outgoing * survey.firing)[shown], units, 1) * survey.deviation
    columns = columns_for(len(gradients))
    names, key = fit_names([survey.names[row] for row in shown], tile_width(columns))
    return Plate(
        "evidence.png",
        sheet(signed(gradients), columns, names),
        "All the votes together",
        "Every unit's weights, times its second-layer weight and how often it fires on the class, and faded "
        "where pixels hardly vary. A bright pixel raises the class's score where this is positive. "
        + signed_legend(units.shape[-1])
        + (" The grain is the random start, which still sways the answers." if noisy else "")
        + some_of(len(gradients), len(survey.names)),
        f"For each of {len(gradients)} classes, the pixels that count for it and against it.",
        key=key,
    )
