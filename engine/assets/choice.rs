//! Choosing one of a list by index or by name.

use super::codec::quoted;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::{convert::Infallible, str::FromStr};

/// One item of a list, such as a file's scenes, material variants, cameras or animations.
///
/// Parse it from what a user has typed, and [`find`](Self::find) it among the names of the items:
///
/// ```
/// # use farview::Choice;
/// let cameras = ["front", "", "2024"];
/// assert_eq!(Choice::Name("front".into()).find("camera", &cameras)?, 0);
/// assert_eq!("1".parse::<Choice>()?.find("camera", &cameras)?, 1);
/// assert_eq!("2024".parse::<Choice>()?.find("camera", &cameras)?, 2);
///
/// let error = Choice::Index(3).find("camera", &cameras).unwrap_err();
/// assert_eq!(error.to_string(), r#"it has no camera 3; it has 0 ("front"), 1, 2 ("2024")"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Choice {
    /// The item at this position, counted from 0.
    Index(usize),
    /// The first item with exactly this name.
    Name(String),
    /// An index, if the text is a number and the list is that long, and otherwise a name. Parsing gives this.
    IndexOrName(String),
}

impl Choice {
    /// The position of the chosen item. `names` has a name for each item, which is empty if the item has none.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchChoice`], whose message calls an item `noun` and lists those that there are.
    pub fn find(&self, noun: &str, names: &[impl AsRef<str>]) -> Result<usize> {
        let by_index = |index: usize| (index < names.len()).then_some(index);
        let by_name = |wanted: &str| names.iter().position(|name| name.as_ref() == wanted);
        let (found, wanted) = match self {
            Self::Index(index) => (by_index(*index), index.to_string()),
            Self::Name(name) => (by_name(name), quoted(name)),
            Self::IndexOrName(text) => match text.parse() {
                Ok(index) => (by_index(index).or_else(|| by_name(text)), index.to_string()),
                Err(_) => (by_name(text), quoted(text)),
            },
        };
        found.ok_or_else(|| Error::NoSuchChoice(format!("it has no {noun} {wanted}; it has {}", listing(names))))
    }
}

impl FromStr for Choice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::IndexOrName(text.into()))
    }
}

fn listing(names: &[impl AsRef<str>]) -> String {
    const MAX_LISTED: usize = 32;
    let describe = |(index, name): (usize, &str)| match name {
        "" => index.to_string(),
        name => format!("{index} ({})", quoted(name)),
    };
    let mut items: Vec<String> = names.iter().map(AsRef::as_ref).enumerate().take(MAX_LISTED).map(describe).collect();
    if names.len() > MAX_LISTED {
        items.push(format!("and {} more", names.len() - MAX_LISTED));
    }
    if items.is_empty() { "none".into() } else { items.join(", ") }
}
