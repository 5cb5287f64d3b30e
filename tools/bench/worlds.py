#!/usr/bin/env python3
"""Times a batch of worlds from Python, from poses to finished pictures, and prints one JSON line.

FOLDER holds world.glb, whose bodies are named body0, body1 and so on, and poses.npy, which is [steps, worlds, bodies, 7].
"""

import argparse
import json
import os
import time
from pathlib import Path
from typing import Any

import farview
import numpy as np
from PIL import Image


def process_age() -> float:
    """Seconds since this process started, on Linux."""
    ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
    return time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")


def save_sheet(path: Path, colors: Any) -> None:
    """Writes the first 16 pictures as a 4x4 PNG."""
    tiles = np.resize(colors[:16, 0], (4, 4, *colors.shape[2:]))
    Image.fromarray(np.concatenate(np.concatenate(tiles, 1), 1)).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--shadows", action="store_true")
    parser.add_argument("--host", action="store_true", help="use NumPy's arrays, and not CuPy's")
    parser.add_argument("--wait", choices=("stream", "host"), default="stream", help="what waits for the pictures")
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--warmup", type=int, default=20)
    parser.add_argument("--picture", type=Path, help="saves the first 16 worlds, outside the timing")
    args = parser.parse_args()

    motion = np.load(args.folder / "poses.npy")
    _, worlds, bodies, _ = motion.shape
    scene = farview.load(args.folder / "world.glb")
    options: dict[str, Any] = {
        "size": (args.size, args.size),
        "outputs": ("color", "depth"),
        "cascades": int(args.shadows),
    }
    batch = farview.Batch(scene, worlds, [f"body{index}" for index in range(bodies)], **options)
    first = batch.render(motion[0]).color
    first_picture = process_age()
    if args.picture:
        save_sheet(args.picture, first)
    if not args.host:
        import cupy

        motion = cupy.asarray(motion)
    steps = list(motion)

    def finish(picture: Any) -> None:
        if args.host:
            return
        if args.wait == "host":
            picture.wait()
        cupy.from_dlpack(picture)
        cupy.cuda.get_current_stream().synchronize()

    def run(count: int) -> float:
        start = time.perf_counter()
        for step in range(count):
            finish(batch.render(steps[step % len(steps)]).color)
        return time.perf_counter() - start

    run(args.warmup)
    before = batch.statistics
    seconds = run(args.steps) / args.steps
    after = batch.statistics
    passes = {
        name: total - before["gpu_pass_seconds"].get(name, 0) for name, total in after["gpu_pass_seconds"].items()
    }
    result = {
        "device": batch.device["name"],
        "worlds": worlds,
        "size": args.size,
        "shadows": args.shadows,
        "pictures_a_second": round(worlds / seconds, 1),
        "step_ms": round(seconds * 1000, 4),
        "first_picture_s": round(first_picture, 2),
        "gpu_bytes": after["gpu_bytes"],
        "dispatches": (after["dispatches"] - before["dispatches"]) / args.steps,
        "pass_ms": {name: round(total / args.steps * 1000, 3) for name, total in passes.items() if total > 0},
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
