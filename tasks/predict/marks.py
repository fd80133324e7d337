"""The separate marks in a picture, and how much each looks like handwriting."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

TOUCHING = np.ones((3, 3), bool)

_RING = 16  # The pixels in the ring around a mark, over and above its outline.


@dataclass(frozen=True)
class Marks:
    numbered: np.ndarray
    """Each pixel's mark, from 1, or 0 for paper. The other fields are indexed by that number."""

    area: np.ndarray
    width: np.ndarray
    crispness: np.ndarray
    """How far the picture falls at the mark's outline, discounted unless it falls all the way round."""

    merit: np.ndarray
    """Highest for a mark that is crisp, slender, long and near the middle of the picture."""

    @property
    def best(self) -> int:
        return int(self.merit.argmax())


def steps(grey: np.ndarray) -> np.ndarray:
    """How much lighter each pixel is than the darkest within two pixels of it."""
    return grey - _spread(grey, np.minimum, 2)


def border(image: np.ndarray) -> np.ndarray:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def find_marks(inked: np.ndarray, step: np.ndarray) -> Marks:
    """Strokes are slender, with a crisp edge on both sides. Specks, shadows and a page's corners are not."""
    numbered = np.zeros(inked.shape, np.int32)
    ndimage.label(inked, TOUCHING, output=numbered)
    area = np.bincount(numbered.ravel())
    near = _spread(numbered, np.maximum, 1)
    around = _spread(near, np.maximum, 1)
    rows, columns = np.nonzero((around > 0) & (near == 0))
    owners, falls = around[rows, columns], step[rows, columns]
    inward = np.sin(np.pi * (rows + 0.5) / inked.shape[0]) * np.sin(np.pi * (columns + 0.5) / inked.shape[1])
    ring, fall, square, central = (
        np.bincount(owners, weights, len(area)) + 1e-9 for weights in (None, falls, falls**2, inward)
    )
    outline = np.maximum(ring - _RING, 2 * np.sqrt(np.maximum(area, 1)))
    crispness = fall / ring * np.minimum(fall**2 / (ring * square), 1) ** 2 * (ring > 1)
    slenderness = np.clip((outline**2 / (4 * np.maximum(area, 1)) - 4) / 5, 0.05, 1)
    merit = crispness * slenderness * np.sqrt(np.minimum(outline / max(inked.shape), 2) * central / ring)
    return Marks(numbered, area, 2 * area / outline, crispness, merit)


def _spread(image: np.ndarray, combine: np.ufunc, reach: int) -> np.ndarray:
    """A small minimum or maximum filter, in a tenth of scipy's time."""
    for _ in range(reach):
        image = np.pad(image, 1, "edge")
        image = combine(combine(image[:-2], image[2:]), image[1:-1])
        image = combine(combine(image[:, :-2], image[:, 2:]), image[:, 1:-1])
    return image
