//! The files that `farview render` writes.

use super::{Folder, assert_alike, at, scene::*, succeeds};
use serde_json::json;
use std::f32::consts::{FRAC_1_SQRT_2, PI};

const SUNLIT_NITS: f32 = FLOOR_ALBEDO / PI * SUN_LUX * FRAC_1_SQRT_2;

#[track_caller]
fn assert_within_3_percent(value: f32, expected: f32) {
    assert!((value / expected - 1.0).abs() < 0.03, "{value} is not {expected}");
}

#[test]
fn an_exr_holds_the_radiance_of_a_sunlit_floor_whatever_the_exposure() {
    let folder = Folder::new();
    folder.render("-o out.exr --env none --ev100 14 --aa none");
    let exr = folder.exr("out.exr");
    assert_eq!(exr.names(), ["A", "B", "G", "R"]);
    for channel in ["R", "G", "B"] {
        assert_within_3_percent(exr.f32(channel, SUNLIT), SUNLIT_NITS);
        assert_eq!([exr.f32(channel, SHADOWED), exr.f32(channel, BACKGROUND)], [0.0; 2]);
    }
    assert_eq!([exr.f32("A", SHADOWED), exr.f32("A", BACKGROUND)], [1.0, 0.0]);
}

#[test]
fn a_uniform_environment_lights_the_shadow_in_nits() {
    let folder = Folder::new();
    folder.render("-o out.exr --env 100,200,400");
    // The coat reflects 4%, and the base gets the rest.
    let reflectance = 0.04 + 0.96 * FLOOR_ALBEDO;
    for (channel, nits) in [("R", 100.0), ("G", 200.0), ("B", 400.0)] {
        assert_within_3_percent(folder.exr("out.exr").f32(channel, SHADOWED), nits * reflectance);
    }
}

#[test]
fn an_environment_file_lights_the_shadow_and_is_the_background_unless_another_is_given() {
    let folder = Folder::new();
    folder.write("dusk.hdr", include_bytes!("../fixtures/version-1/dusk.hdr"));
    folder.render("-o out.exr --env dusk.hdr");
    assert_within_3_percent(folder.exr("out.exr").f32("R", BACKGROUND), 4.0);
    assert_within_3_percent(folder.exr("out.exr").f32("G", SHADOWED), 2.0 * (0.04 + 0.96 * FLOOR_ALBEDO));
    assert_eq!(at(&folder.picture("--env dusk.hdr --background transparent"), BACKGROUND), [0; 4]);
}

#[test]
fn an_imported_lamp_lights_the_floor_casts_a_shadow_and_is_well_exposed_at_any_strength() {
    for candela in [2.0, 20_000.0] {
        let mut scene = courtyard(0.0);
        scene["extensions"]["KHR_lights_punctual"]["lights"][0] = json!({ "type": "point", "intensity": candela });
        scene["nodes"][2]["translation"] = json!([1.8125, 3, 0]);
        let folder = Folder::with(&scene);
        folder.render("-o out.exr --env none --local-shadow-size 128");
        assert_within_3_percent(folder.exr("out.exr").f32("G", SUNLIT), FLOOR_ALBEDO / PI * candela / 9.0);
        assert_eq!(folder.exr("out.exr").f32("G", SHADOWED), 0.0);
        let picture = folder.picture("--local-shadow-size 128");
        let [lit, shadowed] = [SUNLIT, SHADOWED].map(|pixel| at(&picture, pixel)[1]);
        assert!((120..240).contains(&lit) && (10..lit / 4 * 3).contains(&shadowed), "{lit}, {shadowed}");
    }
}

#[test]
fn edges_are_whole_pixels_without_anti_aliasing_and_are_smoothed_within_one_frame_with_it() {
    let folder = Folder::new();
    let partly_covered = |aa: &str| {
        let picture = folder.picture(&format!("--camera corner --background transparent --report r.json --aa {aa}"));
        picture.pixels().filter(|pixel| (1..255).contains(&pixel[3])).count()
    };
    assert_eq!(partly_covered("none"), 0);
    assert!(partly_covered("taa --samples 4") > 20);
    assert_eq!(folder.json("r.json")["statistics"]["frames"], 1);
}

