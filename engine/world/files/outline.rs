//! Finds the positions of fields in RON text, for error messages and edits. The parser keeps no positions, and knows
//! only the innermost field.
//!
//! Nothing here recurses or fails, so it can read any text.

use std::{collections::BTreeSet, fmt::Write, ops::ControlFlow};

/// A word, a number, a string with its quotes, or one other character.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// 1 for an opening bracket, and -1 for a closing one.
    pub fn nesting(&self) -> isize {
        isize::from(matches!(self.text, "(" | "[" | "{")) - isize::from(matches!(self.text, ")" | "]" | "}"))
    }
}

/// Splits text into tokens, and skips spaces and comments.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = skip_blanks(rest);
        let start = text.len() - rest.len();
        let length = token_length(rest)?;
        let token = Token { start, text: &rest[..length] };
        rest = &rest[length..];
        Some(token)
    })
}

fn skip_blanks(mut text: &str) -> &str {
    let mut open_comments = 0_usize;
    loop {
        // RON counts the two marks of writing direction as spaces.
        text = text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}'));
        let length = match text.as_bytes() {
            [b'/', b'*', ..] => {
                open_comments += 1;
                2
            }
            [b'*', b'/', ..] if open_comments > 0 => {
                open_comments -= 1;
                2
            }
            [_, ..] if open_comments > 0 => text.ceil_char_boundary(1),
            [b'/', b'/', ..] => text.find('\n').unwrap_or(text.len()),
            _ => return text,
        };
        text = &text[length..];
    }
}

fn token_length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    if first == '"' {
        let mut is_escaped = true;
        let closes = |byte| {
            !std::mem::replace(&mut is_escaped, false) && {
                is_escaped = byte == b'\\';
                byte == b'"'
            }
        };
        return Some(text.bytes().position(closes).map_or(text.len(), |last| last + 1));
    }
    if let Some(raw) = text.strip_prefix('r')
        && let Some(body) = raw.trim_start_matches('#').strip_prefix('"')
    {
        let closing = format!("\"{}", &raw[..raw.len() - body.len() - 1]);
        return Some(text.len() - body.split_once(&closing).map_or(0, |(_, after)| after.len()));
    }
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '+' | '-');
    Some(text.find(|c| !is_in_word(c)).unwrap_or(text.len()).max(first.len_utf8()))
}

/// Shows `visit` each token with the field that it is part of, such as `entities[2].mesh`.
fn walk(text: &str, mut visit: impl FnMut(Token, &str) -> ControlFlow<()>) {
    struct Level {
        /// The length of the field that the brackets are in.
        outer: usize,
        /// In a list, the index of the next element.
        index: Option<usize>,
    }
    let mut field = String::new();
    let mut levels = Vec::<Level>::new();
    let mut tokens = tokens(text).peekable();
    while let Some(token) = tokens.next() {
        if let Some(level) = levels.last_mut() {
            if token.text == "," || token.nesting() < 0 {
                field.truncate(level.outer);
            } else if tokens.peek().is_some_and(|next| next.text == ":") {
                field.truncate(level.outer);
                field.extend([if level.outer > 0 { "." } else { "" }, token.text.trim_matches('"')]);
            } else if let Some(index) = level.index.as_mut().filter(|_| field.len() == level.outer) {
                let _ = write!(field, "[{index}]");
                *index += 1;
            }
        }
        if visit(token, &field).is_break() {
            return;
        }
        match token.nesting() {
            1 => levels.push(Level { outer: field.len(), index: (token.text == "[").then_some(0) }),
            -1 => drop(levels.pop()),
            _ => {}
        }
    }
}

/// For a parser that stopped at `offset`: the start of the word that it last read or is at, and the field.
pub fn field_at(text: &str, offset: usize) -> (usize, String) {
    let mut start = offset;
    let mut found = String::new();
    walk(text, |token, field| {
        let is_word = |token: &Token| token.text.starts_with(|c: char| c.is_alphanumeric() || "\"+-".contains(c));
        if token.start > offset || (token.start == offset && (start < offset || !is_word(&token))) {
            return ControlFlow::Break(());
        }
        start = if token.end() >= offset && is_word(&token) { token.start } else { offset };
        field.clone_into(&mut found);
        ControlFlow::Continue(())
    });
    (start, found)
}

/// Where `wanted` starts, or else the innermost field around it that the text spells out.
pub fn offset_of(text: &str, wanted: &str) -> usize {
    let mut offset = 0;
    let mut longest = 0;
    walk(text, |token, field| {
        let is_around = |rest: &str| rest.is_empty() || rest.starts_with(['.', '[']);
        if field.len() > longest && wanted.strip_prefix(field).is_some_and(is_around) {
            offset = token.start;
            longest = field.len();
        }
        if longest == wanted.len() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    offset
}

/// The end of the first value that is just `word`, in a field that `is_wanted`.
pub fn find_value(text: &str, word: &str, is_wanted: impl Fn(&str) -> bool) -> Option<usize> {
    let mut end = None;
    let mut follows_colon = false;
    walk(text, |token, field| {
        end = (follows_colon && token.text == word && is_wanted(field)).then(|| token.end());
        follows_colon = token.text == ":";
        if end.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    end
}

/// The fields that the text spells out, of those that `is_wanted`.
pub fn given_fields(text: &str, is_wanted: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let mut given = BTreeSet::new();
    walk(text, |token, field| {
        if token.text == ":" && is_wanted(field) {
            given.insert(field.to_owned());
        }
        ControlFlow::Continue(())
    });
    given
}

/// The line and the column of a byte offset, both counted from 1.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    (before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1)
}
