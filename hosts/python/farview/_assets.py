"""Meshes, materials and shaders from arrays and text."""

import os
from collections.abc import Mapping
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


class Shader:
    """GLSL that changes a material's inputs or moves its vertices, as the manual's page on shaders describes.

    A mistake in it is a ValueError that gives `name` and the line.
    """

    def __init__(self, source: str, name: str = "shader") -> None:
        self._native = _native.Shader(_arguments.text("name", name), _arguments.text("source", source))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Shader":
        """Reads it from a file."""
        shader = cls.__new__(cls)
        shader._native = _native.Shader.load(_arguments.path("path", path))
        return shader

    @property
    def parameters(self) -> dict[str, bool | int | float | list[float]]:
        """The default of each of its parameters, other than textures."""
        return dict(self._native.defaults())


class Material:
    """A metallic-roughness material, as in glTF.

    `color` is linear RGB or RGBA from 0 to 1, and `emission` is RGB in nits. `texture` is [height, width, 3 or 4] of sRGB bytes,
    and multiplies the colour. An alpha under 1 in either makes the surface translucent.

    A `shader` changes all that. `parameters` gives values to its uniforms, and `textures` and `linear_textures` give its samplers
    arrays of sRGB or linear bytes.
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
        shader: Shader | None = None,
        parameters: Mapping[str, ArrayLike] | None = None,
        textures: Mapping[str, ArrayLike] | None = None,
        linear_textures: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        if shader is None and (parameters or textures or linear_textures):
            raise ValueError("parameters, textures and linear_textures need a shader")
        rgba = _with_alpha("color", _arguments.shaped("color", color, "3 or 4"), 1)
        self._native = _native.Material(
            _arguments.all_within("color", rgba, 0, 1),
            [_arguments.within("roughness", roughness, 0, 1), _arguments.within("metallic", metallic, 0, 1)],
            _arguments.all_within("emission", _arguments.vector("emission", emission, 3), 0, 1e30),
            None if texture is None else _texture("texture", texture),
            bool(double_sided),
            bool(unlit),
            None
            if shader is None
            else _with_arguments(shader, parameters or {}, textures or {}, linear_textures or {}),
        )

    @classmethod
    def shadow_catcher(cls) -> "Material":
        """A floor that shows the background, darkened by the shadows that fall on it."""
        material = cls.__new__(cls)
        material._native = _native.Material.shadow_catcher()
        return material


def _with_arguments(
    shader: Shader,
    parameters: Mapping[str, ArrayLike],
    textures: Mapping[str, ArrayLike],
    linear_textures: Mapping[str, ArrayLike],
) -> _native.Shader:
    _arguments.check_type("shader", shader, Shader)
    for name, mapping in [("parameters", parameters), ("textures", textures), ("linear_textures", linear_textures)]:
        _arguments.check_type(name, mapping, Mapping)
    native = shader._native
    for name, value in parameters.items():
        if not isinstance(value, bool | np.bool_) and _arguments.numbers(name, value).ndim > 1:
            raise ValueError(f"the parameter {name!r} must be a number, or two to four numbers")
        native = native.with_value(_arguments.text("each key", name), np.asarray(value).tolist())
    for given, is_srgb in [(textures, True), (linear_textures, False)]:
        for name, texels in given.items():
            native = native.with_texture(_arguments.text("each key", name), _texture(name, texels), is_srgb)
    return native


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


def _texture(name: str, texture: ArrayLike) -> tuple[int, int, bytes]:
    texels = _arguments.shaped(name, texture, "height", "width", "3 or 4")
    if texels.dtype != np.uint8:
        raise TypeError(f"{name} must be uint8, not {texels.dtype}")
    return texels.shape[1], texels.shape[0], _with_alpha(name, texels, 255).tobytes()
