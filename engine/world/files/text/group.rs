//! One pair of brackets, split into its items. The values inside stay text until someone needs to look into them.

use super::blanks::{self, Blank};
use crate::world::files::outline::tokens;
use std::borrow::Cow;

/// A struct, tuple, list or map, with all its spacing and comments.
#[derive(Default)]
pub struct Group<'a> {
    /// The word before the bracket, such as `Euler`, or nothing.
    pub name: &'a str,
    /// The items to print. Change them freely.
    pub items: Vec<Item<'a>>,
    /// Whether a new item gets a line of its own.
    pub is_spread: bool,
    /// The items as they were read.
    pub(super) original: Vec<Item<'a>>,
    /// The indent of the line that the group starts on.
    pub(super) indent: &'a str,
    /// The text up to and including the opening bracket.
    pub(super) opening: &'a str,
    pub(super) after_opening: &'a str,
    pub(super) before_closing: &'a str,
    /// The text from the closing bracket on.
    pub(super) closing: &'a str,
}

/// A field, an element or an entry of a map.
#[derive(Clone, Default)]
pub struct Item<'a> {
    /// Its index among the items that its group was read with. Clear it before moving the item to another group.
    pub slot: Option<usize>,
    /// A field's name or an entry's key, without quotes. It is empty for an element.
    pub key: Cow<'a, str>,
    pub value: Cow<'a, str>,
    /// The indent of the line that the item starts on, which the further lines of its value are relative to.
    pub indent: &'a str,
    /// The value as it was read, whatever it has been changed to since. It is empty for a new item.
    written_value: &'a str,
    /// The key and the colon as they are written, with the blank that follows them.
    pub(super) label: Cow<'a, str>,
    /// Empty lines and headings above the item. They stay where they are when it moves.
    pub(super) gap: &'a str,
    /// Lines of comments above the item that are about it, and so move with it.
    pub(super) comments: &'a str,
    pub(super) space: &'a str,
    /// The comma with any blank before it, or nothing.
    pub(super) comma: &'a str,
    /// The rest of the item's last line.
    pub(super) after: &'a str,
}

/// Where the parts of one item are in the text.
struct Span<'a> {
    start: usize,
    key: &'a str,
    value_start: Option<usize>,
    value_end: usize,
    end: usize,
}

impl<'a> Item<'a> {
    /// A new field. `key` is as it is to be written, and `value` is indented from the left margin.
    pub fn field(key: &str, value: String) -> Self {
        Self {
            key: unquoted(key).into_owned().into(),
            label: format!("{key}: ").into(),
            value: value.into(),
            ..Self::default()
        }
    }

    /// The value, for a line with another indent.
    pub fn value_at(&self, indent: &str) -> String {
        blanks::reindent(&self.value, self.indent, indent)
    }

    /// The value as it was read, split into its items.
    pub fn group(&self) -> Option<Group<'a>> {
        Group::parse(self.written_value, self.indent)
    }

    /// The key as it is written, in text that has no comments.
    pub(super) fn written_key(&self) -> &str {
        self.label.trim_end().trim_end_matches(':')
    }

    pub(super) fn starts_line(&self) -> bool {
        blanks::starts_with_break(self.space)
    }
}

impl<'a> Group<'a> {
    /// A new group, whose items each get a line of their own.
    pub fn empty(opening: &'a str, closing: &'a str) -> Self {
        Self { opening, closing, is_spread: true, ..Self::default() }
    }

