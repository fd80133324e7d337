"""How a data set draws its images, if they are ink on a plain ground: polarity, size, centring and pen."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import reduce
from pathlib import Path
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .blocks import blocks
from .dataset import Schema
from .job import Folder, Progress, no_progress

FILE = "conventions.json"

_SAMPLE_PIXELS = 2**21
_PLAIN = 0.08  # A pixel this near the ground's level is ground.


@dataclass(frozen=True)
class Ink:
    """Colours are on the 0..1 scale, lengths in pixels, and positions (row, column) from the corner."""

    ground: list[float]
    colour: list[float]
    size: float
    """The longer side of the box around the ink."""

    width: float
    """Of a stroke."""

    centring: str
    """Which of a figure's centres stays put: that of its `mass` or of its `box`."""

    centre: list[float]
    usual: dict[str, list[float]]
    """The range of each of `_traits` within which an image follows the conventions."""


@dataclass(frozen=True)
class Conventions:
    ink: Ink | None
    """None for photographs, textures, silhouettes and whatever else is not strokes on a plain ground."""

    own: list[str]
    """Digests of the unusual held-out images. They are the data all the same, and so stay as they are."""

    @classmethod
    def load(cls, folder: Folder) -> Self:
        fields = json.loads((folder / FILE).read_bytes())
        return cls(fields["ink"] and Ink(**fields["ink"]), fields["own"])

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(json.dumps(asdict(self), indent=2).encode())

    def departures(self, images: np.ndarray, schema: Schema) -> list[int]:
        """Which of a block of stored images are blank or break the conventions."""
        own = set(self.own)
        return [int(at) for at in _unusual(images, schema, self.ink) if _digest(images[at]) not in own]


