//! Changes to a model's parts and to textures are saved, or else named in an error.

use super::{Folder, get, named};
use farview::{
    ColorSpace, Environment, Fog, MaterialTexture, MorphWeights, ShadowCasting, SpawnedModel, Texture, TextureHandle,
    prelude::*,
};
use serde_json::{Value, json};

const PLAIN: &str = r#"Scene(entities: [(name: "car", model: (path: "car.gltf"))])"#;

/// Writes `car.gltf` with these nodes, of which the first is the root. Mesh 0 is of textured paint, mesh 1 has a
/// primitive for each of `materials`, and mesh 2 is of glass and has a morph target.
fn export(folder: &Folder, nodes: Value, materials: [u32; 2], paint_roughness: f32) {
    let mut model: Value = serde_json::from_str(&folder.read("sail.gltf")).unwrap();
    let primitive = |material: u32| json!({ "attributes": { "POSITION": 0 }, "material": material });
    let morphed = json!({ "attributes": { "POSITION": 0 }, "material": 1, "targets": [{ "POSITION": 0 }] });
    model["nodes"] = nodes;
    let meshes = [json!([primitive(0)]), json!(materials.map(primitive)), json!([morphed])];
    model["meshes"] = json!(meshes.map(|primitives| json!({ "primitives": primitives })));
    let paint = json!({ "baseColorTexture": { "index": 0 }, "roughnessFactor": paint_roughness });
    model["materials"] = json!([{ "name": "paint", "pbrMetallicRoughness": paint }, { "name": "glass" }]);
    model["textures"] = json!([{ "source": 0 }]);
    model["images"] = json!([{ "uri": "paint.webp" }]);
    model["extensions"]["KHR_lights_punctual"] = json!({ "lights": [{ "type": "point" }] });
    std::fs::copy(folder.path("../lossy.webp"), folder.path("paint.webp")).unwrap();
    folder.write("car.gltf", model.to_string());
}

fn car() -> Folder {
    let folder = Folder::new();
    let nodes = json!([
        { "name": "body", "children": [1, 2, 3, 5, 7, 8] },
        { "name": "door", "mesh": 0, "translation": [1, 0, 0] },
        { "name": "cabin", "mesh": 1 },
        { "name": "left", "children": [4] },
        { "name": "wheel", "mesh": 0 },
        { "name": "right", "children": [6] },
        { "name": "wheel", "mesh": 0 },
        { "name": "a/b[0]", "mesh": 2 },
        { "name": "lamp", "extensions": { "KHR_lights_punctual": { "light": 0 } } },
    ]);
    export(&folder, nodes, [0, 1], 0.5);
    folder.write("car.ron", PLAIN);
    folder
}

fn child(world: &World, parent: &str, index: usize) -> Entity {
    world.children(named(world, parent)).nth(index).unwrap()
}

fn material(world: &World, name: &str) -> Material {
    Material::clone(&get::<MeshRenderer>(world, name).material.get())
}

fn with_parts(parts: &str) -> String {
    PLAIN.replace(".gltf\"", &format!(".gltf\", parts: {{{parts}}}"))
}

