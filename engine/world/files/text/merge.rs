//! A three-way merge of one value.
//!
//! `old` is what the file's text means, and `new` is what it should mean. Both come from the serialiser, so they are
//! equal as text wherever they are equal as values. Only where they differ is the file's own text touched.

use super::{Group, Item, Style, group::unquoted};
use std::collections::HashMap;

/// Whether two strings mean the same in the field, or the enum variant, that is given first.
pub type Synonyms<'a> = &'a dyn Fn(&str, &str, &str) -> bool;

pub struct Merger<'a> {
    pub style: Style,
    pub are_synonyms: Synonyms<'a>,
    /// Each field whose default depends on whether other fields are given, with those. It is spelled out once one of
    /// them comes or goes.
    pub dependent_fields: &'a [(&'a str, &'a [&'a str])],
}

impl Merger<'_> {
    /// Changes the fields of a struct or map from `old` to `new`. A field that neither has is left alone.
    pub fn merge_fields(&self, group: &mut Group, old: &str, new: &str) {
        if old == new {
            return;
        }
        let [old, new] = [old, new].map(|value| Group::parse(value, "").map(|group| group.items).unwrap_or_default());
        let old_values: HashMap<&str, &str> = old.iter().map(|item| (&*item.key, &*item.value)).collect();
        let new_values: HashMap<&str, &str> = new.iter().map(|item| (&*item.key, &*item.value)).collect();
        group.items.retain(|item| new_values.contains_key(&*item.key) || !old_values.contains_key(&*item.key));
        let positions: HashMap<String, usize> = group.items.iter().map(|it| it.key.to_string()).zip(0..).collect();

        let comes_or_goes = |key: &str| {
            let [old, new] = [&old_values, &new_values].map(|values| values.get(key).copied());
            old != new && (!positions.contains_key(key) || old == Some("None") || new == Some("None"))
        };
        let has_new_default = |key: &str| {
            let dependent = self.dependent_fields.iter().find(|(field, _)| *field == key);
            dependent.is_some_and(|(_, causes)| causes.iter().any(|cause| comes_or_goes(cause)))
        };

        // A field that is added goes before the one that follows it in `new`, and the last before any list.
        let first_list = group.items.iter().position(|item| item.value.starts_with('['));
        let mut position = first_list.unwrap_or(group.items.len());
        let mut added = vec![Vec::new(); group.items.len() + 1];
        for field in new.iter().rev() {
            let old_value = old_values.get(&*field.key).copied().unwrap_or("");
            let written = positions.get(&*field.key).copied();
            position = written.unwrap_or(position);
            if old_value == field.value && !has_new_default(&field.key) {
                continue;
            }
            if written.is_some() {
                self.merge_item(&mut group.items[position], old_value, &field.value, &field.key);
            } else {
                let has_own_line = group.has_own_line_before(group.items.get(position));
                let value = self.style.lay_out(&field.value, "", has_own_line);
                added[position].push(Item::field(field.written_key(), value));
            }
        }
        let mut written = std::mem::take(&mut group.items).into_iter();
        for fields in added {
            group.items.extend(fields.into_iter().rev().chain(written.next()));
        }
    }

    fn merge_item(&self, item: &mut Item, old: &str, new: &str, field: &str) {
        let are_strings = item.value.ends_with(['"', '#']) && new.starts_with('"');
        if old == new || (are_strings && (self.are_synonyms)(field, &unquoted(&item.value), &unquoted(new))) {
            return;
        }
        let merged = self.merge_group(item, old, new);
        item.value = merged.unwrap_or_else(|| self.style.lay_out(new, item.indent, item.value.contains('\n'))).into();
    }

    /// Merges inside the brackets. Returns `None` if the values are of different kinds, or have no brackets.
    fn merge_group(&self, item: &Item, old: &str, new: &str) -> Option<String> {
        let old_group = Group::parse(old, "")?;
        let new_group = Group::parse(new, "").filter(|new_group| new_group.opening == old_group.opening)?;
        let mut group = Group::parse(&item.value, item.indent)?;
        let is_wrapped = group.name == "Some" && old_group.name != "Some" && !group.has_keys();
        if let ([inner], true) = (&mut group.items[..], is_wrapped) {
            inner.value = self.merge_group(inner, old, new)?.into();
        } else if old_group.has_keys() || new_group.has_keys() {
            self.merge_fields(&mut group, old, new);
        } else if old_group.items.len() == new_group.items.len() && group.items.len() >= old_group.items.len() {
            // A colour may be written with an alpha of 1, which the serialiser leaves out.
            for ((element, old), new) in group.items.iter_mut().zip(&old_group.items).zip(&new_group.items) {
                self.merge_item(element, &old.value, &new.value, new_group.name);
            }
        } else {
            return None;
        }
        Some(group.print(&self.style))
    }
}
