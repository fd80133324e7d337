"""Draws the training images on the top two components, the variance curve, and the components."""

import json
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..figures.chart import chart
from ..figures.names import fit_names
from ..figures.plates import Plate, save_plates
from ..figures.sheet import columns_for, sheet
from ..figures.style import BLUE, CLASS_COLOURS, ORANGE, RULE
from ..figures.tiles import signed, signed_legend
from ..job import Folder, Job
from ..model import Fitted, load_model

_MOST_POINTS = 6000
_MOST_COMPONENTS = 24


def run(job: Job) -> None:
    folder = job.inputs["model"]
    model = load_model(folder)
    variance = json.loads((folder / "variance.json").read_bytes())
    save_plates(job, [_scatter(folder, model), _variance(variance), _components(model, variance)])


def _scatter(folder: Folder, model: Fitted) -> Plate:
    table = pq.read_table(
        folder / "coordinates.parquet", columns=["label", "standardised_1", "standardised_2"]
    )
    drawn = np.random.default_rng(0).permutation(len(table))[:_MOST_POINTS]
    labels, x, y = (column.to_numpy()[drawn] for column in table.columns)
    present, sizes = np.unique(labels, return_counts=True)
    marked = np.sort(present[np.argsort(-sizes, kind="stable")[: len(CLASS_COLOURS)]])
    names, key = fit_names([model.schema.classes[label] for label in marked], room=180)
    palette = (BLUE, ORANGE) if len(marked) == 2 else CLASS_COLOURS
    colours = dict(zip(marked, palette, strict=False))

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        order = np.argsort(np.isin(labels, marked), kind="stable")
        size = np.clip(40_000 / len(drawn), 7, 60)
        axes.scatter(x[order], y[order], size, [colours.get(c, RULE) for c in labels[order]], alpha=0.7, lw=0)
        axes.set(xlabel="First component", ylabel="Second component", xlim=_bulk(x), ylim=_bulk(y))
        for label, name in zip(marked, names, strict=True):
            box = {"boxstyle": "round,pad=0.22", "fc": "white", "ec": colours[label], "lw": 2}
            centre = np.median(x[labels == label]), np.median(y[labels == label])
            axes.annotate(name, centre, ha="center", va="center", bbox=box).set_in_layout(False)

    dots = f"{len(drawn):,} of the {len(table):,}" if len(drawn) < len(table) else f"the {len(table):,}"
    rest = f" Only the {len(marked)} largest classes are coloured." if len(marked) < len(present) else ""
    return Plate(
        "scatter.png",
        chart(draw),
        "The data in two dimensions",
        f"A dot for each of {dots} training images, along the two directions in which standardised pixels "
        f"vary most. A name lies at the middle of its class; classes that lie apart are easy to tell.{rest}",
        f"Scatter plot of {len(drawn):,} images on the first two principal components, coloured by class.",
        main=True,
        shows_data=False,
        key=key,
    )


def _bulk(values: np.ndarray) -> tuple[float, float]:
    """Axis limits that a few far outliers cannot stretch."""
    low, high = np.quantile(values, [0.002, 0.998], method="nearest")
    margin = 0.06 * (high - low) or 1
    return low - margin, high + margin


def _variance(variance: dict[str, Any]) -> Plate:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for kind, name, colour, dashes in (
            ("centred", "Centred only", BLUE, "-"),
            ("standardised", "Standardised", ORANGE, "--"),
        ):
            axes.plot([0, *variance[kind]["cumulative"]], dashes, color=colour, label=name)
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
    return f"the {len(spectrum['ratio']):,} that were computed reach {sum(spectrum['ratio']):.0%}"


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
