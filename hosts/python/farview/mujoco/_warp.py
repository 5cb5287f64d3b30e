"""The poses of MuJoCo Warp, whose arrays have no arithmetic outside kernels."""

# A kernel's annotations are Warp's own, and not Python's types.
# mypy: disable-error-code="valid-type, untyped-decorator"

from typing import Any

import warp as wp


@wp.kernel(enable_backward=False)
def _write_cameras(
    positions: wp.array2d(dtype=wp.vec3),
    rotations: wp.array2d(dtype=wp.mat33),
    first: int,
    out: wp.array2d(dtype=wp.transform),
) -> None:
    world, index = wp.tid()
    out[world, first + index] = wp.transform(positions[world, index], wp.quat_from_matrix(rotations[world, index]))


@wp.kernel(enable_backward=False)
def _write_geoms(
    positions: wp.array2d(dtype=wp.vec3),
    rotations: wp.array2d(dtype=wp.quat),
    first: int,
    out: wp.array2d(dtype=wp.transform),
) -> None:
    world, index = wp.tid()
    # MuJoCo keeps w first, even in Warp's type.
    q = rotations[world, index]
    out[world, first + index] = wp.transform(positions[world, index], wp.quat(q[1], q[2], q[3], q[0]))


@wp.kernel(enable_backward=False)
def _write_lights(
    positions: wp.array2d(dtype=wp.vec3),
    directions: wp.array2d(dtype=wp.vec3),
    first: int,
    out: wp.array2d(dtype=wp.transform),
) -> None:
    world, index = wp.tid()
    d = directions[world, index]
    # As in _rotations.from_directions.
    turn = wp.where(d[2] < 0.0, wp.quat(d[1], -d[0], 0.0, 1.0 - d[2]), wp.quat(1.0 + d[2], 0.0, -d[0], d[1]))
    out[world, first + index] = wp.transform(positions[world, index], turn)


def poses(data: Any) -> Any:
    parts = [
        (_write_geoms, data.geom_xpos, data.geom_xquat),
        (_write_cameras, data.cam_xpos, data.cam_xmat),
        (_write_lights, data.light_xpos, data.light_xdir),
    ]
    device = data.geom_xpos.device
    count = sum(positions.shape[1] for _, positions, _ in parts)
    out = wp.empty((data.nworld, count), dtype=wp.transform, device=device)
    first = 0
    for kernel, positions, rotations in parts:
        wp.launch(kernel, positions.shape, [positions, rotations, first], [out], device=device)
        first += positions.shape[1]
    return out if device.is_cuda else out.numpy()
