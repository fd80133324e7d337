"""The rows that a Kaggle submission needs, and which image answers each."""

import posixpath
from collections.abc import Sequence
from typing import Any

from .listing import Listing

_HEADER = ["ImageId", "Label"]


def submission_layout(ids: Sequence[str], sample: Listing | None) -> tuple[dict[str, Any], list[str]]:
    """Takes the test images' own ids, which may be empty. `rows` counts those images. Also gives remarks."""
    counting = {
        "header": _HEADER,
        "ids": [str(row + 1) for row in range(len(ids))],
        "rows": list(range(len(ids))),
    }
    if not sample:
        return counting, []
    header, *body = sample.rows
    wanted = [row[0] for row in body]
    if len(header) != 2 or len(wanted) != len(ids):
        shape = f"has {len(wanted):,} rows of {len(header)} columns, for {len(ids):,} test images"
        return counting, [f"{sample.name} {shape}, so submission.csv has ImageId and Label instead."]
    stems = [posixpath.splitext(each)[0] for each in ids]
    for names in (ids, stems, counting["ids"], map(str, counting["rows"])):
        places = {name: row for row, name in enumerate(names)}
        if places.keys() == set(wanted) and len(places) == len(ids):
            return {"header": header, "ids": wanted, "rows": [places[name] for name in wanted]}, []
    return {"header": header, "ids": wanted, "rows": counting["rows"]}, [
        f"The ids of {sample.name} are not the test images' own, so its rows are taken to be in their order."
    ]
