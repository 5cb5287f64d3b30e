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
    unit_vertices: NDArray[Any] | None = None
    """A primitive's vertices if all its sizes were 1. MuJoCo looks a cube texture up by these."""


def normals_of_faces(corners: NDArray[Any]) -> NDArray[Any]:
    """`corners` is [triangles, 3, 3]. Each normal is as long as twice its triangle's area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def shape_of(model: Any, geom: int) -> Shape:
    kinds = mujoco.mjtGeom
    kind = model.geom_type[geom]
    size = model.geom_size[geom]
    if kind == kinds.mjGEOM_PLANE:
        return _plane(size[:2], model.vis.map.zfar * model.stat.extent)
    if kind == kinds.mjGEOM_HFIELD:
        return _height_field(model, model.geom_dataid[geom])
    if kind == kinds.mjGEOM_SPHERE:
        return _ellipsoid(np.full(3, size[0]))
    if kind == kinds.mjGEOM_ELLIPSOID:
        return _ellipsoid(size)
    if kind == kinds.mjGEOM_CAPSULE:
        return _capsule(size[0], size[1])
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


def _plane(half: NDArray[Any], far: float) -> Shape:
    """MuJoCo draws an endless side as far as its cameras see, with a texture every two metres."""
    is_finite = half > 0
    grid = _grid(np.where(is_finite, half, far), np.zeros((2, 2)))
    unit = grid.vertices / [*np.where(is_finite, half, 1), 1]
    return grid._replace(uvs=unit[:, :2] * [0.5, -0.5] + is_finite / 2, unit_vertices=unit)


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


def _revolved(profile: NDArray[Any], normals: NDArray[Any]) -> Shape:
    """Each row of both, from the bottom up, has a part away from the axis and a part along it."""
    turns, downs = np.meshgrid(np.linspace(0, 1, SECTORS + 1), np.linspace(1, 0, len(profile)))
    angles = turns % 1 * (2 * np.pi)
    sweep = np.stack([np.cos(angles), np.sin(angles), np.ones_like(angles)], -1)
    vertices = (profile[:, None, [0, 0, 1]] * sweep).reshape(-1, 3)
    swept_normals = (normals[:, None, [0, 0, 1]] * sweep).reshape(-1, 3)
    faces = _quads(len(profile), SECTORS + 1)
    has_area = normals_of_faces(vertices[faces]).any(-1)
    return Shape(vertices, faces[has_area], swept_normals, np.stack([turns, downs], -1).reshape(-1, 2), vertices)


def _band(low: int, high: int) -> Shape:
    """The unit sphere between two of -1, 0 and 1, which are its poles and its equator."""
    quarters = np.linspace(low, high, (high - low) * QUARTER_STACKS + 1)
    # A cosine would not be exactly zero at a pole.
    profile = np.sin(np.stack([1 - np.abs(quarters), quarters], -1) * (np.pi / 2))
    return _revolved(profile, profile)


def _tube() -> Shape:
    return _revolved(np.array([[1, -1], [1, 1]]), np.array([[1, 0], [1, 0]]))


def _lid(side: int) -> Shape:
    lid = _revolved(np.array([[1, side], [0, side]])[::side], np.array([[0, side], [0, side]]))
    return lid._replace(uvs=lid.vertices[:, :2] / 2 + 0.5)


def _placed(shape: Shape, scale: Any, height: float = 0) -> Shape:
    normals = None if shape.normals is None else shape.normals / scale * np.min(scale)
    return shape._replace(vertices=shape.vertices * scale + [0, 0, height], normals=normals)


def _joined(parts: list[Shape]) -> Shape:
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    moved = [part._replace(faces=part.faces + start) for part, start in zip(parts, starts)]
    return Shape(*(np.concatenate(arrays) for arrays in zip(*moved)))


def _ellipsoid(radii: NDArray[Any]) -> Shape:
    return _placed(_band(-1, 1), radii)


def _capsule(radius: float, half_length: float) -> Shape:
    tube = _placed(_tube(), [radius, radius, half_length])
    return _joined([_dome(-1, radius, half_length), tube, _dome(1, radius, half_length)])


def _dome(side: int, radius: float, half_length: float) -> Shape:
    unit = _band(min(side, 0), max(side, 0))
    return _placed(unit, radius, side * half_length)._replace(unit_vertices=unit.vertices + [0, 0, side])


def _cylinder(radius: float, half_length: float) -> Shape:
    return _placed(_joined([_lid(-1), _tube(), _lid(1)]), [radius, radius, half_length])


def _box(half: NDArray[Any]) -> Shape:
    return _placed(_joined([_side_of_box(axis, sign) for axis in range(3) for sign in (1, -1)]), half)


def _side_of_box(axis: int, sign: int) -> Shape:
    top = _grid(np.ones(2), np.ones((2, 2)))
    vertices = np.roll(top.vertices * [1, sign, sign], axis + 1, -1)
    normals = np.tile(np.eye(3)[axis] * sign, (4, 1))
    uvs = np.delete(vertices, axis, -1) * [0.5, -0.5] + 0.5
    return Shape(vertices, top.faces, normals, uvs, vertices)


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
    vertices, faces, normals, uvs, _ = shape
    if normals is None:
        return shape
    flat = normals_of_faces(vertices[faces].astype(float))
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
