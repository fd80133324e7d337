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


def photo(ink, rng, *features, noise=0.02, pressure=(0.55, 0.9)):
    """Ink on unevenly lit paper, as a JPEG. Each feature takes the sheet so far and gives it altered."""
    uneven = 1 + 0.2 * _clouds(rng, ink.shape, 10)
    sheet = drawing((ink * rng.uniform(*pressure) * uneven).clip(0, 1), colour=(0, 0, rng.uniform(0, 0.5)))
    for feature in features:
        sheet = feature(sheet, rng)
    light = rng.uniform(0.55, 0.85) * (1 + 0.2 * _clouds(rng, sheet.shape[:2], 3))
    sheet = sheet * light[..., None] * rng.uniform(0.9, 1, 3) + rng.normal(0, noise, sheet.shape)
    saved = io.BytesIO()
    as_image(sheet).save(saved, "JPEG", quality=80)
    return np.asarray(Image.open(saved), np.float32) / 255


def ruled(sheet, rng, ways=1, spacings=(0.15, 0.4)):
    """The lines converge and bow a little, as on a notebook seen at an angle."""
    rows, columns = _grid(sheet)
    tilt, spacing, strength = rng.uniform(-0.12, 0.12), rng.uniform(*spacings), rng.uniform(0.15, 0.45)
    thickness = rng.uniform(0.8, 2.2) / len(sheet)
    for across, along, slope in ((rows, columns, tilt), (columns, rows, -tilt))[:ways]:
        place = across + along * (
            slope + rng.uniform(-0.04, 0.04) * across + rng.uniform(-0.02, 0.02) * along
        )
        line = np.exp(-((((place + rng.random()) % spacing - spacing / 2) / thickness) ** 2))
        sheet = sheet * drawing(line * strength, colour=(0, 0.1, 0.5))
    return sheet


def squared(sheet, rng):
    return ruled(sheet, rng, 2, (0.08, 0.3))


def margin(sheet, rng):
    rows, columns = _grid(sheet)
    line = np.abs(columns + rng.uniform(-0.08, 0.08) * rows - rng.uniform(0.1, 0.3)) < 0.005
    return sheet * drawing(0.6 * line, colour=(1, 0, 0.1))


def dotted(sheet, rng):
    spacing = rng.uniform(0.1, 0.25)
    dots = np.hypot(*((_grid(sheet) + rng.random()) % spacing - spacing / 2)) < 0.008
    return sheet * drawing(0.45 * dots)


def specks(sheet, rng):
    rows, columns = _grid(sheet)
    for _ in range(5):
        sheet = sheet * drawing(0.7 * (np.hypot(rows - rng.random(), columns - rng.random()) < 0.007))
    return sheet


def shadow(sheet, rng):
    rows, columns = _grid(sheet)
    turn = rng.uniform(0, 2 * np.pi)
    depth = (rows - rng.uniform(0.3, 0.7)) * np.cos(turn) + (columns - 0.5) * np.sin(turn)
    return sheet * drawing(rng.uniform(0.3, 0.55) * (1 + np.tanh(depth / rng.uniform(0.005, 0.05))) / 2)


def shadow_of_a_hand(sheet, rng):
    shape = (_clouds(rng, sheet.shape[:2], 5) > 0.2).astype(np.float32)
    return sheet * drawing(rng.uniform(0.25, 0.5) * ndimage.gaussian_filter(shape, rng.uniform(2, 10)))


def crumpled(sheet, rng):
    creases = sum(np.abs(_clouds(rng, sheet.shape[:2], cells)) for cells in (5, 11, 40))
    return sheet * drawing(0.1 * (2.5 - creases).clip(0))


def shown_through(sheet, rng):
    """Writing on the other side of the paper."""
    behind = np.abs(_clouds(rng, sheet.shape[:2], 8)) < 0.05
    return sheet * drawing(0.15 * ndimage.gaussian_filter(behind.astype(np.float32), 2))


def blurred(sheet, rng):
    return ndimage.gaussian_filter(sheet, (rng.uniform(1, 3), rng.uniform(1, 3), 0))


def tinted(sheet, rng):
    return sheet * rng.permutation([1, rng.uniform(0.6, 1), rng.uniform(0.35, 0.7)])


def on_a_desk(sheet, rng, room=(0.05, 0.28), shades=(0.15, 0.5)):
    height, width = sheet.shape[:2]
    border = round(height * room[1])
    sheet = np.pad(sheet, ((border, border), (border, border), (0, 0)), "edge")
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)]) + border
    outward = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * rng.uniform(room[0], 0.28, (4, 2)) * height
    paper = Image.new("1", sheet.shape[1::-1])
    ImageDraw.Draw(paper).polygon((corners + outward).ravel().tolist(), 1)
    wood = rng.uniform(*shades) * (1 + 0.25 * _clouds(rng, sheet.shape[:2], 30))
    return np.where(np.asarray(paper)[..., None], sheet, wood[..., None] * (1, 0.8, 0.6))


def far_off_on_a_desk(sheet, rng):
    return on_a_desk(sheet, rng, (0.1, 0.8), (0.1, 0.7))


