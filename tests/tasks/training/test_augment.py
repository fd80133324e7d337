import numpy as np
import torch

import mnist
from digitflow.tasks.dataset import Schema
from digitflow.tasks.training.augment import warp_for


def warped(images, strength):
    torch.manual_seed(0)
    schema = Schema(images.shape[1:], ("a", "b"), (0, 255), (0.5,), (0.5,))
    return warp_for(images, schema, strength, torch.device("cpu"))(torch.tensor(images).float()).numpy()


def test_each_digit_gets_its_own_warp_which_grows_with_the_strength():
    copies = np.repeat(mnist.load()[0][:1, ..., None], 32, axis=0)
    moved = [np.abs(warped(copies, strength) - copies).mean() for strength in (0, 0.3, 1)]
    assert moved[0] < 1e-3 < moved[1] < moved[2]
    assert len(np.unique(warped(copies, 1), axis=0)) == 32


def test_dark_ink_on_paper_gets_no_dark_corners():
    pages = 255 - mnist.load()[0][:32, ..., None]
    assert warped(pages, 1)[:, [0, -1], [0, -1]].min() > 254


def test_shaded_pictures_move_without_blurring():
    pictures = np.random.default_rng(0).integers(0, 256, (32, 20, 40, 3), dtype=np.uint8)
    moved = warped(pictures, 1)
    assert moved.shape == pictures.shape and (moved != pictures).mean() > 0.5
    assert (moved == moved.round()).all()
