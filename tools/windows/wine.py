#!/usr/bin/env python3
"""Runs farview.exe under Wine: a picture against Linux's, then the split viewer and the editor through a resize,
minimising and restoring. Needs wine, openbox, Xvfb, xdotool, and Python's numpy and Pillow."""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageGrab

Picture = NDArray[np.int16]
SCENE = Path(__file__).resolve().parents[2] / "hosts/examples/demo.gltf"
QUICK = ["--cascades", "1", "--shadow-size", "256", "--samples", "2"]


@contextmanager
def running(*command: str | Path) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def eventually(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 180
    while not holds():
        if time.monotonic() > deadline:
            raise SystemExit(f"timed out waiting until {what}")
        time.sleep(0.5)


def xdotool(*arguments: str) -> str:
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True, check=False).stdout.strip()


def pixels(image: Image.Image) -> Picture:
    return np.asarray(image.convert("RGB")).astype(np.int16)


def share_differing(a: Picture, b: Picture) -> float:
    """Of the pixels, by more than one 8-bit step."""
    return float((np.abs(a - b).max(axis=2) > 1).mean()) if a.shape == b.shape else 1.0


def screenshot(window: str) -> Image.Image:
    facts = subprocess.run(["xwininfo", "-id", window], capture_output=True, text=True, check=True).stdout
    fields = dict(line.strip().split(": ", 1) for line in facts.splitlines() if ": " in line)
    x, y, width, height = (
        int(fields[name]) for name in ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")
    )
    return ImageGrab.grab((x, y, x + width, y + height), xdisplay=os.environ["DISPLAY"])


def settled(window: str) -> Image.Image:
    """What it shows once that is a picture, and has stopped changing."""
    shots: list[Image.Image] = []

    def has_settled() -> bool:
        shots.append(screenshot(window))
        return shots[-6:] == [shots[-1]] * 6 and shots[-1].getcolors(100) is None

    eventually("the window settles", has_settled)
    return shots[-1]


def exercise(exe: Path, arguments: list[str], size: tuple[int, int], saved: Path) -> None:
    with running("wine", exe, *arguments) as program:
        search = ("search", "--onlyvisible", "--name", ".+farview")
        eventually("the window opens", lambda: program.poll() is not None or xdotool(*search))
        window = xdotool(*search)
        if not window:
            raise SystemExit(f"{arguments[0]} ended with status {program.returncode}")
        settled(window)
        if "khronos_validation" not in Path(f"/proc/{program.pid}/maps").read_text():
            raise SystemExit("the validation layer did not load")
        xdotool("windowmove", window, "10", "30", "windowsize", "--sync", window, *map(str, size))
        resized = settled(window)
        resized.save(saved)
        if resized.size != size:
            raise SystemExit(f"{arguments[0]} has the size {resized.size}")
        xdotool("windowminimize", "--sync", window)
        time.sleep(2)
        xdotool("windowactivate", "--sync", window)
        # The editor's diagnostics may show other times.
        eventually("it is restored", lambda: share_differing(pixels(screenshot(window)), pixels(resized)) < 0.002)
        xdotool("key", "alt+F4")
        findings = program.communicate(timeout=60)[0]
        if program.returncode != 0 or findings:
            raise SystemExit(f"{arguments[0]} ended with status {program.returncode}\n{findings}")
        print(f"{arguments[0]}: resized, minimised, restored and closed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exe", type=Path, help="what tools/windows/build made")
    parser.add_argument("linux", type=Path, help="farview for Linux")
    parser.add_argument("--pictures", type=Path, help="a folder to keep the pictures in")
    args = parser.parse_args()
    if args.pictures:
        args.pictures.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        running("Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1400x900x24") as server,
    ):
        assert server.stdout
        os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", WINEPREFIX=scratch, WINEDEBUG="-all")
        os.environ.update(WINEDLLOVERRIDES="mscoree,mshtml=", LC_ALL="C.UTF-8")
        # Wine hides layers from its programs, so the host's loader adds this one, which writes to standard output.
        os.environ.update(VK_INSTANCE_LAYERS="VK_LAYER_KHRONOS_validation", VK_LAYER_VALIDATE_SYNC="1")
        folder = (args.pictures or Path(scratch)).resolve()
        try:
            pictures = []
            for name, program, root in (("linux", [args.linux], ""), ("windows", ["wine", args.exe], "Z:")):
                output = folder / f"{name} é.png"
                render = ["render", f"{root}{SCENE}", "-o", f"{root}{output}", "--size", "320x240", *QUICK]
                subprocess.run([*program, *render], check=True)
                pictures.append(pixels(Image.open(output)))
            share = share_differing(*pictures)
            print(f"render: {share:.3%} of the pixels differ from Linux's by more than one step")
            if share > 0.001:
                raise SystemExit("the pictures differ")
            with running("openbox"):
                view = ["view", f"Z:{SCENE}", "--split", "--size", "200x150", *QUICK]
                exercise(args.exe, view, (501, 233), folder / "view.png")
                exercise(args.exe, ["edit", f"Z:{SCENE}"], (901, 603), folder / "edit.png")
        finally:
            subprocess.run(["wineserver", "-k"], check=False)


if __name__ == "__main__":
    main()
