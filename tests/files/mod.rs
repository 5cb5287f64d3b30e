//! Scenes, materials and project settings as RON.

mod keeping_text;
mod left_out;
mod overrides;
mod random_edits;

use farview::{
    AlphaMode, AntiAliasing, Atmosphere, Background, ColorSpace, Environment, Error, Exposure, Fog, Layers,
    MaterialHandle, MaterialTexture, ModelInstance, PostProcessVolume, ShadowCasting, SpawnedScene, Texture,
    TextureHandle, ToneMap, load_gltf_slice, prelude::*,
};
use glam::Vec3;
use std::{
    fs,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// A copy of the fixtures, whose files of version 1 are in a folder with an awkward name.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::create_dir(folder.path("")).unwrap();
        for (from, to) in [("", ".."), ("version-1", "")] {
            for entry in Path::new(FIXTURES).join(from).read_dir().unwrap().map(Result::unwrap) {
                if entry.path().is_file() {
                    fs::copy(entry.path(), folder.path(to).join(entry.file_name())).unwrap();
                }
            }
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("mes scènes").join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn open(&self, name: &str) -> (World, SpawnedScene) {
        let mut world = World::new();
        let spawned = world.spawn_scene(&load_scene(self.path(name)).unwrap(), None).unwrap();
        (world, spawned)
    }

    fn save(&self, world: &World, name: &str) -> String {
        world.save_scene(self.path(name), None).unwrap();
        self.read(name)
    }
}

fn named(world: &World, name: &str) -> Entity {
    world.query::<(Entity, &Name)>().iter().find(|(_, own)| own.0 == name).unwrap().0
}

fn get<T: hecs::Component + Clone>(world: &World, name: &str) -> T {
    T::clone(&world.get::<T>(named(world, name)).unwrap())
}

fn assert_is_the_fixture(world: &World, spawned: &SpawnedScene) {
    let table: Transform = get(world, "table");
    assert_eq!((table.translation, table.scale), (DVec3::new(1e9, 0.1, -3.0), DVec3::new(2.0, 1.0, -1.0)));
    for (name, forward) in [("table", DVec3::NEG_X), ("globe", DVec3::NEG_X), ("eye", DVec3::X)] {
        assert!(get::<Transform>(world, name).forward().abs_diff_eq(forward, 1e-12), "{name}");
    }
    let children = ["ball", "mat", "globe"];
    assert!(world.children(named(world, "table")).eq(children.map(|name| named(world, name))));
    let hidden = Vec::from_iter(world.query::<(&Name, &Visibility)>().iter().map(|(name, _)| name.0.clone()));
    assert_eq!((hidden, get(world, "mat")), (vec!["mat".to_owned()], Visibility::Hidden));

    let [table, ball, mat, globe, canvas] =
        ["table", "ball", "mat", "globe", "canvas"].map(|name| get::<MeshRenderer>(world, name));
    assert_eq!(
        (table.layers, table.shadows, ball.geometry),
        (Layers(5), ShadowCasting::Only, PrimitiveShape::Sphere.into())
    );
    assert_eq!((&table.material, table.material.name()), (&ball.material, Some("brass")));
    assert_eq!(*table.material.get(), Material::metal(Color::rgb(0.9, 0.7, 0.3), 0.3));
    assert_eq!((mat.material.get().albedo, mat.material.get().alpha_mode), (Color::RED, AlphaMode::Blend));
    assert_eq!(globe.geometry.mesh().get().triangle_count(), 48);
    assert_is_the_fixture_material(&globe.material.get());
    assert_eq!(canvas.material.get().albedo, Color::RED, "the variant is chosen");
    assert_eq!(spawned.models[0].1.root, named(world, "sail"));

    assert_eq!(spawned.cameras, ["eye", "plan", "rig"].map(|name| named(world, name)));
    assert_eq!(get::<Camera>(world, "eye"), Camera::perspective(40.0).with_depth_range(0.5, Some(90.0)));
    assert_eq!(get::<Camera>(world, "plan"), Camera::orthographic(4.0).with_depth_range(-1.0, Some(20.0)));
    let rig = Camera::pinhole(100.0, 110.0, 31.0, 23.0, [64, 48]).with_depth_range(0.2, Some(30.0));
    assert_eq!(get::<Camera>(world, "rig"), rig);

    assert_eq!(get::<DirectionalLight>(world, "sun").illuminance, 900.0);
    assert_eq!(get::<PointLight>(world, "bulb").range, Some(8.0));
    assert_eq!(get::<SpotLight>(world, "torch").outer_degrees, 20.0);
    assert_eq!(get::<Lighting>(world, "studio").environment, Some(Environment::studio()));
    let dusk = get::<Lighting>(world, "dusk").environment.unwrap().get().mean();
    assert!(dusk.abs_diff_eq(Vec3::new(4.0, 2.0, 1.0), 1e-3), "{dusk}");
    assert_eq!(get::<Atmosphere>(world, "air").planet_radius, 3_389_500.0);
    assert_eq!(get::<Fog>(world, "air").scale_height, Some(15.0));
    let cellar = get::<PostProcessVolume>(world, "cellar").settings;
    assert_eq!(
        (cellar.exposure, cellar.tone_map, cellar.bloom),
        (Some(Exposure::Ev100(3.0)), Some(ToneMap::None), None)
    );

    let project = world.project_settings();
    assert_eq!(project.background, Background::Color(Color::rgba(0.1, 0.2, 0.3, 0.5)));
    assert_eq!((project.anti_aliasing, project.shadows.distance, project.dither), (AntiAliasing::Fxaa, 40.0, true));
}

fn assert_is_the_fixture_material(material: &Material) {
    assert_eq!((material.albedo, material.alpha_mode), (Color::rgba(0.8, 0.4, 0.2, 0.9), AlphaMode::Mask(0.25)));
    let texture = |slot: &Option<MaterialTexture>| slot.clone().unwrap().texture;
    let described = |slot| format!("{:?}", texture(slot).get());
    let sheen = material.sheen.as_ref().unwrap();
    for slot in [&material.albedo_texture, &sheen.color_texture, &material.specular.as_ref().unwrap().color_texture] {
        assert_eq!(described(slot), "Texture(24x16, Srgb)");
    }
    for slot in [&material.metallic_roughness_texture, &material.normal_texture, &material.occlusion_texture] {
        assert_eq!(described(slot), "Texture(24x16, Linear)");
    }
    assert_eq!(texture(&material.albedo_texture), texture(&material.emissive_texture));
    assert_eq!(material.albedo_texture.as_ref().unwrap().sampler.mipmap_filter, None);
}

#[test]
fn files_of_version_1_open_and_survive_a_save_into_another_folder() {
    let folder = Folder::new();
    assert_eq!(load_scene(folder.path("scene.ron")).unwrap().warnings(), [""; 0]);
    let (world, spawned) = folder.open("scene.ron");
    assert_is_the_fixture(&world, &spawned);

    fs::create_dir(folder.path("../else where")).unwrap();
    let text = folder.save(&world, "../else where/saved.ron");
    for name in ["project.ron", "material.ron", "sail.gltf", "dusk.hdr"] {
        assert!(text.contains(&format!("\"../mes scènes/{name}\"")), "{name} in {text}");
    }
    assert!(!text.contains("canvas"), "the model is not expanded");
    let (world, spawned) = folder.open("../else where/saved.ron");
    assert_is_the_fixture(&world, &spawned);
    assert_eq!(folder.save(&world, "../else where/saved.ron"), text);

    Material::load(folder.path("material.ron")).unwrap().save(folder.path("../material.ron")).unwrap();
    assert!(folder.read("../material.ron").contains("\"lossy.webp\""));
    assert_is_the_fixture_material(&Material::load(folder.path("../material.ron")).unwrap());
    world.project_settings().save(folder.path("again.ron")).unwrap();
    assert_eq!(RenderSettings::load(folder.path("again.ron")).unwrap(), *world.project_settings());
}

#[test]
fn files_as_windows_editors_save_them_open_like_clean_ones() {
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let utf16_big_endian = |text: String| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let encodings: [fn(String) -> Vec<u8>; 3] = [String::into_bytes, utf16, utf16_big_endian];
    for (mark, encode) in encodings.map(|encode| ("\u{feff}", encode)).into_iter().chain([("", encodings[0])]) {
        let folder = Folder::new();
        let as_saved = |text: &str| encode(mark.to_owned() + &text.replace('\n', "\r\n"));
        for (from, to) in [("scene.ron", "Été 1.RON"), ("material.ron", "material.ron"), ("project.ron", "project.ron")]
        {
            folder.write(to, as_saved(&folder.read(from)));
        }
        let (world, spawned) = folder.open("Été 1.RON");
        assert_is_the_fixture(&world, &spawned);
        let error = load_scene(folder.write("bad.ron", as_saved("Scene(entites: [])\n"))).unwrap_err();
        assert!(matches!(error, Error::Mistake { line: 1, column: 7, .. }), "{error}");
    }
}

#[test]
fn the_manuals_examples_open() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("looks")).unwrap();
    folder.write("looks/film.cube", "LUT_3D_SIZE 2\n".to_owned() + &"0.5 0.5 0.5\n".repeat(8));
    let manual = include_str!("../../docs/files.md");
    let mut examples = manual.split("```ron").skip(1).map(|rest| rest.split("```").next().unwrap());
    let mut next = || folder.write("example.ron", examples.next().unwrap());
    assert_eq!(load_scene(next()).unwrap().warnings(), [""; 0]);
    assert_eq!(load_scene(next()).unwrap().missing_files(), ["car.glb", "smoked.ron"].map(|name| folder.path(name)));
    assert_eq!(load_scene(next()).unwrap().missing_files(), [folder.path("watch.glb")]);
    assert_eq!(Material::load(next()).unwrap().roughness, 0.6);
    assert_eq!(RenderSettings::load(next()).unwrap().bloom, farview::Bloom::default());
}

