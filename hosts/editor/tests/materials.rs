//! Every field of a material in the inspector.

use super::user::{CTRL, User};
use crate::editor::{layout::Tab, panels::rows::Rows};
use egui::Key;
use farview::{
    AlphaMode, Anisotropy, Clearcoat, Filter, Iridescence, Material, MaterialTexture, Sampler, Sheen, Specular,
    Transmission, Wrap,
    glam::{Affine2, Vec2},
};
use std::fmt::Debug;

const EXTENSIONS: [&str; 6] = ["Specular", "Clearcoat", "Sheen", "Transmission", "Iridescence", "Anisotropy"];

/// They are read from its `Debug` form, which also has the fields that files leave out.
fn fields_without_rows<T: Rows + Default + Debug>() -> Vec<String> {
    let text = format!("{:#?}", T::default());
    let outermost = text.lines().filter_map(|line| line.strip_prefix("    ")).filter(|line| !line.starts_with(' '));
    let names = Vec::from_iter(outermost.filter_map(|line| Some(line.split_once(':')?.0)));
    assert!(names.len() >= T::FIELDS.len(), "{text}");
    names.into_iter().filter(|name| !T::FIELDS.contains(name)).map(Into::into).collect()
}

fn with_cube() -> User {
    let mut user = User::new();
    user.resize(1280, 2400);
    user.open_text(r#"Scene(entities: [(name: "cube", mesh: (material: Inline(roughness: 0.5)))])"#);
    image::RgbImage::new(2, 2).save(user.path("map.png")).unwrap();
    user.select("cube");
    user
}

/// Saves the scene and opens it again, which fails for a texture in the wrong colour space.
fn assert_survives_a_save(user: &mut User) {
    let text_of = |user: &User| serde_json::to_string(&user.material("cube")).unwrap();
    let before = text_of(user);
    user.chord(CTRL, Key::S);
    assert_eq!(user.notices.alerts.front(), None);
    user.open("written.ron");
    assert_eq!(text_of(user), before);
}

#[test]
fn every_field_of_a_material_has_a_row() {
    let missing = [
        fields_without_rows::<Material>(),
        fields_without_rows::<Specular>(),
        fields_without_rows::<Clearcoat>(),
        fields_without_rows::<Sheen>(),
        fields_without_rows::<Transmission>(),
        fields_without_rows::<Iridescence>(),
        fields_without_rows::<Anisotropy>(),
        fields_without_rows::<Sampler>(),
    ];
    assert_eq!(missing.concat(), Vec::<String>::new(), "add these to hosts/editor/panels/material_rows.rs");
    // The picture is the slot's own row.
    assert_eq!(fields_without_rows::<MaterialTexture>(), ["texture"]);
}

#[test]
fn extensions_are_added_edited_saved_and_removed() {
    let mut user = with_cube();
    user.pick("Alpha", "Mask");
    user.fill("Cutoff", &["0.25"]);
    user.fill("IOR", &["1.33"]);
    for (title, label, text) in [
        ("Clearcoat", "Roughness", "0.125"),
        ("Transmission", "Thickness", "0.01"),
        ("Iridescence", "Thickest", "900 nm"),
        ("Anisotropy", "Direction", "90"),
    ] {
        user.tick_heading(title);
        user.fill(label, &[text]);
    }
    let plain = Material::default().with_roughness(0.5).with_alpha_mode(AlphaMode::Mask(0.25)).with_ior(1.33);
    let expected = plain
        .with_transmission(Transmission::default().with_thickness(0.01))
        .with_iridescence(Iridescence::default().with_thickness_range([100.0, 900.0]))
        .with_anisotropy(Anisotropy::default().with_rotation(90_f32.to_radians()));
    assert_eq!(user.material("cube"), expected.clone().with_clearcoat(Clearcoat::default().with_roughness(0.125)));
    user.tick_heading("Clearcoat");
    assert_eq!(user.material("cube"), expected);
    assert_survives_a_save(&mut user);
}

#[test]
fn each_texture_slot_takes_a_file_in_its_own_colour_space() {
    let mut user = with_cube();
    EXTENSIONS.into_iter().for_each(|title| user.tick_heading(title));
    let is_shaders = |user: &User, place: &egui::Rect| user.values("Shader")[0].1 == *place;
    let empty_slot =
        |user: &User| user.texts().into_iter().find(|(text, place)| text == "Choose…" && !is_shaders(user, place));
    let mut filled = 0;
    while let Some((_, button)) = empty_slot(&user) {
        user.click_at(button.center());
        user.choose("map.png");
        filled += 1;
        assert_eq!(user.material("cube").texture_handles().count(), filled);
        // The row that was clicked shows it, so the slot that the file went to is that row's own.
        assert!(
            user.texts().iter().any(|(text, place)| text == "map.png" && place.y_range().contains(button.center().y))
        );
    }
    assert_eq!(filled, 17);
    assert_survives_a_save(&mut user);
}

#[test]
fn a_shader_shows_its_parameters_and_follows_its_file() {
    let mut user = with_cube();
    let path = user.path("heat.glsl");
    let write =
        |uniforms: &str| std::fs::write(&path, format!("{uniforms}\nvoid surface(Point p, inout Surface s) {{}}"));
    write("uniform float heat = 2.0; uniform vec2 wind; uniform sampler2D mask;").unwrap();
    user.click_at(user.values("Shader")[0].1.center());
    user.choose("heat.glsl");
    user.fill("    wind", &["0.5", "-1"]);
    user.fill("Value", &["1", "2", "3", "4"]);
    user.click_at(user.values("    mask, linear")[0].1.center());
    user.choose("map.png");
    let shader = user.material("cube").shader.unwrap();
    assert_eq!(Vec::from_iter(shader.parameters), [("wind".into(), [0.5, -1.0].into())]);
    assert!(shader.linear_textures.contains_key("mask"));
    assert_survives_a_save(&mut user);
    assert_eq!(user.components("cube").value.unwrap().0.to_array(), [1.0, 2.0, 3.0, 4.0]);

    user.select("cube");
    let mut later = std::time::Instant::now();
    let mut wait = |user: &mut User| {
        later += std::time::Duration::from_secs(1);
        user.keep_files(later);
        user.look();
    };
    write("uniform mat4 glow;").unwrap();
    wait(&mut user);
    user.assert_sees("heat.glsl:1");
    user.assert_sees("    heat");
    write("uniform float glow;").unwrap();
    wait(&mut user);
    user.assert_sees("    glow");
    assert!(!user.document.is_unsaved());
}

#[test]
fn a_textures_uv_set_transform_and_sampler_are_edited() {
    let mut user = with_cube();
    user.click_at(user.values("Normal map")[0].1.center());
    user.choose("map.png");
    user.click_at(user.find(Tab::Inspector, "UVs and sampler").center());
    user.fill("    Repeats", &["-2", "3"]);
    user.fill("    Turn", &["30"]);
    user.fill("    Offset", &["0.25", "0.5"]);
    let choices = [
        ("UV set", "Second"),
        ("Wrap U", "Mirror"),
        ("Wrap V", "Clamp"),
        ("Magnified", "Nearest"),
        ("Mipmaps", "None"),
    ];
    choices.into_iter().for_each(|(label, option)| user.pick(&format!("    {label}"), option));

    let used = user.material("cube").normal_texture.unwrap();
    let expected =
        Affine2::from_scale_angle_translation(Vec2::new(-2.0, 3.0), -30_f32.to_radians(), Vec2::new(0.25, 0.5));
    assert!(used.transform.abs_diff_eq(expected, 1e-6), "{}", used.transform);
    let Sampler { wrap_u, wrap_v, mag_filter, min_filter, mipmap_filter, .. } = used.sampler;
    assert_eq!((used.uv_set, wrap_u, wrap_v), (1, Wrap::Mirror, Wrap::Clamp));
    assert_eq!((mag_filter, min_filter, mipmap_filter), (Filter::Nearest, Filter::Linear, None));
    assert_survives_a_save(&mut user);

    // Another editor has not seen the numbers typed, and derives them from the matrix.
    let mut user = user.again();
    user.open("written.ron");
    user.select("cube");
    user.click("UVs and sampler");
    ["-2×", "3×", "30°"].into_iter().for_each(|text| user.assert_sees(text));
}
