"""Draws MuJoCo's models, with the poses of MuJoCo, MJX or MuJoCo Warp. It needs the `mujoco` package."""

from ._scene import Scene

__all__ = ["Scene"]