#[test]
fn no_cascades_or_too_short_a_shadow_distance_leave_the_floor_lit() {
    let folder = Folder::new();
    for option in ["--cascades 0", "--shadow-distance 1"] {
        folder.render(&format!("-o out.exr --env none {option}"));
        assert_within_3_percent(folder.exr("out.exr").f32("G", SHADOWED), SUNLIT_NITS);
    }
}

#[test]
fn a_png_is_the_exposed_radiance_in_srgb_over_the_background_colour() {
    let picture = Folder::new().picture("--env none --ev100 8 --tonemap none --background 0,0.2,1");
    let decoded = ((f32::from(at(&picture, SUNLIT)[1]) / 255.0 + 0.055) / 1.055).powf(2.4);
    assert_within_3_percent(decoded, SUNLIT_NITS / (1.2 * 256.0));
    assert_eq!((picture.dimensions(), at(&picture, BACKGROUND)), ((64, 64), [0, 124, 255, 255]));
}

#[test]
fn a_transparent_background_gives_alpha_and_the_neutral_curve_does_not_clip() {
    let picture = Folder::new().picture("--background transparent --env none --ev100 6 --tonemap neutral");
    assert_eq!(at(&picture, BACKGROUND), [0; 4]);
    let [_, green, _, alpha] = at(&picture, SUNLIT);
    assert!(alpha == 255 && (240..255).contains(&green), "{green}, {alpha}");
}

