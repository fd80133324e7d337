import math

import pytest
import torch

from digitflow.tasks.errors import DigitflowError
from digitflow.tasks.training import hardware


def test_without_a_gpu_auto_takes_the_cpu_and_cuda_says_what_to_do(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert hardware.choose("cnn").name == "cpu"
    with pytest.raises(DigitflowError, match=r"(?s)cnn.device is cuda.*no CUDA GPU.*--set cnn.device=auto"):
        hardware.choose("cnn", "cuda")


def test_a_gpu_that_is_not_there_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert hardware.choose("mlp", "cuda:1", "float32").device == torch.device("cuda:1")
    with pytest.raises(DigitflowError, match="only 2 CUDA GPU"):
        hardware.choose("mlp", "cuda:2")


@pytest.mark.parametrize(
    ("native", "setting", "precision"),
    [(True, "auto", "bfloat16"), (False, "auto", "float32"), (True, "float32", "float32")],
)
def test_bfloat16_needs_the_instructions(native, setting, precision, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert hardware.choose("cnn", "cpu", setting).precision == precision


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000\n"}, 1.5),
        ({"cpu.max": "max 100000\n"}, math.inf),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, math.inf),
        ({}, math.inf),
    ],
)
def test_the_containers_quota(files, cores, tmp_path):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    assert hardware.cpu_quota(tmp_path) == cores


@pytest.mark.parametrize(("quota", "threads"), [(0.5, 1), (2.5, 2), (math.inf, 64)])
def test_threads_keep_within_the_quota(quota, threads, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 64)
    monkeypatch.setattr(hardware, "cpu_quota", lambda: quota)
    assert hardware.choose("cnn", "cpu").threads == threads
