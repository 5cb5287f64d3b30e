#!/usr/bin/env python3
"""Times the loading of a large STL, OBJ and PLY file beside assimp, or writes a cloud of points for `farview bench`.

Each program reads the same torus from the page cache, and the figures are those of its whole process. assimp runs as
`assimp info --raw`, which neither joins vertices nor makes normals; farview does both. The exit status is 1 if farview is
slower, or if its memory passes 3 times the decoded data. It needs NumPy, and Unix.
"""

import argparse
import math
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MB = 1_000_000
MOST_MEMORY = 3.0
XYZ = "property float x\nproperty float y\nproperty float z\n"


def torus(side: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """It has `side` squared vertices, and twice as many triangles."""
    around, across = np.divmod(np.arange(side * side), side)
    long, short = around * math.tau / side, across * math.tau / side
    radius = 2 + np.cos(short)
    positions = np.stack([radius * np.cos(long), np.sin(short), radius * np.sin(long)], -1)
    steps = [(0, 0), (0, 1), (1, 0), (1, 0), (0, 1), (1, 1)]
    corners = np.stack([(around + a) % side * side + (across + b) % side for a, b in steps], -1)
    return positions.astype(np.float32), corners.reshape(-1, 3).astype(np.int32)


def write_mesh(path: Path, side: int) -> None:
    positions, triangles = torus(side)
    with path.open("wb") as file:
        if path.suffix == ".stl":
            facets = np.zeros(len(triangles), [("normal", "3f4"), ("corners", "(3,3)f4"), ("spare", "u2")])
            facets["corners"] = positions[triangles]
            file.write(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())
        elif path.suffix == ".ply":
            faces = np.zeros(len(triangles), [("count", "u1"), ("corners", "3i4")])
            faces["count"], faces["corners"] = 3, triangles
            header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(positions)}\n{XYZ}"
            header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
            file.write(header.encode() + positions.tobytes() + faces.tobytes())
        else:
            for pattern, rows in (("v %.6f %.6f %.6f\n", positions), ("f %d %d %d\n", triangles + 1)):
                for part in np.array_split(rows, 100):
                    file.write((pattern * len(part) % tuple(part.ravel().tolist())).encode())


def write_cloud(path: Path, count: int, is_shuffled: bool) -> None:
    """Coloured hills of 100 m by 100 m, in rows as a scanner writes them, or in no order."""
    side = math.ceil(math.sqrt(count))
    random = np.random.default_rng(0)
    row, column = np.divmod(random.permutation(count) if is_shuffled else np.arange(count), side)
    x, z = (((index + random.random(count)) / side - 0.5) * 100 for index in (column, row))
    y = 4 * np.sin(x / 9) * np.cos(z / 7) + np.sin(x + z / 2) / 3
    points = np.zeros(count, [("position", "3f4"), ("color", "3u1")])
    points["position"] = np.stack([x, y, z], -1)
    points["color"] = np.stack([128 + y * 25, 150 + y * 10, 90 - y * 15], -1)
    colors = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{XYZ}{colors}end_header\n"
    path.write_bytes(header.encode() + points.tobytes())


def measure(command: list[str], triangles: int, runs: int) -> tuple[float, float]:
    """The least time in seconds, and the most memory in MB."""
    # Without a driver, `farview info` describes the file and loads nothing else.
    environment = os.environ | {"VK_DRIVER_FILES": os.devnull, "VK_ICD_FILENAMES": os.devnull}
    times, peaks = [], []
    for _ in range(runs):
        start = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            output = child.stdout.read().decode() if child.stdout else ""
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        if str(triangles) not in output:
            sys.exit(f"{command} did not find {triangles} triangles: {output}")
        times.append(time.perf_counter() - start)
        peaks.append(usage.ru_maxrss * 1024 / MB)
    return min(times), max(peaks)


def compare(program: Path, triangles: int, runs: int) -> int:
    side = math.ceil(math.sqrt(triangles / 2))
    # A position, a normal and six indices for each vertex.
    decoded = side * side * 48 / MB
    passes = True
    print("| format | file MB | farview s | assimp s | farview peak MB | assimp peak MB | peak over decoded |")
    print("|---|---|---|---|---|---|---|")
    for extension in ("stl", "obj", "ply"):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"torus.{extension}"
            # A child's peak memory starts at its parent's, so this process has to stay small.
            writer = multiprocessing.Process(target=write_mesh, args=(path, side))
            writer.start()
            writer.join()
            ours, our_peak = measure([str(program), "info", str(path)], 2 * side * side, runs)
            theirs, their_peak = measure(["assimp", "info", str(path), "--raw"], 2 * side * side, runs)
            cells = f"{ours:.2f} | {theirs:.2f} | {our_peak:.0f} | {their_peak:.0f} | {our_peak / decoded:.2f}"
            print(f"| {extension} | {path.stat().st_size / MB:.0f} | {cells} |", flush=True)
            passes &= ours <= theirs and our_peak <= MOST_MEMORY * decoded
    return 0 if passes else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[2] / "target/release/farview")
    parser.add_argument("--triangles", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cloud", type=Path, help="write a cloud to this PLY file, and do nothing else")
    parser.add_argument("--points", type=int, default=50_000_000)
    parser.add_argument("--shuffled", action="store_true", help="put the cloud's points in a random order")
    arguments = parser.parse_args()
    if arguments.cloud:
        write_cloud(arguments.cloud, arguments.points, arguments.shuffled)
        return 0
    return compare(arguments.program, arguments.triangles, arguments.runs)


if __name__ == "__main__":
    sys.exit(main())
