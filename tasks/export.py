"""A network as an ONNX model that stands alone, checked against onnxruntime."""

import io
import json
import warnings

import numpy as np
import onnx
import onnxruntime
import torch
from torch import nn

from .dataset import Schema
from .errors import DigitflowError
from .probes import noise

INPUT, OUTPUT = "images", "probabilities"
TOLERANCE = 1e-3

_OPSET = 17
_PROBES = 64


def to_onnx(network: nn.Module, schema: Schema) -> tuple[bytes, float]:
    """The model, and the largest gap between its probabilities under onnxruntime and the network's."""
    classifier = nn.Sequential(network, nn.Softmax(dim=1)).eval()
    probes = noise(schema, _PROBES)  # The data itself may have been freed from the cache.
    model = _trace(classifier, probes[:2])
    low, high = schema.pixel_range
    model.doc_string = (
        f"Takes {INPUT} as float32 (count, height, width, channels), with pixels from {low:g} to {high:g}. "
        f"Gives {OUTPUT} (count, classes), in the order of the metadata's classes."
    )
    described = {"classes": schema.classes, "shape": schema.shape, "pixel_range": schema.pixel_range}
    onnx.helper.set_model_props(model, {name: json.dumps(value) for name, value in described.items()})
    onnx.checker.check_model(model)
    content = model.SerializeToString()

    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    with torch.inference_mode():
        expected = classifier(torch.tensor(probes)).numpy()
    gap = float(np.abs(session.run([OUTPUT], {INPUT: probes})[0] - expected).max())
    if not gap <= TOLERANCE:
        raise DigitflowError(
            f"Under onnxruntime {onnxruntime.__version__} the exported model's probabilities differ from "
            f"PyTorch's by {gap:.2g}, so it was not written.\nTry another release of onnxruntime or torch."
        )
    return content, gap


def _trace(classifier: nn.Module, example: np.ndarray) -> onnx.ModelProto:
    # The tracing exporter: torch.export's takes many times as long and needs onnxscript as well.
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            classifier,
            (torch.tensor(example),),
            traced,  # pyright: ignore[reportArgumentType]
            input_names=[INPUT],
            output_names=[OUTPUT],
            dynamic_axes={name: {0: "count"} for name in (INPUT, OUTPUT)},
            opset_version=_OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(traced.getvalue())
