#!/usr/bin/env python3
"""Writes the demo scenes' furniture and spacecraft to hosts/examples/parts. Each part is a glTF scene of its own."""

import json
import random
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from math import atan2, cos, degrees, dist, hypot, pi, radians, sin, tau
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Vector = Sequence[float]
Json = dict[str, object]

FOLDER = Path(__file__).resolve().parent.parent / "hosts/examples/parts"
ZERO, ONE = (0, 0, 0), (1, 1, 1)


@dataclass(eq=False)
class Shape:
    """Grids of vertices, each a position, a normal and a UV. Rows run up and columns right, seen from outside."""

    patches: list[Array]


def patch(points: Array, normals: Array | None = None, repeats: Vector = (1, 1)) -> Array:
    if normals is None:
        normals = np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0))
    v, u = np.indices(points.shape[:2])
    unit = normals / np.linalg.norm(normals, axis=-1, keepdims=True)
    return np.dstack([points, unit, u / u.max() * repeats[0], v / v.max() * repeats[1]])


def lathe(*bands: Sequence[Vector], sectors: int = 24, repeats: Vector = (1, 1)) -> Shape:
    """Turns (radius, height) outlines, drawn upwards on the outside, about Y. Creases lie between bands."""
    angles = np.arange(sectors + 1) % sectors * tau / sectors

    def turn(outline: Array) -> Array:
        radius, height = outline[:, :1], outline[:, 1:]
        return np.dstack([radius * np.sin(angles), height * np.ones_like(angles), radius * np.cos(angles)])

    outlines = [np.array(band, dtype=float) for band in bands]
    return Shape([patch(turn(it), turn(np.gradient(it, axis=0)[:, ::-1] * (1, -1)), repeats) for it in outlines])


def turned(*outline: Vector, sectors: int = 24) -> Shape:
    """A lathed shape with a crease at every point."""
    return lathe(*pairwise(outline), sectors=sectors)


def curve(*points: Vector) -> list[Vector]:
    """An outline with its corners cut off twice."""
    line = np.array(points, dtype=float)
    for _ in range(2):
        cuts = np.stack([0.75 * line[:-1] + 0.25 * line[1:], 0.25 * line[:-1] + 0.75 * line[1:]], axis=1)
        line = np.vstack([line[:1], cuts.reshape(-1, 2)[1:-1], line[-1:]])
    return list(line.tolist())


def cube_faces(steps: Vector) -> list[Array]:
    v, u = np.meshgrid(steps, steps, indexing="ij")
    sides = product(range(3), (1, -1))
    return [np.roll(np.dstack([u * side, v, np.full_like(u, side)]), axis, axis=-1) for axis, side in sides]


@cache
def padded(size: tuple[float, float, float], radius: float) -> Shape:
    """A box with rounded edges."""
    patches = []
    for face in cube_faces([-1, -0.45, -1e-3, 1e-3, 0.45, 1]):
        normals = face / np.linalg.norm(face, axis=-1, keepdims=True)
        patches.append(patch(np.sign(face) * (np.array(size) / 2 - radius) + normals * radius, normals))
    return Shape(patches)


def pillow() -> Shape:
    steps = np.sin(np.linspace(-pi / 2, pi / 2, 13))
    v, u = np.meshgrid(steps, steps, indexing="ij")
    depth = ((1 - u**2) * (1 - v**2)) ** 0.45
    front = np.dstack([u * (0.46 + 0.04 * v**2), v * (0.46 + 0.04 * u**2), depth * 0.18])
    return Shape([patch(front), patch(front * (-1, 1, -1))])


def leaf() -> Shape:
    """It arches from the origin along -Z."""
    v, u = np.meshgrid(np.linspace(0, 1, 10), np.linspace(-1, 1, 5), indexing="ij")
    x = u * (0.005 + 0.27 * np.sin(pi * v**0.9) ** 2 + 0.1 * np.sin(pi * v)) * 0.75
    return Shape([patch(np.dstack([x, 0.3 * abs(x) - 0.3 * v**2, -v]))])


