"""Scenes, from files and from arrays."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native, _rotations
from ._assets import Material, Mesh

if TYPE_CHECKING:
    from typing_extensions import Unpack

Path = str | os.PathLike[str]
Axis = Literal["x", "y", "z"]


class Placement(TypedDict, total=False):
    """Where an entity is, in its parent's frame."""

    parent: str | None
    position: ArrayLike
    quaternion: ArrayLike
    look_at: ArrayLike
    up: ArrayLike
    scale: ArrayLike


class Joint(NamedTuple):
    """A joint of a robot. Its value and limits are in radians, or in metres if it is prismatic."""

    kind: str
    """One of "fixed", "revolute", "continuous" and "prismatic"."""
    limits: tuple[float, float] | None
    is_free: bool
    """Whether it has a value of its own, which means that it moves and mimics no other joint."""
    value: float


class Scene:
    """Named entities in a hierarchy of frames. `Scene()` is empty, and `farview.load` reads one from a file.

    Each `add_` method takes the entity's name, and these keywords:

    - `parent`: the name or path of the entity whose frame it is in.
    - `position`: x, y, z in that frame.
    - `quaternion`: x, y, z, w. Or else `look_at`, a point that its -Z is turned to, with its +Y towards `up`.
    - `scale`: one number, or three.

    A scene without lights is drawn in a studio, and one without ambient light gets a little of the studio's.
    """

    def __init__(self) -> None:
        self._native = _native.Scene()

    def add_frame(self, name: str, **placement: "Unpack[Placement]") -> None:
        """Adds an entity that only carries others."""
        self._native.add_frame(_place(name, placement))

    def add_mesh(
        self,
        name: str,
        mesh: Mesh,
        material: Material | None = None,
        *,
        shadows: bool = True,
        value: ArrayLike = (0, 0, 0, 0),
        **placement: "Unpack[Placement]",
    ) -> None:
        """Adds an object. Without `shadows` it casts none. `value` is four numbers for its material's shader."""
        material = Material() if material is None else material
        _arguments.check_type("mesh", mesh, Mesh)
        _arguments.check_type("material", material, Material)
        numbers = _arguments.vector("value", value, 4)
        self._native.add_mesh(_place(name, placement), mesh._native, material._native, bool(shadows), numbers)

    def add_model(
        self,
        name: str,
        path: Path,
        *,
        up_axis: Axis | None = None,
        package_paths: Path | Iterable[Path] = (),
        collision: bool = False,
        **placement: "Unpack[Placement]",
    ) -> None:
        """Adds all that a file holds, under one entity. Its cameras are drawn only if a batch names them.

        `up_axis` is what `farview.load` calls `up`, and `package_paths` and `collision` are as they are there.
        """
        options = (None, None, _axis("up_axis", up_axis), _folders(package_paths), bool(collision))
        known = len(self.warnings)
        self._native.add_model(_place(name, placement), _arguments.path("path", path), options)
        _warn(path, self.warnings[known:])

    def add_camera(
        self,
        name: str,
        *,
        fov: float = 60.0,
        intrinsics: ArrayLike | None = None,
        size: Sequence[int] | None = None,
        height: float | None = None,
        near: float = 0.01,
        far: float | None = None,
        **placement: "Unpack[Placement]",
    ) -> None:
        """Adds a camera with a vertical field of view of `fov` degrees.

        With `intrinsics`, OpenCV's fx, fy, cx and cy, it is calibrated instead, for pictures of `size` or else of any size that is
        drawn. With `height` it is orthographic, and sees that many metres from top to bottom.
        """
        if intrinsics is not None and height is not None:
            raise ValueError("give either intrinsics or height")
        if intrinsics is None and size is not None:
            raise ValueError("size is only for a camera with intrinsics; otherwise give it to render or Batch")
        sides = [0, 0] if size is None else _arguments.size(size)
        pinhole = None if intrinsics is None else (_arguments.vector("intrinsics", intrinsics, 4), sides)
        if pinhole is not None:
            _arguments.all_within("the focal lengths in intrinsics", pinhole[0][:2], 1e-3, 1e7)
        near = _arguments.within("near", near, 1e-9, 1e30)
        self._native.add_camera(
            _place(name, placement),
            pinhole,
            None if height is None else _arguments.within("height", height, 1e-9, 1e30),
            _arguments.within("fov", fov, 0.001, 179.9),
            near,
            None if far is None else _arguments.within("far", far, near, np.inf),
        )

    def add_light(
        self,
        name: str,
        kind: Literal["sun", "point", "spot", "ambient"],
        intensity: float,
        *,
        color: ArrayLike = (1, 1, 1),
        shadows: bool = True,
        cone: ArrayLike = (0, 45),
        environment: Path | None = None,
        **placement: "Unpack[Placement]",
    ) -> None:
        """Adds a light. `intensity` is in lux for a sun, candela for a point or a spot, and nits for ambient light.

        `cone` is a spot's inner and outer angle from its axis, in degrees. Ambient light may come from an `environment`, an .hdr or
        .exr panorama.
        """
        _arguments.choice("kind", kind, ("sun", "point", "spot", "ambient"))
        if environment is not None and kind != "ambient":
            raise ValueError('environment is only for a light of the kind "ambient"')
        light = (
            _arguments.all_within("color", _arguments.vector("color", color, 3), 0, 1e6),
            _arguments.within("intensity", intensity, 0, 1e30),
            bool(shadows),
        )
        inner, outer = _arguments.all_within("cone", _arguments.vector("cone", cone, 2), 0, 90)
        if inner > outer:
            raise ValueError("cone must have its inner angle first")
        panorama = None if environment is None else _arguments.path("environment", environment)
        self._native.add_light(_place(name, placement), kind, light, (inner, outer), panorama)

    def place(
        self,
        name: str,
        *,
        position: ArrayLike | None = None,
        quaternion: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> None:
        """Moves an entity in its parent's frame. Batches that have been made already do not change."""
        self._native.place(
            _arguments.text("name", name),
            None if position is None else _arguments.vector("position", position, 3),
            None if quaternion is None else _arguments.vector("quaternion", quaternion, 4),
            None if scale is None else _scale(scale),
        )

    def set_joints(self, values: Mapping[str, float]) -> None:
        """Sets joints of robots by name, in radians or metres. Batches that have been made already do not change.

        Where several robots have a joint of one name, put the robot's name before it, as in "left arm/elbow".
        """
        if not isinstance(values, Mapping):
            raise TypeError("values must map joints' names to numbers")
        pairs = [(_arguments.text("each key", name), _arguments.number(name, value)) for name, value in values.items()]
        for message in self._native.set_joints(pairs):
            warnings.warn(message, stacklevel=2)

    @property
    def joints(self) -> dict[str, Joint]:
        """The joints of all its robots, by the names that `set_joints` and `Batch` take."""
        return {
            name: Joint(kind, None if limits is None else (limits[0], limits[1]), is_free, value)
            for name, kind, limits, is_free, value in self._native.joints()
        }

    def poses(self, names: Iterable[str]) -> NDArray[np.float64]:
        """Where entities are in the world: [names, 7], as a batch takes the poses of its bodies."""
        return np.array(self._native.poses(_arguments.names("names", names))).reshape(-1, 7)

    @property
    def names(self) -> dict[int, str]:
        """The name of each entity that has one, by its id."""
        return {number: name for number, name, _ in self._native.entities()}

    @property
    def paths(self) -> dict[int, str]:
        """The same entities' paths, such as `street/car[1]/wheel`, which serve wherever a name is ambiguous."""
        return {number: path for number, _, path in self._native.entities()}

    @property
    def warnings(self) -> list[str]:
        """What is not drawn as its files' authors meant."""
        return self._native.warnings()


def load(
    path: Path,
    *,
    scene: int | str | None = None,
    variant: int | str | None = None,
    project: Path | None = None,
    up: Axis | None = None,
    package_paths: Path | Iterable[Path] = (),
    collision: bool = False,
) -> Scene:
    """Reads a glTF, OBJ, STL, PLY, COLLADA or URDF file, or a scene file.

    - `scene` and `variant` choose among a glTF file's, and `project` is a file of settings.
    - `up` is the axis of a model's file that points up, in place of the one that its format has.
    - `package_paths` are folders in which a robot's `package://` paths are looked for first.
    - `collision` loads a robot's collision geometry instead of its visual geometry.
    """
    options = (_text(scene), _text(variant), _axis("up", up), _folders(package_paths), bool(collision))
    loaded = Scene()
    project = None if project is None else _arguments.path("project", project)
    loaded._native = _native.Scene.load(_arguments.path("path", path), options, project)
    _warn(path, loaded.warnings)
    return loaded


def _text(choice: int | str | None) -> str | None:
    return None if choice is None else str(choice)


def _axis(name: str, axis: str | None) -> str | None:
    return None if axis is None else _arguments.choice(name, axis, ("x", "y", "z"))


def _folders(paths: Path | Iterable[Path]) -> list[str]:
    listed = paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    return [_arguments.path("each of package_paths", path) for path in listed]


def _warn(path: Path, messages: list[str]) -> None:
    for message in messages:
        warnings.warn(f"{os.fspath(path)}: {message}", stacklevel=3)


def _scale(scale: ArrayLike) -> list[float]:
    given = _arguments.numbers("scale", scale)
    return _arguments.vector("scale", np.repeat(given, 3) if given.ndim == 0 else given, 3)


def _place(name: str, placement: Placement) -> tuple[str, str | None, list[float], list[float], list[float]]:
    _arguments.text("name", name)
    for key in placement.keys() - Placement.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {key!r}")
    position = _arguments.vector("position", placement.get("position", (0, 0, 0)), 3)
    quaternion = _arguments.vector("quaternion", placement.get("quaternion", (0, 0, 0, 1)), 4)
    if "look_at" in placement:
        if "quaternion" in placement:
            raise ValueError("give either quaternion or look_at")
        direction = np.subtract(_arguments.vector("look_at", placement["look_at"], 3), position)
        quaternion = _rotations.looking(direction, np.array(_arguments.vector("up", placement.get("up", (0, 1, 0)), 3)))
    parent = placement.get("parent")
    return (
        name,
        None if parent is None else _arguments.text("parent", parent),
        position,
        quaternion,
        _scale(placement.get("scale", 1)),
    )
