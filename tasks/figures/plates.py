"""What a `render_*` stage writes: PNG files, and figures.json to say what each one shows."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from PIL import Image

from ..job import Job


@dataclass(frozen=True)
class Plate:
    file: str
    image: Image.Image
    title: str

    caption: str
    """How to read it."""

    alt: str

    main: bool = False
    """Whether it is one of the few that the Prefect UI shows."""

    shows_data: bool = True
    """Whether it shows the user's images, or could reveal them."""

    key: Mapping[str, str] = field(default_factory=dict)
    """The class name behind each label that is not the name itself."""


def save_plates(job: Job, plates: Sequence[Plate]) -> None:
    entries = []
    for done, plate in enumerate(plates):
        job.progress(done, len(plates), plate.title)
        entry = dict(vars(plate))
        entry.pop("image").save(job.out / plate.file)
        entries.append(entry | {"width": plate.image.width, "height": plate.image.height})
    (job.out / "figures.json").write_bytes(json.dumps(entries, indent=2).encode())
