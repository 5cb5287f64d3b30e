#!/usr/bin/env python3
"""Writes hosts/examples/demo.gltf: a round temple in a sculpture garden, under an evening sun."""

import base64
import json
import random
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import atan2, cos, hypot, pi, radians, sin, tau
from pathlib import Path

Vector = tuple[float, ...]
# A point of an outline that is turned about Y: radius, height, and the normal's share of each.
OutlinePoint = tuple[float, float, float, float]

UPRIGHT = (0.0, 0.0, 0.0, 1.0)
FLOAT, UNSIGNED_SHORT = 5126, 5123


@dataclass
class Shape:
    positions: list[Vector]
    normals: list[Vector]
    indices: list[int]


@dataclass
class Place:
    translation: Vector
    scale: Vector = (1.0, 1.0, 1.0)
    rotation: Vector = UPRIGHT


def turned(yaw: float, pitch: float = 0.0) -> Vector:
    """The quaternion that pitches about X and then yaws about Y."""
    sin_yaw, cos_yaw, sin_pitch, cos_pitch = sin(yaw / 2), cos(yaw / 2), sin(pitch / 2), cos(pitch / 2)
    return (cos_yaw * sin_pitch, sin_yaw * cos_pitch, -sin_yaw * sin_pitch, cos_yaw * cos_pitch)


def facing(x: float, y: float, z: float) -> Vector:
    """The quaternion that points -Z along a direction, without roll."""
    return turned(atan2(-x, -z), atan2(y, hypot(x, z)))


def lathe(sectors: int, *bands: Sequence[OutlinePoint]) -> Shape:
    """Turns outlines, drawn upwards on the outside, about Y. Each band is smooth; creases lie between bands."""
    shape = Shape([], [], [])
    angles = [tau * sector / sectors for sector in range(sectors)]
    for band in bands:
        rings = [len(shape.positions) + ring * sectors for ring in range(len(band))]
        for radius, height, outward, upward in band:
            shape.positions += [(radius * sin(angle), height, radius * cos(angle)) for angle in angles]
            shape.normals += [(outward * sin(angle), upward, outward * cos(angle)) for angle in angles]
        for low, high in pairwise(rings):
            for left, right in pairwise([*range(sectors), 0]):
                shape.indices += [low + left, low + right, high + right, low + left, high + right, high + left]
    return shape


def smooth(points: Sequence[tuple[float, float]]) -> list[OutlinePoint]:
    """A band through (radius, height) points, with normals from each point's neighbours."""
    band = []
    for index, (radius, height) in enumerate(points):
        before, after = points[max(index - 1, 0)], points[min(index + 1, len(points) - 1)]
        outward, upward = after[1] - before[1], before[0] - after[0]
        length = hypot(outward, upward)
        band.append((radius, height, outward / length, upward / length))
    return band


def creased(*points: tuple[float, float]) -> list[list[OutlinePoint]]:
    return [smooth(pair) for pair in pairwise(points)]


def arc(center: float, radius: float, sweep: float, steps: int) -> list[OutlinePoint]:
    """Part of a circle that lies `center` from the axis, from its lowest point on."""
    angles = [sweep * step / steps for step in range(steps + 1)]
    return [(center + radius * sin(angle), -radius * cos(angle), sin(angle), -cos(angle)) for angle in angles]


def block() -> Shape:
    """A unit cube standing on the origin."""
    shape = Shape([], [], [])
    for axis in range(3):
        for side in (1.0, -1.0):
            first = len(shape.positions)
            for u, v in ((-1, -1), (1, -1), (1, 1), (-1, 1)):
                corner = (side, u * side, v)
                x, y, z = (corner[(other - axis) % 3] / 2 for other in range(3))
                shape.positions.append((x, y + 0.5, z))
                shape.normals.append(tuple(side * (other == axis) for other in range(3)))
            shape.indices += [first + corner for corner in (0, 1, 2, 0, 2, 3)]
    return shape


def rounded(values: Sequence[float]) -> list[float]:
    return [round(value, 6) for value in values]