def drape() -> Shape:
    v, u = np.meshgrid(np.linspace(0, 1, 5), np.linspace(0, 1, 61), indexing="ij")
    folds = np.sin(u * tau * 5 + (1 - v) * np.sin(u * 11)) * (0.05 - 0.02 * v)
    return Shape([patch(np.dstack([(u - 0.5) * (0.6 - 0.08 * v), v * 2.66, folds]))])


CUBE = Shape([patch(face / 2) for face in cube_faces([-1.0, 1.0])])
ROD = turned((0, 0), (1, 0), (1, 1), (0, 1), sectors=12)
DISC = turned((0, 0), (1, 0), (1, 1), (0, 1), sectors=48)
BALL = lathe([(sin(pi * step / 12), -cos(pi * step / 12)) for step in range(13)])
BOLT = turned((1, 0), (1, 0.7), (0.8, 0.9), (0, 0.9), sectors=6)


def quaternion(euler: Vector) -> Vector:
    """Degrees about X, Y and Z, in the order of a scene file's `Euler`."""
    (sx, sy, sz), (cx, cy, cz) = ([f(radians(angle) / 2) for angle in euler] for f in (sin, cos))
    x, y = cy * sx * cz + sy * cx * sz, sy * cx * cz - cy * sx * sz
    return (x, y, cy * cx * sz - sy * sx * cz, cy * cx * cz + sy * sx * sz)


