"""What drawing returns."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _native

# By DLPack, a consumer that names this does the waiting itself.
NO_STREAM = -1

IMAGES = ("color", "radiance", "depth", "normals", "ids", "classes", "flow")
OUTPUTS = (*IMAGES, "ranges", "boxes", "poses", "intrinsics", "extrinsics")


class CudaArray:
    """An output on the GPU. Pass it to `torch.from_dlpack`, `jax.dlpack.from_dlpack` or `cupy.from_dlpack`.

    The GPU may still be drawing it, and the stream on which it becomes a tensor waits for that. Its memory is reused once it and
    every tensor made from it have been dropped.
    """

    def __init__(self, native: _native.CudaArray) -> None:
        self._native = native
        self.shape = tuple(native.shape)
        self.dtype = np.dtype(native.dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _arguments.DLPACK_CUDA, self._native.device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: object = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("a picture is only lent where it is; copy the tensor that is made from it")
        if stream != NO_STREAM:
            self._native.hold_stream(stream or _arguments.DEFAULT_STREAM)
        return self._native.capsule()

    def wait(self) -> None:
        """Blocks until the GPU has drawn it, and the other outputs of its step."""
        self._native.wait()

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        return _arguments.numbers("the picture", self).copy()

    def __repr__(self) -> str:
        return f"CudaArray(shape={self.shape}, dtype={self.dtype}, device='cuda:{self._native.device}')"


class _Lender:
    """NumPy keeps this as the base of an array, and so keeps its memory."""

    def __init__(self, native: _native.HostArray) -> None:
        self._native = native
        self.__array_interface__ = {
            "version": 3,
            "shape": tuple(native.shape),
            "typestr": np.dtype(native.dtype).str,
            "data": (native.address, False),
        }


def as_numpy(native: _native.HostArray) -> NDArray[Any]:
    return np.asarray(_Lender(native))


class Pictures(Mapping[str, Any]):
    """The outputs that were asked for, as attributes and by name. Each is a NumPy array, or a `CudaArray` for poses on the GPU.

    A batch's start with the axes [worlds, cameras], and `render`'s have neither.
    """

    color: Any
    """uint8 [height, width, 4]: sRGB and alpha."""
    radiance: Any
    """float32 [height, width, 3]: nits."""
    depth: Any
    """float32 [height, width]: metres along the camera's axis, and infinity for the background."""
    normals: Any
    """float32 [height, width, 3]: in the world's frame."""
    ids: Any
    """int32 [height, width]: 0 for the background. `names` and `paths` say what the others stand for."""
    classes: Any
    """int32 [height, width]: 0 for the background, and for what has no class."""
    flow: Any
    """float32 [height, width, 2]: the pixels, right and down, that the surface has moved since the previous step."""
    ranges: Any
    """float32 [rays], with no axis of cameras: metres along each lidar's rays in turn, and infinity for a miss."""
    boxes: Any
    """float32 [labels, 6]: left, top, width, height, area in pixels, and visible share."""
    poses: Any
    """float32 [labels, 4, 4]: from each label's frame to OpenCV's frame of the camera."""
    intrinsics: Any
    """float32 [3, 3]: OpenCV's K."""
    extrinsics: Any
    """float32 [4, 4]: from the world to OpenCV's frame of the camera."""

    def __init__(
        self, arrays: Mapping[str, Any], names: dict[int, str], paths: dict[int, str], labels: list[int]
    ) -> None:
        vars(self).update(arrays)
        self.names = names
        """The name behind each id."""
        self.paths = paths
        """The path behind each id."""
        self.labels = labels
        """The ids along the axis of labels."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no output {name!r}; `outputs` asked for {', '.join(self)}")

    def __getitem__(self, name: str) -> Any:
        if name not in OUTPUTS:
            raise KeyError(name)
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in OUTPUTS if name in vars(self))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __repr__(self) -> str:
        return f"Pictures({', '.join(f'{name}={list(array.shape)}' for name, array in self.items())})"


def output_names(outputs: Any) -> list[str]:
    listed = [_arguments.choice("outputs", name, OUTPUTS) for name in _arguments.names("outputs", outputs)]
    if not listed:
        raise ValueError("outputs must name at least one")
    return listed
