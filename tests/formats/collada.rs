//! The static scenes of COLLADA files.

use super::*;
use farview::AlphaMode;

pub const NODE: &str = r##"<node name="leaf"><instance_geometry url="#triangle"/></node>"##;
pub const Z_UP_CENTIMETRES: &str = r#"<unit meter="0.01"/><up_axis>Z_UP</up_axis>"#;

pub fn document(asset: &str, libraries: &str, nodes: &str) -> String {
    format!(
        r##"<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>{asset}</asset>{libraries}
<library_geometries><geometry id="triangle"><mesh>
  <source id="xyz"><float_array count="9">0 0 0 1 0 0 0 1 0</float_array>
    <technique_common><accessor count="3" stride="3"/></technique_common></source>
  <vertices id="vertices"><input semantic="POSITION" source="#xyz"/></vertices>
  <polylist count="1" material="skin"><input semantic="VERTEX" source="#vertices" offset="0"/>
    <input semantic="TEXCOORD" source="#xyz" offset="1"/><vcount>3</vcount><p>0 2 1 1 2 0</p></polylist>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>
"##
    )
}

#[test]
fn units_the_up_axis_and_transforms_place_a_mesh() {
    let transforms = "<translate>0 0 50</translate><rotate>0 0 1 90</rotate><scale>200 100 1</scale>";
    let model = load("a.dae", document(Z_UP_CENTIMETRES, "", &format!("<node>{transforms}{NODE}</node>")));
    assert_spans(&model, [-1.0, 0.5, -2.0], [0.0, 0.5, 0.0]);
    assert!(place_of(&spawned(&model).0, "leaf").abs_diff_eq(DVec3::Y * 0.5, 1e-12));

    let library = format!(r#"<library_nodes><node id="part">{NODE}</node></library_nodes>"#);
    let sheared = r##"<node><matrix>1 2 0 5 0 1 0 0 0 0 1 0 0 0 0 1</matrix><instance_node url="#part"/></node>"##;
    assert_spans(&load("b.dae", document("", &library, sheared)), [5.0, 0.0, 0.0], [7.0, 1.0, 0.0]);
}

#[test]
fn each_instance_binds_its_own_material() {
    let folder = Folder::new();
    folder.write_image("maps/old wood.png", [200, 100, 50, 255]);
    let libraries = r##"
<library_images><image id="picture"><init_from>maps/old%20wood.png</init_from></image></library_images>
<library_effects>
  <effect id="wood"><profile_COMMON>
    <newparam sid="surface"><surface type="2D"><init_from>picture</init_from></surface></newparam>
    <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
    <technique><lambert><diffuse><texture texture="sampler" texcoord="uv"/></diffuse></lambert></technique>
  </profile_COMMON></effect>
  <effect id="glass"><profile_COMMON><technique><phong>
    <diffuse><color>1 0 0 1</color></diffuse><specular><color>1 1 1 1</color></specular>
    <shininess><float>30</float></shininess><transparency><float>0.25</float></transparency>
  </phong></technique></profile_COMMON></effect>
</library_effects>
<library_materials>
  <material id="wood"><instance_effect url="#wood"/></material>
  <material id="glass"><instance_effect url="#glass"/></material>
</library_materials>"##;
    let node = |name| {
        let binding =
            format!(r##"<technique_common><instance_material symbol="skin" target="#{name}"/></technique_common>"##);
        NODE.replace("/>", &format!("><bind_material>{binding}</bind_material></instance_geometry>"))
    };
    let model = folder.load("a.dae", document("", libraries, &["wood", "glass"].map(node).concat()));
    let [wood, glass] = materials(&model).try_into().unwrap();
    assert!(wood.albedo_texture.is_some() && wood.roughness == 1.0 && model.warnings().is_empty());
    assert_eq!((glass.albedo.r, glass.albedo.a, glass.alpha_mode, glass.roughness), (1.0, 0.25, AlphaMode::Blend, 0.5));
    assert_eq!(first_mesh(&model).uvs().unwrap(), [[0.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
    assert_eq!(model.summary().meshes, 1);
}

#[test]
fn skins_and_animations_give_a_warning() {
    let libraries = r##"<library_animations><animation/></library_animations>
        <library_controllers><controller id="skin"><skin source="#triangle"/></controller></library_controllers>"##;
    let model = load("a.dae", document("", libraries, r##"<node><instance_controller url="#skin"/></node>"##));
    assert_eq!(model.summary().triangles, 1);
    assert!(["animations", "skins"].iter().all(|word| model.warnings().concat().contains(word)));
}
