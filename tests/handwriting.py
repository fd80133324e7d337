"""Photos and drawings such as people make, synthesised from MNIST's training digits."""

import io

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage


def strokes(digit, rng, size=320, fill=(0.45, 0.85), pen="fine"):
    """The digit's ink from 0 to 1, written large with another pen, somewhere on a wider sheet."""
    height, width = size, round(size * rng.uniform(1, 1.35))
    side = round(size * rng.uniform(*fill) * 28 / 20)
    large = np.asarray(Image.fromarray(digit).resize((side, side), Image.Resampling.BICUBIC)) > 110
    if pen == "fine":
        large = ndimage.distance_transform_edt(~_skeleton(large)) < max(1, side * rng.uniform(0.005, 0.02))
    elif pen == "bold":
        large = ndimage.distance_transform_edt(~large) < side * rng.uniform(0.005, 0.02)
    large = large[ndimage.find_objects(large.astype(int))[0]]
    ink = np.zeros((max(height, len(large)), max(width, large.shape[1])), np.float32)
    top, left = (rng.integers(room + 1) for room in np.subtract(ink.shape, large.shape))
    ink[top : top + len(large), left : left + large.shape[1]] = large
    return ndimage.gaussian_filter(ink, 0.7)


def _skeleton(mask):
    """Zhang and Suen's thinning."""
    mask = np.pad(mask, 1)
    ring = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]
    while True:
        before = mask.sum()
        for first in (0, 4):
            rows, columns = np.nonzero(mask)
            near = np.roll([mask[rows + down, columns + across] for down, across in ring], first, axis=0)
            single = (~near & np.roll(near, -1, axis=0)).sum(axis=0) == 1
            edge = single & (near.sum(axis=0) >= 2) & (near.sum(axis=0) <= 6)
            gone = edge & ~(near[2] & near[4] & (near[0] | near[6]))
            mask[rows[gone], columns[gone]] = False
        if mask.sum() == before:
            return mask[1:-1, 1:-1]


def drawing(ink, ground=(1, 1, 1), colour=(0, 0, 0)):
    return (np.array(ground) * (1 - ink[..., None]) + np.array(colour) * ink[..., None]).astype(np.float32)


def photo(ink, rng, noise=0.02, pressure=(0.55, 0.9), shadow=False, ruled=0, desk=False, specks=0):
    """Ink on unevenly lit paper, as a JPEG. `ruled` is 1 for lines and 2 for squares."""
    height, width = ink.shape
    rows, columns = np.mgrid[:height, :width] / height
    uneven = 1 + 0.2 * _clouds(rng, ink.shape, 10)
    sheet = drawing((ink * rng.uniform(*pressure) * uneven).clip(0, 1), colour=(0, 0, rng.uniform(0, 0.5)))
    tilt, spacing = rng.uniform(-0.12, 0.12), rng.uniform(0.15, 0.4)
    for across in (rows + tilt * columns, columns - tilt * rows)[:ruled]:
        line = np.exp(-((((across + rng.random()) % spacing - spacing / 2) * height / 1.2) ** 2))
        sheet *= drawing(line * rng.uniform(0.2, 0.4), colour=(0, 0.1, 0.5))
    for _ in range(specks):
        speck = np.hypot(rows - rng.random(), columns - rng.random()) < 0.006
        sheet[speck] *= 0.3
    if desk:
        sheet = _on_desk(sheet, rng)
    light = rng.uniform(0.55, 0.85) * (1 + 0.2 * _clouds(rng, sheet.shape[:2], 3))
    if shadow:
        turn = rng.uniform(0, 2 * np.pi)
        depth = (rows - rng.uniform(0.3, 0.7)) * np.cos(turn) + (columns - 0.5) * np.sin(turn)
        light *= 1 - rng.uniform(0.3, 0.5) * (1 + np.tanh(depth / rng.uniform(0.005, 0.05))) / 2
    sheet = sheet * light[..., None] * rng.uniform(0.9, 1, 3) + rng.normal(0, noise, sheet.shape)
    saved = io.BytesIO()
    as_image(sheet).save(saved, "JPEG", quality=80)
    return np.asarray(Image.open(saved), np.float32) / 255


def as_image(picture):
    return Image.fromarray((picture.clip(0, 1) * 255).round().astype(np.uint8))


def _on_desk(sheet, rng):
    height, width = sheet.shape[:2]
    margin = height // 4
    sheet = np.pad(sheet, ((margin, margin), (margin, margin), (0, 0)), constant_values=1)
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)]) + margin
    outward = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * rng.uniform(0.2, 1.1, (4, 2)) * margin
    paper = Image.new("1", sheet.shape[1::-1])
    ImageDraw.Draw(paper).polygon((corners + outward).ravel().tolist(), 1)
    wood = rng.uniform(0.15, 0.5) * (1 + 0.25 * _clouds(rng, sheet.shape[:2], 30))
    return np.where(np.asarray(paper)[..., None], sheet, wood[..., None] * (1, 0.8, 0.6))


def _clouds(rng, shape, cells):
    coarse = Image.fromarray(rng.uniform(-1, 1, (cells, cells)).astype(np.float32))
    return np.asarray(coarse.resize(shape[::-1], Image.Resampling.BICUBIC))


def _cropped(ink):
    return ink[ndimage.find_objects((ink > 0.5).astype(int))[0]]


def _framed(picture):
    return np.pad(picture, ((30, 30), (60, 60), (0, 0)), constant_values=1)


def _shrunk(picture):
    return np.asarray(as_image(picture).resize((28, 28), Image.Resampling.BOX), np.float32) / 255


KINDS = {
    "black on white": lambda digit, rng: drawing(strokes(digit, rng)),
    "bold, white on black": lambda digit, rng: 1 - drawing(strokes(digit, rng, pen="bold")),
    "yellow on white": lambda digit, rng: drawing(strokes(digit, rng, pen="own"), colour=(1, 0.9, 0)),
    "cropped to the ink": lambda digit, rng: drawing(_cropped(strokes(digit, rng, pen="own"))),
    "framed screenshot": lambda digit, rng: _framed(1 - drawing(strokes(digit, rng, pen="own"))),
    "shrunk to 28 pixels": lambda digit, rng: _shrunk(drawing(strokes(digit, rng, 240, (0.6, 0.9)))),
    "pen photo": lambda digit, rng: photo(strokes(digit, rng), rng),
    "marker photo": lambda digit, rng: photo(strokes(digit, rng, fill=(0.7, 0.95), pen="own"), rng),
    "small in the frame": lambda digit, rng: photo(strokes(digit, rng, 640, (0.1, 0.25)), rng, specks=4),
    "faint pencil": lambda digit, rng: photo(strokes(digit, rng), rng, pressure=(0.2, 0.35)),
    "noisy": lambda digit, rng: photo(strokes(digit, rng), rng, noise=0.08),
    "shadow": lambda digit, rng: photo(strokes(digit, rng), rng, shadow=True),
    "ruled paper": lambda digit, rng: photo(strokes(digit, rng), rng, ruled=1),
    "squared paper": lambda digit, rng: photo(strokes(digit, rng), rng, ruled=2, shadow=True),
    "sheet on a desk": lambda digit, rng: photo(strokes(digit, rng), rng, desk=True),
    "chalk": lambda digit, rng: 1 - photo(strokes(digit, rng), rng, specks=4),
}
