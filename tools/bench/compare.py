#!/usr/bin/env python3
"""Times farview and Bevy on the same scenes in one run and prints a table."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

# Scene: flags for both programs, then the sets of Bevy speed-ups to try, the fastest on an H100 first.
WORKLOADS = {
    "small": ([], ["", "prepass", "deferred", "gpu-culling"]),
    "city": ([], ["", "occlusion", "deferred", "gpu-culling"]),
    "crowd": (["--moving"], ["", "occlusion", "deferred", "gpu-culling"]),
    "dense": ([], ["meshlets"]),
    "lights": ([], ["deferred", "prepass", ""]),
    "views": (
        ["--size", "256x256", "--cascades", "2", "--shadow-size", "512", "--shadow-distance", "60"],
        ["gpu-culling", "", "deferred"],
    ),
    "forest": ([], ["deferred", "prepass", "occlusion", ""]),
    "glass": ([], ["", "prepass"]),
    "rooms": ([], ["occlusion", "deferred", "prepass", ""]),
    "lamps": (["--moving", "--local-shadows", "16"], ["", "deferred", "prepass", "gpu-culling"]),
    # The Bevy program does not play animations.
    "characters": (["--animated"], []),
    # Colour and depth of 1,024 views are read back in every frame, which the Bevy program does not do.
    "sensors": (["--size", "128x128", "--read", "--cascades", "0"], []),
}


def measure(command: list[str], picture: Path, timeout: float) -> float:
    """Milliseconds per frame; infinite where the run failed or left no picture to show that it drew."""
    picture.unlink(missing_ok=True)
    try:
        done = subprocess.run(
            [*map(str, command), "-o", picture], capture_output=True, text=True, timeout=timeout, check=True
        )
        result = json.loads(done.stdout) if picture.exists() else {"error": f"no picture: {done.stderr[-300:]}"}
    except (subprocess.SubprocessError, ValueError) as error:
        result = {"error": str(getattr(error, "stderr", None) or error)[-300:]}
    print(picture.stem, result, file=sys.stderr, flush=True)
    return float(result.get("frame_ms", "inf"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--farview", help="the farview binary")
    parser.add_argument("--peer", help="the program that tools/bench/bevy builds")
    parser.add_argument("--sweep", action="store_true", help="try every set of Bevy speed-ups and keep the fastest")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--scale", default="1")
    parser.add_argument("--frames", default="200")
    parser.add_argument("--warmup", default="20")
    parser.add_argument("--timeout", type=float, default=90, help="seconds for one run")
    parser.add_argument("--pictures", type=Path, help="a folder for each program's last frame")
    args = parser.parse_args()
    if args.pictures:
        args.pictures.mkdir(parents=True, exist_ok=True)

    rows = ["| scene | farview ms | Bevy ms | Bevy with | ratio |", "|---|---|---|---|---|"]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, Path(__file__).with_name("make.py"), folder, "--seed", args.seed, "--scale", args.scale],
            check=True,
        )

        def frame_ms(scene: str, program: list[str], label: str, *extra: str) -> float:
            command = [*program, f"{folder}/{scene}.glb", "--frames", args.frames, "--warmup", args.warmup]
            picture = Path(args.pictures or folder, f"{scene}-{label}.png")
            return measure([*command, *WORKLOADS[scene][0], *extra], picture, args.timeout)

        for scene in args.scenes:
            speedups = WORKLOADS[scene][1]
            ours = frame_ms(scene, [args.farview, "bench"], "farview") if args.farview else float("nan")
            tried = [
                (frame_ms(scene, [args.peer], f"bevy-{s or 'defaults'}", *(["--with", s] if s else [])), s)
                for s in speedups[: None if args.sweep else 1]
                if args.peer
            ]
            theirs, best = min(tried, default=(float("nan"), ""))
            rows.append(f"| {scene} | {ours:.3f} | {theirs:.3f} | {best or 'defaults'} | {theirs / ours:.1f}x |")
    print("\n".join(rows))


if __name__ == "__main__":
    main()
