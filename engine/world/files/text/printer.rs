//! Turns a group back into text. Items that stay in their order keep their lines, and the others fit in between.

use super::{
    Group, Item, Style,
    blanks::{self, reindent},
};

impl Group<'_> {
    pub fn print(&self, style: &Style) -> String {
        let own_indent = self.original.iter().find(|item| item.starts_line()).map(|item| item.indent.to_owned());
        let mut printer = Printer {
            group: self,
            style,
            item_indent: own_indent.unwrap_or_else(|| [self.indent, &style.indent].concat()),
            line_indent: self.indent.into(),
            text: self.opening.into(),
            is_in_comment: false,
            owes_line_break: false,
            next_slot: 0,
        };
        printer.blank(self.after_opening);
        let stays = staying(&self.items);
        let mut staying_items = self.items.iter().zip(&stays).filter(|(_, stays)| **stays).peekable();
        for (index, item) in self.items.iter().enumerate() {
            if stays[index] {
                staying_items.next();
                printer.keep(item, index);
            } else {
                printer.insert(item, index, staying_items.peek().map(|(next, _)| *next));
            }
            printer.finish(item, index, stays[index]);
        }
        printer.close()
    }
}

struct Printer<'a> {
    group: &'a Group<'a>,
    style: &'a Style,
    /// The indent of an item that gets a line of its own.
    item_indent: String,
    /// The indent of the line that is being printed.
    line_indent: String,
    text: String,
    is_in_comment: bool,
    /// Whether the item that started this line is gone, so that the next one must start it.
    owes_line_break: bool,
    /// The first of the original items that has been neither printed nor passed.
    next_slot: usize,
}

impl Printer<'_> {
    fn keep(&mut self, item: &Item, index: usize) {
        let slot = item.slot.unwrap_or_default();
        self.pass_until(slot);
        self.next_slot = slot + 1;
        self.blank(item.gap);
        self.blank(item.comments);
        if item.starts_line() {
            self.line_indent = item.indent.into();
            self.blank(item.space);
        } else if self.owes_line_break {
            self.break_line();
            self.blank(item.space.trim_start_matches(' '));
        } else if (index == 0) != (slot == 0) && blanks::is_empty(item.space) {
            self.space_before(index);
        } else {
            self.blank(item.space);
        }
        self.owes_line_break = false;
        self.push(&item.label);
        self.push(&item.value);
    }

    /// Prints an item that is new here. `next` is the first item after it that stays.
    fn insert(&mut self, item: &Item, index: usize, next: Option<&Item>) {
        self.blank(&reindent(item.comments, item.indent, &self.item_indent));
        if self.group.has_own_line_before(next) || !item.comments.is_empty() {
            self.break_line();
        } else {
            self.space_before(index);
        }
        // This is a block comment that stands before the item on its line.
        self.blank(item.space.trim_start());
        self.push(&item.label);
        self.push(&item.value_at(&self.line_indent));
    }

    /// Prints the comma and the rest of the line.
    fn finish(&mut self, item: &Item, index: usize, stays: bool) {
        let group = self.group;
        let has_trailing_comma = group.original.last().map_or(group.is_spread, |last| !last.comma.is_empty());
        let is_last = index + 1 == group.items.len();
        let keeps_its_line = stays && item.starts_line() && !item.comma.is_empty();
        if !is_last || has_trailing_comma || keeps_its_line || item.comma.len() > 1 {
            self.push(if item.comma.is_empty() { "," } else { item.comma });
        }
        self.blank(item.after);
    }

    /// Passes the original items before `slot`, which are gone or have moved. Comments above them stay.
    fn pass_until(&mut self, slot: usize) {
        let original = &self.group.original;
        for (index, gone) in original.iter().enumerate().take(slot).skip(self.next_slot) {
            let is_gap_doubled = original.get(index + 1).is_none_or(|next| !next.gap.is_empty());
            if !(is_gap_doubled && blanks::is_empty(gone.gap) && gone.comments.is_empty()) {
                self.blank(gone.gap);
            }
            self.blank(gone.comments);
            self.owes_line_break |= gone.starts_line();
            // A comment at the end of a line that several items share is not about the last alone.
            if !gone.starts_line() && !blanks::is_empty(gone.after) {
                self.blank(gone.after);
            }
        }
    }

    fn close(mut self) -> String {
        let group = self.group;
        self.pass_until(group.original.len());
        let has_opened_up = group.is_spread && group.original.is_empty() && !group.items.is_empty();
        if !blanks::starts_with_break(group.before_closing) && (has_opened_up || self.is_in_comment) {
            self.text.extend([self.style.line_break, group.indent]);
            self.is_in_comment = false;
        }
        self.blank(group.before_closing);
        self.push(group.closing);
        self.text
    }

    /// The space before an item that shares its line. The first item follows the bracket as the original first did.
    fn space_before(&mut self, index: usize) {
        let first = self.group.original.first().map(|first| first.space).filter(|space| blanks::is_empty(space));
        self.blank(if index == 0 { first.unwrap_or("") } else { " " });
    }

    fn break_line(&mut self) {
        self.text.extend([self.style.line_break, &self.item_indent]);
        self.line_indent.clone_from(&self.item_indent);
        self.is_in_comment = false;
    }

    fn blank(&mut self, blank: &str) {
        if !blank.is_empty() {
            self.push(blank);
            self.is_in_comment = blanks::ends_in_comment(blank);
        }
    }

    /// Adds text, on a new line if a comment would otherwise swallow it.
    fn push(&mut self, mut text: &str) {
        if text.is_empty() {
            return;
        }
        if self.is_in_comment && !blanks::starts_with_break(text) {
            self.break_line();
            text = text.trim_start_matches(' ');
        }
        self.is_in_comment = false;
        self.text.push_str(text);
    }
}

/// Which items keep their place: the longest increasing subsequence of their slots, so that the fewest lines move.
fn staying(items: &[Item]) -> Vec<bool> {
    // `ends[n]` is the item with the lowest slot that ends a subsequence of `n + 1` items.
    let mut ends: Vec<usize> = Vec::new();
    let mut predecessors = vec![None; items.len()];
    for (index, item) in items.iter().enumerate().filter(|(_, item)| item.slot.is_some()) {
        let length = ends.partition_point(|&end| items[end].slot < item.slot);
        predecessors[index] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) if items[*end].slot == item.slot => {}
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let mut stays = vec![false; items.len()];
    for index in std::iter::successors(ends.last().copied(), |&index| predecessors[index]) {
        stays[index] = true;
    }
    stays
}