#[test]
fn overrides_are_saved_by_name_and_survive_a_new_export() {
    let folder = car();
    let (mut world, _) = folder.open("car.ron");
    let door = named(&world, "door");
    world.get_mut::<Transform>(door).unwrap().scale.x = 2.0;
    let repainted = get::<MeshRenderer>(&world, "door").material.duplicate();
    repainted.replace(material(&world, "door").with_albedo(Color::RED));
    world.get_mut::<MeshRenderer>(door).unwrap().material = repainted;
    world.insert(child(&world, "right", 0), (Visibility::Hidden,)).unwrap();
    world.get_mut::<MeshRenderer>(child(&world, "cabin", 1)).unwrap().shadows = ShadowCasting::Off;
    let parts = [
        r#""cabin/glass": (shadows: Off)"#,
        r#""door": (scale: (2.0, 1.0, 1.0), material: Changed(albedo: (1.0, 0.0, 0.0)))"#,
        r#""right/wheel": (hidden: true)"#,
    ];
    let text = folder.save(&world, "car.ron");
    assert_eq!(text, with_parts(&parts.join(", ")));

    let regrouped = json!([
        { "name": "new root", "children": [1, 4, 6, 7] },
        { "name": "right", "children": [2] },
        { "children": [3] },
        { "name": "wheel", "mesh": 0 },
        { "name": "left", "children": [5] },
        { "name": "wheel", "mesh": 0 },
        { "name": "cabin", "mesh": 1 },
        { "name": "door", "mesh": 0, "translation": [3, 0, 0] },
    ]);
    export(&folder, regrouped, [1, 0], 0.25);
    assert_eq!(load_scene(folder.path("car.ron")).unwrap().warnings(), [""; 0]);
    let (world, _) = folder.open("car.ron");
    assert_eq!(
        get::<Transform>(&world, "door"),
        Transform::from_xyz(3.0, 0.0, 0.0).with_scale(DVec3::new(2.0, 1.0, 1.0))
    );
    let door = material(&world, "door");
    assert_eq!((door.albedo, door.roughness, door.albedo_texture.is_some()), (Color::RED, 0.25, true));
    let hidden = Vec::from_iter(world.query::<(Entity, &Visibility)>().iter().map(|(entity, _)| entity));
    assert_eq!(hidden, Vec::from_iter(world.children(child(&world, "right", 0))));
    let shadows = [0, 1].map(|index| world.get::<MeshRenderer>(child(&world, "cabin", index)).unwrap().shadows);
    assert_eq!(shadows, [ShadowCasting::Off, ShadowCasting::On]);
    assert_eq!(folder.save(&world, "car.ron"), text);
}

