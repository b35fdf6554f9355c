"""Writes nli-deberta-v3-xsmall.onnx: DeBERTa's arithmetic as an ONNX graph that holds no weights.

Each weight is external data at its offset in the official model.safetensors, so users run the file that the
model's authors published. The graph takes one unpadded sequence, which spares it every mask.

    pip install onnx
    python models/export_inference.py MODELS/nli-deberta-v3-xsmall/model.safetensors

With torch, transformers and onnxruntime installed, and the model's config.json beside the weights, --check
compares the graph's logits with those of the reference implementation.
"""

import argparse
import json
import math
import struct
from pathlib import Path

from graph import FUSED, WINDOW, Graph, session
from onnx import TensorProto

GRAPH = Path(__file__).with_name("nli-deberta-v3-xsmall.onnx")

# From the model's config.json.
LAYERS, HEADS, HEAD_WIDTH, EPSILON = 12, 6, 64, 1e-7
BUCKETS, LONGEST_DISTANCE = 256, 512


def main() -> None:
    parser = argparse.ArgumentParser(description="Export the inference model's graph.")
    parser.add_argument("weights", type=Path, help="the official model.safetensors")
    parser.add_argument("--check", action="store_true", help="compare with transformers")
    args = parser.parse_args()
    graph = Deberta(args.weights)
    graph.save(probabilities(graph), 3, GRAPH)
    if args.check:
        check(args.weights.parent)


class Deberta(Graph):
    def __init__(self, weights: Path) -> None:
        super().__init__(weights)
        with weights.open("rb") as file:
            (length,) = struct.unpack("<Q", file.read(8))
            self.tensors = json.loads(file.read(length))
        self.data_start = 8 + length

    def weight(self, name: str) -> str:
        start, end = self.tensors[name]["data_offsets"]
        shape = self.tensors[name]["shape"]
        return self.external(name, TensorProto.FLOAT, shape, self.data_start + start, end - start)

    def dense(self, rows: str, name: str) -> str:
        return self.op("Gemm", rows, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), transB=1)

    def norm(self, rows: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", rows, scale, bias, epsilon=EPSILON)

    def gelu(self, rows: str) -> str:
        return self.op("Gelu", rows, domain=FUSED)

    def heads(self, rows: str) -> str:
        """[rows, width] to [heads, rows, head width]."""
        split = self.op("Reshape", rows, self.ints(-1, HEADS, HEAD_WIDTH))
        return self.op("Transpose", split, perm=[1, 0, 2])

    def products(self, left: str, right: str) -> str:
        """Each row of left times each row of right, scaled for a sum of three such scores."""
        scale = 1 / math.sqrt(3 * HEAD_WIDTH)
        return self.op("FusedMatMul", left, right, domain=FUSED, transB=1, alpha=scale)


class Distances:
    """The distances i - j that occur in a sequence of n tokens: 1 - n to n - 1."""

    def __init__(self, g: Deberta, tokens: str) -> None:
        rows = [BUCKETS + bucket(distance) for distance in range(1 - WINDOW, WINDOW)]
        table = g.norm(g.weight("deberta.encoder.rel_embeddings.weight"), "deberta.encoder.LayerNorm")
        self.embeddings = g.op("Gather", table, g.ints(*rows, name="buckets"))

        n = g.op("Shape", tokens)
        self.start, self.end = g.op("Sub", g.ints(WINDOW), n), g.op("Add", g.ints(WINDOW - 1), n)
        positions = g.op("Range", g.scalar(0), g.op("Squeeze", n), g.scalar(1))
        distance = g.op("Sub", g.op("Unsqueeze", positions, g.ints(1)), positions)
        column = g.op("Add", distance, g.op("Sub", n, g.ints(1)))
        self.by_query = g.op("Expand", column, g.ints(HEADS, 1, 1))
        self.by_key = g.op("Transpose", self.by_query, perm=[0, 2, 1])

    def project(self, g: Deberta, name: str) -> str:
        # All but the slice is constant, so the runtime computes it once.
        return g.op("Slice", g.heads(g.dense(self.embeddings, name)), self.start, self.end, g.ints(1))


def bucket(distance: int) -> int:
    """Short distances are exact, and longer ones share buckets on a logarithmic scale."""
    exact = BUCKETS // 2
    if abs(distance) <= exact:
        return distance
    share = math.log(abs(distance) / exact) / math.log((LONGEST_DISTANCE - 1) / exact)
    return int(math.copysign(math.ceil(share * (exact - 1)) + exact, distance))


def attend(g: Deberta, states: str, distances: Distances, name: str) -> str:
    """Disentangled attention: content with content, content with position, and position with content."""
    query, key, value = (g.heads(g.dense(states, f"{name}.{p}_proj")) for p in ("query", "key", "value"))
    to_position = g.products(query, distances.project(g, f"{name}.key_proj"))
    to_position = g.op("GatherElements", to_position, distances.by_query, axis=2)
    to_content = g.products(key, distances.project(g, f"{name}.query_proj"))
    to_content = g.op("GatherElements", to_content, distances.by_key, axis=2)
    scores = g.op("Sum", g.products(query, key), to_position, g.op("Transpose", to_content, perm=[0, 2, 1]))
    context = g.op("Transpose", g.op("MatMul", g.op("Softmax", scores), value), perm=[1, 0, 2])
    return g.op("Reshape", context, g.ints(-1, HEADS * HEAD_WIDTH))


def probabilities(g: Deberta) -> str:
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
    return g.op("Softmax", g.dense(g.gelu(g.dense(states, "pooler.dense")), "classifier"))


def check(folder: Path) -> None:
    import torch
    import transformers

    ours = session(GRAPH, folder)
    reference = transformers.AutoModelForSequenceClassification.from_pretrained(folder).eval()
    torch.manual_seed(0)
    for length in (3, 24, 130, WINDOW):
        ids = torch.randint(260, 30_000, (1, length))
        ids[0, 0], ids[0, length // 2], ids[0, -1] = 1, 2, 2
        expected = reference(ids).logits.detach().log_softmax(-1)
        found = torch.from_numpy(ours.run(None, {"input_ids": ids.numpy()})[0]).log()
        difference = float((expected - found).abs().max())
        print(f"{length} tokens: log-probabilities differ by at most {difference:.1e}")
        if difference > 1e-3:
            raise SystemExit("the graph does not match the reference")


if __name__ == "__main__":
    main()
