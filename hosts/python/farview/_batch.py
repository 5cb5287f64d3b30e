"""Many worlds from one scene."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _keywords, _native
from ._assets import Material, Mesh
from ._pictures import CudaArray, Pictures, as_numpy, output_names
from ._scene import Scene
from ._sensors import Lens, Lidar

Order = Literal["xyzw", "wxyz"]


class Batch:
    """Worlds that share a scene's assets, and differ in their bodies' poses and in the values that `set` gives them.

    - `bodies` names the entities that each step poses. A body keeps its scale, and its descendants follow it. Cameras and lights can
      be bodies.
    - `joints` names the joints of robots that each step sets, or is "all" for every free one in `Scene.joints`. The links that
      they move are added to the end of `Batch.bodies`.
    - `size` is each picture's width and height, and `cameras` names those that are drawn; by default all are.
    - `outputs` names the arrays of `Pictures` that each step gives.
    - `quaternions` is the order of a pose's last four numbers. MuJoCo's is "wxyz".
    - `meshes` and `materials` are what worlds can choose from.
    - `lens` is for every camera, or maps cameras' names to theirs. `lidars` maps entities' names to the lidars that they carry.
    - `labelled` names the entities that get boxes and poses; by default every id does.
    - `device` is an index, a name or a UUID from `farview.devices()`, or "cuda:N".

    The other keywords are those of `farview.render`. The defaults are for speed: raster, with no anti-aliasing, ambient occlusion,
    bloom or dither, and small shadow maps that are fitted to each world.
    """

    _is_for_speed = True

    def __init__(
        self,
        scene: Scene,
        worlds: int = 1,
        bodies: Iterable[str] = (),
        *,
        joints: Iterable[str] = (),
        size: Sequence[int] | None = (128, 128),
        outputs: Iterable[str] = ("color",),
        cameras: Iterable[str] | None = None,
        quaternions: Order = "xyzw",
        meshes: Sequence[Mesh] = (),
        materials: Sequence[Material] = (),
        lens: Lens | Mapping[str, Lens] | None = None,
        lidars: Mapping[str, Lidar] | None = None,
        labelled: Iterable[str] | None = None,
        seed: int = 0,
        device: int | str | None = None,
        **options: Any,
    ) -> None:
        _arguments.check_type("scene", scene, Scene)
        self.worlds = _arguments.whole("worlds", worlds, 1, 2**20)
        self.bodies = _arguments.names("bodies", bodies)
        is_all = isinstance(joints, str) and joints == "all"
        free = (name for name, joint in scene.joints.items() if joint.is_free) if is_all else joints
        self.joints = _arguments.names("joints", free)
        """The joints' names, in the order of their values."""
        self._posed_bodies = len(self.bodies)
        self.quaternions = _arguments.choice("quaternions", quaternions, ("xyzw", "wxyz"))
        if self._is_for_speed and options.get("eye") is None:
            options.setdefault("camera", "all")
        keywords = _keywords.spell({"size": size, "device": device, **options})
        request = {
            **vars(keywords),
            "worlds": self.worlds,
            "bodies": self.bodies,
            "joints": self.joints,
            "cameras": None if cameras is None else _arguments.names("cameras", cameras),
            "outputs": output_names(outputs),
            "lenses": _lenses(lens),
            "lidars": _lidars(lidars or {}),
            "meshes": _natives("meshes", meshes, Mesh),
            "materials": _natives("materials", materials, Material),
            "labelled": None if labelled is None else _arguments.names("labelled", labelled),
            "seed": _arguments.whole("seed", seed, 0, 2**64 - 1),
            "is_for_speed": self._is_for_speed,
        }
        self._native = _native.Batch(scene._native, request)
        self.bodies += [name for _, name, _ in self._native.bodies[self._posed_bodies :]]
        self.cameras = [name for _, name, _ in self._native.cameras]
        """The cameras' names, in the order of the outputs."""
        self.lights = [name for _, name, _ in self._native.lights]
        """The lights' names, in the order of their values: suns, ambient light, lamps. It has those that were added by default too."""
        self.labels = [number for number, _, _ in self._native.labels]
        """The ids that get boxes and poses, in the order of those outputs."""
        self.names = {number: name for number, name, _ in self._native.names}
        """The name behind each id, which is the same in every world."""
        self.paths = {number: path for number, _, path in self._native.names}
        """The path behind each id."""

    def render(
        self,
        poses: Any = None,
        *,
        joints: Any = None,
        worlds: ArrayLike | None = None,
        quaternions: Order | None = None,
    ) -> Pictures:
        """Draws one step, without holding the GIL.

        `poses` is [worlds, bodies, 7]: x, y, z and a quaternion, in the world's frame, as float32 or float64. One that is not
        finite hides its body. Poses in a CUDA tensor give `CudaArray`s on the same GPU, and any others give NumPy arrays. No later
        step overwrites a picture that is still held.

        `joints` is [worlds, joints], in radians or metres. `poses` then covers only the bodies that the batch was given. The links
        are placed on the CPU, but a CUDA tensor of joints or poses still gives `CudaArray`s.

        `worlds` draws only the worlds with these indices. The poses and the pictures then have an entry for each.
        """
        count, chosen = self._choose(worlds)
        is_w_first = _arguments.choice("quaternions", quaternions or self.quaternions, ("xyzw", "wxyz")) == "wxyz"
        arrays: dict[str, Any]
        tensor = next((given for given in (poses, joints) if _arguments.is_on_gpu(given)), None)
        data, is_double = None, True
        if self.joints or joints is not None:
            data, is_w_first = self._link_poses(count, poses, joints, is_w_first), False
        elif tensor is None:
            given = self._host_poses(count, poses)
            is_double = given.dtype != np.float32
            data = given.astype(np.float64 if is_double else np.float32, copy=False).tobytes()
        if tensor is None and data is not None:
            on_host = self._native.render_on_host(data, is_double, is_w_first, chosen)
            arrays = {name: as_numpy(native) for name, native in on_host.items()}
        else:
            on_gpu = self._native.render_on_gpu(_arguments.capsule_of(tensor), data, is_w_first, chosen)
            arrays = {name: CudaArray(native) for name, native in on_gpu.items()}
        return Pictures(arrays, self.names, self.paths, self.labels)

    def set(
        self,
        *,
        worlds: ArrayLike | None = None,
        scale: Any = None,
        visible: Any = None,
        color: Any = None,
        roughness: Any = None,
        material: Any = None,
        mesh: Any = None,
        light_color: Any = None,
        light_intensity: Any = None,
        intrinsics: Any = None,
        background: Any = None,
    ) -> None:
        """Gives all worlds, or those in `worlds`, values of their own from the next step on.

        Each array is broadcast to the shape below, and may be on the GPU. NaN stands for the scene's value.

        - `scale`: [worlds, bodies, 3]
        - `visible`: [worlds, bodies]
        - `color`: [worlds, bodies, 3], the linear albedo
        - `roughness`: [worlds, bodies]
        - `material`, `mesh`: [worlds, bodies], an index into the batch's list, or -1 for the body's own
        - `light_color`: [worlds, lights, 3]
        - `light_intensity`: [worlds, lights]
        - `intrinsics`: [worlds, cameras, 4], which are fx, fy, cx and cy
        - `background`: [worlds, 3] or [worlds, 4], a linear colour and its alpha
        """
        count, chosen = self._choose(worlds)
        values = {
            "scale": scale,
            "visible": visible,
            "color": color,
            "roughness": roughness,
            "material": material,
            "mesh": mesh,
            "light_color": light_color,
            "light_intensity": light_intensity,
            "intrinsics": intrinsics,
            "background": background,
        }
        converted = {name: self._value(name, value, count) for name, value in values.items() if value is not None}
        for name, numbers in converted.items():
            self._native.set(name, numbers, chosen)

    def reset(self, worlds: ArrayLike | None = None) -> None:
        """Makes the next flow of these worlds, or of all, zero. Call it when a simulation has been reset."""
        self._native.cut_history(self._choose(worlds)[1])

    @property
    def device(self) -> dict[str, Any]:
        """The device that it draws on, as `farview.devices()` lists it."""
        device: dict[str, Any] = json.loads(self._native.report())[0]
        return device

    @property
    def statistics(self) -> dict[str, Any]:
        """The counters of that device, such as `non_finite_poses`, `dispatches` and `gpu_bytes`. They cover all its batches."""
        statistics: dict[str, Any] = json.loads(self._native.report())[1]
        return statistics

    def close(self) -> None:
        """Frees its memory now, as dropping it would. Its pictures stay valid."""
        self._native.close()

    def _host_poses(self, count: int, poses: Any) -> NDArray[Any]:
        wanted = [count, self._posed_bodies, 7]
        if poses is None and self._posed_bodies:
            raise TypeError(f"poses must be an array of the shape {wanted} (worlds, bodies, 7)")
        given = np.zeros(wanted) if poses is None else _arguments.numbers("poses", poses)
        if list(given.shape) != wanted:
            raise ValueError(f"poses must have the shape {wanted} (worlds, bodies, 7), not {list(given.shape)}")
        return given

    def _link_poses(self, count: int, poses: Any, joints: Any, is_w_first: bool) -> bytes:
        wanted = [count, len(self.joints)]
        if joints is None:
            raise TypeError(f"joints must be an array of the shape {wanted} (worlds, joints)")
        values = _arguments.numbers("joints", joints).astype(np.float64)
        if list(values.shape) != wanted:
            raise ValueError(f"joints must have the shape {wanted} (worlds, joints), not {list(values.shape)}")
        given = self._host_poses(count, poses).astype(np.float64)
        if is_w_first:
            given = given[..., [0, 1, 2, 4, 5, 6, 3]]
        return self._native.link_poses(count, given.tobytes(), values.tobytes())

    def _choose(self, worlds: ArrayLike | None) -> tuple[int, bytes | None]:
        if worlds is None:
            return self.worlds, None
        chosen = _arguments.shaped("worlds", worlds, "worlds")
        if chosen.dtype == bool:
            chosen = np.flatnonzero(_arguments.shaped("worlds, as a mask,", chosen, self.worlds))
        return len(chosen), _arguments.indices("worlds", chosen, self.worlds)

    def _value(self, name: str, value: Any, count: int) -> bytes:
        array = _arguments.numbers(name, value).astype(np.float32)
        wanted = [count, *self._native.value_shape(name)]
        given = list(array.shape)
        if name == "background" and array.shape[-1:] == (3,):
            array = np.concatenate([array, np.ones_like(array[..., :1])], axis=-1)
        try:
            return np.broadcast_to(array, wanted).tobytes()
        except ValueError:
            raise ValueError(f"{name} must have the shape {wanted}, not {given}") from None


