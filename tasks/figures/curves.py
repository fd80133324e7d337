"""A network's loss and accuracy during training."""

import json

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from ..job import Folder
from .chart import chart
from .plates import Plate
from .style import BLUE, ORANGE


def training_curves(model: Folder) -> Plate:
    history = json.loads((model / "history.json").read_bytes())
    epochs, losses, accuracies = history["epoch"], history["loss"], history["accuracy"]
    marker = "o" if len(epochs) < 10 else ""

    def draw(figure: Figure) -> None:
        loss, accuracy = figure.subplots(2, sharex=True)
        loss.plot(epochs, losses, color=ORANGE, marker=marker)
        loss.set(ylabel="Loss")
        # A start from large weights has a loss that would flatten the rest of the curve.
        if max(losses) > 10 * min(losses) > 0:
            loss.set_yscale("log")
            loss.yaxis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_formatter=NullFormatter())
        accuracy.plot(epochs, accuracies, color=BLUE, marker=marker)
        accuracy.set(xlabel="Epoch", ylabel="Accuracy", xlim=(0, None))
        accuracy.set_ylim(top=min(accuracy.get_ylim()[1], 1.005))
        accuracy.yaxis.set_major_formatter(PercentFormatter(1))
        for axes in figure.axes:
            axes.grid(axis="y")
        figure.align_ylabels()

    return Plate(
        "training.png",
        chart(draw),
        "Training curves",
        "Loss and accuracy on the training batches, as the network saw them. Where a recipe warps the images "
        "or smooths the labels, they look worse than the finished model is, and the loss stays above zero.",
        f"Two line charts. Loss goes from {losses[0]:.3g} to {losses[-1]:.3g}, "
        f"and accuracy from {accuracies[0]:.1%} to {accuracies[-1]:.1%}.",
        shows_data=False,
    )
