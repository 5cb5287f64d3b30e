//! The choice of scene and variant, progress and cancellation.

use super::*;
use crate::{Choice, Error, LoadOptions, LoadProgress, Transform, World, assets::codec, load_gltf_with};

fn load_with(fixture: &Fixture, options: &LoadOptions) -> Result<Model> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, fixture.glb()).unwrap();
    load_gltf_with(&file, options)
}

#[test]
fn a_scene_is_chosen_by_index_or_name() {
    let mut fixture = Fixture::triangle();
    fixture.push("nodes", json!({"mesh": 0}));
    fixture.push("scenes", json!({"name": "both", "nodes": [0, 1]}));
    assert_eq!(fixture.model().scenes(), ["", "both"]);
    let load = |scene| load_with(&fixture, &LoadOptions { scene, ..LoadOptions::default() });
    for (scene, triangles) in [(None, 1), (Some(Choice::Index(1)), 2), (Some(Choice::Name("both".into())), 2)] {
        assert_eq!(load(scene).unwrap().summary().triangles, triangles);
    }
    assert_refused(load(Some(Choice::Index(2))), "it has no scene 2; it has 0, 1 (\"both\")");
}

#[test]
fn a_variant_replaces_the_materials_that_it_maps() {
    let mut fixture = Fixture::triangle();
    let load = |fixture: &Fixture, variant| load_with(fixture, &LoadOptions { variant, ..LoadOptions::default() });
    assert_refused(load(&fixture, Some(Choice::Name("matt".into()))), "it has no variant \"matt\"; it has none");

    fixture.material(json!({"pbrMetallicRoughness": {"roughnessFactor": 0.25}}));
    fixture.push("materials", json!({}));
    fixture.json["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "same"}, {"name": "matt"}]}});
    fixture.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}});
    assert_eq!(fixture.model().variants(), ["same", "matt"]);
    for (variant, roughness) in [(None, 0.25), (Some(Choice::Index(0)), 0.25), (Some(Choice::Name("matt".into())), 1.0)]
    {
        assert_eq!(load(&fixture, variant).unwrap().objects().next().unwrap().material.get().roughness, roughness);
    }
}

#[test]
fn a_hidden_node_hides_its_descendants_whatever_they_say() {
    let visible = |visible: bool| json!({"KHR_node_visibility": {"visible": visible}});
    let mut fixture = Fixture::triangle();
    fixture.json["nodes"] = json!([
        {"mesh": 0, "children": [1]},
        {"mesh": 0, "children": [2], "translation": [5, 0, 0], "extensions": visible(false)},
        {"mesh": 0, "extensions": visible(true)},
    ]);
    let model = fixture.model();
    let mut world = World::new();
    assert_eq!((model.objects().count(), model.summary().triangles), (1, 1));
    world.spawn_model(&model, Transform::IDENTITY);
    assert_eq!(world.snapshot().bounds().max.x, 1.0);
}

#[test]
fn progress_ends_at_one_unless_the_load_is_cancelled() {
    let options = LoadOptions::default();
    let progress = options.progress.clone();
    assert_eq!(progress.fraction(), 0.0);
    load_with(&Fixture::triangle(), &options).unwrap();
    assert_eq!(progress.fraction(), 1.0);

    progress.cancel();
    assert!(matches!(load_with(&Fixture::triangle(), &options), Err(Error::Cancelled)));
    assert!(progress.fraction() < 1.0);
}

#[test]
fn a_phase_fills_its_share_and_stops_at_a_cancel() {
    let progress = LoadProgress::default();
    let phase = progress.phase(0.5..1.0, 4);
    for expected in [0.5, 0.625, 0.75] {
        phase.advance(1).unwrap();
        assert_eq!(progress.fraction(), expected);
    }
    progress.cancel();
    assert!(phase.advance(1).is_err());
}

#[test]
fn memory_that_cannot_be_had_is_an_error() {
    assert!(codec::check_allocatable(usize::MAX / 4).unwrap_err().contains("out of memory"));
}
