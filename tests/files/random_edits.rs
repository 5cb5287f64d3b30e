//! Whatever is done to a scene, and however its text is laid out, the edited text means the edited scene.

use super::{
    Folder,
    keeping_text::{YARD, saved},
};
use farview::prelude::*;

fn descendants(world: &World, top: Entity) -> Vec<Entity> {
    let children = world.children(top).filter(|&child| world.get::<farview::ModelPart>(child).is_none());
    children.flat_map(|child| std::iter::once(child).chain(descendants(world, child))).collect()
}

/// A line for each entity, in the hierarchy's order. The world's own roots have no order, so their trees are sorted.
fn outline(world: &World, parent: Option<Entity>) -> Vec<String> {
    let describe = |entity| {
        let name = world.get::<Name>(entity).as_deref().cloned();
        let transform = world.get::<Transform>(entity).map_or(Transform::IDENTITY, |it| *it);
        let roughness = world.get::<MeshRenderer>(entity).map(|renderer| renderer.material.get().roughness);
        let light = world.get::<PointLight>(entity).as_deref().cloned();
        let is_hidden = world.get::<Visibility>(entity).is_some();
        format!("{name:?} {transform:?} {roughness:?} {light:?} {is_hidden} {}\n", world.children(entity).count())
    };
    if let Some(parent) = parent {
        return descendants(world, parent).into_iter().map(describe).collect();
    }
    let roots = Vec::from_iter(world.query::<Entity>().iter().filter(|&entity| world.parent(entity).is_none()));
    let mut trees = Vec::from_iter(roots.into_iter().map(|root| describe(root) + &outline(world, Some(root)).concat()));
    trees.sort();
    trees
}

fn edit_at_random(world: &mut World, root: Entity, random: &mut fastrand::Rng) {
    let entities = descendants(world, root);
    let parent = random.choice(entities.iter().copied().chain([root; 3]).collect::<Vec<_>>()).unwrap();
    let entity = random.choice(entities).unwrap_or_else(|| world.spawn_child(root, ()).unwrap());
    let material = Material::default().with_roughness(random.f32());
    let place = Transform::from_xyz(random.f64(), 0.0, 5.0).with_rotation(DQuat::from_rotation_x(random.f64()));
    // Some are refused, such as a cycle.
    let _ = match random.u32(0..13) {
        0 => world.despawn(entity),
        1 => world.spawn_child(parent, (Name::new("new // \n  one"),)).map(drop),
        2 => world.insert(entity, (place, Visibility::Hidden)),
        3 => world.insert(entity, (MeshRenderer::with_material(PrimitiveShape::Plane, material), Transform::IDENTITY)),
        4 => world.insert(entity, (PointLight::new(random.f32()),)),
        5 => {
            world.remove::<Name>(entity);
            world.remove::<MeshRenderer>(entity);
            world.remove::<PointLight>(entity);
            Ok(())
        }
        6 => {
            let shared = world.get::<MeshRenderer>(parent).as_deref().cloned();
            world.insert(entity, (shared.unwrap_or_default(),))
        }
        7 | 8 => world.set_parent(entity, world.parent(entity)),
        _ => world.set_parent(entity, Some(parent)),
    };
}

#[test]
fn any_edits_of_any_layout_load_back_as_they_were_made() {
    let folder = Folder::new();
    let body = YARD.split_once("// No version.").unwrap().1;
    let bare = String::from_iter(body.lines().map(|line| line.split("//").next().unwrap().trim()));
    let bare = format!("Scene({bare}");
    let blanks = ["", "", " ", "\n", "\r\n\t", " // a, (\n", "\n\n  // b\n  ", "/* c\n */", " /* d */ "];
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut blank = || random.choice(blanks).unwrap();
        let scatter = |character: char| match character {
            ',' | ':' | '[' | ']' | ')' => format!("{}{character}{}", blank(), blank()),
            other => other.into(),
        };
        let text = match seed % 3 {
            0 => YARD.into(),
            1 => bare.clone(),
            _ => bare.chars().map(scatter).collect(),
        };
        assert_eq!(saved(&text, |_, _| {}), text, "seed {seed}");
        let path = folder.write("yard.ron", &text);
        let mut expected = None;
        for _ in 0..3 {
            let mut world = World::new();
            let root = world.spawn(());
            world.spawn_scene(&load_scene(&path).unwrap(), Some(root)).unwrap();
            let loaded = outline(&world, Some(root));
            assert!(expected.is_none_or(|it| it == loaded), "seed {seed}:\n{}", folder.read("yard.ron"));
            (0..random.u32(1..12)).for_each(|_| edit_at_random(&mut world, root, &mut random));
            world.save_scene(&path, Some(root)).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            expected = Some(outline(&world, Some(root)));
        }
    }
}

#[test]
fn a_deep_branch_that_moves_deeper_still_loads() {
    let folder = Folder::new();
    let nested = format!("{}(){}", "(children: [".repeat(31), "])".repeat(31));
    folder.write("deep.ron", format!("Scene(entities: [(name: \"top\", id: \"1\"), {nested}])"));
    let (mut world, spawned) = folder.open("deep.ron");
    assert_eq!(folder.save(&world, "saved.ron"), folder.read("deep.ron"));
    world.set_parent(spawned.roots[1], Some(spawned.roots[0])).unwrap();
    folder.save(&world, "saved.ron");
    assert_eq!(outline(&folder.open("saved.ron").0, None), outline(&world, None));
}

#[test]
fn two_scenes_and_two_copies_of_one_are_saved_together() {
    let folder = Folder::new();
    folder.write("yard.ron", YARD);
    let (mut world, _) = folder.open("yard.ron");
    for name in ["yard.ron", "scene.ron", "scene.ron"] {
        world.spawn_scene(&load_scene(folder.path(name)).unwrap(), None).unwrap();
    }
    let text = folder.save(&world, "yard.ron");
    assert!(text.starts_with("#![enable") && text.contains("\"spare\""), "{text}");
    assert_eq!(text.matches("// By the wall.").count(), 2, "{text}");
    assert_eq!(outline(&folder.open("yard.ron").0, None), outline(&world, None));
}
