"""Decodes every image once, with its origin, label, split and facts."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from ..stage import Section, Stage

Length = Annotated[int, Field(ge=1, le=4096)]


class Data(Section):
    """How to read the source. Most of these only settle what the files leave open."""

    files: tuple[str, ...] | None = Field(
        None, min_length=1, description="Read only the source's files that match, such as *letters*."
    )
    label: str | None = Field(
        None, min_length=1, description="A table's label column: its name, or first, last or none."
    )
    header: bool | None = Field(None, description="Whether a table's first row names its columns.")
    shape: tuple[Length, ...] | None = Field(
        None,
        min_length=2,
        max_length=3,
        description="The image in a flat row of pixels: 28,28, or 32,32,3, or 3,32,32 for colour planes.",
    )
    transpose: bool | None = Field(
        None, description="Whether to swap rows and columns. By default only EMNIST's files are swapped."
    )
    size: tuple[Length, ...] | None = Field(
        None, min_length=1, max_length=2, description="Resize every image: a side, or height,width."
    )
    colour: Literal["grey", "rgb"] | None = Field(
        None, description="Convert every image. By default they are grey unless one has colour."
    )
    class_level: int | None = Field(
        None,
        ge=1,
        le=16,
        description="Which folder names a picture's class: 1 is the one that holds it, 2 the one above.",
    )
    pixel_range: tuple[float, float] | None = Field(
        None, description="The values of black and white. By default the format's, else the narrowest usual."
    )
    max_gigabytes: float = Field(
        64, gt=0, description="The most that the source may unpack to, and that its images may fill."
    )
    max_files: int = Field(5_000_000, ge=1, description="The most files that the archives may hold.")

    @field_validator("size", "files", mode="before")
    @classmethod
    def _one_as_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, int | str) else value

    @field_validator("shape")
    @classmethod
    def _channels(cls, shape: tuple[int, ...] | None) -> tuple[int, ...] | None:
        if shape and len(shape) == 3 and not {shape[0], shape[2]} & {1, 3}:
            raise ValueError("the first or last of three lengths counts the channels, so it must be 1 or 3")
        return shape

    @field_validator("pixel_range")
    @classmethod
    def _ascending(cls, bounds: tuple[float, float] | None) -> tuple[float, float] | None:
        if bounds and bounds[0] >= bounds[1]:
            raise ValueError("the low value must come first and be less than the high one")
        return bounds


SECTIONS = {"data": Data}

_USED = ("files", "label", "header", "shape", "transpose", "size", "colour", "class_level", "max_gigabytes")

STAGE = Stage("read", (f"{__name__}.source:run",), settings=tuple(f"data.{name}" for name in _USED))
