"""Where a texture lies on a geom, as in MuJoCo's own renderer."""

from itertools import combinations
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from ._shapes import Shape, normals_of_faces

X, Y, Z = np.eye(3)
# Right, down and outwards on each face of a cube texture, in the order in which they are stacked.
CUBE_FACES = np.array([[-Z, -Y, X], [Z, -Y, -X], [X, Z, Y], [X, -Z, -Y], [X, -Y, Z], [-X, -Y, -Z]])
# A triangle's texture is affine and a cube's is not. This is how far they may differ, as a share of a face.
MAX_WARP = 0.01
# A finer shape is left warped, because cutting it up makes ten times the triangles for a slight gain.
MAX_FACES_TO_REFINE = 200


def mapped(model: Any, geom: int, texture: int, shape: Shape) -> Shape:
    """The shape with the texture coordinates that its material gives it."""
    material = model.geom_matid[geom]
    is_uniform = model.mat_texuniform[material]
    size = _size(model, geom)
    stretch = size if is_uniform else np.ones(3)
    if model.tex_type[texture] != mujoco.mjtTexture.mjTEXTURE_2D:
        directions = shape.vertices if shape.unit_vertices is None else shape.unit_vertices
        return _cube_mapped(shape, directions * stretch, model.tex_height[texture] > model.tex_width[texture])
    repeat = np.where(model.mat_texrepeat[material] > 0, model.mat_texrepeat[material], 1) * stretch[:2]
    if shape.uvs is None:
        return shape._replace(uvs=(shape.vertices / size)[:, :2] * [0.5, -0.5] * repeat - 0.5)
    is_endless = model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_PLANE and not model.geom_size[geom, :2].all()
    return shape._replace(uvs=shape.uvs * repeat - (0.5 if is_endless else 0))


def _size(model: Any, geom: int) -> NDArray[Any]:
    """Half of each side, and 1 where there is none."""
    kinds = mujoco.mjtGeom
    axes = {kinds.mjGEOM_SPHERE: [0, 0, 0], kinds.mjGEOM_CAPSULE: [0, 0, 1], kinds.mjGEOM_CYLINDER: [0, 0, 1]}
    size = model.geom_size[geom, axes.get(kinds(model.geom_type[geom]), [0, 1, 2])]
    return np.where(size > 0, size, 1)


def _cube_mapped(shape: Shape, directions: NDArray[Any], has_six_faces: bool) -> Shape:
    """Triangles are cut along the cube's edges, so that each lies on one face of it."""
    normals = [] if shape.normals is None else [shape.normals]
    corners = np.concatenate([directions, shape.vertices, *normals], -1)[shape.faces]
    corners = _cut_by_fans(corners, np.array([1, 3]) * np.pi / 4)
    if len(shape.faces) <= MAX_FACES_TO_REFINE and _warp(corners) > MAX_WARP:
        corners = _cut_by_fans(corners, np.arange(16) * np.pi / 16)
    faces, uvs, _ = _on_cube(corners)
    # The margin keeps the filter off the next face.
    uvs = np.clip(uvs, 0.002, 0.998)
    if has_six_faces:
        uvs[..., 1] = (uvs[..., 1] + faces[:, None]) / 6
    rows = np.concatenate([uvs, corners[..., 3:]], -1).reshape(3 * len(corners), -1)
    vertices, indices = np.unique(rows.astype(np.float32), axis=0, return_inverse=True)
    return Shape(vertices[:, 2:5], indices.reshape(-1, 3), vertices[:, 5:] if normals else None, vertices[:, :2])


def _on_cube(corners: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Each triangle's face, and its corners' places on that face and distances along its axis."""
    faces = (corners[..., :3].mean(1) @ CUBE_FACES[:, 2].T).argmax(-1)
    local = corners[..., :3] @ CUBE_FACES[faces].swapaxes(1, 2)
    distances = np.maximum(local[..., 2], 1e-12)
    return faces, local[..., :2] / distances[..., None] * 0.5 + 0.5, distances


def _warp(corners: NDArray[Any]) -> float:
    _, uvs, distances = _on_cube(corners)
    slants = np.ptp(distances, axis=1) / distances.max(1)
    return float((np.ptp(uvs, axis=1).max(-1) * slants).max() / 4)


def _cut_by_fans(corners: NDArray[Any], angles: NDArray[Any]) -> NDArray[Any]:
    """Cuts by the planes through each axis that are turned by these angles about it."""
    for first, second in combinations((X, Y, Z), 2):
        for angle in angles:
            corners = _cut(corners, first * np.cos(angle) + second * np.sin(angle))
    return corners


def _cut(corners: NDArray[Any], normal: NDArray[Any]) -> NDArray[Any]:
    """`corners` is [triangles, 3, numbers], of which the first three are a direction and the next three a position."""
    sides = corners[..., :3] @ normal
    sides[np.abs(sides) < 1e-9] = 0
    crosses = (sides.min(1) < 0) & (sides.max(1) > 0)
    is_above = sides[crosses] > 0
    alone = (is_above == (is_above.sum(1, keepdims=True) == 1)).argmax(1)
    order = (np.flatnonzero(crosses), (alone + np.arange(3)[:, None]) % 3)
    a, b, c = corners[order]
    side_a, side_b, side_c = sides[order][..., None]
    ab = _between(a, b, side_a / (side_a - side_b))
    ac = _between(a, c, side_a / (side_a - side_c))
    pieces = np.concatenate([np.stack(piece, 1) for piece in ((a, ab, ac), (ab, b, c), (ab, c, ac))])
    has_area = normals_of_faces(pieces[..., 3:6]).any(-1)
    return np.concatenate([corners[~crosses], pieces[has_area]])


def _between(start: NDArray[Any], end: NDArray[Any], share: NDArray[Any]) -> NDArray[Any]:
    """This form is exact at both ends, so that a cut through a corner leaves no sliver."""
    return np.asarray(start * (1 - share) + end * share)