def edge_of_the_page(sheet, rng):
    sheet = np.pad(sheet, ((0, 0), (0, len(sheet) // 6), (0, 0)), "edge")
    rows, columns = _grid(sheet)
    beyond = columns.max() - columns < rng.uniform(0.02, 0.08) + rng.uniform(-0.06, 0.06) * rows
    return sheet * drawing(rng.uniform(0.5, 0.9) * beyond)


def pen_beside_it(sheet, rng):
    sheet = np.pad(sheet, ((0, 0), (0, len(sheet) // 4), (0, 0)), constant_values=1)
    rows, columns = _grid(sheet)
    return sheet * drawing(0.9 * (np.abs(columns.max() - columns - 0.05 - 0.1 * rows) < 0.035) * (rows > 0.3))


def boxed(sheet, rng):
    """The box of a form, or the outline of a canvas."""
    for width, level in ((rng.integers(8, 30), 1), (rng.integers(2, 5), 0.1), (rng.integers(0, 40), 1)):
        sheet = np.pad(sheet, ((width, width), (width, width), (0, 0)), constant_values=level)
    return sheet


def _grid(sheet):
    return np.mgrid[: sheet.shape[0], : sheet.shape[1]] / len(sheet)


def as_image(picture):
    return Image.fromarray((picture.clip(0, 1) * 255).round().astype(np.uint8))


def _clouds(rng, shape, cells):
    coarse = Image.fromarray(rng.uniform(-1, 1, (cells, cells)).astype(np.float32))
    return np.asarray(coarse.resize(shape[::-1], Image.Resampling.BICUBIC))


def _cropped(ink):
    return ink[ndimage.find_objects((ink > 0.5).astype(int))[0]]


def _framed(picture):
    return np.pad(picture, ((30, 30), (60, 60), (0, 0)), constant_values=1)


def _shrunk(picture):
    return np.asarray(as_image(picture).resize((28, 28), Image.Resampling.BOX), np.float32) / 255


def _skipping(ink, rng):
    """A pen that runs dry here and there."""
    return ink * (1 + 2 * _clouds(rng, ink.shape, 40)).clip(0.1, 1)


def _photo_with(*features, **options):
    return lambda digit, rng: photo(strokes(digit, rng), rng, *features, **options)


KINDS = {
    "black on white": lambda digit, rng: drawing(strokes(digit, rng)),
    "bold, white on black": lambda digit, rng: 1 - drawing(strokes(digit, rng, pen="bold")),
    "yellow on white": lambda digit, rng: drawing(strokes(digit, rng, pen="own"), colour=(1, 0.9, 0)),
    "red on green": lambda digit, rng: drawing(strokes(digit, rng), (0.1, 0.7, 0.2), (0.8, 0.1, 0.1)),
    "cropped to the ink": lambda digit, rng: drawing(_cropped(strokes(digit, rng, pen="own"))),
    "fine and cropped": lambda digit, rng: drawing(_cropped(strokes(digit, rng))),
    "framed screenshot": lambda digit, rng: _framed(1 - drawing(strokes(digit, rng, pen="own"))),
    "outlined canvas": lambda digit, rng: boxed(drawing(strokes(digit, rng)), rng),
    "shrunk to 28 pixels": lambda digit, rng: _shrunk(drawing(strokes(digit, rng, 240, (0.6, 0.9)))),
    "pen photo": _photo_with(),
    "marker photo": lambda digit, rng: photo(strokes(digit, rng, fill=(0.7, 0.95), pen="own"), rng),
    "marker in shadow": lambda digit, rng: photo(strokes(digit, rng, pen="bold"), rng, shadow),
    "marker on lines": lambda digit, rng: photo(strokes(digit, rng, pen="own"), rng, ruled),
    "small in the frame": lambda digit, rng: photo(strokes(digit, rng, 640, (0.1, 0.25)), rng, specks),
    "small on lines": lambda digit, rng: photo(strokes(digit, rng, 640, (0.12, 0.3)), rng, ruled, margin),
    "dry pen": lambda digit, rng: photo(_skipping(strokes(digit, rng), rng), rng),
    "faint pencil": _photo_with(pressure=(0.2, 0.35)),
    "pencil on lines": _photo_with(ruled, pressure=(0.35, 0.55)),
    "noisy": _photo_with(noise=0.08),
    "blurred": _photo_with(blurred, specks),
    "shadow": _photo_with(shadow),
    "shadow of a hand": _photo_with(shadow_of_a_hand),
    "crumpled": _photo_with(crumpled, shown_through),
    "ruled paper": _photo_with(ruled, margin),
    "squared paper": _photo_with(squared, shadow),
    "dotted paper": _photo_with(dotted),
    "box of a form": _photo_with(boxed),
    "edge of the page": _photo_with(edge_of_the_page),
    "sheet on a desk": _photo_with(on_a_desk),
    "notebook on a desk": _photo_with(ruled, on_a_desk),
    "note on a desk": _photo_with(tinted, far_off_on_a_desk),
    "pen beside it": lambda digit, rng: photo(strokes(digit, rng, fill=(0.45, 0.55)), rng, pen_beside_it),
    "chalk": lambda digit, rng: 1 - photo(strokes(digit, rng), rng, specks),
}
