"""MuJoCo's textures, cameras and lights, against its own OpenGL renderer. Without a display, set MUJOCO_GL=osmesa."""

import farview.mujoco
import mujoco
import numpy as np
import pytest

SIZE = 96
SHAPES = """
<mujoco>
  <visual><quality offsamples="0"/><headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/></visual>
  <asset>
    <texture name="patches" type="{kind}" builtin="checker" width="128" height="128"/>
    <material name="patches" texture="patches" texrepeat="1.5 1" texuniform="{is_uniform}" specular="0"/>
    <mesh name="wedge" vertex="0 0 0  .9 0 0  0 .7 0  0 0 .6"/>
    <hfield name="hill" nrow="3" ncol="4" size=".5 .4 .3 .1" elevation="0 0 1 0  0 3 2 1  1 0 0 0"/>
  </asset>
  <worldbody>
    <geom {geom} material="patches"/>
    <camera pos="1 .7 1.2" mode="targetbody" target="world"/>
  </worldbody>
</mujoco>
"""
SOLIDS = [
    'type="box" size=".5 .4 .2"',
    'type="sphere" size=".5"',
    'type="ellipsoid" size=".5 .3 .4"',
    'type="capsule" size=".3 .2"',
    'type="cylinder" size=".3 .4"',
    'type="mesh" mesh="wedge"',
    'type="hfield" hfield="hill"',
]
PLANES = ['type="plane" size=".5 .4 1"', 'type="plane" size="0 0 1"', 'type="plane" size=".5 0 1"']
YARD = """
<mujoco>
  <visual><quality offsamples="0"/></visual>
  <asset><material name="matt" rgba=".7 .5 .3 1" specular="0"/></asset>
  <worldbody>
    <light type="directional" dir="-1 -1 -1.5" diffuse=".5 .5 .5"/>
    <geom type="plane" size="1 .8 1" material="matt"/>
    <geom type="box" size=".3 .2 .25" pos=".2 0 .25" euler="0 0 30" material="matt"/>
    <camera pos="0 -2 2" xyaxes="1 0 0 0 1 1" {camera}/>
  </worldbody>
</mujoco>
"""


def draw_both(model: mujoco.MjModel, **options) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Our picture, and MuJoCo's."""
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    scene = farview.mujoco.Scene(model)
    batch = scene.batch(size=(SIZE, SIZE), outputs=("color", "ids"), validate=True, **options)
    pictures = batch.render(scene.poses_of(data))
    with mujoco.Renderer(model, SIZE, SIZE) as renderer:
        renderer.update_scene(data, 0 if model.ncam else -1)
        color = renderer.render()
        renderer.enable_segmentation_rendering()
        geoms = renderer.render()[..., 0]
    ours = {"color": pictures.color[0, 0, ..., :3], "geoms": scene.geom_of_id[pictures.ids[0, 0]]}
    return ours, {"color": color, "geoms": geoms}


@pytest.mark.parametrize("is_uniform", ["false", "true"])
@pytest.mark.parametrize(("kind", "geom"), [("2d", geom) for geom in SOLIDS + PLANES] + [("cube", it) for it in SOLIDS])
def test_a_texture_lies_where_mujoco_puts_it(kind: str, geom: str, is_uniform: str) -> None:
    model = mujoco.MjModel.from_xml_string(SHAPES.format(kind=kind, geom=geom, is_uniform=is_uniform))
    # Each patch is one of eight pure colours, so a texture in the wrong place agrees in about an eighth of the pixels.
    patches = np.random.default_rng(0).integers(2, size=(model.tex_height[0] // 32, 4, 3)) * 255
    model.tex_data[:] = patches.repeat(32, 0).repeat(32, 1).ravel()
    ours, theirs = draw_both(model, tonemap="none")
    # Between patches, MuJoCo filters the display's values and we filter light.
    is_pure = (np.abs(theirs["color"] - 127.5) > 100).all(-1) & (theirs["geoms"] == 0)
    agree = ((ours["color"] > 160) == (theirs["color"] > 160)).all(-1)
    assert is_pure.sum() > 500
    assert agree[is_pure].mean() > 0.97


@pytest.mark.parametrize(
    "camera",
    [
        'fovy="50"',
        'projection="orthographic" fovy="2.5"',
        'resolution="96 96" sensorsize=".03 .03" focal=".03 .036" principal=".004 -.002"',
        'resolution="480 480" sensorsize=".032 .024" focalpixel="500 520" principalpixel="-50 30"',
    ],
)
def test_a_camera_sees_what_mujocos_does(camera: str) -> None:
    ours, theirs = draw_both(mujoco.MjModel.from_xml_string(YARD.format(camera=camera)))
    assert set(np.unique(theirs["geoms"])) == {-1, 0, 1}
    assert (ours["geoms"] == theirs["geoms"]).mean() > 0.995


def test_a_model_without_cameras_gets_mujocos_default_view() -> None:
    spec = mujoco.MjSpec.from_string(YARD.format(camera=""))
    spec.delete(spec.cameras[0])
    ours, theirs = draw_both(spec.compile())
    assert set(np.unique(theirs["geoms"])) == {-1, 0, 1}
    assert (ours["geoms"] == theirs["geoms"]).mean() > 0.995


def test_light_shadow_and_background_are_about_as_bright_as_mujocos() -> None:
    ours, theirs = draw_both(mujoco.MjModel.from_xml_string(YARD.format(camera="")))
    red, their_red = ours["color"][..., 0].astype(int), theirs["color"][..., 0]
    is_floor = theirs["geoms"] == 0
    is_shadow = their_red < 0.7 * np.median(their_red[is_floor])
    for region in (is_floor & is_shadow, is_floor & ~is_shadow, theirs["geoms"] < 0):
        assert region.sum() > 30
        assert abs(np.median(red[region]) - np.median(their_red[region])) < 25
