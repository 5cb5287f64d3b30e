"""The meshes and materials of a model's geoms."""

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from .._assets import Material, Mesh
from ._mapping import mapped
from ._shapes import shape_of

DEFAULT_RGBA = (0.5, 0.5, 0.5, 1.0)
# A colour of 1 in MuJoCo's own lighting stands for a surface of this many nits.
WHITE_NITS = 1000.0


def linear(encoded: Any) -> NDArray[np.float64]:
    """MuJoCo's colours are meant for the display."""
    value = np.maximum(np.asarray(encoded, float), 0)
    return np.asarray(np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4))


def rgba_of(model: Any, geom: int) -> NDArray[Any]:
    material = model.geom_matid[geom]
    own: NDArray[Any] = model.geom_rgba[geom]
    return model.mat_rgba[material] if material >= 0 and np.array_equal(own, DEFAULT_RGBA) else own


def texels_of(model: Any, texture: int) -> NDArray[np.uint8]:
    shape = (model.tex_height[texture], model.tex_width[texture], model.tex_nchannel[texture])
    texels: NDArray[np.uint8] = model.tex_data[model.tex_adr[texture] :][: np.prod(shape)].reshape(shape)
    return texels if shape[2] >= 3 else texels[..., [0, 0, 0]]


class Looks:
    """Makes each geom's mesh and material, and shares them between geoms that are alike."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._meshes: dict[object, Mesh] = {}
        self._materials: dict[object, Material] = {}

    def mesh(self, geom: int) -> Mesh:
        model = self._model
        texture = self._texture(geom)
        key = (
            model.geom_type[geom],
            model.geom_dataid[geom],
            *model.geom_size[geom],
            model.geom_matid[geom] if texture >= 0 else -1,
        )
        if key not in self._meshes:
            shape = shape_of(model, geom)
            if texture >= 0:
                shape = mapped(model, geom, texture, shape)
            self._meshes[key] = Mesh(shape.vertices, shape.faces, normals=shape.normals, uvs=shape.uvs)
        return self._meshes[key]

    def material(self, geom: int) -> Material:
        rgba = rgba_of(self._model, geom)
        key = (self._model.geom_matid[geom], *rgba)
        if key not in self._materials:
            self._materials[key] = self._make_material(geom, rgba)
        return self._materials[key]

    def _make_material(self, geom: int, rgba: NDArray[Any]) -> Material:
        model = self._model
        color = linear(rgba[:3]).clip(max=1)
        with_alpha = [*color, min(rgba[3], 1)]
        index = model.geom_matid[geom]
        if index < 0:
            return Material(with_alpha, roughness=0.45)
        # A Phong exponent n looks like a GGX alpha of sqrt(2 / (n + 2)). MuJoCo's exponent is 128 times the shininess.
        glossy = (2 / (128 * max(model.mat_shininess[index], 0) + 2)) ** 0.25 if model.mat_specular[index] > 0 else 1
        texture = self._texture(geom)
        return Material(
            with_alpha,
            roughness=min(model.mat_roughness[index], 1) if model.mat_roughness[index] >= 0 else glossy,
            metallic=np.clip(model.mat_metallic[index], 0, 1),
            emission=color * max(model.mat_emission[index], 0) * WHITE_NITS,
            texture=texels_of(model, texture) if texture >= 0 else None,
        )

    def _texture(self, geom: int) -> int:
        material = self._model.geom_matid[geom]
        roles = [int(mujoco.mjtTextureRole.mjTEXROLE_RGB), int(mujoco.mjtTextureRole.mjTEXROLE_RGBA)]
        return int(self._model.mat_texid[material, roles].max()) if material >= 0 else -1
