"""Scores a fitted model on every split. It knows a model only through that model's loader."""

from ..stage import Model, Stage


def stage(model: Model) -> Stage:
    metrics, beside_model = f"metrics/{model.name}", f"models/{model.name}"
    return Stage(
        f"evaluate_{model.name}",
        (f"{__name__}.score:run", model.loader),
        reads={
            "stack": ("dataset.json", "summary.json", "origins.parquet", "*.npy"),
            "model": ("model.*",),
        },
        publishes={
            "metrics.json": metrics,
            "*.scored.parquet": metrics,
            "conventions.json": beside_model,
            "probes.safetensors": beside_model,
        },
    )
