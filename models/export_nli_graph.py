"""Writes nli-deberta-v3-xsmall.onnx: DeBERTa's arithmetic as an ONNX graph that holds no weights.

Each weight is external data at its offset in the official model.safetensors, so users run the file that the
model's authors published. The graph takes one unpadded sequence, which spares it every mask.

    pip install onnx
    python models/export_nli_graph.py MODELS/nli-deberta-v3-xsmall/model.safetensors

With torch, transformers and onnxruntime installed, and the model's config.json beside the weights, --check
compares the graph's logits with those of the reference implementation.
"""

import argparse
import json
import math
import struct
from pathlib import Path
from typing import Any

import onnx
from onnx import TensorProto, helper

GRAPH = Path(__file__).with_name("nli-deberta-v3-xsmall.onnx")

# From the model's config.json.
LAYERS, HEADS, HEAD_WIDTH, EPSILON = 12, 6, 64, 1e-7
BUCKETS, LONGEST_DISTANCE = 256, 512
# The longest input, as WINDOW_TOKENS in encoder.rs.
WINDOW = 256


def main() -> None:
    parser = argparse.ArgumentParser(description="Export the inference model's graph.")
    parser.add_argument("weights", type=Path, help="the official model.safetensors")
    parser.add_argument("--check", action="store_true", help="compare with transformers")
    args = parser.parse_args()
    GRAPH.write_bytes(classifier(Graph(args.weights)).SerializeToString())
    print(f"{GRAPH}: {GRAPH.stat().st_size} bytes")
    if args.check:
        check(args.weights.parent)


