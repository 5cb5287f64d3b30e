"""Batches with NumPy's arrays."""

import farview
import numpy as np
import pytest


def small_batch(scene: farview.Scene, worlds: int, **options) -> farview.Batch:
    return farview.Batch(scene, worlds=worlds, bodies=["cube"], size=(40, 32), validate=True, **options)


def scattered(worlds: int, seed: int = 0) -> np.ndarray:
    random = np.random.default_rng(seed)
    return np.concatenate(
        [random.uniform((-1, 0.5, -1), (1, 1, 1), (worlds, 1, 3)), random.normal(size=(worlds, 1, 4))], -1
    )


def test_a_world_is_the_picture_that_render_gives(yard: farview.Scene) -> None:
    shared = {"cascades": 2, "shadow_size": 256, "shadow_distance": 12, "outputs": ("color", "depth", "ids")}
    poses = scattered(3)
    pictures = small_batch(yard, 3, **shared).render(poses)
    assert pictures.color.shape == (3, 1, 32, 40, 4) and pictures.depth.shape == (3, 1, 32, 40)
    for world, (pose,) in enumerate(poses):
        yard.place("cube", position=pose[:3], quaternion=pose[3:])
        alone = farview.render(
            yard, (40, 32), gi="raster", aa="none", ao="off", bloom="off", dither=False, validate=True, **shared
        )
        assert (np.abs(alone.color.astype(int) - pictures.color[world, 0]).max(-1) > 1).mean() < 0.003
        assert np.isclose(alone.depth, pictures.depth[world, 0], atol=1e-4).mean() > 0.997
        assert (alone.ids == pictures.ids[world, 0]).mean() > 0.997
        assert alone.names == pictures.names


def test_poses_come_in_any_layout_type_and_order(yard: farview.Scene) -> None:
    batch = small_batch(yard, 3)
    poses = scattered(3).astype(np.float32)
    expected = batch.render(poses).color
    wide = np.concatenate([poses, poses], -1)
    assert all(
        np.array_equal(batch.render(given).color, expected)
        for given in (wide[..., :7], poses.tolist(), np.asfortranarray(poses))
    )
    assert np.array_equal(batch.render(poses[..., [0, 1, 2, 6, 3, 4, 5]], quaternions="wxyz").color, expected)
    assert np.array_equal(batch.render(poses[[2, 0]], worlds=[2, 0]).color, expected[[2, 0]])
    assert np.array_equal(batch.render(poses[1:2], worlds=[False, True, False]).color, expected[1:2])
    assert batch.render(poses[:0], worlds=[]).color.shape == (0, 1, 32, 40, 4)


def test_a_held_picture_outlasts_later_steps_and_its_batch(yard: farview.Scene) -> None:
    batch = small_batch(yard, 2)
    row = batch.render(scattered(2)).color[1, 0, 16]
    copy = row.copy()
    assert not any(np.array_equal(batch.render(scattered(2, seed)).color[1, 0, 16], copy) for seed in (1, 2, 3))
    batch.close()
    small_batch(yard, 2).render(scattered(2, 4))
    assert np.array_equal(row, copy)


def test_values_are_each_worlds_own(yard: farview.Scene) -> None:
    batch = small_batch(
        yard,
        3,
        outputs=("color", "ids", "intrinsics"),
        meshes=[farview.Mesh.sphere()],
        materials=[farview.Material((0, 0, 1))],
    )
    poses = np.tile(yard.poses(["cube"]), (3, 1, 1))
    plain = batch.render(poses)
    assert batch.lights == ["sun", "sky"] and batch.cameras == ["camera"]
    values = {
        "scale": 0.5,
        "visible": False,
        "color": (0, 1, 0),
        "material": 0,
        "mesh": 0,
        "light_color": (1, 0, 0),
        "light_intensity": [0, 900],
        "intrinsics": (50, 50, 20, 16),
        "background": (0, 0, 1),
    }
    for name, value in values.items():
        batch.set(worlds=[1], **{name: value})
        assert [np.array_equal(*pair) for pair in zip(batch.render(poses).color, plain.color)] == [True, False, True], (
            name
        )
        batch.set(**{name: np.nan})
    assert np.array_equal(batch.render(poses).color, plain.color)


def test_poses_that_are_not_finite_are_counted(yard: farview.Scene) -> None:
    batch = small_batch(yard, 2, outputs="ids")
    before = batch.statistics["non_finite_poses"]
    poses = scattered(2)
    poses[1, 0, 0] = np.nan
    pictures = batch.render(poses)
    assert [{batch.names[number] for number in np.unique(ids) if number} for ids in pictures.ids] == [
        {"floor", "cube"},
        {"floor"},
    ]
    assert batch.statistics["non_finite_poses"] == before + 1


def test_mistakes_name_the_argument_and_the_shape(yard: farview.Scene) -> None:
    batch = small_batch(yard, 2)
    with pytest.raises(ValueError, match=r"poses must have the shape \[2, 1, 7\].*not \[2, 7\]"):
        batch.render(np.zeros((2, 7)))
    with pytest.raises(ValueError, match="worlds must be whole numbers from 0 to 1"):
        batch.render(scattered(1), worlds=[2])
    with pytest.raises(ValueError, match=r"color must have the shape \[2, 1, 3\]"):
        batch.set(color=np.zeros(5))
    with pytest.raises(ValueError, match="roughness.*not between 0 and 1"):
        batch.set(roughness=3)
    with pytest.raises(AttributeError, match="depth.*color"):
        _ = batch.render(scattered(2)).depth
    with pytest.raises(ValueError, match='bodies.*"cup"'):
        farview.Batch(yard, 2, ["cup"], validate=True)
    with pytest.raises(ValueError, match='cameras: "cube" is not a camera'):
        small_batch(yard, 2, cameras=["cube"])
    with pytest.raises(ValueError, match='labelled: "sun" is not an object'):
        small_batch(yard, 2, labelled=["cube", "sun"])
    yard.add_frame("cube", parent="floor")
    yard.add_frame("twin", parent="floor")
    yard.add_frame("twin", parent="camera")
    with pytest.raises(ValueError, match="2 entities are named.*floor/twin"):
        farview.Batch(yard, 2, ["twin"], validate=True)
    assert farview.Batch(yard, 2, ["floor/twin"], validate=True).bodies == ["floor/twin"]
