//! Keeps the text of an inline material that has come to be shared, and so moves to the scene's `materials`.

use super::{
    draft::compact,
    nesting::Placed,
    schema::{EntityRecord, MaterialRecord, SceneRecord},
    text::{Group, Style},
};
use std::collections::HashMap;

/// Replaces each entry that `new` adds to the `materials` of `old` by the text of the inline material that it was.
pub fn keep_text(root: &mut Group, style: &Style, [old, new]: [&SceneRecord; 2], entities: &[Placed]) {
    let mut texts = HashMap::new();
    let mut unvisited = Vec::from_iter(entities);
    while let Some(placed) = unvisited.pop() {
        unvisited.extend(&placed.children);
        let Some(original) = placed.original else { continue };
        if let Some(MaterialRecord::Inline(written)) = material(&original.record)
            && let Some(MaterialRecord::Named(name)) = material(&placed.record)
            && !old.materials.contains_key(name)
            && new.materials.get(name).is_some_and(|values| compact(values) == compact(written))
        {
            let field =
                original.item.group().and_then(|entity| entity.find("mesh")?.group()?.find("material").cloned());
            texts.extend(field.filter(|field| field.value.starts_with("Inline")).map(|field| (&**name, field)));
        }
    }
    let Some(field) = root.items.iter_mut().find(|field| field.key == "materials" && !texts.is_empty()) else { return };
    let value = field.value.to_string();
    let Some(mut materials) = Group::parse(&value, field.indent) else { return };
    for entry in &mut materials.items {
        if let Some(inline) = texts.get(&*entry.key) {
            entry.value = inline.value_at(entry.indent)["Inline".len()..].to_owned().into();
        }
    }
    field.value = materials.print(style).into();
}

fn material(record: &EntityRecord) -> Option<&MaterialRecord> {
    record.mesh.as_ref()?.material.as_ref()
}
