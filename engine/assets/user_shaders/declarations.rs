//! Finds what a user's code declares at its top level. The compiler finds all other mistakes.

use super::{flaw::Checked, tokens::Token};

const QUALIFIERS: [&str; 6] = ["const", "uniform", "precise", "highp", "mediump", "lowp"];
/// These would reach past the interface.
const FORBIDDEN: [&str; 5] = ["layout", "buffer", "shared", "in", "out"];

/// The top-level declarations, each up to its semicolon or the end of its function's body.
pub fn split<'a, 't>(tokens: &'a [Token<'t>]) -> Checked<Vec<&'a [Token<'t>]>> {
    if let Some(builtin) = tokens.iter().find(|token| token.text.starts_with("gl_")) {
        return Err(
            builtin.flaw(format!("`{}` is not available, since this code runs in several stages", builtin.text))
        );
    }
    let mut declarations = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut is_function = false;
    for (index, token) in tokens.iter().enumerate() {
        if index == start && FORBIDDEN.contains(&token.text) {
            return Err(token.flaw(format!("`{}` cannot be used here; declare a parameter with `uniform`", token.text)));
        }
        is_function |= depth == 0 && token.text == "{" && index > 0 && tokens[index - 1].text == ")";
        depth += nesting_of(token);
        if depth == 0 && (token.text == ";" || is_function) {
            declarations.push(&tokens[start..=index]);
            start = index + 1;
            is_function = false;
        }
    }
    match tokens.get(start) {
        Some(first) => Err(first.flaw("this declaration has no end; check its brackets and its semicolon")),
        None => Ok(declarations),
    }
}

fn nesting_of(token: &Token) -> i32 {
    i32::from(matches!(token.text, "(" | "[" | "{")) - i32::from(matches!(token.text, ")" | "]" | "}"))
}

/// The names of the functions, structs and variables that one declaration makes.
pub fn names<'t>(declaration: &[Token<'t>]) -> Vec<Token<'t>> {
    let mut names = Vec::new();
    let mut depth = 0;
    let mut is_initializer = false;
    for [before, token] in declaration.array_windows() {
        depth += nesting_of(before);
        if depth == 0 && matches!(before.text, "=" | ",") {
            is_initializer = before.text == "=";
        }
        let follows_type =
            before.is_word() && !QUALIFIERS.contains(&before.text) || matches!(before.text, "]" | "}" | ",");
        if depth == 0 && !is_initializer && token.is_word() && follows_type {
            names.push(*token);
        }
    }
    names
}

/// For each token, whether it names a member of a struct, where that is declared or after a dot.
pub fn mark_members(tokens: &[Token]) -> Vec<bool> {
    let mut is_in_struct = false;
    let is_member = |(index, token): (usize, &Token)| {
        is_in_struct = token.text == "struct" || is_in_struct && token.text != "}";
        let before = index.checked_sub(1).map_or("", |before| tokens[before].text);
        let after = tokens.get(index + 1).map_or("", |after| after.text);
        before == "." || is_in_struct && matches!(after, ";" | "," | "[") && !matches!(before, "{" | ";")
    };
    tokens.iter().enumerate().map(is_member).collect()
}
