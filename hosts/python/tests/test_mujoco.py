"""MuJoCo's models, against the rays that MuJoCo itself casts."""

import farview.mujoco
import mujoco
import numpy as np
import pytest

MODEL = """
<mujoco>
  <asset>
    <texture name="checks" type="2d" builtin="checker" rgb1="1 0 0" rgb2="0 0 1" width="64" height="64"/>
    <material name="checks" texture="checks" texrepeat="2 2" specular="0"/>
    <mesh name="wedge" vertex="0 0 0  .5 0 0  0 .4 0  0 0 .6"/>
    <hfield name="hill" nrow="3" ncol="4" size=".5 .4 .3 .1" elevation="0 0 1 0  0 3 2 1  1 0 0 0"/>
  </asset>
  <worldbody>
    <light type="directional" dir="1 1 -2"/>
    <geom name="floor" type="plane" size="3 3 1" material="checks"/>
    <geom type="hfield" hfield="hill" pos="-1 .6 .1"/>
    <geom name="hidden" size=".4" pos="0 -1 1" group="3"/>
    <geom type="mesh" mesh="wedge" pos="-1 -.8 0"/>
    <camera name="front" pos="0 -3 2.2" xyaxes="1 0 0 0 .6 .8"/>
    <body pos="0 0 .8">
      <joint type="ball"/>
      <geom name="front" type="capsule" size=".12 .3"/>
      <geom type="box" size=".1 .2 .15" pos=".5 0 0"/>
      <camera name="wrist" pos="0 0 1.5" fovy="80"/>
      <body pos="0 .5 0">
        <joint axis="1 0 0"/>
        <geom type="cylinder" size=".15 .2"/>
        <geom type="ellipsoid" size=".1 .2 .3" pos=".7 0 0"/>
        <geom type="sphere" size=".2" pos="-.5 0 0"/>
      </body>
    </body>
  </worldbody>
</mujoco>
"""
SIZE = 96


def cast_rays(model: mujoco.MjModel, data: mujoco.MjData, camera: int) -> tuple[np.ndarray, np.ndarray]:
    slopes = (np.arange(SIZE) - (SIZE - 1) / 2) / (SIZE / 2) * np.tan(np.radians(model.cam_fovy[camera]) / 2)
    x, y = np.meshgrid(slopes, -slopes)
    rays = np.stack([x, y, -np.ones_like(x)], -1) @ data.cam_xmat[camera].reshape(3, 3).T
    geoms = np.zeros((SIZE * SIZE, 1), np.int32)
    groups = np.array([1, 1, 1, 0, 0, 0], np.uint8)
    depths = np.array(
        [
            mujoco.mj_ray(model, data, data.cam_xpos[camera], ray, groups, 1, -1, geom)
            for ray, geom in zip(rays.reshape(-1, 3), geoms)
        ]
    )
    return np.where(depths < 0, np.inf, depths).reshape(SIZE, SIZE), geoms.reshape(SIZE, SIZE)


def test_depth_and_ids_are_mujocos_own() -> None:
    model = mujoco.MjModel.from_xml_string(MODEL)
    worlds = [mujoco.MjData(model) for _ in range(3)]
    for data, qpos in zip(worlds, [(1, 0, 0, 0, 0), (0.9, 0.2, -0.3, 0.2, 1), (0.1, 0.2, 0.1, 0.95, -2)]):
        data.qpos = qpos
        mujoco.mj_forward(model, data)
    scene = farview.mujoco.Scene(model)
    pictures = scene.batch(3, size=(SIZE, SIZE), outputs=("color", "depth", "ids"), validate=True).render(
        scene.poses_of(worlds)
    )
    for world, data in enumerate(worlds):
        for camera in range(2):
            depths, geoms = cast_rays(model, data, camera)
            assert len(np.unique(geoms)) > 5
            agree = (scene.geom_of_id[pictures.ids[world, camera]] == geoms) & np.isclose(
                pictures.depth[world, camera], depths, atol=5e-3
            )
            assert agree.mean() > 0.995, (world, camera)

    floor = pictures.color[0, 0][scene.geom_of_id[pictures.ids[0, 0]] == 0].astype(int)
    assert 0.3 < (floor[:, 0] > floor[:, 2] + 50).mean() < 0.7 and 0.3 < (floor[:, 2] > floor[:, 0] + 50).mean() < 0.7


def test_every_rotation_survives_the_trip_through_a_matrix() -> None:
    model = mujoco.MjModel.from_xml_string(
        '<mujoco><worldbody><body><freejoint/><geom size="1"/><light dir="0 0 -1"/></body></worldbody></mujoco>'
    )
    scene = farview.mujoco.Scene(model)
    data = mujoco.MjData(model)
    for wxyz in [*np.eye(4), *np.random.default_rng(0).normal(size=(50, 4))]:
        data.qpos[3:] = wxyz / np.linalg.norm(wxyz)
        mujoco.mj_forward(model, data)
        geom, light = (np.roll(pose[3:], 1) / np.linalg.norm(pose[3:]) for pose in scene.poses_of(data)[0])
        direction = np.zeros(3)
        mujoco.mju_rotVecQuat(direction, np.array([0.0, 0, -1]), light)
        assert np.isclose(abs(geom @ data.qpos[3:]), 1) and np.allclose(direction, data.light_xdir[0])


def test_another_models_data_is_an_error() -> None:
    scene = farview.mujoco.Scene(mujoco.MjModel.from_xml_string(MODEL))
    with pytest.raises(ValueError, match="data must have the 9 geoms"):
        scene.poses_of(mujoco.MjData(mujoco.MjModel.from_xml_string("<mujoco/>")))
    with pytest.raises(TypeError, match="data must be.*not MjModel"):
        scene.poses_of(scene.model)
