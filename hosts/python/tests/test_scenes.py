"""Scenes, and single pictures of them."""

import os
import subprocess
from pathlib import Path

import farview
import numpy as np
import pytest
from PIL import Image

DEMO = Path(__file__).parents[2] / "examples/demo.gltf"
QUICK = {"validate": True, "aa": "none", "gi": "raster", "shadow_size": 128}


def test_a_picture_is_the_command_lines(tmp_path: Path) -> None:
    options = [
        "--size",
        "64x48",
        "--samples",
        "2",
        "--shadow-size",
        "128",
        "--fov",
        "40",
        "--background",
        "transparent",
    ]
    subprocess.run([os.environ["FARVIEW_PROGRAM"], "render", DEMO, "-o", tmp_path / "a.png", *options], check=True)
    picture = farview.render(
        farview.load(DEMO), size=(64, 48), samples=2, shadow_size=128, fov=40, background="transparent", validate=True
    )
    assert len(np.unique(picture.color.reshape(-1, 4), axis=0)) > 100
    assert np.array_equal(picture.color, np.asarray(Image.open(tmp_path / "a.png")))


def test_the_environments_strength_and_rotation_reach_pictures_and_batches() -> None:
    scene = farview.Scene()
    square = farview.Mesh([(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)], [(0, 1, 2), (0, 2, 3)])
    scene.add_mesh("card", square, position=(0, 0, -1))
    scene.add_camera("eye")

    def brightness(**light: float) -> float:
        options = {"size": (4, 4), "outputs": ["radiance"], "env": "studio", "ao": "off", **QUICK, **light}
        # A batch has no shadows of an environment.
        picture = float(farview.render(scene, env_shadows=False, **options).radiance.mean())
        batch = farview.Batch(scene, worlds=1, bodies=[], **options)
        assert float(batch.render(np.zeros((1, 0, 7), np.float32)).radiance.mean()) == pytest.approx(picture, rel=0.01)
        return picture

    plain = brightness()
    assert brightness(env_strength=0.5) == pytest.approx(plain / 2, rel=0.01)
    assert brightness(env_rotation=-180) < 0.9 * plain


def test_a_scene_from_arrays_has_its_colours_depths_normals_and_labels() -> None:
    scene = farview.Scene()
    square = farview.Mesh(
        [(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)], [(0, 1, 2), (0, 2, 3)], uvs=[(0, 0), (0, 1), (1, 1), (1, 0)]
    )
    texels = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]], np.uint8)
    scene.add_frame("stand", position=(0, 0, -3))
    scene.add_mesh(
        "card",
        square,
        farview.Material((1, 1, 1), texture=texels.repeat(8, 0).repeat(8, 1), unlit=True),
        parent="stand",
    )
    scene.add_camera("camera", height=4)
    outputs = ("color", "radiance", "depth", "normals", "ids", "classes", "flow")
    picture = farview.render(scene, (16, 16), outputs, classes={"stand": 5}, bloom="off", **QUICK)

    assert np.array_equal(picture.color[5::4, 5::4, :3][:2, :2], texels)
    assert np.allclose(picture.depth[4:12, 4:12], 3) and np.isinf(picture.depth).sum() == 256 - 64
    assert np.allclose(picture.normals[8, 8], (0, 0, 1))
    assert picture.names == {picture.ids[8, 8]: "card"} and list(picture.paths.values()) == ["stand/card"]
    assert np.array_equal(picture.classes, 5 * (picture.ids > 0))
    assert {name: (array.dtype.name, array.shape[2:]) for name, array in picture.items()} == {
        "color": ("uint8", (4,)),
        "radiance": ("float32", (3,)),
        "depth": ("float32", ()),
        "normals": ("float32", (3,)),
        "ids": ("int32", ()),
        "classes": ("int32", ()),
        "flow": ("float32", (2,)),
    }

    scene.place("stand", position=(0, 0, -5))
    assert np.allclose(farview.render(scene, (16, 16), "depth", **QUICK).depth[8, 8], 5)
    assert np.allclose(scene.poses(["card"]), [[0, 0, -5, 0, 0, 0, 1]])


def test_each_model_can_have_one_id() -> None:
    scene = farview.Scene()
    scene.add_model("left", DEMO, position=(-9, 0, 0))
    scene.add_model("right", DEMO, position=(9, 0, 0))
    assert len(farview.render(scene, (96, 48), "ids", **QUICK).names) > 4
    assert sorted(farview.render(scene, (96, 48), "ids", ids="models", **QUICK).names.values()) == ["left", "right"]


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda _: farview.load("nowhere.glb"), FileNotFoundError, "nowhere.glb"),
        (
            lambda _: farview.Mesh(np.zeros((3, 2)), [(0, 1, 2)]),
            ValueError,
            r"vertices must have the shape \[vertices, 3\]",
        ),
        (lambda _: farview.Mesh(np.eye(3), [(0, 1, 3)]), ValueError, "faces must be whole numbers from 0 to 2"),
        (lambda _: farview.Material(roughness=2), ValueError, "roughness"),
        (lambda yard: yard.add_frame("a", parent="nobody"), ValueError, "parent.*nobody"),
        (lambda yard: yard.add_frame("a", place=(0, 0, 0)), TypeError, "place"),
        (lambda yard: yard.add_frame("a", quaternion=(0, 0, 0, 0)), ValueError, "quaternion"),
        (
            lambda _: farview.Mesh(np.eye(3), [(0, 1, 2)], colors=np.eye(3) * 255),
            ValueError,
            "colors must be from 0 to 1",
        ),
        (lambda yard: yard.add_frame("a", parent=3), TypeError, "parent must be a str"),
        (lambda yard: yard.add_model("a", None), TypeError, "path must be"),
        (lambda yard: yard.add_camera("a", near=2, far=1), ValueError, "far must be from 2"),
        (lambda yard: yard.add_camera("a", size=(8, 8)), ValueError, "size is only for"),
        (lambda yard: yard.add_light("a", "spot", 1, cone=(50, 10)), ValueError, "cone"),
        (lambda yard: yard.add_light("a", "point", 1, color=(-1, 0, 0)), ValueError, "color"),
        (lambda yard: farview.render(yard, cameras=["camera"]), TypeError, "cameras is an argument of farview.Batch"),
        (lambda yard: farview.render(yard, size=(8,)), ValueError, "size"),
        (lambda yard: farview.render(yard, outputs=["colour"]), ValueError, "outputs.*colour"),
        (lambda yard: farview.render(yard, gi="sometimes"), ValueError, "sometimes.*gi"),
        (lambda yard: farview.render(yard, shiny=3), TypeError, "shiny"),
        (lambda yard: farview.render(yard, device="no such card"), farview.Error, "no suitable Vulkan device"),
        (lambda yard: farview.render(yard, device="cuda:99"), farview.Error, "CUDA"),
    ],
)
def test_a_mistake_names_its_argument(yard: farview.Scene, call, kind: type[Exception], words: str) -> None:
    with pytest.raises(kind, match=words):
        call(yard)
