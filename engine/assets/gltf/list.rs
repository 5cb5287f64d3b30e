//! The document's top-level arrays and the numbers that index them.

use super::Outcome;
use serde::{
    Deserialize, Deserializer,
    de::{Error, SeqAccess, Visitor},
};
use std::fmt;

/// An index, a size or a code. glTF lets these be written as `3.0` or `3e0` too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "f64")]
pub struct Uint(pub usize);

impl TryFrom<f64> for Uint {
    type Error = String;

    fn try_from(number: f64) -> Outcome<Self> {
        if number.fract() != 0.0 || !(0.0..=f64::from(u32::MAX)).contains(&number) {
            return Err(format!("{number:?} is not a whole number from 0 to {}", u32::MAX));
        }
        Ok(Self(number as usize))
    }
}

impl fmt::Display for Uint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An element of a top-level array.
pub trait Entry {
    /// What messages call it.
    const NOUN: &str;
    /// The most that a file may have.
    const LIMIT: usize;
}

/// An array that stops parsing at its limit, and whose errors name the entry at fault.
pub struct List<T>(Vec<T>);

impl<T: Entry> List<T> {
    pub fn get(&self, index: Uint) -> Outcome<&T> {
        self.0.get(index.0).ok_or_else(|| format!("{} {index} does not exist", T::NOUN))
    }

    pub fn all(&self) -> &[T] {
        &self.0
    }

    pub fn all_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    /// Returns its index.
    pub fn push(&mut self, entry: T) -> Uint {
        self.0.push(entry);
        Uint(self.0.len() - 1)
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Entry + Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de, T: Entry + Deserialize<'de>> Visitor<'de> for List<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} array", T::NOUN)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        loop {
            let index = self.0.len();
            let fault = |reason: &dyn fmt::Display| A::Error::custom(format_args!("{} {index}: {reason}", T::NOUN));
            match entries.next_element().map_err(|error| fault(&error))? {
                None => return Ok(self),
                Some(_) if index == T::LIMIT => return Err(fault(&format_args!("the limit is {index} of them"))),
                Some(entry) => self.0.push(entry),
            }
        }
    }
}
