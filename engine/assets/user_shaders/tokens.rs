//! Splits preprocessed GLSL into tokens.

use super::flaw::Flaw;

/// A word, a number, or one character of punctuation.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    /// In bytes.
    pub offset: usize,
    pub line: usize,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }

    pub fn flaw(&self, reason: impl Into<String>) -> Flaw {
        Flaw { line: self.line, reason: reason.into() }
    }
}

pub fn tokenize(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut line = 1;
    let mut offset = 0;
    while let Some(first) = text[offset..].chars().next() {
        let length = word_or_number(&text.as_bytes()[offset..]).max(first.len_utf8());
        if !first.is_whitespace() {
            tokens.push(Token { text: &text[offset..offset + length], offset, line });
        }
        line += usize::from(first == '\n');
        offset += length;
    }
    tokens
}

/// The length of the one that the text starts with, or 0.
fn word_or_number(text: &[u8]) -> usize {
    let is_number = matches!(text, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
    let belongs = |&index: &usize| match text[index] {
        b'.' => is_number,
        b'+' | b'-' => is_number && matches!(text[index - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (0..text.len()).take_while(belongs).count()
}
