"""One look for every figure. Each is drawn at twice the size at which a laptop shows it."""

WIDTH = 960
TEXT_SIZE = 25
"""In pixels, like `WIDTH`. A phone shows it at about ten."""

INK = "#1d2430"
MUTED = "#5b6472"
RULE = "#dfe2e7"
BLUE = "#1f5fa8"
ORANGE = "#c2570c"

# Paul Tol's "muted" scheme and black, which stay apart under the common kinds of colour blindness.
CLASS_COLOURS = (
    "#332288",
    "#88ccee",
    "#117733",
    "#ddcc77",
    "#cc6677",
    "#44aa99",
    "#882255",
    "#999933",
    "#aa4499",
    "#000000",
)
