"""The settings that the `mlp` and `cnn` sections have in common."""

from typing import Any, Literal

from pydantic import Field

from .stage import Section


class NetworkSettings(Section):
    unkeyed = frozenset({"device"})

    epochs: float | None = Field(
        None, gt=0, le=10_000, description="Passes over the training images; a fraction is allowed."
    )
    lr: float | None = Field(None, gt=0, description="The peak learning rate.")
    batch_size: int | None = Field(
        None, ge=2, le=2048, description="Images per step; fewer for small sets and large images."
    )
    optimizer: Literal["muon", "sgd", "adam"] | None = Field(
        None, description="The optimiser and its schedule. Each needs its own learning rate."
    )
    smoothing: float | None = Field(None, ge=0, le=0.5, description="Label smoothing.")
    augment: float | None = Field(
        None, ge=0, le=3, description="The strength of random warps and shifts; 0 for none."
    )
    skip_easy: bool | None = Field(
        None, description="Whether an image that the network is sure of sits out some epochs."
    )
    device: str = Field(
        "auto",
        pattern=r"^(auto|cpu|cuda(:[0-9]+)?)$",
        description="auto (a CUDA GPU if there is one, else the CPU), cpu, cuda or cuda:N.",
    )
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description="The arithmetic of training; auto takes bfloat16 where the hardware has it."
    )


def preset_table(*extra_columns: str, **rows: tuple[Any, ...]) -> dict[str, dict[str, Any]]:
    columns = ("network", "epochs", "optimizer", "lr", "batch_size", "smoothing", "augment", "skip_easy")
    return {preset: dict(zip(columns + extra_columns, row, strict=True)) for preset, row in rows.items()}
