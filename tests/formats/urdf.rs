//! The links and meshes of robots.

use super::*;
use farview::{LoadOptions, load_model_with};

pub fn robot(contents: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<robot name=\"r\">\n{contents}</robot>\n")
}

pub fn link(name: &str, geometry: &str, rest: &str) -> String {
    format!("<link name=\"{name}\"><visual><geometry>{geometry}</geometry>{rest}</visual></link>\n")
}

fn with_mesh(uri: &str) -> String {
    robot(&link("base", &format!(r#"<mesh filename="{uri}"/>"#), ""))
}

#[test]
fn shapes_have_their_sizes_and_colours_with_z_turned_up() {
    let shape = |geometry, rest| load("a.urdf", robot(&link("base", geometry, rest)));
    assert_spans(&shape(r#"<box size="2 4 6"/>"#, ""), [-1.0, -3.0, -2.0], [1.0, 3.0, 2.0]);
    assert_spans(&shape(r#"<sphere radius="2"/>"#, r#"<origin xyz="0 0 2"/>"#), [-2.0, 0.0, -2.0], [2.0, 4.0, 2.0]);
    assert_spans(&shape(r#"<cylinder radius="1" length="4"/>"#, ""), [-1.0, -2.0, -1.0], [1.0, 2.0, 1.0]);
    assert_spans(&shape(r#"<capsule radius="1" length="4"/>"#, ""), [-1.0, -3.0, -1.0], [1.0, 3.0, 1.0]);
    // A roll and then a yaw, both about fixed axes, take x to y, y to z and z to x.
    let turned = r#"<origin rpy="1.5707963268 0 1.5707963268"/><material name="m"><color rgba="0 1 0 1"/></material>"#;
    let model = shape(r#"<box size="2 4 6"/>"#, turned);
    assert_spans(&model, [-3.0, -2.0, -1.0], [3.0, 2.0, 1.0]);
    assert_eq!(materials(&model)[0].albedo, Color::GREEN);
}

#[test]
fn a_collada_mesh_keeps_its_axes_and_its_unit() {
    let folder = Folder::new();
    let upright = collada::document(&collada::Z_UP_CENTIMETRES.replace("Z_UP", "X_UP"), "", collada::NODE);
    folder.write("leaf.dae", upright);
    let model = folder.load("a.urdf", robot(&link("base", r#"<mesh filename="leaf.dae" scale="100 200 1"/>"#, "")));
    assert_spans(&model, [0.0, 0.0, -2.0], [1.0, 0.0, 0.0]);
}

#[test]
fn packages_are_found_in_given_folders_first_and_then_above_the_file() {
    let folder = Folder::new();
    folder.write("arm/meshes/leaf.stl", stl::solid("", 1.0));
    folder.write("elsewhere/arm/meshes/leaf.stl", stl::solid("", 2.0));
    let path = folder.write("arm/urdf/a.urdf", with_mesh("package://arm/meshes/leaf.stl"));
    assert_spans(&load_model(&path).unwrap(), [0.0, 1.0, -1.0], [1.0, 1.0, 0.0]);
    let options = LoadOptions::default().with_package_paths(vec![folder.path("elsewhere")]);
    assert_spans(&load_model_with(&path, &options).unwrap(), [0.0, 2.0, -1.0], [1.0, 2.0, 0.0]);
}

#[test]
fn collision_geometry_is_drawn_only_on_request() {
    let collision = r#"<collision><geometry><box size="4 4 4"/></geometry></collision></link>"#;
    let folder = Folder::new();
    let path = folder.write("a.urdf", robot(&link("base", r#"<box size="2 2 2"/>"#, "").replace("</link>", collision)));
    assert_spans(&load_model(&path).unwrap(), [-1.0; 3], [1.0; 3]);
    assert_spans(&load_model_with(&path, &LoadOptions::default().with_collision(true)).unwrap(), [-2.0; 3], [2.0; 3]);
}

#[test]
fn a_missing_mesh_is_an_error_and_a_missing_texture_a_warning() {
    assert_refused("a.urdf", with_mesh("package://arm/leaf.stl"), &["line 3", "tried", "/arm/leaf.stl\", "]);
    assert_refused("a.urdf", with_mesh("https://example.invalid/leaf.stl"), &["line 3", "network"]);
    assert_refused("a.urdf", with_mesh("a.urdf"), &["not a mesh"]);
    let textured = r#"<material name="m"><texture filename="gone.png"/></material>"#;
    assert!(
        load("a.urdf", robot(&link("base", r#"<sphere radius="1"/>"#, textured))).warnings()[0].contains("gone.png")
    );
}

#[test]
fn xacro_has_to_be_expanded_first() {
    assert_refused("a.urdf.xacro", "<robot/>", &["expand it first"]);
    assert_refused("a.urdf", robot("<xacro:include filename=\"b\"/>"), &["expand it first"]);
    assert_refused("a.urdf", robot(&link("base", r#"<sphere radius="${r}"/>"#, "")), &["expand it first"]);
}
