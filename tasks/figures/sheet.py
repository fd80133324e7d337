"""Contact sheets of small pictures, pasted with Pillow: far quicker than an Axes for each."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw

from .font import label_font
from .style import INK, MUTED, TEXT_SIZE, WIDTH

GAP = 6
_LINE = TEXT_SIZE + 16
_LEADING = TEXT_SIZE + 3


def columns_for(count: int) -> int:
    """Enough columns to keep a sheet wider than tall, up to the ten that a phone can show."""
    if count <= 4:
        return max(count, 2)
    return next((columns for columns in (4, 5, 6, 8) if count <= columns * (columns - 2)), 10)


def tile_width(columns: int, width: int = WIDTH, gap: int = GAP) -> int:
    return (width + gap) // columns - gap


def sheet(
    tiles: Sequence[Image.Image],
    columns: int,
    labels: Sequence[str] = (),
    heading: str = "",
    width: int = WIDTH,
    gap: int = GAP,
) -> Image.Image:
    """Tiles of one shape in rows. A very tall or very flat shape is squeezed to stay visible."""
    breaks = max((label.count("\n") for label in labels), default=0)
    across = tile_width(columns, width, gap)
    down = round(across * min(2, max(1 / 4, tiles[0].height / tiles[0].width)))
    top, pitch = _LINE if heading else 0, down + (_LINE + _LEADING * breaks if labels else gap)
    page = Image.new("RGB", (width, top + math.ceil(len(tiles) / columns) * pitch), "white")
    draw = ImageDraw.Draw(page)
    draw.text((0, 0), heading, INK, label_font())
    resampling = Image.Resampling.NEAREST if across >= tiles[0].width else Image.Resampling.BOX
    for place, tile in enumerate(tiles):
        x, y = place % columns * (across + gap), top + place // columns * pitch
        page.paste(tile.resize((across, down), resampling), (x, y))
        for row, line in enumerate(labels[place].splitlines() if labels else ()):
            draw.text((x + across / 2, y + down + 3 + row * _LEADING), line, MUTED, label_font(), "ma")
    return page


def beside(parts: Sequence[Image.Image]) -> Image.Image:
    """Two or more sheets, spread across the figure's width."""
    page = Image.new("RGB", (WIDTH, max(part.height for part in parts)), "white")
    gap, x = (WIDTH - sum(part.width for part in parts)) // (len(parts) - 1), 0
    for part in parts:
        page.paste(part, (x, 0))
        x += part.width + gap
    return page


def below(parts: Sequence[Image.Image]) -> Image.Image:
    gap, y = 3 * GAP, 0
    page = Image.new("RGB", (WIDTH, sum(part.height + gap for part in parts) - gap), "white")
    for part in parts:
        page.paste(part, (0, y))
        y += part.height + gap
    return page
