//! Choosing one of a list by index or by name.

use super::codec::quoted;
use serde::{Deserialize, Serialize};

/// One of a file's scenes or material variants.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Choice {
    /// The one at this place in the file.
    Index(usize),
    /// The first with exactly this name.
    Name(String),
}

impl Choice {
    /// Its place among `names`, or an error that lists them.
    pub(super) fn find(&self, noun: &str, names: &[String]) -> Result<usize, String> {
        const MOST_LISTED: usize = 32;
        let (found, wanted) = match self {
            Self::Index(index) => ((*index < names.len()).then_some(*index), index.to_string()),
            Self::Name(name) => (names.iter().position(|known| known == name), quoted(name)),
        };
        found.ok_or_else(|| {
            let describe = |(index, name): (usize, &String)| match name.as_str() {
                "" => index.to_string(),
                name => format!("{index} ({})", quoted(name)),
            };
            let mut listing: Vec<String> = names.iter().enumerate().take(MOST_LISTED).map(describe).collect();
            listing.extend((names.len() > MOST_LISTED).then(|| format!("and {} more", names.len() - MOST_LISTED)));
            let listing = if names.is_empty() { "none".into() } else { listing.join(", ") };
            format!("it has no {noun} {wanted}; it has {listing}")
        })
    }
}
