"""Where a network runs, in what precision, and on how many threads."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import torch

from ..errors import DigitflowError


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bfloat16: bool
    threads: int

    @property
    def name(self) -> str:
        return (
            "cpu"
            if self.device.type == "cpu"
            else f"{self.device} ({torch.cuda.get_device_name(self.device)})"
        )

    @property
    def precision(self) -> str:
        return "bfloat16" if self.bfloat16 else "float32"

    def seed(self, seed: int) -> None:
        """Seeds this device's generator alone; `torch.manual_seed` visits every backend, which is slow."""
        on_cpu = self.device.type == "cpu"
        (torch.default_generator if on_cpu else torch.cuda.default_generators[self.device.index]).manual_seed(
            seed
        )

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Sets torch's global state for repeatable training, and puts it back afterwards."""
        gpus = [self.device.index] if self.device.type == "cuda" else []
        current = torch.cuda.device(self.device) if gpus else nullcontext()
        cudnn = torch.backends.cudnn
        found = cudnn.benchmark, cudnn.deterministic
        cudnn.benchmark, cudnn.deterministic = False, True
        try:
            with current, using_threads(self.threads), torch.random.fork_rng(gpus), torch.enable_grad():
                yield
        finally:
            cudnn.benchmark, cudnn.deterministic = found


def choose(
    section: str, device: str = "auto", precision: str = "auto", threads: int | None = None
) -> Hardware:
    """Resolves a section's settings against this machine."""
    chosen = _find_device(section, device)
    bfloat16 = _has_bfloat16(chosen) if precision == "auto" else precision == "bfloat16"
    return Hardware(chosen, bfloat16, threads or default_threads())


def _find_device(section: str, name: str) -> torch.device:
    gpus = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    if name == "cpu" or (name == "auto" and not gpus):
        return torch.device("cpu")
    index = int(name.partition(":")[2] or 0)
    if index >= gpus:
        found = f"only {gpus} CUDA GPU(s), numbered from 0" if gpus else "no CUDA GPU"
        raise DigitflowError(
            f"{section}.device is {name}, but PyTorch {torch.__version__} finds {found} on this machine.\n"
            f"Use what there is with --set {section}.device=auto, "
            "or train on a GPU worker with --set train.pool=gpu"
        )
    return torch.device("cuda", index)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether it has instructions for bfloat16. Emulating them is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def default_threads() -> int:
    """torch counts the host's cores, and a container that runs more threads than its quota is throttled."""
    return max(1, int(min(torch.get_num_threads(), cpu_quota())))


def cpu_quota(cgroups: Path = Path("/sys/fs/cgroup")) -> float:
    """The cores' worth of time that the container may use, by cgroup v2 or v1."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = (int(word) for name in names for word in (cgroups / name).read_bytes().split())
            if quota > 0:
                return quota / period
    return math.inf


def reuse_memory() -> None:
    """Stops glibc from handing a step's activations back to the system, only to fault them in again.

    It keeps freed blocks as large as the largest that it has seen freed, up to 32 MiB, so this frees one. The
    block is never touched, and costs nothing under another allocator.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    found = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(found)
