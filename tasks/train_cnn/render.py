"""Draws the first layer's filters, and one image as each layer sees it."""

import numpy as np

from ..dataset import Schema, load_schema, load_split
from ..figures.curves import training_curves
from ..figures.plates import Plate, save_plates
from ..figures.sheet import below, sheet
from ..figures.tiles import picture, signed, signed_legend
from ..job import Folder, Job
from .predict import feature_maps, first_filters

_COLUMNS = 8
_GAP = 16
_MAPS = 16


def run(job: Job) -> None:
    folder, stack = job.inputs["model"], job.inputs["stack"]
    image = np.array(load_split(stack, "train").images[:1])
    save_plates(job, [_filters(folder), _maps(folder, load_schema(stack), image), training_curves(folder)])


def _filters(folder: Folder) -> Plate:
    filters = first_filters(folder)
    count, height, width, channels = filters.shape
    return Plate(
        "filters.png",
        sheet(signed(filters), _COLUMNS, gap=_GAP),
        "The first layer's filters",
        f"The network slides each of these {height}×{width} patterns over the image and records where it "
        f"fits. {signed_legend(channels)} A filter with opposite signs side by side finds an edge.",
        f"{count} filters of {height} by {width} weights.",
        main=True,
    )


def _maps(folder: Folder, schema: Schema, image: np.ndarray) -> Plate:
    parts = [sheet([picture(schema.to_unit(image[0]))], _COLUMNS, heading="A training image", gap=_GAP)]
    for number, (maps,) in enumerate(feature_maps(folder, image), 1):
        count, height, width = maps.shape
        liveliest = maps[np.argsort(-maps.std(axis=(1, 2)), kind="stable")[:_MAPS], ..., None]
        heading = f"Layer {number}: {count} maps of {height}×{width}"
        parts.append(sheet(signed(liveliest), _COLUMNS, heading=heading, gap=_GAP))
    return Plate(
        "feature-maps.png",
        below(parts),
        "One image, layer by layer",
        f"The {_MAPS} maps of each layer that vary most over this image, orange where the filter responds. "
        "Early layers trace its outline; later ones keep less of where things are and more of what they are.",
        f"A training image, and its feature maps in each of {len(parts) - 1} convolutional layers.",
    )