#[test]
fn every_field_has_a_default() {
    let folder = Folder::new();
    assert_eq!(Material::load(folder.write("m.ron", "Material()")).unwrap(), Material::default());
    let project = folder.write("p.ron", "#![enable(implicit_some)]\nProject(shadows: (), version: 1)");
    assert_eq!(RenderSettings::load(project).unwrap(), RenderSettings::default());
    folder.write("s.ron", r#"Scene(entities: [(name: "a", mesh: (), point_light: (), camera: Perspective())])"#);
    let (world, _) = folder.open("s.ron");
    assert_eq!((get(&world, "a"), get(&world, "a")), (PointLight::default(), Camera::default()));
    folder.save(&world, "s.ron");
    assert!(load_scene(folder.path("s.ron")).unwrap().project_settings().is_none());
}

#[test]
fn a_mistake_gives_its_line_column_and_field() {
    // Each is on line 3, and `^` stands before the place of its mistake.
    let cases = [
        ("^entites: []", "entites", "no such field"),
        ("entities: [(), (children: [(^nmae: \"a\")])]", "entities[1].children[0].nmae", "no such field"),
        (
            "entities: [(mesh: (material: Inline(sheen: (^colour: 1))))]",
            "entities[0].mesh.material.sheen.colour",
            "color",
        ),
        ("entities: [(camera: Perspective(^fov: 3))]", "entities[0].camera.fov", "fov_y_degrees"),
        ("entities: [(name: \"é)\\\"\", ^name: \"b\")]", "entities[0].name", "twice"),
        ("entities: [(fog: (layers: 1, ^layers: 2))]", "entities[0].fog.layers", "twice"),
        ("materials: {\"a\": (), ^\"a\": ()}", "materials.a", "twice"),
        ("^version: 1", "version", "twice"),
        ("materials: {\"a\": (metallic: ^true)}", "materials.a.metallic", "float"),
        ("materials: {\"a\": (^roughness: 30)}", "materials.a.roughness", "between 0 and 1"),
        ("materials: {\"a\": (albedo: (1, ^0))}", "materials.a.albedo", "(r, g, b)"),
        ("entities: [(mesh: (shape: ^Cone))]", "entities[0].mesh.shape", "Cube"),
        ("entities: [(mesh: (shape: UvSphere(^stacks: 1)))]", "entities[0].mesh.shape.stacks", "between"),
        ("entities: [(mesh: (^shape: UvSphere(stacks: 4096, sectors: 4096)))]", "entities[0].mesh.shape", "limit"),
        ("entities: [(), (mesh: (^material: Named(\"oak\")))]", "entities[1].mesh.material", "no material \"oak\""),
        ("entities: [(id: \"a\", ^parent: \"a\")]", "entities[0].parent", "no earlier entity"),
        ("entities: [(id: \"a\"), (^id: \"a\")]", "entities[1].id", "too"),
        ("entities: [(^scale: (1, inf, 1))]", "entities[0].scale", "finite"),
        ("entities: [(fog: (anisotropy: ^NaN))]", "entities[0].fog.anisotropy", "NaN"),
        ("entities: [(^rotation: Quaternion(0, 0, 0, 0))]", "entities[0].rotation", "no rotation"),
        ("entities: [(fog: (^scale_height: 0))]", "entities[0].fog.scale_height", "positive"),
        ("entities: [(atmosphere: (^height: 1))]", "entities[0].atmosphere.height", "radii"),
        ("entities: [(camera: Perspective(z_near: 2, ^z_far: 1))]", "entities[0].camera.z_far", "beyond"),
        ("entities: [(camera: Orthographic(^height: 0))]", "entities[0].camera.height", "above 0"),
        ("entities: [(camera: Pinhole(^size: (0, 480)))]", "entities[0].camera.size", "above 0"),
        ("entities: [(model: (^path: \"\"))]", "entities[0].model.path", "local file"),
        ("entities: [(volume: (settings: (tone_map: ^None)))]", "entities[0].volume.settings.tone_map", "Some(None)"),
        ("project: Inline(shadows: (^cascades: 9))", "project.shadows.cascades", "between 0 and 8"),
        ("entities: [(volume: (settings: (^samples: 0)))]", "entities[0].volume.settings.samples", "4096"),
    ];
    let folder = Folder::new();
    for (marked, wanted_field, words) in cases {
        let file = folder.write("bad.ron", format!("Scene( // (\r\nversion: 1,\r\n{}\r\n)", marked.replace('^', "")));
        let error = load_scene(&file).unwrap_err();
        let wanted_column = marked.chars().position(|c| c == '^').unwrap() + 1;
        let Error::Mistake { path, line, column, field, reason, .. } = &error else { panic!("{error}") };
        assert_eq!((path, *line, *column, &**field), (&file, 3, wanted_column, wanted_field), "{marked}: {reason}");
        assert!(reason.contains(words), "{error}");
    }
}

#[test]
fn a_newer_version_another_kind_and_a_mistake_in_a_named_file_are_told() {
    let folder = Folder::new();
    let refusal = |text: &[u8]| load_scene(folder.write("bad.ron", text)).unwrap_err().to_string();
    folder.write("worn.ron", "Material(\n  rougness: 1)");
    let cases: [(&[u8], &str); 8] = [
        (b"Scene(\r// old line ends\r)", "no line feed"),
        (b"Scene(portals: <(version: 1)>, version: 7)", "format version 7 is newer than this farview's 2"),
        (b"Material(version: 1)", "it is a material file, not a scene file"),
        (b"Project()", "it is a project file, not a scene file"),
        (b"", "it is empty"),
        (b"{\"asset\": {}}", "starts with `Scene(`"),
        (b"Scene(\n// \xe9\n)", "line 2 is not UTF-8"),
        (b"Scene(entities: [(mesh: (material: File(\"worn.ron\")))])", "worn.ron:2:3: in `rougness`"),
    ];
    for (text, words) in cases {
        assert!(refusal(text).contains(words), "{}", refusal(text));
    }
}

#[test]
fn no_nesting_cut_or_changed_byte_makes_it_panic() {
    let folder = Folder::new();
    let nested = |depth| format!("Scene(entities: [{}{}])", "(children: [".repeat(depth), "])".repeat(depth));
    let deepest = nested(31).replace(
        "[]",
        "[(mesh: (material: Inline(sheen: (color_texture: (texture: \"a\", sampler: (mipmap_filter: Linear))))))]",
    );
    folder.write("deep.ron", deepest);
    assert_eq!(folder.open("deep.ron").0.len(), 32);
    assert!(load_scene(folder.write("bad.ron", nested(100_000))).unwrap_err().to_string().contains("too deeply"));
    for opener in ["(", "[", "/*", "Some("] {
        assert!(load_scene(folder.write("bad.ron", format!("Scene(project: {}", opener.repeat(100_000)))).is_err());
    }
    let text = folder.read("scene.ron").trim_end().to_owned();
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let at = random.usize(..text.len());
        assert!(load_scene(folder.write("bad.ron", &text[..at])).is_err());
        let stray = random.choice(["\"", "r#\"", "\\", "é", ")", "]", ":", "'", "/*", "-", "9999999999"]).unwrap();
        if let Err(error) = load_scene(folder.write("bad.ron", [&text[..at], stray, &text[at..]].concat())) {
            assert!(matches!(error, Error::Mistake { .. }), "{error}");
        }
    }
}

