//! OBJ files and their MTL libraries.

use super::*;
use farview::{AlphaMode, Wrap};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";

#[test]
fn a_concave_polygon_covers_its_area_once_from_any_first_corner() {
    let outline = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n";
    for first in 0..8 {
        let face = Vec::from_iter((0..8).map(|corner| ((first + corner) % 8 - 8).to_string())).join(" ");
        let areas = areas(&load("u.obj", format!("{outline}f {face}")));
        assert!(areas.len() == 6 && areas.iter().all(|area| area.z >= 0.0), "from corner {first}: {areas:?}");
        assert_eq!(areas.iter().sum::<DVec3>(), DVec3::Z * 7.0);
    }
}

#[test]
fn smoothing_groups_decide_the_normals_that_a_file_lacks() {
    let at_fold = |first: &str, second: &str| {
        let text = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n{first}\nf 1 2 3\n{second}\nf 1 4 2\n");
        corner_normals(&load("fold.obj", text))[0]
    };
    assert!(at_fold("s 1", "").abs_diff_eq(Vec3::new(0.0, 1.0, 1.0).normalize(), 1e-6));
    assert_eq!([at_fold("s 1", "s 2"), at_fold("s off", ""), at_fold("", "")], [Vec3::Z; 3]);
    let given = load("given.obj", format!("{SQUARE}vn 0.6 0 0.8\nf 1//1 2//1 3//1"));
    assert!(corner_normals(&given)[0].abs_diff_eq(Vec3::new(0.6, 0.0, 0.8), 1e-6));
}

#[test]
fn lines_points_vertex_colours_and_names_are_kept() {
    let text = "v 0 0 0 1 0 0\nv 1 0 0 0 0.5 0\nv 0 1 0 0 0 1\no left door\nf 1 2 \\\n 3\ng trim\nl 1 2 3\np -1\n";
    let model = load("mixed.obj", text);
    assert_eq!(corners(&model, Topology::Lines), [DVec3::ZERO, DVec3::X, DVec3::X, DVec3::Y]);
    assert_eq!(corners(&model, Topology::Points), [DVec3::Y]);
    let colors = first_mesh(&model).colors().unwrap().to_vec();
    assert!(colors[0] == [1.0, 0.0, 0.0, 1.0] && (colors[1][1] - 0.214).abs() < 1e-3, "{colors:?}");
    assert_eq!(materials(&model)[0].albedo, Color::WHITE);
    let (world, _) = spawned(&model);
    assert!(world.children(named(&world, "left door")).any(|child| child == named(&world, "trim")));
    assert_eq!(corners(&load("cloud.obj", SQUARE), Topology::Points).len(), 4);
}

#[test]
fn materials_have_their_colours_maps_and_pbr_fields() {
    let folder = Folder::new();
    folder.write_image("maps/Old Wood.png", [200, 100, 50, 255]);
    folder.write_image("maps/leaf.tga", [0, 0, 0, 255]);
    folder.write(
        "my things.mtl",
        "newmtl old wood\nKd 1 1 1\nmap_Kd -s 2 3 -clamp on C:\\Users\\me\\maps\\old wood.png\nmap_d maps\\leaf.tga\n\
         newmtl gold\nKd 1 0.5 0\nPr 0.25\nPm 1\nPc 0.5\nKe 4 2 0\n\
         newmtl glass\nKd 0.5\nd 0.25\nNs 30\nmap_Kd gone.png\n",
    );
    let faces = ["old wood", "gold", "glass"].map(|name| format!("usemtl {name}\nf 1/1 2/2 3/3\n")).concat();
    let model = folder.load("a.obj", format!("mtllib my things.mtl\n{SQUARE}{faces}"));
    let [wood, gold, glass] = materials(&model).try_into().unwrap();

    let map = wood.albedo_texture.unwrap();
    assert_eq!((wood.alpha_mode, map.sampler.wrap_u), (AlphaMode::Mask(0.5), Wrap::Clamp));
    assert_eq!(first_mesh(&model).uvs().unwrap(), [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0]]);
    assert_eq!(map.transform.transform_point2([1.0, 0.0].into()), [2.0, -2.0].into());
    assert_eq!((gold.albedo, gold.roughness, gold.metallic), (Color::rgb(1.0, 0.5, 0.0), 0.25, 1.0));
    assert_eq!((gold.emissive, gold.emissive_intensity), (Color::rgb(1.0, 0.5, 0.0), 4.0));
    assert_eq!(gold.clearcoat.unwrap().strength, 0.5);
    assert_eq!((glass.albedo.a, glass.alpha_mode, glass.roughness), (0.25, AlphaMode::Blend, 0.5));
    assert!(matches!(model.warnings(), [only] if only.contains("gone.png")), "{:?}", model.warnings());
    assert_eq!(model.external_files().len(), 4);
}

#[test]
fn a_missing_library_is_a_warning() {
    let model = load("a.obj", format!("mtllib gone.mtl\n{SQUARE}usemtl red\nf 1 2 3"));
    assert!(matches!(model.warnings(), [only] if only.contains("gone.mtl")), "{:?}", model.warnings());
    assert_eq!(model.summary().triangles, 1);
}
