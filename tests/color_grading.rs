//! White balance, contrast, saturation, the vignette and `.cube` look-up tables.

use crate::support::*;
use farview::{
    Background, Bloom, ColorGrading, ColorLut, MaterialHandle, PostProcessVolume, Rect, RenderOverrides, RenderViewId,
    ToneMap, VolumeShape, load_scene, prelude::*,
};
use std::{fs, path::Path};

/// A view filled by a surface whose exposed radiance can be chosen.
struct Swatch {
    gpu: Gpu,
    view: RenderViewId,
    material: MaterialHandle,
}

impl Swatch {
    fn new() -> Self {
        let mut gpu = Gpu::new();
        let material = MaterialHandle::default();
        gpu.world.add(Transform::IDENTITY, Mesh::plane(9.0), &material);
        let view = gpu.lone_view(33, overhead(2.0));
        unexposed(&mut gpu.view(view).settings);
        Self { gpu, view, material }
    }

    fn graded(&mut self, [r, g, b]: [f32; 3], grading: ColorGrading) -> [u8; 4] {
        self.material.replace(glowing(Color::rgb(r, g, b), 1.2));
        self.gpu.view(self.view).settings.color_grading = Some(grading);
        self.gpu.color(self.view).middle()
    }
}

#[track_caller]
fn assert_shows(actual: [u8; 4], linear: [f64; 3]) {
    let [r, g, b] = linear.map(|channel| (encode_srgb(channel) * 255.0).round() as u8);
    assert!(steps_between(actual, [r, g, b, 255]) <= 1, "{actual:?} is not {:?}", [r, g, b]);
}

/// The text of a 3D table of a function of encoded colour.
fn lattice(size: u32, function: impl Fn(DVec3) -> DVec3) -> String {
    let input = |i: u32| DVec3::new((i % size).into(), (i / size % size).into(), (i / size / size).into());
    let rows = (0..size.pow(3)).map(|i| function(input(i) / f64::from(size - 1)));
    rows.map(|row| format!("{} {} {}\n", row.x, row.y, row.z)).collect()
}

fn lut(folder: &Path, name: &str, text: impl AsRef<[u8]>) -> farview::Result<ColorLut> {
    fs::write(folder.join(name), text).unwrap();
    ColorLut::load(folder.join(name))
}

#[test]
fn white_balance_turns_the_standard_illuminants_grey() {
    let mut swatch = Swatch::new();
    // CIE illuminants A, D50 and D75 in linear sRGB, at a luminance of 0.3.
    for (kelvin, light) in
        [(2856.0, [0.5535, 0.2478, 0.07]), (5003.0, [0.3528, 0.2927, 0.2165]), (7504.0, [0.2787, 0.3019, 0.3436])]
    {
        let [r, g, b, _] = swatch.graded(light, ColorGrading::NEUTRAL.with_temperature(kelvin));
        assert!(r.abs_diff(g) <= 1 && b.abs_diff(g) <= 2, "{kelvin} K gives {r}, {g}, {b}");
    }
    let [r, g, b, _] = swatch.graded([0.3; 3], ColorGrading::NEUTRAL.with_tint(0.5));
    assert!(r > g + 10 && b > g, "a positive tint is magenta, not {r}, {g}, {b}");
}

#[test]
fn contrast_saturation_and_the_vignette_follow_their_formulas() {
    let mut swatch = Swatch::new();
    assert_shows(swatch.graded([0.09, 0.18, 0.36], ColorGrading::NEUTRAL.with_contrast(2.0)), [0.045, 0.18, 0.72]);
    assert_shows(swatch.graded([0.0, 0.18, 0.72], ColorGrading::NEUTRAL.with_contrast(0.5)), [0.0, 0.18, 0.36]);
    assert_shows(swatch.graded([1.0, 0.0, 0.0], ColorGrading::NEUTRAL.with_saturation(0.0)), [0.2126; 3]);
    assert_shows(swatch.graded([0.5; 3], ColorGrading::NEUTRAL.with_vignette(0.8)), [0.5; 3]);
    for (pixel, color) in swatch.gpu.color(swatch.view).pixels() {
        let radius_squared = (pixel - 16.0).length_squared() / (2.0 * 16.5 * 16.5);
        assert_shows(color, [0.5 * (1.0 - 0.8 * radius_squared); 3]);
    }
}

#[test]
fn a_lut_maps_encoded_colours_after_the_tone_curve() {
    let folder = tempfile::tempdir().unwrap();
    let mut swatch = Swatch::new();
    swatch.gpu.view(swatch.view).settings.tone_map = Some(ToneMap::Agx);
    let rotate = |color: DVec3| DVec3::new(color.y, color.z, 1.0 - color.x);
    let rotated = |[r, g, b, a]: [u8; 4]| [g, b, 255 - r, a];
    let halved = |[r, g, b, a]: [u8; 4]| [r / 2, g / 2, b / 2, a];
    type Mapping<'a> = &'a dyn Fn([u8; 4]) -> [u8; 4];
    let cases: [(String, Mapping); 4] = [
        (format!("LUT_3D_SIZE 5\n{}", lattice(5, rotate)), &rotated),
        (format!("DOMAIN_MIN 0 0 0\nDOMAIN_MAX 2 2 2\nLUT_3D_SIZE 2\n{}", lattice(2, |color| color)), &halved),
        ("LUT_1D_SIZE 3\n1 0 0\n0.5 0.5 0.25\n0 1 0.5\n".into(), &|[r, g, b, a]| [255 - r, g, b / 2, a]),
        (format!("LUT_1D_SIZE 2\nLUT_3D_SIZE 3\n0 0 0\n.5 .5 .5\n{}", lattice(3, rotate)), &|it| rotated(halved(it))),
    ];
    // Between them, the colours have their channels in every order.
    for color in [[0.8, 0.3, 0.1], [0.8, 0.1, 0.3], [0.3, 0.8, 0.1], [0.1, 0.8, 0.3], [0.3, 0.1, 0.8], [0.1, 0.3, 0.8]]
    {
        let plain = swatch.graded(color, ColorGrading::NEUTRAL);
        for (text, expected) in &cases {
            let grading = ColorGrading::NEUTRAL.with_lut(lut(folder.path(), "look.cube", text).unwrap());
            let graded = swatch.graded(color, grading);
            assert!(steps_between(graded, expected(plain)) <= 1, "{plain:?} became {graded:?} through\n{text}");
        }
    }
}

