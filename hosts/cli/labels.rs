//! The options that say which ids and classes objects get.

use crate::{entity_paths::EntityFinder, parse, stage::Stage};
use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use farview::{Entity, Labels, ObjectSource, World};
use std::collections::{BTreeSet, HashMap};

#[derive(Args, Clone, Default)]
pub struct LabelOptions {
    /// What has an id of its own: each object, or each model of a scene as a whole
    #[arg(long, default_value = "objects", help_heading = "Labels")]
    pub ids: IdScope,
    /// Gives all that is under an entity that entity's id; may be repeated
    #[arg(long, value_name = "NAME|PATH", help_heading = "Labels")]
    pub whole: Vec<String>,
    /// Gives an entity and all that is under it a class; may be repeated
    #[arg(long, value_name = "NAME|PATH=N", value_parser = parse::class, help_heading = "Labels")]
    pub class: Vec<(String, u32)>,
}

#[derive(ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum IdScope {
    #[default]
    Objects,
    Models,
}

impl LabelOptions {
    pub fn labels(&self, stage: &Stage) -> Result<Labels> {
        let world = &stage.session.world;
        let mut labels = if self.ids == IdScope::Models { Labels::of_models(world) } else { Labels::default() };
        if self.whole.is_empty() && self.class.is_empty() {
            return Ok(labels);
        }
        let mut finder = EntityFinder::new(world, stage.scene.root);
        for name in &self.whole {
            labels.wholes.insert(finder.find(name).context("cannot choose a whole")?);
        }
        for (name, class) in &self.class {
            labels.classes.insert(finder.find(name).context("cannot give a class")?, *class);
        }
        Ok(labels)
    }
}

/// Replaces each of a view's own ids with what `label` gives its entity. The background stays 0.
pub fn relabel(world: &mut World, ids: &[u32], label: impl Fn(&World, Entity) -> u32) -> Vec<u32> {
    let snapshot = world.snapshot();
    let label_of =
        |id| if let Some(ObjectSource::Entity(entity)) = snapshot.object(id) { label(world, entity) } else { 0 };
    let mut known = HashMap::new();
    let runs = ids.chunk_by(|a, b| a == b);
    runs.flat_map(|run| std::iter::repeat_n(*known.entry(run[0]).or_insert_with(|| label_of(run[0])), run.len()))
        .collect()
}

/// The entity behind each id that a picture shows, in the order of the ids.
pub fn shown_entities(world: &World, ids: &[u32]) -> Vec<(u32, Entity)> {
    let shown = BTreeSet::from_iter(ids.chunk_by(|a, b| a == b).map(|run| run[0]));
    let mut query = world.query::<Entity>();
    let mut entities =
        Vec::from_iter(query.iter().map(|entity| (entity.id() + 1, entity)).filter(|(id, _)| shown.contains(id)));
    entities.sort_unstable_by_key(|&(id, _)| id);
    entities
}
