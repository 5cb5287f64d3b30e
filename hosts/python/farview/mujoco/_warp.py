"""The poses of MuJoCo Warp, whose arrays have no arithmetic outside kernels."""

# A kernel's annotations are Warp's own, and not Python's types.
# mypy: disable-error-code="valid-type, untyped-decorator"

from typing import Any

import warp as wp


@wp.kernel(enable_backward=False)
def _write_frames(
    positions: wp.array2d(dtype=wp.vec3),
    rotations: wp.array2d(dtype=wp.mat33),
    first: int,
    out: wp.array2d(dtype=wp.transform),
):  # type: ignore[no-untyped-def]
    world, index = wp.tid()
    out[world, first + index] = wp.transform(positions[world, index], wp.quat_from_matrix(rotations[world, index]))


@wp.kernel(enable_backward=False)
def _write_lights(
    positions: wp.array2d(dtype=wp.vec3),
    directions: wp.array2d(dtype=wp.vec3),
    first: int,
    out: wp.array2d(dtype=wp.transform),
):  # type: ignore[no-untyped-def]
    world, index = wp.tid()
    d = directions[world, index]
    # As in _rotations.from_directions.
    turn = wp.where(d[2] < 0.0, wp.quat(d[1], -d[0], 0.0, 1.0 - d[2]), wp.quat(1.0 + d[2], 0.0, -d[0], d[1]))
    out[world, first + index] = wp.transform(positions[world, index], turn)


def poses(data: Any) -> Any:
    parts = [
        (_write_frames, data.geom_xpos, data.geom_xmat),
        (_write_frames, data.cam_xpos, data.cam_xmat),
        (_write_lights, data.light_xpos, data.light_xdir),
    ]
    device = data.geom_xpos.device
    out = wp.empty(
        (data.nworld, sum(positions.shape[1] for _, positions, _ in parts)), dtype=wp.transform, device=device
    )
    first = 0
    for kernel, positions, rotations in parts:
        wp.launch(kernel, positions.shape, [positions, rotations, first], [out], device=device)
        first += positions.shape[1]
    return out if device.is_cuda else out.numpy()
