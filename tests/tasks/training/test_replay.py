"""Training on a GPU, where steps are replayed as CUDA graphs."""

import pytest
import torch

import networks
from digitflow.tasks.training.replay import replayer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def test_each_call_takes_one_step_with_fresh_inputs_and_fresh_noise():
    given, total, noise = (torch.zeros((), device="cuda") for _ in range(3))

    def step():
        total.add_(given)
        noise.uniform_()

    call, drawn = replayer(), set()
    for number in range(10):
        given.fill_(number)
        call(step)
        drawn.add(noise.item())
    assert (total.item(), len(drawn)) == (45, 10)


@pytest.mark.parametrize("model", networks.MODELS)
@pytest.mark.parametrize("preset", ["quick", "standard", "classic"])
def test_a_model_from_the_gpu_is_repeatable_and_predicts_on_the_cpu(model, preset, tmp_path):
    stack = networks.digits(tmp_path / "stack", 10_000)
    first, again = (networks.train(model, stack, tmp_path / name, preset, device="cuda") for name in "ab")
    assert first.facts["device"].startswith("cuda:0")
    assert networks.files(first) == networks.files(again)
    assert networks.accuracy(model, first) > (0.8 if (model, preset) == ("mlp", "classic") else 0.95)
