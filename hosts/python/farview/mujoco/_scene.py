"""A scene from an `MjModel`."""

import warnings
from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from .. import _scene
from .._batch import Batch
from ._looks import WHITE_NITS, Looks, linear, rgba_of, texels_of
from ._poses import poses

# What lights a white surface that faces it to WHITE_NITS.
WHITE_LUX = np.pi * WHITE_NITS


class Scene(_scene.Scene):
    """A model's geoms, cameras and lights, in its default pose and with MuJoCo's +Z up.

    ```python
    scene = farview.mujoco.Scene(model)
    batch = scene.batch(worlds=1024, size=(128, 128), outputs=("color", "depth"))
    pictures = batch.render(scene.poses_of(data))
    ```

    Only the geoms in `groups` are drawn; the default is that of MuJoCo's viewer. The headlight becomes ambient light.
    A model without cameras gets the viewer's default one, which is named "free".
    """

    def __init__(self, model: Any, *, groups: Iterable[int] = (0, 1, 2)) -> None:
        if not isinstance(model, mujoco.MjModel):
            raise TypeError(f"model must be a mujoco.MjModel, not {type(model).__name__}")
        super().__init__()
        self.model = model
        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)
        rest = iter({"position": pose[:3], "quaternion": pose[3:]} for pose in poses(model, data)[0])
        looks = Looks(model)
        shown = set(groups)
        for geom in range(model.ngeom):
            self._add_geom(geom, looks, shown, next(rest))
        for camera in range(model.ncam):
            self._add_camera(camera, next(rest))
        for light in range(model.nlight):
            self._add_light(light, next(rest))
        paths = self.paths
        self.bodies = list(paths.values())
        """The paths of all the geoms, then the cameras, then the lights, in the model's order."""
        self.geom_of_id: NDArray[np.int32] = np.full(max(paths, default=0) + 1, -1, np.int32)
        """Index it with a picture of ids to get MuJoCo's geom ids, and -1 for the background."""
        self.geom_of_id[list(paths)[: model.ngeom]] = np.arange(model.ngeom)
        self._add_headlight()
        if model.ncam == 0:
            self._add_free_camera()
        _warn_of_omissions(model)

    def batch(self, worlds: int = 1, **options: Any) -> Batch:
        """A `farview.Batch` with these keywords, whose bodies are `bodies`. Its exposure and its background suit the model."""
        if not self.model.light_intensity.any():
            options.setdefault("ev100", np.log2(WHITE_NITS / 1.2))
        options.setdefault("background", _sky_color(self.model))
        return Batch(self, worlds, self.bodies, **options)

    def poses_of(self, data: Any) -> Any:
        """What that batch's `render` takes. Poses that are on a GPU stay there.

        `data` is an `MjData` or a list of them, an `mjx.Data` with or without an axis of worlds, or MuJoCo Warp's `Data`. Its
        kinematics must be up to date, as they are after `forward`.
        """
        return poses(self.model, data)

    def _add_geom(self, geom: int, looks: Looks, groups: set[int], placement: Any) -> None:
        model = self.model
        name = model.geom(geom).name or f"geom{geom}"
        if model.geom_group[geom] not in groups or rgba_of(model, geom)[3] <= 0:
            self.add_frame(name, **placement)
            return
        # Nothing is under a plane, and as a caster it would take up the shadow maps.
        is_plane = model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_PLANE
        shadows = not is_plane and (not hasattr(model, "geom_castshadow") or model.geom_castshadow[geom])
        self.add_mesh(name, looks.mesh(geom), looks.material(geom), shadows=shadows, **placement)

    def _add_camera(self, camera: int, placement: Any) -> None:
        model = self.model
        lens: dict[str, Any] = {"fov": model.cam_fovy[camera]}
        if model.cam_projection[camera] == mujoco.mjtProjection.mjPROJ_ORTHOGRAPHIC:
            lens = {"height": model.cam_fovy[camera]}
        elif model.cam_sensorsize[camera].all():
            size = model.cam_resolution[camera]
            focal, shift = model.cam_intrinsic[camera].reshape(2, 2) * size / model.cam_sensorsize[camera]
            lens = {"intrinsics": [*focal, *((size - 1) / 2 - shift)], "size": size}
        near, far = _depth_range(model)
        self.add_camera(model.camera(camera).name or f"camera{camera}", near=near, far=far, **lens, **placement)

    def _add_free_camera(self) -> None:
        """The camera that farview would add takes +Y to be up."""
        model = self.model
        free = mujoco.MjvCamera()
        mujoco.mjv_defaultFreeCamera(model, free)
        azimuth, elevation = np.radians([free.azimuth, free.elevation])
        ahead = np.array([np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)])
        near, far = _depth_range(model)
        placement: Any = {"position": free.lookat - ahead * free.distance, "look_at": free.lookat, "up": (0, 0, 1)}
        self.add_camera("free", fov=model.vis.global_.fovy, near=near, far=far, **placement)

    def _add_light(self, light: int, placement: Any) -> None:
        model = self.model
        kinds = mujoco.mjtLightType
        name = model.light(light).name or f"light{light}"
        kind = model.light_type[light]
        if not model.light_active[light] or kind == kinds.mjLIGHT_IMAGE:
            self.add_frame(name, **placement)
            return
        physical = model.light_intensity[light]
        color = model.light_diffuse[light] if physical else _over_ambient(model, model.light_diffuse[light])
        shared = {"color": color, "shadows": model.light_castshadow[light], **placement}
        if kind == kinds.mjLIGHT_DIRECTIONAL:
            self.add_light(name, "sun", physical or WHITE_LUX, **shared)
            return
        # MuJoCo's own lamps fall off as their attenuation says. These are as bright as those at the model's centre.
        metres = max(float(np.linalg.norm(placement["position"] - model.stat.center)), model.stat.extent / 2)
        attenuation = max(model.light_attenuation[light] @ [1, metres, metres**2], 1e-6)
        cutoff = min(model.light_cutoff[light], 90)
        candela = physical or WHITE_LUX * metres**2 / attenuation
        self.add_light(
            name, "spot" if kind == kinds.mjLIGHT_SPOT else "point", candela, cone=(cutoff / 2, cutoff), **shared
        )

    def _add_headlight(self) -> None:
        """A light that followed one camera would shine in the others' pictures too, so this one is ambient."""
        model = self.model
        self.add_light(
            "ambient", "ambient", 0 if model.light_intensity.any() else WHITE_NITS, color=linear(_ambient(model))
        )
        if model.vis.headlight.active and not model.light_active.any():
            # Ambient light alone shows no shapes.
            color = _over_ambient(model, model.vis.headlight.diffuse / 2)
            self.add_light("headlight", "sun", WHITE_LUX, color=color, shadows=False, look_at=(-1, 2, -3))


