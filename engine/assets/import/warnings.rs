//! Collects warnings about what in a file is not drawn as its author meant.

use std::{collections::HashSet, sync::Arc};

/// Keeps each warning once, in the order in which they first appeared.
#[derive(Default)]
pub struct Warnings {
    in_order: Vec<String>,
    seen: HashSet<String>,
}

impl Warnings {
    pub fn add(&mut self, warning: &str) {
        if !self.seen.contains(warning) {
            self.seen.insert(warning.into());
            self.in_order.push(warning.into());
        }
    }

    pub fn finish(self) -> Arc<[String]> {
        self.in_order.into()
    }
}