class Kit:
    """A .glb under construction. What is put in goes into the part that was last begun."""

    def __init__(self) -> None:
        self.lists: dict[str, list[Json]] = {}
        self.buffer = bytearray()
        self.geometries: dict[Shape, Json] = {}
        self.parts: dict[str, dict[tuple[Shape, int], list[Vector]]] = {}

    def add(self, kind: str, entry: Json) -> int:
        entries = self.lists.setdefault(kind, [])
        if entry not in entries:
            entries.append(entry)
        return entries.index(entry)

    def texture(self, name: str) -> Json:
        return {"index": self.add("textures", {"source": self.add("images", {"uri": f"{name}.png"})})}

    def material(self, color: Vector, roughness: float, metallic: float = 0, texture: str = "", **more: object) -> int:
        pbr: Json = {"baseColorFactor": [*color, 1], "roughnessFactor": roughness, "metallicFactor": metallic}
        if texture:
            pbr["baseColorTexture"] = self.texture(texture)
        return self.add("materials", {"pbrMetallicRoughness": pbr, "doubleSided": True, **more})

    def cloth(self, color: Vector) -> int:
        sheen = {"sheenColorFactor": [0.5 * channel**0.5 for channel in color], "sheenRoughnessFactor": 0.5}
        return self.material(color, 0.9, extensions={"KHR_materials_sheen": sheen})

    def glowing(self, color: Vector, nits: float, **more: object) -> int:
        strength = {"KHR_materials_emissive_strength": {"emissiveStrength": nits}}
        return self.material((0.2, 0.17, 0.12), 1, 0, "", emissiveFactor=color, extensions=strength, **more)

    def begin(self, name: str) -> None:
        self.part = self.parts.setdefault(name, {})

    def put(self, shape: Shape, material: int, at: Vector = ZERO, scale: Vector = ONE, turn: Vector = ZERO) -> None:
        self.part.setdefault((shape, material), []).append((*at, *scale, *quaternion(turn)))

    def rod(self, material: int, start: Vector, end: Vector, radius: float, shape: Shape = ROD) -> None:
        x, y, z = (b - a for a, b in zip(start, end, strict=True))
        turn = (degrees(atan2(hypot(x, z), y)), degrees(atan2(x, z)), 0)
        self.put(shape, material, start, (radius, dist(start, end), radius), turn)

    def accessor(self, values: Array, is_index: bool = False) -> int:
        data, width = values.astype("<u2" if is_index else "<f4"), values.shape[1]
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": data.nbytes})
        self.buffer += data.tobytes() + bytes(-data.nbytes % 4)
        entry: Json = {"bufferView": view, "componentType": 5123 if is_index else 5126, "count": len(data)}
        return self.add("accessors", entry | {"type": "SCALAR" if width == 1 else f"VEC{width}"})

    def geometry(self, shape: Shape) -> Json:
        if shape not in self.geometries:
            first, quads = 0, []
            for rows, columns, _ in (each.shape for each in shape.patches):
                corners = first + np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
                quads.append(corners + np.array([0, 1, columns + 1, 0, columns + 1, columns]))
                first += rows * columns
            vertices = np.vstack([each.reshape(-1, 8) for each in shape.patches])
            attributes = self.columns(vertices, {"POSITION": 3, "NORMAL": 3, "TEXCOORD_0": 2})
            stored = vertices[:, :3].astype(np.float32)
            bounds = {"min": stored.min(axis=0).tolist(), "max": stored.max(axis=0).tolist()}
            self.lists["accessors"][attributes["POSITION"]] |= bounds
            indices = self.accessor(np.vstack(quads).reshape(-1, 1), is_index=True)
            self.geometries[shape] = {"attributes": attributes, "indices": indices}
        return self.geometries[shape]

    def columns(self, table: Array, widths: dict[str, int]) -> dict[str, int]:
        pieces = np.hsplit(table, np.cumsum(list(widths.values()))[:-1])
        return {name: self.accessor(piece) for name, piece in zip(widths, pieces, strict=True)}

    def node(self, shape: Shape, material: int, places: list[Vector]) -> int:
        node: Json = {"mesh": self.add("meshes", {"primitives": [{**self.geometry(shape), "material": material}]})}
        attributes = self.columns(np.array(places), {"TRANSLATION": 3, "SCALE": 3, "ROTATION": 4})
        return self.add("nodes", node | {"extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}})

    def save(self, name: str) -> None:
        for title, part in self.parts.items():
            self.add("scenes", {"name": title, "nodes": [self.node(*key, places) for key, places in part.items()]})
        document = {
            "asset": {"version": "2.0", "generator": "farview tools/make_parts.py"},
            "extensionsUsed": ["EXT_mesh_gpu_instancing", "KHR_materials_emissive_strength", "KHR_materials_sheen"],
            "buffers": [{"byteLength": len(self.buffer)}],
            **self.lists,
        }
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.buffer), b"BIN")
        size = 12 + len(body) + len(self.buffer)
        (FOLDER / name).write_bytes(struct.pack("<4sII", b"glTF", 2, size) + body + self.buffer)


def around(radius: float, count: int, height: float = 0) -> list[Vector]:
    return [(radius * sin(tau * step / count), height, radius * cos(tau * step / count)) for step in range(count)]