    /// Splits the first group in `text`, which starts on a line with `indent`. Returns `None` if there is no group.
    pub fn parse(text: &'a str, indent: &'a str) -> Option<Self> {
        let open = tokens(text).find(|token| token.nesting() > 0)?;
        let name = tokens(&text[..open.start]).last().map_or("", |token| token.text);
        let inner = &text[open.end()..];
        let (spans, close) = spans(inner)?;

        let mut items: Vec<Item> = Vec::with_capacity(spans.len());
        let mut after_opening = "";
        let mut end = 0;
        for (slot, span) in spans.iter().enumerate() {
            let mut blank = Blank::divide(&inner[end..span.start]);
            if is_heading(blank, slot, inner, &spans) {
                blank.gap = &inner[end + blank.after.len()..span.start - blank.space.len()];
                blank.comments = "";
            }
            *items.last_mut().map_or(&mut after_opening, |last| &mut last.after) = blank.after;
            let line_indent = items.last().map_or(indent, |last| last.indent);
            let value_start = span.value_start?;
            let written_value = &inner[value_start..span.value_end];
            items.push(Item {
                slot: Some(slot),
                key: unquoted(span.key),
                value: written_value.into(),
                written_value,
                indent: if blanks::starts_with_break(blank.space) {
                    blanks::indent_of(blank.space)
                } else {
                    line_indent
                },
                label: inner[span.start..value_start].into(),
                gap: blank.gap,
                comments: blank.comments,
                space: blank.space,
                comma: &inner[span.value_end..span.end],
                after: "",
            });
            end = span.end;
        }
        let after = Blank::divide(&inner[end..close]).after;
        *items.last_mut().map_or(&mut after_opening, |last| &mut last.after) = after;
        let before_closing = &inner[end + after.len()..close];

        let is_spread = match items.is_empty() {
            true => blanks::starts_with_break(before_closing),
            false => items.iter().any(Item::starts_line),
        };
        Some(Self {
            name,
            original: items.clone(),
            items,
            is_spread,
            indent,
            opening: &text[..open.end()],
            after_opening,
            before_closing,
            closing: &inner[close..],
        })
    }

    pub fn find(&self, key: &str) -> Option<&Item<'a>> {
        self.items.iter().find(|item| item.key == key)
    }

    /// Notes that the item in `slot` is printed elsewhere with its comments, so that they are not left here too.
    pub fn mark_as_moved(&mut self, slot: usize) {
        if let Some(item) = self.original.get_mut(slot) {
            item.comments = "";
            item.after = "";
        }
    }

    pub(super) fn has_keys(&self) -> bool {
        self.items.iter().any(|item| !item.label.is_empty())
    }

    /// Whether an item that is put before `next`, or else last, gets a line of its own.
    pub(super) fn has_own_line_before(&self, next: Option<&Item>) -> bool {
        next.map_or(self.is_spread, Item::starts_line)
    }
}

/// Finds the items in the text after an opening bracket, and the offset of the closing one.
fn spans(inner: &str) -> Option<(Vec<Span<'_>>, usize)> {
    let mut spans = Vec::new();
    let mut current: Option<Span> = None;
    let mut previous = "";
    let mut depth = 0;
    for token in tokens(inner) {
        match token.text {
            _ if depth == 0 && token.nesting() < 0 => {
                spans.extend(current);
                return Some((spans, token.start));
            }
            "," if depth == 0 => spans.push(Span { end: token.end(), ..current.take()? }),
            ":" if depth == 0 => current = Some(Span { key: previous, value_start: None, ..current? }),
            _ => {
                let first = Span { start: token.start, key: "", value_start: None, value_end: 0, end: 0 };
                let span = current.get_or_insert(first);
                span.value_start.get_or_insert(token.start);
                span.value_end = token.end();
                span.end = token.end();
                depth += token.nesting();
            }
        }
        previous = token.text;
    }
    None
}

/// Whether the comments above the item in `slot` open a paragraph of several items, and so are not about it alone.
fn is_heading(blank: Blank, slot: usize, inner: &str, spans: &[Span]) -> bool {
    let opens_paragraph = slot == 0 || !blank.gap.is_empty();
    let follows_directly = |next: &Span| {
        let below = Blank::divide(&inner[spans[slot].end..next.start]);
        below.gap.is_empty() && below.comments.is_empty()
    };
    !blank.comments.is_empty() && opens_paragraph && spans.get(slot + 1).is_some_and(follows_directly)
}

/// What a string literal holds. Any other text is returned as it is.
pub fn unquoted(text: &str) -> Cow<'_, str> {
    let held = text.contains('"').then(|| ron::from_str::<String>(text).ok());
    held.flatten().map_or(text.into(), Cow::Owned)
}