#[test]
fn a_blended_surface_in_a_png_composites_as_it_renders_and_shows_the_background_in_an_exr() {
    let mut scene = courtyard(0.0);
    scene["materials"][0]["alphaMode"] = json!("BLEND");
    scene["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = json!(0.25);
    let folder = Folder::with(&scene);
    let options = "--background transparent --env none";
    let [_, green, _, alpha] = at(&folder.picture(options), SUNLIT);
    let opacity = f32::from(alpha) / 255.0;
    for (background, level) in [("0,0,0", 0.0), ("1,1,1", 255.0)] {
        let direct = at(&folder.picture(&format!("--background {background} --env none")), SUNLIT)[1];
        let composite = f32::from(green) * opacity + level * (1.0 - opacity);
        assert!((composite - f32::from(direct)).abs() <= 1.5, "{composite} is not {direct}");
    }

    folder.render("-o over.exr --background 0,1,0 --env 0,0,0");
    let radiance = folder.exr("over.exr");
    assert_within_3_percent(radiance.f32("R", SUNLIT), SUNLIT_NITS / 4.0);
    assert_within_3_percent(radiance.f32("G", SUNLIT) - radiance.f32("R", SUNLIT), 0.75);
    assert_eq!(radiance.f32("A", SUNLIT), 1.0);
}

#[test]
fn a_hidden_sun_leaves_a_file_lit_as_if_it_had_none() {
    let [mut hidden, mut absent] = [courtyard(0.0), courtyard(0.0)];
    hidden["nodes"][2]["extensions"]["KHR_node_visibility"] = json!({ "visible": false });
    absent["scenes"][0]["nodes"] = json!([0, 1, 3]);
    assert_eq!(Folder::with(&hidden).picture(""), Folder::with(&absent).picture(""));
}

#[test]
fn aovs_hold_depth_normals_and_ids_and_the_report_names_the_ids() {
    let folder = Folder::new();
    folder.render("-o shot.1.png --aov depth,normal,id --report report.json");
    let names = ["report.json", "scene.gltf", "shot.1.depth.exr", "shot.1.id.exr", "shot.1.normal.exr", "shot.1.png"];
    assert_eq!(folder.listing(), names);

    let depth = folder.exr("shot.1.depth.exr");
    assert_eq!(depth.names(), ["Z"]);
    assert!((depth.f32("Z", ROOF) - 3.0).abs() < 1e-4 && (depth.f32("Z", SUNLIT) - 4.0).abs() < 1e-4);
    assert_eq!(depth.f32("Z", BACKGROUND), f32::INFINITY);

    let normal = folder.exr("shot.1.normal.exr");
    assert!(glam::Vec3::from(["R", "G", "B"].map(|axis| normal.f32(axis, SUNLIT))).abs_diff_eq(glam::Vec3::Y, 1e-3));

    let ids = folder.exr("shot.1.id.exr");
    let report = folder.json("report.json");
    assert_eq!((ids.names(), ids.u32("id", BACKGROUND)), (vec!["id"], 0));
    let [roof, floor] = [ROOF, SUNLIT].map(|pixel| ids.u32("id", pixel).to_string());
    assert_eq!(report["ids"], json!({ roof: "roof", floor: "floor" }));
}

#[test]
fn a_report_gives_the_device_triangles_warnings_gi_matrices_and_statistics() {
    let mut scene = courtyard(0.0);
    scene["extensionsUsed"].as_array_mut().unwrap().push(json!("ACME_sparkle"));
    let folder = Folder::with(&scene);
    folder.render("-o out.png --report report.json --gi raster");
    let report = folder.json("report.json");
    assert!(farview::devices().unwrap().iter().any(|device| report["device"] == device.name));
    assert_eq!(report["triangles"], 4);
    assert!(report["warnings"][0].as_str().unwrap().contains("ACME_sparkle"));
    assert_eq!(report["gi"], json!({ "requested": "raster", "effective": "raster", "reason": null }));
    assert_eq!(report["ray_tracing"], json!({ "readiness": "not requested", "forces_hdr": false, "left_out": [] }));
    assert_eq!([&report["statistics"]["frames"], &report["statistics"]["queue_waits"]], [1, 0]);

    let matrix = |name: &str| {
        glam::DMat4::from_cols_array_2d(&serde_json::from_value(report["views"][0][name].clone()).unwrap()).transpose()
    };
    assert!(matrix("camera_to_world").w_axis.abs_diff_eq(glam::DVec4::new(0.0, 4.0, 0.0, 1.0), 1e-9));
    let edge = (matrix("projection_matrix") * matrix("view_matrix")).project_point3(glam::DVec3::X * 3.0);
    assert!((edge.x - 0.75).abs() < 1e-6 && edge.y.abs() < 1e-6, "{edge}");
}

#[test]
fn repeated_launches_write_the_same_bytes() {
    let folder = Folder::new();
    let launch = || {
        folder.render("-o out.png --camera corner --aov depth,id");
        ["out.png", "out.depth.exr", "out.id.exr"].map(|name| folder.read(name))
    };
    assert!(launch() == launch());
}

#[test]
fn both_rasterisers_draw_the_same_picture() {
    let folder = Folder::new();
    let [hardware, compute] = ["hardware", "compute"].map(|by| folder.picture(&format!("--camera low --raster {by}")));
    assert_alike(&hardware, &compute);
}

#[test]
fn a_device_is_chosen_by_index_name_or_uuid() {
    let folder = Folder::new();
    let device = farview::devices().unwrap().into_iter().rfind(|device| device.missing.is_empty()).unwrap();
    for selector in [device.index.to_string(), device.name.to_uppercase(), device.uuid] {
        succeeds(folder.drawing("render scene.gltf -o out.png --report report.json").args(["--device", &selector]));
        assert_eq!(folder.json("report.json")["device"], device.name);
    }
}

#[test]
fn paths_may_have_spaces_accents_and_upper_case_extensions() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("mes modèles")).unwrap();
    folder.write("mes modèles/Cour d'été.GLTF", folder.read("scene.gltf"));
    for output in ["mes modèles/Vue 1.PNG", "mes modèles/Vue 1.EXR"] {
        succeeds(folder.drawing("render --aov depth").args(["mes modèles/Cour d'été.GLTF", "-o", output]));
    }
    assert_eq!(folder.png("mes modèles/Vue 1.PNG").dimensions(), (64, 64));
    assert_eq!(folder.exr("mes modèles/Vue 1.EXR").names().len(), 4);
    assert_eq!(folder.exr("mes modèles/Vue 1.depth.exr").names(), ["Z"]);
}
