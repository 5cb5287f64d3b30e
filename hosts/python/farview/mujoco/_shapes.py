"""The triangles of a model's geoms, each in its own frame and at its own size."""

from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

SECTORS = 64
QUARTER_STACKS = 16


class Shape(NamedTuple):
    vertices: NDArray[Any]
    faces: NDArray[Any]
    normals: NDArray[Any] | None = None
    uvs: NDArray[Any] | None = None


def shape_of(model: Any, geom: int) -> Shape:
    kinds = mujoco.mjtGeom
    kind = model.geom_type[geom]
    size = model.geom_size[geom]
    if kind == kinds.mjGEOM_PLANE:
        # MuJoCo draws an endless plane as far as its cameras see.
        half = np.where(size[:2] > 0, size[:2], model.vis.map.zfar * model.stat.extent)
        return _grid(half, np.zeros((2, 2)))
    if kind == kinds.mjGEOM_HFIELD:
        return _height_field(model, model.geom_dataid[geom])
    if kind == kinds.mjGEOM_SPHERE:
        return _rounded(np.full(3, size[0]), 0)
    if kind == kinds.mjGEOM_ELLIPSOID:
        return _rounded(size, 0)
    if kind == kinds.mjGEOM_CAPSULE:
        return _rounded(np.full(3, size[0]), size[1])
    if kind == kinds.mjGEOM_CYLINDER:
        return _cylinder(size[0], size[1])
    if kind == kinds.mjGEOM_BOX:
        return _box(size)
    return _mesh(model, model.geom_dataid[geom])


def _quads(rows: int, columns: int) -> NDArray[Any]:
    """Two triangles for each cell of a grid of vertices, counter-clockwise if its columns go right and its rows up."""
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return np.concatenate([first + [0, 1, columns + 1], first + [0, columns + 1, columns]])


def _grid(half: NDArray[Any], heights: NDArray[Any]) -> Shape:
    rows, columns = heights.shape
    x, y = np.meshgrid(np.linspace(-half[0], half[0], columns), np.linspace(-half[1], half[1], rows))
    return Shape(np.stack([x, y, heights], -1).reshape(-1, 3), _quads(rows, columns))


def _height_field(model: Any, field: int) -> Shape:
    rows, columns = model.hfield_nrow[field], model.hfield_ncol[field]
    *half, height, base = model.hfield_size[field]
    heights = model.hfield_data[model.hfield_adr[field] :][: rows * columns].reshape(rows, columns) * height
    top = _grid(np.array(half), heights)
    # One more ring of vertices, straight under the rim, makes the four walls.
    rim = np.pad(top.vertices.reshape(rows, columns, 3), ((1, 1), (1, 1), (0, 0)), "edge")
    rim[..., 2] = np.pad(heights, 1, constant_values=-base)
    vertices = rim.reshape(-1, 3)
    corners = np.array([0, columns + 1, len(vertices) - 1, len(vertices) - columns - 2])
    return Shape(vertices, np.concatenate([_quads(rows + 2, columns + 2), corners[[[0, 2, 1], [0, 3, 2]]]]))


def _revolved(profile: NDArray[Any]) -> Shape:
    """Each row of `profile`, from the bottom up, is a radius and a height, and the same two parts of a normal."""
    angles = np.arange(SECTORS + 1) % SECTORS * (2 * np.pi / SECTORS)
    sweep = np.stack([np.cos(angles), np.sin(angles), np.ones_like(angles)], -1)
    vertices, normals = ((profile[:, None, columns] * sweep).reshape(-1, 3) for columns in ([0, 0, 1], [2, 2, 3]))
    faces = _quads(len(profile), SECTORS + 1)
    has_area = np.cross(*(vertices[faces[:, 1:]] - vertices[faces[:, :1]]).swapaxes(0, 1)).any(-1)
    return Shape(vertices, faces[has_area], normals)


def _rounded(radii: NDArray[Any], half_length: float) -> Shape:
    """An ellipsoid whose halves are moved apart along Z."""
    angles = np.linspace(0, np.pi / 2, QUARTER_STACKS + 1)
    upper = np.stack([np.sin(angles[::-1]), np.sin(angles)], -1)
    normals = np.concatenate([upper[::-1] * [1, -1], upper])
    shift = np.repeat([[0, -1], [0, 1]], len(upper), 0) * (half_length / radii[2])
    unit = _revolved(np.concatenate([normals + shift, normals], -1))
    return Shape(
        unit.vertices * radii, unit.faces, None if unit.normals is None else unit.normals / radii * radii.min()
    )


def _cylinder(radius: float, half_length: float) -> Shape:
    profile = np.array([[0, -1, 0, -1], [1, -1, 0, -1], [1, -1, 1, 0], [1, 1, 1, 0], [1, 1, 0, 1], [0, 1, 0, 1]])
    return _revolved(profile * [radius, half_length, 1, 1])


def _box(half: NDArray[Any]) -> Shape:
    top = _grid(np.ones(2), np.ones((2, 2)))
    sides = [np.roll(top.vertices * [1, sign, sign], turn, -1) for turn in range(3) for sign in (1, -1)]
    return Shape(np.concatenate(sides) * half, np.concatenate([top.faces + 4 * side for side in range(6)]))


def _mesh(model: Any, mesh: int) -> Shape:
    """MuJoCo has an index for each attribute of a corner, and a vertex here has one for all."""
    faces = slice(model.mesh_faceadr[mesh], model.mesh_faceadr[mesh] + model.mesh_facenum[mesh])
    has_uvs = model.mesh_texcoordadr[mesh] >= 0
    indices = [model.mesh_face[faces], model.mesh_facenormal[faces], model.mesh_facetexcoord[faces] * has_uvs]
    corners, inverse = np.unique(np.stack(indices, -1).reshape(-1, 3), axis=0, return_inverse=True)
    shape = Shape(
        model.mesh_vert[model.mesh_vertadr[mesh] + corners[:, 0]],
        inverse.reshape(-1, 3),
        model.mesh_normal[model.mesh_normaladr[mesh] + corners[:, 1]],
        model.mesh_texcoord[model.mesh_texcoordadr[mesh] + corners[:, 2]] if has_uvs else None,
    )
    return _with_creases(shape)


def _with_creases(shape: Shape) -> Shape:
    """A corner whose normal leans far from its face's takes the face's, as in MuJoCo's own renderer."""
    vertices, faces, normals, uvs = shape
    if normals is None:
        return shape
    flat = np.cross(*(vertices[faces[:, 1:]] - vertices[faces[:, :1]]).swapaxes(0, 1)).astype(float)
    flat /= np.maximum(np.linalg.norm(flat, axis=-1, keepdims=True), 1e-300)
    face, corner = np.nonzero((normals[faces] * flat[:, None]).sum(-1) < 0.8)
    copied = faces[face, corner]
    faces = faces.copy()
    faces[face, corner] = len(vertices) + np.arange(len(copied))
    return Shape(
        np.concatenate([vertices, vertices[copied]]),
        faces,
        np.concatenate([normals, flat[face]]),
        None if uvs is None else np.concatenate([uvs, uvs[copied]]),
    )
