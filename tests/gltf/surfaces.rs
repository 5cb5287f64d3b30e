//! The materials and textures of glTF files, as they are drawn.

use super::*;
use farview::glam::Vec3;
use image::ImageFormat;

/// Sees x and y from -1 to 1.
fn head_on() -> Studio {
    Studio::new(Camera::orthographic(2.0), Transform::from_xyz(0.0, 0.0, 5.0))
}

/// Fills [`head_on`]'s view with two panels, with these values of u at its left, middle and right.
fn wall(us: [f32; 3]) -> Fixture {
    let corners = [(0, -1.0), (1, -1.0), (1, 1.0), (0, 1.0), (1, -1.0), (2, -1.0), (2, 1.0), (1, 1.0)];
    let mut fixture = Fixture::of(&corners.map(|(column, y)| [column as f32 - 1.0, y, 0.0]));
    fixture.indices(U8, &[0u8, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7]);
    fixture.attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 8]);
    fixture.attribute("TEXCOORD_0", F32, &corners.map(|(column, y)| [us[column], (1.0 - y) / 2.0]));
    fixture.material(json!({"pbrMetallicRoughness": {"metallicFactor": 0}}));
    fixture
}

fn unlit(mut fixture: Fixture) -> Fixture {
    fixture.json["materials"][0]["extensions"] = json!({"KHR_materials_unlit": {}});
    fixture
}

/// Tilts every normal along u, and a little up the picture.
fn bumpy(mut fixture: Fixture) -> Fixture {
    fixture.json["materials"][0]["normalTexture"] = json!({"index": fixture.texture(&png([190, 150, 235]))});
    fixture
}

#[test]
fn mirrored_nodes_look_like_meshes_that_were_mirrored_by_hand() {
    let mut studio = Studio::new(Camera::default(), from(1.1, 0.9, 1.3));
    let plain = studio.picture(&bumpy(cube()));
    let mut by_hand = bumpy(cube());
    let mesh = Mesh::cube();
    let mirror = |vectors: &[[f32; 3]]| vectors.iter().map(|&[x, y, z]| [-x, y, z]).collect::<Vec<_>>();
    by_hand.attribute("POSITION", F32, &mirror(mesh.positions()));
    by_hand.attribute("NORMAL", F32, &mirror(mesh.normals().unwrap()));
    by_hand.indices(U32, &mesh.indices().iter().rev().copied().collect::<Vec<_>>());
    let by_hand = studio.picture(&by_hand);
    assert_ne!(plain.data, by_hand.data, "the normal map makes the cube asymmetric");

    let mut fixture = bumpy(cube());
    fixture.json["nodes"] = json!([{"mesh": 0, "scale": [-1, 1, 1]}]);
    assert_alike(&studio.picture(&fixture), &by_hand, "mirrored");
    fixture.json["nodes"] = json!([{"children": [1], "scale": [-1, 1, 1]}, {"mesh": 0, "scale": [-1, 1, 1]}]);
    assert_alike(&studio.picture(&fixture), &plain, "mirrored under a mirrored parent");
}

#[test]
fn a_cube_of_eight_positions_has_flat_faces() {
    let mesh = Mesh::cube();
    let corners: Vec<[f32; 3]> =
        (0..8).map(|bits| [1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 })).collect();
    let corner_of = |&index: &u32| Vec3::from(mesh.positions()[index as usize]).cmpgt(Vec3::ZERO).bitmask();
    let mut fixture = Fixture::of(&corners);
    fixture.indices(U32, &mesh.indices().iter().map(corner_of).collect::<Vec<_>>());
    fixture.material(json!({"pbrMetallicRoughness": {"metallicFactor": 0}}));
    let mut studio = Studio::new(Camera::default(), from(1.1, 0.9, 1.3));
    let picture = studio.picture(&fixture);
    assert_ne!(picture.middle(), picture.at(0, 0));
    assert_alike(&picture, &studio.picture(&cube()), "eight vertices");
}

#[test]
fn mirrored_uvs_without_tangents_match_authored_ones() {
    let mut studio = head_on();
    let mut fixture = bumpy(wall([0.0, 1.0, 0.0]));
    let generated = studio.picture(&fixture);
    assert!(generated.at(16, 32)[0] > generated.at(48, 32)[0] + 20, "only the left panel tilts towards the sun");
    fixture.attribute("TANGENT", F32, [[[1f32, 0.0, 0.0, 1.0]; 4], [[-1.0, 0.0, 0.0, -1.0]; 4]].as_flattened());
    assert_alike(&generated, &studio.picture(&fixture), "generated tangents");
}

#[test]
fn a_clamp_sampler_does_not_tile() {
    let mut studio = head_on();
    let mut fixture = unlit(wall([0.0, 1.0, 2.0]));
    let texture = fixture.texture(&encode(&quarters(), ImageFormat::Png));
    paint(&mut fixture, texture);
    let mut upper_row = |fixture: &Fixture| {
        let picture = studio.picture(fixture);
        let is_near = |x, [r, g, b]: [u8; 3]| steps_between(picture.at(x, 16), [r, g, b, 255]) <= 1;
        [8, 24, 40, 56].map(|x| QUARTERS.iter().position(|&color| is_near(x, color)))
    };
    assert_eq!(upper_row(&fixture), [0, 1, 0, 1].map(Some));
    fixture.json["textures"][texture]["sampler"] = fixture.push("samplers", json!({"wrapS": 33071})).into();
    assert_eq!(upper_row(&fixture), [0, 1, 1, 1].map(Some));
}

#[test]
fn vertex_colours_tint_as_the_base_colour_does() {
    let mut studio = head_on();
    let mut by_vertex = wall([0.0; 3]);
    let mut by_factor = wall([0.0; 3]);
    let white = studio.picture(&by_vertex);
    by_vertex.attribute("COLOR_0", F32, &[[1f32, 0.2, 0.6]; 8]);
    by_factor.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 0.2, 0.6, 1]);
    let tinted = studio.picture(&by_vertex);
    assert!(tinted.middle()[1] + 50 < white.middle()[1]);
    assert_alike(&tinted, &studio.picture(&by_factor), "vertex colours");
}

#[test]
fn stripes_minified_along_their_length_keep_their_light_and_on_hardware_stay_sharp() {
    let mut studio = head_on();
    let mut fixture = unlit(wall([0.0, 4.0, 8.0]));
    let stripes = image::GrayImage::from_fn(64, 64, |_, y| [if y / 4 % 2 == 0 { 255 } else { 0 }].into());
    let texture = fixture.texture(&encode(&stripes.into(), ImageFormat::Png));
    paint(&mut fixture, texture);
    // Eight texels a pixel across and one down: trilinear filtering takes level 3, which is plain grey.
    let picture = studio.picture(&fixture);
    let light = picture.at(20, 2)[0];
    let dark = picture.at(20, 6)[0];
    let linear = |value: u8| Color::srgb(f32::from(value) / 255.0, 0.0, 0.0).r;
    assert!((linear(light) + linear(dark) - 1.0).abs() < 0.05, "{light} and {dark}");
    // A software driver has no anisotropic filtering.
    let device = studio.gpu.renderer.device();
    if device.capabilities.max_anisotropy >= 8 {
        assert!(light > 240 && dark < 64, "{light} and {dark}");
    }
}
