"""One self-contained page on the run, made from whichever stages succeeded."""

from ..stage import Stage

STAGE = Stage(
    "report",
    (f"{__name__}.build:run",),
    publishes={"report.html": "", "suspect-labels.csv": "", "submission.csv": ""},
)
