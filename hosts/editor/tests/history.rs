//! Undo and redo.

use super::user::{Fixtures, User, named};
use crate::editor::document::{Components, Document, Template};
use egui::{Key, Modifiers, PointerButton, vec2};
use farview::{
    Color, Entity, Exposure, Material, Model, RenderSettings, Transform, Visibility,
    glam::{DQuat, DVec3},
    load_gltf,
};
use fastrand::Rng;
use std::{collections::HashMap, fs};

/// Everything in a scene, in the hierarchy's order.
#[derive(Clone, Debug, PartialEq)]
struct Contents(RenderSettings, Vec<(Entity, Option<Entity>, Components, Option<Material>)>);

fn contents(document: &Document) -> Contents {
    let describe = |entity| {
        let components = document.components(entity);
        let material = components.mesh.as_ref().map(|mesh| Material::clone(&mesh.material.get()));
        (entity, document.world().parent(entity), components, material)
    };
    Contents(*document.world().project_settings(), document.tree(document.root()).map(describe).collect())
}

/// The same without the identities of entities and assets, which differ between two documents.
fn appearance(document: &Document) -> Vec<String> {
    let describe = |entity| {
        let Components { name, transform, visibility, camera, sun, point_light, mesh, .. } =
            document.components(entity);
        let albedo = mesh.map(|mesh| mesh.material.get().albedo);
        let children = document.world().children(entity).count();
        format!("{name:?} {transform:?} {visibility:?} {camera:?} {sun:?} {point_light:?} {albedo:?} {children}")
    };
    document.tree(document.root()).map(describe).collect()
}

/// Some are refused, such as a cycle or the renaming of a model's part.
fn edit_at_random(document: &mut Document, model: &Model, rng: &mut Rng) -> anyhow::Result<()> {
    let entities = Vec::from_iter(document.tree(document.root()).skip(1));
    let mut any = || rng.choice(&entities).copied().unwrap_or(document.root());
    let entity = any();
    let other = any();
    let third = any();
    let place = DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 10_f64.powi(rng.i32(0..10));
    let template = rng.choice(Template::ALL.concat()).unwrap().components(place, &RenderSettings::default());
    let material = document.components(other).mesh.map(|mesh| mesh.material).unwrap_or_default();
    document.select(Some(third), false);
    document.select(Some(entity), rng.bool());
    match rng.u32(0..16) {
        0 => document.add(template).map(drop),
        1 => document.add_model(model, "Sail", place).map(drop),
        2 => document.rename(entity, &"é\"\n".repeat(rng.usize(0..3))),
        3 => document.edit_one("Move", entity, |it| {
            it.transform = Transform::from_translation(place).with_rotation(DQuat::from_rotation_y(rng.f64()));
            it.transform.scale.x = rng.f64() * 4.0 - 2.0;
        }),
        4 => document.edit_one("Edit", entity, |it| *it = it.or(&template)),
        5 => document.edit_one("Edit", entity, |it| {
            it.mesh = None;
            it.camera = None;
            it.sun = None;
        }),
        6 => document.edit_one("Hide", entity, |it| it.visibility = rng.bool().then_some(Visibility::Hidden)),
        7 => document
            .edit_materials_of([entity, third].map(|it| (it, Material::diffuse(Color::rgb(rng.f32(), 0.5, 0.5))))),
        8 => document.assign_material(&material, &[entity, third]),
        9 => {
            let mut settings = *document.world().project_settings();
            settings.exposure = Exposure::Ev100(rng.f32());
            document.apply_settings(settings)
        }
        10 => document.delete(),
        11 => document.duplicate(),
        12 => document.reparent(other, None),
        13 => document.reparent(document.world().parent(other).unwrap_or(other), Some(other)),
        14 => (0..rng.u32(1..4)).try_for_each(|_| document.undo()),
        _ => document.redo(),
    }
}

#[test]
fn any_seeded_sequence_of_edits_undone_gives_back_the_first_scene_and_redone_the_last() {
    let folder = Fixtures::new();
    let model = load_gltf(folder.path("sail.gltf")).unwrap();
    let saved = |document: &mut Document| {
        document.freeze().save(folder.path("copy.ron")).unwrap();
        document.world().save_scene(folder.path("direct.ron"), Some(document.root())).unwrap();
        assert!(fs::read(folder.path("copy.ron")).unwrap() == fs::read(folder.path("direct.ron")).unwrap());
        let reopened = Document::open(&folder.path("copy.ron"), &Default::default()).unwrap().0;
        assert_eq!(appearance(&reopened), appearance(document));
        fs::read_to_string(folder.path("copy.ron")).unwrap()
    };
    for seed in 0..20 {
        let mut document = Document::open(&folder.path("scene.ron"), &Default::default()).unwrap().0;
        let mut rng = Rng::with_seed(seed);
        let first = saved(&mut document);
        assert_eq!(first, fs::read_to_string(folder.path("scene.ron")).unwrap());
        let mut seen = HashMap::new();
        let mut check = |document: &Document| {
            let now = contents(document);
            assert!(*seen.entry(document.state()).or_insert_with(|| now.clone()) == now, "seed {seed}");
        };
        check(&document);
        for _ in 0..80 {
            let _ = edit_at_random(&mut document, &model, &mut rng);
            // Edits without this between them may join, as those of one drag do.
            if rng.u32(0..4) > 0 {
                document.end_gesture();
            }
            check(&document);
        }
        let last = saved(&mut document);
        let mut steps = 0;
        while document.next_steps()[0].is_some() {
            document.undo().unwrap();
            check(&document);
            steps += 1;
        }
        assert!(steps >= 15 && last != first, "seed {seed} made only {steps} steps");
        assert_eq!(saved(&mut document), first, "seed {seed}");
        assert!(!document.is_unsaved());
        for _ in 0..steps {
            document.redo().unwrap();
            check(&document);
        }
        assert_eq!(saved(&mut document), last, "seed {seed}");
    }
}

#[test]
fn a_drag_of_a_field_is_one_step_and_undoing_to_the_saved_state_leaves_nothing_unsaved() {
    let mut user = User::new();
    user.add("Cube");
    let path = user.path("cube.ron");
    user.save_as(path);
    let field = user.values("Position X")[0].1.center();
    user.drag(PointerButton::Primary, field, field + vec2(100.0, 0.0));
    let x = |user: &User| user.components("Cube").transform.translation.x;
    assert_eq!((x(&user), user.title().as_str()), (1.0, "cube.ron* - farview"));
    user.chord(Modifiers::COMMAND, Key::Z);
    assert_eq!((x(&user), user.title().as_str()), (0.0, "cube.ron - farview"));
    user.chord(Modifiers::COMMAND, Key::Z);
    assert!(named(&user.document, "Cube").is_none() && user.document.is_unsaved());
    user.chord(Modifiers::COMMAND, Key::Y);
    user.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(x(&user), 1.0);
}
