import numpy as np
import torch

from digitflow.tasks.dataset import Split
from digitflow.tasks.training.batches import Batches


def turns(waits, rows, epochs):
    """How often each image is drawn."""
    torch.manual_seed(0)
    split = Split(np.zeros((len(waits), 1, 1, 1), np.uint8), np.zeros(len(waits), np.int64))
    batches, drawn, done = Batches(split, rows, 10, waits, torch.device("cpu")), [], 0
    while done < epochs - 1e-6:
        some, per_epoch = batches.next_round()
        for batch in some:
            batches.postpone(batch, None)
        drawn.append(some.flatten())
        done += len(some) / per_epoch
    return torch.cat(drawn).bincount(minlength=len(waits))


def test_an_epoch_is_one_pass_over_the_chosen_rows():
    assert turns(torch.ones(700), np.arange(640), epochs=3).tolist() == [3] * 640 + [0] * 60


def test_an_image_that_waits_is_drawn_that_much_less_but_never_forgotten():
    drawn = turns(torch.tensor([1.0, 10.0]).repeat(200), np.arange(400), epochs=30)
    assert set(drawn[0::2].tolist()) <= {29, 30, 31}
    assert set(drawn[1::2].tolist()) <= {2, 3, 4}