def _depth_range(model: Any) -> tuple[float, float]:
    return model.vis.map.znear * model.stat.extent, model.vis.map.zfar * model.stat.extent


def _ambient(model: Any) -> Any:
    """A headlight reaches all that is seen, at a mean cosine of about a half."""
    headlight = model.vis.headlight
    of_lights = model.light_ambient[model.light_active.astype(bool)].sum(0)
    return of_lights + bool(headlight.active) * (headlight.ambient + headlight.diffuse / 2)


def _over_ambient(model: Any, diffuse: Any) -> Any:
    """MuJoCo adds lights up in the display's values. This linear light brightens a surface that faces it as much."""
    ambient = _ambient(model)
    return np.maximum(linear(ambient + diffuse) - linear(ambient), 0)


def _sky_color(model: Any) -> Any:
    skies = np.flatnonzero(model.tex_type == mujoco.mjtTexture.mjTEXTURE_SKYBOX)
    return linear(texels_of(model, skies[0])[..., :3].mean((0, 1)) / 255) if len(skies) else (0, 0, 0)


def _warn_of_omissions(model: Any) -> None:
    omitted = {
        "its skins": model.nskin > 0,
        "its flexes": model.nflex > 0,
        "its image lights": (model.light_type == mujoco.mjtLightType.mjLIGHT_IMAGE).any(),
        "its cameras' distortion; pass a farview.Lens for that": np.any(getattr(model, "cam_distortion", 0)),
    }
    for what in (what for what, is_omitted in omitted.items() if is_omitted):
        warnings.warn(f"the model is drawn without {what}", stacklevel=3)
