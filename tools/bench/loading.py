#!/usr/bin/env python3
"""Measures how the time and peak memory of loading grow with a file's size.

Writes GLB files of 1 MB meshes, and runs `farview info` on each, from the page cache. The figures are those of the whole
process. The exit status is 1 if memory passes 3 times the decoded data, or if either figure per megabyte is more than
1.5 times what it is for the smallest file. Unix only.
"""

import argparse
import json
import os
import struct
import subprocess
import sys
import tempfile
import time
from array import array
from dataclasses import dataclass
from pathlib import Path

MB = 1_000_000
# Vertices along each side of a mesh of about 1 MB.
SIDE = 134
MOST_MEMORY = 3.0
MOST_GROWTH = 1.5


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def grid(side: int) -> list[tuple[str, int, int, bytes]]:
    """The type, component type, count and data of a square's positions, normals, UVs and indices."""
    points = [(x / (side - 1), y / (side - 1)) for y in range(side) for x in range(side)]
    cells = (y * side + x for y in range(side - 1) for x in range(side - 1))
    indices = array("I", (cell + step for cell in cells for step in (0, 1, side, side, 1, side + 1)))
    return [
        ("VEC3", 5126, len(points), array("f", (c for x, y in points for c in (x, y, 0))).tobytes()),
        ("VEC3", 5126, len(points), array("f", (0, 0, 1) * len(points)).tobytes()),
        ("VEC2", 5126, len(points), array("f", (c for point in points for c in point)).tobytes()),
        ("SCALAR", 5125, len(indices), indices.tobytes()),
    ]


def write_glb(path: Path, meshes: int) -> int:
    """Returns the decoded size: each mesh has its own data, in the types that farview keeps."""
    parts = grid(SIDE) * meshes
    accessors: list[dict[str, object]] = []
    views: list[dict[str, int]] = []
    length = 0
    for shape, component, count, data in parts:
        accessors.append({"bufferView": len(views), "type": shape, "componentType": component, "count": count})
        views.append({"buffer": 0, "byteOffset": length, "byteLength": len(data)})
        length += len(data)
    for positions in accessors[::4]:
        positions.update(min=[0, 0, 0], max=[1, 1, 0])
    primitives = (
        {"attributes": {"POSITION": first, "NORMAL": first + 1, "TEXCOORD_0": first + 2}, "indices": first + 3}
        for first in range(0, len(parts), 4)
    )
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(meshes))}],
        "nodes": [{"mesh": mesh, "translation": [mesh % 32, mesh // 32, 0]} for mesh in range(meshes)],
        "meshes": [{"primitives": [primitive]} for primitive in primitives],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": length}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    with path.open("wb") as file:
        file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + length, len(text), b"JSON") + text)
        file.write(struct.pack("<I4s", length, b"BIN\0"))
        file.writelines(data for *_, data in parts)
    return length


def run_once(program: Path, model: Path) -> Cost:
    # Listing devices would load their drivers, which take more memory than a small file does. Without any, `info`
    # still describes the file, and then fails.
    environment = os.environ | {"VK_DRIVER_FILES": os.devnull, "VK_ICD_FILENAMES": os.devnull}
    start = time.perf_counter()
    with subprocess.Popen(
        [program, "info", model], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if "triangles:" not in output:
        sys.exit(f"{program} did not load {model}: {output}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def measure(program: Path, model: Path, runs: int) -> Cost:
    """The least time, since other programs only add to it, and the most memory."""
    costs = [run_once(program, model) for _ in range(runs)]
    return Cost(min(cost.seconds for cost in costs), max(cost.peak_bytes for cost in costs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[2] / "target/release/farview")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 200], metavar="MB")
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} does not exist; run `cargo build --release`")

    rates: list[tuple[float, float]] = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.glb"
        print("| decoded MB | seconds | ms per MB | peak MB | peak over decoded |")
        print("|---|---|---|---|---|")
        for size in sorted(arguments.sizes):
            decoded = write_glb(model, size) / MB
            cost = measure(arguments.program, model, arguments.runs)
            pace = cost.seconds * 1000 / decoded
            memory = cost.peak_bytes / MB / decoded
            print(f"| {decoded:.0f} | {cost.seconds:.3f} | {pace:.2f} | {cost.peak_bytes / MB:.0f} | {memory:.2f} |")
            rates.append((pace, memory))

    is_proportional = all(own <= first * MOST_GROWTH for rate in rates for own, first in zip(rate, rates[0]))
    return 0 if is_proportional and all(memory < MOST_MEMORY for _, memory in rates) else 1


if __name__ == "__main__":
    sys.exit(main())
