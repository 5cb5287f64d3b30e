//! Shaders in files.

use super::*;
use farview::{Error, MaterialHandle, ShaderHandle, ShaderValue};
use std::fs;

#[test]
fn a_reload_changes_the_picture_and_a_mistake_leaves_the_last_good_version() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("heat.glsl");
    let write =
        |color: &str| fs::write(&path, format!("void surface(Point p, inout Surface s) {{\r\n s.albedo = {color}; }}"));
    write("vec3(1, 0, 0)").unwrap();
    let code = ShaderHandle::load(&path).unwrap();
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, PrimitiveShape::Plane, unlit().with_shader(&code));
    let view = gpu.lone_view(8, overhead(1.0));
    assert_eq!(gpu.color(view).middle(), RED);
    assert!(!code.reload().unwrap());

    write("green").unwrap();
    assert!(matches!(code.reload(), Err(Error::Shader { line: 2, file, .. }) if file.ends_with("heat.glsl")));
    assert_eq!(gpu.color(view).middle(), RED);
    write("vec3(0, 1, 0)").unwrap();
    assert!(code.reload().unwrap());
    assert_eq!(gpu.color(view).middle(), GREEN);
}

#[test]
fn a_material_file_keeps_its_shader_when_it_is_saved_elsewhere() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("other")).unwrap();
    fs::write(path("dégradé.GLSL"), SHADER).unwrap();
    image::RgbaImage::new(1, 1).save(path("decal.png")).unwrap();
    let text = r#"Material(version: 2, shader: (
        code: "dégradé.GLSL",
        parameters: {"opacity": 0.25, "tint": (1, 0.5, 0), "shows_value": true},
        linear_textures: {"decal": (texture: "decal.png")},
    ))"#;
    fs::write(path("a.ron"), text).unwrap();
    MaterialHandle::load(path("a.ron")).unwrap().get().save(path("other/b.ron")).unwrap();

    let saved = MaterialHandle::load(path("other/b.ron")).unwrap().get();
    let shader = saved.shader.as_ref().unwrap();
    assert_eq!(shader.code.get().textures(), ["decal"]);
    let values = Vec::from_iter(shader.parameters.values().copied());
    assert_eq!(values, [0.25.into(), true.into(), ShaderValue::Vec3([1.0, 0.5, 0.0])]);
    assert!(shader.linear_textures["decal"].texture.path().unwrap().ends_with("decal.png"));

    fs::write(path("dégradé.GLSL"), "\n\nvoid surface(").unwrap();
    let message = MaterialHandle::load(path("a.ron")).unwrap_err().to_string();
    assert!(message.contains("a.ron") && message.contains("dégradé.GLSL:3"), "{message}");
    let unsaved = unlit().with_shader(super::shader()).save(path("c.ron"));
    assert!(unsaved.unwrap_err().to_string().contains("no file of its own"));
}
