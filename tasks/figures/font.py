"""The font of every figure: the one that matplotlib ships, so that every machine draws the same."""

from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font
from PIL import ImageFont

from .style import TEXT_SIZE

_FILE = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))


@cache
def label_font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_FILE, TEXT_SIZE, layout_engine=ImageFont.Layout.BASIC)


@cache
def glyphs() -> frozenset[str]:
    return frozenset(map(chr, FT2Font(_FILE).get_charmap()))