class Gltf:
    """A file under construction. Every node is a root of its one scene."""

    def __init__(self) -> None:
        self.lists: dict[str, list[object]] = {}
        self.buffer = bytearray()

    def add(self, kind: str, entry: object) -> int:
        entries = self.lists.setdefault(kind, [])
        entries.append(entry)
        return len(entries) - 1

    def view(self, data: bytes) -> int:
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)})
        self.buffer += data + bytes(-len(data) % 4)
        return view

    def vectors(self, vectors: Sequence[Vector], bounded: bool = False) -> int:
        width = len(vectors[0])
        layout = struct.Struct(f"<{width}f")
        data = b"".join(layout.pack(*vector) for vector in vectors)
        accessor = {"bufferView": self.view(data), "componentType": FLOAT, "count": len(vectors), "type": f"VEC{width}"}
        if bounded:
            columns = list(zip(*layout.iter_unpack(data), strict=True))
            accessor |= {"min": [min(column) for column in columns], "max": [max(column) for column in columns]}
        return self.add("accessors", accessor)

    def geometry(self, shape: Shape) -> dict[str, object]:
        count = len(shape.indices)
        view = self.view(struct.pack(f"<{count}H", *shape.indices))
        indices = {"bufferView": view, "componentType": UNSIGNED_SHORT, "count": count, "type": "SCALAR"}
        attributes = {"POSITION": self.vectors(shape.positions, bounded=True), "NORMAL": self.vectors(shape.normals)}
        return {"attributes": attributes, "indices": self.add("accessors", indices)}

    def material(self, name: str, color: Vector, roughness: float, metallic: float = 0.0) -> int:
        factors = {"baseColorFactor": [*color, 1.0], "roughnessFactor": roughness, "metallicFactor": metallic}
        return self.add("materials", {"name": name, "pbrMetallicRoughness": factors})

    def put(self, name: str, geometry: dict[str, object], material: int, places: Sequence[Place]) -> None:
        """Adds one node, which is instanced if it has several places."""
        mesh = self.add("meshes", {"primitives": [{**geometry, "material": material}]})
        node: dict[str, object] = {"name": name, "mesh": mesh}
        if len(places) == 1:
            node |= {field: rounded(values) for field, values in vars(places[0]).items()}
        else:
            attributes = {"TRANSLATION": self.vectors([place.translation for place in places])}
            attributes["SCALE"] = self.vectors([place.scale for place in places])
            if any(place.rotation != UPRIGHT for place in places):
                attributes["ROTATION"] = self.vectors([place.rotation for place in places])
            node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        self.add("nodes", node)

    def text(self) -> str:
        lists = dict(self.lists)
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.buffer).decode()
        document = {
            "asset": {"version": "2.0", "generator": "farview tools/make_demo.py"},
            "extensionsUsed": ["EXT_mesh_gpu_instancing", "KHR_lights_punctual"],
            "extensions": {"KHR_lights_punctual": {"lights": lists.pop("lights")}},
            "scene": 0,
            "scenes": [{"nodes": list(range(len(lists["nodes"])))}],
            **lists,
            "buffers": [{"byteLength": len(self.buffer), "uri": uri}],
        }
        return json.dumps(document, separators=(",", ":")) + "\n"


def around(radius: float, angle: float, height: float = 0.0) -> Vector:
    return (radius * sin(angle), height, radius * cos(angle))


def add_temple(gltf: Gltf, cube: dict[str, object], sphere: dict[str, object], marble: int) -> None:
    floor, column_height = 0.6, 4.0
    steps = creased((5.2, 0), (5.2, 0.2), (4.7, 0.2), (4.7, 0.4), (4.2, 0.4), (4.2, floor), (0, floor))
    gltf.put("steps", gltf.geometry(lathe(48, *steps)), marble, [Place((0, 0, 0))])

    base = smooth([(0.33, 0.0), (0.37, 0.08), (0.33, 0.16), (0.26, 0.2)])
    shaft = smooth([(0.26, 0.2), (0.25, 1.6), (0.2, 3.6)])
    capital = smooth([(0.2, 3.6), (0.3, 3.7), (0.35, 3.84)])
    angles = [tau * (index + 0.5) / 10 for index in range(10)]
    columns = [Place(around(3.5, angle, floor)) for angle in angles]
    gltf.put("columns", gltf.geometry(lathe(20, base, shaft, capital)), marble, columns)
    slabs = [Place(around(3.5, angle, floor + 3.84), (0.74, 0.16, 0.74), turned(angle)) for angle in angles]
    gltf.put("abaci", cube, marble, slabs)
    cornice = creased((3.2, 0), (3.8, 0), (3.8, 0.4), (4.0, 0.55), (3.2, 0.65), (3.2, 0))
    gltf.put("cornice", gltf.geometry(lathe(48, *cornice)), marble, [Place((0, floor + column_height, 0))])

    heart = (0.0, 2.65, 0.0)
    gold = gltf.material("gold", (1.0, 0.72, 0.28), 0.35, metallic=1.0)
    hoops = [(1.45, 0.3, pi / 2), (1.27, 1.9, 1.1), (1.1, 0.6, 0.45), (0.94, 4.0, 0.9)]
    rings = [Place(heart, (size,) * 3, turned(yaw, pitch)) for size, yaw, pitch in hoops]
    gltf.put("armillary", gltf.geometry(lathe(40, arc(1.0, 0.06, tau, 8))), gold, rings)
    gltf.put("globe", sphere, gltf.material("lapis", (0.02, 0.1, 0.55), 0.2), [Place(heart, (0.6,) * 3)])
    gltf.put("altar", cube, marble, [Place((0, floor, 0), (1.0, 0.55, 1.0))])


