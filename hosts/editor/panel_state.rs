//! What the panels remember between frames.

use super::{document::Document, layout::Tab};
use egui::Pos2;
use farview::{
    EffectiveRenderStack, Entity, Name, RenderSettings,
    glam::{DQuat, DVec3},
};
use std::collections::HashSet;

/// What the panels remember about the scene that is open.
#[derive(Default)]
pub struct Panels {
    pub hierarchy: Hierarchy,
    pub euler: Euler,
    pub draft: Draft,
    pub census: Census,
    pub add_menu_at: Pos2,
    /// A panel that was asked for while the dock was being shown.
    pub to_reveal: Option<Tab>,
    pub shows_help: bool,
    /// At the end of the last pass. Escape takes the focus away before a pass can see who had it.
    pub was_typing: bool,
}

/// The degrees as they were typed, since a rotation has many, and would jump between them.
#[derive(Default)]
pub struct Euler(pub Option<(DQuat, DVec3)>);

/// What has been typed, and the project's settings that it started from.
#[derive(Default)]
pub struct Draft {
    pub typed: RenderSettings,
    pub base: RenderSettings,
}

/// What takes a visit to every object, kept for as long as the scene is not edited.
#[derive(Default)]
pub struct Census {
    pub of: Option<(u64, EffectiveRenderStack)>,
    pub lines: Vec<String>,
    pub count: usize,
    pub triangles: u64,
}

#[derive(Default)]
pub struct Hierarchy {
    /// Each with its depth.
    pub rows: Vec<(Entity, u32)>,
    /// The structure of the document that the rows show.
    pub listed: Option<u64>,
    pub expanded: HashSet<Entity>,
    pub filter: String,
    pub renaming: Option<Entity>,
    /// The active entity, when it was last brought into view.
    pub followed: Option<Entity>,
}

impl Hierarchy {
    /// Returns the row to scroll to, if the active entity is another than before.
    pub fn refresh(&mut self, document: &Document) -> Option<usize> {
        let newly_active = document.active().filter(|_| self.followed != document.active());
        self.followed = document.active();
        for ancestor in newly_active.into_iter().flat_map(|entity| document.lineage(entity).skip(1)) {
            if self.expanded.insert(ancestor) {
                self.listed = None;
            }
        }
        if self.listed.replace(document.structure()) != Some(document.structure()) {
            self.list(document);
        }
        newly_active.and_then(|active| self.rows.iter().position(|row| row.0 == active))
    }

    /// A filter gives a flat list.
    fn list(&mut self, document: &Document) {
        let (world, filter) = (document.world(), self.filter.trim().to_lowercase());
        self.rows.clear();
        if !filter.is_empty() {
            let matches = |&it: &Entity| world.get::<Name>(it).is_some_and(|it| it.0.to_lowercase().contains(&filter));
            return self.rows.extend(document.tree(document.root()).filter(matches).map(|entity| (entity, 0)));
        }
        let mut levels = vec![world.children(document.root())];
        while let Some(level) = levels.last_mut() {
            let Some(entity) = level.next() else {
                levels.pop();
                continue;
            };
            self.rows.push((entity, levels.len() as u32 - 1));
            if self.expanded.contains(&entity) {
                levels.push(world.children(entity));
            }
        }
    }

    pub fn toggle(&mut self, entity: Entity) {
        if !self.expanded.remove(&entity) {
            self.expanded.insert(entity);
        }
        self.listed = None;
    }
}
