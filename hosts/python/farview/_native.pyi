from collections.abc import Sequence
from os import PathLike
from typing import Any, TypeAlias, final

_Path: TypeAlias = str | PathLike[str]
_Numbers: TypeAlias = Sequence[float]
_Place: TypeAlias = tuple[str, str | None, _Numbers, _Numbers, _Numbers]
_Named: TypeAlias = tuple[int, str, str]

class Error(RuntimeError): ...

@final
class Mesh:
    def __new__(
        cls, positions: bytes, indices: bytes, normals: bytes | None, uvs: bytes | None, colors: bytes | None
    ) -> Mesh: ...
    @staticmethod
    def box_() -> Mesh: ...
    @staticmethod
    def sphere() -> Mesh: ...
    @staticmethod
    def plane() -> Mesh: ...

@final
class Material:
    def __new__(
        cls,
        color: _Numbers,
        surface: _Numbers,
        emission: _Numbers,
        texture: tuple[int, int, bytes] | None,
        double_sided: bool,
        unlit: bool,
    ) -> Material: ...

@final
class Scene:
    @staticmethod
    def load(path: _Path, scene: str | None, variant: str | None, project: _Path | None) -> Scene: ...
    def add_frame(self, place: _Place) -> None: ...
    def add_mesh(self, place: _Place, mesh: Mesh, material: Material, casts_shadows: bool) -> None: ...
    def add_model(self, place: _Place, path: _Path) -> None: ...
    def add_camera(
        self,
        place: _Place,
        pinhole: tuple[_Numbers, Sequence[int]] | None,
        height: float | None,
        fov: float,
        near: float,
        far: float | None,
    ) -> None: ...
    def add_light(
        self, place: _Place, kind: str, light: tuple[_Numbers, float, bool], cone: _Numbers, environment: _Path | None
    ) -> None: ...
    def place(
        self, name: str, position: _Numbers | None, quaternion: _Numbers | None, scale: _Numbers | None
    ) -> None: ...
    def poses(self, names: list[str]) -> list[list[float]]: ...
    def entities(self) -> list[_Named]: ...
    def warnings(self) -> list[str]: ...

@final
class HostArray:
    address: int
    shape: list[int]
    dtype: str

@final
class CudaArray:
    shape: list[int]
    dtype: str
    device: int
    def capsule(self) -> object: ...

@final
class Batch:
    cameras: list[_Named]
    lights: list[_Named]
    labels: list[_Named]
    names: list[_Named]
    def __new__(cls, scene: Scene, request: dict[str, Any]) -> Batch: ...
    def render_on_host(
        self, poses: bytes, is_double: bool, is_w_first: bool, worlds: bytes | None
    ) -> dict[str, HostArray]: ...
    def render_on_gpu(self, capsule: object, is_w_first: bool, worlds: bytes | None) -> dict[str, CudaArray]: ...
    def value_shape(self, name: str) -> list[int]: ...
    def set(self, name: str, numbers: bytes, worlds: bytes | None) -> None: ...
    def cut_history(self, worlds: bytes | None) -> None: ...
    def report(self) -> str: ...
    def close(self) -> None: ...

def render(
    scene: Scene,
    options: list[str],
    cuda_index: int | None,
    moment: tuple[str | None, float | None],
    outputs: list[str],
) -> tuple[dict[str, HostArray], list[_Named]]: ...
def copy_to_host(capsule: object) -> tuple[bytes, str, list[int], list[int]]: ...
def list_devices() -> str: ...
def validation_findings() -> list[str]: ...
def close_devices() -> None: ...
