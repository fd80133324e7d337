"""Draws the training images on the top two components, the variance curve, and the components."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..figures.chart import chart
from ..figures.examples import some_of, spread
from ..figures.names import fit_names
from ..figures.plates import Plate, save_plates
from ..figures.points import bulk, spotlights
from ..figures.sheet import columns_for, sheet, tile_width
from ..figures.style import BLUE, CLASS_COLOURS, ORANGE, RULE
from ..figures.tiles import signed, signed_legend
from ..job import Job
from ..model import Fitted, load_model

_MOST_POINTS = 6000
_MOST_PANELS = 24
_MOST_COMPONENTS = 24


def run(job: Job) -> None:
    folder = job.inputs["model"]
    model = load_model(folder)
    variance = json.loads((folder / "variance.json").read_bytes())
    table = pq.read_table(
        folder / "coordinates.parquet", columns=["label", "standardised_1", "standardised_2"]
    )
    shuffled = np.random.default_rng(0).permutation(len(table))
    labels, x, y = (column.to_numpy()[shuffled] for column in table.columns)
    points, classes = np.stack([x, y], axis=1), model.schema.classes
    plates = [
        _scatter(points, labels, classes),
        _panels(points, labels, classes),
        _variance(variance),
        _components(model, variance),
    ]
    save_plates(job, plates)


def _scatter(points: np.ndarray, labels: np.ndarray, classes: Sequence[str]) -> Plate:
    present, total = np.unique(labels), len(labels)
    marked = spread(present, len(CLASS_COLOURS))
    names, key = fit_names([classes[label] for label in marked], room=180, lines=1)
    palette = (BLUE, ORANGE) if len(marked) == 2 else CLASS_COLOURS
    low, high = bulk(points)
    points, labels = points[:_MOST_POINTS], labels[:_MOST_POINTS]
    size = float(np.clip(200 / np.sqrt(len(points)), 2.6, 8))

    def draw(figure: Figure) -> None:
        figure.subplots_adjust(right=0.87 if max(map(len, names)) <= 2 else 0.73)
        axes = figure.subplots()
        dot = {"marker": "o", "ls": "", "ms": size, "mew": 0, "alpha": 0.8}
        axes.plot(*points[~np.isin(labels, marked)].T, color=RULE, **dot)
        # In several passes, so that the last class does not bury the others.
        for part in np.array_split(np.arange(len(points)), 4):
            for label, colour in zip(marked, palette, strict=False):
                axes.plot(*points[part][labels[part] == label].T, color=colour, **dot)
        axes.set(xlabel="First component", ylabel="Second component")
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1), "handlelength": 0.6, "handletextpad": 0.5}
        axes.legend(axes.lines[-len(names) :], names, markerscale=10 / size, **beside)

    dots = f"{len(points):,} of the {total:,}" if len(points) < total else f"the {total:,}"
    rest = f" Only {len(marked)} of the classes are coloured." if len(marked) < len(present) else ""
    return Plate(
        "scatter.png",
        chart(draw),
        "The data in two dimensions",
        f"A dot for each of {dots} training images, along the two directions in which standardised pixels "
        f"vary most. Dots that lie close are images that look broadly alike.{rest}",
        f"Scatter plot of {len(points):,} images on the first two principal components, coloured by class.",
        main=True,
        shows_data=False,
        key=key,
    )


def _panels(points: np.ndarray, labels: np.ndarray, classes: Sequence[str]) -> Plate:
    present = np.unique(labels)
    shown = spread(present, _MOST_PANELS)
    columns = 2 if len(shown) <= 4 else 4 if len(shown) <= 12 else 6
    names, key = fit_names([classes[label] for label in shown], tile_width(columns))
    return Plate(
        "classes.png",
        sheet(spotlights(points, [labels == label for label in shown], tile_width(columns)), columns, names),
        "Where each class lies",
        "The same plane for each class, in blue over all the images in grey. Classes that cover the same "
        "ground need more than two components to tell apart." + some_of(len(shown), len(present)),
        f"{len(shown)} small scatter plots, each with one class picked out.",
        shows_data=False,
        key=key,
    )


def _variance(variance: dict[str, Any]) -> Plate:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for kind, name, colour, dashes in (
            ("centred", "Centred only", BLUE, "-"),
            ("standardised", "Standardised", ORANGE, "--"),
        ):
            rising = variance[kind]["cumulative"]
            axes.plot([0, *rising[: np.searchsorted(rising, 0.99999) + 1]], dashes, color=colour, label=name)
        axes.set(xlabel="Components", ylabel="Variance explained", xlim=(0, None), ylim=(0, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
        axes.legend(loc="lower right")

    centred, standardised = _reach(variance["centred"]), _reach(variance["standardised"])
    reach = f"With pixels centred, {centred}; standardised, {standardised}."
    return Plate(
        "variance.png",
        chart(draw),
        "How many components matter",
        f"The share of the variance in {variance['features']:,} pixel values that the first components "
        f"explain: the steeper the rise, the simpler the data. {reach}",
        f"Two rising curves of cumulative variance. {reach}",
        shows_data=False,
    )


def _reach(spectrum: dict[str, Any]) -> str:
    if count := spectrum["components_for"]["95"]:
        return f"95% takes {count:,}"
    return f"the first {len(spectrum['ratio']):,} explain {sum(spectrum['ratio']):.0%}"


def _components(model: Fitted, variance: dict[str, Any]) -> Plate:
    components = model.weights["components"]
    shown = components[:_MOST_COMPONENTS]
    kind = "standardised" if model.config["standardised"] else "centred"
    shares = [f"{ratio:.1%}" for ratio in variance[kind]["ratio"][: len(shown)]]
    return Plate(
        "components.png",
        sheet(signed(shown), columns_for(len(shown)), shares),
        "The leading components",
        f"The patterns in which the {kind} images vary most, each with its share of the "
        f"variance. {signed_legend(model.schema.shape[2])} The classifier measures an image along "
        f"{len(components)} of them, and models each class there as a Gaussian.",
        f"The first {len(shown)} principal components, drawn as images.",
    )
