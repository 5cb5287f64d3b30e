"""Robots and their joints."""

from pathlib import Path

import farview
import numpy as np
import pytest

ARM = Path(__file__).parents[3] / "tests/fixtures/arm.urdf"
VIEW = {"size": (48, 48), "outputs": ("depth",), "eye": (0, 3, 3), "look_at": (0, 0.5, 0), "validate": True}


def test_joints_are_listed_and_set_by_name() -> None:
    scene = farview.load(ARM)
    assert [name for name, joint in scene.joints.items() if joint.is_free] == ["shoulder", "reach", "wrist"]
    scene.set_joints({"shoulder": np.pi / 2, "reach": 0.5})
    assert scene.joints["counterweight"].value == -1.25
    assert np.allclose(scene.poses(["slider"])[0, :3], (0, 0.5, -1.5))
    with pytest.raises(ValueError, match="knee"):
        scene.set_joints({"knee": 1})


def test_two_robots_have_joints_of_their_own() -> None:
    scene = farview.Scene()
    scene.add_model("left", ARM)
    scene.add_model("right", ARM, position=(5, 0, 0))
    scene.set_joints({"right/reach": 0.5})
    assert [scene.joints[f"{arm}/reach"].value for arm in ("left", "right")] == [0, 0.5]


def test_each_world_of_a_batch_is_the_robot_with_its_values() -> None:
    scene = farview.load(ARM)
    batch = farview.Batch(scene, 3, joints="all", **VIEW)
    values = np.random.default_rng(0).uniform(0, 1, (3, 3))
    depths = batch.render(joints=values).depth[:, 0]
    assert not np.array_equal(depths[0], depths[1])
    for depth, row in zip(depths, values):
        scene.set_joints(dict(zip(batch.joints, row)))
        assert np.isclose(farview.render(scene, **VIEW).depth, depth, atol=1e-4).mean() > 0.998
    with pytest.raises(ValueError, match=r"\[3, 3\]"):
        batch.render(joints=values[:2])
