"""Writes all-MiniLM-L6-v2.onnx: quantised MiniLM with fused attention, pooling and no weights.

Each weight is external data at its offset in the published model_quantized.onnx. The runtime therefore maps
the table of words instead of copying it, and reads only the rows that are used.

    pip install onnx onnxruntime
    python models/export_embedding.py MODELS/all-MiniLM-L6-v2/model_quantized.onnx

It ends by comparing the graph's vectors with those of the published graph.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from graph import FUSED, WINDOW, Graph, session

GRAPH = Path(__file__).with_name("all-MiniLM-L6-v2.onnx")

# From the model's config.json.
LAYERS, HEADS, WIDTH, EPSILON = 6, 12, 384, 1e-12


def main() -> None:
    parser = argparse.ArgumentParser(description="Export the embedding model's graph.")
    parser.add_argument("weights", type=Path, help="the published model_quantized.onnx")
    weights = parser.parse_args().weights
    graph = MiniLm(weights)
    graph.save(sentence_vector(graph), WIDTH, GRAPH)
    check(weights)


class MiniLm(Graph):
    def __init__(self, weights: Path) -> None:
        super().__init__(weights)
        self.content = weights.read_bytes()
        published = onnx.load_from_string(self.content).graph
        self.tensors = {tensor.name: tensor for tensor in published.initializer}
        # A matrix has only a number for a name, so it is found through the node that uses it.
        self.matrices = {
            node.name.removesuffix("/MatMul_quant").strip("/").replace("/", "."): node.input[1]
            for node in published.node
            if node.op_type == "MatMulInteger"
        }

    def weight(self, name: str) -> str:
        tensor = self.tensors[name]
        if not tensor.dims:
            self.initializers[name] = tensor
            return name
        data = onnx.numpy_helper.to_array(tensor).tobytes()
        return self.external(name, tensor.data_type, tensor.dims, self.content.index(data), len(data))

    def joined(self, *names: str) -> str:
        """The runtime does this once. It also aligns floats, which may lie at any offset in the file."""
        return self.op("Concat", *map(self.weight, names), axis=-1)

    def layer(self, *names: str) -> tuple[str, str, str]:
        """The matrix, scales and bias of some dense layers side by side. Their zero points are all 0."""
        matrices = [self.matrices[name] for name in names]
        scales = self.joined(*(matrix.replace("_quantized", "_scale") for matrix in matrices))
        return self.joined(*matrices), scales, self.joined(*(f"{name}.bias" for name in names))

    def dense(self, rows: str, name: str) -> str:
        matrix, scales, bias = self.layer(name)
        return self.op("DynamicQuantizeMatMul", rows, matrix, scales, "", bias, domain=FUSED)

    def attention(self, rows: str, name: str) -> str:
        matrix, scales, bias = self.layer(f"{name}.query", f"{name}.key", f"{name}.value")
        quantised, scale, zero = self.op_with_results(3, "DynamicQuantizeLinear", rows)
        inputs = quantised, matrix, bias, scale, scales, "", zero
        return self.op("QAttention", *inputs, domain=FUSED, num_heads=HEADS)

    def norm(self, left: str, right: str, name: str) -> str:
        scale, bias = self.joined(f"{name}.LayerNorm.weight"), self.joined(f"{name}.LayerNorm.bias")
        return self.op("LayerNormalization", self.op("Add", left, right), scale, bias, epsilon=EPSILON)

    def look_up(self, table: str, rows: str) -> str:
        name = f"embeddings.{table}_embeddings.weight"
        found = self.op("Gather", self.weight(f"{name}_quantized"), rows)
        return self.op(
            "DequantizeLinear", found, self.weight(f"{name}_scale"), self.weight(f"{name}_zero_point")
        )


def sentence_vector(g: MiniLm) -> str:
    count = g.op("Squeeze", g.op("Shape", "input_ids", start=1))
    positions = g.op("Range", g.scalar(0), count, g.scalar(1))
    words = g.op("Add", g.look_up("word", "input_ids"), g.look_up("token_type", g.ints(0)))
    states = g.norm(words, g.look_up("position", positions), "embeddings")
    for layer in range(LAYERS):
        name = f"encoder.layer.{layer}"
        attended = g.dense(g.attention(states, f"{name}.attention.self"), f"{name}.attention.output.dense")
        states = g.norm(attended, states, f"{name}.attention.output")
        inner = g.op("Gelu", g.dense(states, f"{name}.intermediate.dense"), domain=FUSED)
        states = g.norm(g.dense(inner, f"{name}.output.dense"), states, f"{name}.output")
    return g.op("LpNormalization", g.op("ReduceMean", states, axes=[1], keepdims=0))


def check(weights: Path) -> None:
    ours, published = session(GRAPH, weights.parent), onnxruntime.InferenceSession(weights)
    random = np.random.default_rng(0)
    for length in (3, 24, 130, WINDOW):
        ids = random.integers(1000, 20_000, (1, length))
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        expected = published.run(None, inputs)[0][0].mean(0)
        cosine = ours.run(None, {"input_ids": ids})[0][0] @ expected / np.linalg.norm(expected)
        print(f"{length} tokens: cosine {cosine:.5f}")
        # A last bit can tip an activation into the next of its 256 steps.
        if cosine < 0.99:
            raise SystemExit("the graph does not match the published one")


if __name__ == "__main__":
    main()