def add_seats(kit: Kit, wood: int) -> None:
    cushion, arm = padded((0.7, 0.17, 0.68), 0.07), padded((0.15, 0.44, 0.86), 0.06)
    leg, soft = turned((0, 0), (0.55, 0), (1, 1), sectors=12), pillow()
    covers = {"sofa": kit.cloth((0.46, 0.21, 0.035)), "armchair": kit.material((0.17, 0.06, 0.025), 0.5)}
    for (name, cover), seats in zip(covers.items(), (3, 1), strict=True):
        kit.begin(name)
        half = seats * 0.35
        for x in np.linspace(0.35 - half, half - 0.35, seats):
            kit.put(cushion, cover, (x, 0.385, 0.1))
            kit.put(cushion, cover, (x, 0.66, -0.23), (1, 1.1, 0.68), (77, 0, 0))
        kit.put(arm, cover, (0, 0.245, 0), (0.9, half * 2 / 0.41, 0.97), (0, 0, 90))
        kit.put(arm, cover, (0, 0.49, -0.38), (0.8, 1.4, (half + 0.08) / 0.43), (0, 90, 0))
        for side in (-1, 1):
            kit.put(arm, cover, (side * (half + 0.07), 0.39, 0))
            for z in (-0.33, 0.33):
                kit.rod(wood, (side * (half + 0.06), 0, z * 1.12), (side * half, 0.19, z), 0.03, leg)
    cream = kit.cloth((0.68, 0.62, 0.5))
    kit.put(soft, cream, (0, 0.63, -0.05), (0.48, 0.36, 0.42), (-24, 0, 3))
    kit.begin("sofa")
    kit.put(soft, kit.cloth((0.02, 0.07, 0.1)), (-0.83, 0.66, -0.02), (0.46,) * 3, (-22, 28, 4))
    kit.put(soft, cream, (-0.53, 0.63, 0), (0.38,) * 3, (-28, 6, -7))
    kit.put(soft, kit.cloth((0.3, 0.045, 0.025)), (0.82, 0.66, -0.02), (0.46,) * 3, (-22, -26, -4))

    kit.begin("table")
    kit.put(lathe([(0, 0.39), (0.47, 0.39)], curve((0.47, 0.39), (0.52, 0.42), (0.49, 0.42)), sectors=64), wood)
    top = lathe([(0.49, 0.42), (0, 0.42)], sectors=64)
    top.patches[0][..., 6:] = top.patches[0][..., [0, 2]]
    kit.put(top, wood)
    for x, _, z in around(0.42, 3):
        kit.rod(wood, (x, 0, z), (x * 0.72, 0.39, z * 0.72), 0.028, leg)


def add_lamps(kit: Kit, brass: int) -> None:
    shade = lathe([(1, 0), (0.74, 1)], sectors=48)
    linen = kit.glowing((1, 0.85, 0.62), 50, emissiveTexture=kit.texture("glow"))
    kit.begin("floor lamp")
    kit.put(shade, linen, (0, 1.36, 0), (0.25, 0.32, 0.25))
    kit.put(DISC, brass, ZERO, (0.15, 0.025, 0.15))
    kit.rod(brass, ZERO, (0, 1.42, 0), 0.011)
    kit.begin("table lamp")
    kit.put(shade, linen, (0, 0.37, 0), (0.2, 0.25, 0.2))
    jar = lathe(curve((0.05, 0), (0.13, 0.1), (0.11, 0.22), (0.025, 0.28), (0.025, 0.33)))
    kit.put(jar, kit.material((0.55, 0.6, 0.55), 0.15))
    kit.rod(brass, (0, 0.3, 0), (0, 0.42, 0), 0.012)
    for name, color in (("white vase", (0.75, 0.72, 0.66)), ("red vase", (0.35, 0.06, 0.025))):
        kit.begin(name)
        kit.put(jar, kit.material(color, 0.25), ZERO, (0.6, 0.7, 0.6))
    kit.begin("bowl")
    kit.put(lathe(curve((0.04, 0), (0.12, 0.015), (0.15, 0.07))), brass)
    for at in [*around(0.052, 3, 0.055), (0, 0.11, 0)]:
        kit.put(BALL, kit.material((0.8, 0.23, 0.015), 0.45), at, (0.04, 0.037, 0.04))