def measure(
    train: np.ndarray, held_out: Iterable[np.ndarray], schema: Schema, progress: Progress = no_progress
) -> Conventions:
    """The conventions come from a sample of the training images alone."""
    chosen = np.random.default_rng(0).permutation(len(train))[: max(200, _SAMPLE_PIXELS // train[0].size)]
    ink = _measure_ink(schema.to_unit(train[np.sort(chosen)]))
    own = {
        _digest(images[block.start + at])
        for images in held_out
        for block in blocks(images, progress)
        for at in _unusual(images[block], schema, ink)
    }
    return Conventions(ink, sorted(own))


def are_flat(images: np.ndarray) -> np.ndarray:
    """Whether each has a single value throughout."""
    return images.min(axis=(1, 2, 3)) == images.max(axis=(1, 2, 3))


def stroke_width(ink: np.ndarray) -> np.ndarray:
    """Twice the area over the outline's length, for ink (..., height, width) from 0 to 1."""
    padded = np.pad(ink, [(0, 0)] * (ink.ndim - 2) + [(1, 1), (1, 1)])
    falling, rising = padded[..., 1:, 1:] - padded[..., :-1, :-1], padded[..., 1:, :-1] - padded[..., :-1, 1:]
    outline = np.sqrt((falling**2 + rising**2) / 2).sum(axis=(-2, -1))
    return 2 * ink.sum(axis=(-2, -1)) / np.maximum(outline, 1e-6)


def placement(ink: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Of ink (count, height, width): each figure's size, and its centre (count, 2) by each method."""
    masses, lows, highs = [], [], []
    for across in (2, 1):
        profile, inked = ink.sum(axis=across), ink.max(axis=across) > 0.2
        masses.append(profile @ (np.arange(profile.shape[1]) + 0.5) / np.maximum(profile.sum(axis=1), 1e-6))
        lows.append(inked.argmax(axis=1))
        highs.append(inked.shape[1] - inked[:, ::-1].argmax(axis=1))
    low, high = np.stack(lows, axis=1), np.stack(highs, axis=1)
    return (high - low).max(axis=1), {"mass": np.stack(masses, axis=1), "box": (low + high) / 2}


def _measure_ink(images: np.ndarray) -> Ink | None:
    ground = np.median(images[:, [0, 0, -1, -1], [0, -1, 0, -1]], axis=(0, 1))
    away = np.abs(images - ground).mean(axis=3)
    strongest = away.reshape(len(images), -1).argmax(axis=1)
    colours = images.reshape(len(images), -1, len(ground))[np.arange(len(images)), strongest]
    colour = np.median(colours, axis=0)
    contrast = abs(float(colour.mean() - ground.mean()))
    if contrast < 0.2 or np.median((away < _PLAIN).mean(axis=(1, 2))) < 0.4:
        return None
    # A colour or polarity that varies may be what tells the classes apart, so it cannot be redrawn.
    shades = (colours - ground) / np.maximum(np.abs(colours - ground).max(axis=1, keepdims=True), 1e-6)
    if np.quantile(np.abs(shades - np.median(shades, axis=0)).max(axis=1), 0.9) > 0.3:
        return None
    if not _are_strokes(away):
        return None

    ink, _ = _ink_of(images, ground, colour)
    sizes, centres = placement(ink)
    centring = min(centres, key=lambda way: np.abs(centres[way] - np.median(centres[way], axis=0)).mean())
    pixel = max(1, max(ink.shape[1:]) / 28)
    slack = {"ground": 0.02, "strength": 0.05, "size": pixel, "row": pixel / 2, "column": pixel / 2}
    traits = _traits(images, ground, colour, centring)
    return Ink(
        ground=ground.tolist(),
        colour=colour.tolist(),
        size=float(np.median(sizes)),
        width=float(np.median(traits["width"])),
        centring=centring,
        centre=np.median(centres[centring], axis=0).tolist(),
        usual={name: _usual_range(values, slack.get(name, 0.1)) for name, values in traits.items()},
    )


def _are_strokes(ink: np.ndarray) -> bool:
    """Tells writing from objects on a plain ground, which are solid or shaded inside."""
    ink = ink / np.maximum(ink.max(axis=(1, 2), keepdims=True), _PLAIN)
    inked = ink > 0.15
    side = max(4, round(float(np.median(placement(ink)[0])) / 3))
    solid = _over_squares(np.minimum, inked, side).any(axis=(1, 2))
    # Only a stroke of more than two pixels is sure to reach its full strength along its middle.
    broad = np.median(stroke_width(inked.astype(np.float32))) > 2.5
    middles = _over_squares(np.maximum, np.pad(ink, ((0, 0), (1, 1), (1, 1))), 3)[inked]
    return solid.mean() < 0.25 and not (broad and np.quantile(middles, 0.25) < 0.75)


def _over_squares(combine: np.ufunc, images: np.ndarray, side: int) -> np.ndarray:
    for axis in (1, 2):
        windows = sliding_window_view(images, min(side, images.shape[axis]), axis)
        images = reduce(combine, np.moveaxis(windows, -1, 0))
    return images


def _usual_range(values: np.ndarray, slack: float) -> list[float]:
    low, high = np.quantile(values, [0.02, 0.98])
    margin = (high - low) / 2 + slack
    return [float(low - margin), float(high + margin)]


def _ink_of(images: np.ndarray, ground: np.ndarray, colour: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ink from 0 to each image's own strongest, and how strong that is beside the usual."""
    pen = (colour - ground).astype(np.float32)
    ink = np.einsum("nhwc,c->nhw", images - ground.astype(np.float32), pen / (pen @ pen))
    ink[ink < _PLAIN] = 0
    strength = ink.max(axis=(1, 2))
    return ink / np.maximum(strength, _PLAIN)[:, None, None], strength


def _traits(
    images: np.ndarray, ground: np.ndarray, colour: np.ndarray, centring: str
) -> dict[str, np.ndarray]:
    ink, strength = _ink_of(images, ground, colour)
    sizes, centres = placement(ink)
    border = np.concatenate([images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1]], axis=1)
    return {
        "ground": np.median(np.abs(border - ground).mean(axis=2), axis=1),
        "strength": strength,
        "size": sizes,
        "row": centres[centring][:, 0],
        "column": centres[centring][:, 1],
        "width": stroke_width(ink),
    }


def _unusual(images: np.ndarray, schema: Schema, ink: Ink | None) -> np.ndarray:
    unusual = are_flat(images)
    if ink:
        traits = _traits(schema.to_unit(images), np.array(ink.ground), np.array(ink.colour), ink.centring)
        for name, (low, high) in ink.usual.items():
            unusual |= (traits[name] < low) | (traits[name] > high)
    return np.flatnonzero(unusual)


def _digest(image: np.ndarray) -> str:
    return hashlib.blake2b(image.astype("<f4").tobytes(), digest_size=8).hexdigest()
