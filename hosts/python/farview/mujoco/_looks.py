"""The materials of a model's geoms, and where their textures lie on them."""

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from .._assets import Material, Mesh
from ._shapes import Shape, shape_of

DEFAULT_RGBA = (0.5, 0.5, 0.5, 1.0)
# A colour of 1 in MuJoCo's own lighting stands for a surface of this many nits.
WHITE_NITS = 1000.0


def linear(encoded: Any) -> NDArray[np.float64]:
    """MuJoCo's colours are meant for the display."""
    value = np.clip(np.asarray(encoded, float), 0, 1)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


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
                shape = _textured(model, geom, texture, shape)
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
        color = linear(rgba[:3])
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


def _textured(model: Any, geom: int, texture: int, shape: Shape) -> Shape:
    if shape.uvs is not None:
        return shape
    material = model.geom_matid[geom]
    size = _half_size(model, geom)
    scale = np.ones(3) if model.mat_texuniform[material] else 1 / np.where(size > 0, size, 1)
    if model.tex_type[texture] == mujoco.mjtTexture.mjTEXTURE_2D:
        repeat = np.where(model.mat_texrepeat[material] > 0, model.mat_texrepeat[material], 1)
        return shape._replace(uvs=(shape.vertices * scale)[:, :2] * repeat * [0.5, -0.5] - 0.5)
    return _cube_mapped(shape, scale, model.tex_height[texture] > model.tex_width[texture])


def _half_size(model: Any, geom: int) -> NDArray[Any]:
    is_plane = model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_PLANE
    return np.asarray(model.geom_size[geom] if is_plane else model.geom_aabb[geom, 3:])


def _cube_mapped(shape: Shape, scale: NDArray[Any], has_six_faces: bool) -> Shape:
    """Each triangle takes the face of the cube that its middle points to. The faces are in OpenGL's order, from the top down."""
    corners = shape.vertices[shape.faces] * scale
    middles = corners.mean(1)
    axes = np.abs(middles).argmax(-1)
    faces = axes * 2 + (middles[np.arange(len(axes)), axes] < 0)
    x, y, z = np.eye(3)
    frames = np.array([[-z, -y, x], [z, -y, -x], [x, z, y], [x, -z, -y], [x, -y, z], [-x, -y, -z]])
    local = corners @ frames[faces].swapaxes(1, 2)
    uvs = np.clip(local[..., :2] / np.maximum(local[..., 2:], 1e-12) * 0.5 + 0.5, 0.002, 0.998)
    if has_six_faces:
        uvs[..., 1] = (uvs[..., 1] + faces[:, None]) / 6
    apart = shape.faces.ravel()
    normals = None if shape.normals is None else shape.normals[apart]
    return Shape(shape.vertices[apart], np.arange(len(apart)).reshape(-1, 3), normals, uvs.reshape(-1, 2))
