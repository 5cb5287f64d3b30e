"""Surface shaders."""

import farview
import numpy as np
import pytest

SOURCE = """
uniform vec3 tint = vec3(1, 0, 0);
uniform bool shows_value;
uniform sampler2D decal;
void surface(Point p, inout Surface s) { s.albedo = shows_value ? p.value.rgb : tint * texture(decal, p.uv).rgb; }
"""


def test_parameters_textures_and_values_reach_pictures_and_batches() -> None:
    shader = farview.Shader(SOURCE)
    assert shader.parameters == {"tint": [1, 0, 0], "shows_value": False}
    yellow = np.array([[[255, 255, 0]]], np.uint8)
    materials = [
        farview.Material(unlit=True, shader=shader),
        farview.Material(
            unlit=True, shader=shader, parameters={"tint": np.array([0, 1, 1])}, textures={"decal": yellow}
        ),
        farview.Material(unlit=True, shader=shader, parameters={"shows_value": True}),
    ]
    scene = farview.Scene()
    for x, material in enumerate(materials):
        scene.add_mesh(f"card {x}", farview.Mesh.plane(), material, position=(x - 1, 0, 0), value=(0, 0, 1, 0))
    scene.add_camera("above", height=1, position=(0, 2, 0), look_at=(0, 0, 0), up=(0, 0, -1))
    expected = 255 * np.eye(3)
    picture = farview.render(scene, size=(24, 8), aa="none", gi="raster", shadow_size=16, validate=True)
    assert np.abs(picture.color[4, 4::8, :3] - expected).max() <= 1
    batch = farview.Batch(scene, 2, size=(24, 8), validate=True)
    assert np.abs(batch.render().color[1, 0, 4, 4::8, :3] - expected).max() <= 1


def test_mistakes_name_their_line_or_parameter() -> None:
    with pytest.raises(ValueError, match=r"heat:5: .*tnit"):
        farview.Shader(SOURCE.replace(": tint", ": tnit"), "heat")
    shader = farview.Shader(SOURCE)
    for parameters in [{"tnit": 1}, {"tint": 1}, {"tint": np.ones(5)}, {"tint": np.ones((3, 3))}]:
        with pytest.raises(ValueError, match=next(iter(parameters))):
            farview.Material(shader=shader, parameters=parameters)
    with pytest.raises(ValueError, match="need a shader"):
        farview.Material(parameters={"tint": 1})