#[test]
fn a_deep_hierarchy_and_every_f64_come_back_bit_for_bit() {
    let folder = Folder::new();
    let mut world = World::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut number = || Some(f64::from_bits(random.u64(..))).filter(|it| it.is_finite()).unwrap_or(0.1);
    let mut frames = vec![Transform::from_xyz(-0.0, 0.0, 0.0), Transform::from_xyz(5e-324, f64::MAX, 1e9 + 1e-7)];
    frames.extend((0..5000).map(|turn| Transform {
        translation: DVec3::new(number(), number(), number()),
        rotation: DQuat::from_axis_angle(DVec3::ONE.normalize(), turn.into()),
        scale: DVec3::new(number(), number(), number()),
    }));
    let holder = world.spawn(());
    frames.iter().fold(holder, |parent, &frame| world.spawn_child(parent, (frame,)).unwrap());
    world.spawn((Name::new("outside the scene"),));
    world.save_scene(folder.path("chain.ron"), Some(holder)).unwrap();

    let (world, spawned) = folder.open("chain.ron");
    let bits = |it: Transform| {
        [&it.translation.to_array()[..], &it.rotation.to_array(), &it.scale.to_array()]
            .concat()
            .into_iter()
            .map(f64::to_bits)
    };
    let chain = std::iter::successors(Some(spawned.roots[0]), |&entity| world.children(entity).next());
    assert_eq!(world.len(), frames.len());
    assert!(
        chain.flat_map(|entity| bits(*world.get::<Transform>(entity).unwrap())).eq(frames.into_iter().flat_map(bits))
    );
}

