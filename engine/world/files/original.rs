//! The text of a loaded scene, divided among its entities.

use super::{
    given_fields::GivenFields,
    schema::{EntityRecord, SceneRecord},
    source::Source,
    text::{Group, Item},
};
use std::{collections::HashSet, path::Path};

/// A scene's file, read as if it were in the folder and of the format version that are being saved to. A path or a
/// default that would mean something else there then differs from the new record's, and so is written anew.
pub struct OriginalScene<'a> {
    /// The scene's fields, without its entities.
    pub record: SceneRecord,
    /// In the order of the text.
    pub entities: Vec<OriginalEntity<'a>>,
    /// The slots of the top-level list whose entities are saved, wherever they are now.
    pub saved_slots: Vec<usize>,
}

pub struct OriginalEntity<'a> {
    pub source: &'a Source,
    pub index: usize,
    /// The entity among whose `children` it is written.
    pub nested_in: Option<usize>,
    /// Its fields, without its children.
    pub record: EntityRecord,
    pub item: Item<'a>,
    /// The slots of its `children` whose entities are saved, wherever they are now.
    pub saved_slots: Vec<usize>,
}

impl<'a> OriginalScene<'a> {
    /// `saved` has the index of each entity that is being saved.
    pub fn read(source: &'a Source, path: &Path, version: u64, saved: &HashSet<usize>) -> crate::Result<Self> {
        let (mut record, _) = source.document.parse_at::<SceneRecord>(path)?;
        let records = std::mem::take(&mut record.entities);
        let (_, body) = source.document.split::<SceneRecord>()?;
        let mut scene = Self { record, entities: Vec::new(), saved_slots: Vec::new() };
        scene.saved_slots = scene.add_all(source, records, elements(Group::parse(body, ""), "entities"), None, saved);
        for OriginalEntity { record, item, .. } in &mut scene.entities {
            let is_given = |field: &str| GivenFields::find(&item.value, version, |it| it == field).contains(field);
            record.apply_dependent_defaults(is_given);
        }
        Ok(scene)
    }

    /// Adds the entities of one list, and returns the slots of those that are saved. This recursion is safe, because
    /// the parser has limited the depth.
    fn add_all(
        &mut self,
        source: &'a Source,
        records: Vec<EntityRecord>,
        items: Vec<Item<'a>>,
        nested_in: Option<usize>,
        saved: &HashSet<usize>,
    ) -> Vec<usize> {
        let mut saved_slots = Vec::new();
        for (mut record, item) in records.into_iter().zip(items) {
            let index = self.entities.len();
            saved_slots.extend(item.slot.filter(|_| saved.contains(&index)));
            let children = std::mem::take(&mut record.children);
            let child_items = if children.is_empty() { Vec::new() } else { elements(item.group(), "children") };
            self.entities.push(OriginalEntity { source, index, nested_in, record, item, saved_slots: Vec::new() });
            self.entities[index].saved_slots = self.add_all(source, children, child_items, Some(index), saved);
        }
        saved_slots
    }
}

impl OriginalEntity<'_> {
    /// Whether it is written among the `children` of `parent`.
    pub fn is_nested_in(&self, parent: Option<&Self>) -> bool {
        parent.is_some_and(|parent| std::ptr::eq(parent.source, self.source) && self.nested_in == Some(parent.index))
    }

    /// Whether it is written in the top-level list of `source`.
    pub fn is_listed_in(&self, source: Option<&Source>) -> bool {
        self.nested_in.is_none() && source.is_some_and(|source| std::ptr::eq(source, self.source))
    }
}

/// The elements of the list in one field of a struct.
fn elements<'a>(fields: Option<Group<'a>>, field: &str) -> Vec<Item<'a>> {
    let list = fields.and_then(|fields| fields.find(field)?.group());
    list.map(|list| list.items).unwrap_or_default()
}
