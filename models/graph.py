"""Builds ONNX graphs that hold no weights, only the place of each within a published model file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
from onnx import TensorProto, helper

# The longest input, as WINDOW_TOKENS in encoder.rs.
WINDOW = 256
# ONNX Runtime's own fused operators.
FUSED = "com.microsoft"


class Graph:
    """Its input is `input_ids`: one sequence with no padding. Each method returns the name of its result."""

    def __init__(self, weights: Path) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: dict[str, TensorProto] = {}

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.op_with_results(1, kind, *inputs, **attributes)[0]

    def op_with_results(self, count: int, kind: str, *inputs: str, **attributes: Any) -> list[str]:
        results = [f"{kind}{len(self.nodes)}.{index}" for index in range(count)]
        self.nodes.append(helper.make_node(kind, inputs, results, **attributes))
        return results

    def external(self, name: str, kind: int, shape: Sequence[int], offset: int, length: int) -> str:
        tensor = TensorProto(name=name, data_type=kind, dims=shape, data_location=TensorProto.EXTERNAL)
        for key, value in {"location": self.weights.name, "offset": offset, "length": length}.items():
            tensor.external_data.add(key=key, value=str(value))
        self.initializers[name] = tensor
        return name

    def ints(self, *values: int, name: str | None = None) -> str:
        name = name or str(values)
        self.initializers[name] = helper.make_tensor(name, TensorProto.INT64, [len(values)], values)
        return name

    def scalar(self, value: int) -> str:
        self.initializers[str(value)] = helper.make_tensor(str(value), TensorProto.INT64, [], [value])
        return str(value)

    def save(self, result: str, width: int, path: Path) -> None:
        graph = helper.make_graph(
            self.nodes,
            path.stem,
            [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
            [helper.make_tensor_value_info(result, TensorProto.FLOAT, [1, width])],
            list(self.initializers.values()),
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
        print(f"{path}: {path.stat().st_size} bytes")


def session(graph: Path, folder: Path) -> Any:
    """Loads a saved graph as helix-bg does, with its weights in `folder`."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
    return onnxruntime.InferenceSession(graph.read_bytes(), options)