def add_books(kit: Kit, wood: int, chance: random.Random) -> None:
    colours = [(0.25, 0.03, 0.02), (0.02, 0.06, 0.13), (0.55, 0.48, 0.35), (0.04, 0.11, 0.06), (0.42, 0.2, 0.05)]
    covers, paper = [kit.material(colour, 0.6) for colour in colours], kit.material((0.75, 0.68, 0.5), 0.7)
    kit.begin("bookcase")
    for x in (-0.55, 0.55):
        kit.put(CUBE, wood, (x, 1.15, 0), (2.3, 0.03, 0.32), (0, 0, 90))
    kit.put(CUBE, wood, (0, 1.15, -0.15), (2.3, 1.08, 0.01), (0, 0, 90))
    for shelf in range(7):
        kit.put(CUBE, wood, (0, 0.08 + shelf * 0.365, 0), (1.08, 0.03, 0.31))
    for shelf, (x, end) in enumerate(
        [(-0.53, 0.5), (-0.53, 0.4), (-0.15, 0.5), (-0.53, 0.1), (-0.3, 0.5), (-0.5, 0.3)]
    ):
        while x < end:
            width, height, z = chance.uniform(0.02, 0.045), chance.uniform(0.2, 0.29), chance.uniform(0.01, 0.04)
            middle = 0.095 + shelf * 0.365 + height / 2
            kit.put(CUBE, chance.choice(covers), (x + width / 2, middle, z), (width - 0.002, height, 0.2))
            if chance.random() < 0.6:
                kit.put(CUBE, paper, (x + width / 2, middle + height / 4, z + 0.1), (width * 0.7, 0.025, 0.002))
            x += width
    kit.begin("books")
    for level, yaw in enumerate((0, 14)):
        kit.put(CUBE, paper, (0, 0.016 + level * 0.032, 0), (0.25, 0.026, 0.18), (0, yaw, 0))
        for y in (0.002, 0.03):
            kit.put(CUBE, covers[1 - level], (0, y + level * 0.032, 0), (0.26, 0.004, 0.19), (0, yaw, 0))


def add_decor(kit: Kit, brass: int, chance: random.Random) -> None:
    kit.begin("plant")
    green, blade = kit.material((0.035, 0.13, 0.025), 0.35), leaf()
    pot = turned((0.13, 0), (0.19, 0.36), (0.17, 0.36), (0.17, 0.32), (0, 0.32))
    kit.put(pot, kit.material((0.6, 0.56, 0.5), 0.7))
    kit.put(DISC, kit.material((0.03, 0.02, 0.012), 1), (0, 0.32, 0), (0.17, 0.01, 0.17))
    for x, height, z in ((0.06, 1.7, 0), (-0.2, 1.3, 0.1), (0.2, 1.05, 0.15)):
        kit.rod(green, (0, 0.3, 0), (x, height, z), 0.008)
        for step, share in enumerate(np.linspace(0.3, 1, int(height * 11))):
            at, size = (x * share, 0.3 + (height - 0.3) * share, z * share), chance.uniform(0.26, 0.38)
            kit.put(blade, green, at, (size,) * 3, (chance.uniform(0, 30) + 35 * share, step * 137.5, 0))
    kit.begin("curtain")
    kit.put(drape(), kit.cloth((0.55, 0.48, 0.38)))
    kit.begin("frame")
    kit.put(CUBE, kit.material((0.8, 0.77, 0.7), 0.8), ZERO, (0.6, 0.8, 0.02))
    for side in (-1, 1):
        kit.put(CUBE, brass, (side * 0.3, 0, 0.005), (0.018, 0.818, 0.04))
        kit.put(CUBE, brass, (0, side * 0.4, 0.005), (0.582, 0.018, 0.04))
    kit.begin("panelling")
    paint = kit.material((0.055, 0.125, 0.155), 0.5)
    for y, height, depth in ((0.07, 0.14, 0.05), (0.95, 0.1, 0.03), (1.01, 0.025, 0.07)):
        kit.put(CUBE, paint, (0, y, 0), (7, height, depth))
    for x in np.linspace(-3.5, 3.5, 15):
        kit.put(CUBE, paint, (x, 0.5, 0), (0.08, 0.8, 0.028))


def room() -> None:
    kit, chance = Kit(), random.Random(1)
    wood, brass = kit.material(ONE, 0.35, texture="walnut"), kit.material((0.9, 0.66, 0.3), 0.3, 1)
    add_seats(kit, wood)
    add_lamps(kit, brass)
    add_books(kit, wood, chance)
    add_decor(kit, brass, chance)
    kit.save("room.glb")