#[test]
fn materials_and_models_stay_shared() {
    let folder = Folder::new();
    let mut world = World::new();
    let shared = MaterialHandle::default();
    let model = load_gltf(folder.path("sail.gltf")).unwrap();
    let [twin, other_twin] = [Color::RED, Color::BLUE].map(|it| MaterialHandle::named("twin", Material::diffuse(it)));
    for (name, material) in [("a", &shared), ("b", &shared), ("c", &twin), ("d", &other_twin)] {
        let root = world.spawn_model(&model, Transform::IDENTITY).root;
        world
            .spawn_child(root, (Name::new(name), MeshRenderer::with_material(PrimitiveShape::Cube, material)))
            .unwrap();
    }
    folder.save(&world, "saved.ron");
    let (loaded, spawned) = folder.open("saved.ron");
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| get::<MeshRenderer>(&loaded, name).material);
    assert_eq!((a, c.get().albedo, d.get().albedo, loaded.len()), (b, Color::RED, Color::BLUE, world.len()));
    let meshes = Vec::from_iter(spawned.models.iter().map(|(model, _)| model.objects().next().unwrap().mesh));
    assert_eq!(meshes, vec![meshes[0].clone(); 4]);
}

#[test]
fn a_missing_asset_is_a_warning_and_keeps_its_reference() {
    let folder = Folder::new();
    let names = ["dusk.hdr", "material.ron", "project.ron", "sail.gltf"];
    names.iter().for_each(|name| fs::rename(folder.path(name), folder.path(&format!("{name}.away"))).unwrap());
    let scene = load_scene(folder.path("scene.ron")).unwrap();
    assert_eq!(scene.missing_files(), names.map(|name| folder.path(name)));
    assert!(names.iter().all(|name| scene.warnings().iter().any(|warning| warning.contains(name))), "{scene:?}");
    let (world, _) = folder.open("scene.ron");
    assert_eq!(get::<ModelInstance>(&world, "sail").path, folder.path("sail.gltf"));
    folder.save(&world, "saved.ron");
    names.iter().for_each(|name| fs::rename(folder.path(&format!("{name}.away")), folder.path(name)).unwrap());
    let (world, spawned) = folder.open("saved.ron");
    assert_is_the_fixture(&world, &spawned);

    let material = Material::load(folder.write("m.ron", r#"Material(normal_texture: (texture: "maps/gone.png"))"#));
    material.unwrap().save(folder.path("../m.ron")).unwrap();
    assert!(folder.read("../m.ron").contains("\"mes scènes/maps/gone.png\""));
}

#[test]
fn a_changed_material_or_project_is_kept_in_the_scene_until_its_own_file_has_it() {
    let folder = Folder::new();
    let (mut world, _) = folder.open("scene.ron");
    let mut material = Material::diffuse(Color::GREEN);
    let texture = TextureHandle::load(folder.path("../lossy.webp"), ColorSpace::Srgb).unwrap();
    material.albedo_texture = Some(MaterialTexture::new(texture));
    get::<MeshRenderer>(&world, "globe").material.replace(material.clone());
    world.project_settings_mut().samples = 99;
    assert!(!folder.save(&world, "saved.ron").contains("File("));
    let (loaded, _) = folder.open("saved.ron");
    assert_eq!(get::<MeshRenderer>(&loaded, "globe").material.get().albedo, Color::GREEN);
    assert_eq!(loaded.project_settings().samples, 99);

    material.save(folder.path("material.ron")).unwrap();
    world.project_settings().save(folder.path("project.ron")).unwrap();
    assert_eq!(folder.save(&world, "saved.ron").matches("File(").count(), 2);
}

#[test]
fn what_cannot_be_saved_is_named_and_leaves_the_old_file_whole() {
    let folder = Folder::new();
    let mut painted = Material::default();
    painted.emissive_texture = Some(MaterialTexture::new(TextureHandle::named("lossy.webp", Texture::default())));
    let mut worlds: [World; 7] = Default::default();
    worlds[0].spawn((Name::new("rock"), MeshRenderer::with_material(Mesh::cube(), Material::default())));
    worlds[1].spawn((MeshRenderer::with_material(PrimitiveShape::Cube, painted),));
    worlds[2].spawn((Lighting::environment(Environment::default(), 1.0),));
    worlds[3].spawn_model(&load_gltf_slice(folder.read("sail.gltf").as_bytes()).unwrap(), Transform::IDENTITY);
    worlds[4].spawn_model(&load_gltf(folder.path("sail.gltf")).unwrap(), Transform::IDENTITY);
    worlds[4].spawn_child(named(&worlds[4], "canvas"), (Name::new("flag"),)).unwrap();
    worlds[5].spawn((Transform::from_xyz(f64::NAN, 0.0, 0.0),));
    worlds[6].project_settings_mut().samples = 0;
    let causes =
        ["\"rock\": its mesh", "emissive_texture", "environment", "memory", "\"flag\"", "translation", "samples"];
    let before = folder.read("scene.ron");
    let count = || folder.path("").read_dir().unwrap().count();
    let files = count();
    for (world, words) in worlds.iter().zip(causes) {
        let message = world.save_scene(folder.path("scene.ron"), None).unwrap_err().to_string();
        assert!(message.contains("scene.ron") && message.contains(words), "{message}");
        assert_eq!((&folder.read("scene.ron"), count()), (&before, files));
    }
    for name in ["nowhere/scene.ron", ""] {
        assert!(matches!(World::new().save_scene(folder.path(name), None), Err(Error::Save { .. })));
    }
}

#[cfg(unix)]
#[test]
fn a_save_keeps_permissions_and_links_and_replaces_only_regular_files() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    fs::set_permissions(folder.path("project.ron"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("project.ron", folder.path("link.ron")).unwrap();
    RenderSettings::polished().save(folder.path("link.ron")).unwrap();
    assert_eq!(RenderSettings::load(folder.path("project.ron")).unwrap(), RenderSettings::polished());
    assert_eq!(folder.path("project.ron").metadata().unwrap().permissions().mode() & 0o777, 0o640);

    symlink("gone.ron", folder.path("broken.ron")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe.ron")).status().unwrap().success());
    for name in ["broken.ron", "pipe.ron"] {
        let message = RenderSettings::polished().save(folder.path(name)).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains("not a regular file"), "{message}");
    }

    fs::create_dir(folder.path("real")).unwrap();
    symlink(folder.path("real"), folder.path("../shortcut")).unwrap();
    folder.save(&folder.open("scene.ron").0, "../shortcut/saved.ron");
    for name in ["../shortcut/saved.ron", "real/saved.ron"] {
        assert_eq!(load_scene(folder.path(name)).unwrap().warnings(), [""; 0]);
    }
}
