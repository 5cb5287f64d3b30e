//! The words and numbers of a line of text.

use super::Outcome;
use crate::assets::codec::quoted;

/// What is left of a line. It yields the words that white space separates.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.0.trim_ascii_start();
        let (word, after) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
        self.0 = after;
        (!word.is_empty()).then_some(word)
    }
}

impl Words<'_> {
    /// The rest of the line, as a name that may contain spaces.
    pub fn name(self) -> String {
        String::from_utf8_lossy(self.0.trim_ascii()).into_owned()
    }

    #[inline]
    pub fn number(&mut self) -> Outcome<f64> {
        number(self.next().ok_or("a number is missing")?)
    }

    pub fn numbers<const N: usize>(&mut self) -> Outcome<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    pub fn finite_numbers<const N: usize>(&mut self) -> Outcome<[f64; N]> {
        let numbers = self.numbers()?;
        numbers
            .iter()
            .all(|number| number.is_finite())
            .then_some(numbers)
            .ok_or_else(|| "a number is not finite".into())
    }

    /// The next word, if that is a number.
    pub fn optional_number(&mut self) -> Option<f64> {
        let mut ahead = *self;
        let number = fast_float2::parse(ahead.next()?).ok()?;
        *self = ahead;
        Some(number)
    }
}

#[inline]
pub fn number(word: &[u8]) -> Outcome<f64> {
    // Microsoft's C library writes NaN as in `-1.#IND` or `-nan(ind)`, and exporters do that to degenerate normals.
    let is_nan = || word.contains(&b'#') && word.contains(&b'.') || word.ends_with(b"nan(ind)");
    fast_float2::parse(word).or_else(|_| is_nan().then_some(f64::NAN).ok_or_else(|| is_not(word, "a number")))
}

#[cold]
pub fn is_not(word: &[u8], expected: &str) -> String {
    format!("{} is not {expected}", quoted(&String::from_utf8_lossy(word)))
}
