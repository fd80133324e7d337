"""A network's loss and accuracy during training."""

import json

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..job import Folder
from .chart import chart
from .plates import Plate
from .style import BLUE, ORANGE

_STEEP_START = 0.04
"""The share of the steps that may leave the chart. With them on it, the rest of a curve looks flat."""


def training_curves(model: Folder) -> Plate:
    history = json.loads((model / "history.json").read_bytes())
    epochs, losses, accuracies = history["epoch"], history["loss"], history["accuracy"]
    start = int(_STEEP_START * len(epochs))

    def draw(figure: Figure) -> None:
        loss, accuracy = figure.subplots(2, sharex=True)
        for axes, values, colour in ((loss, losses, ORANGE), (accuracy, accuracies, BLUE)):
            axes.plot(epochs, values, color=colour, lw=1.6, marker="o" if len(epochs) < 10 else "")
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axes.grid(axis="y")
        loss.set(ylabel="Loss", ylim=(0, 1.15 * max(*losses[start:], 0.05)))
        floor = 1 - 1.3 * max(1 - min(accuracies[start:]), 0.02)
        accuracy.set(xlabel="Epoch", ylabel="Accuracy", xlim=(0, None))
        accuracy.set_ylim(max(floor, 0), 1 + (1 - floor) / 40)
        accuracy.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
        for axes in figure.axes:
            axes.yaxis.set_label_coords(-0.135, 0.5)

    return Plate(
        "training.png",
        chart(draw),
        "Training curves",
        "Loss and accuracy on the training batches; the first few steps may be off the chart. Both should "
        "improve and then settle. Warped images and smoothed labels, where they are used, make them look "
        "worse than the finished model is.",
        f"Two line charts. Loss goes from {losses[0]:.3g} to {losses[-1]:.3g}, "
        f"and accuracy from {accuracies[0]:.1%} to {accuracies[-1]:.1%}.",
        shows_data=False,
    )
