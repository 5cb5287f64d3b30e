#!/usr/bin/env python3
"""Writes the benchmark scenes as ordinary glTF files. Needs numpy."""

import argparse
from pathlib import Path

import numpy as np
from characters import add_characters
from glb import Glb, Shape, cube, facing, floor, joined, quad, quad_uvs, rock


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


def forest(rng: np.random.Generator, scale: float) -> Glb:
    """Trees whose crowns are 300 two-sided cards, each with leaves cut out by a texture."""
    scene, count = Glb(), int(20_000 * scale)
    half = count**0.5 * 3.0
    scene.object(scene.geometry(floor(half + 6)), scene.material((0.25, 0.2, 0.12), 0.9))
    y, x = np.mgrid[:128, :128] / 128
    leaves = np.any([np.hypot(x - a, (y - b) * 1.6) < 0.11 for a, b in rng.uniform(0.12, 0.88, (24, 2))], 0)
    texture = scene.texture(np.dstack([70 + 60 * x, 140 + 60 * y, 50 + 0 * x, 255 * leaves]))
    turns = [np.linalg.qr(rng.normal(size=(3, 3)))[0] * 0.55 for _ in range(300)]
    crown = joined([quad(rng.normal(size=3) * 1.1 + (0, 6, 0), u, v) for u, v, _ in turns])
    corners, normals, triangles = cube()
    trunk = (corners * (0.4, 6, 0.4) + (0, 3, 0), normals, triangles)
    yaw = rng.uniform(0, np.pi, count)
    poses = (
        rng.uniform((-half, 0, -half), (half, 0, half), (count, 3)),
        np.c_[0 * yaw, np.sin(yaw), 0 * yaw, np.cos(yaw)],
        rng.uniform(0.7, 1.2, (count, 1)) * np.ones(3),
    )
    scene.instances(scene.geometry(trunk), scene.material((0.3, 0.18, 0.1), 0.9), *poses)
    foliage = scene.material((1, 1, 1), 0.8, texture=texture, alphaMode="MASK", doubleSided=True)
    scene.instances(scene.geometry(crown, quad_uvs(crown)), foliage, *poses)
    return sunlit(scene, half)


def glass(rng: np.random.Generator, scale: float) -> Glb:
    """The town with three quarters of its objects blended, seen from low down so that they overlap."""
    scene, half = town(rng, int(10_000 * scale))
    for material in scene.doc["materials"][1:25]:
        material["alphaMode"] = "BLEND"
        material["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.35
    scene.light({"type": "directional", "intensity": 3000.0}, rotation=facing((-0.5, -0.7, -0.3)))
    scene.camera((0, 5, half * 0.8), (0, 0, half * 0.8 - 30))
    return scene


def rooms(rng: np.random.Generator, scale: float) -> Glb:
    """Textured walls and furniture from eye level: large triangles, many layers deep."""
    scene, side = Glb(), max(3, int(60 * scale**0.5))
    half = side * 3.0
    scene.object(scene.geometry(floor(half + 6)), scene.material((0.4, 0.4, 0.38), 0.9))
    box, furniture = scene.geometry(cube(), quad_uvs(cube())), scene.geometry(rock(4, 0.03, rng))
    centres = np.array([(x * 6.0 - half, 0, z * 6.0 - half) for x in range(side) for z in range(side)])
    for part in np.array_split(rng.permutation(centres), 8):
        bricks = rng.integers(150, 255, (16, 16, 1)).repeat(16, 0).repeat(16, 1) * np.ones(4)
        paint = scene.material(rng.uniform(0.4, 0.9, 3), texture=scene.texture(np.maximum(bricks, (0, 0, 0, 255))))
        upright, ones = np.tile((0, 0, 0, 1), (len(part), 1)), np.ones((len(part), 3))
        scene.instances(box, paint, part + (0.6, 1.5, 3), upright, ones * (4.8, 3, 0.2))
        scene.instances(box, paint, part + (3, 1.5, 0.6), upright, ones * (0.2, 3, 4.8))
        for _ in range(4):
            spots = part + rng.uniform((-2, 0.4, -2), (2, 0.4, 2), ones.shape)
            scene.instances(furniture, scene.material(rng.uniform(0.15, 0.9, 3)), spots, upright, ones * 0.9)
    scene.light({"type": "directional", "intensity": 3000.0}, rotation=facing((-0.5, -0.7, -0.3)))
    eye = centres[-1] + (1.5, 1.7, 2)
    scene.camera(eye, eye + (-1, -0.1, -1.2))
    return scene


def lamps(rng: np.random.Generator, scale: float) -> Glb:
    """16 point lights with shadows, all in view."""
    scene, half = town(rng, int(10_000 * scale))
    reach = min(40, half)
    for _ in range(16):
        lamp = {"type": "point", "intensity": 40000.0, "range": 30.0, "color": rng.uniform(0.4, 1, 3).tolist()}
        scene.light(lamp, translation=rng.uniform((-reach, 6, -reach), (reach, 9, reach / 2)))
    scene.camera((0, 25, reach * 1.2), (0, 0, 0))
    return scene


def characters(rng: np.random.Generator, scale: float) -> Glb:
    """Skinned figures that wave their limbs, each with a skeleton of its own."""
    scene, count = Glb(), int(1000 * scale)
    half = count**0.5 * 1.25
    scene.object(scene.geometry(floor(half + 4)), scene.material((0.4, 0.4, 0.38), 0.9))
    add_characters(scene, rng, count, half)
    scene.light({"type": "directional", "intensity": 3000.0}, rotation=facing((-0.5, -0.7, -0.3)))
    scene.camera((0, 6, half + 3), (0, 0, half / 2))
    return scene


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the counts of objects and lights")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for make in (small, city, crowd, dense, lights, views, forest, glass, rooms, lamps, sensors, characters):
        make(np.random.default_rng(args.seed), args.scale).save(args.folder / f"{make.__name__}.glb")
