//! Lays out the values that are new to a file, in that file's indent and line breaks.

use super::{Group, Item, blanks};

/// A struct with more fields than this gets a line for each, where there is room.
const MOST_FIELDS_ON_A_LINE: usize = 3;

pub struct Style {
    pub line_break: &'static str,
    /// One level of indent.
    pub indent: String,
    /// The default values of structs that have many fields. A new one lists only the fields that differ.
    defaults: Vec<String>,
}

impl Style {
    /// The style of a file's `text`. The `defaults` are RON without blanks.
    pub fn of(text: &str, defaults: Vec<String>) -> Self {
        let has_carriage_returns = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        let fields = Group::parse(text, "").map(|root| root.items).unwrap_or_default();
        let indent = fields.iter().map(|field| field.indent).find(|indent| !indent.is_empty());
        Self {
            line_break: if has_carriage_returns { "\r\n" } else { "\n" },
            indent: indent.unwrap_or("    ").into(),
            defaults,
        }
    }

    /// Lays out a value that has no blanks. It is indented from `indent`, and takes one line unless it `may_spread`.
    pub(super) fn lay_out(&self, value: &str, indent: &str, may_spread: bool) -> String {
        let Some(mut group) = Group::parse(value, "") else { return value.into() };
        self.remove_defaults(&mut group);
        let has_keys = group.has_keys();
        let lay_out_item = |item: &Item| {
            let separator = if item.label.is_empty() { "" } else { " " };
            [&item.label, separator, &self.lay_out(&item.value, "", may_spread && has_keys)].concat()
        };
        let items: Vec<String> = group.items.iter().map(lay_out_item).collect();
        let is_long = items.len() > MOST_FIELDS_ON_A_LINE || items.iter().any(|item| item.contains('\n'));
        if !(may_spread && is_long && has_keys) {
            return [group.opening, &items.join(", "), group.closing].concat();
        }
        let mut text = String::from(group.opening);
        for item in items {
            text.extend([self.line_break, &self.indent, &blanks::reindent(&item, "", &self.indent), ","]);
        }
        text.extend([self.line_break, group.closing]);
        blanks::reindent(&text, "", indent)
    }

    fn remove_defaults(&self, group: &mut Group) {
        let Some(first) = group.items.first().filter(|first| !first.label.is_empty()) else { return };
        let candidates = self.defaults.iter().filter(|default| default[1..].starts_with(&*first.label));
        let has_same_fields =
            |default: &Group| default.items.iter().map(|it| &it.key).eq(group.items.iter().map(|it| &it.key));
        if let Some(default) = candidates.filter_map(|default| Group::parse(default, "")).find(has_same_fields) {
            let mut default_items = default.items.iter();
            group.items.retain(|item| default_items.next().is_none_or(|default| default.value != item.value));
        }
    }
}