def _natives(name: str, given: Iterable[Any], kind: type) -> list[Any]:
    if not isinstance(given, Iterable):
        raise TypeError(f"{name} must be a list of farview.{kind.__name__}, not {type(given).__name__}")
    assets = list(given)
    for asset in assets:
        _arguments.check_type(f"each of {name}", asset, kind)
    return [asset._native for asset in assets]


def _lenses(lens: Lens | Mapping[str, Lens] | None) -> list[tuple[str | None, bool, list[float]]]:
    given: list[tuple[str | None, Lens]] = []
    if isinstance(lens, Mapping):
        given = [(_arguments.text("each key of lens", camera), each) for camera, each in lens.items()]
    elif lens is not None:
        given = [(None, lens)]
    for _, each in given:
        _arguments.check_type("lens", each, Lens)
    return [(camera, each.fisheye, each.coefficients) for camera, each in given]


def _lidars(lidars: Mapping[str, Lidar]) -> list[tuple[str, bytes, list[float]]]:
    if not isinstance(lidars, Mapping):
        raise TypeError("lidars must map entities' names to farview.Lidar")
    for name, lidar in lidars.items():
        _arguments.text("each key of lidars", name)
        _arguments.check_type("each of lidars", lidar, Lidar)
    return [(name, it.directions.tobytes(), [it.near, it.far, it.resolution]) for name, it in lidars.items()]
