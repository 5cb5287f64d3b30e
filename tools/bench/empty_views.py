#!/usr/bin/env python3
"""Times one sunlit cube in 1, 2, 10 and 64 views, all but one facing away, and prints a table. Needs numpy."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from glb import Glb, cube, facing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("farview", help="the farview binary")
    parser.add_argument("--frames", default="200")
    args = parser.parse_args()

    print("| views | frame ms | GPU MiB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for count in (1, 2, 10, 64):
            scene, path = Glb(), Path(folder, f"{count}.glb")
            scene.object(scene.geometry(cube()), scene.material((0.8, 0.2, 0.1)))
            scene.light({"type": "directional", "intensity": 3000.0}, rotation=facing((-0.5, -0.7, -0.3)))
            for view in range(count):
                scene.camera((0, 1, 3), (0, 0, 0) if view == 0 else (0, 1, 9))
            scene.save(path)
            command = [args.farview, "bench", str(path), "--size", "256x256", "--frames", args.frames]
            result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            print(f"| {count} | {result['frame_ms']:.3f} | {result['gpu_bytes'] >> 20} |")


if __name__ == "__main__":
    main()
