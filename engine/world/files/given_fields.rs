//! Tells which fields a file leaves out, where that matters because their default depends on something else.
//!
//! In format version 1 every default was fixed. Such a file is migrated by taking all of its fields as given.

use super::{outline, schema::EntityRecord};
use std::collections::BTreeSet;

/// Each field whose default depends on whether other fields of its struct are given, with those fields.
pub const DEPENDENT_FIELDS: [(&str, &[&str]); 2] = [("intensity", &["environment"]), ("size", &["cx", "cy"])];

impl EntityRecord {
    /// Sets the defaults that serde cannot. `is_given` says whether the file gives a field of this entity.
    pub fn apply_dependent_defaults(&mut self, is_given: impl FnOnce(&str) -> bool) {
        // A panorama is in nits already. The default intensity is for uniform light, where it is the radiance.
        if let Some(lighting) = self.lighting.as_mut().filter(|lighting| lighting.environment.is_some())
            && !is_given("lighting.intensity")
        {
            lighting.intensity = 1.0;
        }
    }
}

/// The names of the fields that a file gives, such as `shadows.distance`.
#[derive(Clone, Debug)]
pub enum GivenFields {
    All,
    Only(BTreeSet<String>),
}

impl GivenFields {
    /// Looks only at the fields that `is_wanted`.
    pub fn find(text: &str, version: u64, is_wanted: impl Fn(&str) -> bool) -> Self {
        if version == 1 { Self::All } else { Self::Only(outline::given_fields(text, is_wanted)) }
    }

    pub fn contains(&self, field: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(fields) => fields.contains(field),
        }
    }

    /// The fields inside the one that is called `outer`, without that name.
    pub fn inside(&self, outer: &str) -> Self {
        let Self::Only(fields) = self else { return Self::All };
        let inner = fields.iter().filter_map(|field| field.strip_prefix(outer)?.strip_prefix('.'));
        Self::Only(inner.map(String::from).collect())
    }
}
