"""Meshes and materials from arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native


class Mesh:
    """Triangles. Objects that are given the same mesh share its memory.

    `vertices` is [n, 3], and `faces` is [m, 3] of indices, counter-clockwise from outside. `normals` is [n, 3]; without them
    each face is flat. `uvs` is [n, 2], from the top left of a texture. `colors` is [n, 3] or [n, 4], linear and from 0 to 1.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        positions = _arguments.shaped("vertices", vertices, "vertices", 3)
        count = len(positions)
        self._native = _native.Mesh(
            _floats(positions),
            _arguments.indices("faces", _arguments.shaped("faces", faces, "faces", 3), count),
            None if normals is None else _floats(_arguments.shaped("normals", normals, count, 3)),
            None if uvs is None else _floats(_arguments.shaped("uvs", uvs, count, 2)),
            None if colors is None else _vertex_colors(colors, count),
        )

    @classmethod
    def box(cls) -> "Mesh":
        """A cube with sides of one metre."""
        return cls._of(_native.Mesh.box_())

    @classmethod
    def sphere(cls) -> "Mesh":
        """A sphere that is one metre across."""
        return cls._of(_native.Mesh.sphere())

    @classmethod
    def plane(cls) -> "Mesh":
        """A square with sides of one metre, facing +Y."""
        return cls._of(_native.Mesh.plane())

    @classmethod
    def _of(cls, native: _native.Mesh) -> "Mesh":
        mesh = cls.__new__(cls)
        mesh._native = native
        return mesh


class Material:
    """A metallic-roughness material, as in glTF.

    `color` is linear RGB or RGBA from 0 to 1, and `emission` is RGB in nits. `texture` is [height, width, 3 or 4] of sRGB bytes,
    and multiplies the colour. An alpha under 1 in either makes the surface translucent.
    """

    def __init__(
        self,
        color: ArrayLike = (0.8, 0.8, 0.8),
        *,
        roughness: float = 0.5,
        metallic: float = 0.0,
        emission: ArrayLike = (0, 0, 0),
        texture: ArrayLike | None = None,
        double_sided: bool = False,
        unlit: bool = False,
    ) -> None:
        rgba = _with_alpha("color", _arguments.shaped("color", color, "3 or 4"), 1)
        self._native = _native.Material(
            _arguments.all_within("color", rgba, 0, 1),
            [_arguments.within("roughness", roughness, 0, 1), _arguments.within("metallic", metallic, 0, 1)],
            _arguments.all_within("emission", _arguments.vector("emission", emission, 3), 0, 1e30),
            None if texture is None else _texture(texture),
            bool(double_sided),
            bool(unlit),
        )


def _floats(array: NDArray[Any]) -> bytes:
    return array.astype(np.float32).tobytes()


def _vertex_colors(colors: ArrayLike, count: int) -> bytes:
    rgba = _with_alpha("colors", _arguments.shaped("colors", colors, count, "3 or 4"), 1)
    if ((rgba < 0) | (rgba > 1)).any():
        raise ValueError("colors must be from 0 to 1")
    return _floats(rgba)


def _with_alpha(name: str, colors: NDArray[Any], opaque: int) -> NDArray[Any]:
    if colors.shape[-1] not in (3, 4):
        raise ValueError(f"{name} must have 3 or 4 channels, not {colors.shape[-1]}")
    return np.concatenate([colors, np.full_like(colors[..., :1], opaque)], axis=-1)[..., :4]


def _texture(texture: ArrayLike) -> tuple[int, int, bytes]:
    texels = _arguments.shaped("texture", texture, "height", "width", "3 or 4")
    if texels.dtype != np.uint8:
        raise TypeError(f"texture must be uint8, not {texels.dtype}")
    return texels.shape[1], texels.shape[0], _with_alpha("texture", texels, 255).tobytes()
