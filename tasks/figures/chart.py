"""Matplotlib charts in the report's style, whatever the user's own matplotlib settings are."""

from collections.abc import Callable

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .style import INK, MUTED, RULE, TEXT_SIZE, WIDTH

_DPI = 144
_HEIGHT = 680
# The margins are fixed, since measuring the labels to fit them takes as long as drawing the chart.
_STYLE = {
    "figure.subplot.left": 0.15,
    "figure.subplot.right": 0.975,
    "figure.subplot.bottom": 0.125,
    "figure.subplot.top": 0.975,
    "figure.subplot.hspace": 0.12,
    "font.size": TEXT_SIZE * 72 / _DPI,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
    "lines.linewidth": 2.2,
}


def chart(draw: Callable[[Figure], None]) -> Image.Image:
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure((WIDTH / _DPI, _HEIGHT / _DPI), _DPI)
        canvas = FigureCanvasAgg(figure)
        draw(figure)
        canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
