#!/usr/bin/env python3
"""Measures what a deep hierarchy costs: the same lights and cameras as one chain of nodes, and without parents.

The exit status is 1 if drawing the chain takes more than twice as long.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_SLOWDOWN = 2.0


def write_gltf(path: Path, count: int, is_chain: bool) -> None:
    nodes = [
        {
            "translation": [0.001, 0, 0],
            "camera": 0,
            "extensions": {"KHR_lights_punctual": {"light": 0}},
            **({"children": [index + 1]} if is_chain and index + 1 < count else {}),
        }
        for index in range(count)
    ]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0] if is_chain else list(range(count))}],
        "nodes": nodes,
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "range": 1}]}},
    }
    path.write_text(json.dumps(document))


def seconds_to_draw(program: Path, model: Path) -> float:
    options = ["--size", "8x8", "--camera", "0", "--gi", "raster", "--local-shadows", "0", "--samples", "1"]
    start = time.perf_counter()
    subprocess.run([program, "render", model, "-o", model.with_suffix(".png"), *options], check=True)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[2] / "target/release/farview")
    parser.add_argument("--nodes", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} does not exist; run `cargo build --release`")

    seconds: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.gltf"
        for shape in ("flat", "chain"):
            write_gltf(model, arguments.nodes, shape == "chain")
            seconds[shape] = min(seconds_to_draw(arguments.program, model) for _ in range(arguments.runs))
            print(f"{shape}: {seconds[shape]:.2f} s")
    return 0 if seconds["chain"] <= seconds["flat"] * MOST_SLOWDOWN else 1


if __name__ == "__main__":
    sys.exit(main())
