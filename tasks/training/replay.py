"""CUDA graphs. A step of these networks is hundreds of tiny kernels, and a graph launches them as one."""

from collections.abc import Callable

import torch

# Libraries choose kernels and allocate on their first calls, which cannot be recorded.
_WARM_UP_CALLS = 3


def replayer() -> Callable[[Callable[[], None]], None]:
    """Runs a step, which must be the same each time, use the same tensors and read nothing back to the host.

    It does not keep the step, so the step's owner can keep it and still be freed as soon as it is done.
    """
    graph, stream, calls = torch.cuda.CUDAGraph(), torch.cuda.Stream(), 0

    def call(step: Callable[[], None]) -> None:
        nonlocal calls
        calls += 1
        if calls <= _WARM_UP_CALLS:
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                step()
            torch.cuda.current_stream().wait_stream(stream)
            return
        if calls == _WARM_UP_CALLS + 1:
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                step()
        graph.replay()

    return call
