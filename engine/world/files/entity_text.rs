//! Writes lists of entities, each in its original text where it has one.

use super::{
    draft::compact,
    nesting::Placed,
    original::OriginalEntity,
    text::{Group, Item, Merger},
};

type Outcome<T> = Result<T, String>;

/// One list of entities in the file: the scene's `entities`, or an entity's `children`.
pub struct List<'a> {
    pub field: &'static str,
    pub entities: &'a [Placed<'a>],
    /// The slots of the original list whose entities are still in the scene.
    pub saved_slots: &'a [usize],
}

impl<'a> List<'a> {
    /// Puts the list in its field of `owner`. `was_here` says whether the list's original text has an entity.
    pub fn write(
        &self,
        owner: &mut Group,
        merger: &Merger,
        was_here: &dyn Fn(&OriginalEntity<'a>) -> bool,
    ) -> Outcome<()> {
        let position = owner.items.iter().position(|item| item.key == self.field);
        if position.is_none() && self.entities.is_empty() {
            return Ok(());
        }
        let written = position.and_then(|position| owner.items[position].group());
        let mut list = written.unwrap_or_else(|| Group::empty("[", "]"));
        let had_entities = !list.items.is_empty();
        list.is_spread |= !had_entities;
        self.saved_slots.iter().for_each(|&slot| list.mark_as_moved(slot));
        list.items.clear();
        for placed in self.entities {
            let mut item = entity(placed, merger)?;
            item.slot = item.slot.filter(|_| placed.original.is_some_and(was_here));
            list.items.push(item);
        }
        let text = list.print(&merger.style);
        let has_become_empty = had_entities && text.trim_matches(['[', ']']).trim().is_empty();
        match position {
            Some(position) if has_become_empty && self.field == "children" => drop(owner.items.remove(position)),
            Some(position) => owner.items[position].value = text.into(),
            None => owner.items.push(Item::field(self.field, text)),
        }
        Ok(())
    }
}

/// This recursion is safe, because the nesting is limited.
fn entity<'a>(placed: &'a Placed<'a>, merger: &Merger) -> Outcome<Item<'a>> {
    let original = placed.original;
    let mut item = original.map(|original| original.item.clone()).unwrap_or_default();
    let mut fields = item.group().unwrap_or_else(|| Group::empty("(", ")"));
    let old = original.map_or(Ok("()".into()), |original| compact(&original.record))?;
    merger.merge_fields(&mut fields, &old, &compact(&placed.record)?);

    let saved_slots = original.map_or(&[][..], |original| &original.saved_slots);
    let children = List { field: "children", entities: &placed.children, saved_slots };
    children.write(&mut fields, merger, &|child| child.is_nested_in(original))?;
    item.value = fields.print(&merger.style).into();
    Ok(item)
}