class Graph:
    """Collects nodes and initializers. Each method returns the name of its result."""

    def __init__(self, weights: Path) -> None:
        with weights.open("rb") as file:
            (length,) = struct.unpack("<Q", file.read(8))
            self.tensors = json.loads(file.read(length))
        self.data_start = 8 + length
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: dict[str, TensorProto] = {}

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def weight(self, name: str) -> str:
        start, end = self.tensors[name]["data_offsets"]
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=self.tensors[name]["shape"])
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": "model.safetensors", "offset": self.data_start + start, "length": end - start}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.initializers[name] = tensor
        return name

    def constant(self, name: str, kind: int, shape: list[int], values: list[int] | list[float]) -> str:
        self.initializers[name] = helper.make_tensor(name, kind, shape, values)
        return name

    def ints(self, *values: int) -> str:
        return self.constant(str(values), TensorProto.INT64, [len(values)], list(values))

    def scalar(self, value: int) -> str:
        return self.constant(str(value), TensorProto.INT64, [], [value])

    def dense(self, rows: str, name: str) -> str:
        return self.op("Gemm", rows, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), transB=1)

    def norm(self, rows: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", rows, scale, bias, epsilon=EPSILON)

    def gelu(self, rows: str) -> str:
        return self.op("Gelu", rows, domain="com.microsoft")

    def heads(self, rows: str) -> str:
        """[rows, width] to [heads, rows, head width]."""
        split = self.op("Reshape", rows, self.ints(-1, HEADS, HEAD_WIDTH))
        return self.op("Transpose", split, perm=[1, 0, 2])

    def products(self, left: str, right: str) -> str:
        """Each row of left times each row of right, scaled for a sum of three such scores."""
        scale = 1 / math.sqrt(3 * HEAD_WIDTH)
        return self.op("FusedMatMul", left, right, domain="com.microsoft", transB=1, alpha=scale)


class Distances:
    """The distances i - j that occur in a sequence of n tokens: 1 - n to n - 1."""

    def __init__(self, g: Graph, tokens: str) -> None:
        rows = [BUCKETS + bucket(distance) for distance in range(1 - WINDOW, WINDOW)]
        table = g.norm(g.weight("deberta.encoder.rel_embeddings.weight"), "deberta.encoder.LayerNorm")
        self.embeddings = g.op("Gather", table, g.constant("buckets", TensorProto.INT64, [len(rows)], rows))

        n = g.op("Shape", tokens)
        self.start, self.end = g.op("Sub", g.ints(WINDOW), n), g.op("Add", g.ints(WINDOW - 1), n)
        positions = g.op("Range", g.scalar(0), g.op("Squeeze", n), g.scalar(1))
        distance = g.op("Sub", g.op("Unsqueeze", positions, g.ints(1)), positions)
        column = g.op("Add", distance, g.op("Sub", n, g.ints(1)))
        self.by_query = g.op("Expand", column, g.ints(HEADS, 1, 1))
        self.by_key = g.op("Transpose", self.by_query, perm=[0, 2, 1])

    def project(self, g: Graph, name: str) -> str:
        # All but the slice is constant, so the runtime computes it once.
        return g.op("Slice", g.heads(g.dense(self.embeddings, name)), self.start, self.end, g.ints(1))


def bucket(distance: int) -> int:
    """Short distances are exact, and longer ones share buckets on a logarithmic scale."""
    exact = BUCKETS // 2
    if abs(distance) <= exact:
        return distance
    share = math.log(abs(distance) / exact) / math.log((LONGEST_DISTANCE - 1) / exact)
    return int(math.copysign(math.ceil(share * (exact - 1)) + exact, distance))


def attend(g: Graph, states: str, distances: Distances, name: str) -> str:
    """Disentangled attention: content with content, content with position, and position with content."""
    query, key, value = (g.heads(g.dense(states, f"{name}.{p}_proj")) for p in ("query", "key", "value"))
    to_position = g.products(query, distances.project(g, f"{name}.key_proj"))
    to_position = g.op("GatherElements", to_position, distances.by_query, axis=2)
    to_content = g.products(key, distances.project(g, f"{name}.query_proj"))
    to_content = g.op("GatherElements", to_content, distances.by_key, axis=2)
    scores = g.op("Sum", g.products(query, key), to_position, g.op("Transpose", to_content, perm=[0, 2, 1]))
    context = g.op("Transpose", g.op("MatMul", g.op("Softmax", scores), value), perm=[1, 0, 2])
    return g.op("Reshape", context, g.ints(-1, HEADS * HEAD_WIDTH))


def classifier(g: Graph) -> onnx.ModelProto:
    tokens = g.op("Reshape", "input_ids", g.ints(-1))
    distances = Distances(g, tokens)
    states = g.op("Gather", g.weight("deberta.embeddings.word_embeddings.weight"), tokens)
    states = g.norm(states, "deberta.embeddings.LayerNorm")
    for layer in range(LAYERS):
        name = f"deberta.encoder.layer.{layer}"
        context = attend(g, states, distances, f"{name}.attention.self")
        if layer == LAYERS - 1:
            # Only the first token reaches the classifier.
            context, states = (g.op("Gather", rows, g.ints(0)) for rows in (context, states))
        attended = g.dense(context, f"{name}.attention.output.dense")
        states = g.norm(g.op("Add", attended, states), f"{name}.attention.output.LayerNorm")
        fed = g.dense(g.gelu(g.dense(states, f"{name}.intermediate.dense")), f"{name}.output.dense")
        states = g.norm(g.op("Add", fed, states), f"{name}.output.LayerNorm")
    logits = g.dense(g.gelu(g.dense(states, "pooler.dense")), "classifier")

    graph = helper.make_graph(
        g.nodes,
        GRAPH.stem,
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info(g.op("Softmax", logits), TensorProto.FLOAT, [1, 3])],
        list(g.initializers.values()),
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)


def check(folder: Path) -> None:
    import onnxruntime
    import torch
    import transformers

    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
    session = onnxruntime.InferenceSession(GRAPH.read_bytes(), options)
    reference = transformers.AutoModelForSequenceClassification.from_pretrained(folder).eval()
    torch.manual_seed(0)
    for length in (3, 24, 130, WINDOW):
        ids = torch.randint(260, 30_000, (1, length))
        ids[0, 0], ids[0, length // 2], ids[0, -1] = 1, 2, 2
        expected = reference(ids).logits.detach().log_softmax(-1)
        found = torch.from_numpy(session.run(None, {"input_ids": ids.numpy()})[0]).log()
        difference = float((expected - found).abs().max())
        print(f"{length} tokens: log-probabilities differ by at most {difference:.1e}")
        if difference > 1e-3:
            raise SystemExit("the graph does not match the reference")


if __name__ == "__main__":
    main()
