"""The pipeline's graph. The Prefect flow and `plan` both walk it."""

from collections.abc import Iterable

from ..tasks import download, evaluate, means, pca, read, report, stack, train_cnn, train_mlp, untar, validate
from ..tasks.errors import UsageError, nearest
from ..tasks.stage import Stage

MODELS = (means.MODEL, pca.MODEL, train_mlp.MODEL, train_cnn.MODEL)


def _wire() -> list[Stage]:
    source = download.STAGE
    files = untar.STAGE.after(source)
    images = read.STAGE.after(source, files)
    checks = validate.STAGE.after(images)
    data = stack.STAGE.after(images, checks)
    branches: list[Stage] = []
    for model in MODELS:
        fit = model.fit.after(data)
        branches += [fit, evaluate.stage(model).after(data, model=fit), model.render.after(data, model=fit)]
    return [source, files, images, checks, data, *branches, report.STAGE.after(checks, data, *branches)]


STAGES = {stage.name: stage for stage in _wire()}
SECTIONS = {
    **(download.SECTIONS | read.SECTIONS | validate.SECTIONS | stack.SECTIONS),
    **{model.name: model.section for model in MODELS if model.section},
}


def needed_for(targets: Iterable[str]) -> list[Stage]:
    """The targets and all that they need, in running order. No targets means every stage."""
    wanted = set(targets or STAGES)
    if unknown := sorted(wanted - STAGES.keys()):
        raise UsageError(f"There is no stage {unknown[0]}. {nearest(unknown[0], STAGES)}")
    for stage in reversed(STAGES.values()):
        if stage.name in wanted:
            wanted.update(stage.inputs.values())
    return [stage for stage in STAGES.values() if stage.name in wanted]
