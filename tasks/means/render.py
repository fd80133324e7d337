"""Draws each class's ideal image, and what sets it apart from the others."""

import numpy as np

from ..figures.examples import some_of, spread
from ..figures.names import fit_names
from ..figures.plates import Plate, save_plates
from ..figures.sheet import columns_for, sheet, tile_width
from ..figures.tiles import picture, signed, signed_legend
from ..job import Job
from ..model import load_model

_MOST_CLASSES = 200


def run(job: Job) -> None:
    model = load_model(job.inputs["model"])
    trained = np.flatnonzero(model.weights["counts"])
    shown, means = spread(trained, _MOST_CLASSES), model.weights["means"]
    columns = columns_for(len(shown))
    labels, key = fit_names([model.schema.classes[label] for label in shown], tile_width(columns))
    rest = some_of(len(shown), len(trained))
    ideals = Plate(
        "ideals.png",
        sheet([picture(mean) for mean in means[shown]], columns, labels),
        "The ideal images",
        "Each is the average of a class's training images: sharp where they agree, blurred where they vary. "
        "An image gets the class whose ideal is nearest, by mean absolute difference (L1) or by root mean "
        f"squared difference (L2).{rest}",
        f"The average image of each of {len(shown)} classes.",
        main=True,
        key=key,
    )
    differences = Plate(
        "differences.png",
        sheet(signed(means[shown] - means[trained].mean(axis=0)), columns, labels),
        "What sets each class apart",
        f"Each ideal image minus the average of them all. {signed_legend(model.schema.shape[2])} "
        f"Classes that look alike here are the ones that this method confuses.{rest}",
        f"For each of {len(shown)} classes, where it is brighter or darker than the others.",
        key=key,
    )
    save_plates(job, [ideals, differences])
