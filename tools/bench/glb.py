"""A small writer of binary glTF, and the shapes that the generated scenes are made of."""

import json
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Json = dict[str, Any]
Shape = tuple[Array, Array, Array]  # positions, normals, triangles


class Glb:
    def __init__(self) -> None:
        self.doc: Json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.blob = bytearray()

    def add(self, kind: str, item: Json) -> int:
        self.doc.setdefault(kind, []).append(item)
        return len(self.doc[kind]) - 1

    def uses(self, extension: str) -> None:
        if extension not in self.doc.setdefault("extensionsUsed", []):
            self.doc["extensionsUsed"].append(extension)

    def view(self, data: bytes) -> int:
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.blob), "byteLength": len(data)})
        self.blob += data + bytes(-len(data) % 4)
        return view

    def array(self, data: Array, component_type: int, kind: str, **rest: Any) -> int:
        shape = {"componentType": component_type, "type": kind, "count": len(data)}
        return self.add("accessors", {"bufferView": self.view(data.tobytes()), **shape, **rest})

    def accessor(self, values: Array, indices: bool = False) -> int:
        if indices:
            return self.array(values.astype("<u4").ravel(), 5125, "SCALAR")
        data = values.astype("<f4")
        return self.array(data, 5126, f"VEC{data.shape[1]}", min=data.min(0).tolist(), max=data.max(0).tolist())

    def geometry(self, shape: Shape, uvs: Array | None = None) -> Json:
        positions, normals, triangles = shape
        attributes = {"POSITION": self.accessor(positions), "NORMAL": self.accessor(normals)}
        if uvs is not None:
            attributes["TEXCOORD_0"] = self.accessor(uvs)
        return {"attributes": attributes, "indices": self.accessor(triangles, indices=True)}

    def texture(self, rgba: Array) -> int:
        image = self.add("images", {"bufferView": self.view(png(rgba)), "mimeType": "image/png"})
        return self.add("textures", {"source": image})

    def material(
        self, color: Any, roughness: float = 0.7, metallic: float = 0.0, texture: int | None = None, **rest: Any
    ) -> int:
        for extension in rest.get("extensions", {}):
            self.uses(extension)
        pbr: Json = {
            "baseColorFactor": [*map(float, color), 1.0],
            "roughnessFactor": float(roughness),
            "metallicFactor": float(metallic),
        }
        if texture is not None:
            pbr["baseColorTexture"] = {"index": texture}
        return self.add("materials", {"pbrMetallicRoughness": pbr, **rest})

    def node(self, **fields: Any) -> int:
        fields = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in fields.items()}
        index = self.add("nodes", fields)
        self.doc["scenes"][0]["nodes"].append(index)
        return index

    def object(self, geometry: Json, material: int, **fields: Any) -> int:
        return self.node(mesh=self.add("meshes", {"primitives": [{**geometry, "material": material}]}), **fields)

    def instances(self, geometry: Json, material: int, translation: Array, rotation: Array, scale: Array) -> None:
        self.uses("EXT_mesh_gpu_instancing")
        attributes = {
            "TRANSLATION": self.accessor(translation),
            "ROTATION": self.accessor(rotation),
            "SCALE": self.accessor(scale),
        }
        self.object(geometry, material, extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})

    def light(self, light: Json, **fields: Any) -> None:
        self.uses("KHR_lights_punctual")
        lights = self.doc.setdefault("extensions", {}).setdefault("KHR_lights_punctual", {"lights": []})["lights"]
        lights.append(light)
        self.node(extensions={"KHR_lights_punctual": {"light": len(lights) - 1}}, **fields)

    def camera(self, eye: ArrayLike, target: ArrayLike, fov_degrees: float = 60.0) -> None:
        lens = {"type": "perspective", "perspective": {"yfov": float(np.radians(fov_degrees)), "znear": 0.1}}
        self.node(
            camera=self.add("cameras", lens),
            translation=np.array(eye, float),
            rotation=facing(np.subtract(target, eye)),
        )

    def save(self, path: Path) -> None:
        self.doc["buffers"] = [{"byteLength": len(self.blob)}]
        text = json.dumps(self.doc, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.blob), b"BIN") + self.blob
        )
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def png(rgba: Array) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", rgba.shape[1], rgba.shape[0], 8, 6, 0, 0, 0)
    rows = b"".join(b"\0" + row.tobytes() for row in rgba.astype("u1"))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def facing(direction: ArrayLike) -> Array:
    """The quaternion, without roll, that turns -Z to `direction`."""
    x, y, z = np.array(direction, float) / np.linalg.norm(direction)
    yaw, pitch = (np.arctan2(-x, -z) if x or z else 0.0) / 2, np.arcsin(y) / 2
    return np.array(
        [
            np.cos(yaw) * np.sin(pitch),
            np.sin(yaw) * np.cos(pitch),
            -np.sin(yaw) * np.sin(pitch),
            np.cos(yaw) * np.cos(pitch),
        ]
    )


def quad(centre: Any, u: Any, v: Any) -> Shape:
    """A rectangle with half-sides u and v, facing along u x v."""
    centre, u, v = (np.array(a, float) for a in (centre, u, v))
    normal = np.cross(u, v) / np.linalg.norm(np.cross(u, v))
    corners = np.array([centre - u - v, centre + u - v, centre + u + v, centre - u + v])
    return corners, np.tile(normal, (4, 1)), np.array([[0, 1, 2], [0, 2, 3]])


def floor(half: float) -> Shape:
    return quad((0, 0, 0), (half, 0, 0), (0, 0, -half))


def joined(quads: list[Shape]) -> Shape:
    return (
        np.vstack([q[0] for q in quads]),
        np.vstack([q[1] for q in quads]),
        np.vstack([q[2] + 4 * i for i, q in enumerate(quads)]),
    )


def quad_uvs(shape: Shape) -> Array:
    """The whole texture on each quad of a shape that is made of quads."""
    return np.tile([[0, 1], [1, 1], [1, 0], [0, 0]], (len(shape[0]) // 4, 1))


def cube() -> Shape:
    """Side 1, centred on the origin."""
    axes = np.eye(3) / 2
    return joined([quad(s * axes[i], s * axes[(i + 1) % 3], axes[(i + 2) % 3]) for i in range(3) for s in (1, -1)])


def rock(levels: int, bumps: float, rng: np.random.Generator) -> Shape:
    """A closed lump about 1 across with 8 * 4**levels triangles; a sphere where `bumps` is 0."""
    points = np.vstack([np.eye(3), -np.eye(3)])
    triangles = np.array([[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]])
    for _ in range(levels):
        sides = np.sort(triangles[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2), axis=1)
        edges, which = np.unique(sides, axis=0, return_inverse=True)
        (a, b, c), (ab, bc, ca) = triangles.T, which.reshape(-1, 3).T + len(points)
        middles = points[edges].sum(1)
        points = np.vstack([points, middles / np.linalg.norm(middles, axis=1, keepdims=True)])
        triangles = np.vstack([np.c_[a, ab, ca], np.c_[b, bc, ab], np.c_[c, ca, bc], np.c_[ab, bc, ca]])
    height: Any = sum(
        np.sin(points @ rng.normal(size=3) * 2**octave + rng.uniform(0, 7)) / 2**octave
        for octave in range(max(levels - 1, 1))
        for _ in range(4)
    )
    points = points * (0.5 + bumps * height)[:, None]
    corners = points[triangles]
    normals = np.zeros_like(points)
    np.add.at(normals, triangles, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None])
    return points, normals / np.linalg.norm(normals, axis=1, keepdims=True), triangles
