import numpy as np
import pytest
import torch

import mnist
from digitflow.tasks.dataset import Split
from digitflow.tasks.job import no_progress
from digitflow.tasks.training import difficulty


def test_only_an_image_with_a_wide_margin_waits():
    logits = torch.tensor([[9.0, 1, 0], [9, 1, 0], [3, 2, 0]])
    margins = difficulty.margins(logits, torch.tensor([0, 1, 0]))
    assert margins.tolist() == [8, -8, 1]
    assert difficulty.waits(margins, sure=4).tolist() == pytest.approx([difficulty.LONGEST_WAIT, 1, 1])


def test_the_first_guess_skips_easy_digits_but_no_wrong_label_and_nothing_in_noise():
    images, labels = (array[:8000] for array in mnist.load())

    def waits(labels):
        split = Split(images[..., None], labels.astype(np.int64))
        return difficulty.first_waits(split, np.arange(8000), 0, no_progress)

    found = waits(np.where(np.arange(8000) < 40, (labels + 5) % 10, labels))
    assert (found[40:] > 2).float().mean() > 0.3
    assert (found[:40] == 1).all()
    assert (waits(np.random.default_rng(0).permutation(labels)) == 1).all()