def add_modules(kit: Kit, metal: int, dark: int, white: int, foil: int) -> None:
    """Each lies along Y."""
    plates, yellow = kit.material((0.85, 0.85, 0.85), 0.4, 0.35, "hull"), kit.material((0.8, 0.5, 0.04), 0.35, 0.4)
    glass = kit.material((0.01, 0.02, 0.04), 0.06)
    kit.begin("module")
    kit.put(lathe([(2, -4), (2, 4)], sectors=96, repeats=(4, 2)), plates)
    cone = lathe([(2, 4), (1.1, 4.7)], sectors=48, repeats=(3, 0.25))
    collar = turned((1.1, 4.7), (1, 4.7), (1, 4.92), (1.12, 4.92), (1.12, 5), (0, 5), sectors=32)
    hoop = turned((2, -0.06), (2.04, -0.05), (2.04, 0.05), (2, 0.06), sectors=96)
    for flip in (0, 180):
        kit.put(cone, plates, turn=(flip, 0, 0))
        kit.put(collar, dark, turn=(flip, 0, 0))
    for y in (-3.95, -2, 2, 3.95):
        kit.put(hoop, metal, (0, y, 0))
        for x, _, z in around(2.04, 72):
            kit.rod(dark, (x, y, z), (x * 1.007, y, z * 1.007), 0.014, BOLT)
    for (x, _, z), y in product(around(2.11, 12)[1::2], (-3, -1, 0, 1, 3)):
        kit.rod(yellow, (x, y - 0.36, z), (x, y + 0.36, z), 0.016)
        for end in (y - 0.31, y + 0.31):
            kit.rod(metal, (x * 0.94, end, z * 0.94), (x * 1.01, end, z * 1.01), 0.022)
    for x, z in ((1.96, 0.56), (1.94, 0.63), (-1.96, -0.56)):
        kit.rod(white, (x, -3.9, z), (x, 3.9, z), 0.025)

    kit.begin("hatch")
    rim = [(0.66, -0.15), (0.66, 0.1), (0.64, 0.12), (0.53, 0.12), (0.52, 0.07)]
    kit.put(turned(*rim, sectors=64), metal)
    kit.put(DISC, kit.material((0.7, 0.13, 0.02), 0.5), (0, -0.15, 0), (0.7, 0.19, 0.7))
    kit.put(lathe(curve((0.51, 0.06), (0.5, 0.15), (0.35, 0.19), (0.18, 0.2)), sectors=48), white)
    kit.put(turned((0.2, 0.19), (0.2, 0.22), (0.14, 0.22), (0.13, 0.2), sectors=48), dark)
    kit.put(BALL, glass, (0, 0.2, 0), (0.135, 0.025, 0.135))
    for at in around(0.585, 36, 0.12):
        kit.put(ROD, dark, at, (0.022, 0.003, 0.022))
        kit.put(BOLT, metal, at, (0.015, 0.02, 0.015))
    for at in around(0.17, 12, 0.22):
        kit.put(BOLT, metal, at, (0.009,) * 3)
    for step, (x, _, z) in enumerate(around(0.47, 6)):
        kit.put(padded((0.06, 0.05, 0.15), 0.01), dark, (x, 0.17, z), ONE, (14, step * 60, 0))
        kit.put(BOLT, yellow, (x, 0.19, z), (0.016,) * 3)
    for x in (-0.3, 0.3):
        kit.rod(yellow, (x, 0.28, -0.15), (x, 0.28, 0.15), 0.014)
        for z in (-0.12, 0.12):
            kit.rod(metal, (x, 0.17, z), (x, 0.28, z), 0.011)

    kit.begin("ship")
    kit.put(lathe(curve((0.7, 0), (1.2, 0.5), (1.8, 2.4), (1.9, 3)), sectors=32), white)
    kit.put(DISC, dark, (0, 3, 0), (1.92, 0.2, 1.92))
    kit.put(lathe([(1.8, 3.2), (1.8, 6)], [(1.8, 6), (0, 6.2)], sectors=32, repeats=(5, 1)), foil)
    kit.put(lathe(curve((0.2, 6), (0.55, 6.5), (0.7, 7.4))), dark)
    for at in around(1.36, 6, 1.3):
        kit.put(BALL, glass, at, (0.2, 0.26, 0.2))

    kit.begin("dish")
    kit.put(lathe([(step / 5, 2 + step**2 / 110) for step in range(9)], sectors=32), white)
    kit.rod(metal, ZERO, (0, 2, 0), 0.1)
    for at in around(1.5, 3, 2.52):
        kit.rod(metal, at, (0, 3.4, 0), 0.02)
    kit.put(BALL, dark, (0, 3.4, 0), (0.12,) * 3)

    kit.begin("locker")
    kit.put(padded((1, 1, 1), 0.06), foil)
    for x in (-0.3, 0.3):
        kit.put(padded((1, 1, 1), 0.06), white, (x, 0, 0), (0.06, 1.02, 1.02))


