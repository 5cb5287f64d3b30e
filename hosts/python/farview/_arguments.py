"""Checks and converts arguments. Each error names its argument, and says what is wanted."""

import operator
import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native

DLPACK_CUDA = 2
# In DLPack, this number stands for CUDA's legacy default stream.
DEFAULT_STREAM = 1


def is_on_gpu(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == DLPACK_CUDA


def capsule_of(tensor: Any) -> object:
    return _without_gradient(tensor).__dlpack__(stream=DEFAULT_STREAM)


def _without_gradient(value: Any) -> Any:
    """PyTorch refuses to export a tensor that is part of a graph."""
    return value.detach() if hasattr(value, "detach") else value


def numbers(name: str, value: Any) -> NDArray[Any]:
    """Any array of real numbers, on the host."""
    if is_on_gpu(value):
        data, dtype, shape, strides = _native.copy_to_host(capsule_of(value))
        return np.ndarray(shape, dtype, data, strides=[stride * np.dtype(dtype).itemsize for stride in strides])
    try:
        array = np.asarray(_without_gradient(value))
    except ValueError as error:
        raise ValueError(f"{name} must be an array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be an array of numbers, not of {array.dtype}")
    return array


def shaped(name: str, value: Any, *shape: int | str) -> NDArray[Any]:
    """An array of finite numbers. A dimension that is given as a word may have any length."""
    array = numbers(name, value)
    if array.ndim != len(shape) or any(
        isinstance(want, int) and want != have for want, have in zip(shape, array.shape)
    ):
        raise ValueError(f"{name} must have the shape [{', '.join(map(str, shape))}], not {list(array.shape)}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array


def vector(name: str, value: Any, length: int) -> list[float]:
    return [float(part) for part in shaped(name, value, length)]


def within(name: str, value: Any, low: float, high: float) -> float:
    given = number(name, value)
    if not low <= given <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {given:g}")
    return given


def all_within(name: str, values: Any, low: float, high: float) -> list[float]:
    return [within(name, value, low, high) for value in values]


def number(name: str, value: Any) -> float:
    """It may be infinite."""
    array = numbers(name, value)
    if array.ndim != 0:
        raise ValueError(f"{name} must be one number, not an array of the shape {list(array.shape)}")
    return float(array)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    return value


def path(name: str, value: object) -> str:
    if not isinstance(value, (str, os.PathLike)):
        raise TypeError(f"{name} must be a file's path, not {type(value).__name__}")
    return os.fsdecode(value)


def whole(name: str, value: Any, low: int, high: int) -> int:
    try:
        given = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not low <= given <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {given}")
    return given


def size(value: Any) -> list[int]:
    return [whole("size", side, 1, 2**31) for side in shaped("size (width, height)", value, 2).tolist()]


def indices(name: str, array: NDArray[Any], count: int) -> bytes:
    if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= count):
        raise ValueError(f"{name} must be whole numbers from 0 to {count - 1}")
    return array.astype(np.uint32).tobytes()


def names(name: str, value: str | Iterable[str]) -> list[str]:
    """One name stands for a list of it."""
    listed = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(item, str) for item in listed):
        raise TypeError(f"{name} must be a list of names, not {value!r}")
    return listed


def choice(name: str, value: str, allowed: Sequence[str]) -> str:
    if value not in allowed:
        raise ValueError(f"{name} must be among {', '.join(allowed)}, not {value!r}")
    return value


def check_type(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a farview.{kind.__name__}, not {type(value).__name__}")
