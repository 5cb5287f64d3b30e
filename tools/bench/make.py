#!/usr/bin/env python3
"""Writes the benchmark scenes as ordinary glTF files. Needs numpy."""

import argparse
from pathlib import Path

import numpy as np
from glb import Glb, Shape, cube, facing, floor, rock


def field(rng: np.random.Generator, shapes: list[Shape], count: int, spacing: float, size: float) -> tuple[Glb, float]:
    """`count` objects in 32 materials on a jittered grid over a floor; also returns the grid's half-width."""
    scene, side = Glb(), int(np.ceil(count**0.5))
    half = side * spacing / 2
    scene.object(scene.geometry(floor(half + spacing)), scene.material((0.4, 0.4, 0.38), 0.9))
    cells = np.stack(np.divmod(np.arange(count), side), 1)
    ground = (cells + rng.uniform(0.3, 0.7, (count, 2))) * spacing - half
    scale = size * rng.uniform(0.6, 1.0, (count, 3)) * np.c_[np.ones(count), rng.uniform(1, 2, count), np.ones(count)]
    yaw = rng.uniform(0, np.pi, count)
    translation = np.c_[ground[:, 0], scale[:, 1] * 0.45, ground[:, 1]]
    rotation = np.c_[0 * yaw, np.sin(yaw), 0 * yaw, np.cos(yaw)]
    geometries, group = [scene.geometry(shape) for shape in shapes], rng.permutation(count) % 32
    for g in range(min(32, count)):
        material = scene.material(rng.uniform(0.15, 0.9, 3), rng.uniform(0.3, 0.9))
        pick = group == g
        scene.instances(geometries[g % len(geometries)], material, translation[pick], rotation[pick], scale[pick])
    return scene, half


def town(rng: np.random.Generator, count: int) -> tuple[Glb, float]:
    return field(rng, [cube(), cube(), rock(1, 0.02, rng), rock(2, 0.02, rng)], count, 4.0, 2.0)


def sunlit(scene: Glb, half: float) -> Glb:
    scene.light({"type": "directional", "intensity": 3000.0}, rotation=facing((-0.5, -0.7, -0.3)))
    scene.camera((0, min(25, half / 2), half * 0.8), (0, 0, half * 0.8 - min(70, half)))
    return scene


def small(rng: np.random.Generator, scale: float) -> Glb:
    return sunlit(*town(rng, 100))


def city(rng: np.random.Generator, scale: float) -> Glb:
    return sunlit(*town(rng, int(1_000_000 * scale)))


def crowd(rng: np.random.Generator, scale: float) -> Glb:
    return sunlit(*town(rng, int(100_000 * scale)))


def dense(rng: np.random.Generator, scale: float) -> Glb:
    return sunlit(*field(rng, [rock(7, 0.03, rng) for _ in range(4)], int(10_000 * scale), 7.0, 5.0))


def lights(rng: np.random.Generator, scale: float) -> Glb:
    scene, half = town(rng, int(10_000 * scale))
    for _ in range(int(4096 * scale)):
        lamp = {"type": "point", "intensity": 8000.0, "range": 12.0, "color": rng.uniform(0.2, 1, 3).tolist()}
        scene.light(lamp, translation=rng.uniform((-half, 3, -half), (half, 6, half)))
    scene.camera((0, 25, half * 0.8), (0, 0, half * 0.8 - min(70, half)))
    return scene


def views(rng: np.random.Generator, scale: float, cameras: int = 64) -> Glb:
    scene, half = town(rng, int(10_000 * scale))
    scene.light({"type": "directional", "intensity": 3000.0}, rotation=facing((-0.5, -0.7, -0.3)))
    for _ in range(cameras):
        eye, turn = rng.uniform((-half * 0.8, 6, -half * 0.8), (half * 0.8, 12, half * 0.8)), rng.uniform(0, 7)
        scene.camera(eye, eye + (np.cos(turn), -0.5, np.sin(turn)))
    return scene


def sensors(rng: np.random.Generator, scale: float) -> Glb:
    return views(rng, scale, 1024)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the counts of objects and lights")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for make in (small, city, crowd, dense, lights, views, sensors):
        make(np.random.default_rng(args.seed), args.scale).save(args.folder / f"{make.__name__}.glb")