def add_structure(kit: Kit, metal: int, dark: int, white: int, foil: int) -> None:
    kit.begin("truss")
    chance, corners = random.Random(2), [(-1, -1), (-1, 1), (1, 1), (1, -1)]
    for (y, z), (next_y, next_z) in pairwise([*corners, corners[0]]):
        kit.rod(metal, (-32, y, z), (32, y, z), 0.08)
        for x in range(-32, 33, 2):
            kit.rod(metal, (x, y, z), (x, next_y, next_z), 0.05)
        for x in range(-32, 32, 2):
            kit.rod(metal, (x + x % 4, y, z), (x + 2 - x % 4, next_y, next_z), 0.04)
    for x in range(-31, 32, 2):
        if chance.random() < 0.6:
            size = [chance.uniform(1.1, 1.7) for _ in range(3)]
            kit.put(padded((1, 1, 1), 0.06), chance.choice((white, foil, foil)), (x, 0, 0), size)
    for x in (-17, 17):
        kit.rod(dark, (x - 0.4, 0, 0), (x + 0.4, 0, 0), 1.6, DISC)

    kit.begin("wings")
    cells, points = kit.material(ONE, 0.45, 0.5, "cells"), cube_faces([-1.0, 1.0])[4]
    blanket = Shape([patch(points * (0.5, 0, 0.5), repeats=(1, 2))])
    kit.rod(white, (0, 0, -2.2), (0, 0, 2.2), 0.35)
    for side in (-1, 1):
        kit.rod(metal, ZERO, (0, 0, side * 22), 0.11)
        for reach in (2.2, 21.9):
            kit.put(CUBE, white, (0, 0, side * reach), (6, 0.2, 0.3))
        for across, row in product((-1.65, 1.65), range(14)):
            kit.put(blanket, cells, (across, 0, side * (3.05 + row * 1.385)), (2.6, 1, 1.34), (row % 2 * 4 - 2, 0, 0))

    kit.begin("radiator")
    kit.rod(metal, ZERO, (0, 0, 13), 0.07)
    for row in range(7):
        kit.put(CUBE, white, (0, 0, 2 + row * 1.7), (3, 0.04, 1.68), (row % 2 * 24 - 12, 0, 0))


def station() -> None:
    kit = Kit()
    metal, dark = kit.material((0.75, 0.76, 0.78), 0.42, 0.8), kit.material((0.07, 0.075, 0.085), 0.4, 0.5)
    white = kit.material((0.78, 0.78, 0.76), 0.5)
    foil = kit.material((0.95, 0.6, 0.16), 0.45, 0.85, normalTexture=kit.texture("creases"))
    add_modules(kit, metal, dark, white, foil)
    add_structure(kit, metal, dark, white, foil)
    kit.save("station.glb")


if __name__ == "__main__":
    room()
    station()
