"""Writes the pixels, facts.parquet with a row for each image, and reading.json on how they were read."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..collector import collecting_seldom
from ..errors import DigitflowError
from ..job import Job
from ..pictures import Size
from ..spool import SPOOL, append_block
from ..unpacked import load_files
from ..wording import counted, dimensions, listed
from . import Data
from .discover import discover
from .facts import FACTS, examine
from .listing import Listing
from .part import Part
from .size import choose_size, is_resized
from .submission import submission_layout


@collecting_seldom()
def run(job: Job) -> None:
    data = Data(**job.section("data"))
    found = discover(load_files(job.source, job.inputs["untar"]), data)
    parts, splits = _by_split(found.parts)
    size = choose_size(parts, data)
    with (job.out / SPOOL).open("wb") as spool:
        facts = pa.Table.from_batches(_spool(job, spool, parts, splits, size, data), FACTS)
    pq.write_table(facts, job.out / "facts.parquet")
    counts = np.bincount(facts["part"].to_numpy(), minlength=len(parts)).tolist()
    understood = [
        f"{part.name}: {counted(count, f'{split} image')}; {part.description}."
        for part, split, count in zip(parts, splits, counts, strict=True)
    ]
    understood += _resizing(facts, size) + found.remarks
    understood += _write_submission(job.out, facts, parts, found.sample_submission)
    reading: dict[str, Any] = {
        "size": size,
        "colour": data.colour,
        "parts": [
            {field: getattr(part, field) for field in ("name", "pixel_range", "columns", "mismatch")}
            for part in parts
        ],
        "understood": understood,
    }
    (job.out / "reading.json").write_bytes(json.dumps(reading).encode())


def _by_split(parts: Sequence[Part]) -> tuple[list[Part], list[str]]:
    """The parts in the order of their splits, and those splits. Something is always left to train on."""
    order = ["train", "valid", "test", "unlabelled"]
    for part in parts:
        if not part.labelled and (part.split == "train" or not any(each.labelled for each in parts)):
            raise DigitflowError(
                f"{part.name} has no labels, so there are fewer than two classes to learn.\n"
                "Training needs two or more class folders, a labels file beside the images, or a label "
                "column, which --set data.label=NAME can name."
            )
    splits = [part.split or "train" if part.labelled else "unlabelled" for part in parts]
    first = min(splits, key=order.index)
    splits = ["train" if split == first else split for split in splits]
    ranked = sorted(zip(parts, splits, strict=True), key=lambda pair: order.index(pair[1]))
    return [part for part, _ in ranked], [split for _, split in ranked]


def _spool(
    job: Job, spool: IO[bytes], parts: Sequence[Part], splits: Sequence[str], size: Size, data: Data
) -> Iterator[pa.RecordBatch]:
    done, total = 0, sum(part.count for part in parts)
    for number, (part, split) in enumerate(zip(parts, splits, strict=True)):
        for block in part.blocks(size):
            images, facts = examine(
                block, part, size if is_resized(part, data) else None, data.colour == "grey"
            )
            append_block(spool, images)
            if spool.tell() > data.max_gigabytes * 1e9:
                raise DigitflowError(
                    f"The images fill more than {data.max_gigabytes:g} GB. "
                    "Make them smaller with --set data.size=SIDE, or raise data.max_gigabytes."
                )
            done += len(images)
            job.progress(done, max(done, total), "images")
            yield pa.record_batch(
                facts | {"part": [number] * len(images), "split": [split] * len(images)}, FACTS
            )


def _write_submission(out: Path, facts: pa.Table, parts: Sequence[Part], sample: Listing | None) -> list[str]:
    """For Kaggle's layout: a test table with no labels, or any such test set beside a sample submission."""
    asked = [
        number
        for number, part in enumerate(parts)
        if part.split == "test" and not part.labelled and (part.is_table or sample)
    ]
    if not asked:
        return []
    rows = np.flatnonzero(np.isin(facts["part"].to_numpy(), asked))
    layout, remarks = submission_layout([each or "" for each in facts["id"].take(rows).to_pylist()], sample)
    (out / "submission.json").write_bytes(
        json.dumps(layout | {"rows": rows[layout["rows"]].tolist()}).encode()
    )
    return remarks


def _resizing(facts: pa.Table, size: Size) -> list[str]:
    origins = facts["origin"].filter(facts["resized"]).to_pylist()
    if not origins:
        return []
    which = f"All {len(origins):,} images" if len(origins) == len(facts) else listed(origins)
    return [f"{which}: resized to {dimensions(size)}. Choose another size with --set data.size=HEIGHT,WIDTH."]
