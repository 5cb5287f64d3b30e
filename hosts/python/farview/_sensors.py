"""Lenses and lidars."""

import math

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments


class Lens:
    """OpenCV's distortion coefficients: 4, 5, 8 or 12 of them, or with `fisheye` the four of `cv2.fisheye`."""

    def __init__(self, coefficients: ArrayLike, *, fisheye: bool = False) -> None:
        self.coefficients: list[float] = _arguments.numbers("coefficients", coefficients).astype(float).ravel().tolist()
        self.fisheye = bool(fisheye)


class Lidar:
    """Rays from an entity's origin. `directions` is [rays, 3], in that entity's frame.

    It sees from about `near` to `far` metres. A ray may hit or miss an outline that is within `resolution` degrees of it.
    """

    def __init__(
        self, directions: ArrayLike, *, near: float = 0.05, far: float = math.inf, resolution: float = 0.25
    ) -> None:
        self.directions = _arguments.shaped("directions", directions, "rays", 3).astype(np.float64)
        self.near = _arguments.number("near", near)
        self.far = _arguments.number("far", far)
        self.resolution = _arguments.number("resolution", resolution)
