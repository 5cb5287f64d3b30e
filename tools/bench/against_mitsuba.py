#!/usr/bin/env python3
"""Draws a Cornell room with farview and with Mitsuba 3, and prints how far they differ. Needs `pip install mitsuba`."""

import argparse
import importlib
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = tuple[float, float, float]
Picture = NDArray[np.float32]

WHITE, RED, GREEN = (0.73, 0.73, 0.73), (0.65, 0.05, 0.05), (0.12, 0.45, 0.15)
# Middle, size, degrees about Y, and albedo. The side behind the camera is open.
BOXES: list[tuple[Vector, Vector, float, Vector]] = [
    ((0, -1.05, 0), (2.2, 0.1, 2), 0, WHITE),
    ((0, 1.05, 0), (2.2, 0.1, 2), 0, WHITE),
    ((0, 0, -1.05), (2.2, 2.2, 0.1), 0, WHITE),
    ((-1.05, 0, 0), (0.1, 2, 2), 0, RED),
    ((1.05, 0, 0), (0.1, 2, 2), 0, GREEN),
    ((-0.35, -0.4, -0.3), (0.6, 1.2, 0.6), 18, WHITE),
    ((0.35, -0.7, 0.35), (0.6, 0.6, 0.6), -17, WHITE),
]
EYE, FOV_DEGREES = (0, 0, 3.6), 40
PANEL, PANEL_SIDE, PANEL_NITS = (0, 0.99, 0), 0.5, 15.0
LAMP, LAMP_CANDELA = (0, 0.6, 0.2), 1.0


def scene_file(light: str) -> str:
    """Surfaces without gloss, so that both programs have the same BRDF."""
    boxes = [
        f"(translation: {middle}, scale: {size}, rotation: Euler(0, {turn}, 0),"
        f" mesh: (material: Inline(albedo: {albedo}, specular: (strength: 0))))"
        for middle, size, turn, albedo in BOXES
    ]
    glow = f"albedo: (0, 0, 0), specular: (strength: 0), emissive: (1, 1, 1), emissive_intensity: {PANEL_NITS}"
    lights = {
        "panel": f"(translation: {PANEL}, scale: {(PANEL_SIDE,) * 3}, rotation: Euler(180, 0, 0),"
        f" mesh: (shape: Plane, material: Inline({glow})))",
        "point": f"(translation: {LAMP}, point_light: (intensity: {LAMP_CANDELA}, radius: 0))",
    }
    camera = f"(translation: {EYE}, camera: Perspective(fov_y_degrees: {FOV_DEGREES}))"
    return f"Scene(version: 1, entities: [{', '.join([*boxes, lights[light], camera])}])"


def with_mitsuba(mitsuba: Any, light: str, size: int, samples: int) -> Picture:
    place = mitsuba.ScalarTransform4f

    def rgb(value: Vector | float) -> dict[str, object]:
        return {"type": "rgb", "value": value}

    scene: dict[str, object] = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": -1},
        "sensor": {
            "type": "perspective",
            "fov": FOV_DEGREES,
            "to_world": place().look_at(origin=EYE, target=(0, 0, 0), up=(0, 1, 0)),
            "film": {"type": "hdrfilm", "width": size, "height": size, "rfilter": {"type": "box"}},
        },
    }
    for index, (middle, extent, turn, albedo) in enumerate(BOXES):
        scene[f"box{index}"] = {
            "type": "cube",
            "to_world": place().translate(middle).rotate((0, 1, 0), turn).scale([side / 2 for side in extent]),
            "bsdf": {"type": "diffuse", "reflectance": rgb(albedo)},
        }
    if light == "panel":
        scene["light"] = {
            "type": "rectangle",
            "to_world": place().translate(PANEL).rotate((1, 0, 0), 90).scale(PANEL_SIDE / 2),
            "bsdf": {"type": "diffuse", "reflectance": rgb(0.0)},
            "emitter": {"type": "area", "radiance": rgb(PANEL_NITS)},
        }
    else:
        scene["light"] = {"type": "point", "position": LAMP, "intensity": rgb(LAMP_CANDELA)}
    return np.array(mitsuba.render(mitsuba.load_dict(scene), spp=samples))


def block_error(actual: Picture, expected: Picture) -> float:
    """The mean relative error over blocks of 8x8 pixels."""
    across = len(expected) // 8
    ours, theirs = (picture.reshape(across, 8, across, 8, 3).mean(axis=(1, 3)) for picture in (actual, expected))
    return float(np.mean(np.abs(ours - theirs).sum(axis=2) / theirs.sum(axis=2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--farview", required=True, help="the farview binary")
    parser.add_argument("--blocks", type=int, default=12, help="of 8x8 pixels, along a side")
    parser.add_argument("--samples", type=int, default=512, help="for both path tracers")
    args = parser.parse_args()
    mitsuba, size = importlib.import_module("mitsuba"), args.blocks * 8
    mitsuba.set_variant("scalar_rgb")

    print("| light | farview with | block error | mean over Mitsuba's |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scene, output = Path(folder, "room.ron"), Path(folder, "room.exr")
        for light in ["panel", "point"]:
            scene.write_text(scene_file(light))
            expected = with_mitsuba(mitsuba, light, size, args.samples)
            for options in [f"--reference --samples {args.samples}", "--gi raytraced --samples 64"]:
                command = [args.farview, "render", scene, "-o", output, "--size", f"{size}x{size}", "--env", "none"]
                subprocess.run([*command, "--ev100", "0", *options.split()], check=True)
                actual = np.array(mitsuba.Bitmap(str(output)))[..., :3]
                ratio = actual.mean() / expected.mean()
                print(f"| {light} | `{options}` | {block_error(actual, expected):.2%} | {ratio:.4f} |", flush=True)


if __name__ == "__main__":
    main()
