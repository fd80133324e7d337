import json

import numpy as np
import onnxruntime
import pytest

from commands import parsed
from digitflow.flows.results import Results


@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_onnxruntime_gives_the_evaluation_from_raw_pixels(digitflow, finished, tmp_path, model):
    process = digitflow("export", "--model", model, "--store", finished.store, "--json", cwd=tmp_path)
    assert (parsed(process)["path"], process.stderr) == (f"pictures-{model}.onnx", "")
    session = onnxruntime.InferenceSession(tmp_path / f"pictures-{model}.onnx")
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == ["3", "5", "7"]
    results = Results.open(store=finished.store)
    pixels = 255 * results.tensors("scored")[0].movedim(1, -1).numpy()
    expected = np.array(results.predictions(model)["scores"].to_pylist())
    for count in (1, len(pixels)):
        [scores] = session.run(["probabilities"], {"images": pixels[:count]})
        assert scores == pytest.approx(expected[:count], abs=1e-4)


def test_only_networks_are_exported(digitflow, finished, tmp_path):
    process = digitflow("export", "--model", "pca", "--store", finished.store, cwd=tmp_path)
    assert (process.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "Choose mlp or cnn" in process.stderr
