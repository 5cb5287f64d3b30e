"""The poses of a simulation's geoms, cameras and lights, on the device where they are."""

import sys
from typing import Any

import numpy as np

from .. import _rotations


def poses(model: Any, data: Any) -> Any:
    if isinstance(data, (list, tuple)):
        if not data:
            raise ValueError("data must have at least one world")
        return np.concatenate([poses(model, each) for each in data])
    _check(model, data)
    library = _library(data)
    if library == "warp":
        from . import _warp

        return _warp.poses(data)
    xp = sys.modules["jax.numpy"] if library in ("jax", "jaxlib") else np
    worlds = 1 if data.geom_xpos.ndim == 2 else data.geom_xpos.shape[0]
    positions = [data.geom_xpos.reshape(worlds, model.ngeom, 3), data.cam_xpos.reshape(worlds, model.ncam, 3)]
    matrices = [data.geom_xmat.reshape(worlds, model.ngeom, 9), data.cam_xmat.reshape(worlds, model.ncam, 9)]
    light_positions, light_directions = _lights(model, data, worlds)
    quaternions = [
        _rotations.from_matrices(xp, xp.concatenate(matrices, 1)),
        _rotations.from_directions(xp, light_directions),
    ]
    return xp.concatenate([xp.concatenate([*positions, light_positions], 1), xp.concatenate(quaternions, 1)], -1)


def _check(model: Any, data: Any) -> None:
    if not hasattr(data, "geom_xpos"):
        raise TypeError(f"data must be the data of MuJoCo, MJX or MuJoCo Warp, not {type(data).__name__}")
    # Warp's arrays have vectors for elements, and so lack the last axis.
    geoms = data.geom_xpos.shape[-1 if _library(data) == "warp" else -2]
    if geoms != model.ngeom:
        raise ValueError(f"data must have the {model.ngeom} geoms of the scene's model, not {geoms}")


def _library(data: Any) -> str:
    return type(data.geom_xpos).__module__.partition(".")[0]


def _lights(model: Any, data: Any, worlds: int) -> tuple[Any, Any]:
    # MJX keeps there what only some of its back ends have.
    own = getattr(data, "_impl", data)
    if hasattr(own, "light_xpos"):
        return own.light_xpos.reshape(worlds, model.nlight, 3), own.light_xdir.reshape(worlds, model.nlight, 3)
    # Its back end in JAX has no poses of lights, so each is taken to be fixed to its body.
    origins = data.xpos.reshape(worlds, model.nbody, 3)[:, model.light_bodyid]
    axes = data.xmat.reshape(worlds, model.nbody, 3, 3)[:, model.light_bodyid]
    return origins + (axes * model.light_pos[:, None]).sum(-1), (axes * model.light_dir[:, None]).sum(-1)
