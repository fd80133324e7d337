"""The gate that a run must be no worse than the one that it would replace."""

from ..tasks.store.folder import Store
from .comparison import contest
from .results import Results
from .runs import Run


def significant_drop(store: Store, standing: Run, run: Run, model: str) -> str | None:
    """How `run`'s model is worse than `standing`'s by more than chance, if it is."""
    if model not in standing.models:
        return None
    former = Results(store, standing)
    result = contest(former, Results(store, run), model)
    paired = result.paired
    if result.accuracies and paired.significant and paired.only_a > paired.only_b:
        before, now = result.accuracies
        evidence = f"on the {result.shared:,} images that both held out (p = {paired.p_value:.2g})"
    elif 2 * result.shared < former.metrics[model]["count"] and _lies_below(run, standing, model):
        # A source whose images or labels were mostly replaced must not pass for want of pairs.
        before, now = standing.models[model]["accuracy"], run.models[model]["accuracy"]
        evidence = "on mostly different images, and their 95% intervals do not meet"
    else:
        return None
    scores = f"{model} scored {now:.2%} and latest (run {standing.id}) {before:.2%}"
    return f"gate.no_drop failed: {scores} {evidence}"


def _lies_below(run: Run, other: Run, model: str) -> bool:
    return run.models[model]["interval"][1] < other.models[model]["interval"][0]
