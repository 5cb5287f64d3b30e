"""Every test draws under the validation layer, and fails on any finding."""

from collections.abc import Iterator

import farview
import pytest


@pytest.fixture(autouse=True)
def no_findings() -> Iterator[None]:
    yield
    assert farview.validation_findings() == []


@pytest.fixture
def yard() -> farview.Scene:
    """A red cube on a floor, seen from above and aside."""
    scene = farview.Scene()
    scene.add_mesh("floor", farview.Mesh.plane(), scale=8)
    scene.add_mesh("cube", farview.Mesh.box(), farview.Material((0.8, 0.1, 0.1)), position=(0, 0.5, 0))
    scene.add_light("sun", "sun", 3000, position=(-2, 3, 1), look_at=(0, 0, 0))
    scene.add_light("sky", "ambient", 200)
    scene.add_camera("camera", position=(1.5, 2, 3), look_at=(0, 0.3, 0))
    return scene