#[test]
fn an_identity_lut_changes_nothing_and_grading_stays_in_its_own_view() {
    let folder = tempfile::tempdir().unwrap();
    let identity = lut(folder.path(), "same.cube", format!("LUT_3D_SIZE 9\n{}", lattice(9, |color| color))).unwrap();
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    gpu.world.project_settings_mut().bloom = Bloom::new(0.1);
    gpu.world.project_settings_mut().background = Background::Color(Color::BLUE);
    let target = gpu.add_target(144, 48);
    let views = [0, 48, 96].map(|x| gpu.add_view(target, Rect::new(x, 0, 48, 48), yard.camera));
    let plain = gpu.outputs(views[0]);
    let memory = gpu.settled_memory();
    assert_detailed(&plain.color);

    gpu.view(views[0]).settings.color_grading = Some(ColorGrading::NEUTRAL.with_saturation(0.0).with_contrast(1.5));
    gpu.view(views[2]).settings.color_grading = Some(ColorGrading::NEUTRAL.with_lut(identity));
    let [grey, untouched, through_identity] = gpu.colors(views);
    assert!(mean_difference(&grey, &plain.color) > 3.0);
    assert_same(&untouched, &plain.color, "the view without grading");
    assert_alike(&through_identity, &plain.color, "the identity");
    assert_same(&gpu.radiance(views[0]), &plain.radiance, "radiance comes before grading");

    views.iter().for_each(|&view| gpu.view(view).settings.color_grading = None);
    assert_eq!(gpu.settled_memory(), memory, "grading that is turned off gives its memory back");
}

#[test]
fn a_volume_blends_temperatures_by_their_reciprocals() {
    let mut gpu = Gpu::new();
    let warm = ColorGrading::NEUTRAL.with_temperature(3250.0).with_vignette(1.0);
    let volume = PostProcessVolume::new(VolumeShape::Sphere(4.0), RenderOverrides::default().with_color_grading(warm));
    gpu.world.spawn((Transform::IDENTITY, volume.with_blend_distance(2.0)));
    let view = gpu.lone_view(8, overhead(1.0));
    let halfway = gpu.stack(view).settings.color_grading;
    assert!((halfway.temperature - 13000.0 / 3.0).abs() < 1.0 && halfway.vignette == 0.5, "{halfway:?}");
}

#[test]
fn a_damaged_lut_is_refused_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    for (text, cause) in [
        ("", "neither LUT_3D_SIZE nor LUT_1D_SIZE"),
        ("LUT_3D_SIZE 4000000000", "line 1: expected a size from 2 to 129"),
        ("LUT_3D_SIZE 2\n0 0 0\n", "ends after 1 of its 8 rows"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 1\n", "line 3: expected 3 finite numbers"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 inf 1\n", "line 3: expected 3 finite numbers"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1\n", "line 4: the sizes given before it allow only 2 rows"),
        ("LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n0 0 0\n1 1 1\n", "does not rise"),
        ("LUT_IN_VIDEO_RANGE\n", "\"LUT_IN_VIDEO_RANGE\" is not supported"),
    ] {
        let error = lut(folder.path(), "bad.cube", text).unwrap_err().to_string();
        assert!(error.contains("bad.cube") && error.contains(cause), "{error}");
    }
    let as_saved = b"\xEF\xBB\xBF# caf\xE9\r\nTITLE \"a # look\"\r\nLUT_1D_SIZE\t2 \r\n\r\n0 0 0\r\n1.0e0\t1 1";
    lut(folder.path(), "caf\u{e9}.CUBE", as_saved).unwrap();
}

#[test]
fn a_scene_names_its_lut_by_a_relative_path_and_keeps_it_while_it_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    let look = lut(folder.path(), "look.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n").unwrap();
    let mut world = World::new();
    world.project_settings_mut().color_grading.lut = Some(look);
    fs::create_dir(folder.path().join("scenes")).unwrap();
    let path = folder.path().join("scenes/graded.ron");
    world.save_scene(&path, None).unwrap();
    let saved = fs::read_to_string(&path).unwrap();
    assert!(saved.contains("\"../look.cube\""), "{saved}");
    let reopened = || {
        let scene = load_scene(&path).unwrap();
        let mut world = World::new();
        world.spawn_scene(&scene, None).unwrap();
        (scene, world)
    };
    assert_eq!(reopened().1.project_settings().color_grading.lut, Some(look));

    fs::remove_file(look.path()).unwrap();
    let (scene, world) = reopened();
    assert_eq!(scene.missing_files(), [look.path()]);
    assert_eq!(world.project_settings().color_grading.lut.unwrap().path(), look.path());
}