def add_avenue(gltf: Gltf, cube: dict[str, object], sphere: dict[str, object], marble: int) -> None:
    """Two rows of orbs on plinths, on either side of the way to the temple."""
    finishes = [
        ("red lacquer", (0.62, 0.03, 0.02), 0.15, 0.0),
        ("copper", (0.95, 0.52, 0.36), 0.4, 1.0),
        ("turquoise glaze", (0.02, 0.42, 0.44), 0.25, 0.0),
        ("ochre clay", (0.85, 0.46, 0.04), 0.8, 0.0),
        ("cobalt glaze", (0.03, 0.12, 0.6), 0.3, 0.0),
        ("brushed steel", (0.75, 0.77, 0.8), 0.5, 1.0),
        ("obsidian", (0.015, 0.015, 0.02), 0.12, 0.0),
        ("brass", (0.92, 0.75, 0.36), 0.3, 1.0),
    ]
    spots = [(x, 7.6 + 2.7 * row) for x in (3.0, -3.0) for row in range(4)]
    tiers = [(0.0, 1.1, 0.14), (0.14, 0.8, 0.8), (0.94, 1.0, 0.1)]
    plinths = [Place((x, y, z), (side, height, side)) for x, z in spots for y, side, height in tiers]
    gltf.put("plinths", cube, marble, plinths)
    for (name, color, roughness, metallic), (x, z) in zip(finishes, spots, strict=True):
        material = gltf.material(name, color, roughness, metallic)
        gltf.put(f"{name} orb", sphere, material, [Place((x, 1.64, z), (0.6,) * 3)])


def add_grounds(gltf: Gltf, cube: dict[str, object], sphere: dict[str, object]) -> None:
    chance = random.Random(1)
    gltf.put("lawn", cube, gltf.material("grass", (0.13, 0.2, 0.06), 1.0), [Place((0, -1.05, 0), (400, 1, 400))])

    court = [(x, z) for x in range(-5, 6) for z in range(-5, 6) if hypot(x, z) > 3]
    paved = court + [(x, z) for x in range(-3, 4) for z in range(6, 21)]
    for parity, (name, color) in enumerate([("sandstone", (0.6, 0.48, 0.34)), ("terracotta", (0.46, 0.22, 0.13))]):
        tiles = [Place((x * 1.2, -0.05, z * 1.2), (1.16, 0.05, 1.16)) for x, z in paved if (x + z) % 2 == parity]
        gltf.put(f"{name} paving", cube, gltf.material(name, color, 0.7), tiles)

    crown = smooth([(0.0, 0.0), (0.07, 0.03), (0.11, 0.16), (0.115, 0.32), (0.09, 0.56), (0.05, 0.8), (0.0, 1.0)])
    grove = [around(11.0, radians(degrees), -0.1) for degrees in range(135, 290, 14)]
    trees = [Place(spot, (6.5, chance.uniform(5.0, 6.8), 6.5)) for spot in grove]
    gltf.put("cypresses", gltf.geometry(lathe(14, crown)), gltf.material("cypress", (0.04, 0.11, 0.04), 0.9), trees)
    bushes = [Place((x, 0.25, 8.65 + 1.45 * row), (0.5, 0.45, 0.5)) for x in (-5.2, 5.2) for row in range(11)]
    gltf.put("box hedges", sphere, gltf.material("box", (0.07, 0.17, 0.04), 0.9), bushes)


def add_sun_and_camera(gltf: Gltf) -> None:
    sun = gltf.add("lights", {"type": "directional", "color": [1.0, 0.86, 0.68], "intensity": 3000.0})
    shining = rounded(facing(0.5, -0.46, -0.8))
    gltf.add("nodes", {"name": "sun", "rotation": shining, "extensions": {"KHR_lights_punctual": {"light": sun}}})

    eye, target = (16.0, 9.6, 26.0), (0.0, 1.2, 6.0)
    camera = gltf.add("cameras", {"type": "perspective", "perspective": {"yfov": round(radians(30), 6), "znear": 0.1}})
    looking = rounded(facing(*(to - start for start, to in zip(eye, target, strict=True))))
    gltf.add("nodes", {"name": "camera", "camera": camera, "translation": eye, "rotation": looking})


def main() -> None:
    gltf = Gltf()
    cube, sphere = gltf.geometry(block()), gltf.geometry(lathe(32, arc(0.0, 1.0, pi, 16)))
    marble = gltf.material("marble", (0.8, 0.77, 0.7), 0.5)
    add_temple(gltf, cube, sphere, marble)
    add_avenue(gltf, cube, sphere, marble)
    add_grounds(gltf, cube, sphere)
    add_sun_and_camera(gltf)
    (Path(__file__).resolve().parent.parent / "hosts/examples/demo.gltf").write_text(gltf.text())


if __name__ == "__main__":
    main()
