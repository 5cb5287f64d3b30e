"""Spells the keywords of a picture as the command line's options, which the native half then parses."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _arguments

FLAGS = ("reference", "shadow_catcher", "validate")
LOAD_OPTIONS = ("scene", "variant", "project")
BATCH_OPTIONS = ("worlds", "bodies", "cameras", "quaternions", "meshes", "materials", "seed")


@dataclass
class Keywords:
    options: list[str]
    cuda_index: int | None
    moment: tuple[str | None, float | None]


def spell(keywords: Mapping[str, Any]) -> Keywords:
    given = {key: value for key, value in keywords.items() if value is not None}
    animation = given.pop("animation", None)
    time = given.pop("time", None)
    moment = (
        None if animation is None else str(animation),
        None if time is None else _arguments.within("time", time, 0, 1e6),
    )
    cuda_index = _cuda_index(given.get("device"))
    if cuda_index is not None:
        del given["device"]
    return Keywords([option for key, value in given.items() for option in _options(key, value)], cuda_index, moment)


def _cuda_index(device: object) -> int | None:
    kind, _, index = str(device).partition(":")
    if kind != "cuda":
        return None
    if index and not (index.isdecimal() and len(index) < 9):
        raise ValueError(f'device must be like "cuda:0", not {device!r}')
    return int(index or 0)


def _options(key: str, value: Any) -> list[str]:
    if key in LOAD_OPTIONS:
        raise TypeError(f"{key} is an argument of farview.load")
    if key in BATCH_OPTIONS:
        raise TypeError(f"{key} is an argument of farview.Batch")
    if key in FLAGS:
        return [f"--{key.replace('_', '-')}"] if value else []
    if key == "wholes":
        return [f"--whole={name}" for name in _arguments.names(key, value)]
    if key == "classes":
        if not isinstance(value, Mapping):
            raise TypeError("classes must map names to whole numbers")
        return [f"--class={name}={_arguments.whole(key, number, 0, 2**31 - 1)}" for name, number in value.items()]
    if key == "size" and not isinstance(value, str):
        return ["--size={}x{}".format(*_arguments.size(value))]
    return [f"--{key.replace('_', '-')}={_text(key, value)}"]


def _text(key: str, value: Any) -> str:
    if isinstance(value, (str, os.PathLike)):
        return str(os.fspath(value))
    if isinstance(value, (bool, np.bool_)):
        return "on" if value else "off"
    return ",".join(map(str, _arguments.numbers(key, value).ravel().tolist()))