#[test]
fn materials_lights_and_morph_weights_of_parts_come_back() {
    let folder = car();
    let (mut world, _) = folder.open("car.ron");
    let odd = named(&world, "a/b[0]");
    let paint = get::<MeshRenderer>(&world, "door").material;
    world.get_mut::<MeshRenderer>(odd).unwrap().material = paint.clone();
    world.insert(odd, (MorphWeights(vec![0.5]),)).unwrap();
    world.get_mut::<PointLight>(named(&world, "lamp")).unwrap().intensity = 9.0;
    let wheel = child(&world, "left", 0);
    world.get_mut::<MeshRenderer>(wheel).unwrap().material = Material::diffuse(Color::BLUE).into();
    folder.save(&world, "saved.ron");
    let (loaded, _) = folder.open("saved.ron");
    assert_eq!(get::<MeshRenderer>(&loaded, "a/b[0]").material, get::<MeshRenderer>(&loaded, "door").material);
    assert_eq!(get::<MorphWeights>(&loaded, "a/b[0]").0, [0.5]);
    assert_eq!(get::<PointLight>(&loaded, "lamp").intensity, 9.0);
    let rubber = loaded.get::<MeshRenderer>(child(&loaded, "left", 0)).unwrap().material.get();
    assert_eq!(*rubber, Material::diffuse(Color::BLUE));
    assert_eq!(folder.save(&loaded, "again.ron"), folder.read("saved.ron"));

    for part in [odd, wheel, named(&world, "lamp")] {
        world.revert_part(part).unwrap();
    }
    assert_eq!(folder.save(&world, "saved.ron"), PLAIN);
    assert!(world.revert_part(named(&world, "car")).is_err());

    // The model's own material is changed in place, and keeps the model's texture.
    let mut tiled = material(&world, "door");
    tiled.albedo_texture.as_mut().unwrap().uv_set = 1;
    let normals = TextureHandle::load(folder.path("../lossy.webp"), ColorSpace::Linear).unwrap();
    paint.replace(tiled.with_normal_texture(MaterialTexture::new(normals)));
    let text = folder.save(&world, "saved.ron");
    assert!(text.contains("albedo_texture: (uv_set: 1") && text.contains(r#"(texture: "../lossy.webp")"#), "{text}");
    let (loaded, _) = folder.open("saved.ron");
    let used = material(&loaded, "door").albedo_texture.unwrap();
    assert_eq!((used.uv_set, format!("{:?}", used.texture.get())), (1, "Texture(24x16, Srgb)".into()));
    assert_eq!(folder.save(&loaded, "saved.ron"), text);
}

#[test]
fn an_override_that_has_no_part_is_a_warning_and_is_kept() {
    let folder = car();
    let parts = r#"
        "boot": (material: Changed(normal_texture: (texture: "../lossy.webp"))), // Gone.
        "wheel": (material: File("material.ron")),
        "body/door": (translation: (1, 0, 0), hidden: false, material: Changed(albedo_texture: None, metallic: 1)),
        "cabin": (material: Inline(), rotation: Euler(0, 90, 0)),
        "left/[": (),
    "#;
    let text = with_parts(parts);
    let warnings = load_scene(folder.write("car.ron", &text)).unwrap().warnings().to_vec();
    assert_eq!(warnings.len(), 4, "{warnings:?}");
    for (warning, part) in warnings.iter().zip(["boot", "cabin", "left/[", "wheel"]) {
        assert!(warning.contains("car.gltf") && warning.contains(&format!("{part:?}")), "{warning}");
    }
    let (world, _) = folder.open("car.ron");
    assert_eq!(material(&world, "door").albedo_texture, None);
    assert_eq!(folder.save(&world, "car.ron"), text);

    std::fs::remove_file(folder.path("car.gltf")).unwrap();
    let moved =
        text.replace("../", "").replace("\"car.", "\"mes scènes/car.").replace("\"material.", "\"mes scènes/material.");
    assert_eq!(folder.save(&folder.open("car.ron").0, "../car.ron"), moved);
}

#[test]
fn a_mistake_in_an_override_gives_its_field() {
    let folder = car();
    for (text, words) in [
        (with_parts(r#""door": (material: Changed(roughness: 7))"#), "parts.door.material.roughness`: it is 7"),
        (with_parts(r#""door": (material: Named("oak"))"#), "parts.door.material`: there is no material"),
        (with_parts(r#""door": (scale: (inf, 1, 1))"#), "parts.door.scale"),
        (with_parts(r#""door": (), "door": ()"#), "twice"),
        ("Scene(entities: [(mesh: (material: Changed()))])".into(), "only a part"),
    ] {
        let message = load_scene(folder.write("bad.ron", text)).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_change_to_a_part_that_cannot_be_stored_is_named() {
    let folder = car();
    type Change = fn(&mut World, Entity);
    let changes: [(Change, &str); 8] = [
        (|world, door| world.despawn(door).unwrap(), "despawned"),
        (|world, door| world.set_parent(door, Some(named(world, "left"))).unwrap(), "parent"),
        (|world, door| world.insert(door, (Name::new("hatch"),)).unwrap(), "name"),
        (|world, door| world.insert(door, (MeshRenderer::default(),)).unwrap(), "mesh"),
        (|world, door| world.insert(door, (Fog::default(),)).unwrap(), "fog"),
        (|world, _| get::<MeshRenderer>(world, "door").geometry.mesh().replace(Mesh::cube()), "mesh"),
        (|world, _| material(world, "door").albedo_texture.unwrap().texture.replace(Texture::default()), "#image0"),
        (|world, _| _ = world.remove::<PointLight>(named(world, "lamp")), "\"lamp\": its light"),
    ];
    for (change, words) in changes {
        let (mut world, _) = folder.open("car.ron");
        let door = named(&world, "door");
        change(&mut world, door);
        let message = world.save_scene(folder.path("car.ron"), None).unwrap_err().to_string();
        assert!(message.contains("\"car\": its part") && message.contains(words), "{message}");
        assert_eq!(folder.read("car.ron"), PLAIN);
    }
}

#[test]
fn each_instance_of_a_node_has_its_own_override() {
    let folder = Folder::new();
    let instances = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let nodes = json!([{ "name": "row", "mesh": 1, "extensions": instances, "children": [1] }, { "name": "end" }]);
    export(&folder, nodes, [0, 1], 0.5);
    folder.write("car.ron", PLAIN);
    let (mut world, spawned) = folder.open("car.ron");
    let [_, second, third] = spawned.models[0].1.instances[..] else { panic!("there are three instances") };
    let glass = world.children(third).last().unwrap();
    for part in [second, glass, named(&world, "end")] {
        world.insert(part, (Visibility::Hidden,)).unwrap();
    }
    let parts = r#""end": (hidden: true), "row/[1]": (hidden: true), "row/glass[2]": (hidden: true)"#;
    assert_eq!(folder.save(&world, "car.ron"), with_parts(parts));
    assert_eq!(folder.open("car.ron").0.snapshot().triangle_count(), 3);
}

#[test]
fn a_replaced_texture_or_environment_is_refused_until_its_file_holds_it() {
    let folder = Folder::new();
    let before = folder.read("scene.ron");
    let (world, _) = folder.open("scene.ron");
    let refusal = || world.save_scene(folder.path("scene.ron"), None).unwrap_err().to_string();
    let globe = material(&world, "globe");
    let texture = globe.albedo_texture.clone().unwrap().texture;
    texture.replace(Texture::from_rgba8(1, 1, vec![9; 4], ColorSpace::Srgb).unwrap());
    assert!(refusal().contains("interlaced-palette.png\" has been replaced"), "{}", refusal());
    assert!(globe.save(folder.path("m.ron")).unwrap_err().to_string().contains("has been replaced"));
    image::save_buffer(texture.path().unwrap(), &[9; 4], 1, 1, image::ColorType::Rgba8).unwrap();

    let dusk = get::<Lighting>(&world, "dusk").environment.unwrap();
    let loaded = Environment::clone(&dusk.get());
    dusk.replace(Environment::default());
    assert!(refusal().contains("\"dusk.hdr\" has been replaced"), "{}", refusal());
    dusk.replace(loaded);
    assert_eq!(folder.save(&world, "scene.ron"), before);
}

#[test]
fn a_texture_that_would_come_back_in_another_color_space_is_refused() {
    let folder = Folder::new();
    let linear = TextureHandle::load(folder.path("../lossy.webp"), ColorSpace::Linear).unwrap();
    let material = Material::default().with_albedo_texture(MaterialTexture::new(linear));
    let message = material.save(folder.path("m.ron")).unwrap_err().to_string();
    assert!(message.contains("`albedo_texture` is read as `Srgb`") && message.contains("lossy.webp"), "{message}");
}

#[test]
fn the_rest_pose_of_an_overridden_part_is_its_override() {
    let folder = car();
    let mut model: Value = serde_json::from_str(&folder.read("car.gltf")).unwrap();
    let accessors = model["accessors"].as_array_mut().unwrap();
    accessors.push(json!({ "bufferView": 0, "componentType": 5126, "count": 1, "type": "SCALAR" }));
    accessors.push(json!({ "bufferView": 0, "componentType": 5126, "count": 1, "type": "VEC3" }));
    let channel = json!({ "sampler": 0, "target": { "node": 1, "path": "translation" } });
    model["animations"] = json!([{ "channels": [channel], "samplers": [{ "input": 1, "output": 2 }] }]);
    folder.write("car.gltf", model.to_string());
    let text = with_parts(r#""door": (translation: (0, 4, 0))"#);
    folder.write("car.ron", &text);
    let (mut world, spawned) = folder.open("car.ron");
    let (model, car) = &spawned.models[0];
    world.animate(car, &model.animations()[0], 0.0);
    assert_eq!(get::<Transform>(&world, "door").translation, DVec3::ZERO);
    world.restore_rest_pose(car, &model.animations()[0]);
    assert_eq!(folder.save(&world, "car.ron"), text);
}

#[test]
fn a_copy_without_its_models_lights_and_cameras_is_saved_as_it_was_written() {
    let folder = car();
    let mut model: Value = serde_json::from_str(&folder.read("car.gltf")).unwrap();
    model["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }]);
    model["nodes"][1]["camera"] = json!(0);
    folder.write("car.gltf", model.to_string());
    let text = r#"Scene(entities: [
        (name: "dark", model: (lights:false /* too yellow */, path: "car.gltf", cameras: true)),
        (name: "blind", model: (path: "car.gltf", cameras: false, lights: true)),
        (model: (path: "car.gltf", lights: false, cameras: false, parts: {"lamp": (spot_light: ())})),
    ])"#;
    folder.write("three.ron", text);
    let (mut world, spawned) = folder.open("three.ron");
    let counts = |world: &World| {
        let points = world.query::<&PointLight>().iter().count();
        [points, world.query::<&SpotLight>().iter().count(), world.query::<&Camera>().iter().count()]
    };
    assert_eq!((counts(&world), spawned.cameras.len()), ([1, 1, 1], 1));
    assert_eq!(folder.save(&world, "three.ron"), text);

    // The editor reverts parts, and duplicates a model by spawning it again.
    let (dark, SpawnedModel { root, .. }) = &spawned.models[0];
    let body = world.children(*root).next().unwrap();
    world.revert_part(world.children(body).last().unwrap()).unwrap();
    world.spawn_model(dark, Transform::IDENTITY);
    assert_eq!(counts(&world), [1, 1, 2]);
    folder.save(&world, "four.ron");
    assert_eq!(counts(&folder.open("four.ron").0), [1, 1, 2]);
}
