"""The peer: fastembed with MiniLM, then NumPy for the similarity of every pair.

    peer.py fetch MODEL_FOLDER
    peer.py defaults|tuned MODEL_FOLDER PASSAGES.jsonl

It reads the full-precision weights from the revision that helix-bg pins, with helix-bg's window of 256
tokens, so both do the same sums. `tuned` runs it as helix-bg runs: on one thread, one text at a time.
"""

import json
import os
import resource
import shutil
import sys
import time
from pathlib import Path

from measure import Cost

STARTED = time.monotonic()
MANIFEST = Path(__file__).parents[2] / "models/manifest.toml"
# Recent builds of ONNX Runtime report home unless told not to.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def main() -> None:
    mode, folder = sys.argv[1], Path(sys.argv[2])
    if mode == "fetch":
        fetch(folder)
    else:
        print(json.dumps(run(folder, Path(sys.argv[3]), tuned=mode == "tuned")))


def fetch(folder: Path) -> None:
    import tomllib

    from huggingface_hub import hf_hub_download

    settings = folder / "tokenizer_config.json"
    if settings.exists():
        return
    model = tomllib.loads(MANIFEST.read_text())["embedding"]
    for name in ("onnx/model.onnx", "tokenizer.json"):
        hf_hub_download(model["repository"], name, revision=model["revision"], local_dir=folder)
    shutil.move(folder / "onnx/model.onnx", folder / "model.onnx")
    settings.write_text(json.dumps({"model_max_length": 256, "pad_token": "[PAD]"}))


def run(folder: Path, passages: Path, tuned: bool) -> dict[str, object]:
    import numpy as np
    from fastembed import TextEmbedding

    with passages.open() as lines:
        texts = [json.loads(line)["passage"] for line in lines]
    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = TextEmbedding(name, specific_model_path=str(folder), threads=1 if tuned else None)
    vectors = np.array(list(model.embed(texts, batch_size=1) if tuned else model.embed(texts)), np.float32)
    embedding = cost_so_far()
    np.argpartition(-(vectors @ vectors.T), min(10, len(texts) - 1), axis=1)
    whole = cost_so_far()

    with passages.open() as lines:
        ours = np.array([json.loads(line)["vector"] for line in lines])
    tokens = [model.token_count(text) for text in texts]
    return {
        "embedding": embedding,
        "whole": whole,
        "cosine": (ours * vectors).sum(1).mean(),
        "tokens": tokens,
    }


def cost_so_far() -> Cost:
    return Cost.of(resource.getrusage(resource.RUSAGE_SELF), time.monotonic() - STARTED)


if __name__ == "__main__":
    main()
