"""One picture of a scene."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from . import _arguments, _keywords, _native
from ._batch import Batch
from ._pictures import IMAGES, Pictures, as_numpy, output_names
from ._scene import Scene
from ._sensors import Lens, Lidar


class _OneWorld(Batch):
    """A batch with the command line's defaults."""

    _is_for_speed = False


def render(
    scene: Scene,
    size: Sequence[int] | None = None,
    outputs: Iterable[str] = ("color",),
    *,
    lens: Lens | None = None,
    lidars: Mapping[str, Lidar] | None = None,
    labelled: Iterable[str] | None = None,
    **options: Any,
) -> Pictures:
    """Draws a scene as `farview render` does, without holding the GIL, and returns NumPy arrays.

    `size` is the width and height; by default it is 1920 by 1080, or a calibrated camera's own. `outputs` names arrays of `Pictures`.
    `lens`, `lidars` and `labelled` are as in `Batch`.

    The other keywords are the command line's options, with `_` for `-`, and with numbers and tuples as they are in Python:
    `camera="top"`, `eye=(0, 1, 3)`, `gi="raster"`, `aa="none"`, `env="studio"`, `background="transparent"`, `time=0.5`,
    `device="cuda:0"`. `ids="models"` and `wholes=["arm"]` give wholes one id, and `classes={"cup": 2}` gives classes.
    """
    _arguments.check_type("scene", scene, Scene)
    wanted = output_names(outputs)
    keywords = _keywords.spell({"size": size, **options})
    if lens is None and all(name in IMAGES for name in wanted):
        arrays, shown = _native.render(scene._native, keywords.options, keywords.cuda_index, keywords.moment, wanted)
        names = {number: name for number, name, _ in shown}
        paths = {number: path for number, _, path in shown}
        return Pictures({name: as_numpy(array) for name, array in arrays.items()}, names, paths, [])

    if "flow" in wanted or options.get("camera") == "all":
        raise ValueError(
            'flow and camera="all" cannot be combined with a lens, a lidar or labels here; use farview.Batch'
        )
    batch = _OneWorld(scene, size=size, outputs=wanted, lens=lens, lidars=lidars, labelled=labelled, **options)
    pictures = batch.render()
    first = {name: array[0] if name == "ranges" else array[0, 0] for name, array in pictures.items()}
    return Pictures(first, batch.names, batch.paths, batch.labels)
