//! Paths such as `street/car[1]/wheel`, which tell apart the entities of a file that have the same name.

use crate::entities::self_and_ancestors;
use anyhow::{Result, bail, ensure};
use farview::{Entity, Name, ObjectSource, Snapshot, World};
use std::collections::HashMap;

/// The most objects that get a warning each.
const MAX_WARNINGS: usize = 20;

pub struct EntityPaths<'a> {
    world: &'a World,
    /// The frame of the file's coordinates, which is not part of a path.
    root: Entity,
    /// The position among siblings of the same name, where a path needs it. All siblings are numbered at once.
    ordinals: HashMap<Entity, Option<usize>>,
}

impl<'a> EntityPaths<'a> {
    pub fn new(world: &'a World, root: Entity) -> Self {
        Self { world, root, ordinals: HashMap::new() }
    }

    pub fn of(&mut self, entity: Entity) -> String {
        let upwards = Vec::from_iter(self_and_ancestors(self.world, entity).take_while(|&entity| entity != self.root));
        Vec::from_iter(upwards.into_iter().rev().map(|entity| self.segment(entity))).join("/")
    }

    fn segment(&mut self, entity: Entity) -> String {
        if !self.ordinals.contains_key(&entity) {
            self.number_siblings(entity);
        }
        let name = self.name(entity).replace('\\', "\\\\").replace('/', "\\/").replace('[', "\\[");
        match self.ordinals.get(&entity) {
            Some(Some(ordinal)) => format!("{name}[{ordinal}]"),
            _ => name,
        }
    }

    fn number_siblings(&mut self, entity: Entity) {
        let mut by_name = HashMap::<String, Vec<Entity>>::new();
        for sibling in self.world.parent(entity).into_iter().flat_map(|parent| self.world.children(parent)) {
            by_name.entry(self.name(sibling)).or_default().push(sibling);
        }
        for (name, siblings) in by_name {
            let needs_ordinal = name.is_empty() || siblings.len() > 1;
            let numbered = siblings.into_iter().enumerate();
            self.ordinals.extend(numbered.map(|(ordinal, sibling)| (sibling, needs_ordinal.then_some(ordinal))));
        }
    }

    fn name(&self, entity: Entity) -> String {
        self.world.get::<Name>(entity).map(|name| name.0.clone()).unwrap_or_default()
    }
}

/// Finds entities by their names, or by their paths where a name is not enough.
pub struct EntityFinder<'a> {
    paths: EntityPaths<'a>,
    by_name: HashMap<String, Vec<Entity>>,
}

impl<'a> EntityFinder<'a> {
    pub fn new(world: &'a World, root: Entity) -> Self {
        let mut by_name = HashMap::<String, Vec<Entity>>::new();
        for (entity, name) in world.query::<(Entity, &Name)>().iter() {
            by_name.entry(name.0.clone()).or_default().push(entity);
        }
        Self { paths: EntityPaths::new(world, root), by_name }
    }

    pub fn find(&mut self, text: &str) -> Result<Entity> {
        let named = self.by_name.get(text).cloned().unwrap_or_default();
        if let [only] = named[..] {
            return Ok(only);
        }
        if let Some(entity) = self.at_path(text) {
            return Ok(entity);
        }
        ensure!(!named.is_empty(), "no entity has the name or path {text:?}");
        let paths = Vec::from_iter(named.iter().take(5).map(|&entity| self.paths.of(entity)));
        bail!("{} entities are named {text:?}; give a path, such as {}", named.len(), paths.join(", "))
    }

    fn at_path(&mut self, mut path: &str) -> Option<Entity> {
        let world = self.paths.world;
        let mut entity = self.paths.root;
        loop {
            let step = |child| {
                let rest = path.strip_prefix(&self.paths.segment(child))?;
                (rest.is_empty() || rest.starts_with('/')).then_some((child, rest))
            };
            (entity, path) = world.children(entity).find_map(step)?;
            let Some(rest) = path.strip_prefix('/') else { return Some(entity) };
            path = rest;
        }
    }
}

/// A warning for each object whose transform keeps it from being drawn.
pub fn degenerate_warnings(world: &World, root: Entity, snapshot: &Snapshot) -> Vec<String> {
    const FLAW: &str = "has a scale of zero or is not finite";
    let mut paths = EntityPaths::new(world, root);
    let mut entities = snapshot.degenerate_objects().filter_map(|object| match object {
        ObjectSource::Entity(entity) => Some(entity),
        _ => None,
    });
    let warning = |entity| format!("the object {} is not drawn: its transform {FLAW}", paths.of(entity));
    let mut warnings = Vec::from_iter(entities.by_ref().take(MAX_WARNINGS).map(warning));
    if let more @ 1.. = entities.count() {
        warnings.push(format!("{more} more objects are not drawn: the transform of each {FLAW}"));
    }
    warnings
}
