"""Draws the hidden units' weights, what training added to them, and how they vote for each class."""

import numpy as np
from safetensors.numpy import load_file

from ..dataset import Split, load_split
from ..figures.curves import training_curves
from ..figures.examples import examples_of, first_of
from ..figures.names import fit_names
from ..figures.plates import Plate, save_plates
from ..figures.sheet import GAP, beside, sheet
from ..figures.tiles import picture, signed, signed_legend
from ..job import Folder, Job
from ..model import Fitted, load_model
from .predict import hidden_activations

_MOST_CLASSES = 12
_VOTERS = 3
_EXAMPLES = 5000
_NOISE = 0.25
"""Weights whose neighbours correlate less than this look like static."""


def run(job: Job) -> None:
    folder = job.inputs["model"]
    model = load_model(folder)
    raw = model.weights["hidden.weight"].reshape(-1, *model.schema.shape)
    added = raw - load_file(folder / "initial.safetensors")["hidden.weight"].reshape(raw.shape)
    train = load_split(job.inputs["stack"], "train")
    voting = _voting(folder, model, train, added if _hidden_by_noise(raw, added) else raw)
    save_plates(job, [*_weights(raw, added), voting, training_curves(folder)])


def neighbour_correlation(tiles: np.ndarray) -> float:
    """Near 0 for noise and near 1 for smooth shapes."""
    tiles = tiles - tiles.mean()
    products = np.concatenate(
        [(tiles[:, 1:] * tiles[:, :-1]).ravel(), (tiles[:, :, 1:] * tiles[:, :, :-1]).ravel()]
    )
    return float(products.mean() / tiles.var()) if products.any() else 0.0


def votes(output_weights: np.ndarray, activity: np.ndarray) -> np.ndarray:
    """Each unit's part in how much higher a class scores on its own images than on the other classes'.

    Both arguments are (classes, units); `activity` is the mean over a class's images, after bias and
    activation. The sign is the weight's: a unit that speaks against a class helps it by falling silent.
    """
    weights = output_weights - output_weights.mean(axis=0)  # Softmax ignores what all classes share.
    elsewhere = (activity.sum(axis=0) - activity) / max(len(activity) - 1, 1)
    return np.sign(weights) * np.maximum(weights * (activity - elsewhere), 0)


def _hidden_by_noise(raw: np.ndarray, added: np.ndarray) -> bool:
    return neighbour_correlation(raw) < _NOISE <= neighbour_correlation(added)


def _weights(raw: np.ndarray, added: np.ndarray) -> list[Plate]:
    noisy = _hidden_by_noise(raw, added)
    smoothness = "Neighbouring weights correlate at {:z.2f}, where 0 is noise and 1 is a smooth shape.".format
    return [
        Plate(
            "weights.png",
            sheet(signed(raw), 10),
            "The hidden units' weights",
            f"A tile for each of the {len(raw)} units, with its weight for each pixel. "
            f"{signed_legend(raw.shape[-1])} {smoothness(neighbour_correlation(raw))}"
            + (" This noise is the random start, which training never wiped out." if noisy else ""),
            f"{len(raw)} small images of weights" + (", which look like noise." if noisy else "."),
            main=True,
        ),
        Plate(
            "learned.png",
            sheet(signed(added), 10),
            "What training added",
            "The same units, trained minus initial: all that the network learned, and nothing that it began "
            f"with. {smoothness(neighbour_correlation(added))}"
            + (" These are the shapes that the noise hides." if noisy else ""),
            f"{len(raw)} small images of the change in the weights.",
            main=noisy,
        ),
    ]


def _voting(folder: Folder, model: Fitted, train: Split, units: np.ndarray) -> Plate:
    classes = np.unique(train.labels)
    examples = [train.images[examples_of(train.labels, c, _EXAMPLES // len(classes) + 1)] for c in classes]
    activity = hidden_activations(folder, np.concatenate(examples))
    by_class = np.split(activity, np.cumsum([len(images) for images in examples[:-1]]))
    table = votes(model.weights["output.weight"][classes], np.stack([a.mean(axis=0) for a in by_class]))
    table, tiles, side = table[:_MOST_CLASSES], signed(units), 122
    names, key = fit_names([model.schema.classes[c] for c in classes[: len(table)]], side)
    ideals = [picture(model.schema.to_unit(images).mean(axis=0)) for images in examples[: len(table)]]
    parts = [sheet(ideals, 1, names, "Class", side)]
    for heading, sign in (("Units that vote for it", 1), ("Units that vote against it", -1)):
        voters = np.argsort(-sign * table, kind="stable")[:, :_VOTERS]
        strengths = [f"{vote:+z.2f}" for vote in np.take_along_axis(table, voters, 1).flat]
        width = _VOTERS * (side + GAP) - GAP
        parts.append(sheet([tiles[unit] for unit in voters.flat], _VOTERS, strengths, heading, width))
    return Plate(
        "votes.png",
        beside(parts),
        "Which units decide each class",
        "A unit that votes for a class is more active on its images and raises its score; one that votes "
        "against is more active on other images and lowers it. The number is how far the unit moves that "
        "score between the two, measured on training images through both layers and their biases."
        + first_of(len(table), len(classes)),
        f"For each of {len(table)} classes, the weights of the {_VOTERS} strongest units for and against it.",
        key=key,
    )
