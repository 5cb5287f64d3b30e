"""Quaternions from other forms of a rotation. The functions that take `xp` work in NumPy, JAX, CuPy and PyTorch alike.

The quaternions are x, y, z, w, and not of unit length.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def from_matrices(xp: Any, matrices: Any) -> Any:
    """`matrices` is [..., 9], row by row."""
    xx, xy, xz, yx, yy, yz, zx, zy, zz = (matrices[..., index] for index in range(9))
    # Each row is the quaternion times one of its own components. That with the largest such component is the most exact.
    about_x = xp.stack([1 + xx - yy - zz, xy + yx, xz + zx, zy - yz], -1)
    about_y = xp.stack([xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx], -1)
    about_z = xp.stack([xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy], -1)
    slight = xp.stack([zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz], -1)
    flipped = xp.where((xx > yy)[..., None], about_x, about_y)
    upright = xp.where((xx < -yy)[..., None], about_z, slight)
    return xp.where((zz < 0)[..., None], flipped, upright)


def from_directions(xp: Any, directions: Any) -> Any:
    """A turn of -Z to each of `directions`, which is [..., 3] and of unit length."""
    x, y, z = (directions[..., index] for index in range(3))
    zero = xp.zeros_like(x)
    return xp.where((z < 0)[..., None], xp.stack([y, -x, zero, 1 - z], -1), xp.stack([1 + z, zero, -x, y], -1))


def looking(direction: NDArray[np.float64], up: NDArray[np.float64]) -> list[float]:
    """A turn of -Z to `direction`, with +Y towards `up`."""
    if not direction.any():
        raise ValueError("look_at must differ from position")
    back = -direction / np.linalg.norm(direction)
    rights = (np.cross(guess, back) for guess in (up, (0, 0, -1), (0, 1, 0)))
    right = next(right / np.linalg.norm(right) for right in rights if np.linalg.norm(right) > 1e-9)
    return [float(part) for part in from_matrices(np, np.stack([right, np.cross(back, right), back], -1).ravel())]
